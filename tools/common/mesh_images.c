#include "common/mesh_images.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/allocate.h"

#define AT(field) offsetof(texture_options, field)

static const cli_option option_table[] = {
    { "textures", CLI_INPUT, AT(folders), "DIR", "look here for images, before the model's folder", .repeats = true },
    { "material", CLI_TEXT, AT(materials), "[NAME=]FILE", "the image of one material, or of all the others",
      .repeats = true },
    { "opaque", CLI_FLAG, AT(opaque), .help = "ignore the textures' alpha, which otherwise cuts holes" },
    { 0 },
};

const cli_group textures_group = { .title = "Textures", .options = option_table };

typedef struct job {
    mesh_images *list;
    const qs_model *model;
    const char *model_path;
    const texture_options *options;
} job;

static int32_t own_image(const qs_mesh *mesh)
{
    return mesh->surface ? mesh->surface->image : -1;
}

static int by_material(const void *first, const void *second)
{
    const qs_mesh *a = ((const mesh_image *)first)->mesh, *b = ((const mesh_image *)second)->mesh;
    if (own_image(a) != own_image(b))
        return own_image(a) < own_image(b) ? -1 : 1;
    int order = strcmp(a->material, b->material);
    return order ? order : strcmp(a->texture, b->texture);
}

static int by_image(const void *first, const void *second)
{
    const mesh_image *a = first, *b = second;
    if (a->embedded != b->embedded)
        return (uintptr_t)a->embedded < (uintptr_t)b->embedded ? -1 : 1;
    return strcmp(a->path ? a->path : "", b->path ? b->path : "");
}

static bool is_plain_file(const char *choice)
{
    return !strchr(choice, '=') || access(choice, F_OK) == 0;
}

static const char *file_for(const char *choice, const char *material)
{
    size_t length = strlen(material);
    return strncmp(choice, material, length) == 0 && choice[length] == '=' ? choice + length + 1 : NULL;
}

static bool check_choices(const job *self, qs_error *err)
{
    for (size_t i = 0; i < self->options->materials.count; i++) {
        const char *choice = self->options->materials.items[i];
        bool fits = is_plain_file(choice);
        for (size_t u = 0; u < self->list->count && !fits; u++)
            fits = file_for(choice, self->list->items[u].mesh->material);
        if (!fits)
            return tool_fail(err, QS_ERR_ARGUMENT, self->model_path,
                             "--material %s names none of its materials, which qskinplay info lists", choice);
    }
    return true;
}

static const char *chosen_file(const job *self, const char *material)
{
    const char *named = NULL, *general = NULL;
    for (size_t i = 0; i < self->options->materials.count; i++) {
        const char *choice = self->options->materials.items[i];
        if (is_plain_file(choice))
            general = choice;
        else if (file_for(choice, material))
            named = file_for(choice, material);
    }
    return named ? named : general;
}

/* Exporters often leave a placeholder such as "Material" on a model whose one image is named after it. */
static bool find_like_model(const job *self, char path[PATH_MAX])
{
    const char *name = file_name_of(self->model_path), *dot = strrchr(name, '.');
    if (!dot || by_material(self->list->items, self->list->items + self->list->count - 1) != 0)
        return false;
    char image_name[PATH_MAX];
    snprintf(image_name, sizeof image_name, "%.*s.png", (int)(dot - name), name);
    return shelf_find(&self->list->shelf, image_name, path, NULL);
}

/* Leaves `path` empty if there is none. *warned is whether a mesh of this material has been warned of. */
static bool find_file(const job *self, const mesh_image *item, char path[PATH_MAX], bool *warned, qs_error *err)
{
    const qs_mesh *mesh = item->mesh;
    const qs_model_image *own = qs_model_get_image(self->model, (uint32_t)own_image(mesh));
    const char *beside = strcmp(self->model_path, "-") == 0 ? NULL : self->model_path;
    if (own ? shelf_find(&self->list->shelf, own->name, path, err)
            : qs_image_search_mesh(self->list->shelf.search, self->model, item->mesh_index, beside, path, PATH_MAX,
                                   err))
        return true;
    if (err->code != QS_ERR_READ)
        return false;
    bool like_model = !own && find_like_model(self, path);
    *warned |= strcmp(qs_model_describe(self->model)->format, "gltf") == 0; /* by its reader */
    if (like_model && !*warned)
        report_warning("%s: no image was found for \"%s\"; using %s, which is named like the model", self->model_path,
                       mesh->material, path);
    else if (!*warned && (own || *mesh->material || *mesh->texture))
        report_warning("%s: %s; using %s (see --textures and --material)", self->model_path, err->message,
                       own ? "its material's colour alone" : "a neutral material");
    if (!like_model)
        *path = '\0';
    *warned = true;
    return true;
}

static bool find_all(const job *self, qs_error *err)
{
    mesh_images *list = self->list;
    qsort(list->items, list->count, sizeof *list->items, by_material);
    bool warned = false;
    for (mesh_image *item = list->items; item < list->items + list->count; item++) {
        char found[PATH_MAX] = "";
        const char *chosen = chosen_file(self, item->mesh->material);
        const qs_model_image *own = qs_model_get_image(self->model, (uint32_t)own_image(item->mesh));
        warned = warned && (own ? own_image(item[-1].mesh) == own_image(item->mesh) : by_material(item - 1, item) == 0);
        item->chosen = chosen != NULL;
        item->embedded = !chosen && own && own->data ? own : NULL;
        if (!chosen && !item->embedded && (own || !item->mesh->surface) && !find_file(self, item, found, &warned, err))
            return false;
        if ((chosen || *found) && !(item->path = strdup(chosen ? chosen : found)))
            return tool_out_of_memory(err);
    }
    qsort(list->items, list->count, sizeof *list->items, by_image);
    return true;
}

bool mesh_images_find(mesh_images *list, const qs_model *model, const char *model_path, const texture_options *options,
                      const qs_load_opts *load, qs_error *err)
{
    uint32_t mesh_count = qs_model_describe(model)->mesh_count;
    *list = (mesh_images){ .items = allocate_zeroed(mesh_count, sizeof *list->items, err) };
    if (!list->items || !shelf_open(&list->shelf, options->folders, model_path, load, err))
        return false;
    for (uint32_t i = 0; i < mesh_count; i++) {
        if (qs_model_mesh(model, i)->triangle_count)
            list->items[list->count++] = (mesh_image){ .mesh = qs_model_mesh(model, i), .mesh_index = i };
    }
    job self = { list, model, model_path, options };
    return check_choices(&self, err) && find_all(&self, err);
}

size_t mesh_images_sharing(const mesh_images *list, size_t first)
{
    size_t end = first + 1;
    while (end < list->count && by_image(&list->items[first], &list->items[end]) == 0)
        end++;
    return end - first;
}

void mesh_images_release(mesh_images *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].path);
    free(list->items);
    shelf_close(&list->shelf);
}

bool alpha_cuts_holes(const qs_image *image)
{
    bool solid = false, clear = false;
    for (size_t at = 3; at < (size_t)image->width * image->height * 4 && !(solid && clear); at += 4) {
        solid |= image->pixels[at] >= 128;
        clear |= image->pixels[at] < 128;
    }
    return solid && clear;
}
