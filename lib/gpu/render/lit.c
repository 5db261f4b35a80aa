/* 3D meshes: lit, with a depth test. All that is solid comes first, and then what is translucent, from back to front.
 * Exporters often mark a whole character as blended for the sake of its hair, so the opaque parts of a blended material
 * count as solid, and hide what is behind them in any order of triangles. */
#include <math.h>

#include "gpu/render/renderer.h"

#define OPAQUE_ALPHA 0.99f
#define VISIBLE_ALPHA (0.5f / 255)
#define ANY_ALPHA 1e30f

enum { EMISSIVE_UNIT = 1 };

/* Which part of a mesh is drawn. */
typedef enum mesh_part { SOLID_FRONT, SOLID_BACK, TRANSLUCENT } mesh_part;

static const qs_material md5_material = { .color = { 1, 1, 1, 1 },
                                          .alpha_mode = QS_ALPHA_MASK,
                                          .alpha_cutoff = 0.5f,
                                          .double_sided = true,
                                          .map_count = 1,
                                          .maps = &(const qs_map)QS_MAP_DEFAULTS };

/* For a mesh with neither a material nor an image. */
static const float neutral_grey[4] = { 0.477f, 0.462f, 0.448f, 1 };

const qs_material *qs_material_of(const qs_mesh *mesh)
{
    return mesh->surface ? mesh->surface : &md5_material;
}

static const float *base_color(const qs_mesh *mesh, const qs_surface *surface)
{
    return mesh->surface || surface->texture ? qs_material_of(mesh)->color : neutral_grey;
}

bool qs_surface_uses_alpha(const qs_mesh *mesh, const qs_surface *surface)
{
    const qs_material *material = qs_material_of(mesh);
    bool hides_all = material->alpha_mode == QS_ALPHA_MASK && material->alpha_cutoff > 1;
    return qs_material_uses_alpha(material) &&
           (surface->has_alpha || mesh->colors || material->color[3] < 1 || hides_all);
}

/* An emissive image is mostly black, so a material that lacks its image gives off nothing, and not its whole factor. */
static bool glows(const qs_material *material, const qs_surface *surface)
{
    return qs_material_emits(material) && (surface->emissive_texture || material->maps[QS_MAP_EMISSIVE].image < 0);
}

static uint32_t look_of(const qs_pass *pass, const qs_mesh *mesh, const qs_surface *surface)
{
    const qs_material *material = qs_material_of(mesh);
    const float *color = base_color(mesh, surface);
    bool tinted = mesh->colors || color[0] != 1 || color[1] != 1 || color[2] != 1 || color[3] != 1;
    return (surface->texture ? QS_LOOK_TEXTURED : 0) | (qs_surface_uses_alpha(mesh, surface) ? QS_LOOK_CUT_OUT : 0) |
           (tinted ? QS_LOOK_TINTED : 0) | (pass->mirrored ? QS_LOOK_MIRRORED : 0) | (mesh->flat ? QS_LOOK_FLAT : 0) |
           (material->unlit ? QS_LOOK_UNLIT : 0) | (glows(material, surface) ? QS_LOOK_EMISSIVE : 0);
}

static void bind_map(GLuint texture, const qs_map *map)
{
    static const GLint wraps[] = {
        [QS_WRAP_REPEAT] = GL_REPEAT, [QS_WRAP_CLAMP] = GL_CLAMP_TO_EDGE, [QS_WRAP_MIRROR] = GL_MIRRORED_REPEAT
    };
    static const GLint minifiers[] = { [QS_FILTER_ANY] = GL_LINEAR_MIPMAP_LINEAR,
                                       [QS_FILTER_NEAREST] = GL_NEAREST,
                                       [QS_FILTER_LINEAR] = GL_LINEAR,
                                       [QS_FILTER_NEAREST_MIPMAP_NEAREST] = GL_NEAREST_MIPMAP_NEAREST,
                                       [QS_FILTER_LINEAR_MIPMAP_NEAREST] = GL_LINEAR_MIPMAP_NEAREST,
                                       [QS_FILTER_NEAREST_MIPMAP_LINEAR] = GL_NEAREST_MIPMAP_LINEAR,
                                       [QS_FILTER_LINEAR_MIPMAP_LINEAR] = GL_LINEAR_MIPMAP_LINEAR };
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[map->wrap[0]]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[map->wrap[1]]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, minifiers[map->min_filter]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER,
                    map->mag_filter == QS_FILTER_NEAREST ? GL_NEAREST : GL_LINEAR);
}

static void set_emission(const qs_pass *pass, GLuint program, const qs_material *material, const qs_surface *surface)
{
    const qs_map *map = &material->maps[QS_MAP_EMISSIVE];
    float rows[6], strength = material->emissive_strength;
    qs_map_matrix(map, rows);
    glUniformMatrix3x2fv(glGetUniformLocation(program, "to_emissive_uv"), 1, GL_TRUE, rows);
    glUniform3f(glGetUniformLocation(program, "emission"), material->emissive[0] * strength,
                material->emissive[1] * strength, material->emissive[2] * strength);
    glUniform1i(glGetUniformLocation(program, "emissive_image"), EMISSIVE_UNIT);
    glActiveTexture(GL_TEXTURE0 + EMISSIVE_UNIT);
    bind_map(surface->emissive_texture ? surface->emissive_texture : pass->renderer->white, map);
    glActiveTexture(GL_TEXTURE0);
}

static void choose_sides(const qs_pass *pass, GLuint program, bool front, bool back)
{
    glUniform1i(glGetUniformLocation(program, "draws_front"), front);
    glUniform1i(glGetUniformLocation(program, "draws_back"), back);
    glCullFace(front ? GL_BACK : GL_FRONT);
    if (pass->mirrored || (front && back))
        glDisable(GL_CULL_FACE);
    else
        glEnable(GL_CULL_FACE);
}

/* Sets all the state for drawing that part of the mesh. */
static bool prepare_mesh(const qs_pass *pass, const qs_draw *draw, mesh_part part)
{
    const qs_surface *surface = &pass->renderer->surfaces[draw->mesh_index];
    const qs_material *material = qs_material_of(draw->mesh);
    uint32_t look = look_of(pass, draw->mesh, surface);
    GLuint program = qs_pass_use(pass, look);
    if (!program)
        return false;
    if (look & QS_LOOK_TEXTURED)
        bind_map(surface->texture, &material->maps[QS_MAP_COLOR]);
    if (look & QS_LOOK_EMISSIVE)
        set_emission(pass, program, material, surface);
    float solid = material->alpha_mode == QS_ALPHA_BLEND ? OPAQUE_ALPHA : fminf(material->alpha_cutoff, ANY_ALPHA);
    glUniform2f(glGetUniformLocation(program, "alpha_range"), part == TRANSLUCENT ? VISIBLE_ALPHA : solid,
                part == TRANSLUCENT ? solid : ANY_ALPHA);
    glUniform1i(glGetUniformLocation(program, "translucent"), part == TRANSLUCENT);
    glUniform4fv(glGetUniformLocation(program, "material_color"), 1, base_color(draw->mesh, surface));
    glUniform4fv(glGetUniformLocation(program, "view_sphere"), 1, pass->view_sphere);
    choose_sides(pass, program, part != SOLID_BACK, part != SOLID_FRONT && material->double_sided);
    qs_pass_bind_mesh(pass, draw);
    return true;
}

/* Back faces come last, so that most fail the depth test before they are shaded, and so that the front wins where an
 * exporter has doubled a sheet. */
static bool draw_solid(const qs_pass *pass)
{
    const qs_draw *draw;
    for (mesh_part part = SOLID_FRONT; part <= SOLID_BACK; part++) {
        for (uint32_t i = 0; (draw = qs_instance_draw(pass->instance, i)); i++) {
            if (!draw->mesh->triangle_count || (part == SOLID_BACK && !qs_material_of(draw->mesh)->double_sided))
                continue;
            if (!prepare_mesh(pass, draw, part))
                return false;
            qs_gl_mesh_draw_triangles(qs_gl_skinner_mesh(pass->renderer->skinner, draw->mesh_index));
        }
    }
    return true;
}

static bool draw_translucent(const qs_pass *pass)
{
    const qs_sorted_triangle *sorted = pass->renderer->translucent.triangles;
    size_t count;
    if (!qs_sort_translucent(pass, &count))
        return false;
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(GL_FALSE);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].draw == sorted[first].draw)
            end++;
        if (!prepare_mesh(pass, qs_instance_draw(pass->instance, sorted[first].draw), TRANSLUCENT))
            return false;
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, pass->renderer->loose_indices);
        glDrawElements(GL_TRIANGLES, (GLsizei)(3 * (end - first)), GL_UNSIGNED_INT,
                       qs_buffer_offset(first * sizeof(uint32_t[3])));
    }
    return true;
}

bool qs_draw_lit(const qs_pass *pass)
{
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LESS);
    glDisable(GL_BLEND);
    glFrontFace(GL_CW);
    bool ok = draw_solid(pass) && draw_translucent(pass);
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
    glCullFace(GL_BACK);
    glFrontFace(GL_CCW);
    glDisable(GL_CULL_FACE);
    glDisable(GL_DEPTH_TEST);
    return ok;
}
