/* The chunks of a model, but for its skin, its morphs, its materials and its clips. */
#include "export/qsk/chunks.h"
#include "export/qsk/verify.h"
#include "runtime/model/keyed_set.h"

void qs_qsk_put_info(qsk_output *file, const qs_pack_info *info)
{
    const qs_pack_worst *worst = &info->worst;
    qsk_output out = qsk_chunk_output(file, QSK_PLAIN);
    qs_qsk_put_f64(&out, info->tolerance);
    qs_qsk_put_unsigned(&out, info->vertex_form, 1);
    qs_qsk_put_f64(&out, info->form_error);
    qs_qsk_put_f64(&out, worst->error);
    qs_qsk_put_unsigned(&out, (uint32_t)worst->clip, 4);
    qs_qsk_put_unsigned(&out, (uint32_t)fmin(2 * worst->frame, UINT32_MAX), 4);
    qs_qsk_put_unsigned(&out, (uint32_t)worst->mesh, 4);
    qs_qsk_put_unsigned(&out, (uint32_t)(worst->mesh < 0 ? worst->joint : worst->vertex), 4);
    if (info->flags || info->far_bound > 0 || 2 * worst->frame != (uint32_t)fmin(2 * worst->frame, UINT32_MAX)) {
        qs_qsk_put_bytes(&out, QSK_INFO_MORE, 4);
        qs_qsk_put_unsigned(&out, info->flags, 4);
        qs_qsk_put_f64(&out, info->reach);
        qs_qsk_put_f64(&out, info->far_bound);
        qs_qsk_put_f64(&out, worst->frame);
    }
    qs_qsk_put_chunk(file, QSK_INFO, &out);
}

static void put_skeleton(qsk_output *out, const qs_model *model)
{
    uint32_t count = model->info.joint_count;
    int32_t *parents = qs_qsk_output_scratch(out, count, sizeof *parents);
    qs_qsk_put_unsigned(out, count, 4);
    for (uint32_t j = 0; parents && j < count; j++) {
        qs_qsk_put_string(out, model->joints[j].name);
        parents[j] = model->joints[j].parent;
    }
    qs_qsk_put_break(out);
    qs_qsk_put_column(out, parents, count, QSK_DELTAS);
    for (size_t c = 0; c < QSK_CHANNELS; c++)
        qs_qsk_put_reals(out, (const char *)&model->joints->bind + c * sizeof(float), sizeof *model->joints, count, 0,
                         QSK_AS_IS);
}

static void put_meshes(qsk_output *out, const qs_model *model)
{
    size_t count = 0;
    qs_qsk_put_unsigned(out, model->info.mesh_count, 4);
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        const qs_mesh *mesh = &model->meshes[m].info;
        qs_qsk_put_string(out, mesh->name);
        qs_qsk_put_string(out, mesh->material);
        qs_qsk_put_string(out, mesh->texture);
        qs_qsk_put_unsigned(out, mesh->vertex_count, 4);
        qs_qsk_put_unsigned(out, mesh->triangle_count, 4);
        count += 3 * (size_t)mesh->triangle_count;
    }
    qs_qsk_put_break(out);
    int32_t *corners = qs_qsk_output_scratch(out, count, sizeof *corners), *next = corners;
    for (uint32_t m = 0, first_vertex = 0; corners && m < model->info.mesh_count; m++) {
        const qs_mesh *mesh = &model->meshes[m].info;
        for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
            *next++ = (int32_t)(first_vertex + mesh->triangles[i]);
        first_vertex += mesh->vertex_count;
    }
    qs_qsk_put_column(out, corners, count, QSK_TRIANGLES);
}

static const float *attribute_of(const qs_mesh *mesh, qsk_kind kind)
{
    return kind == QSK_TEXC   ? mesh->uvs
           : kind == QSK_NORM ? (const float *)mesh->normals
           : kind == QSK_TANG ? mesh->tangents
                              : mesh->colors;
}

/* Writes the contents of TEXC, NORM, TANG or COLR. */
static void put_attribute(qsk_output *out, const qsk_geometry *geometry, qsk_kind kind)
{
    const qs_model *model = geometry->model;
    size_t width = kind == QSK_TEXC ? 2 : kind == QSK_NORM ? 3 : 4, count = 0;
    float step = kind == QSK_TEXC ? 2 * QSK_UV_TOLERANCE : kind == QSK_COLR ? QSK_COLOR_STEP : QSK_NORMAL_STEP;
    int32_t *has = qs_qsk_output_scratch(out, model->info.mesh_count, sizeof *has);
    float *tuples = qs_qsk_output_scratch(out, (size_t)model->info.max_vertices + 1, width * sizeof *tuples);
    for (uint32_t m = 0; tuples && m < model->info.mesh_count; m++) {
        const qs_mesh *mesh = &model->meshes[m].info;
        if ((has[m] = attribute_of(mesh, kind) != NULL)) {
            memcpy(tuples + count * width, attribute_of(mesh, kind), mesh->vertex_count * width * sizeof *tuples);
            count += mesh->vertex_count;
        }
    }
    if (width == 4)
        qs_qsk_put_column(out, has, model->info.mesh_count, QSK_AS_IS);
    qs_qsk_put_tuples(out, tuples, width, count, geometry->exact ? 0 : step, QSK_DELTAS);
}

static uint32_t node_flags(const qs_model *model)
{
    return (model->info.flags & QS_MODEL_Y_UP ? QSK_Y_UP : 0) | (model->rests_in_bind ? 0 : QSK_HAS_REST) |
           (model->info.flags & QS_MODEL_STRETCHED ? QSK_STRETCHED : 0);
}

static void put_nodes(qsk_output *out, const qs_model *model)
{
    uint32_t count = model->info.joint_count, flags = node_flags(model);
    qs_vec3 *stretches = qs_qsk_output_scratch(out, (size_t)count + 1, sizeof *stretches);
    for (uint32_t j = 0; stretches && j < count; j++)
        stretches[j] = model->rest_stretches ? model->rest_stretches[j] : (qs_vec3){ 1, 1, 1 };
    qs_qsk_put_unsigned(out, flags, 1);
    qs_qsk_put_integers(out, &model->joints->node, sizeof *model->joints, count, QSK_DELTAS);
    if (flags & QSK_HAS_REST)
        qs_qsk_put_tuples(out, model->rest_locals, QSK_CHANNELS, count, 0, QSK_AS_IS);
    if (flags & QSK_STRETCHED)
        qs_qsk_put_tuples(out, stretches, 3, count, 0, QSK_AS_IS);
}

static void put_keyed(qsk_output *out, const qs_model *model)
{
    size_t clip_count = model->info.clip_count, total = 0;
    int32_t *counts = qs_qsk_output_scratch(out, clip_count, sizeof *counts);
    for (size_t i = 0; counts && i < clip_count; i++)
        total += (size_t)(counts[i] = model->clips[i].keyed ? (int32_t)model->clips[i].keyed->count : 0);
    int32_t *codes = qs_qsk_output_scratch(out, total, sizeof *codes), *next = codes;
    for (size_t i = 0; counts && codes && i < clip_count; next += counts[i++])
        if (counts[i])
            memcpy(next, model->clips[i].keyed->codes, (size_t)counts[i] * sizeof *codes);
    qs_qsk_put_unsigned(out, clip_count, 4);
    qs_qsk_put_column(out, counts, clip_count, QSK_AS_IS);
    qs_qsk_put_column(out, codes, total, QSK_DELTAS);
}

static bool has_chunk(const qs_model *model, qsk_kind kind)
{
    bool has = kind <= QSK_SKIN || (kind == QSK_IMAG && model->info.image_count) ||
               (kind == QSK_MRPH && model->info.morph_count) || (kind == QSK_NODE && node_flags(model)) ||
               (kind == QSK_META && (model->info.copyright[0] || (model->info.flags & QS_MODEL_FACES_BACK)));
    for (uint32_t j = 0; kind == QSK_NODE && j < model->info.joint_count; j++)
        has |= model->joints[j].node >= 0 || model->joints[j].bind.scale < 0 ||
               model->joints[j].bind.scale > QSK_MAX_SCALE;
    for (uint32_t i = 0; kind == QSK_KEYD && i < model->info.clip_count; i++)
        has |= model->clips[i].is_curves;
    for (const qs_mesh_data *mesh = model->meshes; mesh < model->meshes + model->info.mesh_count; mesh++)
        has |= (kind == QSK_NORM && mesh->own_normals) || (kind == QSK_TANG && mesh->info.tangents) ||
               (kind == QSK_COLR && mesh->info.colors) ||
               ((kind == QSK_MATL || kind == QSK_SURF) && mesh->info.surface) ||
               (kind == QSK_UVST && mesh->info.uv_set_count) || (kind == QSK_META && mesh->label);
    return has;
}

static void put_contents(qsk_output *out, const qsk_geometry *geometry, qsk_kind kind, const qsk_kept_weights *kept)
{
    static void (*const simple[QSK_CLIP])(qsk_output *, const qs_model *) = {
        [QSK_SKEL] = put_skeleton,        [QSK_MESH] = put_meshes,      [QSK_MATL] = qs_qsk_put_materials,
        [QSK_SURF] = qs_qsk_put_surfaces, [QSK_META] = qs_qsk_put_meta, [QSK_KEYD] = put_keyed,
        [QSK_IMAG] = qs_qsk_put_images,   [QSK_NODE] = put_nodes
    };
    if (simple[kind])
        simple[kind](out, geometry->model);
    else if (kind == QSK_SKIN)
        qs_qsk_put_skin(out, geometry->model, &geometry->skin, kept);
    else if (kind == QSK_UVST)
        qs_qsk_put_uv_sets(out, geometry);
    else if (kind == QSK_MRPH)
        qs_qsk_put_morphs(out, geometry, kept);
    else
        put_attribute(out, geometry, kind);
}

void qs_qsk_put_geometry(qsk_output *file, const qsk_geometry *geometry)
{
    const qs_model *model = geometry->model;
    size_t weight_count = 0;
    for (uint32_t m = 0; m < model->info.mesh_count; m++)
        weight_count += model->meshes[m].info.weight_count;
    qsk_kept_weights kept;
    kept.starts = qs_qsk_output_scratch(file, (size_t)model->info.max_vertices + 1, sizeof *kept.starts);
    kept.weights = qs_qsk_output_scratch(file, weight_count, sizeof *kept.weights);
    for (qsk_kind kind = QSK_SKEL; !file->failed && kind < QSK_CLIP; kind++) {
        if (!has_chunk(model, kind))
            continue;
        /* Images are compressed already. */
        qsk_output out = qsk_chunk_output(file, kind == QSK_IMAG ? QSK_PLAIN : geometry->coding);
        put_contents(&out, geometry, kind, &kept);
        qs_qsk_put_chunk(file, kind, &out);
    }
}
