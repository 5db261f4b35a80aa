/* Spine attachments: back to front, tinted, blended and masked. */
#include <math.h>

#include "gpu/render/renderer.h"

#define UNBOUNDED 1e9f

/* For premultiplied sources: the two factors for colour, then for alpha. Light that is added hides nothing, so it adds
 * no alpha; otherwise its dark parts would show as black on a transparent background. */
static const GLenum blend_factors[][4] = {
    [QS_BLEND_NORMAL] = { GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA },
    [QS_BLEND_ADDITIVE] = { GL_ONE, GL_ONE, GL_ZERO, GL_ONE },
    [QS_BLEND_MULTIPLY] = { GL_DST_COLOR, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE },
    [QS_BLEND_SCREEN] = { GL_ONE, GL_ONE_MINUS_SRC_COLOR, GL_ZERO, GL_ONE },
};

typedef struct uniforms {
    GLint uv_to_page, kept, light, dark;
} uniforms;

typedef struct paint {
    GLuint texture;
    float uv_to_page[3][2];
    float kept[4];
    float color[3];
} paint;

/* A hue from the name, so that a part keeps its colour from frame to frame and neighbours differ. */
static paint flat_paint(const qs_gl_renderer *renderer, const qs_draw *draw)
{
    uint32_t hash = 2166136261u;
    for (const char *at = draw->region ? draw->region : draw->mesh->name; *at; at++)
        hash = (hash ^ (uint8_t)*at) * 16777619u;
    hash *= 2654435769u;
    float hue = (float)(hash >> 20) / 4096, lightness = 0.6f + (float)(hash >> 18 & 3) * 0.05f;
    paint flat = { .texture = renderer->white, .kept = { -UNBOUNDED, -UNBOUNDED, UNBOUNDED, UNBOUNDED } };
    for (int c = 0; c < 3; c++)
        flat.color[c] = lightness + 0.25f * cosf(2 * (float)M_PI * (hue - (float)c / 3));
    return flat;
}

/* Cutting at the trimmed sides equals shrinking a quad, and keeps a mesh that overhangs off its neighbours. */
static void find_kept_part(const qs_atlas_region *region, float kept[4])
{
    float full_width = (float)region->full_width, full_height = (float)region->full_height;
    float left = (float)region->left, right = full_width - left - (float)region->width;
    float bottom = (float)region->bottom, top = full_height - bottom - (float)region->height;
    kept[0] = left > 0 ? left / full_width : -UNBOUNDED;
    kept[1] = top > 0 ? top / full_height : -UNBOUNDED;
    kept[2] = right > 0 ? 1 - right / full_width : UNBOUNDED;
    kept[3] = bottom > 0 ? 1 - bottom / full_height : UNBOUNDED;
}

static paint find_paint(const qs_gl_renderer *renderer, const qs_draw *draw)
{
    const qs_atlas_region *region =
        renderer->atlas && draw->region ? qs_atlas_find(renderer->atlas, draw->region) : NULL;
    const qs_page *page = region ? &renderer->pages[region->page] : NULL;
    if (!page || !page->texture)
        return flat_paint(renderer, draw);

    paint found = { .texture = page->texture, .color = { 1, 1, 1 } };
    find_kept_part(region, found.kept);
    float corners[3][2] = { { 1, 0 }, { 0, 1 }, { 0, 0 } };
    for (size_t i = 0; i < 3; i++)
        qs_atlas_map(region, corners[i], corners[i]);
    for (size_t i = 0; i < 3; i++) {
        found.uv_to_page[i][0] = (corners[i][0] - (i < 2 ? corners[2][0] : 0)) / page->width;
        found.uv_to_page[i][1] = (corners[i][1] - (i < 2 ? corners[2][1] : 0)) / page->height;
    }
    return found;
}

static void draw_attachment(const qs_pass *pass, const uniforms *at, const qs_draw *draw)
{
    paint used = find_paint(pass->renderer, draw);
    const float *tint = draw->color;
    glBindTexture(GL_TEXTURE_2D, used.texture);
    glUniformMatrix3x2fv(at->uv_to_page, 1, GL_FALSE, used.uv_to_page[0]);
    glUniform4fv(at->kept, 1, used.kept);
    glUniform4f(at->light, tint[0] * used.color[0], tint[1] * used.color[1], tint[2] * used.color[2], tint[3]);
    glUniform3fv(at->dark, 1, draw->has_dark ? draw->dark : (const float[3]){ 0 });
    const GLenum *factors = blend_factors[draw->blend];
    glBlendFuncSeparate(factors[0], factors[1], factors[2], factors[3]);
    if (!draw->mesh->triangle_count)
        return;
    qs_pass_bind_mesh(pass, draw);
    qs_gl_mesh_draw_triangles(qs_gl_skinner_mesh(pass->renderer->skinner, draw->mesh_index));
}

/* A fan covers the inside of any polygon an odd number of times. Doing it again leaves the stencil clear. */
static void toggle_stencil(const qs_pass *pass, const qs_draw *masked)
{
    if (!masked || !masked->mask)
        return;
    qs_pass_load_loose(pass, masked->mask, masked->mask_points, 1, 2, 0);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 0, 0xff);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INVERT);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glDrawArrays(GL_TRIANGLE_FAN, 0, (GLsizei)masked->mask_points);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
    glDisable(GL_STENCIL_TEST);
}

static void change_mask(const qs_pass *pass, const qs_draw *previous, const qs_draw *next)
{
    toggle_stencil(pass, previous);
    toggle_stencil(pass, next);
    if (next && next->mask) {
        glEnable(GL_STENCIL_TEST);
        glStencilFunc(next->mask_inverse ? GL_EQUAL : GL_NOTEQUAL, 0, 0xff);
    }
}

bool qs_draw_planar(const qs_pass *pass)
{
    GLuint program = qs_pass_use(pass, QS_LOOK_PLANAR);
    if (!program)
        return false;
    const uniforms at = { glGetUniformLocation(program, "uv_to_page"), glGetUniformLocation(program, "kept"),
                          glGetUniformLocation(program, "light"), glGetUniformLocation(program, "dark") };
    glBindTexture(GL_TEXTURE_2D, pass->renderer->white);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    glEnable(GL_BLEND);
    const qs_draw *draw, *previous = NULL;
    for (uint32_t i = 0; (draw = qs_instance_draw(pass->instance, i)); i++) {
        if (draw->color[3] <= 0)
            continue;
        if (!previous || draw->mask != previous->mask)
            change_mask(pass, previous, draw);
        draw_attachment(pass, &at, draw);
        previous = draw;
    }
    change_mask(pass, previous, NULL);
    glDisable(GL_BLEND);
    return true;
}
