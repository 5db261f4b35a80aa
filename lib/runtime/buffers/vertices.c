/* A mesh as interleaved vertices and indices, in types that every graphics API can read. */
#include <string.h>

#include "qskin/buffers.h"
#include "runtime/buffers/deltas.h"

enum { ALL_FLAGS = 2 * QS_BUFFERS_EXACT - 1, VEC4_BYTES = 16 };
enum { MAX_STRIDE = 72 }; /* with every attribute, and wide joints */

typedef struct writer {
    const qs_mesh *mesh;
    const qs_attribute *attributes;
    const uint32_t *delta_starts; /* NULL if the mesh has no morphs */
    char vertex[MAX_STRIDE];
} writer;

static void add_attribute(qs_buffer_layout *layout, int attribute, uint32_t components, uint32_t type)
{
    static const uint32_t sizes[] = { [QS_TYPE_FLOAT32] = 4, [QS_TYPE_SNORM16] = 2, [QS_TYPE_UNORM16] = 2,
                                      [QS_TYPE_UINT8] = 1,   [QS_TYPE_UINT16] = 2,  [QS_TYPE_UINT32] = 4 };
    layout->attributes[attribute] = (qs_attribute){ components, type, layout->stride };
    layout->stride += components * sizes[type];
}

/* The joints come after the other three that every vertex has, so that those do not move with the joints' width. */
static void add_attributes(qs_buffer_layout *layout, uint32_t flags)
{
    add_attribute(layout, QS_ATTRIBUTE_POSITION, 3, QS_TYPE_FLOAT32);
    add_attribute(layout, QS_ATTRIBUTE_NORMAL, 4, QS_TYPE_SNORM16);
    if (flags & QS_BUFFERS_EXACT) {
        add_attribute(layout, QS_ATTRIBUTE_JOINTS, 2, QS_TYPE_UINT32);
    } else {
        add_attribute(layout, QS_ATTRIBUTE_WEIGHTS, 4, QS_TYPE_UNORM16);
        add_attribute(layout, QS_ATTRIBUTE_JOINTS, 4, flags & QS_BUFFERS_WIDE_JOINTS ? QS_TYPE_UINT16 : QS_TYPE_UINT8);
    }
    if (flags & QS_BUFFERS_TANGENTS)
        add_attribute(layout, QS_ATTRIBUTE_TANGENT, 4, QS_TYPE_SNORM16);
    if (!(flags & QS_BUFFERS_NO_UVS))
        add_attribute(layout, QS_ATTRIBUTE_UV, 2, QS_TYPE_FLOAT32);
    if (flags & QS_BUFFERS_COLORS)
        add_attribute(layout, QS_ATTRIBUTE_COLOR, 4, QS_TYPE_UNORM16);
    if (flags & QS_BUFFERS_MORPHS)
        add_attribute(layout, QS_ATTRIBUTE_MORPHS, 2, QS_TYPE_UINT32);
}

static bool lay_out(qs_buffer_layout *layout, const qs_mesh *mesh, uint64_t deltas, uint32_t flags, qs_error *err)
{
    /* Index 65535 is left free, since WebGL always takes it to restart a strip. */
    bool wide_indices = (flags & QS_BUFFERS_WIDE_INDICES) || mesh->vertex_count > UINT16_MAX;
    *layout = (qs_buffer_layout){ .index_size = wide_indices ? sizeof(uint32_t) : sizeof(uint16_t),
                                  .vertex_count = mesh->vertex_count,
                                  .index_count = 3 * mesh->triangle_count,
                                  .delta_count = (uint32_t)deltas,
                                  .delta_size = (flags & QS_BUFFERS_TANGENTS ? 3 : 2) * VEC4_BYTES };
    add_attributes(layout, flags);
    uint64_t indices = 3 * (uint64_t)mesh->triangle_count, vertex_bytes = (uint64_t)mesh->vertex_count * layout->stride;
    uint64_t index_bytes = indices * layout->index_size, delta_bytes = deltas * layout->delta_size;
    uint64_t bytes = vertex_bytes + index_bytes + delta_bytes;
    if (indices > UINT32_MAX || deltas > INT32_MAX / 3 || bytes != (size_t)bytes)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "the mesh is too large for one set of buffers");
    layout->vertex_bytes = (size_t)vertex_bytes;
    layout->index_bytes = (size_t)index_bytes;
    layout->delta_bytes = (size_t)delta_bytes;
    return true;
}

static inline void put(writer *w, int attribute, const void *data, size_t size)
{
    if (w->attributes[attribute].components)
        memcpy(w->vertex + w->attributes[attribute].offset, data, size);
}

static inline uint16_t to_unorm(float x)
{
    return (uint16_t)((x > 0 ? (x < 1 ? x : 1) : 0) * UINT16_MAX + 0.5f);
}

static inline int16_t to_snorm(float x)
{
    return (int16_t)((int32_t)((x > -1 ? (x < 1 ? x : 1) : -1) * INT16_MAX + (INT16_MAX + 0.5f)) - INT16_MAX);
}

static void put_direction(writer *w, int attribute, qs_vec3 v, float sign)
{
    const int16_t rounded[4] = { to_snorm(v.x), to_snorm(v.y), to_snorm(v.z), to_snorm(sign) };
    put(w, attribute, rounded, sizeof rounded);
}

/* The strongest takes up the rounding of the others, since a sum that is not 1 would scale the vertex. */
static void put_weights(writer *w, uint32_t vertex)
{
    uint32_t joints[4];
    float weights[4];
    qs_mesh_strongest(w->mesh, vertex, 4, joints, weights);
    uint16_t rounded[4] = { UINT16_MAX }, wide[4];
    uint8_t narrow[4];
    for (int i = 0; i < 4; i++) {
        wide[i] = (uint16_t)joints[i];
        narrow[i] = (uint8_t)joints[i];
    }
    for (int i = 1; i < 4; i++) {
        rounded[i] = to_unorm(weights[i]);
        rounded[0] -= rounded[i];
    }
    put(w, QS_ATTRIBUTE_WEIGHTS, rounded, sizeof rounded);
    if (w->attributes[QS_ATTRIBUTE_JOINTS].type == QS_TYPE_UINT8)
        put(w, QS_ATTRIBUTE_JOINTS, narrow, sizeof narrow);
    else
        put(w, QS_ATTRIBUTE_JOINTS, wide, sizeof wide);
}

static void put_range(writer *w, int attribute, const uint32_t *starts, size_t vertex)
{
    const uint32_t range[2] = { starts ? starts[vertex] : 0, starts ? starts[vertex + 1] - starts[vertex] : 0 };
    put(w, attribute, range, sizeof range);
}

static void make_vertex(writer *w, size_t vertex)
{
    const qs_mesh *mesh = w->mesh;
    if (mesh->positions)
        put(w, QS_ATTRIBUTE_POSITION, &mesh->positions[vertex], sizeof(qs_vec3));
    put_direction(w, QS_ATTRIBUTE_NORMAL, mesh->normals ? mesh->normals[vertex] : (qs_vec3){ 0, 0, 1 }, 0);
    if (w->attributes[QS_ATTRIBUTE_WEIGHTS].components)
        put_weights(w, (uint32_t)vertex);
    else
        put_range(w, QS_ATTRIBUTE_JOINTS, mesh->weight_starts, vertex);
    if (w->attributes[QS_ATTRIBUTE_TANGENT].components) {
        const float *tangent = mesh->tangents + 4 * vertex;
        put_direction(w, QS_ATTRIBUTE_TANGENT, (qs_vec3){ tangent[0], tangent[1], tangent[2] }, tangent[3]);
    }
    if (mesh->uvs)
        put(w, QS_ATTRIBUTE_UV, mesh->uvs + 2 * vertex, sizeof(float[2]));
    uint16_t color[4];
    for (size_t i = 0; i < 4; i++)
        color[i] = mesh->colors ? to_unorm(mesh->colors[4 * vertex + i]) : UINT16_MAX;
    put(w, QS_ATTRIBUTE_COLOR, color, sizeof color);
    put_range(w, QS_ATTRIBUTE_MORPHS, w->delta_starts, vertex);
}

/* A qs_mesh's front faces are clockwise. */
static void write_indices(const qs_mesh *mesh, const qs_buffer_layout *layout, bool clockwise, void *out)
{
    const size_t corners[3] = { 0, clockwise ? 1 : 2, clockwise ? 2 : 1 };
    for (size_t first = 0; first < layout->index_count; first += 3)
        for (size_t i = 0; i < 3; i++)
            if (layout->index_size == sizeof(uint16_t))
                ((uint16_t *)out)[first + i] = (uint16_t)mesh->triangles[first + corners[i]];
            else
                ((uint32_t *)out)[first + i] = mesh->triangles[first + corners[i]];
}

static bool check_mesh(const qs_model *model, const qs_mesh *mesh, uint32_t flags, qs_error *err)
{
    if (flags & ~(uint32_t)ALL_FLAGS)
        return qs_fail(err, QS_ERR_ARGUMENT, "the buffers' flags 0x%x are unknown", flags & ~(uint32_t)ALL_FLAGS);
    if (!mesh)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no such mesh");
    if (model && (uintptr_t)mesh - (uintptr_t)model->meshes >= model->info.mesh_count * sizeof *model->meshes)
        return qs_fail(err, QS_ERR_ARGUMENT, "the mesh is not one of this model's");
    if ((flags & QS_BUFFERS_TANGENTS) && !mesh->tangents && mesh->vertex_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "the mesh has no tangents; load a 3D model with QS_LOAD_TANGENTS");
    if (!(flags & QS_BUFFERS_EXACT) && !mesh->positions && mesh->vertex_count)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a 2D model has no bind pose, which four weights need; use quat-exact");
    return true;
}

/* Every mesh of a model gets the same width, so that one pipeline can draw them all. */
static bool choose_joint_width(const qs_model *model, const qs_mesh *mesh, uint32_t *flags, qs_error *err)
{
    uint32_t last = 0;
    for (uint32_t i = 0; (!model || model->info.joint_count > UINT16_MAX) && i < mesh->weight_count; i++)
        last = mesh->weight_joints[i] > last ? mesh->weight_joints[i] : last;
    if (last > UINT8_MAX || (model && model->info.joint_count > UINT8_MAX + 1))
        *flags |= QS_BUFFERS_WIDE_JOINTS;
    return last <= UINT16_MAX || (*flags & QS_BUFFERS_EXACT) ||
           qs_fail(err, QS_ERR_UNSUPPORTED, "joint %u does not fit in a vertex's 16 bits; use quat-exact", last);
}

static bool has_room(const void *buffer, size_t capacity, size_t bytes, const char *name, qs_error *err)
{
    return !buffer || capacity >= bytes ||
           qs_fail(err, QS_ERR_ARGUMENT, "the %s take %llu bytes, but their buffer has room for %llu", name,
                   (unsigned long long)bytes, (unsigned long long)capacity);
}

bool qs_mesh_buffers(const qs_model *model, const qs_mesh *mesh, const qs_buffers_job *job, qs_buffer_layout *layout,
                     qs_error *err)
{
    qs_buffers_job known = QS_BUFFERS_DEFAULTS;
    qs_buffer_layout unwanted;
    layout = layout ? layout : &unwanted;
    if (!qs_read_opts(&known, sizeof known, job, err) || !check_mesh(model, mesh, known.flags, err) ||
        !choose_joint_width(model, mesh, &known.flags, err))
        return false;
    const qs_mesh_data *data = (const qs_mesh_data *)mesh; /* only if it is a model's */
    uint64_t deltas = model && (known.flags & QS_BUFFERS_MORPHS) ? qs_count_deltas(data) : 0;
    if (!lay_out(layout, mesh, deltas, known.flags, err) ||
        !has_room(known.vertices, known.vertex_capacity, layout->vertex_bytes, "vertices", err) ||
        !has_room(known.indices, known.index_capacity, layout->index_bytes, "indices", err) ||
        !has_room(known.deltas, known.delta_capacity, layout->delta_bytes, "deltas", err))
        return false;

    writer w = { .mesh = mesh, .attributes = layout->attributes };
    qs_arena scratch = { .allocator = model ? model->arena.allocator : (qs_allocator){ 0 } };
    if (deltas && (known.vertices || known.deltas) &&
        !(w.delta_starts = qs_group_deltas(data, known.deltas, layout->delta_size, &scratch, err)))
        return false;
    for (size_t vertex = 0; known.vertices && vertex < mesh->vertex_count; vertex++) {
        make_vertex(&w, vertex);
        memcpy((char *)known.vertices + vertex * layout->stride, w.vertex, layout->stride);
    }
    if (known.indices)
        write_indices(mesh, layout, known.flags & QS_BUFFERS_CLOCKWISE, known.indices);
    qs_arena_release(&scratch);
    return true;
}
