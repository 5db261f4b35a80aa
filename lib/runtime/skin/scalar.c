/* The plain reference: every weight at its own position, one vertex at a time. */
#include "runtime/math/vector.h"
#include "runtime/skin/kernels.h"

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

static inline qs_vec3 skin_position(const qs_skin_work *work, const qs_draw *draw, uint32_t vertex)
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

__attribute__((always_inline)) static inline qs_vec3 skin_direction(const qs_skin_work *work, const qs_draw *draw,
                                                                    uint32_t vertex, qs_vec3 direction)
{
    const qs_mesh *mesh = draw->mesh;
    qs_vec3 sum = { 0, 0, 0 };
    for (uint32_t i = mesh->weight_starts[vertex]; i < mesh->weight_starts[vertex + 1]; i++)
        sum = qs_add(sum, qs_scale(move(work, mesh->weight_joints[i], direction, 0), draw->weights[i].weight));
    return sum;
}

/* The columns of the vertex's blended matrix. Returns 1, or -1 if it mirrors. */
static float skin_axes(const qs_skin_work *work, const qs_draw *draw, uint32_t vertex, qs_vec3 axes[3])
{
    for (int i = 0; i < 3; i++)
        axes[i] = skin_direction(work, draw, vertex, (qs_vec3){ i == 0, i == 1, i == 2 });
    return qs_dot(axes[0], qs_cross(axes[1], axes[2])) < 0 ? -1 : 1;
}

static qs_vec3 skin_normal(const qs_skin_work *work, const qs_draw *draw, uint32_t vertex)
{
    return work->planar ? (qs_vec3){ 0, 0, 1 }
                        : qs_normalize(skin_direction(work, draw, vertex, draw->normals[vertex]));
}

/* The cofactors are the inverse transpose times the determinant, and exist for a flattened joint too. */
static qs_vec3 stretch_normal(const qs_skin_work *work, const qs_draw *draw, uint32_t vertex)
{
    qs_vec3 axes[3], n = qs_scale(draw->normals[vertex], skin_axes(work, draw, vertex, axes));
    return qs_normalize(
        qs_add(qs_add(qs_scale(qs_cross(axes[1], axes[2]), n.x), qs_scale(qs_cross(axes[2], axes[0]), n.y)),
               qs_scale(qs_cross(axes[0], axes[1]), n.z)));
}

static void put(float *out, qs_vec3 v)
{
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

static void put_tangent(float *out, const qs_skin_work *work, const qs_draw *draw, uint32_t vertex)
{
    const float *tangent = draw->mesh->tangents + 4 * (size_t)vertex;
    qs_vec3 axes[3];
    put(out, qs_normalize(skin_direction(work, draw, vertex, (qs_vec3){ tangent[0], tangent[1], tangent[2] })));
    out[3] = work->mirrored ? tangent[3] * skin_axes(work, draw, vertex, axes) : tangent[3];
}

__attribute__((noinline)) static void skin_rarer_outputs(const qs_skin_work *work, const qs_draw *draw,
                                                         qs_share vertices)
{
    const qs_skin_job *job = &work->job;
    for (uint32_t vertex = vertices.first; vertex < vertices.end; vertex++) {
        size_t index = (size_t)draw->first_vertex + vertex;
        if (work->stretched)
            put(qs_strided(job->normals, job->normal_stride, index), stretch_normal(work, draw, vertex));
        if (job->tangents)
            put_tangent(qs_strided(job->tangents, job->tangent_stride, index), work, draw, vertex);
    }
}

void qs_skin_vertices(const qs_skin_work *work, const qs_draw *draw, qs_share vertices)
{
    const qs_skin_job *job = &work->job;
    float *plain_normals = work->stretched ? NULL : job->normals;
    for (uint32_t vertex = vertices.first; vertex < vertices.end; vertex++) {
        size_t index = (size_t)draw->first_vertex + vertex;
        put(qs_strided(job->positions, job->position_stride, index), skin_position(work, draw, vertex));
        if (plain_normals)
            put(qs_strided(plain_normals, job->normal_stride, index), skin_normal(work, draw, vertex));
    }
    if (job->tangents || (job->normals && work->stretched))
        skin_rarer_outputs(work, draw, vertices);
}

void qs_skin_scalar(const qs_skin_work *work)
{
    for (uint32_t d = 0; d < work->draw_count; d++)
        qs_skin_vertices(work, &work->draws[d], qs_share_of(&work->job, work->draws[d].mesh->vertex_count));
}
