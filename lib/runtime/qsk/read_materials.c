/* The IMAG and MATL chunks. */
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

static bool read_surfaces(qsk_cursor *in, qs_model *model)
{
    uint32_t count = model->info.mesh_count;
    const int32_t *modes = qs_qsk_column_within(in, count, -1, QS_ALPHA_BLEND + 1, "an alpha mode");
    const int32_t *images = qs_qsk_column_within(in, count, -1, (int32_t)model->info.image_count, "an image");
    const int32_t *wrap_u = qs_qsk_column_within(in, count, 0, QS_WRAP_MIRROR + 1, "a wrap mode");
    const int32_t *wrap_v = qs_qsk_column_within(in, count, 0, QS_WRAP_MIRROR + 1, "a wrap mode");
    const int32_t *sides = qs_qsk_column_within(in, count, 0, 2, "a material's flag");
    const float *c[5];
    for (size_t i = 0; i < QS_COUNT(c); i++)
        c[i] = qs_qsk_reals(in, count);
    qs_material *surfaces = qs_qsk_leave(in) ? qs_keep_raw(in->loader, count, sizeof *surfaces) : NULL;
    qs_map *maps = surfaces ? qs_keep_raw(in->loader, count, QS_CORE_MAPS * sizeof *maps) : NULL;
    for (uint32_t m = 0; maps && m < count; m++, maps += QS_CORE_MAPS) {
        qs_material *surface = &surfaces[m];
        *surface = qs_plain_material;
        surface->maps = memcpy(maps, surface->maps, QS_CORE_MAPS * sizeof *maps);
        surface->image = maps->image = images[m];
        surface->wrap[0] = maps->wrap[0] = wrap_u[m];
        surface->wrap[1] = maps->wrap[1] = wrap_v[m];
        for (size_t i = 0; i < 4; i++)
            surface->color[i] = c[i][m];
        surface->alpha_mode = modes[m];
        surface->alpha_cutoff = c[4][m];
        surface->double_sided = sides[m];
        model->meshes[m].info.surface = modes[m] < 0 ? NULL : surface;
    }
    return maps;
}

bool qs_qsk_read_materials(qsk_reader *reader, qs_model *model)
{
    const qsk_chunk *images = reader->container->single[QSK_IMAG], *surfaces = reader->container->single[QSK_MATL];
    qsk_cursor in;
    return (!images || (qs_qsk_enter(reader, images, &in) && read_images(&in, model))) &&
           (!surfaces || (qs_qsk_enter(reader, surfaces, &in) && read_surfaces(&in, model)));
}
