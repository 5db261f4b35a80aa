#include "runtime/buffers/deltas.h"

#include <string.h>

#include "runtime/math/vector.h"

/* shaders/morph.glsl reads this as three vec4, or as two without the tangent. */
typedef struct delta {
    qs_vec3 position;
    float morph;
    qs_vec3 normal;
    float unused;
    qs_vec3 tangent;
    float also_unused;
} delta;

uint64_t qs_count_deltas(const qs_mesh_data *mesh)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < mesh->target_count; i++)
        count += mesh->targets[i].vertex_count;
    return count;
}

static void write_target(const qs_mesh *mesh, const qs_morph_target *target, uint32_t *next, char *out, size_t size)
{
    const qs_vec3 *move = target->moves;
    for (uint32_t i = 0; i < target->vertex_count; i++) {
        uint32_t vertex = target->vertices[i];
        delta made = { .morph = (float)target->morph };
        /* The bind position is the mean of its weights' positions, and so moves by the mean of their moves. */
        for (uint32_t w = mesh->weight_starts[vertex]; w < mesh->weight_starts[vertex + 1]; w++)
            made.position = qs_add(made.position, qs_scale(*move++, mesh->weights[w].weight));
        if (target->normal_moves)
            made.normal = target->normal_moves[i];
        if (target->tangent_moves)
            made.tangent = target->tangent_moves[i];
        memcpy(out + next[vertex]++ * size, &made, size);
    }
}

/* This is a counting sort by vertex. `next[v]` is where vertex v's next delta goes. It is the same memory as
 * `starts[v + 1]`, so once the deltas are written, it holds the start of the following vertex. */
const uint32_t *qs_group_deltas(const qs_mesh_data *mesh, void *out, size_t delta_size, qs_arena *arena, qs_error *err)
{
    uint32_t *starts = qs_arena_zalloc(arena, (size_t)mesh->info.vertex_count + 2, sizeof *starts, err);
    if (!starts)
        return NULL;
    uint32_t *next = starts + 1, *counts = starts + 2;
    for (uint32_t t = 0; t < mesh->target_count; t++)
        for (uint32_t i = 0; i < mesh->targets[t].vertex_count; i++)
            counts[mesh->targets[t].vertices[i]]++;
    for (uint32_t vertex = 0; vertex < mesh->info.vertex_count; vertex++)
        counts[vertex] += next[vertex];
    if (!out)
        return next;
    for (uint32_t i = 0; i < mesh->target_count; i++)
        write_target(&mesh->info, &mesh->targets[i], next, out, delta_size);
    return starts;
}
