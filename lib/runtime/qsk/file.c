/* A .qsk held in memory, from which parts are decoded on demand. */
#include "runtime/qsk/read.h"

struct qs_pack_file {
    qs_arena arena;
    qs_pack_info info;
    qs_load_opts opts;
    const char *path;
    char *data;
    qsk_container container;
    qs_pack_chunk *chunks;
    qsk_clip_head *clips;
    qs_names clip_names;
};

static bool list_chunks(qs_loader *loader, qs_pack_file *file)
{
    if (!(file->chunks = qs_keep(loader, file->container.chunk_count, sizeof *file->chunks)))
        return false;
    int32_t clip = 0;
    file->info.compress = QS_COMPRESS_NONE;
    for (uint32_t i = 0; i < file->container.chunk_count; i++) {
        const qsk_chunk *chunk = &file->container.chunks[i];
        file->chunks[i] = (qs_pack_chunk){ .tag = chunk->tag,
                                           .clip = qsk_is_clip(chunk->kind) ? clip++ : -1,
                                           .offset = (uint64_t)((const char *)chunk->start - file->data),
                                           .bytes = (uint64_t)chunk->stored_bytes + QSK_FRAMING_BYTES };
        if (chunk->kind != QSK_UNKNOWN && chunk->coding != QSK_PLAIN)
            file->info.compress = QS_COMPRESS_ZSTD;
    }
    return true;
}

static bool list_clips(qsk_reader *reader, qs_pack_file *file)
{
    qs_loader *loader = reader->loader;
    uint32_t count = file->container.clip_count;
    if (!(file->clips = qs_keep(loader, count, sizeof *file->clips)) ||
        !qs_names_reserve(&file->clip_names, &loader->result, count, loader->err))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        qsk_cursor in;
        if (!qs_qsk_read_clip_head(reader, file->container.clips[i], &in, &file->clips[i]))
            return false;
        qs_names_add(&file->clip_names, file->clips[i].info.name, (int32_t)i);
    }
    qs_names_sort(&file->clip_names);
    const char *twice = qs_names_duplicate(&file->clip_names);
    return !twice || qs_reject(loader, NULL, "two clips are named \"%s\"", twice);
}

static qs_pack_file *read_file(qs_loader *loader)
{
    qs_pack_file *file = qs_keep(loader, 1, sizeof *file);
    if (!file || !(file->path = qs_keep_text(loader, loader->file, strlen(loader->file))) ||
        !(file->data = qs_keep_raw(loader, 1, loader->size + QS_INPUT_PADDING)))
        return NULL;
    file->opts = loader->opts;
    loader->data = memcpy(file->data, loader->data, loader->size + QS_INPUT_PADDING);
    if (!qs_qsk_read_container(loader, &file->container))
        return NULL;
    file->info = (qs_pack_info){ .version = QSK_VERSION,
                                 .clip_count = file->container.clip_count,
                                 .chunk_count = file->container.chunk_count,
                                 .bytes = loader->size };
    qsk_reader reader = qs_qsk_reader(loader, &file->container);
    qsk_cursor skeleton;
    bool read = qs_qsk_read_info(&reader, &file->info) &&
                qs_qsk_read_joint_count(&reader, &skeleton, &file->info.joint_count) && list_chunks(loader, file) &&
                list_clips(&reader, file);
    qs_qsk_reader_release(&reader);
    return read ? file : NULL;
}

qs_pack_file *qs_pack_open(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_loader loader;
    if (!qs_loader_begin(&loader, opts, err))
        return NULL;
    qs_pack_file *file = qs_loader_open(&loader, source) ? read_file(&loader) : NULL;
    if (file)
        file->arena = qs_loader_finish(&loader);
    else
        qs_loader_abandon(&loader);
    return file;
}

void qs_pack_close(qs_pack_file *file)
{
    if (file) {
        qs_arena arena = file->arena;
        qs_arena_release(&arena);
    }
}

const qs_pack_info *qs_pack_describe(const qs_pack_file *file)
{
    return &file->info;
}

const qs_pack_chunk *qs_pack_get_chunk(const qs_pack_file *file, uint32_t index)
{
    return index < file->info.chunk_count ? &file->chunks[index] : NULL;
}

const qs_clip *qs_pack_get_clip(const qs_pack_file *file, uint32_t index)
{
    return index < file->info.clip_count ? &file->clips[index].info : NULL;
}

int32_t qs_pack_find_clip(const qs_pack_file *file, const char *name)
{
    return qs_find_clip(&file->clip_names, name);
}

static bool has_clip(const qs_pack_file *file, int64_t clip, qs_error *err)
{
    return (clip >= 0 && clip < file->info.clip_count) ||
           qs_fail(err, QS_ERR_ARGUMENT, "there is no clip %lld: the file has %u", (long long)clip,
                   file->info.clip_count);
}

/* `plainly` is for a model that the caller never sees. */
static qs_model *load(const qs_pack_file *file, const qsk_selection *selection, bool plainly, qs_error *err)
{
    qs_loader loader;
    if (!qs_loader_begin(&loader, &file->opts, err))
        return NULL;
    if (plainly)
        loader.opts.flags = QS_LOAD_NO_LAYOUT | QS_LOAD_STRETCH;
    loader.file = file->path;
    loader.data = file->data;
    loader.size = file->info.bytes;
    qs_model *model = qs_qsk_decode(&loader, &file->container, selection);
    if (!model || !qs_model_finish(&loader, model)) {
        qs_loader_abandon(&loader);
        return NULL;
    }
    model->arena = qs_loader_finish(&loader);
    return model;
}

qs_model *qs_pack_load(const qs_pack_file *file, const int32_t *clips, uint32_t count, qs_error *err)
{
    for (uint32_t i = 0; i < count; i++)
        if (!has_clip(file, clips ? clips[i] : (int64_t)i, err))
            return NULL;
    return load(file, &(qsk_selection){ true, clips, count }, false, err);
}

qs_model *qs_qsk_load_plainly(const qs_pack_file *file, qs_error *err)
{
    return load(file, &(qsk_selection){ true, NULL, file->info.clip_count }, true, err);
}
