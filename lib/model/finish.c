/* Deriving what a file does not store: bind positions, the diagonal, inverse binds, look-ups and the draw list. */
#include <float.h>

#include "math/vector.h"
#include "model/model.h"
#include "model/normals.h"
#include "skin/layout.h"

typedef struct box {
    qs_vec3 low, high;
} box;

static const box EMPTY_BOX = { { FLT_MAX, FLT_MAX, FLT_MAX }, { -FLT_MAX, -FLT_MAX, -FLT_MAX } };

static inline void extend(box *bounds, qs_vec3 p)
{
    bounds->low = from_vec3s(glms_vec3_minv(to_vec3s(bounds->low), to_vec3s(p)));
    bounds->high = from_vec3s(glms_vec3_maxv(to_vec3s(bounds->high), to_vec3s(p)));
}

static float diagonal_of(box bounds)
{
    if (bounds.low.x > bounds.high.x)
        return 0;
    qs_vec3 size = qs_subtract(bounds.high, bounds.low);
    return (float)sqrt((double)size.x * size.x + (double)size.y * size.y + (double)size.z * size.z);
}

static bool place_vertices(qs_loader *loader, const qs_model *model, qs_mesh_data *mesh, box *bounds)
{
    qs_mesh *info = &mesh->info;
    qs_vec3 *positions = qs_keep_raw(loader, info->vertex_count, sizeof *positions);
    if (!positions)
        return false;
    for (uint32_t i = 0; mesh->offsets && i < info->weight_count; i++)
        mesh->weights[i].position = qs_apply(&model->joints[info->weight_joints[i]].bind, mesh->offsets[i]);
    box own = *bounds;
    uint32_t most = 0;
    for (uint32_t vertex = 0; vertex < info->vertex_count; vertex++) {
        uint32_t first = info->weight_starts[vertex], end = info->weight_starts[vertex + 1];
        qs_vec3 sum = { 0, 0, 0 };
        for (uint32_t i = first; i < end; i++)
            sum = qs_add(sum, qs_scale(mesh->weights[i].position, mesh->weights[i].weight));
        positions[vertex] = sum;
        extend(&own, sum);
        most = end - first > most ? end - first : most;
    }
    *bounds = own;
    info->positions = positions;
    info->weights = mesh->weights;
    info->max_weights = most;
    return true;
}

static bool finish_meshes(qs_loader *loader, qs_model *model)
{
    uint64_t vertices = 0;
    box bounds = EMPTY_BOX;
    model->draws = qs_keep_raw(loader, model->info.mesh_count, sizeof *model->draws);
    if (!model->draws)
        return false;
    for (uint32_t i = 0; i < model->info.mesh_count; i++) {
        qs_mesh_data *mesh = &model->meshes[i];
        model->draws[i] =
            (qs_draw){ &mesh->info, mesh->weights, i, (uint32_t)vertices, .color = { 1, 1, 1, 1 }, .frame = -1 };
        vertices += mesh->info.vertex_count;
        if (!qs_within(loader, NULL, vertices, max_vertices, "vertices") ||
            !place_vertices(loader, model, mesh, &bounds))
            return false;
    }
    if (vertices > INT32_MAX)
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "there are more vertices than can be indexed");
    model->info.max_vertices = (uint32_t)vertices;
    float diagonal = diagonal_of(bounds);
    if (diagonal < FLT_MIN) {
        for (uint32_t joint = 0; joint < model->info.joint_count; joint++)
            extend(&bounds, model->joints[joint].bind.translation);
        diagonal = diagonal_of(bounds);
    }
    model->info.diagonal = diagonal < FLT_MIN ? 1 : diagonal;
    return isfinite(diagonal) || qs_reject(loader, NULL, "the vertices lie too far apart for 32-bit floats");
}

static bool finish_skeleton(qs_loader *loader, qs_model *model)
{
    uint32_t count = model->info.joint_count;
    int32_t *parents = qs_scratch_raw(loader, count, sizeof *parents);
    model->inverse_binds = parents ? qs_keep(loader, (size_t)count + QS_POSE_PADDING, sizeof(qs_transform)) : NULL;
    model->rest_locals = model->inverse_binds ? qs_keep_raw(loader, count, sizeof(qs_transform)) : NULL;
    if (!model->rest_locals)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const qs_joint *joint = &model->joints[i];
        parents[i] = joint->parent;
        model->inverse_binds[i] = qs_transform_invert(joint->bind);
        model->rest_locals[i] =
            joint->parent < 0 ? joint->bind : qs_transform_compose(model->inverse_binds[joint->parent], joint->bind);
    }
    for (uint32_t i = 0; i < model->info.clip_count; i++) {
        const qs_clip_data *clip = &model->clips[i];
        model->max_clip_joints =
            clip->joint_count > model->max_clip_joints ? clip->joint_count : model->max_clip_joints;
        model->has_foreign_clip |= !clip->same_hierarchy;
    }
    return qs_hierarchy_build(loader, &model->hierarchy, parents, NULL, count);
}

static bool index_names(qs_loader *loader, qs_model *model)
{
    if (!qs_names_reserve(&model->joint_names, &loader->result, model->info.joint_count, loader->err) ||
        !qs_names_reserve(&model->clip_names, &loader->result, model->info.clip_count, loader->err))
        return false;
    for (uint32_t i = 0; i < model->info.joint_count; i++)
        qs_names_add(&model->joint_names, model->joints[i].name, (int32_t)i);
    for (uint32_t i = 0; i < model->info.clip_count; i++)
        qs_names_add(&model->clip_names, model->clips[i].info.name, (int32_t)i);
    qs_names_sort(&model->joint_names);
    qs_names_sort(&model->clip_names);
    const char *twice = qs_names_duplicate(&model->clip_names);
    return !twice || qs_reject(loader, NULL, "two clips are named \"%.100s\"; give one another name", twice);
}

bool qs_model_finish(qs_loader *loader, qs_model *model)
{
    if (!index_names(loader, model))
        return false;
    if (model->animator)
        return true;
    model->info.flags |= QS_MODEL_LOCAL_POSES;
    if (!finish_skeleton(loader, model) || !finish_meshes(loader, model))
        return false;
    if (loader->opts.flags & QS_LOAD_NO_NORMALS) {
        for (uint32_t i = 0; i < model->info.mesh_count; i++)
            model->meshes[i].info.normals = NULL;
    } else if (!qs_make_normals(loader, model)) {
        return false;
    }
    if (loader->opts.flags & QS_LOAD_NO_LAYOUT)
        return true;
    qs_arena_release(&loader->scratch);
    model->layout = qs_skin_layout_build(loader, model->draws, model->info.mesh_count, model->info.joint_count,
                                         model->info.diagonal);
    return model->layout != NULL;
}
