/* --script: steps that play and stop clips on a player's tracks. */
#ifndef QS_PLAY_SCRIPT_H
#define QS_PLAY_SCRIPT_H

#include "qskin/player.h"

typedef struct script_step {
    double at;
    size_t index; /* in the file */
    uint32_t track;
    int32_t clip; /* or QS_STOP */
    qs_play_opts opts;
} script_step;

typedef struct script {
    script_step *steps; /* in order of time, for free() */
    size_t count;
    double duration; /* until each track's last step has faded in and played once through */
} script;

/* Leaves nothing to free if it fails. */
bool script_read(script *self, const qs_source *source, const qs_model *model, const qs_load_opts *load,
                 uint64_t max_steps, qs_error *err);

#endif
