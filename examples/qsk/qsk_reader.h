/* Reads, poses and skins .qsk version 1 files that were packed with `--compress none`. It follows docs/qsk-format.md
 * and needs only C99. It skips normals, tangents, colours, materials and images. Copy the qsk_* files into your
 * engine; they are under qskin's licence. */
#ifndef QSK_READER_H
#define QSK_READER_H

#include <stddef.h>
#include <stdint.h>

typedef struct qsk_transform {
    float rotation[4], translation[3], scale;
} qsk_transform;

typedef struct qsk_joint {
    const char *name;
    int32_t parent;
    qsk_transform bind; /* in model space */
    qsk_transform rest; /* relative to its parent */
    float stretch[3];   /* at rest, on top of its scale */
} qsk_joint;

typedef struct qsk_mesh {
    const char *name, *material, *texture;
    uint32_t first_vertex, vertex_count, first_triangle, triangle_count;
} qsk_mesh;

typedef struct qsk_weight {
    uint32_t joint;
    float weight, offset[3]; /* in the joint's space */
} qsk_weight;

/* What a morph at weight 1 adds to the offset of one of a vertex's weights. */
typedef struct qsk_move {
    uint32_t morph, weight;
    float offset[3];
    const struct qsk_move *next;
} qsk_move;

typedef struct qsk_vertex {
    float uv[2];
    const qsk_weight *weights;
    uint32_t weight_count;
    const qsk_move *moves; /* a list */
} qsk_vertex;

enum { QSK_ROTATION, QSK_TRANSLATION, QSK_SCALE, QSK_MORPH };
enum { QSK_STEP, QSK_LINEAR, QSK_CUBIC };

typedef struct qsk_curve {
    uint32_t target, property, interpolation, key_count;
    const float *times;
    float (*keys)[3][4]; /* the slope before, the value, and the slope after */
} qsk_curve;

/* It has frames, or else curves. */
typedef struct qsk_clip {
    const char *name;
    double frame_rate, duration;
    uint32_t frame_count, joint_count, curve_count;
    float bounds[6];
    const int32_t *parents; /* of its own joints */
    const int32_t *drivers; /* for each joint of the skeleton */
    qsk_transform *keys;    /* a row of joint_count for each frame */
    qsk_curve *curves;
} qsk_clip;

typedef struct qsk_model {
    uint32_t joint_count, mesh_count, vertex_count, triangle_count, clip_count, morph_count;
    qsk_joint *joints;
    qsk_mesh *meshes;
    qsk_vertex *vertices;
    const int32_t *triangles; /* three vertices each, clockwise */
    qsk_clip *clips;
    const float *morphs; /* their weights at rest */
    void *memory;
} qsk_model;

/* Returns NULL, or what is wrong; call qsk_free either way. Names point into `data`. It allocates at most `max_memory`
 * bytes, and checks every checksum, size and index, but not that the numbers are sensible. */
const char *qsk_read(qsk_model *model, const void *data, size_t size, size_t max_memory);
void qsk_free(qsk_model *model);

/* Three axes and an origin. */
typedef struct qsk_matrix {
    float columns[4][3];
} qsk_matrix;

/* Fills the skeleton's joints in model space, and the morphs' weights; a NULL clip is the rest pose. `joints` needs
 * room for the clip's joints after the skeleton's. */
void qsk_pose(const qsk_model *model, const qsk_clip *clip, double time, qsk_matrix *joints, float *morphs);
void qsk_skin(const qsk_vertex *vertex, const qsk_matrix *joints, const float *morphs, float position[3]);

#endif
