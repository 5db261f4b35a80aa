/* Buffers that are ready to upload to a GPU, under any graphics API: a mesh's vertices, indices and morph deltas, once,
 * and a palette in each frame. They are what the files in shaders/ read. docs/shaders.md describes both sides. */
#ifndef QSKIN_BUFFERS_H
#define QSKIN_BUFFERS_H

#include "instance.h"

enum {
    QS_TECHNIQUE_EXACT = 1,    /* reads any number of weights, each with its own position, from textures */
    QS_TECHNIQUE_DUALQUAT = 2, /* blends dual quaternions, which is not linear blend skinning and has no scale */
    QS_TECHNIQUE_INTEGER = 4,  /* its palette is of uvec4, not vec4 */
    QS_TECHNIQUE_FOLDED = 8 /* the scale is inside the quaternion, so a negative one needs QS_MIRRORS in the shader */
};

/* A way to skin in a shader: an encoding of the palette, and the function in shaders/NAME.glsl that reads it. */
typedef struct qs_technique {
    const char *name;
    const char *summary;
    uint32_t flags;       /* QS_TECHNIQUE_* bits */
    uint32_t joint_bytes; /* a multiple of 16 */
    /* Writes count * joint_bytes bytes, aligned as floats. */
    void (*encode)(void *out, const qs_transform *palette, size_t count);
    /* For an encoding that rounds, the transform that the shader sees in one encoded joint; otherwise NULL. */
    qs_transform (*decode)(const void *joint);
    /* As `encode`, from three rows of four floats a joint. NULL if the encoding cannot hold a stretched joint. */
    void (*encode_matrices)(void *out, const float *matrices, size_t count);
} qs_technique;

/* These return NULL for an index past the last technique, and for an unknown name. */
QS_API const qs_technique *qs_technique_at(uint32_t index);
QS_API const qs_technique *qs_find_technique(const char *name);

enum { QS_PALETTE_MIRRORS = 1 }; /* the shader was compiled with QS_MIRRORS */

/* Writes the instance's palette as a technique reads it: joint_count * joint_bytes bytes, aligned as floats. It neither
 * allocates nor reads `out`, which may be mapped memory. The matrix techniques keep a stretched model's stretch, and
 * the others get the nearest palette that they can hold (see qs_model_measure_stretch). A technique with
 * QS_TECHNIQUE_FOLDED refuses a pose that mirrors a joint, unless `flags` has QS_PALETTE_MIRRORS. */
QS_API bool qs_instance_write_palette(const qs_instance *instance, const qs_technique *technique, uint32_t flags,
                                      void *out, size_t capacity, qs_error *err);
/* Whether the pose of a 3D model mirrors some joint, which turns its triangles inside out. */
QS_API bool qs_instance_mirrors(const qs_instance *instance);

enum {
    QS_BUFFERS_CLOCKWISE = 1,     /* front faces are clockwise, as in Direct3D; otherwise counter-clockwise */
    QS_BUFFERS_NO_UVS = 2,        /* leaves out the texture coordinates */
    QS_BUFFERS_TANGENTS = 4,      /* the mesh must have them: see QS_LOAD_TANGENTS */
    QS_BUFFERS_COLORS = 8,        /* white where the mesh has none */
    QS_BUFFERS_MORPHS = 16,       /* gives each vertex its range of deltas, for shaders/morph.glsl */
    QS_BUFFERS_WIDE_JOINTS = 32,  /* 16-bit joints, even if the model has no more than 256 */
    QS_BUFFERS_WIDE_INDICES = 64, /* 32-bit indices, even if the mesh has fewer than 65,536 vertices */
    QS_BUFFERS_EXACT = 128 /* for QS_TECHNIQUE_EXACT: no weights, and the joints are a range of the mesh's weights */
};

/* The attributes of a vertex. Each number is also the attribute's location in shaders/attributes.glsl. */
enum {
    QS_ATTRIBUTE_POSITION = 0, /* 3 FLOAT32, in the bind pose */
    QS_ATTRIBUTE_NORMAL = 1,   /* 4 SNORM16, of which the last is 0 */
    QS_ATTRIBUTE_JOINTS = 2,   /* 4 UINT8 or UINT16; in the exact form 2 UINT32, the first weight and the count */
    QS_ATTRIBUTE_WEIGHTS = 3,  /* 4 UNORM16, strongest first, which sum to exactly 1 */
    QS_ATTRIBUTE_TANGENT = 4,  /* 4 SNORM16, of which the last is the bitangent's sign */
    QS_ATTRIBUTE_UV = 5,       /* 2 FLOAT32 */
    QS_ATTRIBUTE_COLOR = 6,    /* 4 UNORM16, linear */
    QS_ATTRIBUTE_MORPHS = 7,   /* 2 UINT32: the vertex's first delta, and how many it has */
    QS_ATTRIBUTE_COUNT = 8
};

/* SNORM16 stands for n / 32767, and UNORM16 for n / 65535. A shader reads the UINT types as integers. */
enum { QS_TYPE_FLOAT32, QS_TYPE_SNORM16, QS_TYPE_UNORM16, QS_TYPE_UINT8, QS_TYPE_UINT16, QS_TYPE_UINT32 };

typedef struct qs_attribute {
    uint32_t components; /* 0 if the vertices do not have this attribute */
    uint32_t type;       /* a QS_TYPE_* value */
    uint32_t offset;     /* bytes from the start of a vertex; a multiple of 4 */
} qs_attribute;

/* The attributes and the stride are the same for every mesh of a model. */
typedef struct qs_buffer_layout {
    qs_attribute attributes[QS_ATTRIBUTE_COUNT];
    uint32_t stride;     /* bytes from one vertex to the next */
    uint32_t index_size; /* 2 or 4 bytes */
    uint32_t vertex_count, index_count;
    uint32_t delta_count; /* 0 without QS_BUFFERS_MORPHS */
    /* A delta is what one morph adds to one vertex: a vec4 with the position's change and the morph's index, one with
     * the normal's change and, with QS_BUFFERS_TANGENTS, one with the tangent's. So this is 32 or 48 bytes. */
    uint32_t delta_size;
    size_t vertex_bytes, index_bytes, delta_bytes;
} qs_buffer_layout;

/* Each output may be NULL, and otherwise needs the alignment of a float and the bytes that the layout gives. */
typedef struct qs_buffers_job {
    uint32_t size;
    uint32_t flags; /* QS_BUFFERS_* bits */
    void *vertices, *indices, *deltas;
    size_t vertex_capacity, index_capacity, delta_capacity; /* in bytes */
} qs_buffers_job;

#define QS_BUFFERS_DEFAULTS                                                                                            \
    {                                                                                                                  \
        sizeof(qs_buffers_job), 0, NULL, NULL, NULL, 0, 0, 0                                                           \
    }

/* Writes a mesh's interleaved vertices, its indices and its morphs' deltas, and describes them in `layout`, which may
 * be NULL. Call it first with no outputs, to learn their sizes. The outputs are never read, so they may be mapped
 * memory, and only QS_BUFFERS_MORPHS allocates. `mesh` is one of the model's or, with a NULL model, one of your own
 * making, whose own joints then decide their width. A planar model has no bind pose, and so has only the exact form. */
QS_API bool qs_mesh_buffers(const qs_model *model, const qs_mesh *mesh, const qs_buffers_job *job,
                            qs_buffer_layout *layout, qs_error *err);

/* What a model loses in the vertices of qs_mesh_buffers, which have one position and four weights. */
typedef struct qs_weight_loss {
    uint32_t cut_vertices; /* how many have more than four joints */
    float dropped_weight;  /* the largest share of its weight that one vertex loses */
    /* The largest error of any vertex, as a fraction of the model's diagonal. It is measured at rest, and at each frame
     * of each clip, or 30 times a second in a clip without frames. The moments are thinned evenly where that would take
     * over a second or so. */
    double error;
    int32_t clip; /* the clip with the largest error, or QS_REST */
    uint32_t mesh, vertex;
    double time;
} qs_weight_loss;

/* Measures that loss. It is 0 for a planar model, which has no such vertices. */
QS_API bool qs_model_measure_four_weights(const qs_model *model, qs_weight_loss *loss, qs_error *err);

#endif
