#include "runtime/physics/flick.h"

#include "runtime/base/assert.h"

/* The mark `age` places before the last. */
static const qs_flick_mark *recent(const qs_flick *flick, size_t age)
{
    QS_ASSERT(age < flick->count && age < QS_FLICK_MARKS);
    return &flick->marks[(flick->count - 1 - age) % QS_FLICK_MARKS];
}

void qs_flick_start(qs_flick *flick, qs_flick_mark mark)
{
    flick->marks[0] = mark;
    flick->count = 1;
}

double qs_flick_last_time(const qs_flick *flick)
{
    return recent(flick, 0)->time;
}

void qs_flick_add(qs_flick *flick, qs_flick_mark mark)
{
    double time = mark.time;
    QS_ASSERT(time >= qs_flick_last_time(flick));
    double least_pair = flick->window / (QS_FLICK_MARKS / 2.0 - 1);
    bool crowded = flick->count > 1 && time - recent(flick, 1)->time < least_pair;
    flick->count += time > qs_flick_last_time(flick) && !crowded;
    flick->marks[(flick->count - 1) % QS_FLICK_MARKS] = mark;
}

/* The window starts between two marks, a share of the way from the first to the second. */
typedef struct window {
    const qs_flick_mark *before, *after;
    double share, length;
} window;

static window find_window(const qs_flick *flick)
{
    const qs_flick_mark *last = recent(flick, 0);
    size_t kept = flick->count < QS_FLICK_MARKS ? flick->count : QS_FLICK_MARKS, age = 1;
    while (age + 1 < kept && last->time - recent(flick, age)->time < flick->window)
        age++;
    const qs_flick_mark *before = recent(flick, age), *after = recent(flick, age - 1);
    double reach = last->time - before->time, length = fmin(reach, flick->window);
    return (window){ before, after, (reach - length) / (after->time - before->time), length };
}

dvec qs_flick_spin(const qs_flick *flick)
{
    if (flick->count == 1)
        return (dvec){ 0, 0, 0 };
    window w = find_window(flick);
    dvec step = dquat_turn_between(w.before->orientation, w.after->orientation);
    dquat first = dquat_turned(w.before->orientation, dvec_scale(step, w.share));
    return dvec_scale(dquat_turn_between(first, recent(flick, 0)->orientation), 1 / w.length);
}

dvec qs_flick_rates(const qs_flick *flick)
{
    if (flick->count == 1)
        return (dvec){ 0, 0, 0 };
    window w = find_window(flick);
    dvec first = dvec_add_scaled(w.before->angles, w.share, dvec_add_scaled(w.after->angles, -1, w.before->angles));
    return dvec_scale(dvec_add_scaled(recent(flick, 0)->angles, -1, first), 1 / w.length);
}
