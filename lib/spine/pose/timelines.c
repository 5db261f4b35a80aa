/* Sampling a clip's timelines, and mixing them into the pose. */
#include "spine/pose/rig.h"

/* Spine plays a bezier as the polyline through its points at parameters 0, 0.1, ... 1. */
enum { BEZIER_SEGMENTS = 10 };

/* The weights of the two handles and of the end; the start is the origin. */
#define BERNSTEIN(s)                                                                                                   \
    {                                                                                                                  \
        3 * (1 - (s)) * (1 - (s)) * (s), 3 * (1 - (s)) * (s) * (s), (s) * (s) * (s)                                    \
    }
static const double bernstein[BEZIER_SEGMENTS + 1][3] = {
    BERNSTEIN(0.0), BERNSTEIN(0.1), BERNSTEIN(0.2), BERNSTEIN(0.3), BERNSTEIN(0.4), BERNSTEIN(0.5),
    BERNSTEIN(0.6), BERNSTEIN(0.7), BERNSTEIN(0.8), BERNSTEIN(0.9), BERNSTEIN(1.0),
};

int32_t qs_spine_key_at(const spine_timeline *timeline, double time)
{
    const float *times = timeline->times;
    if (time < times[0])
        return NONE;
    uint32_t key = 0;
    for (uint32_t count = timeline->key_count; count > 1; count -= count / 2)
        key += times[key + count / 2] <= time ? count / 2 : 0;
    return (int32_t)key;
}

/* The change in value, `elapsed` after the key. Points are (time, value), measured from the key. */
static double bezier_change(const spine_knot *knot, point end, double elapsed)
{
    point first = { knot->handle_times[0], knot->handle_values[0] };
    point second = { knot->handle_times[1], knot->handle_values[1] };
    point from = { 0, 0 }, to = from;
    for (int i = 1; i <= BEZIER_SEGMENTS; i++) {
        from = to;
        to = first * bernstein[i][0] + second * bernstein[i][1] + end * bernstein[i][2];
        if (to[0] >= elapsed)
            break;
    }
    return to[0] > from[0] ? lerp(from[1], to[1], (elapsed - from[0]) / (to[0] - from[0])) : from[1];
}

/* How far a channel has got toward a next key whose value differs by `change`. */
static inline double change_since(const spine_timeline *timeline, uint32_t key, const spine_knot *knot, double change,
                                  double time)
{
    double start = timeline->times[key], span = timeline->times[key + 1] - start;
    switch (timeline->curves[key]) {
    case CURVE_BEZIER:
        return bezier_change(knot, (point){ span, change }, time - start);
    case CURVE_LINEAR:
        return change * (time - start) / span;
    default:
        return 0;
    }
}

static inline double sample(const spine_timeline *timeline, uint32_t key, uint32_t channel, double time)
{
    const spine_knot *knot = &timeline->knots[(size_t)key * timeline->channel_count + channel];
    double value = knot->value;
    if (key + 1 == timeline->key_count || channel >= timeline->curved_count)
        return value;
    double change = knot[timeline->channel_count].value - value;
    bool shortest = timeline->effect == EFFECT_ADD_ANGLE;
    value += change_since(timeline, key, knot, shortest ? wrap_half_open(change) : change, time);
    return shortest ? wrap_half_open(value) : value;
}

static void apply_values(spine_rig *rig, const spine_timeline *timeline, uint32_t first_value, uint32_t key,
                         const spine_mixing *mixing)
{
    for (uint32_t channel = 0; channel < timeline->channel_count; channel++) {
        uint32_t place = first_value + timeline->places[channel];
        double setup = rig->skeleton->setup[place], goal = sample(timeline, key, channel, mixing->time);
        if (timeline->effect == EFFECT_ADD || timeline->effect == EFFECT_ADD_ANGLE)
            goal += setup;
        else if (timeline->effect == EFFECT_MULTIPLY)
            goal *= setup;

        double *value = &rig->values[place];
        if (!mixing->from_setup && channel < timeline->curved_count)
            goal = *value + (goal - (mixing->additive ? setup : *value)) * mixing->mix;
        *value = timeline->effect == EFFECT_COLOR ? clamp(goal, 0, 1) : goal;
    }
}

static void apply_to_all_physics(spine_rig *rig, const spine_timeline *timeline, uint32_t key,
                                 const spine_mixing *mixing)
{
    for (uint32_t i = 0; i < rig->schedule.count; i++) {
        const spine_constraint *constraint = &rig->skeleton->constraints[rig->schedule.items[i]];
        if (constraint->kind == CONSTRAINT_PHYSICS && (constraint->physics.globals >> timeline->places[0] & 1))
            apply_values(rig, timeline, constraint->first_value, key, mixing);
    }
}

static void apply_key(spine_rig *rig, const spine_timeline *timeline, uint32_t key, const spine_mixing *mixing)
{
    switch (timeline->kind) {
    case TIMELINE_BONE:
    case TIMELINE_VALUES:
        apply_values(rig, timeline, timeline->first_value, key, mixing);
        break;
    case TIMELINE_ALL_PHYSICS:
        apply_to_all_physics(rig, timeline, key, mixing);
        break;
    case TIMELINE_ATTACHMENT:
        qs_spine_show(rig, (uint32_t)timeline->target, timeline->placeholders[key]);
        break;
    case TIMELINE_DEFORM: {
        bool last = key + 1 == timeline->key_count;
        double fraction = last ? 0 : change_since(timeline, key, &timeline->knots[key], 1, mixing->time);
        qs_spine_deform(rig, timeline, key, fraction, mixing);
        break;
    }
    case TIMELINE_SEQUENCE:
        qs_spine_advance_sequence(rig, timeline, key, mixing->time);
        break;
    case TIMELINE_DRAW_ORDER:
        qs_spine_reorder(rig, timeline, (int32_t)key);
        break;
    case TIMELINE_RESET: /* fires as time passes it, which only the player sees */
        break;
    }
}

void qs_spine_apply_clip(spine_rig *rig, const spine_clip *clip, const spine_mixing *mixing)
{
    for (uint32_t i = 0; i < clip->timeline_count; i++) {
        const spine_timeline *timeline = &clip->timelines[i];
        int32_t key = qs_spine_key_at(timeline, mixing->time);
        if (key != NONE)
            apply_key(rig, timeline, (uint32_t)key, mixing);
        else if (timeline->folder.items && mixing->from_setup)
            qs_spine_reorder(rig, timeline, NONE);
    }
}
