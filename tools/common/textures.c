#include "common/textures.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/allocate.h"
#include "common/images.h"

#define AT(field) offsetof(texture_options, field)

static const cli_option rows[] = {
    { "textures", CLI_INPUT, AT(folders), "DIR", "look here for images, before the model's folder", .repeats = true },
    { "material", CLI_TEXT, AT(materials), "[NAME=]FILE", "the image of one material, or of all the others",
      .repeats = true },
    { "opaque", CLI_FLAG, AT(opaque), .help = "ignore the textures' alpha, which otherwise cuts holes" },
    { 0 },
};

const cli_group textures_group = { .title = "Textures", .options = rows };

/* One for each mesh that draws anything. */
typedef struct use {
    const qs_mesh *mesh;
    uint32_t mesh_index;
    char *path;  /* of its image, or NULL */
    bool chosen; /* by the user */
} use;

typedef struct job {
    texture_set *set;
    const char *model_path;
    const texture_options *options;
    image_shelf shelf;
    use *uses;
    size_t use_count;
} job;

static int by_material(const void *first, const void *second)
{
    const qs_mesh *a = ((const use *)first)->mesh, *b = ((const use *)second)->mesh;
    int order = strcmp(a->material, b->material);
    return order ? order : strcmp(a->texture, b->texture);
}

static int by_path(const void *first, const void *second)
{
    const char *a = ((const use *)first)->path, *b = ((const use *)second)->path;
    return strcmp(a ? a : "", b ? b : "");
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
        for (size_t u = 0; u < self->use_count && !fits; u++)
            fits = file_for(choice, self->uses[u].mesh->material);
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
static bool find_like_model(const job *self, const qs_mesh *mesh, char path[PATH_MAX])
{
    const char *name = file_name_of(self->model_path), *dot = strrchr(name, '.');
    if (!dot || by_material(self->uses, self->uses + self->use_count - 1) != 0)
        return false;
    char image_name[PATH_MAX];
    snprintf(image_name, sizeof image_name, "%.*s.png", (int)(dot - name), name);
    if (!shelf_find(&self->shelf, image_name, path, NULL))
        return false;
    report_warning("%s: no image was found for \"%s\"; using %s, which is named like the model", self->model_path,
                   mesh->material, path);
    return true;
}

static bool find_image(const job *self, const qs_mesh *mesh, char path[PATH_MAX])
{
    qs_error missing;
    const char *name = *mesh->texture ? mesh->texture : mesh->material;
    if (shelf_find(&self->shelf, name, path, &missing) ||
        (*mesh->texture && shelf_find(&self->shelf, mesh->material, path, NULL)) || find_like_model(self, mesh, path))
        return true;
    if (*name)
        report_warning("%s: %s; using a neutral material (see --textures and --material)", self->model_path,
                       missing.message);
    return false;
}

static bool find_paths(job *self, qs_error *err)
{
    qsort(self->uses, self->use_count, sizeof *self->uses, by_material);
    char found[PATH_MAX];
    const char *chosen = NULL, *path = NULL;
    for (use *next = self->uses; next < self->uses + self->use_count; next++) {
        if (next == self->uses || by_material(next - 1, next) != 0) {
            chosen = chosen_file(self, next->mesh->material);
            path = chosen ? chosen : find_image(self, next->mesh, found) ? found : NULL;
        }
        next->chosen = chosen != NULL;
        next->path = path ? strdup(path) : NULL;
        if (path && !next->path)
            return tool_out_of_memory(err);
    }
    return true;
}

/* An alpha that would cut everything away holds something else, such as gloss. */
static void settle_alpha(qs_image *image, bool opaque)
{
    size_t size = (size_t)image->width * image->height * 4;
    for (size_t at = 3; at < size && !opaque; at += 4) {
        if (image->pixels[at] >= 128)
            return;
    }
    for (size_t at = 3; at < size; at += 4)
        image->pixels[at] = 255;
}

static bool load_one(job *self, size_t first, size_t mesh_count, qs_error *err)
{
    qs_image *image = shelf_load(&self->shelf, self->uses[first].path, err);
    if (!image)
        return !self->uses[first].chosen && warn_and_go_on(err, "using a neutral material");
    settle_alpha(image, self->options->opaque);
    self->set->textures[self->set->count++] = (struct texture){ image, self->set->mesh_indices + first, mesh_count };
    return true;
}

static bool load_all(job *self, qs_error *err)
{
    qsort(self->uses, self->use_count, sizeof *self->uses, by_path);
    for (size_t first = 0, i = 0; i < self->use_count; i++) {
        self->set->mesh_indices[i] = self->uses[i].mesh_index;
        if (i + 1 < self->use_count && by_path(&self->uses[i], &self->uses[i + 1]) == 0)
            continue;
        if (self->uses[i].path && !load_one(self, first, i + 1 - first, err))
            return false;
        first = i + 1;
    }
    return true;
}

bool textures_load(texture_set *set, const qs_model *model, const char *model_path, const texture_options *options,
                   const qs_load_opts *load, qs_error *err)
{
    uint32_t mesh_count = qs_model_describe(model)->mesh_count;
    *set = (texture_set){ .textures = allocate_zeroed(mesh_count, sizeof *set->textures, err),
                          .mesh_indices = allocate_zeroed(mesh_count, sizeof *set->mesh_indices, err) };
    job self = { set, model_path, options, .uses = allocate_zeroed(mesh_count, sizeof *self.uses, err) };
    bool ok = set->textures && set->mesh_indices && self.uses &&
              shelf_open(&self.shelf, options->folders, model_path, load, err);
    for (uint32_t i = 0; ok && i < mesh_count; i++) {
        if (qs_model_mesh(model, i)->triangle_count)
            self.uses[self.use_count++] = (use){ .mesh = qs_model_mesh(model, i), .mesh_index = i };
    }
    ok = ok && check_choices(&self, err) && find_paths(&self, err) && load_all(&self, err);
    for (size_t i = 0; i < self.use_count; i++)
        free(self.uses[i].path);
    shelf_close(&self.shelf);
    free(self.uses);
    return ok;
}

bool textures_upload(texture_set *set, qs_gl_renderer *renderer, qs_error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < set->count; i++) {
        const struct texture *texture = &set->textures[i];
        ok = qs_gl_renderer_set_texture(renderer, texture->meshes, texture->mesh_count, texture->image, err);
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
