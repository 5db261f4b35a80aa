#include "runtime/model/morphs.h"

#include <math.h>
#include <string.h>

#include "runtime/math/vector.h"

static void *duplicate(const void *items, size_t count, size_t size, qs_arena *arena, qs_error *err)
{
    void *copy = qs_arena_alloc(arena, count, size, err);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

bool qs_morpher_init(qs_morpher *morpher, const qs_model *model, qs_arena *arena, qs_error *err)
{
    *morpher = (qs_morpher){ NULL, NULL };
    if (!model->info.morph_count)
        return true;
    morpher->weights = qs_arena_zalloc(arena, model->info.morph_count, sizeof *morpher->weights, err);
    morpher->draws =
        morpher->weights ? duplicate(model->draws, model->info.mesh_count, sizeof(qs_draw), arena, err) : NULL;
    for (uint32_t i = 0; morpher->draws && i < model->info.mesh_count; i++) {
        qs_draw *draw = &morpher->draws[i];
        if (!model->meshes[i].target_count)
            continue;
        draw->weights = duplicate(draw->weights, draw->mesh->weight_count, sizeof *draw->weights, arena, err);
        if (!draw->weights || (draw->normals && !(draw->normals = duplicate(draw->normals, draw->mesh->vertex_count,
                                                                            sizeof *draw->normals, arena, err))))
            return false;
    }
    return morpher->draws != NULL;
}

/* Copied back and not subtracted, so that a pose does not depend on those before it. */
static void restore(const qs_morph_target *target, const qs_mesh *mesh, qs_weight *weights, qs_vec3 *normals)
{
    for (uint32_t i = 0; i < target->vertex_count; i++) {
        uint32_t vertex = target->vertices[i];
        for (uint32_t w = mesh->weight_starts[vertex]; w < mesh->weight_starts[vertex + 1]; w++)
            weights[w] = mesh->weights[w];
        if (normals)
            normals[vertex] = mesh->normals[vertex];
    }
}

static void add(const qs_morph_target *target, float amount, const qs_mesh *mesh, qs_weight *weights, qs_vec3 *normals)
{
    const qs_vec3 *move = target->moves;
    for (uint32_t i = 0; i < target->vertex_count; i++) {
        uint32_t vertex = target->vertices[i];
        for (uint32_t w = mesh->weight_starts[vertex]; w < mesh->weight_starts[vertex + 1]; w++)
            weights[w].position = qs_add(weights[w].position, qs_scale(*move++, amount));
        if (normals && target->normal_moves)
            normals[vertex] = qs_add(normals[vertex], qs_scale(target->normal_moves[i], amount));
    }
}

static void normalize(const qs_morph_target *target, const qs_mesh *mesh, qs_vec3 *normals)
{
    for (uint32_t i = 0; i < target->vertex_count; i++) {
        qs_vec3 *normal = &normals[target->vertices[i]];
        float length = sqrtf(qs_dot(*normal, *normal));
        *normal = isnormal(length) ? qs_scale(*normal, 1 / length) : mesh->normals[target->vertices[i]];
    }
}

static void morph_mesh(const qs_mesh_data *mesh, const qs_draw *draw, const float *before, const float *after)
{
    const qs_morph_target *targets = mesh->targets;
    bool changes = false;
    for (uint32_t i = 0; i < mesh->target_count; i++)
        changes |= before[targets[i].morph] != after[targets[i].morph];
    if (!changes)
        return;
    qs_weight *weights = (qs_weight *)draw->weights;
    qs_vec3 *normals = (qs_vec3 *)draw->normals;
    for (uint32_t i = 0; i < mesh->target_count; i++)
        if (before[targets[i].morph] != 0)
            restore(&targets[i], &mesh->info, weights, normals);
    for (uint32_t i = 0; i < mesh->target_count; i++)
        if (after[targets[i].morph] != 0)
            add(&targets[i], after[targets[i].morph], &mesh->info, weights, normals);
    for (uint32_t i = 0; normals && i < mesh->target_count; i++)
        if (after[targets[i].morph] != 0 && targets[i].normal_moves)
            normalize(&targets[i], &mesh->info, normals);
}

void qs_morpher_set(qs_morpher *morpher, const qs_model *model, const float *weights)
{
    for (uint32_t i = 0; i < model->info.mesh_count; i++)
        morph_mesh(&model->meshes[i], &morpher->draws[i], morpher->weights, weights);
    memmove(morpher->weights, weights, model->info.morph_count * sizeof *weights);
}
