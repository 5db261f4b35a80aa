/* From a name inside a file to an image under the user's folders. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "import/image/search.h"
#include "import/text/c_locale.h"

enum { MAX_PARTS = 16 };

/* Both lists are in order of preference. Games name a material, and call its colour image after it with a suffix:
 * Quake's is that of the first frame of the first skin. */
static const char *const EXTENSIONS[] = { ".png", ".tga", ".jpg", ".jpeg", ".webp" };
static const char *const SUFFIXES[] = { "", "_d", "_diffuse", "_00_00" };

typedef struct span {
    const char *text;
    size_t length;
} span;

/* Keeps the end of a name, split at slashes. Returns how many parts that has. `ups` counts the ".." before them. */
static size_t split(const char *name, span parts[MAX_PARTS], size_t *ups)
{
    size_t count = 0;
    while (*name) {
        span part = { name, strcspn(name, "/\\:") };
        name += part.length + (name[part.length] != 0);
        if (part.length == 2 && memcmp(part.text, "..", 2) == 0) {
            *ups += count == 0;
            count -= count > 0;
        } else if (part.length > 1 || (part.length && *part.text != '.')) {
            if (count == MAX_PARTS)
                memmove(parts, parts + 1, --count * sizeof part);
            parts[count++] = part;
        }
    }
    return count;
}

bool qs_path_extend(char path[PATH_MAX], const char *name, size_t length)
{
    size_t used = strlen(path);
    if (used + length + 2 > PATH_MAX)
        return false;
    snprintf(path + used, PATH_MAX - used, "%s%.*s", path[used - 1] == '/' ? "" : "/", (int)length, name);
    return true;
}

bool qs_search_may_use(qs_image_search *search, const qs_search_folder *folder, const char *path, bool is_file)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (!qs_path_is_under(path, folder->real) && !qs_path_is_under(path, search->root)) {
        search->met_outside = true;
        return false;
    }
    return is_file ? S_ISREG(status.st_mode) : S_ISDIR(status.st_mode);
}

typedef struct step {
    qs_image_search *search;
    const qs_search_folder *folder;
    char *path;
    bool is_file;
    const qs_listing *listing;
} step;

static bool try_entry(const step *at, const char *name)
{
    size_t length = strlen(at->path);
    if (qs_path_extend(at->path, name, strlen(name)) &&
        qs_search_may_use(at->search, at->folder, at->path, at->is_file))
        return true;
    at->path[length] = '\0';
    return false;
}

/* Tries a name in its own spelling, and then in any letter case. If the first name tried exists, the folder is never
 * listed. */
static bool try_name(step *at, span stem, const char *suffix, const char *extension)
{
    char name[2 * NAME_MAX + 32];
    qs_key key;
    size_t length = (size_t)snprintf(name, sizeof name, "%.*s%s%s", (int)stem.length, stem.text, suffix, extension);
    if (!at->listing && try_entry(at, name))
        return true;
    at->listing = at->listing ? at->listing : qs_search_list(at->search, at->path);
    qs_search_fold(at->search, name, length, key);
    const qs_keyed *first = at->listing ? qs_key_table_find(&at->listing->entries, key) : NULL;
    if (!first)
        return false;
    if (try_entry(at, name))
        return true;
    const qs_keyed *end = at->listing->entries.items + at->listing->entries.count;
    for (const qs_keyed *entry = first; entry < end && wcscmp(entry->key, key) == 0; entry++)
        if (try_entry(at, entry->text))
            return true;
    return false;
}

static bool try_endings(step *at, span stem)
{
    for (size_t s = 0; s < QS_COUNT(SUFFIXES); s++)
        for (size_t e = 0; e < QS_COUNT(EXTENSIONS); e++)
            if (try_name(at, stem, SUFFIXES[s], EXTENSIONS[e]))
                return true;
    return false;
}

static bool is_image_extension(const char *text, size_t length)
{
    for (size_t e = 0; e < QS_COUNT(EXTENSIONS); e++)
        if (length == strlen(EXTENSIONS[e]) && strncasecmp_l(text, EXTENSIONS[e], length, qs_c_locale()) == 0)
            return true;
    return false;
}

/* Extends `path` with its entry that best fits a part of a name. */
static bool descend(qs_image_search *search, const qs_search_folder *folder, char path[PATH_MAX], const char *part,
                    size_t length, bool is_file)
{
    step at = { search, folder, path, is_file, NULL };
    span whole = { part, length };
    if (length > 2 * NAME_MAX)
        return false;
    if (!is_file)
        return try_name(&at, whole, "", "");
    /* skin.png is of more use than the skin.dds that was asked for, so a name of another kind comes last. */
    const char *dot = memrchr(part, '.', length);
    bool is_image = dot && is_image_extension(dot, (size_t)(part + length - dot));
    return (is_image && try_name(&at, whole, "", "")) || try_endings(&at, whole) ||
           (dot && try_endings(&at, (span){ part, (size_t)(dot - part) })) || try_name(&at, whole, "", "");
}

/* Follows the parts from each folder in turn, after going up from it `ups` times. */
static bool follow(qs_image_search *search, const span *parts, size_t count, size_t ups, char path[PATH_MAX])
{
    for (const qs_search_folder *folder = search->folders; folder < search->folders + search->folder_count; folder++) {
        snprintf(path, PATH_MAX, "%s", folder->given);
        size_t climbed = 0, i = 0;
        while (climbed < ups && qs_path_extend(path, "..", 2))
            climbed++;
        while (climbed == ups && i < count &&
               descend(search, folder, path, parts[i].text, parts[i].length, i + 1 == count))
            i++;
        if (i == count)
            return true;
    }
    return false;
}

bool qs_search_find(qs_image_search *search, const char *name, char path[PATH_MAX])
{
    span parts[MAX_PARTS];
    size_t ups = 0, count = split(name, parts, &ups);
    if (ups && count && follow(search, parts, count, ups, path))
        return true;
    for (size_t first = 0; first < count; first++)
        if (follow(search, parts + first, count - first, 0, path))
            return true;
    return false;
}

bool qs_search_answer(qs_image_search *search, const char *name, const char *found, char *path, size_t capacity,
                      qs_error *err)
{
    bool met_outside = search->met_outside;
    search->met_outside = false;
    if (search->failed)
        return qs_fail(err, search->error.code, "%s", search->error.message);
    if (!found && met_outside)
        return qs_fail(err, QS_ERR_READ, "the image \"%.500s\" " QS_OUTSIDE, name);
    if (!found)
        return qs_fail(err, QS_ERR_READ, "no PNG, TGA, JPEG or WebP image was found for \"%s\"", name);
    if (strlen(found) >= capacity)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no room for the path of the image \"%s\"", name);
    memcpy(path, found, strlen(found) + 1);
    return true;
}

bool qs_image_search_name(qs_image_search *search, const char *name, char *path, size_t capacity, qs_error *err)
{
    if (!name || !path)
        return qs_fail(err, QS_ERR_ARGUMENT, "finding an image needs a name and room for its path");
    char found[PATH_MAX];
    return qs_search_answer(search, name, qs_search_find(search, name, found) ? found : NULL, path, capacity, err);
}

bool qs_image_find(const char *name, const char *const *folders, size_t folder_count, char *path, size_t capacity,
                   qs_error *err)
{
    qs_image_search *search = qs_image_search_create(folders, folder_count, NULL, err);
    bool found = search && qs_image_search_name(search, name, path, capacity, err);
    qs_image_search_free(search);
    return found;
}
