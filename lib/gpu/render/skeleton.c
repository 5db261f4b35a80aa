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
    qs_pass_load_loose(pass, (const float *)pass->renderer->bone_ends, count, 2, 3, 1);
    for (GLint joints = 0; joints <= 1; joints++) {
        glUniform1i(glGetUniformLocation(program, "joints"), joints);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)count);
    }
    return true;
}
