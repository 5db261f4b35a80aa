/* The frames: a figure under the finger's marks, or several side by side. */
#ifndef QROTSIM_PICTURE_H
#define QROTSIM_PICTURE_H

#include "common/frames/frames.h"
#include "common/textures.h"
#include "qrotsim/overlay.h"

typedef struct picture_options {
    const char *model, *texture, *device;
    double trail;
    bool axis, no_finger, side_by_side;
    int64_t supersample; /* 0 unless given */
    texture_options model_textures;
} picture_options;

extern const cli_group picture_group;

/* The frame that holds `count` pictures of one size, side by side. */
cli_size picture_size(cli_size one, size_t count);

/* Makes every output of the plan. Reports failures itself, and returns the exit status. */
int picture_write(const picture_options *options, const qs_load_opts *load, const scenario_list *scenes,
                  const frame_plan *plan);

#endif
