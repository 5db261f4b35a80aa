/* Materials, and the images that they embed. */
#include <math.h>
#include <string.h>

#include "export/gltf/writer.h"
#include "qskin/image.h"
#include "runtime/base/group.h"

/* An image that has been written. */
typedef struct glb_image {
    bool is_written, is_webp;
    uint32_t index;
} glb_image;

static qs_export_image image_of(const glb_writer *w, uint32_t mesh)
{
    const qs_material *surface = w->model->meshes[mesh].info.surface;
    const qs_model_image *own = surface && surface->image >= 0 ? &w->model->images[surface->image] : NULL;
    if (w->images && w->images[mesh].data)
        return w->images[mesh].size ? w->images[mesh] : (qs_export_image){ 0 };
    return own ? (qs_export_image){ own->data, own->size, false } : (qs_export_image){ 0 };
}

static const char *media_type(const char *data, size_t size)
{
    if (size < 12)
        return NULL;
    return memcmp(data, "\x89PNG", 4) == 0        ? "image/png"
           : memcmp(data, "\xFF\xD8\xFF", 3) == 0 ? "image/jpeg"
           : memcmp(data + 8, "WEBP", 4) == 0     ? "image/webp"
                                                  : NULL;
}

static bool append(void *user, const void *data, size_t size)
{
    void *place = qs_vector_extend(user, size, 1, NULL);
    return place && memcpy(place, data, size);
}

/* Converters from FBX embed TGA files, which glTF does not allow. */
static uint32_t write_as_png(glb_writer *w, qs_export_image image, const char *name)
{
    qs_vector png = { 0 };
    qs_source source = { .path = name[0] ? name : "an embedded image", .data = image.data, .size = image.size };
    qs_image *pixels = w->failed ? NULL : qs_image_load(&source, NULL, w->err);
    w->failed = !pixels || !qs_image_write_png(pixels, 0, (qs_sink){ append, &png }, w->err);
    uint32_t view = qs_glb_view(w, png.items, png.count, 0);
    qs_image_free(pixels);
    qs_vector_release(&png);
    return view;
}

static glb_image write_image(glb_writer *w, uint32_t mesh)
{
    const qs_mesh *info = &w->model->meshes[mesh].info;
    const char *name =
        info->surface && info->surface->image >= 0 ? w->model->images[info->surface->image].name : info->material;
    qs_export_image image = image_of(w, mesh);
    const char *type = media_type(image.data, image.size);
    cJSON *json = qs_glb_entry(w, &w->image_list, name);
    qs_glb_text(w, json, "mimeType", type ? type : "image/png");
    qs_glb_number(w, json, "bufferView",
                  type ? qs_glb_view(w, image.data, image.size, 0) : write_as_png(w, image, name));
    bool is_webp = type && strcmp(type, "image/webp") == 0;
    if (is_webp && !cJSON_HasObjectItem(w->root, "extensionsUsed")) {
        const char *extension = "EXT_texture_webp";
        qs_glb_put(w, w->root, "extensionsUsed", cJSON_CreateStringArray(&extension, 1));
        qs_glb_put(w, w->root, "extensionsRequired", cJSON_CreateStringArray(&extension, 1));
    }
    return (glb_image){ true, is_webp, w->image_list.count - 1 };
}

static uint32_t write_texture(glb_writer *w, glb_image image, const int32_t wrap[2])
{
    static const uint32_t WRAPS[] = {
        [QS_WRAP_REPEAT] = GLTF_REPEAT, [QS_WRAP_CLAMP] = GLTF_CLAMP_TO_EDGE, [QS_WRAP_MIRROR] = GLTF_MIRRORED_REPEAT
    };
    cJSON *texture = qs_glb_entry(w, &w->textures, ""), *holder = texture;
    if (image.is_webp)
        holder = qs_glb_put(w, qs_glb_put(w, texture, "extensions", cJSON_CreateObject()), "EXT_texture_webp",
                            cJSON_CreateObject());
    qs_glb_number(w, holder, "source", image.index);
    if (wrap[0] != QS_WRAP_REPEAT || wrap[1] != QS_WRAP_REPEAT) {
        cJSON *sampler = qs_glb_entry(w, &w->samplers, "");
        qs_glb_number(w, sampler, "wrapS", WRAPS[wrap[0]]);
        qs_glb_number(w, sampler, "wrapT", WRAPS[wrap[1]]);
        qs_glb_number(w, texture, "sampler", w->samplers.count - 1);
    }
    return w->textures.count - 1;
}

static uint32_t write_material(glb_writer *w, uint32_t mesh, glb_image *image)
{
    const qs_mesh *info = &w->model->meshes[mesh].info;
    qs_export_image given = image_of(w, mesh);
    qs_material surface = { { 1, 1, 1, 1 },
                            .alpha_mode = given.is_mask ? QS_ALPHA_MASK : QS_ALPHA_OPAQUE,
                            .alpha_cutoff = 0.5f,
                            .double_sided = given.is_mask };
    surface = info->surface ? *info->surface : surface;
    for (int i = 0; i < 4; i++)
        surface.color[i] = fminf(fmaxf(surface.color[i], 0), 1);
    cJSON *material = qs_glb_entry(w, &w->materials, info->material);
    cJSON *base = qs_glb_put(w, material, "pbrMetallicRoughness", cJSON_CreateObject());
    qs_glb_floats(w, base, "baseColorFactor", surface.color, 4);
    qs_glb_number(w, base, "metallicFactor", 0);
    if (given.data) {
        *image = image->is_written ? *image : write_image(w, mesh);
        qs_glb_number(w, qs_glb_put(w, base, "baseColorTexture", cJSON_CreateObject()), "index",
                      write_texture(w, *image, surface.wrap));
    }
    if (surface.alpha_mode != QS_ALPHA_OPAQUE)
        qs_glb_text(w, material, "alphaMode", surface.alpha_mode == QS_ALPHA_MASK ? "MASK" : "BLEND");
    if (surface.alpha_mode == QS_ALPHA_MASK)
        qs_glb_number(w, material, "alphaCutoff", fmaxf(surface.alpha_cutoff, 0));
    if (surface.double_sided)
        qs_glb_put(w, material, "doubleSided", cJSON_CreateTrue());
    return w->materials.count - 1;
}

static bool look_alike(const glb_writer *w, uint32_t a, uint32_t b)
{
    const qs_material *x = w->model->meshes[a].info.surface, *y = w->model->meshes[b].info.surface;
    if (image_of(w, a).data != image_of(w, b).data || image_of(w, a).is_mask != image_of(w, b).is_mask)
        return false;
    if (!x || !y)
        return x == y;
    bool alike = x->wrap[0] == y->wrap[0] && x->wrap[1] == y->wrap[1] && x->alpha_mode == y->alpha_mode &&
                 x->alpha_cutoff == y->alpha_cutoff && x->double_sided == y->double_sided;
    for (int i = 0; i < 4; i++)
        alike &= x->color[i] == y->color[i];
    return alike;
}

const uint32_t *qs_glb_write_materials(glb_writer *w)
{
    uint32_t count = w->model->info.mesh_count;
    uint64_t *addresses = qs_glb_alloc(w, &w->arena, count, sizeof *addresses);
    uint32_t *first_users = qs_glb_alloc(w, &w->arena, count + qs_group_table_size(count), sizeof *first_users);
    glb_image *images = qs_glb_alloc(w, &w->arena, count, sizeof *images);
    uint32_t *materials = qs_glb_alloc(w, &w->arena, count, sizeof *materials);
    qs_names names;
    w->failed = w->failed || !qs_names_reserve(&names, &w->arena, count, w->err);
    if (w->failed)
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        addresses[i] = (uintptr_t)image_of(w, i).data;
        qs_names_add(&names, w->model->meshes[i].info.material, (int32_t)i);
    }
    qs_group_keys(first_users, addresses, count, first_users + count);
    qs_names_sort(&names);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t namesake = (uint32_t)qs_names_find(&names, w->model->meshes[i].info.material);
        materials[i] = namesake < i && look_alike(w, namesake, i) ? materials[namesake]
                                                                  : write_material(w, i, &images[first_users[i]]);
    }
    return w->failed ? NULL : materials;
}
