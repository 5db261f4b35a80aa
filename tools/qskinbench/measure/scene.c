#include "qskinbench/measure/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/measure/reference.h"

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

#define MEMBER(name) ((const void *)offsetof(packed_vertex, name)) /* NOLINT(performance-no-int-to-ptr) */

static void upload_mesh(mesh *m)
{
    const layout *l = &m->layout;
    const GLsizei stride = sizeof(packed_vertex);
    const GLsizeiptr count = l->vertex_count + SPARE_VERTICES;
    glGenVertexArrays(1, &m->vertex_array);
    glBindVertexArray(m->vertex_array);
    glGenBuffers(3, m->buffers);
    glBindBuffer(GL_ARRAY_BUFFER, m->buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, count * stride, l->vertices, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, m->buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(l->index_count * sizeof *l->indices), l->indices,
                 GL_STATIC_DRAW);
    glVertexAttribPointer(QS_GL_POSITION, 3, GL_FLOAT, GL_FALSE, stride, MEMBER(position));
    glVertexAttribPointer(QS_GL_NORMAL, 4, GL_INT_2_10_10_10_REV, GL_TRUE, stride, MEMBER(normal));
    glVertexAttribIPointer(QS_GL_JOINTS, l->options.exact ? 2 : 4,
                           l->options.exact ? GL_UNSIGNED_INT : GL_UNSIGNED_SHORT, stride, MEMBER(joints));
    glVertexAttribPointer(QS_GL_WEIGHTS, 4, GL_UNSIGNED_SHORT, GL_TRUE, stride, MEMBER(weights));
    for (GLuint location = QS_GL_POSITION; location <= QS_GL_WEIGHTS; location++)
        glEnableVertexAttribArray(location);
    if (l->tangents) {
        glBindBuffer(GL_ARRAY_BUFFER, m->buffers[2]);
        glBufferData(GL_ARRAY_BUFFER, count * (GLsizeiptr)sizeof *l->tangents, l->tangents, GL_STATIC_DRAW);
        glVertexAttribPointer(QS_GL_TANGENT, 4, GL_INT_2_10_10_10_REV, GL_TRUE, 0, NULL);
        glEnableVertexAttribArray(QS_GL_TANGENT);
    }
    if (l->options.exact) {
        glActiveTexture(GL_TEXTURE0);
        glGenTextures(2, m->weight_textures);
        upload_weights(m->weight_textures[0], false, l->weights, l->weight_count);
        upload_weights(m->weight_textures[1], true, l->weight_joints, l->weight_count);
    }
}

void mesh_bind(const mesh *m)
{
    glBindVertexArray(m->vertex_array);
    for (GLuint i = 0; i < 2 && m->layout.options.exact; i++) {
        glActiveTexture(GL_TEXTURE0 + (i ? QS_GL_WEIGHT_JOINT_UNIT : QS_GL_WEIGHT_UNIT));
        glBindTexture(GL_TEXTURE_2D, m->weight_textures[i]);
    }
}

const mesh *scene_mesh(scene *s, layout_options options, qs_error *err)
{
    if (options.max_joints > s->geometry->joint_count)
        options.max_joints = s->geometry->joint_count;
    for (const mesh *m = s->meshes; m; m = m->next) {
        const layout_options *made = &m->layout.options;
        if (made->exact == options.exact && made->triangles == options.triangles &&
            made->fewest_draws == options.fewest_draws && made->max_joints == options.max_joints)
            return m;
    }
    mesh *m = must_allocate(1, sizeof *m);
    if (!layout_build(&m->layout, s->geometry, options, err)) {
        free(m);
        return NULL;
    }
    upload_mesh(m);
    m->next = s->meshes;
    s->meshes = m;
    return m;
}

/* A few vertices are enough to frame a pose. */
static void frame_pose(scene *s, uint32_t index)
{
    const geometry *g = s->geometry;
    double low[3] = { INFINITY, INFINITY, INFINITY }, high[3] = { -INFINITY, -INFINITY, -INFINITY };
    for (uint32_t v = 0; v < g->vertex_count; v += g->vertex_count / 64 + 1) {
        skinned point = skin_bind_form(&g->vertices[v], s->poses + (size_t)index * g->joint_count);
        for (int i = 0; i < 3; i++) {
            low[i] = fmin(low[i], point.position[i]);
            high[i] = fmax(high[i], point.position[i]);
        }
    }
    s->centers[index] =
        (qs_vec3){ (float)(low[0] + high[0]) / 2, (float)(low[1] + high[1]) / 2, (float)(low[2] + high[2]) / 2 };
}

void scene_need_poses(scene *s, uint32_t count)
{
    if (count <= s->pose_count)
        return;
    size_t joints = s->geometry->joint_count;
    s->poses = must_exist(reallocarray(s->poses, count * joints, sizeof *s->poses));
    s->centers = must_exist(reallocarray(s->centers, count, sizeof *s->centers));
    for (; s->pose_count < count; s->pose_count++) {
        geometry_pose(s->geometry, s->pose_count, s->poses + s->pose_count * joints);
        frame_pose(s, s->pose_count);
    }
}

void scene_need_output(scene *s, size_t bytes)
{
    if (bytes <= s->output_bytes)
        return;
    if (!s->output)
        glGenBuffers(1, &s->output);
    glBindBuffer(GL_COPY_WRITE_BUFFER, s->output);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)bytes, NULL, GL_DYNAMIC_COPY);
    s->output_bytes = bytes;
}

void scene_bind_framebuffer(scene *s, uint32_t side)
{
    if (!s->framebuffer) {
        glGenFramebuffers(1, &s->framebuffer);
        glGenRenderbuffers(2, s->renderbuffers);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, s->framebuffer);
    glViewport(0, 0, (GLsizei)side, (GLsizei)side);
    for (int depth = 0; depth < 2 && side != s->side; depth++) {
        glBindRenderbuffer(GL_RENDERBUFFER, s->renderbuffers[depth]);
        glRenderbufferStorage(GL_RENDERBUFFER, depth ? GL_DEPTH_COMPONENT24 : GL_RGBA8, (GLsizei)side, (GLsizei)side);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                  s->renderbuffers[depth]);
    }
    s->side = side;
}

void scene_release(scene *s)
{
    while (s->meshes) {
        mesh *m = s->meshes;
        s->meshes = m->next;
        glDeleteVertexArrays(1, &m->vertex_array);
        glDeleteBuffers(3, m->buffers);
        glDeleteTextures(2, m->weight_textures);
        layout_release(&m->layout);
        free(m);
    }
    if (s->output)
        glDeleteBuffers(1, &s->output);
    if (s->framebuffer) {
        glDeleteFramebuffers(1, &s->framebuffer);
        glDeleteRenderbuffers(2, s->renderbuffers);
    }
    free(s->poses);
    free(s->centers);
}
