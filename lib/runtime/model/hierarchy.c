#include "runtime/model/hierarchy.h"

#include <string.h>

#include "qskin/transform.h"

enum { FLOATS = sizeof(qs_transform) / sizeof(float) };

/* Neighbours in this order are mostly independent, so the CPU overlaps them. */
static uint32_t *sort_by_depth(qs_loader *loader, const int32_t *parents, uint32_t count)
{
    uint32_t *depths = qs_scratch(loader, 3 * (size_t)count + 1, sizeof *depths);
    if (!depths)
        return NULL;
    uint32_t *order = depths + count, *starts = order + count;
    for (uint32_t joint = 0; joint < count; joint++) {
        depths[joint] = parents[joint] < 0 ? 0 : depths[parents[joint]] + 1;
        starts[depths[joint] + 1]++;
    }
    for (uint32_t depth = 1; depth < count; depth++)
        starts[depth] += starts[depth - 1];
    for (uint32_t joint = 0; joint < count; joint++)
        order[starts[depths[joint]]++] = joint;
    return order;
}

static qs_link link_of(uint32_t joint, const int32_t *parents, const uint32_t *tracks)
{
    bool moves = tracks && tracks[joint] != QS_NO_TRACK;
    return (qs_link){ (int32_t)joint * FLOATS, parents[joint] * FLOATS,
                      (int32_t)(moves ? tracks[joint] : joint) * FLOATS, moves };
}

/* Goes backward, so that a branch opens at its last child and closes at the joint itself. */
static bool plan_steps(qs_step *steps, const int32_t *parents, uint32_t count)
{
    uint32_t unused = ~1u;
    memset(steps, QS_NO_BRANCH, count * sizeof *steps);
    for (uint32_t joint = count; joint-- > 0;) {
        int32_t parent = parents[joint];
        if (steps[joint].keep != QS_NO_BRANCH)
            unused |= 1u << steps[joint].keep;
        if (parent + 1 == (int32_t)joint)
            continue;
        if (parent >= 0 && steps[parent].keep == QS_NO_BRANCH) {
            if (!unused)
                return false;
            steps[parent].keep = (uint8_t)__builtin_ctz(unused);
            unused &= unused - 1;
        }
        steps[joint].recall = parent < 0 ? 0 : steps[parent].keep;
    }
    return true;
}

bool qs_hierarchy_build(qs_loader *loader, qs_hierarchy *hierarchy, const int32_t *parents, const uint32_t *tracks,
                        uint32_t joint_count)
{
    if (joint_count > INT32_MAX / FLOATS)
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "%u joints are more than can be posed", joint_count);
    const uint32_t *order = sort_by_depth(loader, parents, joint_count);
    qs_link *links = order ? qs_keep_raw(loader, 2 * (size_t)joint_count, sizeof *links) : NULL;
    qs_step *steps = links ? qs_keep_raw(loader, joint_count, sizeof *steps) : NULL;
    if (!steps)
        return false;
    uint32_t roots = 0;
    for (; roots < joint_count && parents[order[roots]] < 0; roots++)
        links[roots] = link_of(order[roots], parents, tracks);
    uint32_t count = roots;
    for (uint32_t i = roots; i < joint_count; i++) {
        links[count++] = link_of(order[i], parents, tracks);
        i += i + 1 < joint_count && parents[order[i + 1]] != (int32_t)order[i];
        links[count++] = link_of(order[i], parents, tracks);
    }
    *hierarchy = (qs_hierarchy){ links, count, roots, plan_steps(steps, parents, joint_count) ? steps : NULL };
    return true;
}

qs_hierarchy qs_hierarchy_of_range(qs_link *links, const int32_t *parents, uint32_t first, uint32_t end)
{
    qs_hierarchy range = { .links = links };
    for (uint32_t joint = first; joint < end; joint++)
        if (parents[joint] < 0)
            links[range.root_count++] = link_of(joint, parents, NULL);
    range.count = range.root_count;
    for (uint32_t joint = first; joint < end; joint++)
        for (int copy = 0; parents[joint] >= 0 && copy < 2; copy++)
            links[range.count++] = link_of(joint, parents, NULL);
    return range;
}
