/* --expect: compares each frame with a stored one, and draws where they differ. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/frames/numbered.h"
#include "common/frames/target.h"

enum { MAX_NAMED_CHANGES = 10 };

typedef struct comparison {
    const frame_plan *plan;
    numbered_files stored, differences;
    uint64_t changed_frames;
    char sibling[PATH_MAX + sizeof "-diff"];
} comparison;

static const char *difference_folder(comparison *self)
{
    const frame_options *options = self->plan->options;
    if (options->diff)
        return options->diff;
    if (output_target(options) == &folder_target)
        return options->output;
    /* The folder goes beside the stored frames, as nothing is written among the inputs. "." and ".." have no name to
     * add to. */
    char real[PATH_MAX];
    const char *folder = options->expect;
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    if (folder[length - 1] == '.' && realpath(folder, real)) {
        folder = real;
        length = strlen(real);
    }
    snprintf(self->sibling, sizeof self->sibling, "%.*s-diff", (int)length, folder);
    return self->sibling;
}

static void *open_comparison(const frame_plan *plan, qs_error *err)
{
    comparison *self = allocate_zeroed(1, sizeof *self, err);
    if (!self)
        return NULL;
    self->plan = plan;
    self->stored = (numbered_files){ plan->options->expect, "frame", false };
    self->differences = (numbered_files){ difference_folder(self), "diff", plan->options->force };
    return self;
}

/* The colour of a nearly transparent pixel hardly shows, so it hardly counts. */
static int distance(const uint8_t *a, const uint8_t *b)
{
    int worst = abs(a[3] - b[3]);
    for (int c = 0; c < 3; c++) {
        int apart = abs(over_black(a, c) - over_black(b, c));
        worst = apart > worst ? apart : worst;
    }
    return worst;
}

/* Turns `stored` into a dim grey copy of itself, with the pixels that differ from red (a little) to yellow. */
static void mark_differences(qs_image *stored, const qs_image *frame, int levels)
{
    for (size_t at = 0; at < (size_t)frame->width * frame->height * 4; at += 4) {
        uint8_t *pixel = stored->pixels + at;
        int apart = distance(pixel, frame->pixels + at);
        uint8_t grey = (uint8_t)((over_black(pixel, 0) + 2 * over_black(pixel, 1) + over_black(pixel, 2)) / 10);
        if (apart > levels)
            memcpy(pixel, (uint8_t[]){ 255, (uint8_t)apart, 0, 255 }, 4);
        else
            memcpy(pixel, (uint8_t[]){ grey, grey, grey, 255 }, 4);
    }
}

typedef struct difference {
    size_t pixels;
    int worst;
    uint32_t patch; /* the side of the largest square of differing pixels */
} difference;

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* Drivers disagree on scattered pixels along edges. A solid patch, however small a share, is a real change. */
static bool measure(const qs_image *stored, const qs_image *frame, int levels, difference *found, qs_error *err)
{
    /* For each column, the side of the largest such square that ends at the last pixel visited in it. */
    uint32_t *sides = allocate_zeroed(frame->width, sizeof *sides, err);
    if (!sides)
        return false;
    const uint8_t *a = stored->pixels, *b = frame->pixels;
    for (size_t y = 0; y < frame->height; y++) {
        uint32_t left = 0, above_left = 0;
        for (size_t x = 0; x < frame->width; x++, a += 4, b += 4) {
            int apart = memcmp(a, b, 4) == 0 ? 0 : distance(a, b);
            left = apart > levels ? 1 + least(sides[x], least(left, above_left)) : 0;
            above_left = sides[x];
            sides[x] = left;
            found->pixels += apart > levels;
            found->worst = apart > found->worst ? apart : found->worst;
            found->patch = left > found->patch ? left : found->patch;
        }
    }
    free(sides);
    return true;
}

static bool compare_pixels(const comparison *self, frame_job *job, qs_image *stored, qs_error *err)
{
    const frame_options *options = self->plan->options;
    difference found = { 0 };
    if (!measure(stored, &job->image, (int)options->expect_levels, &found, err))
        return false;
    /* Edges, along which drivers differ, grow with a frame's side and not its area. */
    size_t allowed = options->expect_pixels < 0 ? (stored->width + stored->height) / 4 : (size_t)options->expect_pixels;
    if (found.pixels <= allowed && (!options->expect_patch || found.patch < options->expect_patch))
        return true;
    snprintf(job->change, sizeof job->change,
             "%zu pixels differ (%zu may), by up to %d levels; the largest patch is %ux%u", found.pixels, allowed,
             found.worst, found.patch, found.patch);
    mark_differences(stored, &job->image, (int)options->expect_levels);
    return numbered_save(self->differences, job->index, stored, QS_PNG_NO_ALPHA, err);
}

static bool compare(void *state, frame_job *job, qs_error *err)
{
    const comparison *self = state;
    char path[PATH_MAX];
    job->change[0] = 0;
    if (!numbered_path(self->stored, job->index, path, err) || !numbered_remove(self->differences, job->index, err))
        return false;
    if (access(path, F_OK) != 0) {
        snprintf(job->change, sizeof job->change, "no such frame is stored");
        return true;
    }
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.max_image_pixels = self->plan->options->max_output_pixels;
    qs_image *stored = qs_image_load(&(qs_source){ .path = path }, &opts, err);
    if (!stored)
        return false;
    bool ok = true;
    if (stored->width == job->image.width && stored->height == job->image.height)
        ok = compare_pixels(self, job, stored, err);
    else
        snprintf(job->change, sizeof job->change, "it is %ux%u, but --size is %ux%u", stored->width, stored->height,
                 job->image.width, job->image.height);
    qs_image_free(stored);
    return ok;
}

static bool report_change(void *state, const frame_job *job, qs_error *err)
{
    comparison *self = state;
    char path[PATH_MAX];
    if (!job->change[0] || self->changed_frames++ >= MAX_NAMED_CHANGES)
        return true;
    if (!numbered_path(self->stored, job->index, path, err))
        return false;
    report_failure(EXIT_MISMATCH, "%s: %s", path, job->change);
    return true;
}

static uint64_t count_frames_past_end(const comparison *self)
{
    DIR *listing = opendir(self->stored.folder);
    uint64_t count = 0;
    for (uint64_t index; numbered_next(self->stored, listing, &index);)
        count += index >= self->plan->run_count;
    if (listing)
        closedir(listing);
    return count;
}

static int conclude(const comparison *self)
{
    qs_error err;
    if (!numbered_remove_from(self->differences, self->plan->run_count, &err))
        return report_error(&err);
    int status = EXIT_DONE;
    uint64_t extra = count_frames_past_end(self);
    if (extra)
        status = report_failure(
            EXIT_MISMATCH, "%s: this run ends at frame %" PRIu64 ", but %" PRIu64 " later %s stored",
            self->stored.folder, self->plan->run_count - 1, extra, extra == 1 ? "frame is" : "frames are");
    if (self->changed_frames) {
        bool drawn = access(self->differences.folder, F_OK) == 0;
        status = report_failure(EXIT_MISMATCH, "%" PRIu64 " of %" PRIu64 " frames changed%s%s", self->changed_frames,
                                self->plan->count, drawn ? "; difference images are in " : "",
                                drawn ? self->differences.folder : "");
    }
    /* Success is reported on standard error, since standard output may be carrying frames or a log. */
    if (status == EXIT_DONE)
        report_failure(status, "%" PRIu64 " %s %s", self->plan->count,
                       self->plan->count == 1 ? "frame matches" : "frames match", self->stored.folder);
    return status;
}

static int close_comparison(void *state, bool complete)
{
    int status = complete ? conclude(state) : EXIT_DONE;
    free(state);
    return status;
}

const frame_target expect_target = {
    .open = open_comparison, .work = compare, .take = report_change, .close = close_comparison
};
