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

/* Clips are decoded for their own skeleton too only if something in it has no match, to see whether they move that. */
static bool match_file(qs_loader *passing, const qsk_container *container, const qs_model *model, qs_match *match)
{
    qsk_selection selection = { 0 };
    const qs_model *own = qs_qsk_decode(passing, container, &selection);
    if (!own || !qs_match_names(passing, own, model, match))
        return false;
    selection.clip_count = container->clip_count;
    return match->is_whole || (match->own = qs_qsk_decode(passing, container, &selection));
}

static bool read_clips(qs_loader *loader, qs_model *model, const char *name)
{
    qs_loader passing = qs_match_loader(loader);
    qsk_container container;
    qs_match match;
    uint32_t first = model->info.clip_count;
    bool done = qs_qsk_read_container(&passing, &container) &&
                (container.clip_count || qs_reject(loader, NULL, "this .qsk file has no clips")) &&
                match_file(&passing, &container, model, &match) && qs_match_report(loader, &match) &&
                qs_model_add_clips(loader, model, container.clip_count) &&
                qs_qsk_read_clips(loader, &container, &(qsk_selection){ .clip_count = container.clip_count }, &match,
                                  model->clips + first);
    if (done && loader->source->name && container.clip_count == 1)
        model->clips[first].info.name = name;
    qs_loader_abandon(&passing);
    return done;
}

const qs_format qs_qsk_format = { false, qs_qsk_recognise, read_model, read_clips };

qs_model *qs_model_load_packed(const qs_source *sources, size_t count, const qs_load_opts *opts, qs_error *err)
{
    static const qs_format *const formats[] = { &qs_qsk_format, NULL };
    static const qs_format_table table = { formats, "a .qsk file", "a .qsk file", NULL, NULL };
    return qs_model_load_from(&table, sources, count, opts, err);
}
