/* The GPU's yardstick: matrices in a uniform buffer, in each stage. Frozen: see yardstick.h. */
#include <epoxy/gl.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/measure/yardstick.h"

enum { SIDE = 512, MAX_PALETTES = 512, PALETTE_BYTES = SHEET_JOINTS * 64, SKINNED_BYTES = 24, MAX_DRAW_COPIES = 256 };
enum { SHEET_INDICES = 6 * (SHEET_VERTICES - SHEET_COLUMNS) };
enum { VERTICES, INDICES, PALETTES, OUTPUT, BUFFER_COUNT };
enum { VERTEX, FEEDBACK, COMPUTE, UPLOAD, FRAME };
static const char *const stage_names[] = { "vertex", "feedback", "compute", "upload", "frame" };

static const char skinning[] =
    "layout(std140) uniform palette { mat4 joint[48]; };\n"
    "void skin(inout vec3 p, inout vec3 n, uvec4 j, vec4 w) {\n"
    "    mat4x3 m = mat4x3(joint[j.x]) * w.x + mat4x3(joint[j.y]) * w.y + mat4x3(joint[j.z]) * w.z +\n"
    "               mat4x3(joint[j.w]) * w.w;\n"
    "    p = m * vec4(p, 1.0);\n"
    "    n = normalize(mat3(m) * n);\n"
    "}\n";
static const char vertex_main[] =
    "layout(location = 0) in vec3 p;\n"
    "layout(location = 1) in vec3 n;\n"
    "layout(location = 2) in uvec4 j;\n"
    "layout(location = 3) in vec4 w;\n"
    "uniform vec4 place; // an offset, a scale and 0\n"
    "out vec3 position, normal;\n"
    "void main() {\n"
    "    position = p;\n"
    "    normal = n;\n"
    "    skin(position, normal, j, w);\n"
    "    gl_Position = vec4(vec3(place.xy, 0) + position * place.z + normal * place.w, 1);\n"
    "}\n";
static const char fragment_main[] = "in vec3 normal;\n"
                                    "out vec4 color;\n"
                                    "void main() { color = vec4(sqrt(0.5 + 0.5 * normalize(normal)), 1.0); }\n";
static const char compute_main[] =
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 1) readonly buffer source_block { uvec4 source[]; };\n"
    "layout(std430, binding = 2) writeonly buffer target_block { vec2 target[]; };\n"
    "uniform vec4 place; // how many vertices\n"
    "void main() {\n"
    "    uint i = gl_GlobalInvocationID.x, count = uint(place.x), to = 3u * (gl_GlobalInvocationID.y * count + i);\n"
    "    if (i >= count) return;\n"
    "    uvec4 a = source[2u * i], b = source[2u * i + 1u];\n"
    "    vec3 p = uintBitsToFloat(a.xyz), n = unpackSnorm4x8(a.w).xyz;\n"
    "    skin(p, n, uvec4(b.x & 65535u, b.x >> 16, b.y & 65535u, b.y >> 16),\n"
    "         vec4(unpackUnorm2x16(b.z), unpackUnorm2x16(b.w)));\n"
    "    target[to] = p.xy;\n"
    "    target[to + 1u] = vec2(p.z, n.x);\n"
    "    target[to + 2u] = n.yz;\n"
    "}\n";

typedef struct gpu_yardstick {
    timed_row base;
    yardstick_size size;
    int stage;
    GLuint program, vertex_array, buffers[BUFFER_COUNT], framebuffer, renderbuffers[2];
    GLint place;
    uint32_t palette_count;
    float (*matrices)[4][4];
} gpu_yardstick;

static uint32_t at_most(uint32_t count, uint32_t limit)
{
    return count < limit ? count : limit;
}

static void send_palettes(const gpu_yardstick *y, uint32_t count)
{
    for (uint32_t j = 0; j < count * SHEET_JOINTS; j++)
        for (int i = 0; i < 16; i++)
            y->matrices[j][i / 4][i % 4] = sheet_joint[i / 4][i % 4];
    glBindBuffer(GL_UNIFORM_BUFFER, y->buffers[PALETTES]);
    glBufferData(GL_UNIFORM_BUFFER, (GLsizeiptr)count * PALETTE_BYTES, y->matrices, GL_DYNAMIC_DRAW);
}

static void draw(const gpu_yardstick *y, int stage, uint32_t instance, GLsizei vertices, GLsizei copies)
{
    glBindBufferRange(GL_UNIFORM_BUFFER, 0, y->buffers[PALETTES],
                      (GLintptr)(instance % y->palette_count) * PALETTE_BYTES, PALETTE_BYTES);
    if (stage == FEEDBACK) {
        glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, y->buffers[OUTPUT]);
        glBeginTransformFeedback(GL_POINTS);
        glDrawArraysInstanced(GL_POINTS, 0, vertices, copies);
        glEndTransformFeedback();
    } else if (stage == COMPUTE) {
        glUniform4f(y->place, (float)vertices, 0, 0, 0);
        glDispatchCompute((GLuint)(vertices + 63) / 64, (GLuint)copies, 1);
    } else if (stage == FRAME) {
        /* Each quarter of the target in turn, at four pixels a triangle. */
        glUniform4f(y->place, (float)(instance & 1) - 1, (float)(instance >> 1 & 1) - 1, 2 * 2.83f / SIDE, 0);
        glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)at_most(6 * (uint32_t)vertices, SHEET_INDICES), GL_UNSIGNED_INT,
                                NULL, copies);
    } else {
        glDrawArraysInstanced(GL_TRIANGLES, 0, (vertices + 2) / 3 * 3, copies);
    }
}

static void begin(const gpu_yardstick *y, int stage)
{
    GLsizei side = y->stage == FRAME ? SIDE : 1;
    glBindFramebuffer(GL_FRAMEBUFFER, y->framebuffer);
    glViewport(0, 0, side, side);
    glBindVertexArray(y->vertex_array);
    glUseProgram(y->program);
    (stage == FEEDBACK ? glEnable : glDisable)(GL_RASTERIZER_DISCARD);
    (stage == FRAME ? glEnable : glDisable)(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    if (stage == COMPUTE) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, y->buffers[VERTICES]);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, y->buffers[OUTPUT]);
    }
}

static void draw_instance(const gpu_yardstick *y, uint32_t instance)
{
    bool cut = y->base.overhead_only;
    uint32_t vertices = cut ? 1 : y->size.vertices, copies = cut ? 1 : y->size.workload.copies;
    for (uint32_t copy = 0; copy < copies; copy += MAX_DRAW_COPIES)
        for (uint32_t first = 0; first < vertices; first += SHEET_VERTICES)
            draw(y, y->stage, instance, (GLsizei)at_most(vertices - first, SHEET_VERTICES),
                 (GLsizei)at_most(copies - copy, MAX_DRAW_COPIES));
}

static void run_frame(timed_row *t)
{
    const gpu_yardstick *y = (gpu_yardstick *)t;
    uint32_t instances = y->size.workload.instances;
    begin(y, y->stage);
    if (y->stage == FRAME) {
        send_palettes(y, y->palette_count);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    }
    for (uint32_t i = 0; y->stage != UPLOAD && i < instances; i++)
        draw_instance(y, i);
    for (uint32_t i = 0; y->stage == UPLOAD && i < instances; i += MAX_PALETTES)
        for (uint32_t joint = 0; joint < y->size.joints; joint += SHEET_JOINTS) {
            send_palettes(y, at_most(instances - i, MAX_PALETTES));
            draw(y, UPLOAD, 0, 1, 1);
        }
    glFinish();
}

static bool succeeded(timed_row *t, qs_error *err)
{
    (void)t;
    return qs_gl_check("running the yardstick", err);
}

static bool check(timed_row *t, qs_error *err)
{
    const gpu_yardstick *y = (gpu_yardstick *)t;
    int stage = y->stage == COMPUTE ? COMPUTE : FEEDBACK;
    begin(y, stage);
    draw(y, stage, 0, SHEET_VERTICES, 1);
    if (stage == COMPUTE)
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glBindBuffer(GL_COPY_READ_BUFFER, y->buffers[OUTPUT]);
    const void *output =
        glMapBufferRange(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)SHEET_VERTICES * SKINNED_BYTES, GL_MAP_READ_BIT);
    if (!output)
        return succeeded(t, err) && tool_fail(err, QS_ERR_DEVICE, NULL, "the output cannot be read back");
    bool right = sheet_check(output, SHEET_VERTICES, t->row, err);
    glUnmapBuffer(GL_COPY_READ_BUFFER);
    return succeeded(t, err) && right;
}

static void close_yardstick(timed_row *t)
{
    gpu_yardstick *y = (gpu_yardstick *)t;
    glDeleteProgram(y->program);
    glDeleteVertexArrays(1, &y->vertex_array);
    glDeleteBuffers(BUFFER_COUNT, y->buffers);
    glDeleteFramebuffers(1, &y->framebuffer);
    glDeleteRenderbuffers(2, y->renderbuffers);
    free(y->matrices);
    free(y);
}

static void attach(GLuint program, GLenum kind, bool es, const char *main_text)
{
    static const char *const versions[2][2] = { { "#version 330 core\n", "#version 430 core\n" },
                                                { "#version 300 es\n", "#version 310 es\n" } };
    const char *pieces[] = { versions[es][kind == GL_COMPUTE_SHADER], "precision highp float;\n",
                             kind == GL_FRAGMENT_SHADER ? "" : skinning, main_text };
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, COUNT_OF(pieces), pieces, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static bool link_program(gpu_yardstick *y, bool es, qs_error *err)
{
    y->program = glCreateProgram();
    if (y->stage == COMPUTE) {
        attach(y->program, GL_COMPUTE_SHADER, es, compute_main);
    } else {
        attach(y->program, GL_VERTEX_SHADER, es, vertex_main);
        attach(y->program, GL_FRAGMENT_SHADER, es, fragment_main);
        glTransformFeedbackVaryings(y->program, 2, (const char *[]){ "position", "normal" }, GL_INTERLEAVED_ATTRIBS);
    }
    glLinkProgram(y->program);
    GLint linked = GL_FALSE;
    glGetProgramiv(y->program, GL_LINK_STATUS, &linked);
    if (!linked)
        return tool_fail(err, QS_ERR_DEVICE, NULL, "the yardstick's shader does not link");
    y->place = glGetUniformLocation(y->program, "place");
    return true;
}

#define MEMBER(name) ((const void *)offsetof(sheet_vertex, name)) /* NOLINT(performance-no-int-to-ptr) */

static void make_buffers(gpu_yardstick *y)
{
    sheet_vertex *vertices = must_allocate(SHEET_VERTICES, sizeof *vertices);
    uint32_t *indices = must_allocate(SHEET_INDICES, sizeof *indices);
    sheet_fill(vertices);
    for (uint32_t i = 0; i < SHEET_INDICES; i++) {
        static const uint32_t corners[6] = { 0, 1, SHEET_COLUMNS, 1, SHEET_COLUMNS + 1, SHEET_COLUMNS };
        /* The last vertex of a line starts no square, so its triangles are empty. */
        indices[i] = i / 6 + (i / 6 % SHEET_COLUMNS < SHEET_COLUMNS - 1 ? corners[i % 6] : 0);
    }
    glGenVertexArrays(1, &y->vertex_array);
    glBindVertexArray(y->vertex_array);
    glGenBuffers(BUFFER_COUNT, y->buffers);
    glBindBuffer(GL_ARRAY_BUFFER, y->buffers[VERTICES]);
    glBufferData(GL_ARRAY_BUFFER, sizeof(sheet_vertex[SHEET_VERTICES]), vertices, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, y->buffers[INDICES]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof(uint32_t[SHEET_INDICES]), indices, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof *vertices, MEMBER(position));
    glVertexAttribPointer(1, 4, GL_BYTE, GL_TRUE, sizeof *vertices, MEMBER(normal));
    glVertexAttribIPointer(2, 4, GL_UNSIGNED_SHORT, sizeof *vertices, MEMBER(joints));
    glVertexAttribPointer(3, 4, GL_UNSIGNED_SHORT, GL_TRUE, sizeof *vertices, MEMBER(weights));
    for (GLuint location = 0; location < 4; location++)
        glEnableVertexAttribArray(location);
    free(vertices);
    free(indices);

    GLsizeiptr copies =
        y->stage == FEEDBACK || y->stage == COMPUTE ? at_most(y->size.workload.copies, MAX_DRAW_COPIES) : 1;
    glBindBuffer(GL_COPY_WRITE_BUFFER, y->buffers[OUTPUT]);
    glBufferData(GL_COPY_WRITE_BUFFER, copies * SHEET_VERTICES * SKINNED_BYTES, NULL, GL_DYNAMIC_COPY);
    y->palette_count = at_most(y->size.workload.instances, MAX_PALETTES);
    y->matrices = must_allocate(y->palette_count, PALETTE_BYTES);
    send_palettes(y, y->palette_count);
}

static void make_target(gpu_yardstick *y)
{
    GLsizei side = y->stage == FRAME ? SIDE : 1;
    glGenFramebuffers(1, &y->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, y->framebuffer);
    glGenRenderbuffers(2, y->renderbuffers);
    for (int depth = 0; depth < 2; depth++) {
        glBindRenderbuffer(GL_RENDERBUFFER, y->renderbuffers[depth]);
        glRenderbufferStorage(GL_RENDERBUFFER, depth ? GL_DEPTH_COMPONENT24 : GL_RGBA8, side, side);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                  y->renderbuffers[depth]);
    }
}

timed_row *gpu_yardstick_open(const qs_gl_device *gl, row *r, yardstick_size size, qs_error *err)
{
    bool es = gl->api == QS_GL_ES;
    int stage = FRAME;
    while (stage > VERTEX && strcmp(stage_names[stage], r->key.stage) != 0)
        stage--;
    if (stage == COMPUTE && gl->gl_version < (es ? 31 : 43)) {
        tool_error(err, QS_ERR_UNSUPPORTED, NULL, "compute shaders need OpenGL 4.3 or OpenGL ES 3.1");
        return NULL;
    }
    gpu_yardstick *y = must_allocate(1, sizeof *y);
    *y = (gpu_yardstick){ .base = { .row = r,
                                    .items = (double)size.vertices * size.workload.instances * size.workload.copies,
                                    .frame = run_frame,
                                    .check = check,
                                    .succeeded = succeeded,
                                    .close = close_yardstick },
                          .size = size,
                          .stage = stage };
    make_buffers(y);
    make_target(y);
    if (link_program(y, es, err) && succeeded(&y->base, err))
        return &y->base;
    close_yardstick(&y->base);
    return NULL;
}
