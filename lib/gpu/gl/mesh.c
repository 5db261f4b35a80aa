#include "gpu/gl/mesh.h"

#include "gpu/gl/texture.h"
#include "qskin/skin.h"

enum { VERTICES, INDICES };

static const qs_gl_array_format weight_format = { GL_RGBA32F, GL_RGBA, GL_FLOAT, 16, QS_GL_WEIGHT_TEXTURE_WIDTH };
static const qs_gl_array_format joint_format = { GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 4,
                                                 QS_GL_WEIGHT_TEXTURE_WIDTH };

static bool is_exact(const qs_gl_mesh *mesh)
{
    return mesh->weight_textures[0] != 0;
}

/* Buffers are written straight into a fresh store, so that drawing needs no memory of ours. They get a byte more than
 * is needed, as GL maps no empty range. */
static void *map_fresh(GLenum target, GLuint buffer, size_t bytes, qs_error *err)
{
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)bytes + 1, NULL, GL_STATIC_DRAW);
    void *mapped = glMapBufferRange(target, 0, (GLsizeiptr)bytes + 1, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    if (!mapped && qs_gl_check("uploading a mesh", err))
        qs_error_set(err, QS_ERR_DEVICE, "the device has no room for %zu bytes of a mesh", bytes);
    return mapped;
}

/* `shape` is the source, or a copy of it with other positions and normals. */
static bool send(const qs_gl_mesh *mesh, int which, const qs_mesh *shape, qs_error *err)
{
    GLenum target = which == VERTICES ? GL_ARRAY_BUFFER : GL_ELEMENT_ARRAY_BUFFER;
    qs_buffers_job job = { sizeof job, mesh->flags, .vertex_capacity = mesh->layout.vertex_bytes,
                           .index_capacity = mesh->layout.index_bytes };
    void *mapped =
        map_fresh(target, mesh->buffers[which], which == VERTICES ? job.vertex_capacity : job.index_capacity, err);
    if (!mapped)
        return false;
    *(which == VERTICES ? &job.vertices : &job.indices) = mapped;
    bool written = qs_mesh_buffers(NULL, shape, &job, NULL, err);
    return (glUnmapBuffer(target) || qs_fail(err, QS_ERR_DEVICE, "the device lost a mesh")) && written;
}

void qs_gl_mesh_point(const qs_gl_mesh *mesh, int attribute, GLuint location)
{
    static const GLenum types[] = {
        [QS_TYPE_FLOAT32] = GL_FLOAT,       [QS_TYPE_SNORM16] = GL_SHORT,         [QS_TYPE_UNORM16] = GL_UNSIGNED_SHORT,
        [QS_TYPE_UINT8] = GL_UNSIGNED_BYTE, [QS_TYPE_UINT16] = GL_UNSIGNED_SHORT, [QS_TYPE_UINT32] = GL_UNSIGNED_INT
    };
    qs_attribute a = mesh->layout.attributes[attribute];
    if (!a.components) {
        glDisableVertexAttribArray(location);
        return;
    }
    const void *offset = (const void *)(size_t)a.offset; /* NOLINT(performance-no-int-to-ptr): GL takes it so */
    GLsizei stride = (GLsizei)mesh->layout.stride;
    glBindBuffer(GL_ARRAY_BUFFER, mesh->buffers[VERTICES]);
    glEnableVertexAttribArray(location);
    if (a.type >= QS_TYPE_UINT8)
        glVertexAttribIPointer(location, (GLint)a.components, types[a.type], stride, offset);
    else
        glVertexAttribPointer(location, (GLint)a.components, types[a.type], a.type != QS_TYPE_FLOAT32, stride, offset);
}

void qs_gl_mesh_draw_triangles(const qs_gl_mesh *mesh)
{
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, mesh->buffers[INDICES]);
    glDrawElements(GL_TRIANGLES, (GLsizei)mesh->layout.index_count,
                   mesh->layout.index_size == sizeof(uint16_t) ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT, NULL);
}

static bool upload_vertices(qs_gl_mesh *mesh, qs_error *err)
{
    glBindVertexArray(mesh->vertex_array);
    if (!send(mesh, VERTICES, mesh->source, err) || !send(mesh, INDICES, mesh->source, err))
        return false;
    for (int attribute = QS_ATTRIBUTE_POSITION; attribute <= QS_ATTRIBUTE_WEIGHTS; attribute++)
        qs_gl_mesh_point(mesh, attribute, (GLuint)attribute);
    return true;
}

static bool upload_array(GLuint texture, qs_gl_array_format format, size_t count, const void *data, qs_error *err)
{
    glActiveTexture(GL_TEXTURE0 + QS_GL_WEIGHT_UNIT);
    glBindTexture(GL_TEXTURE_2D, texture);
    bool allocated = qs_gl_array_allocate(format, count, err);
    if (allocated)
        qs_gl_array_fill(format, count, data);
    glActiveTexture(GL_TEXTURE0);
    return allocated;
}

static bool upload_weights(qs_gl_mesh *mesh, qs_error *err)
{
    const qs_mesh *source = mesh->source;
    glGenTextures(2, mesh->weight_textures);
    return upload_array(mesh->weight_textures[0], weight_format, source->weight_count, source->weights, err) &&
           upload_array(mesh->weight_textures[1], joint_format, source->weight_count, source->weight_joints, err);
}

bool qs_gl_mesh_init(qs_gl_mesh *mesh, const qs_mesh *source, const qs_gl_technique *technique, qs_error *err)
{
    bool exact = technique->flags & QS_TECHNIQUE_EXACT;
    uint32_t flags = QS_BUFFERS_CLOCKWISE | (exact ? QS_BUFFERS_EXACT : 0) | (source->colors ? QS_BUFFERS_COLORS : 0);
    qs_buffer_layout layout;
    *mesh = (qs_gl_mesh){ 0 };
    if (!qs_mesh_buffers(NULL, source, &(qs_buffers_job){ sizeof(qs_buffers_job), .flags = flags }, &layout, err))
        return false;
    *mesh = (qs_gl_mesh){ source, flags, .layout = layout };
    glGenVertexArrays(1, &mesh->vertex_array);
    glGenBuffers(2, mesh->buffers);
    if ((!exact || upload_weights(mesh, err)) && upload_vertices(mesh, err) && qs_gl_check("uploading a mesh", err))
        return true;
    qs_gl_mesh_release(mesh);
    return false;
}

void qs_gl_mesh_release(qs_gl_mesh *mesh)
{
    if (mesh->vertex_array) {
        glDeleteVertexArrays(1, &mesh->vertex_array);
        glDeleteBuffers(2, mesh->buffers);
        glDeleteTextures(2, mesh->weight_textures);
    }
    *mesh = (qs_gl_mesh){ 0 };
}

static void send_weights(const qs_gl_mesh *mesh, const qs_weight *weights)
{
    glActiveTexture(GL_TEXTURE0 + QS_GL_WEIGHT_UNIT);
    glBindTexture(GL_TEXTURE_2D, mesh->weight_textures[0]);
    qs_gl_array_fill(weight_format, mesh->source->weight_count, weights);
    glActiveTexture(GL_TEXTURE0);
}

size_t qs_gl_morph_bytes(const qs_mesh *mesh)
{
    return mesh->weight_count * sizeof(qs_weight) + 2 * sizeof(qs_vec3) * mesh->vertex_count;
}

static bool send_morphed(const qs_gl_mesh *mesh, const qs_instance *instance, uint32_t index, void *scratch,
                         qs_error *err)
{
    qs_mesh shape = *mesh->source;
    qs_weight *weights = scratch;
    qs_vec3 *positions = (qs_vec3 *)(weights + shape.weight_count);
    const qs_morph_job job = { sizeof job,
                               index,
                               qs_instance_morphs(instance),
                               is_exact(mesh) ? weights : NULL,
                               positions,
                               shape.normals ? positions + shape.vertex_count : NULL,
                               NULL };
    shape.positions = job.positions;
    shape.normals = job.normals;
    bool sent = qs_apply_morphs(qs_instance_model(instance), &job, err) && send(mesh, VERTICES, &shape, err);
    if (sent && job.weights)
        send_weights(mesh, job.weights);
    return sent;
}

bool qs_gl_mesh_follow(qs_gl_mesh *mesh, const qs_instance *instance, const qs_draw *draw, void *scratch, qs_error *err)
{
    if (!draw->weights)
        return send_morphed(mesh, instance, draw->mesh_index, scratch, err);
    bool deformed = draw->weights != mesh->source->weights;
    if (deformed || mesh->deformed)
        send_weights(mesh, draw->weights);
    mesh->deformed = deformed;
    return true;
}

void qs_gl_mesh_bind(const qs_gl_mesh *mesh)
{
    glBindVertexArray(mesh->vertex_array);
    glActiveTexture(GL_TEXTURE0 + QS_GL_WEIGHT_UNIT);
    glBindTexture(GL_TEXTURE_2D, mesh->weight_textures[0]);
    glActiveTexture(GL_TEXTURE0 + QS_GL_WEIGHT_JOINT_UNIT);
    glBindTexture(GL_TEXTURE_2D, mesh->weight_textures[1]);
    glActiveTexture(GL_TEXTURE0);
}
