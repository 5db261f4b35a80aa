/* The chunks that say how a model looks: MATL, SURF, UVST, IMAG and META. */
#include "export/materials.h"
#include "export/qsk/chunks.h"
#include "export/qsk/verify.h"

void qs_qsk_put_materials(qsk_output *out, const qs_model *model)
{
    static const size_t integers[] = { offsetof(qs_material, alpha_mode), offsetof(qs_material, image),
                                       offsetof(qs_material, wrap[0]), offsetof(qs_material, wrap[1]) };
    uint32_t count = model->info.mesh_count;
    int32_t *sides = qs_qsk_output_scratch(out, count, sizeof *sides);
    qs_material *all = qs_qsk_output_scratch(out, count, sizeof *all);
    if (!all)
        return;
    for (uint32_t m = 0; m < count; m++) {
        const qs_material *surface = model->meshes[m].info.surface;
        all[m] = surface ? *surface : (qs_material){ .image = -1, .alpha_mode = -1 };
        sides[m] = all[m].double_sided;
    }
    for (size_t i = 0; i < QS_COUNT(integers); i++)
        qs_qsk_put_integers(out, (const char *)all + integers[i], sizeof *all, count, QSK_AS_IS);
    qs_qsk_put_column(out, sides, count, QSK_AS_IS);
    for (size_t c = 0; c < 5; c++)
        qs_qsk_put_reals(out, c < 4 ? &all->color[c] : &all->alpha_cutoff, sizeof *all, count, 0, QSK_AS_IS);
}

void qs_qsk_put_images(qsk_output *out, const qs_model *model)
{
    qs_qsk_put_unsigned(out, model->info.image_count, 4);
    for (const qs_model_image *image = model->images; image < model->images + model->info.image_count; image++) {
        qs_qsk_put_string(out, image->name);
        qs_qsk_put_unsigned(out, image->data ? image->size : 0, 4);
        qs_qsk_put_bytes(out, image->data, image->data ? image->size : 0);
    }
}

static void put_map(qsk_output *out, const qs_map *map)
{
    const int32_t modes[] = { map->wrap[0], map->wrap[1], map->mag_filter, map->min_filter };
    const float transform[] = { map->offset[0], map->offset[1], map->rotation, map->scale[0], map->scale[1] };
    qs_qsk_put_unsigned(out, (uint32_t)map->image, 4);
    qs_qsk_put_unsigned(out, map->uv_set, 4);
    for (size_t i = 0; i < QS_COUNT(modes); i++)
        qs_qsk_put_unsigned(out, (uint32_t)modes[i], 1);
    for (size_t i = 0; i < QS_COUNT(transform); i++)
        qs_qsk_put_f32(out, transform[i]);
}

static void put_surface(qsk_output *out, const qs_material *material)
{
    const float factors[] = { material->metallic,     material->roughness,         material->emissive[0],
                              material->emissive[1],  material->emissive[2],       material->emissive_strength,
                              material->normal_scale, material->occlusion_strength };
    qs_qsk_put_unsigned(out, material->unlit, 1);
    for (size_t i = 0; i < QS_COUNT(factors); i++)
        qs_qsk_put_f32(out, factors[i]);
    qs_qsk_put_string(out, material->extensions);
    qs_qsk_put_unsigned(out, material->map_count, 4);
    for (uint32_t i = 0; i < material->map_count; i++)
        put_map(out, &material->maps[i]);
}

void qs_qsk_put_surfaces(qsk_output *out, const qs_model *model)
{
    uint32_t mesh_count = model->info.mesh_count, count = 0;
    uint32_t *first_users = qs_qsk_output_scratch(out, mesh_count, sizeof *first_users);
    int32_t *places = qs_qsk_output_scratch(out, mesh_count, sizeof *places);
    int32_t *flats = qs_qsk_output_scratch(out, mesh_count, sizeof *flats);
    out->failed = out->failed || !qs_group_materials(model, first_users, &out->scratch, out->err);
    if (out->failed)
        return;
    for (uint32_t m = 0; m < mesh_count; m++) {
        const qs_mesh *mesh = &model->meshes[m].info;
        places[m] = !mesh->surface ? -1 : first_users[m] == m ? (int32_t)count++ : places[first_users[m]];
        flats[m] = mesh->flat;
    }
    qs_qsk_put_unsigned(out, count, 4);
    for (uint32_t m = 0; m < mesh_count; m++)
        if (places[m] >= 0 && first_users[m] == m)
            put_surface(out, model->meshes[m].info.surface);
    qs_qsk_put_column(out, places, mesh_count, QSK_AS_IS);
    qs_qsk_put_column(out, flats, mesh_count, QSK_AS_IS);
}

float qs_qsk_uv_tolerance(const qs_mesh *mesh)
{
    float largest = 1;
    for (uint32_t i = 0; mesh->surface && i < mesh->surface->map_count; i++) {
        const float *scale = mesh->surface->maps[i].scale;
        while (largest < fabsf(scale[0]) || largest < fabsf(scale[1]))
            largest *= 2;
    }
    return QSK_UV_TOLERANCE / largest;
}

void qs_qsk_put_uv_sets(qsk_output *out, const qsk_geometry *geometry)
{
    for (uint32_t m = 0; m < geometry->model->info.mesh_count; m++) {
        const qs_mesh *mesh = &geometry->model->meshes[m].info;
        float tolerance = qs_qsk_uv_tolerance(mesh);
        qs_qsk_put_unsigned(out, mesh->uv_set_count, 4);
        for (uint32_t set = 0; set < mesh->uv_set_count; set++) {
            bool is_in_texc = mesh->uv_sets[set] == mesh->uvs && tolerance == QSK_UV_TOLERANCE;
            qs_qsk_put_unsigned(out, is_in_texc, 1);
            if (!is_in_texc)
                qs_qsk_put_tuples(out, mesh->uv_sets[set], 2, mesh->vertex_count, geometry->exact ? 0 : 2 * tolerance,
                                  QSK_DELTAS);
        }
    }
}

void qs_qsk_put_meta(qsk_output *out, const qs_model *model)
{
    qs_qsk_put_unsigned(out, model->info.flags & QS_MODEL_FACES_BACK ? QSK_FACES_BACK : 0, 1);
    qs_qsk_put_string(out, model->info.copyright);
    for (uint32_t m = 0; m < model->info.mesh_count; m++)
        qs_qsk_put_string(out, model->meshes[m].label ? model->meshes[m].label : "");
}
