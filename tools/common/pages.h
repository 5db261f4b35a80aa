/* A Spine skeleton's atlas, and its pages in the renderer. */
#ifndef QS_TOOLS_PAGES_H
#define QS_TOOLS_PAGES_H

#include <limits.h>

#include "common/cli.h"
#include "qskin/gl_render.h"

typedef struct page_options {
    const char *atlas;
    int alpha;
} page_options;

extern const cli_group pages_group;

/* A zeroed struct has no atlas, and may be closed. */
typedef struct pages {
    qs_atlas *atlas;
    qs_image **images; /* for each page; NULL where it is missing or uploaded */
    char path[PATH_MAX];
    bool *warned; /* for each mesh, whether its missing region has been reported */
    size_t warning_count;
} pages;

/* Reads the atlas and its images, looking in `folders` too. What cannot be found is only a warning. */
bool pages_open(pages *self, const qs_model *model, const char *model_path, const page_options *options,
                cli_list folders, const qs_load_opts *load, qs_error *err);
/* Frees the images as it goes. */
bool pages_upload(pages *self, qs_gl_renderer *renderer, const page_options *options, qs_error *err);
/* Warns, once for each attachment, of regions that this pose needs and the atlas lacks. */
void pages_check_regions(pages *self, const qs_instance *instance);
void pages_close(pages *self);

#endif
