/* -o DIR: a PNG for each frame. */
#include <stdlib.h>

#include "common/frames/numbered.h"
#include "common/frames/target.h"
#include "common/output.h"

typedef struct folder {
    const frame_plan *plan;
    numbered_files frames;
} folder;

static void *open_folder(const frame_plan *plan, qs_error *err)
{
    if (!output_make_folder(plan->options->output, err))
        return NULL;
    folder *self = allocate_zeroed(1, sizeof *self, err);
    if (self)
        *self = (folder){ plan, { plan->options->output, "frame" } };
    return self;
}

static bool write_frame(void *state, frame_job *job, qs_error *err)
{
    const folder *self = state;
    char path[PATH_MAX];
    return numbered_path(self->frames, job->index, path, err) &&
           save_png(path, &job->image, png_flags(self->plan->options), err);
}

/* They may be another piece's work, so they stay. */
static void warn_of_skipped_frames(const folder *self)
{
    DIR *listing = opendir(self->frames.folder);
    bool found = false;
    for (uint64_t index; !found && numbered_next(self->frames, listing, &index);)
        found = index % self->plan->step != 0;
    if (listing)
        closedir(listing);
    if (found)
        report_warning("%s still holds frames of an earlier run, which --every skipped", self->frames.folder);
}

static int close_folder(void *state, bool complete)
{
    folder *self = state;
    qs_error err;
    bool ok = !complete || numbered_remove_from(self->frames, self->plan->run_count, &err);
    if (complete && self->plan->step > 1)
        warn_of_skipped_frames(self);
    free(self);
    return ok ? EXIT_DONE : report_error(&err);
}

const frame_target folder_target = { .open = open_folder, .work = write_frame, .close = close_folder };
