/* The table of storages. */
#include "gpu/gl/storage.h"

#include <string.h>

#include "gpu/gl/texture.h"

enum { TEXTURE_ROW_JOINTS = 256 }; /* as in shaders/storage/texture.glsl */

static uint32_t rows_of(const qs_gl_palettes *palettes)
{
    return palettes->technique->joint_bytes / 16;
}

static bool is_integer(const qs_gl_palettes *palettes)
{
    return palettes->technique->flags & QS_GL_TECHNIQUE_INTEGER;
}

static GLint ask_uniform(const qs_gl_palettes *palettes, GLenum property)
{
    const char *name = "qs_palette[0]";
    GLuint index = GL_INVALID_INDEX;
    GLint value = 0;
    glGetUniformIndices(palettes->program, 1, &name, &index);
    if (index != GL_INVALID_INDEX)
        glGetActiveUniformsiv(palettes->program, 1, &index, property, &value);
    return value;
}

static uint64_t uniform_max_bytes(const qs_gl_technique *technique)
{
    (void)technique;
    return (uint64_t)qs_gl_integer(GL_MAX_VERTEX_UNIFORM_COMPONENTS) * 4;
}

static void uniform_bind(const qs_gl_palettes *palettes, uint32_t index)
{
    const void *data = palettes->encoded + index * palettes->stride;
    GLsizei count = (GLsizei)(palettes->joints * rows_of(palettes));
    if (is_integer(palettes))
        glUniform4uiv(palettes->location, count, data);
    else
        glUniform4fv(palettes->location, count, data);
}

static uint32_t uniform_joint_bytes(const qs_gl_palettes *palettes)
{
    return (uint32_t)ask_uniform(palettes, GL_UNIFORM_SIZE) * 16 / palettes->joints;
}

static bool buffer_create(qs_gl_palettes *palettes, qs_error *err)
{
    (void)err;
    glGenBuffers(1, &palettes->object);
    return true;
}

/* A fresh store each time, so that the driver need not wait for draws that read the old one. */
static void buffer_send(const qs_gl_palettes *palettes)
{
    GLenum target = palettes->storage->buffer_target;
    glBindBuffer(target, palettes->object);
    glBufferData(target, (GLsizeiptr)(palettes->count * palettes->stride), palettes->encoded, GL_DYNAMIC_DRAW);
}

static void buffer_bind(const qs_gl_palettes *palettes, uint32_t index)
{
    glBindBufferRange(palettes->storage->buffer_target, 0, palettes->object, (GLintptr)(index * palettes->stride),
                      (GLsizeiptr)palettes->joints * palettes->technique->joint_bytes);
}

static uint64_t ask_size(GLenum limit)
{
    GLint64 size = 0;
    glGetInteger64v(limit, &size);
    return (uint64_t)size;
}

static uint64_t ubo_max_bytes(const qs_gl_technique *technique)
{
    (void)technique;
    return ask_size(GL_MAX_UNIFORM_BLOCK_SIZE);
}

static uint32_t ubo_joint_bytes(const qs_gl_palettes *palettes)
{
    return (uint32_t)ask_uniform(palettes, GL_UNIFORM_ARRAY_STRIDE) * rows_of(palettes);
}

static uint64_t ssbo_max_bytes(const qs_gl_technique *technique)
{
    (void)technique;
    return ask_size(GL_MAX_SHADER_STORAGE_BLOCK_SIZE);
}

static uint32_t ssbo_joint_bytes(const qs_gl_palettes *palettes)
{
    const GLenum property = GL_ARRAY_STRIDE;
    GLint stride = 0;
    GLuint index = glGetProgramResourceIndex(palettes->program, GL_BUFFER_VARIABLE, "qs_palette[0]");
    if (index != GL_INVALID_INDEX)
        glGetProgramResourceiv(palettes->program, GL_BUFFER_VARIABLE, index, 1, &property, 1, NULL, &stride);
    return (uint32_t)stride * rows_of(palettes);
}

static uint64_t texture_max_bytes(const qs_gl_technique *technique)
{
    return (uint64_t)qs_gl_integer(GL_MAX_TEXTURE_SIZE) * TEXTURE_ROW_JOINTS * technique->joint_bytes;
}

static qs_gl_array_format bind_texture(const qs_gl_palettes *palettes)
{
    uint32_t width = TEXTURE_ROW_JOINTS * rows_of(palettes);
    glActiveTexture(GL_TEXTURE0 + QS_GL_PALETTE_UNIT);
    glBindTexture(GL_TEXTURE_2D, palettes->object);
    return is_integer(palettes) ? (qs_gl_array_format){ GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT, 16, width }
                                : (qs_gl_array_format){ GL_RGBA32F, GL_RGBA, GL_FLOAT, 16, width };
}

static bool texture_create(qs_gl_palettes *palettes, qs_error *err)
{
    glGenTextures(1, &palettes->object);
    bool allocated = qs_gl_array_allocate(bind_texture(palettes), palettes->count * palettes->stride / 16, err);
    glActiveTexture(GL_TEXTURE0);
    return allocated;
}

static void texture_send(const qs_gl_palettes *palettes)
{
    qs_gl_array_fill(bind_texture(palettes), palettes->count * palettes->stride / 16, palettes->encoded);
    glActiveTexture(GL_TEXTURE0);
}

static void texture_use(const qs_gl_palettes *palettes)
{
    bind_texture(palettes);
    glActiveTexture(GL_TEXTURE0);
}

static void texture_bind(const qs_gl_palettes *palettes, uint32_t index)
{
    glUniform1i(palettes->location, (GLint)(index * palettes->joints));
}

static uint32_t texture_joint_bytes(const qs_gl_palettes *palettes)
{
    static const GLenum channels[] = { GL_TEXTURE_RED_SIZE, GL_TEXTURE_GREEN_SIZE, GL_TEXTURE_BLUE_SIZE,
                                       GL_TEXTURE_ALPHA_SIZE };
    uint32_t bits = 0;
    bind_texture(palettes);
    for (size_t i = 0; i < QS_COUNT(channels) && palettes->can_ask_textures; i++) {
        GLint size = 0;
        glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, channels[i], &size);
        bits += (uint32_t)size;
    }
    glActiveTexture(GL_TEXTURE0);
    return bits / 8 * rows_of(palettes);
}

static const qs_gl_storage storages[] = {
    { .name = "uniform",
      .uniform = "qs_palette",
      .max_bytes = uniform_max_bytes,
      .bind = uniform_bind,
      .joint_bytes = uniform_joint_bytes },
    { .name = "ubo",
      .buffer_target = GL_UNIFORM_BUFFER,
      .alignment = GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT,
      .max_bytes = ubo_max_bytes,
      .create = buffer_create,
      .send = buffer_send,
      .bind = buffer_bind,
      .joint_bytes = ubo_joint_bytes },
    { .name = "texture",
      .uniform = "qs_first_joint",
      .max_bytes = texture_max_bytes,
      .create = texture_create,
      .send = texture_send,
      .use = texture_use,
      .bind = texture_bind,
      .joint_bytes = texture_joint_bytes },
    { .name = "ssbo",
      .needs_compute = true,
      .buffer_target = GL_SHADER_STORAGE_BUFFER,
      .alignment = GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT,
      .max_bytes = ssbo_max_bytes,
      .create = buffer_create,
      .send = buffer_send,
      .bind = buffer_bind,
      .joint_bytes = ssbo_joint_bytes },
};

const char *qs_gl_storage_at(uint32_t index)
{
    return index < QS_COUNT(storages) ? storages[index].name : NULL;
}

bool qs_gl_read_program(qs_gl_program *known, const qs_gl_storage **storage, const qs_gl_program *given, qs_error *err)
{
    *known = (qs_gl_program)QS_GL_PROGRAM_DEFAULTS;
    *storage = NULL;
    if (!qs_read_opts(known, sizeof *known, given, err))
        return false;
    if (known->weights > 4 || known->reserved)
        return qs_fail(err, QS_ERR_ARGUMENT, "a program takes at most 4 weights, and its reserved field must be 0");
    known->weights = known->weights ? known->weights : 4;
    known->joints = known->joints ? known->joints : 1;
    if (!known->technique)
        return true;
    for (size_t i = 0; i < QS_COUNT(storages) && known->storage; i++)
        if (strcmp(storages[i].name, known->storage) == 0)
            *storage = &storages[i];
    return *storage ||
           qs_fail(err, QS_ERR_ARGUMENT, "no storage is named \"%s\"", known->storage ? known->storage : "");
}

bool qs_gl_storage_fits(const qs_gl *gl, const qs_gl_storage *storage, const qs_gl_program *program, qs_error *err)
{
    if (storage->needs_compute && !qs_gl_has_compute(gl))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "shader storage needs OpenGL 4.3 or OpenGL ES 3.1");
    if (storage->needs_compute && !program->compute && qs_gl_integer(GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS) == 0)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "this device's vertex shaders cannot read shader storage");
    uint64_t room = storage->max_bytes(program->technique) / program->technique->joint_bytes;
    if (program->joints > room)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "%u joints do not fit: this storage has room for %u", program->joints,
                       (uint32_t)room);
    return true;
}
