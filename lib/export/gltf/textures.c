/* Images, samplers and textures, each written once, and the lists of extensions. */
#include <string.h>

#include "export/gltf/writer.h"
#include "qskin/image.h"
#include "runtime/base/group.h"

/* The kinds of image that glTF takes, told by a signature at an offset. */
static const struct image_kind {
    size_t offset;
    const char *signature, *media_type;
    const char *extension; /* the glTF extension that a texture needs to use this kind, or NULL */
} KINDS[] = {
    { 0, "\x89PNG", "image/png", NULL },
    { 0, "\xFF\xD8\xFF", "image/jpeg", NULL },
    { 8, "WEBP", "image/webp", "EXT_texture_webp" },
    { 0, "\xABKTX 20", "image/ktx2", "KHR_texture_basisu" },
    { 4, "ftypavif", "image/avif", "EXT_texture_avif" },
    { 0, "DDS ", "image/vnd-ms.dds", "MSFT_texture_dds" },
};

typedef struct glb_image {
    bool is_tried;
    const struct image_kind *kind; /* NULL if it was left out */
    uint32_t index;
    uint32_t sampler, texture; /* of its latest use, from 1 */
} glb_image;

enum { WRAP_COUNT = QS_COUNT(GLTF_WRAPS), FILTER_COUNT = QS_COUNT(GLTF_FILTERS) };

struct glb_textures {
    glb_image *own;   /* one for each of the model's images */
    glb_image *given; /* one for each mesh, of which the first to be given an image holds it */
    uint32_t *first_users;
    uint32_t samplers[WRAP_COUNT][WRAP_COUNT][FILTER_COUNT][FILTER_COUNT]; /* from 1 */
};

static cJSON *member_or_new(glb_writer *w, cJSON *owner, const char *key, cJSON *(*create)(void))
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(owner, key);
    return member ? member : qs_glb_put(w, owner, key, create());
}

void qs_glb_declare(glb_writer *w, const char *name, bool is_required)
{
    qs_glb_text(w, member_or_new(w, w->root, "extensionsUsed", cJSON_CreateArray), NULL, name);
    if (is_required)
        qs_glb_text(w, member_or_new(w, w->root, "extensionsRequired", cJSON_CreateArray), NULL, name);
}

cJSON *qs_glb_extend(glb_writer *w, cJSON *owner, const char *name)
{
    qs_glb_declare(w, name, false);
    cJSON *extensions = member_or_new(w, owner, "extensions", cJSON_CreateObject);
    return qs_glb_put(w, extensions, name, cJSON_CreateObject());
}

static void remove_repeats(glb_writer *w, const char *key)
{
    cJSON *list = cJSON_DetachItemFromObjectCaseSensitive(w->root, key), *item;
    qs_names names;
    w->failed = w->failed || !qs_names_reserve(&names, &w->arena, (size_t)cJSON_GetArraySize(list), w->err);
    if (list && !w->failed) {
        int32_t place = 0;
        cJSON_ArrayForEach(item, list) qs_names_add(&names, item->valuestring, place++);
        qs_names_sort(&names);
        cJSON *once = qs_glb_put(w, w->root, key, cJSON_CreateArray());
        for (item = list->child, place = 0; item; item = item->next, place++)
            if (qs_names_find(&names, item->valuestring) == place)
                qs_glb_text(w, once, NULL, item->valuestring);
    }
    cJSON_Delete(list);
}

void qs_glb_finish_extensions(glb_writer *w)
{
    remove_repeats(w, "extensionsUsed");
    remove_repeats(w, "extensionsRequired");
}

bool qs_glb_begin_textures(glb_writer *w)
{
    uint32_t count = w->model->info.mesh_count;
    uint64_t *addresses = qs_glb_alloc(w, &w->arena, count, sizeof *addresses);
    struct glb_textures *t = w->written = qs_glb_alloc(w, &w->arena, 1, sizeof *t);
    if (!t)
        return false;
    t->own = qs_glb_alloc(w, &w->arena, w->model->info.image_count, sizeof *t->own);
    t->given = qs_glb_alloc(w, &w->arena, count, sizeof *t->given);
    t->first_users = qs_glb_alloc(w, &w->arena, count + qs_group_table_size(count), sizeof *t->first_users);
    if (w->failed)
        return false;
    for (uint32_t i = 0; w->opts.images && i < count; i++)
        addresses[i] = (uintptr_t)w->opts.images[i].data;
    qs_group_keys(t->first_users, addresses, count, t->first_users + count);
    return true;
}

static const struct image_kind *kind_of(const qs_model_image *image)
{
    for (const struct image_kind *kind = KINDS; kind < KINDS + QS_COUNT(KINDS); kind++)
        if (image->size >= kind->offset + strlen(kind->signature) &&
            memcmp((const char *)image->data + kind->offset, kind->signature, strlen(kind->signature)) == 0)
            return kind;
    return NULL;
}

const char *qs_export_media_type(const void *data, size_t size)
{
    const struct image_kind *kind = kind_of(&(qs_model_image){ "", data, size });
    return kind ? kind->media_type : NULL;
}

static bool append(void *user, const void *data, size_t size)
{
    void *place = qs_vector_extend(user, size, 1, NULL);
    return place && memcpy(place, data, size);
}

static void embed(glb_writer *w, glb_image *record, const struct image_kind *kind, const qs_model_image *image)
{
    cJSON *json = qs_glb_entry(w, &w->image_list, image->name);
    qs_glb_text(w, json, "mimeType", kind->media_type);
    qs_glb_number(w, json, "bufferView", qs_glb_view(w, image->data, image->size, 0));
    record->kind = kind;
    record->index = w->image_list.count - 1;
}

/* Converters from FBX embed TGA files, which glTF does not allow. */
static bool embed_as_png(glb_writer *w, glb_image *record, const qs_model_image *image, qs_error *why)
{
    qs_vector png = { 0 };
    qs_image *pixels = qs_image_load(&(qs_source){ .data = image->data, .size = image->size }, NULL, why);
    bool converted = pixels && qs_image_write_png(pixels, 0, (qs_sink){ append, &png }, why);
    if (converted)
        embed(w, record, &KINDS[0], &(qs_model_image){ image->name, png.items, png.count });
    qs_image_free(pixels);
    qs_vector_release(&png);
    return converted;
}

static void write_image(glb_writer *w, glb_image *record, const qs_model_image *image)
{
    qs_error why, warning;
    record->is_tried = true;
    qs_error_set(&why, QS_ERR_READ, "the model has only its name");
    if (kind_of(image)) {
        embed(w, record, kind_of(image), image);
    } else if (!image->data || !embed_as_png(w, record, image, &why)) {
        qs_error_set(&warning, why.code, "the image \"%.200s\" cannot be embedded: %.500s; leaving it out", image->name,
                     why.message);
        if (why.code == QS_ERR_MEMORY || why.code == QS_ERR_WRITE)
            w->failed = !qs_fail(w->err, QS_ERR_MEMORY, "out of memory while converting an image");
        else if (w->opts.warn)
            w->opts.warn(w->opts.warn_user, &warning);
    }
}

/* NULL if the map shows no image. */
static glb_image *find_image(glb_writer *w, const qs_map *map, int32_t mesh)
{
    const qs_export_image *given = mesh >= 0 && w->opts.images ? &w->opts.images[mesh] : NULL;
    bool is_given = given && given->data;
    if (is_given ? !given->size : map->image < 0)
        return NULL;
    glb_image *record = is_given ? &w->written->given[w->written->first_users[mesh]] : &w->written->own[map->image];
    qs_model_image image = map->image < 0 ? (qs_model_image){ w->model->meshes[mesh].info.material, NULL, 0 }
                                          : w->model->images[map->image];
    if (is_given)
        image = (qs_model_image){ image.name, given->data, given->size };
    if (!record->is_tried)
        write_image(w, record, &image);
    return record->kind ? record : NULL;
}

/* Returns the map's sampler, counted from 1, or 0 where glTF's defaults will do. */
static uint32_t find_sampler(glb_writer *w, const qs_map *map)
{
    uint32_t *number = &w->written->samplers[map->wrap[0]][map->wrap[1]][map->mag_filter][map->min_filter];
    bool repeats = map->wrap[0] == QS_WRAP_REPEAT && map->wrap[1] == QS_WRAP_REPEAT;
    if (*number || (repeats && map->mag_filter == QS_FILTER_ANY && map->min_filter == QS_FILTER_ANY))
        return *number;
    cJSON *sampler = qs_glb_entry(w, &w->samplers, "");
    qs_glb_number(w, sampler, "wrapS", GLTF_WRAPS[map->wrap[0]]);
    qs_glb_number(w, sampler, "wrapT", GLTF_WRAPS[map->wrap[1]]);
    if (map->mag_filter != QS_FILTER_ANY)
        qs_glb_number(w, sampler, "magFilter", GLTF_FILTERS[map->mag_filter]);
    if (map->min_filter != QS_FILTER_ANY)
        qs_glb_number(w, sampler, "minFilter", GLTF_FILTERS[map->min_filter]);
    return *number = w->samplers.count;
}

static uint32_t find_texture(glb_writer *w, glb_image *image, uint32_t sampler)
{
    if (image->texture && image->sampler == sampler)
        return image->texture - 1;
    cJSON *texture = qs_glb_entry(w, &w->textures, "");
    const char *extension = image->kind->extension;
    qs_glb_number(w, extension ? qs_glb_extend(w, texture, extension) : texture, "source", image->index);
    if (extension)
        qs_glb_declare(w, extension, true);
    if (sampler)
        qs_glb_number(w, texture, "sampler", sampler - 1);
    image->sampler = sampler;
    image->texture = w->textures.count;
    return image->texture - 1;
}

bool qs_glb_write_map(glb_writer *w, cJSON *info, const qs_map *map, int32_t mesh)
{
    float matrix[6];
    glb_image *image = w->failed ? NULL : find_image(w, map, mesh);
    if (!image)
        return false;
    qs_glb_number(w, info, "index", find_texture(w, image, find_sampler(w, map)));
    if (map->uv_set)
        qs_glb_number(w, info, "texCoord", map->uv_set);
    if (qs_map_matrix(map, matrix)) {
        cJSON *transform = qs_glb_extend(w, info, "KHR_texture_transform");
        qs_glb_floats(w, transform, "offset", map->offset, 2);
        qs_glb_number(w, transform, "rotation", map->rotation);
        qs_glb_floats(w, transform, "scale", map->scale, 2);
    }
    return true;
}
