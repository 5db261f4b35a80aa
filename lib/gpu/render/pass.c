/* The GL steps that every way of drawing shares. */
#include "gpu/render/renderer.h"

#include <stdio.h>

enum { POSITION, NORMAL, UV, COLOR, HANDEDNESS, EMISSIVE_UV };

static GLuint link_look(const qs_pass *pass, uint32_t look)
{
    /* In the order of the QS_LOOK_* bits. */
    static const char *const steps[] = { "TEXTURED", "CUT_OUT", "TINTED", "MIRRORED", "FLAT", "UNLIT", "EMISSIVE" };
    const char *name = look == QS_LOOK_PLANAR ? "planar" : look == QS_LOOK_SKELETON ? "skeleton" : "lit";
    char vertex[32], fragment[32], defines[QS_COUNT(steps) * sizeof "#define TEXTURED\n"] = "";
    snprintf(vertex, sizeof vertex, "render/%s.vert", name);
    snprintf(fragment, sizeof fragment, "render/%s.frag", name);
    for (size_t i = 0, length = 0; look < QS_LOOK_PLANAR && i < QS_COUNT(steps); i++) {
        if (look >> i & 1)
            length += (size_t)snprintf(defines + length, sizeof defines - length, "#define %s\n", steps[i]);
    }
    qs_gl_program source = QS_GL_PROGRAM_DEFAULTS;
    source.vertex = qs_gl_shader(vertex);
    source.fragment = qs_gl_shader(fragment);
    source.defines = defines;
    return qs_gl_link(pass->renderer->gl, &source, pass->err);
}

GLuint qs_pass_use(const qs_pass *pass, uint32_t look)
{
    GLuint *program = &pass->renderer->programs[look];
    if (!*program)
        *program = link_look(pass, look);
    if (!*program)
        return 0;
    glUseProgram(*program);
    glUniformMatrix4fv(glGetUniformLocation(*program, "model_to_clip"), 1, GL_FALSE, pass->model_to_clip);
    glUniformMatrix3fv(glGetUniformLocation(*program, "model_to_view"), 1, GL_FALSE, pass->model_to_view);
    return *program;
}

void qs_point_attribute(GLuint location, GLuint buffer, GLint size, size_t stride, size_t offset)
{
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glEnableVertexAttribArray(location);
    glVertexAttribPointer(location, size, GL_FLOAT, GL_FALSE, (GLsizei)stride, qs_buffer_offset(offset));
}

void qs_pass_bind_mesh(const qs_pass *pass, const qs_draw *draw)
{
    const qs_gl_renderer *renderer = pass->renderer;
    const qs_gl_mesh *mesh = qs_gl_skinner_mesh(renderer->skinner, draw->mesh_index);
    size_t stride = sizeof(qs_gl_skinned_vertex), first = draw->first_vertex * stride;
    glBindVertexArray(renderer->mesh_array);
    qs_point_attribute(POSITION, pass->skinned, 3, stride, first + offsetof(qs_gl_skinned_vertex, position));
    qs_point_attribute(NORMAL, pass->skinned, 3, stride, first + offsetof(qs_gl_skinned_vertex, normal));
    qs_point_attribute(HANDEDNESS, pass->skinned, 1, stride, first + offsetof(qs_gl_skinned_vertex, handedness));
    qs_gl_mesh_point(mesh, QS_ATTRIBUTE_UV, UV);
    qs_gl_mesh_point(mesh, QS_ATTRIBUTE_COLOR, COLOR);
    glVertexAttrib4f(COLOR, 1, 1, 1, 1); /* where the mesh has none */
    GLuint emissive_uvs = renderer->surfaces[draw->mesh_index].emissive_uvs;
    if (emissive_uvs)
        qs_point_attribute(EMISSIVE_UV, emissive_uvs, 2, 0, 0);
    else
        glDisableVertexAttribArray(EMISSIVE_UV);
}

void qs_pass_load_indices(const qs_pass *pass, const uint32_t *indices, size_t count)
{
    glBindVertexArray(pass->renderer->loose_array);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, pass->renderer->loose_indices);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *indices), indices, GL_STREAM_DRAW);
}
