/* Poses and skins a model in plain double arithmetic, which gives the same bits on every machine. The runtime's
 * kernels do not, so whatever decides a file's bytes, or a verdict on them, comes through here. */
#ifndef QS_EXPORT_QSK_REFERENCE_H
#define QS_EXPORT_QSK_REFERENCE_H

#include "runtime/model/model.h"

/* Three axes and an origin. The fourth row is 0, and is there for the vector units. */
typedef struct qsk_matrix {
    double columns[4][4];
} qsk_matrix;

/* What one morph at weight 1 adds to one pull. */
typedef struct qsk_morph_pull {
    double move[3];
    uint32_t morph, vertex, joint;
} qsk_morph_pull;

/* The vertices of all the meshes in a row. */
typedef struct qsk_reference {
    const qs_model *model;
    uint32_t vertex_count;
    size_t *starts;     /* of each vertex's pulls, and their end */
    uint32_t *joints;   /* of each pull */
    double (*pulls)[4]; /* weight times the offset in the joint's space, then the weight */
    bool *pulled;       /* for each joint, whether it has a pull */
    qsk_morph_pull *morph_pulls;
    size_t morph_pull_count;
} qsk_reference;

/* Fails for a model that has no local poses, or whose clips stay packed. */
bool qs_qsk_reference(qsk_reference *reference, const qs_model *model, qs_arena *arena, qs_error *err);

/* A weight's position in its joint's space. */
void qs_qsk_offset(const qs_model *model, const qs_mesh_data *mesh, uint32_t weight, double offset[3]);

typedef struct qsk_pose {
    qsk_matrix *joints;     /* the model's and, after them, the clip's */
    double (*locals)[3][4]; /* by QS_CURVE_* property */
    double *morphs;
    double (*moves)[3]; /* what the morphs add to each vertex; NULL if there are none */
} qsk_pose;

bool qs_qsk_pose_room(qsk_pose *pose, const qsk_reference *reference, const qs_clip_data *clip, qs_arena *arena,
                      qs_error *err);
/* `at` is a whole or half frame of rows, or a time of curves. Without a clip it is the rest pose, and at (m + 1) / 2
 * that with morph m alone. The clip may belong to another model with the same skeleton. */
void qs_qsk_pose(const qsk_reference *reference, const qs_clip_data *clip, double at, const qsk_pose *pose);

/* A cubic rotation is not normalised. */
void qs_qsk_evaluate(const qs_curve *curve, qs_curve_place at, bool one_scale, double *out);

/* The most that the matrix stretches an axis. */
double qs_qsk_largest_scale(const qsk_matrix *matrix);

static inline bool qsk_has_curves(const qs_clip_data *clip)
{
    return clip && clip->sample;
}

/* What a model that is not stretched makes of three scales. */
static inline float qsk_one_scale(const float scales[3])
{
    bool equal = scales[0] == scales[1] && scales[1] == scales[2];
    return equal ? scales[0] : (float)(((double)scales[0] + scales[1] + scales[2]) / 3);
}

static inline void qsk_skin(const qsk_reference *reference, const qsk_pose *pose, uint32_t vertex, double position[4])
{
    double sum[4] = { 0, 0, 0, 0 };
    for (size_t p = reference->starts[vertex]; p < reference->starts[vertex + 1]; p++) {
        double(*m)[4] = pose->joints[reference->joints[p]].columns, *pull = reference->pulls[p];
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            sum[i] += (m[0][i] * pull[0] + m[1][i] * pull[1]) + (m[2][i] * pull[2] + m[3][i] * pull[3]);
    }
    for (int i = 0; i < 4; i++)
        position[i] = sum[i];
    for (int i = 0; pose->moves && i < 3; i++)
        position[i] += pose->moves[vertex][i];
}

typedef struct qsk_box {
    double low[3], high[3];
} qsk_box;

#define QSK_EMPTY_BOX ((qsk_box){ { INFINITY, INFINITY, INFINITY }, { -INFINITY, -INFINITY, -INFINITY } })

static inline void qsk_box_include(qsk_box *box, const double point[3])
{
    for (int i = 0; i < 3; i++) {
        box->low[i] = point[i] < box->low[i] ? point[i] : box->low[i];
        box->high[i] = point[i] > box->high[i] ? point[i] : box->high[i];
    }
}

#endif
