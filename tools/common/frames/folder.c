/* -o DIR: a PNG for each frame. */
#include <stdlib.h>

#include "common/frames/numbered.h"
#include "common/frames/target.h"
#include "common/ownership.h"

typedef struct folder {
    const frame_plan *plan;
    numbered_files frames;
} folder;

/* Refuses before any frame is replaced, so that the folder is not left with a mixture. */
static bool may_write_all(const frame_plan *plan, numbered_files frames, qs_error *err)
{
    char path[PATH_MAX];
    for (uint64_t i = 0; i < plan->count; i++) {
        if (!numbered_path(frames, plan->first + i * plan->step, path, err) ||
            !may_replace(path, png_mark(), frames.force, err))
            return false;
    }
    return true;
}

static void *open_folder(const frame_plan *plan, qs_error *err)
{
    numbered_files frames = { plan->options->output, "frame", plan->options->force };
    if (!output_make_folder(frames.folder, err) || !may_write_all(plan, frames, err))
        return NULL;
    folder *self = allocate_zeroed(1, sizeof *self, err);
    if (self)
        *self = (folder){ plan, frames };
    return self;
}

static bool write_frame(void *state, frame_job *job, qs_error *err)
{
    const folder *self = state;
    return numbered_save(self->frames, job->index, &job->image, png_flags(self->plan->options), err);
}

/* Frames that --every skipped may be another piece's work, so they stay, as do those that this tool did not write. */
static void warn_of_other_frames(const folder *self)
{
    DIR *listing = opendir(self->frames.folder);
    bool skipped = false, later = false;
    for (uint64_t index; numbered_next(self->frames, listing, &index);) {
        later |= index >= self->plan->run_count;
        skipped |= index < self->plan->run_count && index % self->plan->step != 0;
    }
    if (listing)
        closedir(listing);
    if (skipped)
        report_warning("%s still holds frames of an earlier run, which --every skipped", self->frames.folder);
    if (later)
        report_warning(
            "%s also holds frames numbered past this run's end; they are kept, since they lack the mark that "
            "%s puts on its own",
            self->frames.folder, report_tool());
}

static int close_folder(void *state, bool complete)
{
    folder *self = state;
    qs_error err;
    bool ok = !complete || numbered_remove_from(self->frames, self->plan->run_count, &err);
    if (complete && ok)
        warn_of_other_frames(self);
    free(self);
    return ok ? EXIT_DONE : report_error(&err);
}

const frame_target folder_target = { .open = open_folder, .work = write_frame, .close = close_folder };
