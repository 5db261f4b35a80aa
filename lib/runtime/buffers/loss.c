/* Measuring what one position and four weights lose of a model. Only the vertices that differ in that form are skinned,
 * in both forms, so the usual glTF character, which loses nothing, is never posed. */
#include <math.h>

#include "qskin/buffers.h"
#include "runtime/math/vector.h"
#include "runtime/model/model.h"

enum { MATRIX_FLOATS = 12, SAMPLE_RATE = 30 };
/* A step is the work of applying one weight. Where the clips would take more than this, fewer moments are sampled. */
#define MOST_STEPS 2e8
/* A weight, or a position over the diagonal, that is off by less than this is only rounded. */
#define ROUNDING 1e-6f

typedef struct changed_vertex {
    uint32_t mesh, vertex, joints[4];
    float weights[4];
} changed_vertex;

typedef struct measure {
    const qs_model *model;
    qs_weight_loss *loss;
    qs_vector changed;
    double steps; /* the work of comparing the two forms at one moment */
    qs_instance *instance;
    float *matrices;
} measure;

static bool consider_vertex(measure *m, uint32_t mesh_index, uint32_t vertex, qs_error *err)
{
    const qs_mesh *mesh = &m->model->meshes[mesh_index].info;
    changed_vertex four = { .mesh = mesh_index, .vertex = vertex };
    qs_mesh_strongest(mesh, vertex, 4, four.joints, four.weights);
    float total = 0, dropped = 0, shift = 0;
    for (uint32_t i = mesh->weight_starts[vertex]; i < mesh->weight_starts[vertex + 1]; i++) {
        uint32_t joint = mesh->weight_joints[i], *kept = four.joints;
        qs_vec3 apart = qs_subtract(mesh->weights[i].position, mesh->positions[vertex]);
        float weight = mesh->weights[i].weight;
        total += weight;
        dropped += joint == kept[0] || joint == kept[1] || joint == kept[2] || joint == kept[3] ? 0 : fabsf(weight);
        shift += fabsf(weight) * sqrtf(qs_dot(apart, apart));
        shift += weight < 0 ? INFINITY : 0; /* a vertex cannot hold a negative weight, so it always differs */
    }
    m->loss->cut_vertices += dropped > 0;
    m->loss->dropped_weight = fmaxf(m->loss->dropped_weight, total > 0 ? dropped / total : 0);
    if (dropped == 0 && fabsf(total - 1) <= ROUNDING && shift <= ROUNDING * m->model->info.diagonal)
        return true;
    changed_vertex *added = qs_vector_extend(&m->changed, 1, sizeof four, err);
    if (added)
        *added = four;
    m->steps += 4 + mesh->weight_starts[vertex + 1] - mesh->weight_starts[vertex];
    return added != NULL;
}

static inline qs_vec3 add_weighted(qs_vec3 sum, const float *rows, qs_vec3 p, float weight)
{
    return (qs_vec3){ sum.x + weight * (rows[0] * p.x + rows[1] * p.y + rows[2] * p.z + rows[3]),
                      sum.y + weight * (rows[4] * p.x + rows[5] * p.y + rows[6] * p.z + rows[7]),
                      sum.z + weight * (rows[8] * p.x + rows[9] * p.y + rows[10] * p.z + rows[11]) };
}

static bool compare_at(measure *m, int32_t clip, double time, qs_error *err)
{
    const qs_model_info *info = &m->model->info;
    if (!qs_instance_pose(m->instance, clip, time, 0, err) ||
        !qs_instance_write_palette(m->instance, qs_find_technique("mat3x4"), 0, m->matrices,
                                   info->joint_count * sizeof(float[MATRIX_FLOATS]), err))
        return false;
    const changed_vertex *four = m->changed.items;
    for (size_t n = 0; n < m->changed.count; n++, four++) {
        const qs_mesh *mesh = &m->model->meshes[four->mesh].info;
        qs_vec3 apart = { 0, 0, 0 };
        for (uint32_t i = mesh->weight_starts[four->vertex]; i < mesh->weight_starts[four->vertex + 1]; i++)
            apart = add_weighted(apart, m->matrices + MATRIX_FLOATS * (size_t)mesh->weight_joints[i],
                                 mesh->weights[i].position, mesh->weights[i].weight);
        for (int i = 0; i < 4; i++)
            apart = add_weighted(apart, m->matrices + MATRIX_FLOATS * (size_t)four->joints[i],
                                 mesh->positions[four->vertex], -four->weights[i]);
        qs_weight_loss *loss = m->loss;
        double error = sqrtf(qs_dot(apart, apart)) / info->diagonal;
        if (error > loss->error)
            *loss = (qs_weight_loss){ loss->cut_vertices, loss->dropped_weight, error, clip,
                                      four->mesh,         four->vertex,         time };
    }
    return true;
}

static double intervals_of(const qs_clip *clip)
{
    return clip->frame_count ? clip->frame_count - 1 : ceil(clip->duration * SAMPLE_RATE);
}

static bool compare_clips(measure *m, qs_error *err)
{
    const qs_model *model = m->model;
    double moments = 1;
    for (uint32_t i = 0; i < model->info.clip_count; i++)
        moments += intervals_of(&model->clips[i].info);
    double share = fmin(1, MOST_STEPS / (moments * m->steps));
    bool ok = compare_at(m, QS_REST, 0, err);
    for (uint32_t i = 0; ok && i < model->info.clip_count; i++) {
        const qs_clip *clip = &model->clips[i].info;
        uint32_t intervals = (uint32_t)ceil(intervals_of(clip) * share);
        for (uint32_t k = 0; ok && k <= intervals; k++)
            ok = compare_at(m, (int32_t)i, k ? clip->duration * k / intervals : 0, err);
    }
    return ok;
}

bool qs_model_measure_four_weights(const qs_model *model, qs_weight_loss *loss, qs_error *err)
{
    enum { STEPS_TO_POSE_A_JOINT = 8, STEPS_TO_POSE = 100 };
    *loss = (qs_weight_loss){ .clip = QS_REST };
    measure m = { model, loss, .changed = { .arena = { .allocator = model->arena.allocator } },
                  .steps = STEPS_TO_POSE + (double)STEPS_TO_POSE_A_JOINT * model->info.joint_count };
    bool ok = true;
    for (uint32_t mesh = 0; !(model->info.flags & QS_MODEL_PLANAR) && mesh < model->info.mesh_count; mesh++)
        for (uint32_t vertex = 0; ok && vertex < model->meshes[mesh].info.vertex_count; vertex++)
            ok = consider_vertex(&m, mesh, vertex, err);
    qs_arena scratch = qs_arena_like(&m.changed.arena);
    if (ok && m.changed.count)
        ok = (m.matrices = qs_arena_alloc(&scratch, model->info.joint_count, sizeof(float[MATRIX_FLOATS]), err)) &&
             (m.instance = qs_instance_create(model, err)) && compare_clips(&m, err);
    qs_instance_free(m.instance);
    qs_arena_release(&scratch);
    qs_vector_release(&m.changed);
    return ok;
}
