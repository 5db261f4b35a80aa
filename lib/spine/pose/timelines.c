/* Sampling a clip's timelines, and mixing them into the pose. Finding keys, following curves and mixing are separate
 * passes over a batch of channels, so that the curves can be followed several at a time. */
#include "spine/pose/curves.h"
#include "spine/pose/solver.h"

enum { BATCH = 64 };

typedef struct batch {
    const spine_knot *knots[BATCH + CURVE_PADDING];
    uint32_t places[BATCH];
    uint8_t effects[BATCH];
    uint32_t count;
} batch;

int32_t qs_spine_key_at(const spine_timeline *timeline, float time)
{
    const float *times = timeline->times;
    if (time < times[0])
        return NONE;
    uint32_t key = 0;
    for (uint32_t count = timeline->key_count; count > 1; count -= count / 2)
        key += times[key + count / 2] <= time ? count / 2 : 0;
    return (int32_t)key;
}

static inline void mix_value(double *value, double setup, double keyed, spine_effect effect, spine_mixing mixing)
{
    double goal = keyed;
    if (effect == EFFECT_ADD)
        goal = setup + keyed;
    else if (effect == EFFECT_MULTIPLY)
        goal = setup * keyed;
    else if (effect == EFFECT_ADD_ANGLE)
        goal = setup + wrap_half_open(keyed);
    if (!mixing.from_setup && effect != EFFECT_SWITCH)
        goal = *value + (goal - (mixing.additive ? setup : *value)) * mixing.mix;
    *value = effect == EFFECT_COLOR ? clamp(goal, 0, 1) : goal;
}

static void flush(spine_solver *solver, batch *pending, spine_mixing mixing)
{
    uint32_t count = pending->count;
    float keyed[BATCH + CURVE_PADDING];
    qs_spine_follow_curves(keyed, pending->knots, count, mixing.time);
    const double *setup = solver->skeleton->setup;
    for (uint32_t i = 0; i < count; i++)
        mix_value(&solver->values[pending->places[i]], setup[pending->places[i]], keyed[i], pending->effects[i],
                  mixing);
    pending->count = 0;
}

static inline void queue_channels(spine_solver *solver, batch *pending, const spine_timeline *timeline,
                                  uint32_t first_value, uint32_t key, const spine_mixing *mixing)
{
    if (pending->count > BATCH - MAX_CHANNELS)
        flush(solver, pending, *mixing);
    uint32_t channels = timeline->channel_count, curved = timeline->curved_count, at = pending->count;
    const spine_knot *knots = &timeline->knots[(size_t)key * channels];
    bool is_past_end = timeline->effect == EFFECT_ADD_ANGLE && key + 1 == timeline->key_count;
    spine_effect effect = is_past_end ? EFFECT_ADD : timeline->effect;
    for (uint32_t channel = 0; channel < channels; channel++, at++) {
        pending->knots[at] = &knots[channel];
        pending->places[at] = first_value + timeline->places[channel];
        pending->effects[at] = (uint8_t)(channel < curved ? effect : EFFECT_SWITCH);
    }
    pending->count = at;
}

static void queue_all_physics(spine_solver *solver, batch *pending, const spine_timeline *timeline, uint32_t key,
                              const spine_mixing *mixing)
{
    for (uint32_t i = 0; i < solver->schedule.count; i++) {
        const spine_constraint *constraint = &solver->skeleton->constraints[solver->schedule.items[i]];
        if (constraint->kind == CONSTRAINT_PHYSICS && (constraint->physics.globals >> timeline->places[0] & 1))
            queue_channels(solver, pending, timeline, constraint->first_value, key, mixing);
    }
}

static float follow_curve(const spine_knot *knot, float time)
{
    const spine_knot *knots[1 + CURVE_PADDING] = { knot };
    float values[1 + CURVE_PADDING];
    qs_spine_follow_curves(values, knots, 1, time);
    return values[0];
}

static __attribute__((noinline)) void apply_other(spine_solver *solver, batch *pending, const spine_timeline *timeline,
                                                  uint32_t key, const spine_mixing *mixing)
{
    switch (timeline->kind) {
    case TIMELINE_ALL_PHYSICS:
        queue_all_physics(solver, pending, timeline, key, mixing);
        break;
    case TIMELINE_ATTACHMENT:
        qs_spine_show(solver, (uint32_t)timeline->target, timeline->placeholders[key]);
        break;
    case TIMELINE_DEFORM:
        qs_spine_deform(solver, timeline, key, follow_curve(&timeline->knots[key], mixing->time), mixing);
        break;
    case TIMELINE_SEQUENCE:
        qs_spine_advance_sequence(solver, timeline, key, mixing->time);
        break;
    case TIMELINE_DRAW_ORDER:
        qs_spine_reorder(solver, timeline, (int32_t)key);
        break;
    default: /* a reset fires as time passes it, which only the state sees */
        break;
    }
}

void qs_spine_apply_clip(spine_solver *solver, const spine_clip *clip, const spine_mixing *mixing)
{
    batch pending;
    pending.count = 0;
    float time = mixing->time;
    const spine_timeline *end = clip->timelines + clip->timeline_count;
    for (const spine_timeline *timeline = clip->timelines; timeline < end; timeline++) {
        int32_t key = qs_spine_key_at(timeline, time);
        if (key == NONE) {
            if (timeline->folder.items && mixing->from_setup)
                qs_spine_reorder(solver, timeline, NONE);
        } else if (timeline->kind == TIMELINE_VALUES) {
            queue_channels(solver, &pending, timeline, timeline->first_value, (uint32_t)key, mixing);
        } else {
            apply_other(solver, &pending, timeline, (uint32_t)key, mixing);
        }
    }
    flush(solver, &pending, *mixing);
    qs_spine_map_locals(solver, clip->shifted, clip->shaped);
    solver->tinted |= clip->has_tints;
}
