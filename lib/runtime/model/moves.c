#include "runtime/model/moves.h"

static void list_moves(const qs_mesh_data *mesh, uint32_t *next, qs_vertex_move *moves, bool *uneven)
{
    const uint32_t *starts = mesh->info.weight_starts;
    for (const qs_morph_target *target = mesh->targets; target && target < mesh->targets + mesh->target_count; target++)
        for (uint32_t i = 0, first = 0; i < target->vertex_count; i++) {
            uint32_t vertex = target->vertices[i], count = starts[vertex + 1] - starts[vertex];
            moves[next[vertex]++] = (qs_vertex_move){ target, i, first };
            for (const qs_vec3 *move = target->moves + first + 1; move < target->moves + first + count; move++)
                uneven[vertex] |= move->x != move[-1].x || move->y != move[-1].y || move->z != move[-1].z;
            first += count;
        }
}

/* A counting sort. `next` lies one place after `starts`, so filling each vertex's range leaves the next one's start. */
bool qs_index_moves(qs_move_index *index, const qs_model *model, qs_arena *arena, qs_error *err)
{
    size_t count = model->info.max_vertices;
    uint64_t total = 0;
    uint32_t *starts = qs_arena_zalloc(arena, count + 2, sizeof *starts, err);
    bool *uneven = starts ? qs_arena_zalloc(arena, count, sizeof *uneven, err) : NULL;
    if (!uneven)
        return false;
    uint32_t *next = starts + 1, *counts = starts + 2;
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        const qs_mesh_data *mesh = &model->meshes[m];
        for (const qs_morph_target *target = mesh->targets; target && target < mesh->targets + mesh->target_count;
             target++) {
            for (uint32_t i = 0; i < target->vertex_count; i++)
                counts[model->draws[m].first_vertex + target->vertices[i]]++;
            total += target->vertex_count;
        }
    }
    if (total > UINT32_MAX)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "the morphs move more vertices than can be indexed");
    for (size_t vertex = 0; vertex < count; vertex++)
        counts[vertex] += next[vertex];
    qs_vertex_move *moves = qs_arena_alloc(arena, (size_t)total, sizeof *moves, err);
    for (uint32_t m = 0; moves && m < model->info.mesh_count; m++)
        list_moves(&model->meshes[m], next + model->draws[m].first_vertex, moves,
                   uneven + model->draws[m].first_vertex);
    *index = (qs_move_index){ starts, moves, uneven };
    return moves != NULL;
}
