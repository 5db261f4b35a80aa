/* The MESH chunk, and those with a value for each vertex: TEXC, NORM, TANG and COLR. */
#include "runtime/math/vector.h"
#include "runtime/qsk/read.h"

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
    if (!qs_qsk_holds(in, *corner_count) ||
        !qs_within(in->loader, NULL, *corner_count / 3, max_triangles, "triangles") ||
        !qs_within(in->loader, NULL, *vertex_count, max_vertices, "vertices"))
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
    const float *uvs = qs_qsk_keep_tuples(&in, vertex_count, 2);
    if (!qs_qsk_leave(&in))
        return false;
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        model->meshes[m].info.uvs = uvs;
        uvs += 2 * (size_t)model->meshes[m].info.vertex_count;
    }
    return true;
}

/* Normalises the first three of every `width` floats. */
static bool normalize_all(qsk_cursor *in, float *tuples, uint32_t count, size_t width, const char *what)
{
    for (uint32_t v = 0; v < count; v++) {
        qs_vec3 *direction = (qs_vec3 *)(tuples + v * width);
        float length = sqrtf(qs_dot(*direction, *direction));
        if (fabsf(length - 1) > 0.5f || (width == 4 && fabsf(tuples[v * width + 3]) != 1))
            return qsk_invalid(in, "%s %u is far from unit length", what, v);
        *direction = qs_scale(*direction, 1 / length);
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
    float *normals = qs_qsk_keep_tuples(&in, vertex_count, 3);
    if (!qs_qsk_leave(&in) || !normalize_all(&in, normals, vertex_count, 3, "normal"))
        return false;
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        model->meshes[m].info.normals = (const qs_vec3 *)normals;
        normals += 3 * (size_t)model->meshes[m].info.vertex_count;
    }
    return true;
}

/* Four floats for each vertex of the meshes that have them. */
static bool read_quads(qsk_reader *reader, qs_model *model, qsk_kind kind)
{
    qsk_cursor in;
    if (!reader->container->single[kind])
        return true;
    if (!qs_qsk_enter(reader, reader->container->single[kind], &in))
        return false;
    const int32_t *has = qs_qsk_column_within(&in, model->info.mesh_count, 0, 2, "a mesh's flag");
    uint32_t count = 0;
    for (uint32_t m = 0; has && m < model->info.mesh_count; m++)
        count += has[m] ? model->meshes[m].info.vertex_count : 0;
    float *quads = qs_qsk_keep_tuples(&in, count, 4);
    if (!has || !qs_qsk_leave(&in) || (kind == QSK_TANG && !normalize_all(&in, quads, count, 4, "tangent")))
        return false;
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        qs_mesh *mesh = &model->meshes[m].info;
        *(kind == QSK_TANG ? &mesh->tangents : &mesh->colors) = has[m] ? quads : NULL;
        quads += has[m] ? 4 * (size_t)mesh->vertex_count : 0;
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
    return read_quads(reader, model, QSK_TANG) && read_quads(reader, model, QSK_COLR);
}
