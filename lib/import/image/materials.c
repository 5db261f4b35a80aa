/* From a mesh to its image, by way of the files in which games define their materials. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/image/search.h"
#include "import/text/text.h"
#include "runtime/model/model.h"

/* The search is bounded, because the folder may be a user's whole home. */
enum { DEEPEST_FOLDER = 4, MOST_FOLDERS = 4096 };

/* A file that cannot be read is a warning, since the image may yet be found by its name. */
static bool open_text(qs_image_search *search, const char *path)
{
    qs_loader *loader = &search->loader;
    if (qs_loader_open(loader, &(qs_source){ .path = path }) && qs_loader_decode_text(loader)) {
        for (char *at = loader->data, *end = at + loader->size;
             (at = memmem(at, (size_t)(end - at), QS_NO_BREAK_SPACE, 2));)
            memset(at, ' ', 2);
        return true;
    }
    if (search->error.code == QS_ERR_MEMORY)
        search->failed = true;
    else
        qs_loader_warn(loader, NULL, "%s; its materials are left out", search->error.message);
    return false;
}

static void close_text(qs_image_search *search)
{
    qs_loader_drop_input(&search->loader);
    search->loader.file = NULL;
}

static bool ends_in(const wchar_t *key, const wchar_t *ending)
{
    return wcslen(key) > wcslen(ending) && wcscmp(key + wcslen(key) - wcslen(ending), ending) == 0;
}

/* Reads the .mtr files down to `depth` below `path`, and all that are in a folder named "materials". The images of the
 * latter are relative to the game's folder, which is the one above "materials" and the first `game_length` bytes of
 * `path`. The others' images are relative to their own folder. */
static void read_mtr_files(qs_image_search *search, const qs_search_folder *folder, char path[PATH_MAX], int depth,
                           size_t game_length)
{
    qs_listing *listing = qs_search_list(search, path);
    size_t length = strlen(path), given = strlen(folder->given);
    for (size_t i = 0; listing && i < listing->entries.count && !search->failed; i++, path[length] = '\0') {
        const qs_keyed *entry = &listing->entries.items[i];
        if (*entry->text == '.' || !qs_path_extend(path, entry->text, strlen(entry->text)))
            continue;
        if (!game_length && wcscmp(entry->key, L"materials") == 0) {
            if (qs_search_may_use(search, folder, path, false))
                read_mtr_files(search, folder, path, DEEPEST_FOLDER, length);
        } else if (entry->is_folder) {
            if (depth > 0 && (game_length || search->listing_count < MOST_FOLDERS))
                read_mtr_files(search, folder, path, depth - 1, game_length);
        } else if (!listing->materials_read && ends_in(entry->key, L".mtr")) {
            char base[PATH_MAX];
            snprintf(base, sizeof base, "%.*s", (int)((game_length ? game_length : length) - given), path + given);
            if (qs_search_may_use(search, folder, path, true) && open_text(search, path))
                qs_read_materials(search, base);
            close_text(search);
        }
    }
    if (listing)
        listing->materials_read = true;
}

/* The game drops a material's extension, as in shader "models/imp.tga". */
static const char *defined_image(qs_image_search *search, const char *material, int depth)
{
    bool met_outside = search->met_outside; /* an .mtr file outside the folders is no image of this mesh */
    for (; search->depths_read <= depth; search->depths_read++) {
        for (size_t i = 0; i < search->folder_count; i++) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s", search->folders[i].given);
            read_mtr_files(search, &search->folders[i], path, search->depths_read, 0);
        }
        qs_key_table_sort(&search->materials);
    }
    search->met_outside = met_outside;
    qs_key key;
    qs_search_fold(search, material, strlen(material), key);
    const qs_keyed *found = qs_key_table_find(&search->materials, key);
    wchar_t *dot = wcsrchr(key, '.');
    if (!found && dot && !wcschr(dot, '/')) {
        *dot = 0;
        found = qs_key_table_find(&search->materials, key);
    }
    return found ? found->text : NULL;
}

static void read_skins(qs_image_search *search, const char *model_path)
{
    char beside[PATH_MAX], real[PATH_MAX];
    const char *slash = strrchr(model_path, '/');
    search->skins.count = 0;
    search->skins_model = qs_keep_text(&search->loader, model_path, strlen(model_path));
    search->failed |= !search->skins_model;
    snprintf(beside, sizeof beside, "%.*s", slash ? (int)(slash + 1 - model_path) : 1, slash ? model_path : ".");
    const qs_listing *listing = realpath(beside, real) ? qs_search_list(search, beside) : NULL;
    const qs_keyed *config = listing ? qs_key_table_find(&listing->entries, L"md5.cfg") : NULL;
    if (config && qs_path_extend(beside, config->text, strlen(config->text)) &&
        qs_search_may_use(search, &(qs_search_folder){ .real = real }, beside, true) && open_text(search, beside))
        qs_read_cube_config(search, real, model_path);
    close_text(search);
    qs_key_table_sort(&search->skins);
}

static const char *skin_of(qs_image_search *search, const qs_mesh_data *mesh, const char *model_path)
{
    if (!search->skins_model || strcmp(search->skins_model, model_path) != 0)
        read_skins(search, model_path);
    const char *const names[] = { "*", mesh->label ? mesh->label : mesh->info.name, mesh->info.material };
    const qs_keyed *latest = NULL;
    for (size_t i = 0; i < QS_COUNT(names); i++) {
        qs_key key;
        qs_search_fold(search, names[i], strlen(names[i]), key);
        const qs_keyed *skin = qs_key_table_find(&search->skins, key);
        latest = skin && (!latest || skin->order < latest->order) ? skin : latest;
    }
    return latest ? latest->text : NULL;
}

/* Keeps the first name that was tried, for the error. */
static bool try_image(qs_image_search *search, const char *name, const char **first, char found[PATH_MAX])
{
    if (!name || !*name)
        return false;
    *first = **first ? *first : name;
    return qs_search_find(search, name, found);
}

bool qs_image_search_mesh(qs_image_search *search, const qs_model *model, uint32_t mesh_index, const char *model_path,
                          char *path, size_t capacity, qs_error *err)
{
    if (mesh_index >= model->info.mesh_count || !path)
        return qs_fail(err, QS_ERR_ARGUMENT, "finding an image needs a mesh of the model and room for its path");
    const qs_mesh_data *mesh = &model->meshes[mesh_index];
    const char *material = mesh->info.material, *wanted = "";
    char found[PATH_MAX];
    /* Deeper folders are listed only for a material that nothing else explains. */
    bool ok = (model_path && try_image(search, skin_of(search, mesh, model_path), &wanted, found)) ||
              try_image(search, mesh->info.texture, &wanted, found) ||
              (*material && (try_image(search, defined_image(search, material, 0), &wanted, found) ||
                             try_image(search, material, &wanted, found) ||
                             try_image(search, defined_image(search, material, DEEPEST_FOLDER), &wanted, found)));
    return qs_search_answer(search, wanted, ok ? found : NULL, path, capacity, err);
}
