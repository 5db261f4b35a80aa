#include "qrotsim/playback.h"

#include <math.h>

static const double LONGEST_WAIT = 10; /* seconds past the last release */
/* The spinner takes events closer than this as simultaneous, so they are sent together. */
static const double SAME_TIME = 1e-9;

/* Adds the flags to check to a limit's error, since the library knows nothing of flags. */
static void explain(playback *self, qs_error *err)
{
    static const char *const flags[] = {
        [QS_SPINNER_LIMIT_SPEED] = "--omega, --mass, --body-radius and --inertia",
        [QS_SPINNER_LIMIT_RATES] = "--damping, --half-life and --grip",
        [QS_SPINNER_LIMIT_STEPS] = "--duration, --omega and --damping",
    };
    if (err->code != QS_ERR_LIMIT || !self->spinner)
        return;
    self->limit = qs_spinner_limit(self->spinner);
    if (self->limit > 0 && self->limit < (int32_t)COUNT_OF(flags))
        tool_error(err, err->code, NULL, "%s; check %s", err->message, flags[self->limit]);
}

static bool meets_ball(const scenario *scene)
{
    const recording *trace = scene->trace;
    qs_trackball ball = geometry_trackball(&trace->geometry, 0);
    for (const qs_trace_sample *at = trace->samples; at < trace->samples + trace->sample_count; at++) {
        if (qs_trackball_point(&ball, at->x, at->y * trace->geometry.surface.y_scale, (double[3]){ 0 }))
            return true;
    }
    return false;
}

void scenario_warn_of_geometry(const scenario *scene)
{
    if (!scene->trace->stroke_count)
        return;
    if (!physics_on_screen(&scene->physics) && !meets_ball(scene))
        report_warning("no stroke touches the ball; check --viewport, --ball-center and --ball-radius");
    if (physics_on_screen(&scene->physics) && scene->trace->geometry.viewport_from == FROM_BALL)
        report_warning("the gain is measured by the viewport, which this recording does not give; give --viewport");
}

bool playback_open(playback *self, const scenario *scene, qs_error *err)
{
    const physics_options *physics = &scene->physics;
    geometry place = scene->trace->geometry;
    place.surface.ball_radius *= scene->ball_scale > 0 ? scene->ball_scale : 1;
    qs_spinner_opts opts = physics->spinner;
    opts.ball = geometry_trackball(&place, physics->fov);
    opts.viewport[0] = place.surface.width;
    opts.viewport[1] = place.surface.height * place.surface.y_scale;
    opts.outside = physics->outside;
    opts.turntable = physics_uses(physics, "turntable");
    if (physics_uses(physics, "fps"))
        opts.frame_rate = scene->fps;
    *self = (playback){ .trace = scene->trace,
                        .spinner = qs_spinner_create(&opts, err),
                        .lead = physics_is_control(physics) ? QS_CONTROL_EVENT_SLACK + SAME_TIME : 0,
                        .shift = -scene->frame_phase };
    rotation q = start_rotation(&physics->start);
    if (self->spinner &&
        qs_spinner_reset(self->spinner, self->shift, (const double[]){ q.x, q.y, q.z, q.w }, physics->omega, err))
        return true;
    explain(self, err);
    playback_close(self);
    return false;
}

void playback_close(playback *self)
{
    qs_spinner_free(self->spinner);
    self->spinner = NULL;
}

static bool send_next(playback *self, qs_error *err)
{
    const qs_stroke *stroke = &self->trace->strokes[self->stroke];
    const qs_trace_sample *event = &stroke->samples[self->sample++];
    double y = event->y * self->trace->geometry.surface.y_scale;
    bool presses = self->sample == 1, lifts = self->sample == stroke->count;
    self->sent = event->time;
    self->stroke += lifts;
    self->sample = lifts ? 0 : self->sample;
    bool ok = (presses ? qs_spinner_press
               : lifts ? qs_spinner_release
                       : qs_spinner_move)(self->spinner, event->time + self->shift, event->x, y, err);
    if (!ok)
        explain(self, err);
    return ok;
}

const qs_spin_state *playback_peek(playback *self, double time, qs_error *err)
{
    const qs_spin_state *state = qs_spinner_state(self->spinner, time + self->shift, err);
    if (!state)
        explain(self, err);
    return state;
}

const qs_spin_state *playback_step(playback *self, qs_error *err)
{
    return send_next(self, err) ? playback_peek(self, self->sent, err) : NULL;
}

const qs_spin_state *playback_at(playback *self, double time, qs_error *err)
{
    bool ok = true;
    while (ok && self->stroke < self->trace->stroke_count &&
           (self->sent <= time + self->lead ||
            self->trace->strokes[self->stroke].samples[self->sample].time - self->sent < SAME_TIME))
        ok = send_next(self, err);
    return ok ? playback_peek(self, time, err) : NULL;
}

double spin_speed(const qs_spin_state *state)
{
    const double *omega = state->omega;
    return sqrt(omega[0] * omega[0] + omega[1] * omega[1] + omega[2] * omega[2]);
}

static bool close_with(playback *play, const qs_spin_state *found, outcome *end)
{
    if (found)
        end->state = *found;
    end->limit = play->limit;
    playback_close(play);
    return found != NULL;
}

bool scenario_rest(const scenario *scene, outcome *end, qs_error *err)
{
    playback play;
    if (!playback_open(&play, scene, err))
        return close_with(&play, NULL, end);
    double release = recording_end(scene->trace), fps = scene->fps;
    double last = floor((release + LONGEST_WAIT) * fps + 1e-9), first = fmin(ceil(release * fps - 1e-9), last);
    double stride = fmax(1, floor(fps / 1000)); /* so that an absurd rate is refused without delay */
    const qs_spin_state *found;
    for (uint32_t i = 0;; i++) {
        double frame = fmin(first + i * stride, last);
        found = playback_at(&play, frame / fps, err);
        if (!found || frame == last || (!found->touching && spin_speed(found) < REST_SPEED))
            break;
    }
    return close_with(&play, found, end);
}

bool scenario_state(const scenario *scene, double time, outcome *end, qs_error *err)
{
    playback play;
    return close_with(&play, playback_open(&play, scene, err) ? playback_at(&play, time, err) : NULL, end);
}
