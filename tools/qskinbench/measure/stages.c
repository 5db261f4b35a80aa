/* What one frame is, in each stage. */
#include <string.h>

#include "qskinbench/measure/gpu_row.h"

typedef void draw_function(const gpu_row *t, const batch *b, uint32_t instance);

/* Programs change least often, then palettes, as an engine would sort its draws. */
static void draw_range(gpu_row *t, draw_function *draw, uint32_t first, uint32_t end)
{
    const layout *l = &t->mesh->layout;
    FOR_ITEMS (const batch, b, l->batches, l->batch_count) {
        if (b == l->batches || b->weights != b[-1].weights)
            qs_gl_palettes_use(t->palettes, t->programs[b->weights].handle);
        for (uint32_t instance = first; instance < end; instance++) {
            qs_gl_palettes_bind(t->palettes, instance * l->part_count + b->part);
            draw(t, b, instance);
        }
    }
}

static void draw_all(gpu_row *t, draw_function *draw)
{
    draw_range(t, draw, 0, t->size.instances);
}

static GLsizei copies_of(const gpu_row *t)
{
    return t->base.overhead_only ? 1 : (GLsizei)t->size.copies;
}

static GLuint vertices_of(const gpu_row *t, const batch *b)
{
    return t->base.overhead_only ? 1 : b->vertices.count;
}

/* A frame that outgrows the buffer writes over its own earlier output, which nothing reads. */
static size_t output_place(const gpu_row *t, const batch *b, uint32_t instance)
{
    size_t first = (size_t)b->vertices.first * t->size.instances + (size_t)instance * b->vertices.count;
    size_t last_place =
        t->scene->output_bytes / output_vertex_bytes(t->scene->geometry) - (size_t)b->vertices.count * t->size.copies;
    return first * t->size.copies % (last_place + 1);
}

/* A driver may skip a draw under rasterizer discard, but must shade these to learn that they have no area. With no
 * indices each vertex is shaded once; indexed triangles would time the vertex cache too. */
static void draw_empty_triangles(const gpu_row *t, const batch *b, uint32_t instance)
{
    (void)instance;
    glDrawArraysInstanced(GL_TRIANGLES, (GLint)b->vertices.first, (GLsizei)(vertices_of(t, b) + 2) / 3 * 3,
                          copies_of(t));
}

static void draw_captured(const gpu_row *t, const batch *b, uint32_t instance)
{
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, t->scene->output,
                      (GLintptr)(output_place(t, b, instance) * output_vertex_bytes(t->scene->geometry)),
                      (GLsizeiptr)(output_vertex_bytes(t->scene->geometry) * b->vertices.count * t->size.copies));
    glBeginTransformFeedback(GL_POINTS);
    glDrawArraysInstanced(GL_POINTS, (GLint)b->vertices.first, (GLsizei)vertices_of(t, b), copies_of(t));
    glEndTransformFeedback();
}

static void dispatch(const gpu_row *t, const batch *b, uint32_t instance)
{
    glUniform3ui(t->programs[b->weights].range, b->vertices.first, vertices_of(t, b),
                 (GLuint)output_place(t, b, instance));
    glDispatchCompute((vertices_of(t, b) + 63) / 64, (GLuint)copies_of(t), 1);
}

static void draw_one_triangle(const gpu_row *t, const batch *b, uint32_t instance)
{
    (void)t;
    (void)instance;
    glDrawArrays(GL_TRIANGLES, (GLint)b->vertices.first, 3);
}

static void draw_shaded(const gpu_row *t, const batch *b, uint32_t instance)
{
    qs_vec3 center = t->scene->centers[instance];
    glUniform4f(t->programs[b->weights].place, center.x, center.y, center.z,
                (float)(instance % (t->crowd.columns * t->crowd.columns)));
    GLsizei count = t->base.overhead_only && b->indices.count > 3 ? 3 : (GLsizei)b->indices.count;
    const void *offset = (const void *)(b->indices.first * sizeof(uint32_t)); /* NOLINT(performance-no-int-to-ptr) */
    glDrawElementsInstanced(GL_TRIANGLES, count, GL_UNSIGNED_INT, offset, copies_of(t));
}

static void submit_vertex(gpu_row *t)
{
    draw_all(t, draw_empty_triangles);
}

static void submit_feedback(gpu_row *t)
{
    glEnable(GL_RASTERIZER_DISCARD);
    draw_all(t, draw_captured);
    glDisable(GL_RASTERIZER_DISCARD);
}

static void submit_compute(gpu_row *t)
{
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, t->mesh->buffers[0]);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 2, t->scene->output, 0, (GLsizeiptr)t->scene->output_bytes);
    if (t->scene->geometry->tangents)
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, t->mesh->buffers[2]);
    draw_all(t, dispatch);
    glMemoryBarrier(GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

/* A driver need not send what nothing reads, so a triangle is drawn; with plain uniforms, one for each palette. */
static void submit_upload(gpu_row *t)
{
    const layout *l = &t->mesh->layout;
    qs_gl_palettes_upload(t->palettes, gpu_row_transforms(t));
    if (strcmp(t->base.row->key.storage, "uniform") == 0) {
        draw_all(t, draw_one_triangle);
        return;
    }
    qs_gl_palettes_use(t->palettes, t->programs[l->batches->weights].handle);
    qs_gl_palettes_bind(t->palettes, (t->size.instances - 1) * l->part_count + l->batches->part);
    draw_one_triangle(t, l->batches, 0);
}

static void submit_frame(gpu_row *t)
{
    uint32_t page = t->crowd.columns * t->crowd.columns, count = t->size.instances;
    qs_gl_palettes_upload(t->palettes, gpu_row_transforms(t));
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    glClearColor(0.09f, 0.1f, 0.13f, 1);
    for (uint32_t first = 0; first < count; first += page) {
        if (first > 0)
            glFlush(); /* or a tiled GPU could drop the page that is about to be cleared */
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        draw_range(t, draw_shaded, first, count - first < page ? count : first + page);
    }
}

const stage stages[] = {
    { "vertex", "the vertex shader alone, on triangles that cover no pixel", 2, 0, submit_vertex },
    { "feedback", "skinning into a buffer through transform feedback", 1, STAGE_WRITES_VERTICES, submit_feedback },
    { "compute", "skinning into a buffer in a compute shader", 1, STAGE_COMPUTE | STAGE_WRITES_VERTICES,
      submit_compute },
    { "upload", "building and sending the palettes", 2, STAGE_SKINS_NOTHING, submit_upload },
    { "frame", "sending the palettes and drawing a shaded crowd", 2, STAGE_SHADES, submit_frame },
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
    scene_bind_framebuffer(t->scene, t->crowd.side);
    mesh_bind(t->mesh);
    glDisable(GL_RASTERIZER_DISCARD);
    glDisable(GL_DEPTH_TEST);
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
