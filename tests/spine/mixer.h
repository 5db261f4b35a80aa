/* Poses the figure as a player would. Its first clip is always at time 0. */
#ifndef QS_TESTS_SPINE_MIXER_H
#define QS_TESTS_SPINE_MIXER_H

#include "runtime/model/model.h"

typedef struct mixer {
    qs_arena arena;
    void *poses[3];
} mixer;

mixer begin_mixing(void);
/* Shows the first pose, and frees them all. */
void end_mixing(mixer *mix, double elapsed);

/* From the first clip to the second. */
void fade(float weight);
/* The second clip over the first. */
void overlay(qs_clip_layer layer);
/* One clip at time 0, for some frames that each advance physics by `elapsed`. */
void play(int32_t clip, int frames, double elapsed);

#endif
