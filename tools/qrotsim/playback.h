/* Feeds a recording to a spinner, just far enough for each time that is asked for. */
#ifndef QROTSIM_PLAYBACK_H
#define QROTSIM_PLAYBACK_H

#include "qrotsim/physics.h"
#include "qrotsim/recording.h"

enum { LABEL_SIZE = 128 };
#define REST_SPEED 0.01 /* rad/s, below which a spin has died down */

/* Everything that decides the motion. */
typedef struct scenario {
    const recording *trace;
    physics_options physics;
    double fps;
    double frame_phase;     /* for orbit and trackball, the time of one of the frames; 0 unless they are an app's */
    double ball_scale;      /* multiplies the recording's radius, unless it is 0 */
    char label[LABEL_SIZE]; /* in ASCII */
} scenario;

/* Warns if no stroke touches the ball, or for a model that has no use for it, if the viewport is only a guess. */
void scenario_warn_of_geometry(const scenario *scene);

typedef struct playback {
    const recording *trace;
    qs_spinner *spinner;
    size_t stroke, sample; /* the next to send */
    double sent;           /* the time of the last one sent */
    double lead;           /* how far past a time the events must be sent */
    double shift;          /* from the recording's clock to the spinner's, whose frames start at 0 */
    int32_t limit;         /* after a failure, the QS_SPINNER_LIMIT_* that was passed */
} playback;

bool playback_open(playback *self, const scenario *scene, qs_error *err);
void playback_close(playback *self);
/* Times must not fall from one call to the next. */
const qs_spin_state *playback_at(playback *self, double time, qs_error *err);
/* Sends just one more event, and gives the state at its time. The spinner can then be asked back to the one before. */
const qs_spin_state *playback_step(playback *self, qs_error *err);
/* The state at a time, from the events that have been sent alone. */
const qs_spin_state *playback_peek(playback *self, double time, qs_error *err);

double spin_speed(const qs_spin_state *state);

typedef struct outcome {
    qs_spin_state state;
    int32_t limit; /* as in a playback */
} outcome;

/* The state in the first frame from the last release on where the spin has died down, or else in the last frame of the
 * longest wait. */
bool scenario_rest(const scenario *scene, outcome *end, qs_error *err);
bool scenario_state(const scenario *scene, double time, outcome *end, qs_error *err);

#endif
