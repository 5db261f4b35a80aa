#include "runtime/physics/flick.h"

#include "runtime/base/assert.h"

/* The mark `age` places before the last. */
static const qs_flick_mark *recent(const qs_flick *flick, size_t age)
{
    QS_ASSERT(age < flick->count && age < QS_FLICK_MARKS);
    return &flick->marks[(flick->count - 1 - age) % QS_FLICK_MARKS];
}

void qs_flick_start(qs_flick *flick, double time, dquat orientation)
{
    flick->marks[0] = (qs_flick_mark){ time, orientation };
    flick->count = 1;
}

double qs_flick_last_time(const qs_flick *flick)
{
    return recent(flick, 0)->time;
}

void qs_flick_mark_at(qs_flick *flick, double time, dquat orientation)
{
    QS_ASSERT(time >= qs_flick_last_time(flick));
    double least_pair = flick->window / (QS_FLICK_MARKS / 2.0 - 1);
    bool crowded = flick->count > 1 && time - recent(flick, 1)->time < least_pair;
    flick->count += time > qs_flick_last_time(flick) && !crowded;
    flick->marks[(flick->count - 1) % QS_FLICK_MARKS] = (qs_flick_mark){ time, orientation };
}

dvec qs_flick_spin(const qs_flick *flick)
{
    if (flick->count == 1)
        return (dvec){ 0, 0, 0 };
    const qs_flick_mark *last = recent(flick, 0);
    size_t kept = flick->count < QS_FLICK_MARKS ? flick->count : QS_FLICK_MARKS, age = 1;
    while (age + 1 < kept && last->time - recent(flick, age)->time < flick->window)
        age++;
    const qs_flick_mark *before = recent(flick, age), *after = recent(flick, age - 1);
    double reach = last->time - before->time, length = fmin(reach, flick->window);
    dvec step = dquat_turn_between(before->orientation, after->orientation);
    dquat first = dquat_turned(before->orientation, dvec_scale(step, (reach - length) / (after->time - before->time)));
    return dvec_scale(dquat_turn_between(first, last->orientation), 1 / length);
}
