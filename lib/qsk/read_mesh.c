/* The MESH, TEXC and NORM chunks: names, triangles, texture coordinates and authored normals. */
#include "math/vector.h"
#include "qsk/read.h"

bool qs_qsk_read_mesh_count(qsk_reader *reader, qsk_cursor *in, uint32_t *count)
{
    enum { LEAST_MESH_BYTES = 11 };
    if (!qs_qsk_enter(reader, reader->container->single[QSK_MESH], in))
        return false;
    *count = qs_qsk_u32(in);
    if (in->failed || *count > in->chunk->unpacked_bytes / LEAST_MESH_BYTES)
        return qsk_invalid(in, "it is too short for %u meshes", *count);
    return true;
}

static bool read_list(qsk_cursor *in, qs_model *model, uint64_t *vertex_count, uint64_t *corner_count)
{
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        qs_mesh *mesh = &model->meshes[m].info;
        mesh->name = qs_qsk_string(in);
        mesh->material = qs_qsk_string(in);
        mesh->texture = qs_qsk_string(in);
        *vertex_count += mesh->vertex_count = qs_qsk_u32(in);
        mesh->triangle_count = qs_qsk_u32(in);
        *corner_count += 3 * (uint64_t)mesh->triangle_count;
    }
    if (!qs_qsk_holds(in, *corner_count) || !qs_within(in->loader, NULL, *vertex_count, max_vertices, "vertices"))
        return false;
    return *vertex_count <= INT32_MAX || qsk_invalid(in, "it has too many vertices");
}

/* The file numbers vertices through all the meshes, and a model from 0 in each. */
static bool read_triangles(qsk_cursor *in, qs_model *model, uint32_t corner_count)
{
    uint32_t *corners = qs_keep_raw(in->loader, corner_count, sizeof *corners);
    if (!corners || !qs_qsk_column_into(in, (int32_t *)corners, corner_count))
        return false;
    uint32_t first_vertex = 0;
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        qs_mesh *mesh = &model->meshes[m].info;
        uint32_t vertex_count = mesh->vertex_count, outside = 0;
        const uint32_t *end = corners + 3 * (size_t)mesh->triangle_count;
        for (mesh->triangles = corners; corners < end; corners++)
            outside |= (*corners -= first_vertex) >= vertex_count;
        if (outside)
            return qsk_invalid(in, "a triangle of mesh %u uses a vertex that is not one of its %u", m, vertex_count);
        first_vertex += vertex_count;
    }
    return qs_qsk_leave(in);
}

static bool read_uvs(qsk_reader *reader, qs_model *model, uint32_t vertex_count)
{
    qsk_cursor in;
    if (!qs_qsk_enter(reader, reader->container->single[QSK_TEXC], &in))
        return false;
    const float *u = qs_qsk_reals(&in, vertex_count), *v = qs_qsk_reals(&in, vertex_count);
    float *uvs = qs_qsk_leave(&in) ? qs_keep_raw(reader->loader, vertex_count, 2 * sizeof *uvs) : NULL;
    if (!uvs)
        return false;
    for (size_t i = 0; i < vertex_count; i++) {
        uvs[2 * i] = u[i];
        uvs[2 * i + 1] = v[i];
    }
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        model->meshes[m].info.uvs = uvs;
        uvs += 2 * (size_t)model->meshes[m].info.vertex_count;
    }
    return true;
}

static bool read_normals(qsk_reader *reader, qs_model *model, uint32_t vertex_count)
{
    qsk_cursor in;
    if (!reader->container->single[QSK_NORM])
        return true;
    if (!qs_qsk_enter(reader, reader->container->single[QSK_NORM], &in))
        return false;
    const float *axes[3];
    qs_qsk_vectors(&in, vertex_count, axes);
    qs_vec3 *normals = qs_qsk_leave(&in) ? qs_keep_raw(reader->loader, vertex_count, sizeof *normals) : NULL;
    if (!normals)
        return false;
    for (uint32_t v = 0; v < vertex_count; v++) {
        qs_vec3 normal = { axes[0][v], axes[1][v], axes[2][v] };
        float length = sqrtf(qs_dot(normal, normal));
        if (fabsf(length - 1) > 0.5f)
            return qsk_invalid(&in, "normal %u is far from unit length", v);
        normals[v] = qs_scale(normal, 1 / length);
    }
    model->format_data = normals; /* for qsk_authored_normals */
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        model->meshes[m].info.normals = normals;
        normals += model->meshes[m].info.vertex_count;
    }
    return true;
}

bool qs_qsk_read_meshes(qsk_reader *reader, qsk_cursor *in, qs_model *model)
{
    uint64_t vertex_count = 0, corner_count = 0;
    if (!read_list(in, model, &vertex_count, &corner_count) || !read_triangles(in, model, (uint32_t)corner_count))
        return false;
    static bool (*const steps[])(qsk_reader *, qs_model *, uint32_t) = { read_uvs, qs_qsk_read_skin, read_normals };
    for (size_t i = 0; i < QS_COUNT(steps); i++) {
        /* Each reuses the pages of the one before: mapping fresh ones takes as long as decoding into them. */
        qs_arena_release(&reader->loader->scratch);
        if (!steps[i](reader, model, (uint32_t)vertex_count))
            return false;
    }
    return true;
}
