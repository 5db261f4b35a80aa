/* .qsk as a model format and as a file of clips, and the runtime's way in. */
#include "runtime/model/fit.h"
#include "runtime/qsk/qsk.h"
#include "runtime/qsk/read.h"

qs_model *qs_qsk_read_model(qs_loader *loader)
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

/* Matches the file's skeleton to the model's. Unless the two are plainly the same, the clips are also decoded for their
 * own skeleton, to see what they move. */
static qs_model *match_file(qs_loader *passing, const qsk_container *container, const qs_model *model, qs_match *match,
                            bool *fits)
{
    qsk_selection selection = { 0 };
    qs_model *own = qs_qsk_decode(passing, container, &selection);
    if (!own || !qs_match_names(passing, own, model, match))
        return NULL;
    *fits = qs_rests_alike(match) && !qs_has_map(passing);
    if (*fits && match->is_whole)
        return own;
    selection.clip_count = container->clip_count;
    match->own = own = qs_qsk_decode(passing, container, &selection);
    return own && (*fits || qs_has_map(passing) || qs_plays_as_stored(passing, match, fits)) ? own : NULL;
}

static bool copy_clips(qs_loader *loader, const qsk_container *container, const qs_match *match, qs_model *model,
                       const char *name)
{
    uint32_t first = model->info.clip_count;
    if (!qs_match_report(loader, match, true) || !qs_model_add_clips(loader, model, container->clip_count) ||
        !qs_qsk_read_clips(loader, container, &(qsk_selection){ .clip_count = container->clip_count }, match,
                           model->clips + first))
        return false;
    if (loader->source->name && container->clip_count == 1)
        model->clips[first].info.name = name;
    return true;
}

bool qs_qsk_read_clip_file(qs_loader *loader, qs_model *model, const char *name, const qs_qsk_fitter *fitter)
{
    qs_loader passing = qs_match_loader(loader);
    qsk_container container;
    qs_match match;
    qs_model *own = NULL;
    bool fits = false;
    bool done = qs_qsk_read_container(&passing, &container) &&
                (container.clip_count || qs_reject(loader, NULL, "this .qsk file has no clips")) &&
                (own = match_file(&passing, &container, model, &match, &fits));
    if (done && fits)
        done = copy_clips(loader, &container, &match, model, name) &&
               (!fitter || fitter->note_clips(loader, model, own, container.clip_count));
    else if (done && fitter)
        done = fitter->add_clips(loader, model, own, name);
    else if (done)
        done = qs_reject(loader, NULL,
                         "its clips are for another skeleton, and the runtime does not retarget; pack them for this "
                         "model first, with `qskinpack MODEL CLIPS` and, if it asks for one, --map");
    qs_loader_abandon(&passing);
    return done;
}

static bool read_clips(qs_loader *loader, qs_model *model, const char *name)
{
    return qs_qsk_read_clip_file(loader, model, name, NULL);
}

qs_model *qs_model_load_packed(const qs_source *sources, size_t count, const qs_load_opts *opts, qs_error *err)
{
    static const qs_format format = { false, qs_qsk_recognise, qs_qsk_read_model, read_clips };
    static const qs_format *const formats[] = { &format, NULL };
    static const qs_format_table table = { formats, "a .qsk file", "a .qsk file", NULL, NULL };
    return qs_model_load_from(&table, sources, count, opts, err);
}
