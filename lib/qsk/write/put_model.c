/* The INFO, SKEL, MESH, TEXC and NORM chunks. */
#include "qsk/write/chunks.h"
#include "qsk/write/verify.h"

void qs_qsk_put_info(qsk_output *file, const qs_pack_info *info)
{
    const qs_pack_worst *worst = &info->worst;
    qsk_output out = qsk_chunk_output(file, QSK_PLAIN);
    qs_qsk_put_f64(&out, info->tolerance);
    qs_qsk_put_unsigned(&out, info->vertex_form, 1);
    qs_qsk_put_f64(&out, info->form_error);
    qs_qsk_put_f64(&out, worst->error);
    qs_qsk_put_unsigned(&out, (uint32_t)worst->clip, 4);
    qs_qsk_put_unsigned(&out, (uint32_t)(2 * worst->frame), 4);
    qs_qsk_put_unsigned(&out, (uint32_t)worst->mesh, 4);
    qs_qsk_put_unsigned(&out, (uint32_t)(worst->mesh < 0 ? worst->joint : worst->vertex), 4);
    if (info->flags || info->far_bound > 0) {
        qs_qsk_put_bytes(&out, QSK_INFO_MORE, 4);
        qs_qsk_put_unsigned(&out, info->flags, 4);
        qs_qsk_put_f64(&out, info->reach);
        qs_qsk_put_f64(&out, info->far_bound);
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

static void put_uvs(qsk_output *out, const qs_model *model, float step)
{
    size_t vertex_count = model->info.max_vertices;
    float *uvs = qs_qsk_output_scratch(out, vertex_count + 1, 2 * sizeof *uvs), *next = uvs;
    if (!uvs)
        return;
    for (uint32_t m = 0; m < model->info.mesh_count; m++)
        for (size_t i = 0; i < 2 * (size_t)model->meshes[m].info.vertex_count; i++)
            *next++ = model->meshes[m].info.uvs[i];
    for (int axis = 0; axis < 2; axis++)
        qs_qsk_put_reals(out, uvs + axis, 2 * sizeof *uvs, vertex_count, step, QSK_DELTAS);
}

static void put_normals(qsk_output *out, const qs_model *model, float step)
{
    qs_vec3 *normals = qs_qsk_output_scratch(out, (size_t)model->info.max_vertices + 1, sizeof *normals);
    if (!normals)
        return;
    for (uint32_t m = 0; m < model->info.mesh_count; m++)
        memcpy(normals + model->draws[m].first_vertex, qsk_authored_normals(model, m),
               model->meshes[m].info.vertex_count * sizeof *normals);
    qs_qsk_put_vectors(out, normals, sizeof *normals, model->info.max_vertices, step, QSK_DELTAS);
}

void qs_qsk_put_geometry(qsk_output *file, const qsk_geometry *geometry)
{
    const qs_model *model = geometry->model;
    bool has_normals = model->info.mesh_count && qsk_authored_normals(model, 0);
    for (qsk_kind kind = QSK_SKEL; kind <= (has_normals ? QSK_NORM : QSK_SKIN); kind++) {
        qsk_output out = qsk_chunk_output(file, geometry->coding);
        if (kind == QSK_SKEL)
            put_skeleton(&out, model);
        else if (kind == QSK_MESH)
            put_meshes(&out, model);
        else if (kind == QSK_TEXC)
            put_uvs(&out, model, geometry->exact ? 0 : 2 * QSK_UV_TOLERANCE);
        else if (kind == QSK_SKIN)
            qs_qsk_put_skin(&out, model, &geometry->skin);
        else
            put_normals(&out, model, geometry->exact ? 0 : QSK_NORMAL_STEP);
        qs_qsk_put_chunk(file, kind, &out);
    }
}
