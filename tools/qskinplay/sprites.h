/* --sprites: frames, trimmed and packed into PNG pages, and described in TexturePacker's JSON layouts. */
#ifndef QS_PLAY_SPRITES_H
#define QS_PLAY_SPRITES_H

#include <limits.h>

#include "common/frames/frames.h"
#include "common/output.h"

typedef struct sprite_options {
    const char *path; /* NULL without --sprites */
    bool all_clips;
    int64_t padding, page_size;
    double pivot[2]; /* NaN unless given */
} sprite_options;

extern const cli_group sprites_group;

typedef struct sprite {
    char *name;            /* ANIMATION_00000 */
    const char *animation; /* in the same block of memory as `name` */
    uint32_t left, top;    /* what trimming took from the frame */
    qs_image image;        /* what it kept; the pixels are freed once the sprite is on a page */
    size_t page;
    uint32_t x, y; /* on the page */
} sprite;

typedef struct sprite_page {
    cli_size size;
    output *image, *text; /* written, but not yet in place */
} sprite_page;

/* All zero may be closed. */
typedef struct sprite_sheet {
    const sprite_options *options;
    const frame_options *frames;
    double pivot[2];    /* the caller sets it: from (0, 0) at a frame's top left to (1, 1) at its bottom right */
    cli_size page_room; /* the largest page, less the padding along its top and left */
    sprite *sprites;
    sprite **waiting;   /* those that are not yet on a page */
    sprite_page *pages; /* with room for one a sprite */
    size_t count, waiting_count, page_count;
    double waiting_area;
} sprite_sheet;

/* Makes room for `count` sprites, and refuses outputs that cannot work, before any long work. */
bool sprites_open(sprite_sheet *self, const sprite_options *options, const frame_options *frames, size_t count,
                  qs_error *err);
/* Paints the plan's frames as one animation, whose name no other has. */
bool sprites_add(sprite_sheet *self, const char *name, const frame_plan *plan, frame_painter paint, void *user,
                 qs_error *err);
/* Puts the files in place, once all of them are written. */
bool sprites_write(sprite_sheet *self, qs_error *err);
void sprites_close(sprite_sheet *self);

#endif
