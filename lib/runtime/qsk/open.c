/* .qsk as a model format and as a file of clips, and the runtime's way in. */
#include "runtime/qsk/qsk.h"
#include "runtime/qsk/read.h"

static qs_model *read_model(qs_loader *loader)
{
    qsk_container container;
    qs_arena passing = qs_arena_like(&loader->result);
    qsk_swap_result(loader, &passing);
    bool opened = qs_qsk_read_container(loader, &container);
    qsk_swap_result(loader, &passing);
    qsk_selection all = { .meshes = true, .clip_count = container.clip_count };
    qs_model *model = opened ? qs_qsk_decode(loader, &container, &all) : NULL;
    qs_arena_release(&passing);
    return model;
}

/* The file's own skeleton is decoded only to say what its clips move. */
static bool read_clips(qs_loader *loader, qs_model *model, const char *name)
{
    qsk_container container;
    qsk_selection selection = { 0 };
    qsk_clip_target target = { .model = model };
    qs_arena passing = qs_arena_like(&loader->result);
    qsk_swap_result(loader, &passing);
    bool done = qs_qsk_read_container(loader, &container) &&
                (container.clip_count || qs_reject(loader, NULL, "this .qsk file has no clips")) &&
                (target.own = qs_qsk_decode(loader, &container, &selection)) && qs_qsk_match_targets(loader, &target);
    qsk_swap_result(loader, &passing);
    selection.clip_count = container.clip_count;
    uint32_t first = model->info.clip_count;
    done = done && qs_model_add_clips(loader, model, container.clip_count) &&
           qs_qsk_read_clips(loader, &container, &selection, &target, model->clips + first);
    if (done && loader->source->name && container.clip_count == 1)
        model->clips[first].info.name = name;
    done = done && qs_qsk_report_unmatched(loader, &target);
    qs_arena_release(&passing);
    return done;
}

const qs_format qs_qsk_format = { false, qs_qsk_recognise, read_model, read_clips };

qs_model *qs_model_load_packed(const qs_source *sources, size_t count, const qs_load_opts *opts, qs_error *err)
{
    static const qs_format *const formats[] = { &qs_qsk_format, NULL };
    static const qs_format_table table = { formats, "a .qsk file", "a .qsk file", NULL, NULL };
    return qs_model_load_from(&table, sources, count, opts, err);
}
