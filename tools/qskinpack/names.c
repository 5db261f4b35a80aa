#include "qskinpack/names.h"

#include <stdlib.h>
#include <string.h>

#include "common/report.h"
#include "qskinpack/paths.h"

/* The list is sorted within a folder, so all that share a stem are adjacent. */
size_t packed_name_length(const text_list *models, size_t index, qs_error *err)
{
    const char *model = models->items[index];
    size_t length = stem_length(model), first = index;
    while (first > 0 && strncmp(models->items[first - 1], model, length + 1) == 0)
        first--;
    for (size_t i = first; i < models->count && strncmp(models->items[i], model, length + 1) == 0; i++) {
        const char *other = models->items[i];
        if (i == index || stem_length(other) != length)
            continue;
        if (is_gltf_name(model))
            return strlen(model);
        if (i < index && !is_gltf_name(other))
            return tool_fail(err, QS_ERR_ARGUMENT, model, "it would be packed to the same file as %s; rename one",
                             other);
    }
    return length;
}

static int compare_stems(const char *a, const char *b)
{
    a += folder_length(a);
    b += folder_length(b);
    size_t length = stem_length(a);
    return length != stem_length(b) ? (length < stem_length(b) ? -1 : 1) : strncmp(a, b, length);
}

static int by_stem(const void *left, const void *right)
{
    const char *a = (*(qs_source *const *)left)->path, *b = (*(qs_source *const *)right)->path;
    int order = compare_stems(a, b);
    return order ? order : strcmp(a, b);
}

/* `group` is sorted by path. Two in one folder differ only in their extensions, and keep those. */
static bool name_by_paths(qs_source **group, size_t count, text_list *names)
{
    size_t shared = shared_folder_length(group[0]->path, group[count - 1]->path);
    for (size_t i = 0; i < count; i++) {
        const char *path = group[i]->path;
        size_t length = stem_length(path);
        if (i > 0 && strncmp(group[i - 1]->path, path, length + 1) == 0)
            length = strlen(path);
        if (!text_list_add(names, strndup(path + shared, length - shared)))
            return false;
        char *name = names->items[names->count - 1];
        for (char *slash = name; (slash = strchr(slash, '/'));)
            *slash = '-';
        group[i]->name = name;
        report_warning("%s: another clip file has its name, so it is read as \"%s\"", path, group[i]->name);
    }
    return true;
}

bool tell_clips_apart(qs_source *clips, size_t count, text_list *names)
{
    qs_source **sorted = calloc(count + 1, sizeof(qs_source *));
    bool done = sorted;
    for (size_t i = 0; done && i < count; i++)
        sorted[i] = &clips[i];
    if (done)
        qsort(sorted, count, sizeof(qs_source *), by_stem);
    for (size_t first = 0, end = 1; done && first < count; first = end++) {
        while (end < count && compare_stems(sorted[first]->path, sorted[end]->path) == 0)
            end++;
        done = end - first == 1 || name_by_paths(sorted + first, end - first, names);
    }
    free(sorted);
    return done;
}
