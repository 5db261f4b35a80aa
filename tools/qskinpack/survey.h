/* Finds the MD5 files in a tree, and decides which clips go with which meshes. */
#ifndef QSKINPACK_SURVEY_H
#define QSKINPACK_SURVEY_H

#include "qskin/load.h"

/* Owns its strings. */
typedef struct text_list {
    char **items;
    size_t count, capacity;
} text_list;

/* Takes over `text`, which may be the NULL of a failed allocation. */
bool text_list_add(text_list *list, char *text);
void text_list_release(text_list *list);

typedef struct survey {
    text_list meshes, clips; /* each starts with the root */
    text_list *clips_of;     /* for each mesh */
    text_list unmatched;     /* clips that went to no mesh */
    /* Told of each folder or clip that cannot be read; the survey goes on. */
    void (*failed)(void *user, const qs_error *err);
    void *user;
} survey;

/* These fail only for want of memory. Listing skips hidden names, and does not follow links to folders. */
bool survey_list(survey *self, const char *root);
bool survey_match(survey *self, const qs_load_opts *load);
void survey_release(survey *self);

#endif
