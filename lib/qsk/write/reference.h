/* Poses and skins a model in plain double arithmetic, which gives the same bits on every machine. The runtime's
 * kernels do not, so whatever decides a file's bytes, or a verdict on them, comes through here. */
#ifndef QS_QSK_WRITE_REFERENCE_H
#define QS_QSK_WRITE_REFERENCE_H

#include "model/model.h"

/* Three axes and an origin. The fourth row is 0, and is there for the vector units. */
typedef struct qsk_matrix {
    double columns[4][4];
} qsk_matrix;

/* The vertices of all the meshes in a row. */
typedef struct qsk_reference {
    const qs_model *model;
    uint32_t vertex_count;
    size_t *starts;     /* of each vertex's pulls, and their end */
    uint32_t *joints;   /* of each pull */
    double (*pulls)[4]; /* weight times the offset in the joint's space, then the weight */
} qsk_reference;

/* Fails for a model that has no local poses. */
bool qs_qsk_reference(qsk_reference *reference, const qs_model *model, qs_arena *arena, qs_error *err);

/* A weight's position in its joint's space. */
void qs_qsk_offset(const qs_model *model, const qs_mesh_data *mesh, uint32_t weight, double offset[3]);

/* For the model's joints and, after them, the clip's. */
qsk_matrix *qs_qsk_pose_room(qs_arena *arena, const qs_model *model, const qs_clip_data *clip, qs_error *err);
/* The model's joints at half of `half_frame`, or at rest without a clip. The clip may belong to another model with the
 * same skeleton. */
void qs_qsk_pose(const qs_model *model, const qs_clip_data *clip, uint32_t half_frame, qsk_matrix *joints);

static inline void qsk_skin(const qsk_reference *reference, const qsk_matrix *joints, uint32_t vertex,
                            double position[4])
{
    double sum[4] = { 0, 0, 0, 0 };
    for (size_t p = reference->starts[vertex]; p < reference->starts[vertex + 1]; p++) {
        const double(*m)[4] = joints[reference->joints[p]].columns, *pull = reference->pulls[p];
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            sum[i] += (m[0][i] * pull[0] + m[1][i] * pull[1]) + (m[2][i] * pull[2] + m[3][i] * pull[3]);
    }
    for (int i = 0; i < 4; i++)
        position[i] = sum[i];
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
