/* Issues a frame's passes as OpenGL calls. */
#include "qskinbench/device/gl.h"

enum { SOURCE_BINDING = 1, TARGET_BINDING = 2 }; /* as in shaders/bench/skin.comp */

static GLuint buffer_of(handle buffer)
{
    return ((const gl_object *)buffer)->buffers[0];
}

static void bind_mesh(const gl_object *mesh)
{
    glBindVertexArray(mesh->vertex_array);
    for (GLuint i = 0; i < 2 && mesh->weight_textures[i]; i++) {
        glActiveTexture(GL_TEXTURE0 + (i ? QS_GL_WEIGHT_JOINT_UNIT : QS_GL_WEIGHT_UNIT));
        glBindTexture(GL_TEXTURE_2D, mesh->weight_textures[i]);
    }
}

/* Preskinning needs compute shaders, and these calls came to OpenGL with them. */
static void bind_preskinned(gl_state *gl, const gl_object *mesh, const qs_buffer_layout *input)
{
    if (!gl->preskinned_array)
        glGenVertexArrays(1, &gl->preskinned_array);
    glBindVertexArray(gl->preskinned_array);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, mesh->buffers[INDICES]);
    for (GLuint i = 0; i < QS_ATTRIBUTE_COUNT; i++) {
        qs_attribute a = input->attributes[i];
        (a.components ? glEnableVertexAttribArray : glDisableVertexAttribArray)(i);
        if (a.components)
            glVertexAttribFormat(i, (GLint)a.components, GL_FLOAT, GL_FALSE, a.offset);
        glVertexAttribBinding(i, i == PREVIOUS_POSITION);
    }
}

static bool uses_feedback(const pass *p)
{
    return p->captured || p->role == ROLE_FEEDBACK;
}

static void begin_pass(gl_state *gl, const frame *f, const pass *p)
{
    const gl_object *mesh = f->mesh, *target = p->target;
    if (p->input[0])
        bind_preskinned(gl, mesh, &((const gl_object *)p->draws->program)->input);
    else
        bind_mesh(mesh);
    if (p->role == ROLE_COMPUTE) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, SOURCE_BINDING, mesh->buffers[VERTICES]);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, TARGET_BINDING, buffer_of(p->output));
        return;
    }
    bool visible = draws_triangles(p->role) && !p->captured;
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, target->side, target->side);
    (uses_feedback(p) ? glEnable : glDisable)(GL_RASTERIZER_DISCARD);
    (visible ? glEnable : glDisable)(GL_DEPTH_TEST);
    if (!visible)
        return;
    if (p > f->passes)
        glFlush(); /* or a tiled GPU could drop a picture that is about to be cleared */
    glDepthFunc(GL_LEQUAL);
    glClearColor(background[0], background[1], background[2], background[3]);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

static void use_program(const frame *f, const pass *p, const gl_object *program)
{
    if (p->input[0])
        glUseProgram(program->program);
    else
        qs_gl_palettes_use(((gl_object *)f->palettes)->palettes, program->program);
    glUniformMatrix4fv(program->locations[VIEW], 1, GL_FALSE, (const float *)p->constants.view);
    glUniform4fv(program->locations[GRID], 1, p->constants.grid);
    glUniform4fv(program->locations[LIGHT], 1, p->constants.light);
}

static void capture(const pass *p, const draw_call *draw, GLint first)
{
    size_t vertex_bytes = p->output_floats * sizeof(float);
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer_of(p->output),
                      (GLintptr)(draw->constants.output * vertex_bytes),
                      (GLsizeiptr)(vertex_bytes * draw->constants.vertex_count * draw->instances));
    glBeginTransformFeedback(GL_POINTS);
    glDrawArraysInstanced(GL_POINTS, first, (GLsizei)draw->constants.vertex_count, (GLsizei)draw->instances);
    glEndTransformFeedback();
}

static void issue(const pass *p, const draw_call *draw)
{
    const gl_object *program = draw->program;
    const draw_constants *c = &draw->constants;
    for (GLuint i = 0; i < 2 && p->input[i]; i++)
        glBindVertexBuffer(i, buffer_of(p->input[i]), (GLintptr)c->first_vertex * program->input.stride,
                           (GLsizei)program->input.stride);
    if (p->role == ROLE_COMPUTE) {
        glUniform4ui(program->locations[RANGE], c->first_vertex, c->vertex_count, c->output, c->output_step);
        glDispatchCompute((c->vertex_count + COMPUTE_GROUP - 1) / COMPUTE_GROUP, draw->instances, 1);
    } else if (uses_feedback(p)) {
        capture(p, draw, p->input[0] ? 0 : (GLint)c->first_vertex);
    } else if (p->role == ROLE_UNSEEN) {
        glDrawArraysInstanced(GL_TRIANGLES, (GLint)c->first_vertex, (GLsizei)c->vertex_count, (GLsizei)draw->instances);
    } else {
        const void *offset =
            (const void *)(draw->indices.first * sizeof(uint32_t)); /* NOLINT(performance-no-int-to-ptr) */
        glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)draw->indices.count, GL_UNSIGNED_INT, offset,
                                (GLsizei)draw->instances);
    }
}

/* As an engine does, it sets only what differs from the last draw. */
static void run_pass(gl_state *gl, const frame *f, const pass *p)
{
    begin_pass(gl, f, p);
    FOR_ITEMS (const draw_call, draw, p->draws, p->draw_count) {
        const gl_object *program = draw->program;
        const draw_constants *c = &draw->constants;
        bool new_program = draw == p->draws || program != draw[-1].program;
        if (new_program)
            use_program(f, p, program);
        if (!p->input[0] && (new_program || draw->palette != draw[-1].palette))
            qs_gl_palettes_bind(((gl_object *)f->palettes)->palettes, draw->palette);
        if (new_program || c->first_character != draw[-1].constants.first_character ||
            c->first_cell != draw[-1].constants.first_cell)
            glUniform2f(program->locations[FIRST], c->first_character, c->first_cell);
        issue(p, draw);
    }
    if (p->role == ROLE_COMPUTE)
        glMemoryBarrier(GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

void gl_submit(device *d, const frame *f)
{
    gl_state *gl = d->state;
    if (gl->timer)
        glBeginQuery(GL_TIME_ELAPSED, gl->timer);
    if (f->transforms)
        qs_gl_palettes_upload(((gl_object *)f->palettes)->palettes, f->transforms);
    FOR_ITEMS (const pass, p, f->passes, f->pass_count)
        run_pass(gl, f, p);
    if (gl->timer)
        glEndQuery(GL_TIME_ELAPSED);
}
