#include "gl/mesh.h"

#include <stdlib.h>

#include "gl/texture.h"

typedef struct vertex {
    qs_vec3 position, normal;
    uint32_t joints[4]; /* in the exact form, the first weight and the count */
    float weights[4];
} vertex;

static const qs_gl_array_format weight_format = { GL_RGBA32F, GL_RGBA, GL_FLOAT, 16, QS_GL_WEIGHT_TEXTURE_WIDTH };
static const qs_gl_array_format joint_format = { GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 4,
                                                 QS_GL_WEIGHT_TEXTURE_WIDTH };

static vertex make_vertex(const qs_mesh *source, uint32_t index, bool exact)
{
    vertex made = { .normal = source->normals ? source->normals[index] : (qs_vec3){ 0, 0, 1 } };
    if (exact) {
        made.joints[0] = source->weight_starts[index];
        made.joints[1] = source->weight_starts[index + 1] - source->weight_starts[index];
    } else {
        made.position = source->positions[index];
        qs_mesh_strongest(source, index, 4, made.joints, made.weights);
    }
    return made;
}

static void describe_attribute(GLuint location, GLint size, GLenum type, size_t offset)
{
    const void *pointer = (const void *)offset; /* NOLINT(performance-no-int-to-ptr): GL's way to pass an offset */
    glEnableVertexAttribArray(location);
    if (type == GL_FLOAT)
        glVertexAttribPointer(location, size, type, GL_FALSE, sizeof(vertex), pointer);
    else
        glVertexAttribIPointer(location, size, type, sizeof(vertex), pointer);
}

static bool upload_vertices(qs_gl_mesh *mesh, bool exact, qs_error *err)
{
    const qs_mesh *source = mesh->source;
    vertex *vertices = calloc((size_t)source->vertex_count + 1, sizeof *vertices);
    if (!vertices)
        return qs_fail(err, QS_ERR_MEMORY, "out of memory for %u vertices", source->vertex_count);
    for (uint32_t i = 0; i < source->vertex_count; i++)
        vertices[i] = make_vertex(source, i, exact);

    glGenVertexArrays(1, &mesh->vertex_array);
    glBindVertexArray(mesh->vertex_array);
    glGenBuffers(1, &mesh->buffer);
    glBindBuffer(GL_ARRAY_BUFFER, mesh->buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(source->vertex_count * sizeof *vertices), vertices, GL_STATIC_DRAW);
    free(vertices);
    describe_attribute(QS_GL_POSITION, 3, GL_FLOAT, offsetof(vertex, position));
    describe_attribute(QS_GL_NORMAL, 3, GL_FLOAT, offsetof(vertex, normal));
    describe_attribute(QS_GL_JOINTS, 4, GL_UNSIGNED_INT, offsetof(vertex, joints));
    describe_attribute(QS_GL_WEIGHTS, 4, GL_FLOAT, offsetof(vertex, weights));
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
    *mesh = (qs_gl_mesh){ .source = source };
    bool exact = technique->flags & QS_GL_TECHNIQUE_EXACT;
    if (!exact && !source->positions && source->vertex_count > 0)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a 2D model has no bind pose, which %s needs; use quat-exact",
                       technique->name);
    if (upload_vertices(mesh, exact, err) && (!exact || upload_weights(mesh, err)) &&
        qs_gl_check("uploading a mesh", err))
        return true;
    qs_gl_mesh_release(mesh);
    return false;
}

void qs_gl_mesh_release(qs_gl_mesh *mesh)
{
    if (mesh->vertex_array) {
        glDeleteVertexArrays(1, &mesh->vertex_array);
        glDeleteBuffers(1, &mesh->buffer);
        glDeleteTextures(2, mesh->weight_textures);
    }
    *mesh = (qs_gl_mesh){ 0 };
}

void qs_gl_mesh_set_weights(const qs_gl_mesh *mesh, const qs_weight *weights)
{
    if (!mesh->weight_textures[0])
        return;
    glActiveTexture(GL_TEXTURE0 + QS_GL_WEIGHT_UNIT);
    glBindTexture(GL_TEXTURE_2D, mesh->weight_textures[0]);
    qs_gl_array_fill(weight_format, mesh->source->weight_count, weights);
    glActiveTexture(GL_TEXTURE0);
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
