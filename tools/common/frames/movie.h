/* What the targets that put every frame in one file have in common. */
#ifndef QS_TOOLS_FRAMES_MOVIE_H
#define QS_TOOLS_FRAMES_MOVIE_H

#include "common/frames/target.h"
#include "common/output.h"

typedef struct movie {
    const frame_plan *plan;
    output *out;
    uint32_t sequence; /* of APNG's chunks */
} movie;

void *open_movie(const frame_plan *plan, qs_error *err);
/* Fails as soon as a write has, rather than after the last frame. */
bool movie_is_sound(movie *self, qs_error *err);
int close_movie(void *state, bool complete);

#endif
