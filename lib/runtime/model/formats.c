/* Opening a model and its clips by their content. */
#include "runtime/model/formats.h"

#include <string.h>

static const qs_format *open_source(qs_loader *loader, const qs_format_table *table, const qs_source *source,
                                    bool for_clips)
{
    loader->source = source;
    if (!qs_loader_open(loader, source))
        return NULL;
    for (const qs_format *const *format = table->formats; *format; format++) {
        if (for_clips && !(*format)->read_clips)
            continue;
        if ((*format)->is_text && !table->decode_text(loader))
            return NULL;
        if ((*format)->recognise(loader))
            return *format;
    }
    if (loader->size == 0)
        qs_loader_error(loader, QS_ERR_INPUT, NULL, "the file is empty");
    else
        qs_loader_error(loader, QS_ERR_UNSUPPORTED, loader->data, "this is not %s",
                        for_clips ? table->clips : table->models);
    return NULL;
}

const char *qs_name_clip(qs_loader *loader)
{
    const qs_source *source = loader->source;
    if (source->name)
        return qs_keep_name(loader, source->name, strlen(source->name));
    const char *name = source->path && strcmp(source->path, "-") != 0 ? source->path : "clip";
    for (const char *at = name; *at; at++)
        name = *at == '/' || *at == '\\' ? at + 1 : name;
    const char *dot = strrchr(name, '.');
    return qs_keep_name(loader, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

static bool read_clips(qs_loader *loader, const qs_format_table *table, const qs_source *source, qs_model *model)
{
    if (model->animator != &qs_keyed_animator)
        return qs_loader_open(loader, source) &&
               qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "a %s model holds its own clips and takes no clip files",
                            model->info.format);
    const qs_format *format = open_source(loader, table, source, true);
    const char *name = format ? qs_name_clip(loader) : NULL;
    return name && format->read_clips(loader, model, name);
}

static qs_model *read_all(qs_loader *loader, const qs_format_table *table, const qs_source *sources, size_t count)
{
    const qs_format *format = open_source(loader, table, &sources[0], false);
    qs_model *model = format ? format->read(loader) : NULL;
    if (!model)
        return NULL;
    const char *model_file = loader->file;
    /* Room for a clip from each at once, since an arena never frees the shorter arrays. */
    if (count > 2 && !qs_model_add_clips(loader, model, (uint32_t)(count - 1)))
        return NULL;
    model->info.clip_count -= count > 2 ? (uint32_t)(count - 1) : 0;
    for (size_t i = 1; i < count; i++)
        if (!read_clips(loader, table, &sources[i], model))
            return NULL;
    qs_loader_drop_input(loader);
    qs_arena_release(&loader->scratch);
    loader->file = model_file;
    return qs_model_finish(loader, model) ? model : NULL;
}

qs_model *qs_model_load_from(const qs_format_table *table, const qs_source *sources, size_t count,
                             const qs_load_opts *opts, qs_error *err)
{
    if (!sources || count == 0 || count > INT32_MAX) {
        qs_error_set(err, QS_ERR_ARGUMENT, "a model needs a source");
        return NULL;
    }
    qs_loader loader;
    if (!qs_loader_begin(&loader, opts, err))
        return NULL;
    loader.has_clip_files = count > 1;
    loader.decode_name = table->decode_name;
    qs_model *model = read_all(&loader, table, sources, count);
    if (model) {
        model->arena = qs_loader_finish(&loader);
        return model;
    }
    /* Arenas, vectors and name tables do not know which file they serve. */
    if (err && !err->file[0])
        qs_error_set_file(err, loader.file);
    qs_loader_abandon(&loader);
    return NULL;
}
