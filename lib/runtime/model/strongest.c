/* Cutting a vertex down to a few weights. */
#include "qskin/model.h"

/* Keeps the list sorted, strongest first, and returns its new length. */
static uint32_t offer(uint32_t joint, float weight, uint32_t *joints, float *weights, uint32_t count, uint32_t limit)
{
    uint32_t at = count;
    if (count < limit)
        count++;
    else if (weight <= weights[--at])
        return count;
    for (; at > 0 && weights[at - 1] < weight; at--) {
        joints[at] = joints[at - 1];
        weights[at] = weights[at - 1];
    }
    joints[at] = joint;
    weights[at] = weight;
    return count;
}

/* A vertex may list a joint twice, so its weights are summed before any is dropped. There is no memory to sort them
 * in, and searching would take the square of their number, so joints are taken a table's worth at a time. */
static uint32_t offer_sums(const qs_mesh *mesh, uint32_t first, uint32_t end, uint32_t *joints, float *weights,
                           uint32_t limit)
{
    enum { TABLE = 1024 };
    float sums[TABLE];
    const uint32_t *own = mesh->weight_joints;
    uint32_t count = 0;
    for (uint32_t low = 0, next; low != UINT32_MAX; low = next) {
        next = UINT32_MAX;
        for (uint32_t i = first; i < end; i++)
            if (own[i] - low < TABLE)
                sums[own[i] - low] = 0;
            else if (own[i] > low && own[i] < next)
                next = own[i];
        for (uint32_t i = first; i < end; i++)
            if (own[i] - low < TABLE)
                sums[own[i] - low] += mesh->weights[i].weight;
        for (uint32_t i = first; i < end; i++)
            if (own[i] - low < TABLE && sums[own[i] - low] > 0) {
                count = offer(own[i], sums[own[i] - low], joints, weights, count, limit);
                sums[own[i] - low] = 0;
            }
    }
    return count;
}

uint32_t qs_mesh_strongest(const qs_mesh *mesh, uint32_t vertex, uint32_t limit, uint32_t *joints, float *weights)
{
    if (limit == 0)
        return 0;
    bool exists = vertex < mesh->vertex_count;
    uint32_t first = exists ? mesh->weight_starts[vertex] : 0, end = exists ? mesh->weight_starts[vertex + 1] : 0;
    uint32_t count = offer_sums(mesh, first, end, joints, weights, limit);
    if (count == 0 && first < end)
        count = offer(mesh->weight_joints[first], 1, joints, weights, count, limit);
    float sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += weights[i];
    for (uint32_t i = 0; i < limit; i++) {
        joints[i] = i < count ? joints[i] : count ? joints[0] : 0;
        weights[i] = i < count ? weights[i] / sum : 0;
    }
    return count;
}
