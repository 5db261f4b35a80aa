/* --sprites: frames, trimmed and packed into one PNG, and described in TexturePacker's JSON hash layout. */
#ifndef QS_PLAY_SPRITES_H
#define QS_PLAY_SPRITES_H

#include <limits.h>

#include "common/frames/frames.h"

typedef struct sprite_options {
    const char *path; /* NULL without --sprites */
    bool all_clips;
    int64_t padding;
} sprite_options;

extern const cli_group sprites_group;

/* All zero may be closed. */
typedef struct sprite_sheet {
    const sprite_options *options;
    const frame_options *frames;
    char image_path[PATH_MAX];
    struct sprite *sprites;
    size_t count;
    double area; /* of the sprites */
} sprite_sheet;

/* Refuses outputs that cannot work, before any long work. */
bool sprites_open(sprite_sheet *self, const sprite_options *options, const frame_options *frames, qs_error *err);
/* Paints the plan's frames as one animation, whose name no other has. */
bool sprites_add(sprite_sheet *self, const char *name, const frame_plan *plan, frame_painter paint, void *user,
                 qs_error *err);
/* Writes both files or neither. */
bool sprites_write(sprite_sheet *self, qs_error *err);
void sprites_close(sprite_sheet *self);

#endif
