/* The plain reference: every weight at its own position, one vertex at a time. */
#include "math/vector.h"
#include "skin/kernels.h"

/* `w` is 1 for a point and 0 for a direction. */
static inline qs_vec3 move(const qs_skin_work *work, uint32_t joint, qs_vec3 v, float w)
{
    if (work->job.matrices) {
        const float *m = work->job.matrices + 12 * (size_t)joint;
        return (qs_vec3){ m[0] * v.x + m[1] * v.y + m[2] * v.z + m[3] * w,
                          m[4] * v.x + m[5] * v.y + m[6] * v.z + m[7] * w,
                          m[8] * v.x + m[9] * v.y + m[10] * v.z + m[11] * w };
    }
    const qs_transform *t = &work->palette[joint];
    return w == 1 ? qs_apply(t, v) : qs_scale(qs_rotate(t->rotation, v), t->scale);
}

static qs_vec3 skin_position(const qs_skin_work *work, const qs_draw *draw, uint32_t vertex)
{
    const qs_mesh *mesh = draw->mesh;
    qs_vec3 sum = { 0, 0, 0 };
    for (uint32_t i = mesh->weight_starts[vertex]; i < mesh->weight_starts[vertex + 1]; i++) {
        const qs_weight *weight = &draw->weights[i];
        sum = qs_add(sum, qs_scale(move(work, mesh->weight_joints[i], weight->position, 1), weight->weight));
    }
    sum.z = work->planar ? 0 : sum.z;
    return sum;
}

static qs_vec3 skin_normal(const qs_skin_work *work, const qs_draw *draw, uint32_t vertex)
{
    if (work->planar)
        return (qs_vec3){ 0, 0, 1 };
    const qs_mesh *mesh = draw->mesh;
    qs_vec3 sum = { 0, 0, 0 };
    for (uint32_t i = mesh->weight_starts[vertex]; i < mesh->weight_starts[vertex + 1]; i++)
        sum = qs_add(sum,
                     qs_scale(move(work, mesh->weight_joints[i], mesh->normals[vertex], 0), draw->weights[i].weight));
    return from_vec3s(glms_vec3_normalize(to_vec3s(sum)));
}

static void put(float *out, qs_vec3 v)
{
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

void qs_skin_scalar(const qs_skin_work *work)
{
    const qs_skin_job *job = &work->job;
    for (uint32_t d = 0; d < work->draw_count; d++) {
        const qs_draw *draw = &work->draws[d];
        qs_share share = qs_share_of(job, draw->mesh->vertex_count);
        for (uint32_t vertex = share.first; vertex < share.end; vertex++) {
            size_t index = (size_t)draw->first_vertex + vertex;
            put(qs_strided(job->positions, job->position_stride, index), skin_position(work, draw, vertex));
            if (job->normals)
                put(qs_strided(job->normals, job->normal_stride, index), skin_normal(work, draw, vertex));
        }
    }
}
