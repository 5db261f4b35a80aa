/* A mesh as its morphs move it, for callers who skin by other means. */
#include <string.h>

#include "qskin/skin.h"
#include "runtime/math/vector.h"
#include "runtime/model/model.h"

static void add_moves(qs_vec3 *sum, qs_vec3 move, float amount)
{
    *sum = qs_add(*sum, qs_scale(move, amount));
}

static void add_target(const qs_morph_job *job, const qs_mesh *mesh, const qs_morph_target *target, float amount)
{
    const qs_vec3 *move = target->moves;
    for (uint32_t i = 0; i < target->vertex_count; i++) {
        uint32_t vertex = target->vertices[i];
        for (uint32_t w = mesh->weight_starts[vertex]; w < mesh->weight_starts[vertex + 1]; w++, move++) {
            if (job->weights)
                add_moves(&job->weights[w].position, *move, amount);
            if (job->positions)
                add_moves(&job->positions[vertex], *move, amount * mesh->weights[w].weight);
        }
        if (job->normals && target->normal_moves)
            add_moves(&job->normals[vertex], target->normal_moves[i], amount);
        if (job->tangents && target->tangent_moves)
            add_moves((qs_vec3 *)(job->tangents + 4 * (size_t)vertex), target->tangent_moves[i], amount);
    }
}

/* A direction that the morphs cancel out stays as it was. */
static void normalize_all(float *directions, const float *given, size_t count, size_t width)
{
    for (size_t i = 0; directions && i < count * width; i += width) {
        qs_vec3 *direction = (qs_vec3 *)(directions + i);
        float length = sqrtf(qs_dot(*direction, *direction));
        *direction = isnormal(length) ? qs_scale(*direction, 1 / length) : *(const qs_vec3 *)(given + i);
    }
}

static void copy(void *to, const void *from, size_t bytes)
{
    if (to && bytes)
        memcpy(to, from, bytes);
}

bool qs_apply_morphs(const qs_model *model, const qs_morph_job *given, qs_error *err)
{
    qs_morph_job job = QS_MORPH_DEFAULTS;
    if (!qs_read_opts(&job, sizeof job, given, err))
        return false;
    if (job.mesh >= model->info.mesh_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no mesh %u among %u", job.mesh, model->info.mesh_count);
    const qs_mesh_data *data = &model->meshes[job.mesh];
    const qs_mesh *mesh = &data->info;
    size_t count = mesh->vertex_count;
    if (count &&
        ((job.positions && !mesh->positions) || (job.normals && !mesh->normals) || (job.tangents && !mesh->tangents)))
        return qs_fail(err, QS_ERR_ARGUMENT, "the job asks for positions, normals or tangents that mesh %u lacks",
                       job.mesh);
    copy(job.weights, mesh->weights, mesh->weight_count * sizeof *job.weights);
    copy(job.positions, mesh->positions, count * sizeof *job.positions);
    copy(job.normals, mesh->normals, count * sizeof *job.normals);
    copy(job.tangents, mesh->tangents, count * 4 * sizeof *job.tangents);
    const float *amounts = job.morphs ? job.morphs : model->rest_morphs;
    bool moved = false;
    for (uint32_t t = 0; t < data->target_count; t++)
        if (amounts[data->targets[t].morph] != 0) {
            add_target(&job, mesh, &data->targets[t], amounts[data->targets[t].morph]);
            moved = true;
        }
    normalize_all((float *)job.normals, (const float *)mesh->normals, moved ? count : 0, 3);
    normalize_all(job.tangents, mesh->tangents, moved ? count : 0, 4);
    return true;
}
