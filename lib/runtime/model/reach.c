/* A vertex is a weighted sum of points, each in its joint's box. So it lies in the box round all those boxes, once that
 * is scaled by the sum of its weights. */
#include "runtime/model/reach.h"

#include <float.h>

#include "runtime/math/box.h"
#include "runtime/model/instance.h"

#define LANES 4
#include "runtime/math/lanes.h"

/* `corners` has two for each joint, and `extent` two for the vertices. */
static void add_mesh(qs_reach *reach, lanes *corners, lanes extent[2], qs_mesh *mesh, qs_vec3 *positions)
{
    const qs_mesh own = *mesh;
    lanes low = extent[0], high = extent[1];
    float most_absolute = reach->most_absolute;
    uint32_t most = 0;
    for (uint32_t vertex = 0; vertex < own.vertex_count; vertex++) {
        uint32_t first = own.weight_starts[vertex], end = own.weight_starts[vertex + 1];
        lanes sum = splat(0); /* the position, and then the sum of the weights */
        float absolute = 0;
        for (uint32_t i = first; i < end; i++) {
            float weight = own.weights[i].weight;
            lanes point = load(&own.weights[i]), *box = &corners[2 * (size_t)own.weight_joints[i]];
            sum += point * (lanes){ weight, weight, weight, 1 };
            absolute += fabsf(weight);
            if (weight != 0) {
                box[0] = minimum(point, box[0]);
                box[1] = maximum(point, box[1]);
            }
        }
        store_part(&positions[vertex], sum, 0, 3);
        low = minimum(sum, low);
        high = maximum(sum, high);
        most_absolute = absolute > most_absolute ? absolute : most_absolute;
        most = end - first > most ? end - first : most;
    }
    extent[0] = low;
    extent[1] = high;
    reach->most_absolute = most_absolute;
    mesh->positions = positions;
    mesh->max_weights = most;
}

static void add_targets(float *morph_moves, const qs_mesh_data *mesh)
{
    const uint32_t *starts = mesh->info.weight_starts;
    for (uint32_t t = 0; t < mesh->target_count; t++) {
        const qs_morph_target *target = &mesh->targets[t];
        const qs_vec3 *move = target->moves;
        float most = 0;
        for (uint32_t i = 0; i < target->vertex_count; i++)
            for (uint32_t w = starts[target->vertices[i]]; w < starts[target->vertices[i] + 1]; w++, move++)
                most = qs_dot(*move, *move) > most ? qs_dot(*move, *move) : most;
        morph_moves[target->morph] = fmaxf(morph_moves[target->morph], sqrtf(most));
    }
}

bool qs_place_vertices(qs_loader *loader, qs_model *model, qs_box *bounds)
{
    size_t count = model->info.joint_count;
    lanes *corners = qs_scratch_raw(loader, 2 * (count + 1), sizeof *corners);
    qs_reach *reach = model->reach = corners ? qs_keep(loader, 1, sizeof *reach) : NULL;
    if (!reach || !(reach->boxes = qs_keep(loader, count, sizeof *reach->boxes)) ||
        !(reach->morph_moves = qs_keep(loader, model->info.morph_count, sizeof *reach->morph_moves)))
        return false;
    lanes *extent = corners + 2 * count;
    for (size_t i = 0; i < 2 * (count + 1); i++)
        corners[i] = splat(i % 2 ? -FLT_MAX : FLT_MAX);
    for (qs_mesh_data *mesh = model->meshes; mesh < model->meshes + model->info.mesh_count; mesh++) {
        qs_vec3 *positions = qs_keep_raw(loader, mesh->info.vertex_count, sizeof *positions);
        if (!positions)
            return false;
        add_mesh(reach, corners, extent, &mesh->info, positions);
        add_targets(reach->morph_moves, mesh);
    }
    *bounds = (qs_box){ { extent[0][0], extent[0][1], extent[0][2] }, { extent[1][0], extent[1][1], extent[1][2] } };
    reach->least_sum = fminf(extent[0][3], 1);
    reach->most_sum = fmaxf(extent[1][3], 1);
    for (size_t joint = 0; joint < count; joint++) {
        lanes low = corners[2 * joint], high = corners[2 * joint + 1];
        if (low[0] > high[0])
            continue;
        lanes centre = (low + high) / 2, half = (high - low) / 2;
        reach->boxes[joint] =
            (qs_joint_box){ { centre[0], centre[1], centre[2] }, 1, { half[0], half[1], half[2] }, 0 };
    }
    return true;
}

static void widen(const qs_reach *reach, float *low, float *high)
{
    float centre = (*low + *high) / 2, half = (*high - *low) / 2 * reach->most_absolute;
    half += 2e-6f * (fabsf(centre) * reach->most_absolute + half); /* float32's rounding while skinning */
    *low = fminf(centre * reach->least_sum, centre * reach->most_sum) - half;
    *high = fmaxf(centre * reach->least_sum, centre * reach->most_sum) + half;
}

qs_box qs_reach_bounds(const qs_model *model, const qs_transform *palette, const float *matrices, const float *morphs)
{
    const qs_reach *reach = model->reach;
    float margin = reach->slack;
    for (uint32_t i = 0; i < model->info.morph_count; i++)
        margin += fabsf(morphs[i]) * reach->morph_moves[i];
    qs_box box = model->kernels->pose->bound(reach->boxes, margin, palette, matrices, model->info.joint_count);
    if (box.min.x > box.max.x)
        return (qs_box){ { 0, 0, 0 }, { 0, 0, 0 } };
    widen(reach, &box.min.x, &box.max.x);
    widen(reach, &box.min.y, &box.max.y);
    widen(reach, &box.min.z, &box.max.z);
    return box;
}

/* A planar model's meshes come and go and deform, so its vertices are walked. */
static qs_box bounds_of_draws(const qs_instance *instance)
{
    qs_box box = QS_EMPTY_BOX;
    for (uint32_t d = 0; d < instance->draw_count; d++) {
        const qs_draw *draw = &instance->draws[d];
        const qs_mesh *mesh = draw->mesh;
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            qs_vec3 sum = { 0, 0, 0 };
            for (uint32_t i = mesh->weight_starts[vertex]; i < mesh->weight_starts[vertex + 1]; i++)
                sum = qs_add(sum,
                             qs_scale(qs_apply(&instance->palette[mesh->weight_joints[i]], draw->weights[i].position),
                                      draw->weights[i].weight));
            qs_box_extend(&box, (qs_vec3){ sum.x, sum.y, 0 });
        }
    }
    if (box.min.x > box.max.x)
        return (qs_box){ { 0, 0, 0 }, { 0, 0, 0 } };
    /* The kernels round differently. */
    float slack = 1e-5f * (qs_box_diagonal(box) + fabsf(box.min.x) + fabsf(box.min.y));
    return (qs_box){ qs_subtract(box.min, (qs_vec3){ slack, slack, 0 }),
                     qs_add(box.max, (qs_vec3){ slack, slack, 0 }) };
}

void qs_instance_bounds(const qs_instance *instance, qs_box *bounds)
{
    const qs_model *model = instance->model;
    *bounds = model->reach ? qs_reach_bounds(model, instance->palette, instance->matrices, instance->morphs)
                           : bounds_of_draws(instance);
}
