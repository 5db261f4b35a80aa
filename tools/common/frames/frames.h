/* The one frame writer of qrotsim and qskinplay. A tool embeds frame_options, calls frames_plan before any long
 * work, and hands frames_write a function that paints one frame. */
#ifndef QS_TOOLS_FRAMES_H
#define QS_TOOLS_FRAMES_H

#include "common/cli.h"
#include "qskin/image.h"

typedef struct frame_options {
    const char *output, *sheet, *expect, *diff; /* each may be NULL */
    bool force;                                 /* replace files that the tool did not write */
    double fps;
    double duration; /* negative unless the user gave one */
    cli_size size;
    cli_range range;
    int64_t every;
    float background[4]; /* not premultiplied; the painter applies it */
    int64_t sheet_tiles;
    int64_t expect_levels, expect_patch;
    int64_t expect_pixels; /* negative unless the user gave it */
    uint64_t max_output_frames, max_output_pixels;
} frame_options;

extern const cli_group frames_group;

/* Whether any output needs frames to be painted. */
bool frames_wanted(const frame_options *options);

/* The frames in a whole run that lasts `duration`, unless the options give their own; frame i shows time i / fps. The
 * count is a double, since it has not been checked against any limit. */
double frames_in_run(const frame_options *options, double duration);

/* The frames that --frames and --every pick: first, first + step, and so on. */
typedef struct frame_plan {
    const frame_options *options;
    uint64_t run_count;
    uint64_t first, step, count;
    double period; /* the caller may set the time after which the pictures repeat; 0 if they do not */
} frame_plan;

/* Refuses too many or too large frames, and outputs that cannot work. `options` must outlive the plan. */
bool frames_plan(const frame_options *options, double duration, frame_plan *plan, qs_error *err);

/* How many of the plan's frames go in an output that loops. A last frame that repeats the first is left out. */
uint64_t frames_in_cycle(const frame_plan *plan);

/* Fills all of `frame`'s pixels. Called on the thread that called frames_write, at rising times, with gaps. */
typedef bool (*frame_painter)(void *user, double time, qs_image *frame, qs_error *err);

/* Makes every output, with a progress bar. Reports failures and changed frames itself, and returns the exit status. */
int frames_write(const frame_plan *plan, frame_painter paint, void *user);

#endif
