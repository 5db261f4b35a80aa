/* Loading a model through a table of formats, so that a program links only the readers in its table. */
#ifndef QS_RUNTIME_MODEL_FORMATS_H
#define QS_RUNTIME_MODEL_FORMATS_H

#include "runtime/model/model.h"

typedef struct qs_format {
    bool is_text; /* then the input is decoded first, so binary formats come before these */
    bool (*recognise)(qs_loader *loader);
    qs_model *(*read)(qs_loader *loader);
    /* Adds the input's clips to a model that is not yet finished, through qs_model_add_clips. `name` is for a format
     * whose clips have none. NULL if its files cannot serve as clips. */
    bool (*read_clips)(qs_loader *loader, qs_model *model, const char *name);
} qs_format;

typedef struct qs_format_table {
    const qs_format *const *formats; /* ending in NULL */
    const char *models, *clips;      /* what is taken, for "this is not ..." */
    /* From import/text, for a table that has text formats. */
    bool (*decode_text)(qs_loader *loader);
    char *(*decode_name)(qs_loader *loader, const char *text, size_t length);
} qs_format_table;

/* The name that the caller gave the current source, or its file's without the extension. */
const char *qs_name_clip(qs_loader *loader);

qs_model *qs_model_load_from(const qs_format_table *table, const qs_source *sources, size_t count,
                             const qs_load_opts *opts, qs_error *err);

#endif
