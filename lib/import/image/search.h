/* The inside of an image search: what it has learnt of the user's folders, and the readers that add to that. */
#ifndef QS_IMPORT_IMAGE_SEARCH_H
#define QS_IMPORT_IMAGE_SEARCH_H

#include <limits.h>
#include <locale.h>
#include <wchar.h>

#include "qskin/image.h"
#include "runtime/base/loader.h"

/* Ends a sentence about a file that a model names. */
#define QS_OUTSIDE                                                                                                     \
    "lies outside the model's folder; if you trust the model, give --root (in C, `root`) a folder that holds both"

/* A name in lower case, with forward slashes. No file has a longer one, and a longer material is cut to fit. */
typedef wchar_t qs_key[NAME_MAX + 32];

typedef struct qs_keyed {
    const wchar_t *key;
    const char *text;
    int32_t order; /* sorts items with the same key, before their texts do */
    bool is_folder;
} qs_keyed;

/* Add, sort, then look up. Sorted rather than hashed, so that no choice of names makes it slow. */
typedef struct qs_key_table {
    qs_keyed *items;
    size_t count, capacity;
} qs_key_table;

typedef struct qs_listing {
    uint64_t device, inode;
    qs_key_table entries; /* each one's text is its name */
    bool materials_read;
} qs_listing;

typedef struct qs_search_folder {
    const char *given, *real;
} qs_search_folder;

struct qs_image_search {
    qs_loader loader; /* its result holds all that is learnt */
    qs_error error;
    bool failed; /* memory ran out, as `error` says; it is never cleared */
    qs_arena home;
    qs_search_folder *folders; /* those that exist */
    size_t folder_count;
    const char *root; /* the options' further folder that links and ".." may lead into; or NULL */
    locale_t unicode; /* may be null: only ASCII is then folded */
    void *listings;   /* a tsearch tree */
    size_t listing_count;
    bool met_outside; /* a match was passed over, as it leads outside */

    qs_key_table materials; /* each one's text is its image */
    int depths_read;        /* .mtr files have been read in folders less deep than this */
    qs_key_table skins;     /* each mesh's image from md5.cfg, the latest line first */
    const char *skins_model;
};

/* Makes a key of a text. A byte that is not UTF-8 counts as Latin-1. */
void qs_search_fold(const qs_image_search *search, const char *text, size_t length, qs_key key);
/* Copies the key and the text. */
qs_keyed *qs_key_table_add(qs_image_search *search, qs_key_table *table, const wchar_t *key, const char *text);
void qs_key_table_sort(qs_key_table *table);
/* The first with that key, or NULL. */
const qs_keyed *qs_key_table_find(const qs_key_table *table, const wchar_t *key);

/* Reads a folder the first time that it is asked for, by any path. NULL if it is not there. */
qs_listing *qs_search_list(qs_image_search *search, const char *path);
/* Appends a slash and a name, if they fit. */
bool qs_path_extend(char path[PATH_MAX], const char *name, size_t length);
/* Whether a path is of the wanted kind and, with every link followed, under the folder or the root. */
bool qs_search_may_use(qs_image_search *search, const qs_search_folder *folder, const char *path, bool is_file);
bool qs_search_find(qs_image_search *search, const char *name, char path[PATH_MAX]);
/* Gives the caller what was found, or with NULL the reason why nothing was. */
bool qs_search_answer(qs_image_search *search, const char *name, const char *found, char *path, size_t capacity,
                      qs_error *err);

/* Each reads the loader's text, and warns of what it cannot use. Images are named after `base` and a slash. */
void qs_read_materials(qs_image_search *search, const char *base);
/* Takes the skins of the part that is loaded from a file named like `model_path`. */
void qs_read_cube_config(qs_image_search *search, const char *base, const char *model_path);

#endif
