#include "qrotsim/player.h"

#include <math.h>
#include <string.h>

static const double REST_SPEED = 0.01; /* rad/s */
static const double LONGEST_WAIT = 10; /* seconds past the last release */
/* The spinner takes events closer than this as simultaneous, so they are sent together. */
static const double SAME_TIME = 1e-9;

/* The library knows nothing of flags. */
static bool explain(qs_error *err)
{
    size_t length = strlen(err->message);
    const char *flags = strstr(err->message, "max_steps") ? "--duration, --omega and --damping"
                        : strstr(err->message, "grip")    ? "--damping, --half-life and --grip"
                                                          : "--omega, --mass, --body-radius and --inertia";
    if (err->code == QS_ERR_LIMIT)
        snprintf(err->message + length, sizeof err->message - length, "; check %s", flags);
    return false;
}

bool player_open(player *self, const scenario *scene, qs_error *err)
{
    qs_spinner_opts opts = scene->physics.spinner;
    opts.ball = geometry_trackball(&scene->trace->geometry, scene->physics.fov);
    if (opts.drag == QS_DRAG_PER_FRAME)
        opts.frame_rate = scene->fps;
    *self = (player){ .trace = scene->trace, .spinner = qs_spinner_create(&opts, err) };
    if (self->spinner && qs_spinner_reset(self->spinner, 0, NULL, scene->physics.omega, err))
        return true;
    player_close(self);
    return explain(err);
}

void player_close(player *self)
{
    qs_spinner_free(self->spinner);
    self->spinner = NULL;
}

static bool send_next(player *self, qs_error *err)
{
    const qs_stroke *stroke = &self->trace->strokes[self->stroke];
    const qs_trace_sample *event = &stroke->samples[self->sample++];
    double y = event->y * self->trace->geometry.surface.y_scale;
    self->sent = event->time;
    if (self->sample < stroke->count)
        return (self->sample == 1 ? qs_spinner_press : qs_spinner_move)(self->spinner, event->time, event->x, y, err);
    self->stroke++;
    self->sample = 0;
    return qs_spinner_release(self->spinner, event->time, event->x, y, err);
}

const qs_spin_state *player_at(player *self, double time, qs_error *err)
{
    bool ok = true;
    while (
        ok && self->stroke < self->trace->stroke_count &&
        (self->sent <= time || self->trace->strokes[self->stroke].samples[self->sample].time - self->sent < SAME_TIME))
        ok = send_next(self, err);
    const qs_spin_state *state = ok ? qs_spinner_state(self->spinner, time, err) : NULL;
    if (!state)
        explain(err);
    return state;
}

double spin_speed(const qs_spin_state *state)
{
    const double *omega = state->omega;
    return sqrt(omega[0] * omega[0] + omega[1] * omega[1] + omega[2] * omega[2]);
}

static bool close_with(player *play, const qs_spin_state *found, qs_spin_state *state)
{
    if (found)
        *state = *found;
    player_close(play);
    return found != NULL;
}

bool scenario_rest(const scenario *scene, qs_spin_state *state, qs_error *err)
{
    player play;
    if (!player_open(&play, scene, err))
        return false;
    double release = recording_end(scene->trace), fps = scene->fps;
    double last = floor((release + LONGEST_WAIT) * fps + 1e-9), first = fmin(ceil(release * fps - 1e-9), last);
    double stride = fmax(1, floor(fps / 1000)); /* so that an absurd rate is refused without delay */
    const qs_spin_state *found;
    for (uint32_t i = 0;; i++) {
        double frame = fmin(first + i * stride, last);
        found = player_at(&play, frame / fps, err);
        if (!found || frame == last || (!found->touching && spin_speed(found) < REST_SPEED))
            break;
    }
    return close_with(&play, found, state);
}

bool scenario_state(const scenario *scene, double time, qs_spin_state *state, qs_error *err)
{
    player play;
    return player_open(&play, scene, err) && close_with(&play, player_at(&play, time, err), state);
}
