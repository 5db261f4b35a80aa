#include "runtime/skin/patches.h"

#include "runtime/math/vector.h"

bool qs_patcher_init(qs_patcher *patcher, qs_loader *loader, const qs_model *model)
{
    uint32_t *meshes = qs_scratch(loader, (size_t)model->info.max_vertices + model->info.morph_count, sizeof *meshes);
    if (!meshes)
        return false;
    *patcher = (qs_patcher){ loader, model, .meshes = meshes, .patch_of = meshes + model->info.max_vertices };
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        const qs_mesh_data *mesh = &model->meshes[m];
        for (uint32_t vertex = 0; vertex < mesh->info.vertex_count; vertex++)
            *meshes++ = m;
        for (uint32_t t = 0; t < mesh->target_count; t++)
            patcher->turns_tangents |= (model->info.flags & QS_MODEL_TANGENTS) && mesh->targets[t].tangent_moves;
    }
    if (qs_index_moves(&patcher->index, model, &loader->scratch, loader->err))
        return true;
    qs_error_set_file(loader->err, loader->file);
    return false;
}

/* Which of an exact block's influences is a joint. In a mixed block, it is the `nth` that the vertex has. */
static size_t influence_of(const qs_block_run *run, size_t lane, uint32_t joint, size_t nth)
{
    if (run->form & QS_BLOCK_MIXED)
        return nth;
    const uint32_t *joints = run->joints + lane / QS_NARROWEST * run->influences;
    size_t influence = 0;
    while (joints[influence] != joint)
        influence++;
    return influence;
}

/* `deltas` is at the lane's place in a patch, and `vertex` is counted within `mesh`. */
static void write_move(float *deltas, const qs_block_run *run, size_t lane, const qs_mesh *mesh, uint32_t vertex,
                       qs_vertex_move move, bool tangents)
{
    const qs_morph_target *target = move.target;
    const float *floats = run->floats + qs_lane_place(lane, qs_block_columns(run->form, run->influences));
    float factor = run->form == QS_BLOCK_BLENDED ? floats[qs_block_columns(run->form, 0) * QS_COLUMN] : 1;
    if (target->normal_moves)
        qs_add_to_columns(deltas, qs_scale(target->normal_moves[move.index], factor));
    if (tangents && target->tangent_moves)
        qs_add_to_columns(deltas + qs_moving_columns(run->form, run->influences) * QS_COLUMN,
                          qs_scale(target->tangent_moves[move.index], factor));
    const qs_vec3 *moves = target->moves + move.first_move;
    uint32_t first = mesh->weight_starts[vertex], count = mesh->weight_starts[vertex + 1] - first;
    if (!(run->form & QS_BLOCK_EXACT)) {
        if (count)
            qs_add_to_columns(deltas + 3 * QS_COLUMN, qs_scale(*moves, factor));
        return;
    }
    for (uint32_t i = 0, nth = 0; i < count; i++) {
        float weight = mesh->weights[first + i].weight;
        if (weight == 0)
            continue;
        size_t influence = influence_of(run, lane, mesh->weight_joints[first + i], nth++);
        qs_add_to_columns(deltas + (qs_block_columns(run->form, influence) + 1) * QS_COLUMN,
                          qs_scale(moves[i], weight));
    }
}

/* The patches of one column's width of lanes, from `first` on. */
static bool make_patches(const qs_patcher *p, qs_patches *patches, const qs_block_run *run, size_t first)
{
    const qs_move_index *index = &p->index;
    size_t end = first + QS_COLUMN < run->lane_count ? first + QS_COLUMN : run->lane_count, count = 0;
    for (size_t lane = first; lane < end; lane++)
        for (uint32_t i = index->starts[run->vertices[lane]]; i < index->starts[run->vertices[lane] + 1]; i++)
            if (!p->patch_of[index->moves[i].target->morph])
                p->patch_of[index->moves[i].target->morph] = (uint32_t)++count;
    size_t floats = (qs_moving_columns(run->form, run->influences) + (p->turns_tangents ? 3 : 0)) * QS_COLUMN;
    uint32_t *morphs = qs_keep_raw(p->loader, count, sizeof *morphs);
    float *deltas = morphs ? qs_keep(p->loader, count, floats * sizeof *deltas) : NULL;
    if (!deltas)
        return false;
    for (size_t lane = first; lane < end; lane++) {
        uint32_t vertex = run->vertices[lane];
        const qs_draw *draw = &p->model->draws[p->meshes[vertex]];
        for (uint32_t i = index->starts[vertex]; i < index->starts[vertex + 1]; i++) {
            uint32_t morph = index->moves[i].target->morph, patch = p->patch_of[morph] - 1;
            morphs[patch] = morph;
            write_move(deltas + patch * floats + (lane - first), run, lane, draw->mesh, vertex - draw->first_vertex,
                       index->moves[i], p->turns_tangents);
        }
    }
    for (size_t i = 0; i < count; i++)
        p->patch_of[morphs[i]] = 0;
    *patches = (qs_patches){ count, morphs, deltas };
    return true;
}

bool qs_patch_run(const qs_patcher *p, qs_block_run *run)
{
    const qs_move_index *index = &p->index;
    bool moves = false;
    for (size_t lane = 0; lane < run->lane_count; lane++)
        moves |= index->starts[run->vertices[lane]] != index->starts[run->vertices[lane] + 1];
    if (!moves)
        return true;
    qs_patches *patches = qs_keep_raw(p->loader, (run->lane_count + QS_COLUMN - 1) / QS_COLUMN, sizeof *patches);
    run->patches = patches;
    for (size_t first = 0; patches && first < run->lane_count; first += QS_COLUMN)
        if (!make_patches(p, &patches[first / QS_COLUMN], run, first))
            return false;
    return patches != NULL;
}
