#include "runtime/skin/patches.h"

#include <string.h>

#include "runtime/math/vector.h"
#include "runtime/model/model.h"

static void list_moves(const qs_mesh_data *mesh, uint32_t *next, qs_vertex_move *moves, bool *uneven)
{
    const uint32_t *starts = mesh->info.weight_starts;
    for (const qs_morph_target *target = mesh->targets; target < mesh->targets + mesh->target_count; target++)
        for (uint32_t i = 0, first = 0; i < target->vertex_count; i++) {
            uint32_t vertex = target->vertices[i], count = starts[vertex + 1] - starts[vertex];
            moves[next[vertex]++] = (qs_vertex_move){ target, i, first };
            for (const qs_vec3 *move = target->moves + first + 1; move < target->moves + first + count; move++)
                uneven[vertex] |= move->x != move[-1].x || move->y != move[-1].y || move->z != move[-1].z;
            first += count;
        }
}

/* A counting sort. `next` lies one place after `starts`, so filling each vertex's range leaves the next one's start. */
bool qs_index_moves(qs_move_index *index, qs_loader *loader, const qs_layout_plan *plan)
{
    size_t count = plan->vertex_count, total = 0;
    uint32_t *starts = qs_scratch(loader, 2 * count + 2 + plan->morph_count, sizeof *starts);
    bool *uneven = starts ? qs_scratch(loader, count, sizeof *uneven) : NULL, turns_tangents = false;
    if (!uneven)
        return false;
    uint32_t *next = starts + 1, *counts = starts + 2, *draws = counts + count;
    for (uint32_t d = 0; d < plan->draw_count; d++) {
        const qs_mesh_data *mesh = &plan->meshes[d];
        for (uint32_t vertex = 0; vertex < mesh->info.vertex_count; vertex++)
            draws[plan->draws[d].first_vertex + vertex] = d;
        for (const qs_morph_target *target = mesh->targets; target < mesh->targets + mesh->target_count; target++) {
            for (uint32_t i = 0; i < target->vertex_count; i++)
                counts[plan->draws[d].first_vertex + target->vertices[i]]++;
            total += target->vertex_count;
            turns_tangents |= plan->tangents && target->tangent_moves;
        }
    }
    if (total > UINT32_MAX)
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "the morphs move more vertices than can be indexed");
    for (size_t vertex = 0; vertex < count; vertex++)
        counts[vertex] += next[vertex];
    qs_vertex_move *moves = qs_scratch_raw(loader, total, sizeof *moves);
    for (uint32_t d = 0; moves && d < plan->draw_count; d++)
        list_moves(&plan->meshes[d], next + plan->draws[d].first_vertex, moves, uneven + plan->draws[d].first_vertex);
    *index = (qs_move_index){ starts, moves, draws, uneven, draws + count, turns_tangents };
    return moves != NULL;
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
static bool make_patches(qs_patches *patches, const qs_block_run *run, size_t first, const qs_move_index *index,
                         qs_loader *loader, const qs_layout_plan *plan)
{
    size_t end = first + QS_COLUMN < run->lane_count ? first + QS_COLUMN : run->lane_count, count = 0;
    for (size_t lane = first; lane < end; lane++)
        for (uint32_t i = index->starts[run->vertices[lane]]; i < index->starts[run->vertices[lane] + 1]; i++)
            if (!index->patch_of[index->moves[i].target->morph])
                index->patch_of[index->moves[i].target->morph] = (uint32_t)++count;
    size_t floats = (qs_moving_columns(run->form, run->influences) + (index->turns_tangents ? 3 : 0)) * QS_COLUMN;
    uint32_t *morphs = qs_keep_raw(loader, count, sizeof *morphs);
    float *deltas = morphs ? qs_keep(loader, count, floats * sizeof *deltas) : NULL;
    if (!deltas)
        return false;
    for (size_t lane = first; lane < end; lane++) {
        uint32_t vertex = run->vertices[lane];
        const qs_draw *draw = &plan->draws[index->draws[vertex]];
        for (uint32_t i = index->starts[vertex]; i < index->starts[vertex + 1]; i++) {
            uint32_t morph = index->moves[i].target->morph, patch = index->patch_of[morph] - 1;
            morphs[patch] = morph;
            write_move(deltas + patch * floats + (lane - first), run, lane, draw->mesh, vertex - draw->first_vertex,
                       index->moves[i], index->turns_tangents);
        }
    }
    for (size_t i = 0; i < count; i++)
        index->patch_of[morphs[i]] = 0;
    *patches = (qs_patches){ count, morphs, deltas };
    return true;
}

bool qs_patch_run(qs_block_run *run, const qs_move_index *index, qs_loader *loader, const qs_layout_plan *plan)
{
    bool moves = false;
    for (size_t lane = 0; lane < run->lane_count; lane++)
        moves |= index->starts[run->vertices[lane]] != index->starts[run->vertices[lane] + 1];
    if (!moves)
        return true;
    qs_patches *patches = qs_keep_raw(loader, (run->lane_count + QS_COLUMN - 1) / QS_COLUMN, sizeof *patches);
    run->patches = patches;
    for (size_t first = 0; patches && first < run->lane_count; first += QS_COLUMN)
        if (!make_patches(&patches[first / QS_COLUMN], run, first, index, loader, plan))
            return false;
    return patches != NULL;
}
