/* The device seam on OpenGL and OpenGL ES. */
#include "qskinbench/device/gl.h"

#include <stdlib.h>
#include <string.h>

static bool open_device(device *d, const qs_gl_opts *opts, qs_error *err)
{
    qs_gl *context = qs_gl_create(opts, err);
    if (!context)
        return false;
    gl_state *gl = d->state = must_allocate(1, sizeof *gl);
    gl->context = context;
    d->description = qs_gl_describe(context);
    GLint side = 0;
    glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &side);
    d->max_side = (uint32_t)side;
    /* OpenGL ES has no timer, and that of llvmpipe misses the vertex shader. */
    if (d->description->api == QS_GL_OPENGL && !d->description->software)
        glGenQueries(1, &gl->timer);
    return true;
}

static qs_gl *context_of(const device *d)
{
    return ((gl_state *)d->state)->context;
}

static void close_device(device *d)
{
    qs_gl_free(context_of(d));
    free(d->state);
}

static void release(device *d, handle made)
{
    (void)d;
    gl_object *object = made;
    glDeleteProgram(object->program);
    glDeleteVertexArrays(1, &object->vertex_array);
    glDeleteBuffers(2, object->buffers);
    glDeleteTextures(2, object->weight_textures);
    glDeleteFramebuffers(1, &object->framebuffer);
    glDeleteRenderbuffers(2, object->renderbuffers);
    qs_gl_palettes_free(object->palettes);
    free(object);
}

static handle keep_if(bool made, device *d, gl_object *object)
{
    if (!made)
        release(d, object);
    return made ? object : NULL;
}

static handle compile(device *d, const variant *v, qs_error *err)
{
    static const char *const names[CONSTANT_COUNT] = { "bench_view", "bench_grid", "bench_light", "bench_range",
                                                       "bench_first" };
    program_source source;
    program_source_make(&source, v);
    gl_object *object = must_allocate(1, sizeof *object);
    object->program = qs_gl_link(context_of(d), &source.program, err);
    object->input = variant_input(v);
    program_source_release(&source);
    for (size_t i = 0; object->program && i < CONSTANT_COUNT; i++)
        object->locations[i] = glGetUniformLocation(object->program, names[i]);
    return keep_if(object->program != 0, d, object);
}

static void upload_weights(GLuint texture, bool joints, const void *data, size_t count)
{
    size_t texel = joints ? sizeof(uint32_t) : sizeof(qs_weight), height = count / QS_GL_WEIGHT_TEXTURE_WIDTH + 1;
    void *padded = memcpy(must_allocate(height * QS_GL_WEIGHT_TEXTURE_WIDTH, texel), data, count * texel);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, joints ? GL_R32UI : GL_RGBA32F, QS_GL_WEIGHT_TEXTURE_WIDTH, (GLsizei)height, 0,
                 joints ? GL_RED_INTEGER : GL_RGBA, joints ? GL_UNSIGNED_INT : GL_FLOAT, padded);
    free(padded);
}

static void describe_attribute(GLuint location, qs_attribute a, GLsizei stride)
{
    static const GLenum types[] = {
        [QS_TYPE_FLOAT32] = GL_FLOAT,       [QS_TYPE_SNORM16] = GL_SHORT,         [QS_TYPE_UNORM16] = GL_UNSIGNED_SHORT,
        [QS_TYPE_UINT8] = GL_UNSIGNED_BYTE, [QS_TYPE_UINT16] = GL_UNSIGNED_SHORT, [QS_TYPE_UINT32] = GL_UNSIGNED_INT
    };
    const void *offset = (const void *)(size_t)a.offset; /* NOLINT(performance-no-int-to-ptr): GL's way to pass one */
    glEnableVertexAttribArray(location);
    if (a.type >= QS_TYPE_UINT8)
        glVertexAttribIPointer(location, (GLint)a.components, types[a.type], stride, offset);
    else
        glVertexAttribPointer(location, (GLint)a.components, types[a.type], a.type != QS_TYPE_FLOAT32, stride, offset);
}

static handle make_mesh(device *d, const layout *l, qs_error *err)
{
    gl_object *mesh = must_allocate(1, sizeof *mesh);
    glGenVertexArrays(1, &mesh->vertex_array);
    glBindVertexArray(mesh->vertex_array);
    glGenBuffers(2, mesh->buffers);
    glBindBuffer(GL_ARRAY_BUFFER, mesh->buffers[VERTICES]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)l->format.vertex_bytes, l->vertices, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, mesh->buffers[INDICES]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(l->index_count * sizeof *l->indices), l->indices,
                 GL_STATIC_DRAW);
    for (GLuint i = 0; i < QS_ATTRIBUTE_COUNT; i++)
        if (l->format.attributes[i].components)
            describe_attribute(i, l->format.attributes[i], (GLsizei)l->format.stride);
    if (l->options.exact) {
        glActiveTexture(GL_TEXTURE0);
        glGenTextures(2, mesh->weight_textures);
        upload_weights(mesh->weight_textures[0], false, l->weights, l->weight_count);
        upload_weights(mesh->weight_textures[1], true, l->weight_joints, l->weight_count);
    }
    return keep_if(qs_gl_check("uploading the mesh", err), d, mesh);
}

static handle make_palettes(device *d, const variant *v, uint32_t joints, uint32_t count, qs_error *err)
{
    qs_gl_program program = QS_GL_PROGRAM_DEFAULTS;
    program.joints = joints;
    program.technique = v->technique.base;
    program.storage = v->storage;
    program.compute = v->role == ROLE_COMPUTE ? "" : NULL;
    gl_object *object = must_allocate(1, sizeof *object);
    object->palettes = qs_gl_palettes_create(context_of(d), &program, count, err);
    return keep_if(object->palettes != NULL, d, object);
}

static handle make_buffer(device *d, size_t bytes, qs_error *err)
{
    gl_object *object = must_allocate(1, sizeof *object);
    glGenBuffers(1, object->buffers);
    glBindBuffer(GL_COPY_WRITE_BUFFER, object->buffers[0]);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)bytes, NULL, GL_DYNAMIC_COPY);
    return keep_if(qs_gl_check("making a buffer", err), d, object);
}

static handle make_target(device *d, uint32_t side, bool depth_only, qs_error *err)
{
    static const GLenum formats[] = { GL_DEPTH_COMPONENT24, GL_RGBA8 };
    static const GLenum attachments[] = { GL_DEPTH_ATTACHMENT, GL_COLOR_ATTACHMENT0 };
    gl_object *target = must_allocate(1, sizeof *target);
    target->side = (GLsizei)side;
    glGenFramebuffers(1, &target->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    for (int i = 0; i < (depth_only ? 1 : 2); i++) {
        glGenRenderbuffers(1, &target->renderbuffers[i]);
        glBindRenderbuffer(GL_RENDERBUFFER, target->renderbuffers[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, formats[i], target->side, target->side);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachments[i], GL_RENDERBUFFER, target->renderbuffers[i]);
    }
    if (depth_only) {
        glDrawBuffers(1, &(GLenum){ GL_NONE });
        glReadBuffer(GL_NONE);
    }
    return keep_if(qs_gl_check("making a target", err), d, target);
}

static uint32_t joint_bytes(device *d, handle palettes)
{
    (void)d;
    return qs_gl_palettes_joint_bytes(((gl_object *)palettes)->palettes);
}

static void finish(device *d)
{
    (void)d;
    glFinish();
}

static double gpu_time(device *d)
{
    GLuint64 elapsed = 0;
    if (((gl_state *)d->state)->timer)
        glGetQueryObjectui64v(((gl_state *)d->state)->timer, GL_QUERY_RESULT, &elapsed);
    return (double)elapsed;
}

static bool succeeded(device *d, qs_error *err)
{
    (void)d;
    return qs_gl_check("running a frame", err);
}

static bool write_buffer(device *d, handle buffer, const void *data, size_t bytes, qs_error *err)
{
    (void)d;
    glBindBuffer(GL_COPY_WRITE_BUFFER, ((gl_object *)buffer)->buffers[0]);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)bytes, data);
    return qs_gl_check("writing a buffer", err);
}

static bool read_back(device *d, handle from, void *data, size_t bytes, qs_error *err)
{
    (void)d;
    const char *doing = "reading the output back";
    const gl_object *object = from;
    if (object->framebuffer) {
        glBindFramebuffer(GL_FRAMEBUFFER, object->framebuffer);
        glReadPixels(0, 0, object->side, object->side, GL_RGBA, GL_UNSIGNED_BYTE, data);
        return qs_gl_check(doing, err);
    }
    glBindBuffer(GL_COPY_READ_BUFFER, object->buffers[0]);
    const void *mapped = glMapBufferRange(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)bytes, GL_MAP_READ_BIT);
    if (!mapped)
        return qs_gl_check(doing, err) && tool_fail(err, QS_ERR_DEVICE, NULL, "the output cannot be read back");
    memcpy(data, mapped, bytes);
    glUnmapBuffer(GL_COPY_READ_BUFFER);
    return qs_gl_check(doing, err);
}

const device_api gl_api = {
    .clocks = &system_clocks,
    .has_feedback = true,
    .open = open_device,
    .close = close_device,
    .compile = compile,
    .make_mesh = make_mesh,
    .make_palettes = make_palettes,
    .make_buffer = make_buffer,
    .make_target = make_target,
    .release = release,
    .joint_bytes = joint_bytes,
    .submit = gl_submit,
    .finish = finish,
    .gpu_time = gpu_time,
    .succeeded = succeeded,
    .write = write_buffer,
    .read = read_back,
};
