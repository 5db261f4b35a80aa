/* A mesh's weights without their zeros and repeats, each vertex's adding up to 1. This comes before the binds are
 * chosen, which needs to know the joints in use. */
#include "runtime/build/builder.h"

/* Weights of both signs are refused if they cancel to less than this fraction of their magnitudes' sum. */
#define LEAST_NET_WEIGHT 1e-3f

/* Appends a vertex's weights at `first`, and returns where they end, or 0 on failure. The joint of a zero weight is not
 * checked. */
static inline uint32_t add_vertex(const qs_builder *b, uint32_t mesh, const float *all_weights, size_t vertex,
                                  qs_slot_weight *slot_weights, uint32_t first)
{
    const qs_mesh_desc *given = &b->desc->meshes[mesh];
    const qs_binding *skin = &b->skins[given->skin];
    qs_part part = { QS_PART_MESH, mesh, 0 };
    size_t width = given->weights_per_vertex;
    const float *weights = all_weights + vertex * width;
    const uint32_t *slots = given->joints + vertex * width;
    while (width > 1 && weights[width - 1] == 0)
        width--;
    uint32_t end = first;
    float sum = 0, size = 0;
    for (size_t i = 0; i < width; i++) {
        if (weights[i] == 0 && width > 1)
            continue;
        if (slots[i] >= skin->count)
            return qs_build_reject(b, part, "vertex %zu uses joint %u, but its skin has %u joints", vertex, slots[i],
                                   skin->count);
        uint32_t place = skin->places[slots[i]];
        if (place - first < end - first && slot_weights[place].slot == slots[i]) {
            slot_weights[place].weight += weights[i];
        } else {
            skin->places[slots[i]] = end;
            slot_weights[end++] = (qs_slot_weight){ slots[i], weights[i] };
        }
        skin->used[slots[i]] = true;
        sum += weights[i];
        size += fabsf(weights[i]);
    }
    if (!(size <= QS_MAX_COORDINATE) || sum < LEAST_NET_WEIGHT * size)
        return qs_build_reject(b, part, "the weights of vertex %zu add up to %g", vertex, sum);
    if (end - first == 1)
        slot_weights[first].weight = 1;
    else
        for (uint32_t i = first; i < end; i++)
            slot_weights[i].weight /= sum;
    return end;
}

static bool check_binding(const qs_builder *b, uint32_t mesh)
{
    const qs_mesh_desc *given = &b->desc->meshes[mesh];
    qs_part part = { QS_PART_MESH, mesh, 0 };
    if (given->skin == -1)
        return given->joint < b->desc->joint_count ||
               qs_build_reject(b, part, "it follows joint %u, but there are %u", given->joint, b->desc->joint_count);
    if ((uint32_t)given->skin >= b->desc->skin_count)
        return qs_build_reject(b, part, "it uses skin %d, but there are %u", given->skin, b->desc->skin_count);
    if (given->vertex_count && (!given->weights_per_vertex || !given->joints || !given->weights))
        return qs_build_reject(b, part, "it has a skin, but no joints or weights");
    return (uint64_t)given->vertex_count * given->weights_per_vertex <= INT32_MAX ||
           qs_build_reject(b, part, "it has more weights than can be indexed");
}

/* Exporters that divide by a sum of 0 write NaN. Such weights count as 0. */
static const float *finite_weights(const qs_builder *b, uint32_t mesh, size_t count)
{
    const qs_mesh_desc *given = &b->desc->meshes[mesh];
    if (qs_first_unusable(given->weights, count) == count)
        return given->weights;
    qs_build_warn(b, (qs_part){ QS_PART_MESH, mesh, 0 },
                  "weights that are not finite became 0, and a vertex left with none follows its first joint");
    float *weights = qs_scratch_raw(b->loader, count, sizeof *weights);
    for (size_t i = 0; weights && i < count; i++)
        weights[i] = fabsf(given->weights[i]) <= QS_MAX_COORDINATE ? given->weights[i] : 0;
    return weights;
}

const qs_slot_weight *qs_build_weights(const qs_builder *b, uint32_t mesh)
{
    const qs_mesh_desc *given = &b->desc->meshes[mesh];
    size_t count = given->vertex_count, width = given->skin < 0 ? 1 : given->weights_per_vertex;
    uint32_t *starts = check_binding(b, mesh) ? qs_keep_raw(b->loader, count + 1, sizeof *starts) : NULL;
    qs_slot_weight *slot_weights = starts ? qs_scratch_raw(b->loader, count * width, sizeof *slot_weights) : NULL;
    bool has_weights = given->skin >= 0 && count;
    const float *weights = slot_weights && has_weights ? finite_weights(b, mesh, count * width) : NULL;
    if (!slot_weights || (has_weights && !weights))
        return NULL;
    uint32_t end = starts[0] = 0;
    for (size_t vertex = 0; vertex < count; vertex++) {
        if (given->skin < 0)
            slot_weights[end++] = (qs_slot_weight){ 0, 1 };
        else if (!(end = add_vertex(b, mesh, weights, vertex, slot_weights, end)))
            return NULL;
        starts[vertex + 1] = end;
    }
    b->model->meshes[mesh].info.weight_starts = starts;
    b->model->meshes[mesh].info.weight_count = end;
    return slot_weights;
}
