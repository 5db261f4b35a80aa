/* Takes a player to any time of a script, with a result that does not depend on the times asked for before. */
#ifndef QS_PLAY_TIMELINE_H
#define QS_PLAY_TIMELINE_H

#include "qskinplay/script.h"

/* The caller sets the first four, and zeroes the rest. */
typedef struct timeline {
    script script;
    qs_instance *instance;
    uint64_t max_seconds; /* of physics or root motion, which are stepped through */
    int32_t root;         /* the joint that is kept in place, or -1 */
    qs_player *player;
    double now;
    size_t steps_begun;
    uint64_t physics_steps;
} timeline;

/* Leaves the player to be edited, and then posed with QS_PLAYER_HOLD_PHYSICS. */
bool timeline_seek(timeline *self, double time, qs_error *err);
/* For after a change to the script. */
void timeline_rewind(timeline *self);
void timeline_close(timeline *self);

#endif
