/* Finds the MD5, glTF and BVH files in a tree, and decides which clips go with which models. */
#ifndef QSKINPACK_LISTING_H
#define QSKINPACK_LISTING_H

#include "qskin/load.h"

/* Owns its strings. */
typedef struct text_list {
    char **items;
    size_t count, capacity;
} text_list;

/* Takes over `text`, which may be the NULL of a failed allocation. */
bool text_list_add(text_list *list, char *text);
void text_list_release(text_list *list);

typedef struct listing {
    text_list models, clips; /* each starts with the tree; a glTF file with clips and no mesh counts as a clip */
    text_list *clips_of;     /* for each model */
    text_list unmatched;     /* clips that went to no model */
    const char *tree, *root; /* a link to a file must lead under one of these; `root` may be NULL */
    /* Told of each folder or clip that cannot be read; the listing goes on. */
    void (*failed)(void *user, const qs_error *err);
    void *user;
} listing;

/* These fail only for want of memory. Reading skips hidden names, and does not follow links to folders. */
bool listing_read(listing *self);
bool listing_match(listing *self, const qs_load_opts *load);
void listing_release(listing *self);

#endif
