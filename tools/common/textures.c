#include "common/textures.h"

#include <stdio.h>

#include "common/allocate.h"

static qs_image *load_image(image_shelf *shelf, const mesh_image *item, const char *model_path, qs_error *err)
{
    if (item->path)
        return shelf_load(shelf, item->path, err);
    char label[sizeof err->file];
    snprintf(label, sizeof label, "%s, the image of \"%.100s\"", model_path, item->mesh->material);
    return shelf_decode(shelf, &(qs_source){ label, item->embedded->data, item->embedded->size, NULL }, err);
}

static bool load_all(texture_set *set, mesh_images *list, const char *model_path, bool opaque, qs_error *err)
{
    for (size_t i = 0; i < list->count; i++)
        set->mesh_indices[i] = list->items[i].mesh_index;
    for (size_t first = 0, count; first < list->count; first += count) {
        const mesh_image *item = &list->items[first];
        count = mesh_images_sharing(list, first);
        if (!item->path && !item->embedded)
            continue;
        qs_image *image = load_image(&list->shelf, item, model_path, err);
        if (!image && (item->chosen || !warn_and_go_on(err, "drawing without it")))
            return false;
        if (!image)
            continue;
        if (opaque || (!item->mesh->surface && !alpha_cuts_holes(image)))
            for (size_t at = 3; at < (size_t)image->width * image->height * 4; at += 4)
                image->pixels[at] = 255;
        set->textures[set->count++] = (struct texture){ image, set->mesh_indices + first, count, false };
    }
    return true;
}

static int32_t emissive_image(const qs_mesh *mesh)
{
    return mesh->surface ? mesh->surface->maps[QS_MAP_EMISSIVE].image : -1;
}

static int by_emissive_image(const void *first, const void *second)
{
    int32_t a = emissive_image(((const mesh_image *)first)->mesh),
            b = emissive_image(((const mesh_image *)second)->mesh);
    return (a > b) - (a < b);
}

/* Sorts the list anew, so the colours' images must have been loaded. */
static bool load_emissive(texture_set *set, mesh_images *list, const qs_model *model, const char *model_path,
                          qs_error *err)
{
    qsort(list->items, list->count, sizeof *list->items, by_emissive_image);
    uint32_t *meshes = set->mesh_indices + list->count;
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        const qs_mesh *mesh = list->items[first].mesh;
        for (; end < list->count && emissive_image(list->items[end].mesh) == emissive_image(mesh); end++)
            meshes[end] = list->items[end].mesh_index;
        const qs_model_image *own = qs_model_get_image(model, (uint32_t)emissive_image(mesh));
        if (!own)
            continue;
        char path[PATH_MAX];
        mesh_image item = { .mesh = mesh, .path = own->data ? NULL : path, .embedded = own };
        bool found = own->data || shelf_find(&list->shelf, own->name, path, err);
        qs_image *image = found ? load_image(&list->shelf, &item, model_path, err) : NULL;
        if (image)
            set->textures[set->count++] = (struct texture){ image, meshes + first, end - first, true };
        else if (!warn_and_go_on(err, "drawing without its emission"))
            return false;
    }
    return true;
}

bool textures_load(texture_set *set, const qs_model *model, const char *model_path, const texture_options *options,
                   const qs_load_opts *load, qs_error *err)
{
    size_t most = 2 * (size_t)qs_model_describe(model)->mesh_count; /* a colour and an emissive image for each */
    *set = (texture_set){ .textures = allocate_zeroed(most, sizeof *set->textures, err),
                          .mesh_indices = allocate_zeroed(most, sizeof *set->mesh_indices, err) };
    mesh_images list = { 0 };
    bool ok = set->textures && set->mesh_indices && mesh_images_find(&list, model, model_path, options, load, err) &&
              load_all(set, &list, model_path, options->opaque, err) &&
              load_emissive(set, &list, model, model_path, err);
    mesh_images_release(&list);
    return ok;
}

bool textures_upload(texture_set *set, qs_gl_renderer *renderer, qs_error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < set->count; i++) {
        const struct texture *texture = &set->textures[i];
        ok = (texture->is_emissive ? qs_gl_renderer_set_emissive : qs_gl_renderer_set_texture)(
            renderer, texture->meshes, texture->mesh_count, texture->image, err);
    }
    textures_release(set);
    return ok;
}

void textures_release(texture_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        qs_image_free(set->textures[i].image);
    free(set->textures);
    free(set->mesh_indices);
    *set = (texture_set){ 0 };
}
