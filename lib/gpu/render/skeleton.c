/* The skeleton, over everything else: a line from each parent to its child, then a dot on each joint. */
#include <math.h>

#include "gpu/render/renderer.h"

#define THICKNESS_PER_PIXEL (1 / 400.0f)
#define MIN_THICKNESS 0.8f

static size_t collect_bones(const qs_pass *pass)
{
    const qs_transform *joints = qs_instance_joints(pass->instance);
    size_t count = 0;
    const qs_joint *joint;
    for (uint32_t i = 0; (joint = qs_model_joint(pass->renderer->model, i)); i++) {
        if (!qs_instance_joint_active(pass->instance, i))
            continue;
        pass->renderer->bone_ends[2 * count] = joints[joint->parent < 0 ? i : (uint32_t)joint->parent].translation;
        pass->renderer->bone_ends[2 * count + 1] = joints[i].translation;
        count++;
    }
    return count;
}

bool qs_draw_skeleton(const qs_pass *pass)
{
    GLuint program = qs_pass_use(pass, QS_LOOK_SKELETON);
    if (!program)
        return false;
    float width = (float)pass->canvas->width, height = (float)pass->canvas->height;
    float pixels = fmaxf(fminf(width, height) * THICKNESS_PER_PIXEL, MIN_THICKNESS);
    glUniform2f(glGetUniformLocation(program, "thickness"), 2 * pixels / width, 2 * pixels / height);
    size_t count = collect_bones(pass);
    const qs_gl_renderer *renderer = pass->renderer;
    glBindVertexArray(renderer->loose_array);
    for (GLuint end = 0; end < 2; end++) {
        qs_point_attribute(end, renderer->loose_buffer, 3, sizeof(qs_vec3[2]), end * sizeof(qs_vec3));
        glVertexAttribDivisor(end, 1);
    }
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof(qs_vec3[2])), renderer->bone_ends, GL_STREAM_DRAW);
    for (GLint joints = 0; joints <= 1; joints++) {
        glUniform1i(glGetUniformLocation(program, "joints"), joints);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)count);
    }
    return true;
}
