/* Sampling a clip's timelines, and mixing them into a pose. Finding keys, following curves and mixing are separate
 * passes over a batch of channels, so that the curves can be followed several at a time. A timeline before its first
 * key changes nothing. The reader puts attachment keys before the deforms and sequences that depend on them. */
#include "spine/pose/solver.h"

enum { BATCH = 64 };

typedef struct batch {
    spine_solver *solver;
    spine_pose *pose;
    const spine_mixing *mixing;
    bool replaces;  /* the clip's values are simply stored, and `weights` and `bases` are not used */
    bool reordered; /* the clip has set the whole draw order */
    uint32_t count;
    const spine_knot *knots[BATCH + CURVE_PADDING];
    uint32_t places[BATCH];
    uint8_t effects[BATCH];
    double weights[BATCH], bases[BATCH]; /* a base is what an additive clip's change is counted from */
} batch;

int32_t qs_spine_key_at(const spine_timeline *timeline, float time)
{
    QS_ASSERT(timeline->key_count > 0);
    const float *times = timeline->times;
    if (time < times[0])
        return NONE;
    uint32_t key = 0;
    for (uint32_t count = timeline->key_count; count > 1; count -= count / 2)
        key += times[key + count / 2] <= time ? count / 2 : 0;
    return (int32_t)key;
}

static float follow_curve(const spine_knot *knot, float time)
{
    if (time == knot->time.start)
        return knot->value.start;
    const spine_knot *knots[1 + CURVE_PADDING] = { knot };
    float values[1 + CURVE_PADDING];
    qs_spine_follow_curves_simd4(values, knots, 1, time);
    return values[0];
}

/* What the clip alone would give. */
static inline double goal_of(double setup, double keyed, spine_effect effect)
{
    if (effect == EFFECT_ADD)
        return setup + keyed;
    if (effect == EFFECT_MULTIPLY)
        return setup * keyed;
    return effect == EFFECT_ADD_ANGLE ? setup + wrap_half_open(keyed) : keyed;
}

static inline spine_effect effect_at(const spine_timeline *timeline, uint32_t key, uint32_t channel)
{
    bool is_past_end = timeline->effect == EFFECT_ADD_ANGLE && key + 1 == timeline->key_count;
    return channel >= timeline->curved_count ? EFFECT_SWITCH : is_past_end ? EFFECT_ADD : timeline->effect;
}

static double sample_channel(const spine_timeline *timeline, uint32_t channel, double setup, float time)
{
    int32_t key = qs_spine_key_at(timeline, time);
    if (key == NONE)
        return setup;
    float keyed = follow_curve(&timeline->knots[(size_t)key * timeline->channel_count + channel], time);
    return goal_of(setup, keyed, effect_at(timeline, (uint32_t)key, channel));
}

static __attribute__((noinline)) void mix_in(const batch *pending, const float *keyed)
{
    const spine_skeleton *skeleton = pending->solver->skeleton;
    const spine_mixing *mixing = pending->mixing;
    uint32_t turning_end = mixing->mode == MIXING_LAYER ? first_bone_value(skeleton->bone_count) : 0;
    for (uint32_t i = 0; i < pending->count; i++) {
        uint32_t place = pending->places[i];
        spine_effect effect = pending->effects[i];
        double *value = &pending->pose->values[place], goal = goal_of(skeleton->setup[place], keyed[i], effect);
        double change = goal - (mixing->additive ? pending->bases[i] : *value), weight = pending->weights[i];
        if (place % BONE_VALUES == BONE_ROTATION && place < turning_end && weight != 1)
            change = wrap(change);
        goal = effect == EFFECT_SWITCH ? goal : *value + change * weight;
        *value = effect == EFFECT_COLOR ? clamp(goal, 0, 1) : goal;
    }
}

static void flush(batch *pending)
{
    uint32_t count = pending->count;
    QS_ASSERT(count <= BATCH);
    float keyed[BATCH + CURVE_PADDING];
    (count > 4 ? pending->solver->follow_curves : qs_spine_follow_curves_simd4)(keyed, pending->knots, count,
                                                                                pending->mixing->time);
    if (pending->replaces) {
        const double *setup = pending->solver->skeleton->setup;
        double *values = pending->pose->values;
        for (uint32_t i = 0; i < count; i++) {
            double goal = goal_of(setup[pending->places[i]], keyed[i], pending->effects[i]);
            values[pending->places[i]] = pending->effects[i] == EFFECT_COLOR ? clamp(goal, 0, 1) : goal;
        }
    } else {
        mix_in(pending, keyed);
    }
    pending->count = 0;
}

static inline void queue_channels(batch *pending, const spine_timeline *timeline, uint32_t first_value, uint32_t key)
{
    if (pending->count > BATCH - MAX_CHANNELS)
        flush(pending);
    uint32_t channels = timeline->channel_count, curved = timeline->curved_count, at = pending->count;
    const spine_knot *knots = &timeline->knots[(size_t)key * channels];
    spine_effect effect = effect_at(timeline, key, 0);
    for (uint32_t channel = 0; channel < channels; channel++, at++) {
        pending->knots[at] = &knots[channel];
        pending->places[at] = first_value + timeline->places[channel];
        pending->effects[at] = (uint8_t)(channel < curved ? effect : EFFECT_SWITCH);
    }
    pending->count = at;
}

/* Under a mask a slot goes with its bone, a constraint with the first bone that it moves or else reads, and the draw
 * order with the root. */
static uint32_t bone_of_value(const spine_skeleton *skeleton, uint32_t place)
{
    uint32_t owner = place / OWNER_VALUES;
    if (owner < skeleton->bone_count)
        return owner;
    if ((owner -= skeleton->bone_count) < skeleton->slot_count)
        return skeleton->slots[owner].bone;
    const spine_constraint *constraint = &skeleton->constraints[owner - skeleton->slot_count];
    if (constraint->bones.count > 0)
        return constraint->bones.items[0];
    return constraint->target == NONE ? 0 : (uint32_t)constraint->target;
}

static uint32_t bone_of_timeline(const spine_skeleton *skeleton, const spine_timeline *timeline)
{
    if (timeline->kind == TIMELINE_ATTACHMENT)
        return skeleton->slots[timeline->target].bone;
    if (timeline->kind == TIMELINE_DEFORM || timeline->kind == TIMELINE_SEQUENCE)
        return skeleton->slots[skeleton->attachments[timeline->target].slot].bone;
    return 0;
}

static void queue_weighted(batch *pending, const spine_timeline *timeline, uint32_t first_value, uint32_t key)
{
    const spine_skeleton *skeleton = pending->solver->skeleton;
    const spine_mixing *mixing = pending->mixing;
    double share = mixing->mask ? mixing->mask[bone_of_value(skeleton, first_value)] : 1;
    if (!(share > 0))
        return;
    queue_channels(pending, timeline, first_value, key);
    for (uint32_t channel = 0, at = pending->count - timeline->channel_count; at < pending->count; channel++, at++) {
        pending->weights[at] = mixing->weight * share;
        if (!mixing->additive)
            continue;
        double setup = skeleton->setup[pending->places[at]];
        pending->bases[at] = mixing->mode == MIXING_LAYER ? sample_channel(timeline, channel, setup, 0) : setup;
    }
}

static void queue_all_physics(batch *pending, const spine_timeline *timeline, uint32_t key)
{
    const spine_solver *solver = pending->solver;
    for (uint32_t i = 0; i < solver->schedule.count; i++) {
        const spine_constraint *constraint = &solver->skeleton->constraints[solver->schedule.items[i]];
        if (constraint->kind == CONSTRAINT_PHYSICS && (constraint->physics.globals >> timeline->places[0] & 1))
            queue_weighted(pending, timeline, constraint->first_value, key);
    }
}

static spine_deform_point deform_point(const spine_timeline *timeline, int32_t key, float time)
{
    return (spine_deform_point){ key, key == NONE ? 0 : follow_curve(&timeline->knots[key], time) };
}

/* A folder has its setup order before its first key, whatever the clip's whole order does to it. */
static void apply_order(batch *pending, const spine_timeline *timeline, int32_t key)
{
    spine_mixing_mode mode = pending->mixing->mode;
    bool resets = mode == MIXING_FROM_SETUP || (mode == MIXING_LAYER && pending->reordered);
    if (key != NONE || resets)
        qs_spine_reorder(pending->solver, pending->pose, timeline, key);
    pending->reordered |= !timeline->folder.items;
}

static __attribute__((noinline)) void apply_other(batch *pending, const spine_timeline *timeline, int32_t key)
{
    spine_solver *solver = pending->solver;
    spine_mixing mixing = *pending->mixing;
    if (timeline->kind == TIMELINE_VALUES) {
        queue_weighted(pending, timeline, timeline->first_value, (uint32_t)key);
        return;
    }
    if (timeline->kind == TIMELINE_ALL_PHYSICS) {
        queue_all_physics(pending, timeline, (uint32_t)key);
        return;
    }
    if (mixing.mask) {
        float share = mixing.mask[bone_of_timeline(solver->skeleton, timeline)];
        if (!(share > 0))
            return;
        mixing.weight *= share;
    }
    switch (timeline->kind) {
    case TIMELINE_ATTACHMENT:
        qs_spine_show(solver, pending->pose, (uint32_t)timeline->target, timeline->placeholders[key]);
        break;
    case TIMELINE_DEFORM: {
        int32_t base = mixing.additive && mixing.mode == MIXING_LAYER ? qs_spine_key_at(timeline, 0) : NONE;
        qs_spine_deform(solver, pending->pose, timeline, deform_point(timeline, key, mixing.time),
                        deform_point(timeline, base, 0), &mixing);
        break;
    }
    case TIMELINE_SEQUENCE:
        qs_spine_advance_sequence(solver->skeleton, pending->pose, timeline, (uint32_t)key, mixing.time);
        break;
    case TIMELINE_DRAW_ORDER:
        apply_order(pending, timeline, key);
        break;
    default: /* a reset fires as time passes it: see qs_spine_fire_resets */
        break;
    }
}

void qs_spine_apply_clip(spine_solver *solver, spine_pose *pose, const spine_clip *clip, const spine_mixing *mixing)
{
    bool replaces = mixing->mode != MIXING_SLIDER && mixing->weight == 1 && !mixing->mask && !mixing->additive;
    batch pending; /* too large to clear */
    pending.solver = solver;
    pending.pose = pose;
    pending.mixing = mixing;
    pending.replaces = replaces;
    pending.reordered = false;
    pending.count = 0;
    if (!replaces)
        memset(solver->switched, false, solver->skeleton->slot_count);

    float time = mixing->time;
    const spine_timeline *end = clip->timelines + clip->timeline_count;
    for (const spine_timeline *timeline = clip->timelines; timeline < end; timeline++) {
        int32_t key = qs_spine_key_at(timeline, time);
        if (key != NONE && timeline->kind == TIMELINE_VALUES && replaces)
            queue_channels(&pending, timeline, timeline->first_value, (uint32_t)key);
        else if (key != NONE || timeline->folder.items)
            apply_other(&pending, timeline, key);
    }
    flush(&pending);
    pose->tinted |= clip->has_tints;
}
