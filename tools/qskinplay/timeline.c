/* The player's pose does not depend on its steps, but Spine's physics does. So that is always run from time 0, on one
 * grid, as for a single clip; a time between two steps shows the springs as the earlier left them. */
#include "qskinplay/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/load_limits.h"
#include "qskin/spine.h"

#define PHYSICS_RATE 60.0
#define MAX_ROOT_STEP 1800.0 /* well within what a player takes with root motion */

static bool has_physics(const qs_model *model)
{
    const char *feature;
    for (uint32_t i = 0; (feature = qs_spine_feature(model, i)); i++) {
        if (strcmp(feature, "physics") == 0)
            return true;
    }
    return false;
}

static bool advance_to(timeline *self, double time, qs_error *err)
{
    do {
        double next = fmax(self->now, self->root < 0 ? time : fmin(time, self->now + MAX_ROOT_STEP));
        if (!qs_player_advance(self->player, next - self->now, err))
            return false;
        self->now = next;
    } while (self->now < time);
    return true;
}

static bool play_to(timeline *self, double time, qs_error *err)
{
    for (; self->steps_begun < self->script.count; self->steps_begun++) {
        const script_step *step = &self->script.steps[self->steps_begun];
        if (step->at > time)
            break;
        if (!advance_to(self, step->at, err) ||
            !qs_player_play(self->player, step->track, step->clip, &step->opts, err))
            return false;
    }
    return advance_to(self, time, err);
}

static bool start(timeline *self, qs_error *err)
{
    qs_root_opts root = QS_ROOT_DEFAULTS;
    root.joint = self->root;
    root.flags = QS_ROOT_KEEP_TURN;
    self->player = qs_player_create(self->instance, err);
    return self->player && (self->root < 0 || qs_player_set_root(self->player, &root, err));
}

void timeline_rewind(timeline *self)
{
    qs_player_free(self->player);
    *self = (timeline){ self->script, self->instance, self->max_seconds, self->root, .player = NULL };
}

bool timeline_seek(timeline *self, double time, qs_error *err)
{
    time = fmax(time, 0);
    bool physics = has_physics(qs_instance_model(self->instance));
    const char *stepped = physics ? "seconds of physics" : self->root >= 0 ? "seconds with --in-place" : NULL;
    if (stepped && !within_limit(time, self->max_seconds, "max_seconds", stepped, err))
        return false;
    if (time < self->now)
        timeline_rewind(self);
    if (!self->player && !start(self, err))
        return false;
    for (; physics && (double)self->physics_steps / PHYSICS_RATE <= time; self->physics_steps++) {
        if (!play_to(self, (double)self->physics_steps / PHYSICS_RATE, err) || !qs_player_pose(self->player, 0, err))
            return false;
    }
    return play_to(self, time, err);
}

void timeline_close(timeline *self)
{
    qs_player_free(self->player);
    free(self->script.steps);
}
