/* From a name inside a file to an image under the user's folders. */
#include <dirent.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <wctype.h>

#include "base/error.h"
#include "qskin/image.h"

enum { MAX_PARTS = 16, NO_MATCH = INT_MAX };

/* Best first. Games name a material, and call its colour image after it with a suffix. */
static const char *const extensions[] = { ".png", ".tga", ".jpg", ".jpeg" };
static const char *const suffixes[] = { "", "_d", "_diffuse" };

typedef struct span {
    const char *text;
    size_t length;
} span;

typedef struct search {
    span parts[MAX_PARTS]; /* the end of the name, split at slashes */
    size_t part_count;
    locale_t unicode; /* may be null: only ASCII is then folded */
    bool met_link;    /* a match was passed over, as it leads outside */
} search;

static span span_of(const char *text)
{
    return (span){ text, strlen(text) };
}

static bool is_same(span a, span b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static void split(search *self, const char *name)
{
    while (*name) {
        span part = { name, strcspn(name, "/\\:") };
        name += part.length + (name[part.length] != 0);
        if (is_same(part, span_of(".."))) {
            self->part_count = 0;
        } else if (part.length && !is_same(part, span_of("."))) {
            if (self->part_count == MAX_PARTS)
                memmove(self->parts, self->parts + 1, --self->part_count * sizeof part);
            self->parts[self->part_count++] = part;
        }
    }
}

/* Takes one character off the front, in lower case. A byte that is not UTF-8 counts as Latin-1. */
static uint32_t take_folded(const search *self, span *text)
{
    const uint8_t *at = (const uint8_t *)text->text;
    size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : at[0] >= 0xc2 ? 2 : 1, used = 1;
    uint32_t code = at[0] & (0xffu >> (length + 1));
    for (; used < length && used < text->length && (at[used] & 0xc0) == 0x80; used++)
        code = code << 6 | (at[used] & 0x3fu);
    if (length == 1 || used < length) {
        code = at[0];
        used = 1;
    }
    text->text += used;
    text->length -= used;
    if (code < 0x80)
        return code >= 'A' && code <= 'Z' ? code + ('a' - 'A') : code;
    return self->unicode ? (uint32_t)towlower_l(code, self->unicode) : code;
}

/* Takes `start` off the front of `text` if it is there, in any case. */
static bool take_start(const search *self, span *text, span start)
{
    span rest = *text;
    while (start.length) {
        if (!rest.length || take_folded(self, &rest) != take_folded(self, &start))
            return false;
    }
    *text = rest;
    return true;
}

static bool is_alike(const search *self, span a, span b)
{
    return take_start(self, &a, b) && !a.length;
}

static int rank_ending(const search *self, span entry, span stem)
{
    if (!take_start(self, &entry, stem))
        return NO_MATCH;
    for (size_t s = 0; s < QS_COUNT(suffixes); s++) {
        span rest = entry;
        if (!take_start(self, &rest, span_of(suffixes[s])))
            continue;
        for (size_t e = 0; e < QS_COUNT(extensions); e++) {
            if (is_alike(self, rest, span_of(extensions[e])))
                return (int)(s * QS_COUNT(extensions) + e);
        }
    }
    return NO_MATCH;
}

/* How well a folder's entry fits a part of the name: lower is better. */
static int rank(const search *self, span entry, span part, bool is_file)
{
    enum { ENDINGS = QS_COUNT(suffixes) * QS_COUNT(extensions) };
    enum { SAME, ALIKE, ADDED, REPLACED = ADDED + ENDINGS, OTHER_KIND = REPLACED + ENDINGS };
    const char *dot = memrchr(part.text, '.', part.length);
    int replaced = is_file && dot ? rank_ending(self, entry, (span){ part.text, (size_t)(dot - part.text) }) : NO_MATCH;
    /* skin.png is of more use than the skin.dds that was asked for. */
    if (is_alike(self, entry, part))
        return (is_same(entry, part) ? SAME : ALIKE) + (is_file && replaced == NO_MATCH ? OTHER_KIND : 0);
    int added = is_file ? rank_ending(self, entry, part) : NO_MATCH;
    return added != NO_MATCH ? ADDED + added : replaced != NO_MATCH ? REPLACED + replaced : NO_MATCH;
}

/* Whether a path is of the wanted kind and, with every link followed, under `root`. */
static bool is_usable(search *self, const char *root, const char *path, bool is_file)
{
    char real[PATH_MAX];
    struct stat status;
    if (!realpath(path, real))
        return false;
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(real, root, length) != 0 || (real[length] != '/' && real[length] != 0)) {
        self->met_link = true;
        return false;
    }
    return stat(real, &status) == 0 && (is_file ? S_ISREG(status.st_mode) : S_ISDIR(status.st_mode));
}

/* Extends `path` with its entry that best fits `part`. Ties go by name, so the folder's order does not matter. */
static bool descend(search *self, const char *root, char path[PATH_MAX], span part, bool is_file)
{
    char best[PATH_MAX] = "", candidate[PATH_MAX];
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    /* Where the best possible entry exists, a large folder need not be listed again for each of its images. */
    const char *ending = rank(self, part, part, is_file) == 0 ? "" : extensions[0];
    if (part.length <= NAME_MAX &&
        snprintf(candidate, sizeof candidate, "%s%s%.*s%s", path, slash, (int)part.length, part.text, ending) <
            (int)sizeof candidate &&
        is_usable(self, root, candidate, is_file)) {
        memcpy(path, candidate, strlen(candidate) + 1);
        return true;
    }
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    int best_rank = NO_MATCH;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int entry_rank = rank(self, span_of(entry->d_name), part, is_file);
        if (entry_rank == NO_MATCH || entry_rank > best_rank ||
            snprintf(candidate, sizeof candidate, "%s%s%s", path, slash, entry->d_name) >= (int)sizeof candidate)
            continue;
        if ((entry_rank < best_rank || strcmp(candidate, best) < 0) && is_usable(self, root, candidate, is_file)) {
            best_rank = entry_rank;
            memcpy(best, candidate, sizeof best);
        }
    }
    closedir(folder);
    memcpy(path, best, sizeof best);
    return best_rank != NO_MATCH;
}

static bool find_tail(search *self, const char *folder, size_t first_part, char path[PATH_MAX])
{
    char root[PATH_MAX];
    if (snprintf(path, PATH_MAX, "%s", *folder ? folder : ".") >= PATH_MAX || !realpath(path, root))
        return false;
    for (size_t i = first_part; i < self->part_count; i++) {
        if (!descend(self, root, path, self->parts[i], i + 1 == self->part_count))
            return false;
    }
    return true;
}

bool qs_image_find(const char *name, const char *const *folders, size_t folder_count, char *path, size_t capacity,
                   qs_error *err)
{
    if (!name || !path || (folder_count && !folders))
        return qs_fail(err, QS_ERR_ARGUMENT, "finding an image needs a name, folders and room for its path");
    search self = { .unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0) };
    split(&self, name);
    char found[PATH_MAX];
    bool ok = false;
    for (size_t first = 0; first < self.part_count && !ok; first++) {
        for (size_t i = 0; i < folder_count && !ok; i++)
            ok = find_tail(&self, folders[i], first, found);
    }
    if (self.unicode)
        freelocale(self.unicode);

    if (!ok && self.met_link)
        return qs_fail(err, QS_ERR_READ, "the image \"%s\" is behind a link that leaves the folders given", name);
    if (!ok)
        return qs_fail(err, QS_ERR_READ, "no PNG, TGA or JPEG image was found for \"%s\"", name);
    if (strlen(found) >= capacity)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no room for the path of the image \"%s\"", name);
    memcpy(path, found, strlen(found) + 1);
    return true;
}
