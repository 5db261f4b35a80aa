/* Listing a tree. */
#include "qskinpack/listing.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/report.h"
#include "qskinpack/paths.h"

bool text_list_add(text_list *list, char *text)
{
    if (text && list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 4;
        char **items = realloc(list->items, capacity * sizeof *items);
        if (!items) {
            free(text);
            return false;
        }
        *list = (text_list){ items, list->count, capacity };
    }
    if (text)
        list->items[list->count++] = text;
    return text;
}

void text_list_release(text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

/* Names are sorted by bytes, so that no locale changes the order of the clips. */
static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Which list a path belongs in, or NULL. A dangling link is listed, so that its failure is reported. */
static text_list *list_for(listing *self, text_list *folders, const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return folders;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return NULL;
    bool is_model = has_extension(path, ".md5mesh") || is_gltf_name(path);
    bool is_clip = has_extension(path, ".md5anim") || has_extension(path, ".bvh");
    text_list *list = is_model ? &self->models : is_clip ? &self->clips : NULL;
    if (!list || stat(path, &status) != 0 || qs_path_is_under(path, self->tree) || qs_path_is_under(path, self->root))
        return list;
    qs_error err;
    tool_error(&err, QS_ERR_READ, path,
               "this is a link that leaves the tree; if you trust it, give --root a folder that holds both");
    self->failed(self->user, &err);
    return NULL;
}

static bool list_folder(listing *self, const char *folder, text_list *folders)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, by_name);
    if (count < 0) {
        qs_error err;
        tool_error(&err, QS_ERR_READ, folder, "cannot list the folder: %s", strerror(errno));
        self->failed(self->user, &err);
        return true;
    }
    bool done = true;
    for (int i = 0; i < count; i++) {
        char *path = done ? join_path(folder, entries[i]->d_name, SIZE_MAX, "") : NULL;
        text_list *list = path ? list_for(self, folders, path) : NULL;
        done = path && (!list || text_list_add(list, path));
        if (!list)
            free(path);
        free(entries[i]);
    }
    free(entries);
    return done;
}

bool listing_read(listing *self)
{
    text_list folders = { 0 };
    bool done = text_list_add(&folders, strdup(self->tree));
    for (size_t next = 0; done && next < folders.count; next++)
        done = list_folder(self, folders.items[next], &folders);
    text_list_release(&folders);
    return done;
}

void listing_release(listing *self)
{
    for (size_t i = 0; self->clips_of && i < self->models.count; i++)
        text_list_release(&self->clips_of[i]);
    free(self->clips_of);
    text_list_release(&self->models);
    text_list_release(&self->clips);
    text_list_release(&self->unmatched);
}
