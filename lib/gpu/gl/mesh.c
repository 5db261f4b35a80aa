#include "gpu/gl/mesh.h"

#include "gpu/gl/texture.h"

/* What a morph changes has a buffer of its own. */
enum { SHAPES, BINDINGS };

typedef struct shape {
    qs_vec3 position, normal;
} shape;

typedef struct binding {
    uint32_t joints[4]; /* in the exact form, the first weight and the count */
    float weights[4];
} binding;

static const qs_gl_array_format weight_format = { GL_RGBA32F, GL_RGBA, GL_FLOAT, 16, QS_GL_WEIGHT_TEXTURE_WIDTH };
static const qs_gl_array_format joint_format = { GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 4,
                                                 QS_GL_WEIGHT_TEXTURE_WIDTH };

static bool is_exact(const qs_gl_mesh *mesh)
{
    return mesh->weight_textures[0] != 0;
}

/* The bind position moves by the mean of what its weights' positions have moved. */
static qs_vec3 bind_position(const qs_mesh *source, const qs_weight *weights, uint32_t vertex)
{
    qs_vec3 position = source->positions[vertex];
    for (uint32_t i = source->weight_starts[vertex]; i < source->weight_starts[vertex + 1]; i++) {
        position.x += weights[i].weight * (weights[i].position.x - source->weights[i].position.x);
        position.y += weights[i].weight * (weights[i].position.y - source->weights[i].position.y);
        position.z += weights[i].weight * (weights[i].position.z - source->weights[i].position.z);
    }
    return position;
}

/* Vertices are written straight into a fresh store, so that drawing needs no memory of ours. One more than is needed,
 * as GL maps no empty range. */
static void *map_vertices(const qs_gl_mesh *mesh, int which, size_t size, qs_error *err)
{
    GLsizeiptr bytes = (GLsizeiptr)(((size_t)mesh->source->vertex_count + 1) * size);
    glBindBuffer(GL_ARRAY_BUFFER, mesh->buffers[which]);
    glBufferData(GL_ARRAY_BUFFER, bytes, NULL, GL_STATIC_DRAW);
    void *mapped = glMapBufferRange(GL_ARRAY_BUFFER, 0, bytes, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    if (!mapped && qs_gl_check("uploading a mesh", err))
        qs_error_set(err, QS_ERR_DEVICE, "the device has no room for %u vertices", mesh->source->vertex_count);
    return mapped;
}

static bool unmap_vertices(qs_error *err)
{
    return glUnmapBuffer(GL_ARRAY_BUFFER) || qs_fail(err, QS_ERR_DEVICE, "the device lost a mesh's vertices");
}

static bool send_shapes(const qs_gl_mesh *mesh, const qs_weight *weights, const qs_vec3 *normals, qs_error *err)
{
    shape *shapes = map_vertices(mesh, SHAPES, sizeof *shapes, err);
    for (uint32_t i = 0; shapes && i < mesh->source->vertex_count; i++)
        shapes[i] = (shape){ is_exact(mesh) ? (qs_vec3){ 0 } : bind_position(mesh->source, weights, i),
                             normals ? normals[i] : (qs_vec3){ 0, 0, 1 } };
    return shapes && unmap_vertices(err);
}

static bool send_bindings(const qs_gl_mesh *mesh, qs_error *err)
{
    const qs_mesh *source = mesh->source;
    binding *bindings = map_vertices(mesh, BINDINGS, sizeof *bindings, err);
    for (uint32_t i = 0; bindings && i < source->vertex_count; i++) {
        binding made = { .joints = { source->weight_starts[i],
                                     source->weight_starts[i + 1] - source->weight_starts[i] } };
        if (!is_exact(mesh))
            qs_mesh_strongest(source, i, 4, made.joints, made.weights);
        bindings[i] = made;
    }
    return bindings && unmap_vertices(err);
}

static void describe_attribute(GLuint location, GLint size, GLenum type, GLsizei stride, size_t offset)
{
    const void *pointer = (const void *)offset; /* NOLINT(performance-no-int-to-ptr): GL's way to pass an offset */
    glEnableVertexAttribArray(location);
    if (type == GL_FLOAT)
        glVertexAttribPointer(location, size, type, GL_FALSE, stride, pointer);
    else
        glVertexAttribIPointer(location, size, type, stride, pointer);
}

static bool upload_vertices(qs_gl_mesh *mesh, qs_error *err)
{
    glBindVertexArray(mesh->vertex_array);
    if (!send_shapes(mesh, mesh->source->weights, mesh->source->normals, err))
        return false;
    describe_attribute(QS_GL_POSITION, 3, GL_FLOAT, sizeof(shape), offsetof(shape, position));
    describe_attribute(QS_GL_NORMAL, 3, GL_FLOAT, sizeof(shape), offsetof(shape, normal));
    if (!send_bindings(mesh, err))
        return false;
    describe_attribute(QS_GL_JOINTS, 4, GL_UNSIGNED_INT, sizeof(binding), offsetof(binding, joints));
    describe_attribute(QS_GL_WEIGHTS, 4, GL_FLOAT, sizeof(binding), offsetof(binding, weights));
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

bool qs_gl_mesh_follow(qs_gl_mesh *mesh, const qs_draw *draw, qs_error *err)
{
    const qs_mesh *source = mesh->source;
    const qs_vec3 *normals = source->normals ? draw->normals : NULL;
    bool moved = draw->weights != source->weights, turned = normals != source->normals;
    bool new_weights = moved || mesh->moved, new_normals = turned || mesh->turned;
    mesh->moved = moved;
    mesh->turned = turned;
    if (new_weights && is_exact(mesh)) {
        glActiveTexture(GL_TEXTURE0 + QS_GL_WEIGHT_UNIT);
        glBindTexture(GL_TEXTURE_2D, mesh->weight_textures[0]);
        qs_gl_array_fill(weight_format, source->weight_count, draw->weights);
        glActiveTexture(GL_TEXTURE0);
    }
    bool new_shapes = new_normals || (new_weights && !is_exact(mesh));
    return !new_shapes || send_shapes(mesh, draw->weights, normals, err);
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
