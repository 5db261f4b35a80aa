/* The plain reference: every weight at its own position, one vertex at a time. It may not allocate, so morphs are
 * summed in the job's own output, which the skinned vertices then replace. */
#include "runtime/math/vector.h"
#include "runtime/model/model.h"
#include "runtime/skin/kernels.h"

typedef struct skinner {
    const qs_skin_work *work;
    const qs_mesh *mesh;
    const qs_weight *weights;
    uint32_t first_vertex;
} skinner;

/* `w` is 1 for a point and 0 for a direction. */
__attribute__((always_inline)) static inline qs_vec3 move(const qs_skin_work *work, uint32_t joint, qs_vec3 v, float w)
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

static inline qs_vec3 skin_position(const skinner *s, uint32_t vertex)
{
    qs_vec3 sum = { 0, 0, 0 };
    for (uint32_t i = s->mesh->weight_starts[vertex]; i < s->mesh->weight_starts[vertex + 1]; i++) {
        const qs_weight *weight = &s->weights[i];
        sum = qs_add(sum, qs_scale(move(s->work, s->mesh->weight_joints[i], weight->position, 1), weight->weight));
    }
    sum.z = s->work->planar ? 0 : sum.z;
    return sum;
}

/* Each of the vertex's weights takes the next of `directions`, or with a `step` of 0 the same one. */
__attribute__((always_inline)) static inline qs_vec3 skin_direction(const skinner *s, uint32_t vertex,
                                                                    const qs_vec3 *directions, size_t step)
{
    qs_vec3 sum = { 0, 0, 0 };
    for (uint32_t i = s->mesh->weight_starts[vertex]; i < s->mesh->weight_starts[vertex + 1]; i++, directions += step)
        sum = qs_add(sum, qs_scale(move(s->work, s->mesh->weight_joints[i], *directions, 0), s->weights[i].weight));
    return sum;
}

/* The columns of the vertex's blended matrix. Returns 1, or -1 if it mirrors. */
__attribute__((noinline)) static float skin_axes(const skinner *s, uint32_t vertex, qs_vec3 axes[3])
{
    for (int i = 0; i < 3; i++)
        axes[i] = skin_direction(s, vertex, &(qs_vec3){ i == 0, i == 1, i == 2 }, 0);
    return qs_dot(axes[0], qs_cross(axes[1], axes[2])) < 0 ? -1 : 1;
}

/* Under a stretch it takes the cofactors. They are the inverse transpose times the determinant, and exist for a
 * flattened joint too. */
static qs_vec3 skin_normal(const skinner *s, uint32_t vertex, qs_vec3 normal)
{
    if (!s->work->stretched)
        return qs_normalize(skin_direction(s, vertex, &normal, 0));
    qs_vec3 axes[3], n = qs_scale(normal, skin_axes(s, vertex, axes));
    return qs_normalize(
        qs_add(qs_add(qs_scale(qs_cross(axes[1], axes[2]), n.x), qs_scale(qs_cross(axes[2], axes[0]), n.y)),
               qs_scale(qs_cross(axes[0], axes[1]), n.z)));
}

/* Where one vertex's outputs go. Those that are not wanted are NULL. */
typedef struct places {
    qs_vec3 *position, *normal, *tangent;
} places;

static inline places places_of(const skinner *s, uint32_t vertex)
{
    const qs_skin_job *job = &s->work->job;
    size_t index = (size_t)s->first_vertex + vertex;
    return (places){ (qs_vec3 *)qs_strided(job->positions, job->position_stride, index),
                     job->normals ? (qs_vec3 *)qs_strided(job->normals, job->normal_stride, index) : NULL,
                     job->tangents ? (qs_vec3 *)qs_strided(job->tangents, job->tangent_stride, index) : NULL };
}

static void add_target(const skinner *s, const qs_morph_target *target, float amount, qs_share share)
{
    const qs_vec3 *moves = target->moves;
    for (uint32_t i = 0; i < target->vertex_count && target->vertices[i] < share.end; i++) {
        uint32_t vertex = target->vertices[i];
        if (vertex >= share.first) {
            places out = places_of(s, vertex);
            *out.position = qs_add(*out.position, qs_scale(skin_direction(s, vertex, moves, 1), amount));
            if (out.normal && target->normal_moves)
                *out.normal = qs_add(*out.normal, qs_scale(target->normal_moves[i], amount));
            if (out.tangent && target->tangent_moves)
                *out.tangent = qs_add(*out.tangent, qs_scale(target->tangent_moves[i], amount));
        }
        moves += s->mesh->weight_starts[vertex + 1] - s->mesh->weight_starts[vertex];
    }
}

/* Leaves in the output what the morphs add: to the skinned positions, and to the directions before skinning. */
static void sum_morphs(const skinner *s, const qs_mesh_data *data, qs_share share)
{
    for (uint32_t vertex = share.first; vertex < share.end; vertex++) {
        places out = places_of(s, vertex);
        *out.position = *(out.normal ? out.normal : out.position) = *(out.tangent ? out.tangent : out.position) =
            (qs_vec3){ 0, 0, 0 };
    }
    for (const qs_morph_target *target = data->targets; target < data->targets + data->target_count; target++)
        if (s->work->job.morphs[target->morph] != 0)
            add_target(s, target, s->work->job.morphs[target->morph], share);
}

static inline qs_vec3 plus_morphs(qs_vec3 v, const qs_vec3 *sum, bool morphed)
{
    return morphed ? qs_add(v, *sum) : v;
}

static void skin_vertex(const skinner *s, uint32_t vertex, bool morphed)
{
    places out = places_of(s, vertex);
    *out.position = plus_morphs(skin_position(s, vertex), out.position, morphed);
    if (out.normal)
        *out.normal = s->work->planar
                          ? (qs_vec3){ 0, 0, 1 }
                          : skin_normal(s, vertex, plus_morphs(s->mesh->normals[vertex], out.normal, morphed));
    if (!out.tangent)
        return;
    const float *given = s->mesh->tangents + 4 * (size_t)vertex;
    qs_vec3 axes[3], tangent = plus_morphs((qs_vec3){ given[0], given[1], given[2] }, out.tangent, morphed);
    *out.tangent = qs_normalize(skin_direction(s, vertex, &tangent, 0));
    ((float *)out.tangent)[3] = s->work->mirrored ? given[3] * skin_axes(s, vertex, axes) : given[3];
}

void qs_skin_scalar(const qs_skin_work *work)
{
    for (const qs_draw *draw = work->draws; draw < work->draws + work->draw_count; draw++) {
        const skinner s = { work, draw->mesh, qs_draw_weights(draw), draw->first_vertex };
        qs_share share = qs_share_of(&work->job, draw->mesh->vertex_count);
        bool morphed = work->job.morphs && work->meshes[draw->mesh_index].target_count;
        if (morphed)
            sum_morphs(&s, &work->meshes[draw->mesh_index], share);
        for (uint32_t vertex = share.first; vertex < share.end; vertex++)
            skin_vertex(&s, vertex, morphed);
    }
}
