/* The frames: the ball or a model in its place, under the overlay. */
#ifndef QROTSIM_PICTURE_H
#define QROTSIM_PICTURE_H

#include "common/frames/frames.h"
#include "common/textures.h"
#include "qrotsim/player.h"

typedef struct picture_options {
    const char *model, *texture, *device;
    double trail;
    bool axis, no_finger;
    bool as_box; /* the body is a box, and no flag asks for a model or a textured ball */
    int64_t supersample;
    texture_options model_textures;
} picture_options;

extern const cli_group picture_group;

/* Makes every output of the plan. Reports failures itself, and returns the exit status. */
int picture_write(const picture_options *options, const qs_load_opts *load, const scenario *scene,
                  const frame_plan *plan);

#endif
