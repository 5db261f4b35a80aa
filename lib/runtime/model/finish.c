/* Deriving what a file does not store: bind positions, the diagonal, inverse binds, look-ups and the draw list. */
#include "runtime/math/box.h"
#include "runtime/model/normals.h"
#include "runtime/model/pose/keyed.h"
#include "runtime/model/reach.h"
#include "runtime/model/rest.h"
#include "runtime/skin/layout.h"

/* Weights whose positions agree this closely, as a fraction of the diagonal, may share one. */
#define AGREEMENT 1e-5f

static bool finish_meshes(qs_loader *loader, qs_model *model)
{
    uint64_t vertices = 0;
    model->draws = qs_keep_raw(loader, model->info.mesh_count, sizeof *model->draws);
    if (!model->draws)
        return false;
    for (uint32_t i = 0; i < model->info.mesh_count; i++) {
        qs_mesh_data *mesh = &model->meshes[i];
        model->draws[i] = (qs_draw){
            &mesh->info, mesh->target_count ? NULL : mesh->weights, i, (uint32_t)vertices, .color = { 1, 1, 1, 1 },
            .frame = -1
        };
        vertices += mesh->info.vertex_count;
        if (!qs_within(loader, NULL, vertices, max_vertices, "vertices"))
            return false;
        mesh->info.weights = mesh->weights;
        for (uint32_t w = 0; mesh->offsets && w < mesh->info.weight_count; w++)
            mesh->weights[w].position = qs_apply(&model->joints[mesh->info.weight_joints[w]].bind, mesh->offsets[w]);
    }
    if (vertices > INT32_MAX)
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "there are more vertices than can be indexed");
    model->info.max_vertices = (uint32_t)vertices;
    qs_box bounds;
    if (!qs_place_vertices(loader, model, &bounds))
        return false;
    float diagonal = qs_box_diagonal(bounds);
    if (diagonal < FLT_MIN) {
        for (uint32_t joint = 0; joint < model->info.joint_count; joint++)
            qs_box_extend(&bounds, model->joints[joint].bind.translation);
        diagonal = qs_box_diagonal(bounds);
    }
    model->info.diagonal = diagonal < FLT_MIN ? 1 : diagonal;
    return isfinite(diagonal) || qs_reject(loader, NULL, "the vertices lie too far apart for 32-bit floats");
}

static bool finish_skeleton(qs_loader *loader, qs_model *model)
{
    uint32_t count = model->info.joint_count;
    model->rests_in_bind = !model->rest_locals;
    if (!(model->parents = qs_keep_raw(loader, count, sizeof *model->parents)) ||
        !(model->inverse_binds = qs_keep(loader, (size_t)count + QS_POSE_PADDING, sizeof(qs_transform))) ||
        (model->rests_in_bind && !(model->rest_locals = qs_keep_raw(loader, count, sizeof(qs_transform)))) ||
        !(model->rest_morphs = qs_keep_raw(loader, model->info.morph_count, sizeof *model->rest_morphs)))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const qs_joint *joint = &model->joints[i];
        model->parents[i] = joint->parent;
        model->inverse_binds[i] = qs_transform_invert(joint->bind);
        if (model->rests_in_bind)
            model->rest_locals[i] = joint->parent < 0
                                        ? joint->bind
                                        : qs_transform_compose(model->inverse_binds[joint->parent], joint->bind);
    }
    for (uint32_t i = 0; i < model->info.morph_count; i++)
        model->rest_morphs[i] = model->morphs[i].rest;
    return qs_prepare_posing(loader, model);
}

/* What an instance must make room for. */
static void finish_clips(qs_model *model)
{
    model->all_fused = true;
    for (uint32_t i = 0; i < model->info.clip_count; i++) {
        const qs_clip_data *clip = &model->clips[i];
        if (!clip->sample && clip->track_count + QS_POSE_PADDING > model->most_tracks)
            model->most_tracks = clip->track_count + QS_POSE_PADDING;
        if (!clip->same_hierarchy && clip->joint_count > model->info.scratch_joints)
            model->info.scratch_joints = clip->joint_count;
        model->all_fused &= qs_is_fused(model, clip);
    }
}

static bool finish_directions(qs_loader *loader, qs_model *model)
{
    bool wanted = !(loader->opts.flags & QS_LOAD_NO_NORMALS), lacking = false, tangents = wanted;
    for (uint32_t i = 0; i < model->info.mesh_count; i++) {
        qs_mesh_data *mesh = &model->meshes[i];
        mesh->info.normals = wanted ? mesh->info.normals : NULL;
        mesh->info.tangents = wanted ? mesh->info.tangents : NULL;
        mesh->own_normals = mesh->info.normals != NULL;
        mesh->own_tangents = mesh->info.tangents != NULL;
        lacking |= !mesh->own_normals;
    }
    if (wanted && lacking && !qs_make_normals(loader, model))
        return false;
    for (uint32_t i = 0; i < model->info.mesh_count; i++) {
        qs_mesh *mesh = &model->meshes[i].info;
        if (wanted && (loader->opts.flags & QS_LOAD_TANGENTS) && !mesh->tangents &&
            !qs_make_tangents(loader, &model->meshes[i]))
            return false;
        model->draws[i].normals = model->meshes[i].target_count ? NULL : mesh->normals;
        tangents &= mesh->tangents != NULL;
    }
    if (tangents && (model->info.mesh_count || (loader->opts.flags & QS_LOAD_TANGENTS)))
        model->info.flags |= QS_MODEL_TANGENTS;
    return true;
}

static bool finish_layout(qs_loader *loader, qs_model *model)
{
    for (uint32_t i = 0; model->info.morph_count && i < model->info.mesh_count; i++)
        if (model->meshes[i].info.max_weights > QS_MOST_MORPHED_WEIGHTS)
            return true;
    qs_arena_release(&loader->scratch);
    qs_layout_plan plan = { .draws = model->draws,
                            .draw_count = model->info.mesh_count,
                            .model = model,
                            .vertex_count = model->info.max_vertices,
                            .morph_count = model->info.morph_count,
                            .joint_count = model->info.joint_count,
                            .width = model->kernels->skin_width,
                            .batch = model->kernels->skin_batch,
                            .tolerance = model->reach->slack,
                            .tangents = model->info.flags & QS_MODEL_TANGENTS };
    model->layout = qs_skin_layout_build(loader, &plan);
    return model->layout != NULL;
}

static bool index_names(qs_loader *loader, qs_model *model)
{
    if (!qs_names_reserve(&model->joint_names, &loader->result, model->info.joint_count, loader->err) ||
        !qs_names_reserve(&model->clip_names, &loader->result, model->info.clip_count, loader->err) ||
        !qs_names_reserve(&model->morph_names, &loader->result, model->info.morph_count, loader->err))
        return false;
    for (uint32_t i = 0; i < model->info.morph_count; i++)
        qs_names_add(&model->morph_names, model->morphs[i].name, (int32_t)i);
    for (uint32_t i = 0; i < model->info.joint_count; i++)
        qs_names_add(&model->joint_names, model->joints[i].name, (int32_t)i);
    for (uint32_t i = 0; i < model->info.clip_count; i++)
        qs_names_add(&model->clip_names, model->clips[i].info.name, (int32_t)i);
    qs_names_sort(&model->joint_names);
    qs_names_sort(&model->clip_names);
    qs_names_sort(&model->morph_names);
    const char *twice = qs_names_duplicate(&model->clip_names);
    return !twice || qs_reject(loader, NULL, "two clips are named \"%.100s\"; give one another name", twice);
}

static bool is_plain_at_rest(const qs_model *model)
{
    bool plain = model->rests_in_bind && !qs_is_stretched(model) && !model->info.morph_count;
    for (uint32_t i = 0; plain && i < model->info.clip_count; i++)
        plain = !model->clips[i].curve_count;
    return plain;
}

bool qs_model_finish(qs_loader *loader, qs_model *model)
{
    if (!index_names(loader, model))
        return false;
    if (model->animator != &qs_keyed_animator)
        return true;
    model->info.flags |= QS_MODEL_LOCAL_POSES;
    /* Normals are welded by the diagonal of the bind pose, before the rest pose's replaces it. */
    if (!finish_skeleton(loader, model) || !finish_meshes(loader, model) || !finish_directions(loader, model))
        return false;
    finish_clips(model);
    float scale = 1;
    if (!is_plain_at_rest(model) && !qs_measure_rest(loader, model, &scale))
        return false;
    finish_clips(model); /* again, now that it is known whether the model is stretched */
    model->reach->slack = AGREEMENT * model->info.diagonal / (scale > 0 ? scale : 1);
    return (loader->opts.flags & QS_LOAD_NO_LAYOUT) || finish_layout(loader, model);
}
