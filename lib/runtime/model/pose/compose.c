/* The third stage: from local to model space. A stretched joint shears its descendants, which no quaternion can follow,
 * so such a pose is also composed as 3x4 matrices, a row in each vector. */
#include "runtime/base/assert.h"
#include "runtime/model/pose/stages.h"

#define LANES 4
#include "runtime/math/lanes.h"

typedef struct matrix {
    lanes rows[3];
} matrix;

static matrix matrix_of(qs_transform t)
{
    matrix m;
    qs_transform_to_rows(t, (float *)m.rows);
    return m;
}

/* out = left * right. `out` may be `left`. */
static void multiply_rows(float *out, const float *left, const matrix *right)
{
    for (size_t r = 0; r < 3; r++) {
        const float *row = left + 4 * r;
        lanes sum = madd(splat(row[0]), right->rows[0], (lanes){ 0, 0, 0, row[3] });
        store(out + 4 * r, madd(splat(row[2]), right->rows[2], madd(splat(row[1]), right->rows[1], sum)));
    }
}

static void compose_matrices(const qs_model *model, const qs_pose *pose, uint32_t first, uint32_t end, float *matrices)
{
    for (size_t joint = first; joint < end; joint++) {
        matrix local = matrix_of(pose->locals[joint]);
        for (int r = 0; pose->stretches && r < 3; r++)
            local.rows[r] *= (lanes){ pose->stretches[joint].x, pose->stretches[joint].y, pose->stretches[joint].z, 1 };
        int32_t parent = model->parents[joint];
        float *out = matrices + joint * QS_MATRIX_FLOATS;
        if (parent < 0)
            memcpy(out, &local, sizeof local);
        else
            multiply_rows(out, matrices + (size_t)parent * QS_MATRIX_FLOATS, &local);
    }
}

void qs_compose_pose(const qs_model *model, const qs_pose *pose, uint32_t first, uint32_t end, qs_transform *joints,
                     float *matrices)
{
    QS_ASSERT(first <= end && end <= model->info.joint_count);
    if (matrices)
        compose_matrices(model, pose, first, end, matrices);
    if (first == 0 && end == model->info.joint_count)
        model->kernels->pose->compose(joints, &model->hierarchy, pose->locals, NULL);
    else
        model->kernels->pose->compose_range(joints, model->parents, pose->locals, first, end);
    for (size_t joint = first; matrices && pose->stretches && joint < end; joint++) {
        const float *m = matrices + joint * QS_MATRIX_FLOATS;
        joints[joint].translation = (qs_vec3){ m[3], m[7], m[11] };
    }
}

void qs_unbind_matrices(const qs_model *model, float *out, const float *joint_matrices)
{
    for (size_t joint = 0; joint < model->info.joint_count; joint++) {
        matrix inverse_bind = matrix_of(model->inverse_binds[joint]);
        multiply_rows(out + joint * QS_MATRIX_FLOATS, joint_matrices + joint * QS_MATRIX_FLOATS, &inverse_bind);
    }
}
