/* What one frame is, in each stage. */
#include <string.h>

#include "qskinbench/measure/gpu_row.h"

typedef void draw_function(const gpu_row *t, const batch *b, uint32_t instance);

/* Programs change least often, then palettes, as an engine would sort its draws. */
static void draw_all(gpu_row *t, draw_function *draw)
{
    const layout *l = &t->mesh->layout;
    FOR_ITEMS (const batch, b, l->batches, l->batch_count) {
        if (b == l->batches || b->weights != b[-1].weights)
            qs_gl_palettes_use(t->palettes, t->programs[b->weights].handle);
        for (uint32_t instance = 0; instance < t->size.instances; instance++) {
            qs_gl_palettes_bind(t->palettes, instance * l->part_count + b->part);
            draw(t, b, instance);
        }
    }
}

static GLsizei copies_of(const gpu_row *t)
{
    return t->overhead_only ? 1 : (GLsizei)t->size.copies;
}

static GLuint vertices_of(const gpu_row *t, const batch *b)
{
    return t->overhead_only ? 1 : b->vertices.count;
}

/* A frame that outgrows the buffer writes over its own earlier output, which nothing reads. */
static size_t output_place(const gpu_row *t, const batch *b, uint32_t instance)
{
    size_t first = (size_t)b->vertices.first * t->size.instances + (size_t)instance * b->vertices.count;
    size_t last_place = t->scene->output_bytes / OUTPUT_VERTEX_BYTES - (size_t)b->vertices.count * t->size.copies;
    return first * t->size.copies % (last_place + 1);
}

/* As points, each vertex is shaded exactly once; indexed triangles would time the vertex cache too. */
static void draw_points(const gpu_row *t, const batch *b, uint32_t instance)
{
    (void)instance;
    glDrawArraysInstanced(GL_POINTS, (GLint)b->vertices.first, (GLsizei)vertices_of(t, b), copies_of(t));
}

static void draw_captured(const gpu_row *t, const batch *b, uint32_t instance)
{
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, t->scene->output,
                      (GLintptr)(output_place(t, b, instance) * OUTPUT_VERTEX_BYTES),
                      (GLsizeiptr)b->vertices.count * t->size.copies * OUTPUT_VERTEX_BYTES);
    glBeginTransformFeedback(GL_POINTS);
    draw_points(t, b, instance);
    glEndTransformFeedback();
}

static void dispatch(const gpu_row *t, const batch *b, uint32_t instance)
{
    glUniform3ui(t->programs[b->weights].range, b->vertices.first, vertices_of(t, b),
                 (GLuint)output_place(t, b, instance));
    glDispatchCompute((vertices_of(t, b) + 63) / 64, (GLuint)copies_of(t), 1);
}

static void draw_one_point(const gpu_row *t, const batch *b, uint32_t instance)
{
    (void)t;
    (void)instance;
    glDrawArrays(GL_POINTS, (GLint)b->vertices.first, 1);
}

static void draw_triangles(const gpu_row *t, const batch *b, uint32_t instance)
{
    qs_vec3 center = t->scene->centers[instance];
    glUniform4f(t->programs[b->weights].place, center.x, center.y, center.z, (float)(instance * t->size.copies));
    GLsizei count = t->overhead_only && b->indices.count > 3 ? 3 : (GLsizei)b->indices.count;
    const void *offset = (const void *)(b->indices.first * sizeof(uint32_t)); /* NOLINT(performance-no-int-to-ptr) */
    glDrawElementsInstanced(GL_TRIANGLES, count, GL_UNSIGNED_INT, offset, copies_of(t));
}

static void submit_vertex(gpu_row *t)
{
    draw_all(t, draw_points);
}

static void submit_feedback(gpu_row *t)
{
    draw_all(t, draw_captured);
}

static void submit_compute(gpu_row *t)
{
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, t->mesh->buffers[0]);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 2, t->scene->output, 0, (GLsizeiptr)t->scene->output_bytes);
    draw_all(t, dispatch);
    glMemoryBarrier(GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

/* A driver need not send what nothing reads, so a point is drawn. Plain uniforms go with a draw, so need one each. */
static void submit_upload(gpu_row *t)
{
    const layout *l = &t->mesh->layout;
    qs_gl_palettes_upload(t->palettes, gpu_row_transforms(t));
    if (strcmp(t->base.row->key.storage, "uniform") == 0) {
        draw_all(t, draw_one_point);
        return;
    }
    qs_gl_palettes_use(t->palettes, t->programs[l->batches->weights].handle);
    qs_gl_palettes_bind(t->palettes, (t->size.instances - 1) * l->part_count + l->batches->part);
    draw_one_point(t, l->batches, 0);
}

static void submit_frame(gpu_row *t)
{
    qs_gl_palettes_upload(t->palettes, gpu_row_transforms(t));
    glDisable(GL_RASTERIZER_DISCARD);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    glClearColor(0.09f, 0.1f, 0.13f, 1);
    if (!t->overhead_only) /* clearing is part of a real frame, not of issuing draws */
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_all(t, draw_triangles);
}

const stage stages[] = {
    { "vertex", "the vertex shader alone, with its output discarded", 0, submit_vertex },
    { "feedback", "skinning into a buffer through transform feedback", STAGE_WRITES_VERTICES, submit_feedback },
    { "compute", "skinning into a buffer in a compute shader", STAGE_COMPUTE | STAGE_WRITES_VERTICES, submit_compute },
    { "upload", "building and sending the palettes", STAGE_SKINS_NOTHING, submit_upload },
    { "frame", "sending the palettes and drawing a shaded crowd at 512x512", STAGE_DRAWS_TRIANGLES, submit_frame },
    { 0 },
};

const stage *stage_find(const char *name)
{
    for (const stage *s = stages; s->name; s++)
        if (strcmp(s->name, name) == 0)
            return s;
    return NULL;
}

static void begin(const gpu_row *t)
{
    scene_bind_framebuffer(t->scene, t->stage->flags & STAGE_DRAWS_TRIANGLES);
    mesh_bind(t->mesh);
    glEnable(GL_RASTERIZER_DISCARD);
}

void gpu_row_submit(gpu_row *t)
{
    begin(t);
    t->stage->submit(t);
}

void gpu_row_capture(gpu_row *t)
{
    begin(t);
    (t->stage->flags & STAGE_COMPUTE ? submit_compute : submit_feedback)(t);
}
