/* The chunks that say how a model looks: IMAG, MATL, SURF, UVST and META. */
#include "runtime/model/material.h"
#include "runtime/qsk/read.h"

static bool read_images(qsk_cursor *in, qs_model *model)
{
    enum { LEAST_IMAGE_BYTES = 5 };
    uint32_t count = qs_qsk_u32(in);
    if (in->failed || count > in->chunk->unpacked_bytes / LEAST_IMAGE_BYTES)
        return qsk_invalid(in, "it is too short for %u images", count);
    qs_model_image *images = qs_keep(in->loader, count, sizeof *images);
    for (uint32_t i = 0; images && i < count; i++) {
        images[i].name = qs_qsk_string(in);
        images[i].size = qs_qsk_u32(in);
        const uint8_t *bytes = qs_qsk_bytes(in, images[i].size);
        if (!bytes ||
            (images[i].size && !(images[i].data = qs_keep_text(in->loader, (const char *)bytes, images[i].size))))
            return false;
    }
    model->images = images;
    model->info.image_count = count;
    return images && qs_qsk_leave(in);
}

static float read_factor(qsk_cursor *in)
{
    float factor = qs_qsk_f32(in);
    if (!(fabsf(factor) <= QS_MAX_COORDINATE))
        qs_qsk_complain(in, "a material's factor is out of range");
    return factor;
}

static void read_map(qsk_cursor *in, uint32_t image_count, qs_map *map)
{
    int32_t *const modes[] = { &map->wrap[0], &map->wrap[1], &map->mag_filter, &map->min_filter };
    float *const transform[] = { &map->offset[0], &map->offset[1], &map->rotation, &map->scale[0], &map->scale[1] };
    map->image = (int32_t)qs_qsk_u32(in);
    map->uv_set = qs_qsk_u32(in);
    for (size_t i = 0; i < QS_COUNT(modes); i++)
        *modes[i] = (int32_t)qs_qsk_u8(in);
    for (size_t i = 0; i < QS_COUNT(transform); i++)
        *transform[i] = qs_qsk_f32(in);
    if (qs_map_fault(map, image_count))
        qs_qsk_complain(in, "a map %s", qs_map_fault(map, image_count));
}

/* Reads the fields of a material that the MATL chunk does not hold. */
static bool read_surface(qsk_cursor *in, uint32_t image_count, qs_material *material)
{
    enum { MAP_BYTES = 32 };
    float *const factors[] = { &material->metallic,     &material->roughness,         &material->emissive[0],
                               &material->emissive[1],  &material->emissive[2],       &material->emissive_strength,
                               &material->normal_scale, &material->occlusion_strength };
    material->unlit = qs_qsk_u8(in) != 0;
    for (size_t i = 0; i < QS_COUNT(factors); i++)
        *factors[i] = read_factor(in);
    material->extensions = qs_qsk_string(in);
    material->map_count = qs_qsk_u32(in);
    if (in->failed || material->map_count < QS_CORE_MAPS || material->map_count > (in->end - in->bit) / 8 / MAP_BYTES)
        return qsk_invalid(in, "a material cannot have %u maps", material->map_count);
    qs_map *maps = qs_keep_raw(in->loader, material->map_count, sizeof *maps);
    for (uint32_t i = 0; maps && i < material->map_count; i++)
        read_map(in, image_count, &maps[i]);
    material->maps = maps;
    return maps && !in->failed;
}

/* Gives each mesh's material what SURF holds. */
static bool read_surfaces(qsk_cursor *in, qs_model *model, qs_material *materials)
{
    enum { LEAST_SURFACE_BYTES = 198 };
    uint32_t count = qs_qsk_u32(in), mesh_count = model->info.mesh_count;
    if (in->failed || count > in->chunk->unpacked_bytes / LEAST_SURFACE_BYTES)
        return qsk_invalid(in, "it is too short for %u materials", count);
    qs_material *surfaces = qs_scratch(in->loader, count, sizeof *surfaces);
    for (uint32_t i = 0; i < count; i++)
        if (!surfaces || !read_surface(in, model->info.image_count, &surfaces[i]))
            return false;
    const int32_t *places = qs_qsk_column_within(in, mesh_count, -1, (int32_t)count, "a material");
    const int32_t *flats = qs_qsk_column_within(in, mesh_count, 0, 2, "a mesh's flag");
    if (!surfaces || !qs_qsk_leave(in))
        return false;
    for (uint32_t m = 0; m < mesh_count; m++) {
        materials[m] = places[m] < 0 ? materials[m] : surfaces[places[m]];
        model->meshes[m].info.flat = flats[m];
    }
    return true;
}

/* Makes the colour's map what MATL says, which it already is unless the file has no SURF. */
static bool set_color_map(qs_loader *loader, qs_material *material)
{
    const qs_map *map = &material->maps[QS_MAP_COLOR];
    if (map->image == material->image && memcmp(map->wrap, material->wrap, sizeof map->wrap) == 0)
        return true;
    qs_map *maps = qs_keep_raw(loader, material->map_count, sizeof *maps);
    if (!maps)
        return false;
    material->maps = memcpy(maps, material->maps, material->map_count * sizeof *maps);
    maps[QS_MAP_COLOR].image = material->image;
    memcpy(maps[QS_MAP_COLOR].wrap, material->wrap, sizeof map->wrap);
    return true;
}

static bool read_base_colors(qsk_cursor *in, qs_model *model, qs_material *materials)
{
    uint32_t count = model->info.mesh_count;
    const int32_t *modes = qs_qsk_column_within(in, count, -1, QS_ALPHA_BLEND + 1, "an alpha mode");
    const int32_t *images = qs_qsk_column_within(in, count, -1, (int32_t)model->info.image_count, "an image");
    const int32_t *wrap_u = qs_qsk_column_within(in, count, 0, QS_WRAP_MIRROR + 1, "a wrap mode");
    const int32_t *wrap_v = qs_qsk_column_within(in, count, 0, QS_WRAP_MIRROR + 1, "a wrap mode");
    const int32_t *sides = qs_qsk_column_within(in, count, 0, 2, "a material's flag");
    const float *color[4];
    for (size_t i = 0; i < QS_COUNT(color); i++)
        color[i] = qs_qsk_reals(in, count);
    const float *cutoffs = qs_qsk_reals(in, count);
    bool ok = qs_qsk_leave(in);
    for (uint32_t m = 0; ok && m < count; m++) {
        qs_material *material = &materials[m];
        for (size_t i = 0; i < QS_COUNT(color); i++)
            material->color[i] = color[i][m];
        material->image = images[m];
        material->wrap[0] = wrap_u[m];
        material->wrap[1] = wrap_v[m];
        material->alpha_mode = modes[m];
        material->alpha_cutoff = cutoffs[m];
        material->double_sided = sides[m];
        model->meshes[m].info.surface = modes[m] < 0 ? NULL : material;
        ok = set_color_map(in->loader, material);
    }
    return ok;
}

static bool read_mesh_materials(qsk_reader *reader, qs_model *model)
{
    const qsk_chunk *const *single = reader->container->single;
    qsk_cursor in;
    qs_material *materials = qs_keep_raw(reader->loader, model->info.mesh_count, sizeof *materials);
    for (uint32_t m = 0; materials && m < model->info.mesh_count; m++)
        materials[m] = qs_plain_material;
    return materials &&
           (!single[QSK_SURF] ||
            (qs_qsk_enter(reader, single[QSK_SURF], &in) && read_surfaces(&in, model, materials))) &&
           qs_qsk_enter(reader, single[QSK_MATL], &in) && read_base_colors(&in, model, materials);
}

static bool read_uv_sets(qsk_cursor *in, qs_model *model)
{
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        qs_mesh *mesh = &model->meshes[m].info;
        uint32_t count = qs_qsk_u32(in);
        if (in->failed || count > (in->end - in->bit) / 8)
            return qsk_invalid(in, "it is too short for %u sets of texture coordinates", count);
        const float **sets = qs_keep(in->loader, count, sizeof *sets);
        for (uint32_t set = 0; sets && set < count; set++)
            sets[set] = qs_qsk_u8(in) ? mesh->uvs : qs_qsk_keep_tuples(in, mesh->vertex_count, 2);
        if (!sets || in->failed)
            return false;
        mesh->uv_sets = sets;
        mesh->uv_set_count = count;
    }
    return qs_qsk_leave(in);
}

static bool read_meta(qsk_cursor *in, qs_model *model)
{
    model->info.flags |= qs_qsk_u8(in) & QSK_FACES_BACK ? QS_MODEL_FACES_BACK : 0;
    model->info.copyright = qs_qsk_string(in);
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        const char *label = qs_qsk_string(in);
        model->meshes[m].label = label && label[0] ? label : NULL;
    }
    return !in->failed; /* later versions may append fields */
}

bool qs_qsk_read_materials(qsk_reader *reader, qs_model *model)
{
    const qsk_chunk *const *single = reader->container->single;
    qsk_cursor in;
    return (!single[QSK_IMAG] || (qs_qsk_enter(reader, single[QSK_IMAG], &in) && read_images(&in, model))) &&
           (!single[QSK_MATL] || read_mesh_materials(reader, model)) &&
           (!single[QSK_UVST] || (qs_qsk_enter(reader, single[QSK_UVST], &in) && read_uv_sets(&in, model))) &&
           (!single[QSK_META] || (qs_qsk_enter(reader, single[QSK_META], &in) && read_meta(&in, model)));
}
