/* A Spine skeleton: the batches of qs_spine_triangles, each with its page and its blend mode. */
#include <math.h>

#include "gpu/render/renderer.h"

/* For premultiplied sources: the two factors for colour, then for alpha. Light that is added hides nothing, so it adds
 * no alpha; otherwise its dark parts would show as black on a transparent background. */
static const GLenum blend_factors[][4] = {
    [QS_BLEND_NORMAL] = { GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA },
    [QS_BLEND_ADDITIVE] = { GL_ONE, GL_ONE, GL_ZERO, GL_ONE },
    [QS_BLEND_MULTIPLY] = { GL_DST_COLOR, GL_ZERO, GL_ONE, GL_ONE_MINUS_SRC_ALPHA }, /* see planar.frag */
    [QS_BLEND_SCREEN] = { GL_ONE, GL_ONE_MINUS_SRC_COLOR, GL_ZERO, GL_ONE },
};

/* A hue from the name, so that a part keeps its colour from frame to frame and neighbours differ. */
static void find_flat_color(const qs_draw *draw, float color[3])
{
    const uint32_t fnv_basis = 2166136261u, fnv_prime = 16777619u, golden_ratio = 2654435769u;
    uint32_t hash = fnv_basis;
    for (const char *at = draw->region ? draw->region : draw->mesh->name; *at; at++)
        hash = (hash ^ (uint8_t)*at) * fnv_prime;
    hash *= golden_ratio; /* which stirs the last letter into the top bits */
    float hue = (float)(hash >> 20) / 4096, lightness = 0.6f + (float)(hash >> 18 & 3) * 0.05f;
    for (int c = 0; c < 3; c++)
        color[c] = lightness + 0.25f * cosf(2 * (float)M_PI * (hue - (float)c / 3));
}

/* One more byte than is needed, since GL maps no empty range. */
static void *map_new_store(GLenum target, GLuint buffer, size_t bytes)
{
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)bytes + 1, NULL, GL_STREAM_DRAW);
    return glMapBufferRange(target, 0, (GLsizeiptr)bytes + 1, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
}

/* Has the runtime write straight into the device's buffers, at the sizes that the renderer's job now gives them. */
static bool try_to_fill(const qs_pass *pass, qs_spine_counts *counts, qs_error *err)
{
    qs_gl_renderer *renderer = pass->renderer;
    qs_spine_job *job = &renderer->frame;
    job->vertices = map_new_store(GL_ARRAY_BUFFER, renderer->loose_buffer, job->max_vertices * sizeof *job->vertices);
    job->indices =
        map_new_store(GL_ELEMENT_ARRAY_BUFFER, renderer->loose_indices, job->max_indices * sizeof *job->indices);
    bool filled = job->vertices && job->indices && qs_spine_triangles(pass->instance, job, counts, err);
    bool kept = job->vertices && glUnmapBuffer(GL_ARRAY_BUFFER);
    kept &= job->indices && glUnmapBuffer(GL_ELEMENT_ARRAY_BUFFER);
    return kept ? filled : qs_fail(err, QS_ERR_DEVICE, "the device has no room for %u vertices", job->max_vertices);
}

static bool fill_buffers(const qs_pass *pass, qs_spine_counts *counts)
{
    qs_spine_job *job = &pass->renderer->frame;
    if (try_to_fill(pass, counts, NULL))
        return true;
    /* With some to spare, so that a mask that moves does not cause this in every frame. */
    job->max_vertices = counts->vertices + counts->vertices / 2;
    job->max_indices = counts->indices + counts->indices / 2;
    return try_to_fill(pass, counts, pass->err);
}

static void describe_vertices(void)
{
    static const struct {
        GLint size;
        GLenum type;
        size_t offset;
    } attributes[] = { { 2, GL_FLOAT, offsetof(qs_spine_vertex, position) },
                       { 2, GL_FLOAT, offsetof(qs_spine_vertex, uv) },
                       { 4, GL_UNSIGNED_BYTE, offsetof(qs_spine_vertex, color) },
                       { 4, GL_UNSIGNED_BYTE, offsetof(qs_spine_vertex, dark) } };
    for (GLuint i = 0; i < QS_COUNT(attributes); i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribPointer(i, attributes[i].size, attributes[i].type, attributes[i].type != GL_FLOAT,
                              sizeof(qs_spine_vertex), qs_buffer_offset(attributes[i].offset));
    }
}

bool qs_draw_planar(const qs_pass *pass)
{
    const qs_gl_renderer *renderer = pass->renderer;
    GLuint program = qs_pass_use(pass, QS_LOOK_PLANAR);
    qs_spine_counts counts = { 0 };
    glBindVertexArray(renderer->mesh_array);
    if (!program || !fill_buffers(pass, &counts))
        return false;
    describe_vertices();
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    glEnable(GL_BLEND);
    for (uint32_t i = 0; i < counts.batches; i++) {
        const qs_spine_batch *batch = &renderer->frame.batches[i];
        float paint[3] = { 1, 1, 1 };
        if (batch->page == QS_SPINE_NO_PAGE)
            find_flat_color(qs_instance_draw(pass->instance, batch->first_draw), paint);
        glUniform3fv(glGetUniformLocation(program, "paint"), 1, paint);
        glUniform1i(glGetUniformLocation(program, "multiplies"), batch->blend == QS_BLEND_MULTIPLY);
        glBindTexture(GL_TEXTURE_2D, batch->page == QS_SPINE_NO_PAGE ? renderer->white : renderer->pages[batch->page]);
        const GLenum *factors = blend_factors[batch->blend];
        glBlendFuncSeparate(factors[0], factors[1], factors[2], factors[3]);
        glDrawElements(GL_TRIANGLES, (GLsizei)batch->index_count, GL_UNSIGNED_INT,
                       qs_buffer_offset(batch->first_index * sizeof(uint32_t)));
    }
    glDisable(GL_BLEND);
    return true;
}
