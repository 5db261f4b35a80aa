/* Feeds a recording to a spinner, just far enough for each time that is asked for. */
#ifndef QROTSIM_PLAYER_H
#define QROTSIM_PLAYER_H

#include "qrotsim/physics.h"
#include "qrotsim/recording.h"

/* Everything that decides the motion. */
typedef struct scenario {
    const recording *trace;
    physics_options physics;
    double fps;
} scenario;

typedef struct player {
    const recording *trace;
    qs_spinner *spinner;
    size_t stroke, sample; /* the next to send */
    double sent;           /* the time of the last one sent */
} player;

bool player_open(player *self, const scenario *scene, qs_error *err);
void player_close(player *self);
/* Times must not fall from one call to the next. */
const qs_spin_state *player_at(player *self, double time, qs_error *err);

double spin_speed(const qs_spin_state *state);

/* The state in the first frame from the last release on where the spin has died down, or else in the last frame of the
 * longest wait. */
bool scenario_rest(const scenario *scene, qs_spin_state *state, qs_error *err);
bool scenario_state(const scenario *scene, double time, qs_spin_state *state, qs_error *err);

#endif
