/* Palettes on the device, in any storage. */
#include <stdlib.h>

#include "gpu/gl/storage.h"

qs_gl_palettes *qs_gl_palettes_create(qs_gl *gl, const qs_gl_program *program, uint32_t count, qs_error *err)
{
    qs_gl_program known;
    const qs_gl_storage *storage;
    if (!qs_gl_read_program(&known, &storage, program, err))
        return NULL;
    if (!storage || count == 0) {
        qs_error_set(err, QS_ERR_ARGUMENT, "palettes need a technique and a count");
        return NULL;
    }
    if (!qs_gl_make_current(gl, err) || !qs_gl_storage_fits(gl, storage, &known, err))
        return NULL;

    size_t alignment = storage->alignment ? (size_t)qs_gl_integer(storage->alignment) : 1;
    size_t stride = ((size_t)known.joints * known.technique->joint_bytes + alignment - 1) / alignment * alignment;
    qs_gl_palettes *palettes = malloc(sizeof *palettes);
    char *encoded = calloc(count, stride);
    if (!palettes || !encoded) {
        free(palettes);
        free(encoded);
        qs_error_set(err, QS_ERR_MEMORY, "out of memory for %u palettes of %u joints", count, known.joints);
        return NULL;
    }
    *palettes = (qs_gl_palettes){ .technique = known.technique,
                                  .storage = storage,
                                  .joints = known.joints,
                                  .count = count,
                                  .stride = stride,
                                  .encoded = encoded,
                                  .location = -1,
                                  .can_ask_textures = gl->device.api != QS_GL_ES || qs_gl_has_compute(gl) };
    if ((!storage->create || storage->create(palettes, err)) && qs_gl_check("making room for palettes", err))
        return palettes;
    qs_gl_palettes_free(palettes);
    return NULL;
}

void qs_gl_palettes_free(qs_gl_palettes *palettes)
{
    if (!palettes)
        return;
    if (palettes->storage->buffer_target)
        glDeleteBuffers(1, &palettes->object);
    else
        glDeleteTextures(1, &palettes->object);
    free(palettes->encoded);
    free(palettes);
}

void qs_gl_palettes_upload(qs_gl_palettes *palettes, const qs_transform *transforms)
{
    for (size_t i = 0; i < palettes->count; i++)
        palettes->technique->encode(palettes->encoded + i * palettes->stride, transforms + i * palettes->joints,
                                    palettes->joints);
    if (palettes->storage->send)
        palettes->storage->send(palettes);
}

bool qs_gl_palettes_upload_instance(qs_gl_palettes *palettes, const qs_instance *instance, qs_error *err)
{
    if (!qs_instance_write_palette(instance, palettes->technique, QS_PALETTE_MIRRORS, palettes->encoded,
                                   palettes->stride, err))
        return false;
    if (palettes->storage->send)
        palettes->storage->send(palettes);
    return true;
}

void qs_gl_palettes_use(qs_gl_palettes *palettes, uint32_t program)
{
    glUseProgram(program);
    palettes->program = program;
    if (palettes->storage->uniform)
        palettes->location = glGetUniformLocation(program, palettes->storage->uniform);
    if (palettes->storage->use)
        palettes->storage->use(palettes);
}

void qs_gl_palettes_bind(const qs_gl_palettes *palettes, uint32_t index)
{
    if (index < palettes->count)
        palettes->storage->bind(palettes, index);
}

uint32_t qs_gl_palettes_joint_bytes(const qs_gl_palettes *palettes)
{
    return palettes->program ? palettes->storage->joint_bytes(palettes) : 0;
}
