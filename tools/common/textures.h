/* From the material names in an MD5 or .qsk model to textures in its renderer. */
#ifndef QS_TOOLS_TEXTURES_H
#define QS_TOOLS_TEXTURES_H

#include "common/cli.h"
#include "qskin/gl_render.h"

typedef struct texture_options {
    cli_list folders;   /* searched before the model's own */
    cli_list materials; /* each MATERIAL=FILE, or FILE for all the rest */
    bool opaque;
} texture_options;

/* --textures, --material and --opaque. */
extern const cli_group textures_group;

/* A missing or damaged image is a warning, unless the user named it. */
bool load_textures(qs_gl_renderer *renderer, const qs_model *model, const char *model_path,
                   const texture_options *options, const qs_load_opts *load, qs_error *err);

#endif
