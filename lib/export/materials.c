#include "export/materials.h"

#include <stdlib.h>
#include <string.h>

static int compare_bytes(const void *a, const void *b, size_t size)
{
    return a == b ? 0 : memcmp(a, b, size);
}

static int compare_factors(const qs_material *a, const qs_material *b)
{
    float factors[2][16];
    for (int side = 0; side < 2; side++) {
        const qs_material *m = side ? b : a;
        const float all[] = { m->color[0],          m->color[1],          m->color[2],     m->color[3],
                              (float)m->alpha_mode, m->alpha_cutoff,      m->double_sided, m->unlit,
                              m->metallic,          m->roughness,         m->emissive[0],  m->emissive[1],
                              m->emissive[2],       m->emissive_strength, m->normal_scale, m->occlusion_strength };
        memcpy(factors[side], all, sizeof all);
    }
    return compare_bytes(factors[0], factors[1], sizeof factors[0]);
}

int qs_compare_materials(const qs_material *a, const qs_material *b)
{
    if (!a || !b)
        return (a != NULL) - (b != NULL);
    if (a->map_count != b->map_count)
        return a->map_count < b->map_count ? -1 : 1;
    int order = compare_factors(a, b);
    order = order ? order : compare_bytes(a->maps, b->maps, a->map_count * sizeof *a->maps);
    return order || a->extensions == b->extensions ? order : strcmp(a->extensions, b->extensions);
}

typedef struct material_use {
    const qs_mesh *mesh;
    uint32_t index;
} material_use;

static int compare_uses(const material_use *a, const material_use *b)
{
    int order = a->mesh->material == b->mesh->material ? 0 : strcmp(a->mesh->material, b->mesh->material);
    return order ? order : qs_compare_materials(a->mesh->surface, b->mesh->surface);
}

static int by_material(const void *left, const void *right)
{
    const material_use *a = left, *b = right;
    int order = compare_uses(a, b);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

bool qs_group_materials(const qs_model *model, uint32_t *first_users, qs_arena *scratch, qs_error *err)
{
    uint32_t count = model->info.mesh_count;
    material_use *uses = qs_arena_alloc(scratch, count, sizeof *uses, err);
    if (!uses)
        return false;
    for (uint32_t i = 0; i < count; i++)
        uses[i] = (material_use){ &model->meshes[i].info, i };
    qsort(uses, count, sizeof *uses, by_material);
    for (const material_use *use = uses, *first = uses; use < uses + count; use++) {
        first = compare_uses(first, use) == 0 ? first : use;
        first_users[use->index] = first->index;
    }
    return true;
}
