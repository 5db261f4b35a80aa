/* Puts the translucent triangles of all the meshes in one order, from far to near by the depth of their middles. */
#include <string.h>

#include "gpu/render/renderer.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
#define SIGN_BIT 0x80000000u

bool qs_translucent_init(qs_gl_renderer *renderer, qs_error *err)
{
    size_t count = 0;
    const qs_mesh *mesh;
    for (uint32_t i = 0; (mesh = qs_model_mesh(renderer->model, i)); i++)
        count += qs_material_of(mesh)->alpha_mode == QS_ALPHA_BLEND ? mesh->triangle_count : 0;
    qs_translucent *own = &renderer->translucent;
    own->triangles = qs_arena_alloc(&renderer->arena, count, sizeof *own->triangles, err);
    own->spares = qs_arena_alloc(&renderer->arena, count, sizeof *own->spares, err);
    own->indices = qs_arena_alloc(&renderer->arena, count, sizeof(uint32_t[3]), err);
    return own->triangles && own->spares && own->indices;
}

static bool is_translucent(const qs_pass *pass, const qs_draw *draw)
{
    return qs_material_of(draw->mesh)->alpha_mode == QS_ALPHA_BLEND && draw->mesh->triangle_count &&
           qs_surface_uses_alpha(draw->mesh, &pass->renderer->surfaces[draw->mesh_index]);
}

/* An integer that is in the same order as the floats are. */
static uint32_t sort_key(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

/* The positions are read back from the device, so that they are those which the chosen technique gave. */
static bool list_triangles(const qs_pass *pass, uint32_t draw_index, qs_sorted_triangle *out)
{
    const qs_draw *draw = qs_instance_draw(pass->instance, draw_index);
    glBindBuffer(GL_COPY_READ_BUFFER, pass->skinned);
    const qs_gl_skinned_vertex *vertices =
        glMapBufferRange(GL_COPY_READ_BUFFER, (GLintptr)(draw->first_vertex * sizeof *vertices),
                         (GLsizeiptr)(draw->mesh->vertex_count * sizeof *vertices), GL_MAP_READ_BIT);
    if (!vertices)
        return qs_fail(pass->err, QS_ERR_DEVICE, "the skinned vertices cannot be read back");
    const float *to_view = pass->model_to_view;
    for (uint32_t i = 0; i < draw->mesh->triangle_count; i++) {
        float nearness = 0;
        for (size_t corner = 0; corner < 3; corner++) {
            const float *place = vertices[draw->mesh->triangles[3 * (size_t)i + corner]].position;
            nearness += to_view[2] * place[0] + to_view[5] * place[1] + to_view[8] * place[2];
        }
        out[i] = (qs_sorted_triangle){ sort_key(nearness), draw_index, i };
    }
    glUnmapBuffer(GL_COPY_READ_BUFFER);
    return true;
}

/* A radix sort, which needs no allocation and keeps the file's order among triangles at one depth. It has an even
 * number of passes, so the result ends up where it began. */
static void sort_by_key(qs_sorted_triangle *triangles, qs_sorted_triangle *spares, size_t count)
{
    for (unsigned shift = 0; shift < 32; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = { 0 };
        for (size_t i = 0; i < count; i++)
            starts[(triangles[i].key >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spares[starts[(triangles[i].key >> shift) % DIGITS]++] = triangles[i];
        qs_sorted_triangle *sorted = spares;
        spares = triangles;
        triangles = sorted;
    }
}

bool qs_sort_translucent(const qs_pass *pass, size_t *count)
{
    const qs_translucent *own = &pass->renderer->translucent;
    const qs_draw *draw;
    *count = 0;
    for (uint32_t i = 0; (draw = qs_instance_draw(pass->instance, i)); i++) {
        if (!is_translucent(pass, draw))
            continue;
        if (!list_triangles(pass, i, own->triangles + *count))
            return false;
        *count += draw->mesh->triangle_count;
    }
    sort_by_key(own->triangles, own->spares, *count);
    for (size_t i = 0; i < *count; i++) {
        const qs_mesh *mesh = qs_instance_draw(pass->instance, own->triangles[i].draw)->mesh;
        memcpy(&own->indices[3 * i], &mesh->triangles[3 * (size_t)own->triangles[i].index], sizeof(uint32_t[3]));
    }
    qs_pass_load_indices(pass, own->indices, 3 * *count);
    return true;
}
