/* A Spine skeleton's atlas, and its pages in the renderer. */
#ifndef QS_PLAY_PAGES_H
#define QS_PLAY_PAGES_H

#include <limits.h>

#include "common/cli.h"
#include "qskin/gl_render.h"
#include "qskinplay/actor.h"

typedef struct page_options {
    const char *atlas;
    int alpha;
} page_options;

extern const cli_group pages_group;

/* All zero has no atlas, and may be closed. */
typedef struct pages {
    qs_atlas *atlas;
    char path[PATH_MAX];
    bool *warned; /* for each mesh, of a missing region */
    size_t warning_count;
} pages;

/* With no atlas to be found it warns and succeeds. */
bool pages_open(pages *self, const actor *figure, const page_options *options, const qs_load_opts *load, qs_error *err);
bool pages_upload(const pages *self, qs_gl_renderer *renderer, const page_options *options, cli_list folders,
                  const qs_load_opts *load, qs_error *err);
/* Warns, once for each attachment, of regions that this pose needs and the atlas lacks. */
void pages_check_regions(pages *self, const qs_instance *instance);
void pages_close(pages *self);

#endif
