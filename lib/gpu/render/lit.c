/* 3D meshes: lit, with a depth test. All that is solid comes first, and then what is translucent, from back to front.
 * Exporters often mark a whole character as blended for the sake of its hair, so the opaque parts of a blended material
 * count as solid, and hide what is behind them in any order of triangles. */
#include "gpu/render/renderer.h"

#define OPAQUE_ALPHA 0.99f
#define VISIBLE_ALPHA (0.5f / 255)
#define ANY_ALPHA 1e30f
enum { DEPTH_SAMPLES = 64 };

static const qs_material md5_material = {
    .color = { 1, 1, 1, 1 }, .alpha_mode = QS_ALPHA_MASK, .alpha_cutoff = 0.5f, .double_sided = true
};

const qs_material *qs_material_of(const qs_mesh *mesh)
{
    return mesh->surface ? mesh->surface : &md5_material;
}

static bool is_tinted(const qs_mesh *mesh)
{
    const float *color = qs_material_of(mesh)->color;
    return mesh->colors || color[0] != 1 || color[1] != 1 || color[2] != 1 || color[3] != 1;
}

/* Whether any of it may have an alpha below 1 that counts. */
static bool has_alpha(const qs_mesh *mesh, const qs_surface *surface)
{
    const qs_material *material = qs_material_of(mesh);
    return qs_material_uses_alpha(material) && (surface->has_alpha || mesh->colors || material->color[3] < 1);
}

static void bind_image(const qs_surface *surface, const qs_material *material)
{
    static const GLint wraps[] = {
        [QS_WRAP_REPEAT] = GL_REPEAT, [QS_WRAP_CLAMP] = GL_CLAMP_TO_EDGE, [QS_WRAP_MIRROR] = GL_MIRRORED_REPEAT
    };
    glBindTexture(GL_TEXTURE_2D, surface->texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[material->wrap[0]]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[material->wrap[1]]);
}

static bool draw_side(const qs_pass *pass, const qs_draw *draw, bool front, bool translucent)
{
    const qs_surface *surface = &pass->renderer->surfaces[draw->mesh_index];
    const qs_material *material = qs_material_of(draw->mesh);
    if (!front && !material->double_sided)
        return true;
    uint32_t look = (surface->texture ? QS_LOOK_TEXTURED : 0) | (has_alpha(draw->mesh, surface) ? QS_LOOK_CUT_OUT : 0) |
                    (is_tinted(draw->mesh) ? QS_LOOK_TINTED : 0) | (pass->mirrored ? QS_LOOK_MIRRORED : 0);
    GLuint program = qs_pass_use(pass, look);
    if (!program)
        return false;
    if (surface->texture)
        bind_image(surface, material);
    float solid = material->alpha_mode == QS_ALPHA_BLEND ? OPAQUE_ALPHA : material->alpha_cutoff;
    glUniform2f(glGetUniformLocation(program, "alpha_range"), translucent ? VISIBLE_ALPHA : solid,
                translucent ? solid : ANY_ALPHA);
    glUniform1i(glGetUniformLocation(program, "translucent"), translucent);
    glUniform1i(glGetUniformLocation(program, "draws_front"), front);
    glUniform4fv(glGetUniformLocation(program, "material_color"), 1, material->color);
    glCullFace(front ? GL_BACK : GL_FRONT);
    qs_pass_draw_mesh(pass, draw);
    return true;
}

/* Back faces come last, so that most fail the depth test before they are shaded, and so that the front wins where an
 * exporter has doubled a sheet. */
static bool draw_solid(const qs_pass *pass)
{
    const qs_draw *draw;
    for (int front = 1; front >= 0; front--)
        for (uint32_t i = 0; (draw = qs_instance_draw(pass->instance, i)); i++)
            if (!draw_side(pass, draw, front, false))
                return false;
    return true;
}

/* How near the viewer the mesh's middle is, from a sample of its weights. */
static float nearness(const qs_pass *pass, const qs_draw *draw)
{
    const qs_transform *palette = qs_instance_palette(pass->instance);
    const float *to_view = pass->model_to_view;
    float sum = 0, total = 0;
    for (size_t i = 0; i < draw->mesh->weight_count; i += 1 + draw->mesh->weight_count / DEPTH_SAMPLES) {
        qs_vec3 p = qs_transform_point(palette[draw->mesh->weight_joints[i]], draw->mesh->weights[i].position);
        sum += draw->mesh->weights[i].weight * (to_view[2] * p.x + to_view[5] * p.y + to_view[8] * p.z);
        total += draw->mesh->weights[i].weight;
    }
    return total > 0 ? sum / total : 0;
}

static bool is_nearer(qs_sorted_draw a, qs_sorted_draw b)
{
    return a.nearness != b.nearness ? a.nearness > b.nearness : a.index > b.index;
}

/* Shell's sort, since qsort may allocate. */
static void sort_far_to_near(qs_sorted_draw *draws, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 5 / 11;
        for (size_t i = gap; i < count; i++) {
            qs_sorted_draw moved = draws[i];
            size_t at = i;
            for (; at >= gap && is_nearer(draws[at - gap], moved); at -= gap)
                draws[at] = draws[at - gap];
            draws[at] = moved;
        }
    }
}

static bool draw_translucent(const qs_pass *pass)
{
    qs_sorted_draw *sorted = pass->renderer->sorted_draws;
    size_t count = 0;
    const qs_draw *draw;
    for (uint32_t i = 0; (draw = qs_instance_draw(pass->instance, i)); i++)
        if (qs_material_of(draw->mesh)->alpha_mode == QS_ALPHA_BLEND &&
            has_alpha(draw->mesh, &pass->renderer->surfaces[draw->mesh_index]))
            sorted[count++] = (qs_sorted_draw){ i, nearness(pass, draw) };
    sort_far_to_near(sorted, count);

    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(GL_FALSE);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        draw = qs_instance_draw(pass->instance, sorted[i].index);
        ok = draw_side(pass, draw, false, true) && draw_side(pass, draw, true, true);
    }
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
    return ok;
}

bool qs_draw_lit(const qs_pass *pass)
{
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LESS);
    glDisable(GL_BLEND);
    if (pass->mirrored)
        glDisable(GL_CULL_FACE);
    else
        glEnable(GL_CULL_FACE);
    glFrontFace(GL_CW);
    bool ok = draw_solid(pass) && draw_translucent(pass);
    glCullFace(GL_BACK);
    glFrontFace(GL_CCW);
    glDisable(GL_CULL_FACE);
    glDisable(GL_DEPTH_TEST);
    return ok;
}
