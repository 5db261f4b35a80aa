/* An image search's memory: tables of names that ignore case, and one such table for each folder. */
#include <dirent.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <wctype.h>

#include "import/image/search.h"
#include "import/text/utf8.h"

typedef struct folding {
    locale_t unicode;
    wchar_t *key;
    size_t used;
} folding;

static void fold(void *user, qs_character c)
{
    folding *to = user;
    uint32_t code = c.code == '\\' ? '/' : c.code >= 'A' && c.code <= 'Z' ? c.code + ('a' - 'A') : c.code;
    if (to->used <= NAME_MAX)
        to->key[to->used++] = (wchar_t)(code >= 0x80 && to->unicode ? towlower_l(code, to->unicode) : code);
}

void qs_search_fold(const qs_image_search *search, const char *text, size_t length, qs_key key)
{
    folding to = { search->unicode, key, 0 };
    qs_utf8_each(text, length < sizeof(qs_key) ? length : sizeof(qs_key), fold, &to);
    key[to.used] = 0;
}

static void *keep(qs_image_search *search, const void *data, size_t size, size_t room)
{
    void *copy = search->failed ? NULL : qs_keep_raw(&search->loader, room, 1);
    search->failed = !copy;
    return copy && size ? memcpy(copy, data, size) : copy;
}

qs_keyed *qs_key_table_add(qs_image_search *search, qs_key_table *table, const wchar_t *key, const char *text)
{
    if (table->count == table->capacity) {
        size_t capacity = 2 * table->capacity + 8;
        qs_keyed *items = keep(search, table->items, table->count * sizeof *items, capacity * sizeof *items);
        if (!items)
            return NULL;
        *table = (qs_key_table){ items, table->count, capacity };
    }
    size_t key_size = (wcslen(key) + 1) * sizeof *key, text_size = strlen(text) + 1;
    qs_keyed *item = &table->items[table->count];
    *item = (qs_keyed){ .key = keep(search, key, key_size, key_size) };
    item->text = keep(search, text, text_size, text_size);
    table->count += !search->failed;
    return search->failed ? NULL : item;
}

static int by_key(const void *left, const void *right)
{
    const qs_keyed *a = left, *b = right;
    int order = wcscmp(a->key, b->key);
    return order ? order : a->order != b->order ? (a->order < b->order ? -1 : 1) : strcmp(a->text, b->text);
}

void qs_key_table_sort(qs_key_table *table)
{
    if (table->count)
        qsort(table->items, table->count, sizeof *table->items, by_key);
}

const qs_keyed *qs_key_table_find(const qs_key_table *table, const wchar_t *key)
{
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (wcscmp(table->items[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < table->count && wcscmp(table->items[low].key, key) == 0 ? &table->items[low] : NULL;
}

static int by_identity(const void *left, const void *right)
{
    const qs_listing *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

static bool is_folder(DIR *folder, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
}

static void read_entries(qs_image_search *search, const char *path, qs_key_table *entries)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; !search->failed && (entry = readdir(folder));) {
        qs_key key;
        qs_search_fold(search, entry->d_name, strlen(entry->d_name), key);
        qs_keyed *item = qs_key_table_add(search, entries, key, entry->d_name);
        if (item)
            item->is_folder = is_folder(folder, entry);
    }
    closedir(folder);
    qs_key_table_sort(entries);
}

qs_listing *qs_search_list(qs_image_search *search, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    qs_listing wanted = { .device = status.st_dev, .inode = status.st_ino };
    qs_listing **known = tfind(&wanted, &search->listings, by_identity);
    if (known)
        return *known;
    read_entries(search, path, &wanted.entries);
    search->listing_count++;
    qs_listing *listing = keep(search, &wanted, sizeof wanted, sizeof wanted);
    if (listing && !tsearch(listing, &search->listings, by_identity))
        search->failed = !qs_fail(&search->error, QS_ERR_MEMORY, "out of memory");
    return search->failed ? NULL : listing;
}

static bool keep_folders(qs_image_search *search, const char *const *folders, size_t count)
{
    search->folders = qs_keep(&search->loader, count, sizeof *search->folders);
    search->failed = !search->folders;
    const char *root = search->loader.opts.root;
    search->root = root ? keep(search, root, strlen(root) + 1, strlen(root) + 1) : NULL;
    for (size_t i = 0; i < count && !search->failed; i++) {
        char real[PATH_MAX];
        const char *given = *folders[i] ? folders[i] : ".";
        if (strlen(given) >= PATH_MAX || !realpath(given, real))
            continue;
        qs_search_folder *folder = &search->folders[search->folder_count++];
        folder->given = keep(search, given, strlen(given) + 1, strlen(given) + 1);
        folder->real = keep(search, real, strlen(real) + 1, strlen(real) + 1);
    }
    return !search->failed;
}

qs_image_search *qs_image_search_create(const char *const *folders, size_t folder_count, const qs_load_opts *opts,
                                        qs_error *err)
{
    qs_loader checked;
    if (folder_count && !folders) {
        qs_error_set(err, QS_ERR_ARGUMENT, "an image search needs its folders");
        return NULL;
    }
    if (!qs_loader_begin(&checked, opts, err))
        return NULL;
    qs_arena home = { .allocator = checked.opts.allocator };
    qs_image_search *search = qs_arena_zalloc(&home, 1, sizeof *search, err);
    if (!search)
        return NULL;
    search->home = home;
    search->unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (qs_loader_begin(&search->loader, opts, &search->error) && keep_folders(search, folders, folder_count))
        return search;
    if (err)
        *err = search->error;
    qs_image_search_free(search);
    return NULL;
}

static void leave_to_arena(void *listing)
{
    (void)listing;
}

void qs_image_search_free(qs_image_search *search)
{
    if (!search)
        return;
    if (search->unicode)
        freelocale(search->unicode);
    tdestroy(search->listings, leave_to_arena);
    qs_loader_abandon(&search->loader);
    qs_arena home = search->home;
    qs_arena_release(&home);
}
