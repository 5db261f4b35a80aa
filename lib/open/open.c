/* Opening a model by its content. */
#include <string.h>

#include "md5/md5.h"
#include "model/model.h"
#include "qsk/qsk.h"
#include "spine/spine.h"

typedef struct format {
    bool is_text; /* then the input is decoded first, so binary formats come before these */
    bool (*recognise)(qs_loader *loader);
    qs_model *(*read)(qs_loader *loader);
} format;

static const format FORMATS[] = {
    { false, qs_qsk_recognise, qs_qsk_read },
    { false, qs_spine_recognise_binary, qs_spine_refuse_binary },
    { true, qs_md5_recognise, qs_md5_read_model },
    { true, qs_spine_recognise, qs_spine_read },
};

static bool reject_unknown(qs_loader *loader, const char *wanted)
{
    if (loader->size == 0)
        return qs_reject(loader, NULL, "the file is empty");
    return qs_reject_as(loader, QS_ERR_UNSUPPORTED, loader->data, "this is not %s", wanted);
}

static qs_model *read_model(qs_loader *loader, const qs_source *source)
{
    if (!qs_loader_open(loader, source))
        return NULL;
    for (const format *row = FORMATS; row < FORMATS + QS_COUNT(FORMATS); row++) {
        if (row->is_text && !qs_loader_decode_text(loader))
            return NULL;
        if (row->recognise(loader))
            return row->read(loader);
    }
    reject_unknown(loader, "an MD5 mesh (which starts with MD5Version), a .qsk file or Spine JSON");
    return NULL;
}

static const char *name_clip(qs_loader *loader, const qs_source *source)
{
    if (source->name)
        return qs_keep_name(loader, source->name, strlen(source->name));
    const char *name = source->path && strcmp(source->path, "-") != 0 ? source->path : "clip";
    for (const char *at = name; *at; at++)
        name = *at == '/' || *at == '\\' ? at + 1 : name;
    const char *dot = strrchr(name, '.');
    return qs_keep_name(loader, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

static bool read_clip(qs_loader *loader, const qs_source *source, const qs_model *model, qs_clip_data *clip)
{
    if (!qs_loader_open(loader, source) || !qs_loader_decode_text(loader))
        return false;
    if (model->animator)
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "a %s model holds its own clips and takes no clip files",
                            model->info.format);
    if (!qs_md5_recognise(loader))
        return reject_unknown(loader, "an MD5 clip (which starts with MD5Version)");
    clip->info.name = name_clip(loader, source);
    return clip->info.name && qs_md5_read_clip(loader, model, clip);
}

static qs_model *read_all(qs_loader *loader, const qs_source *sources, size_t count)
{
    qs_model *model = read_model(loader, &sources[0]);
    if (!model)
        return NULL;
    const char *model_file = loader->file;
    uint32_t own_clips = model->info.clip_count;
    if (count > 1 && !qs_model_add_clips(loader, model, (uint32_t)(count - 1)))
        return NULL;
    for (size_t i = 1; i < count; i++)
        if (!read_clip(loader, &sources[i], model, &model->clips[own_clips + i - 1]))
            return NULL;
    qs_loader_drop_input(loader);
    qs_arena_release(&loader->scratch);
    loader->file = model_file;
    return qs_model_finish(loader, model) ? model : NULL;
}

qs_model *qs_model_load(const qs_source *sources, size_t count, const qs_load_opts *opts, qs_error *err)
{
    if (!sources || count == 0 || count > INT32_MAX) {
        qs_error_set(err, QS_ERR_ARGUMENT, "a model needs a source");
        return NULL;
    }
    qs_loader loader;
    if (!qs_loader_begin(&loader, opts, err))
        return NULL;
    qs_model *model = read_all(&loader, sources, count);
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
