/* Sampling a clip's timelines, and mixing them into a pose. Finding keys, following curves and mixing are separate
 * passes over a batch of channels, so that the curves can be followed several at a time. A timeline before its first
 * key changes nothing. The reader puts attachment keys before the deforms and sequences that depend on them. */
#include "runtime/spine/pose/solver.h"

enum { BATCH = 128, DEFORM_BATCH = 16 };

typedef struct batch {
    spine_solver *solver;
    spine_pose *pose;
    const spine_mixing *mixing;
    bool replaces;  /* the clip's values are simply stored, and `weights` and `bases` are not used */
    bool reordered; /* the clip has set the whole draw order */
    uint32_t count;
    const spine_knot *knots[BATCH + DEFORM_BATCH + CURVE_PADDING]; /* a flush puts the deforms' after the channels' */
    uint32_t places[BATCH];
    uint8_t effects[BATCH];
    double weights[BATCH], bases[BATCH]; /* a base is what an additive clip's change is counted from */

    uint32_t deform_count;
    struct queued_deform {
        const spine_timeline *timeline;
        double weight;
        int32_t key;
    } deforms[DEFORM_BATCH];
} batch;

static float follow_curve(const spine_knot *knot, float time)
{
    if (time == knot->time.start)
        return knot->value.start;
    const spine_knot *knots[1 + CURVE_PADDING] = { knot };
    float values[1 + CURVE_PADDING];
    qs_spine_follow_curves_simd4(values, knots, 1, time);
    return values[0];
}

/* The value that the clip would give by itself, at full weight. */
static inline double goal_of(double setup, double keyed, spine_effect effect)
{
    if (effect == EFFECT_ADD)
        return setup + keyed;
    if (effect == EFFECT_MULTIPLY)
        return setup * keyed;
    if (effect == EFFECT_ADD_ANGLE)
        return setup + (fabs(keyed) < 180 ? keyed : wrap_half_open(keyed));
    return keyed;
}

/* An angle is wrapped between keys, but not after the last. */
static inline bool stops_wrapping(const spine_timeline *timeline, uint32_t key)
{
    return timeline->effects[0] == EFFECT_ADD_ANGLE && key + 1 == timeline->key_count;
}

static double sample_channel(const spine_timeline *timeline, uint32_t channel, double setup, float time)
{
    int32_t key = key_at(timeline, time);
    if (key == NONE)
        return setup;
    float keyed = follow_curve(&timeline->knots[(size_t)key * timeline->channel_count + channel], time);
    return goal_of(setup, keyed, stops_wrapping(timeline, (uint32_t)key) ? EFFECT_ADD : timeline->effects[channel]);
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

static inline void store_value(double *values, const double *setup, uint32_t place, float keyed, spine_effect effect)
{
    double goal = goal_of(setup[place], keyed, effect);
    values[place] = effect == EFFECT_COLOR ? clamp(goal, 0, 1) : goal;
}

/* The last key has no curve to follow. */
static inline void store_last(double *values, const double *setup, const spine_timeline *timeline)
{
    uint32_t key = timeline->key_count - 1;
    const spine_knot *knots = &timeline->knots[(size_t)key * timeline->channel_count];
    for (uint32_t channel = 0; channel < timeline->channel_count; channel++)
        store_value(values, setup, timeline->first_value + timeline->places[channel], knots[channel].value.start,
                    stops_wrapping(timeline, key) ? EFFECT_ADD : timeline->effects[channel]);
}

static __attribute__((noinline)) void apply_deforms(const batch *pending, const float *fractions)
{
    spine_mixing mixing = *pending->mixing;
    for (uint32_t i = 0; i < pending->deform_count; i++) {
        const spine_timeline *timeline = pending->deforms[i].timeline;
        spine_deform_point at = { timeline, pending->deforms[i].key, fractions[i] }, base = { timeline, NONE, 0 };
        if (mixing.additive && mixing.mode == MIXING_LAYER && (base.key = key_at(timeline, 0)) != NONE)
            base.fraction = follow_curve(&timeline->knots[base.key], 0);
        mixing.weight = pending->deforms[i].weight;
        qs_spine_deform(pending->solver, pending->pose, at, base, &mixing);
    }
}

static __attribute__((noinline)) void defer_deforms(const batch *pending, const float *fractions)
{
    for (uint32_t i = 0; i < pending->deform_count; i++) {
        spine_deform_point at = { pending->deforms[i].timeline, pending->deforms[i].key, fractions[i] };
        qs_spine_defer_deform(pending->solver->skeleton, pending->pose, at);
    }
}

static void flush(batch *pending)
{
    uint32_t count = pending->count, curves = count + pending->deform_count;
    QS_ASSERT(count <= BATCH && pending->deform_count <= DEFORM_BATCH);
    for (uint32_t i = 0; i < pending->deform_count; i++)
        pending->knots[count + i] = &pending->deforms[i].timeline->knots[pending->deforms[i].key];
    float keyed[QS_COUNT(pending->knots)];
    const uint32_t narrow_lanes = 4; /* so few curves gain nothing from wider vectors */
    spine_follow_curves *follow = curves > narrow_lanes ? pending->solver->follow_curves : qs_spine_follow_curves_simd4;
    follow(keyed, pending->knots, curves, pending->mixing->time);
    if (pending->replaces) {
        const double *setup = pending->solver->skeleton->setup;
        double *values = pending->pose->values;
        for (uint32_t i = 0; i < count; i++)
            store_value(values, setup, pending->places[i], keyed[i], pending->effects[i]);
    } else {
        mix_in(pending, keyed);
    }
    if (pending->deform_count > 0)
        (pending->pose->deferred ? defer_deforms : apply_deforms)(pending, &keyed[count]);
    pending->count = pending->deform_count = 0;
}

static inline void queue_channels(batch *pending, const spine_timeline *timeline, uint32_t first_value, uint32_t key)
{
    if (pending->count > BATCH - OWNER_VALUES)
        flush(pending);
    size_t channels = timeline->channel_count, at = pending->count;
    pending->count = (uint32_t)(at + channels);
    const spine_knot *knots = &timeline->knots[key * channels];
    /* Most timelines have one channel or two, so two are written without asking. */
#pragma GCC unroll 2
    for (size_t channel = 0; channel < 2; channel++) {
        pending->knots[at + channel] = &knots[channel];
        pending->places[at + channel] = first_value + timeline->places[channel];
    }
    for (size_t channel = 2; channel < channels; channel++) {
        pending->knots[at + channel] = &knots[channel];
        pending->places[at + channel] = first_value + timeline->places[channel];
    }
    memcpy(&pending->effects[at], timeline->effects, sizeof timeline->effects);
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
    if (stops_wrapping(timeline, key))
        pending->effects[pending->count - 1] = EFFECT_ADD;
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

static void queue_deform(batch *pending, const spine_timeline *timeline, int32_t key, double weight)
{
    if (pending->deform_count == DEFORM_BATCH)
        flush(pending);
    pending->deforms[pending->deform_count++] = (struct queued_deform){ timeline, weight, key };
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
    const spine_mixing *mixing = pending->mixing;
    if (timeline->kind == TIMELINE_VALUES) {
        queue_weighted(pending, timeline, timeline->first_value, (uint32_t)key);
        return;
    }
    if (timeline->kind == TIMELINE_ALL_PHYSICS) {
        queue_all_physics(pending, timeline, (uint32_t)key);
        return;
    }
    double share = mixing->mask ? mixing->mask[bone_of_timeline(solver->skeleton, timeline)] : 1;
    if (!(share > 0))
        return;
    switch (timeline->kind) {
    case TIMELINE_ATTACHMENT:
        qs_spine_show(solver, pending->pose, (uint32_t)timeline->target, timeline->placeholders[key]);
        break;
    case TIMELINE_DEFORM:
        queue_deform(pending, timeline, key, mixing->weight * share);
        break;
    case TIMELINE_SEQUENCE:
        qs_spine_advance_sequence(solver->skeleton, pending->pose, timeline, (uint32_t)key, mixing->time);
        break;
    case TIMELINE_DRAW_ORDER:
        apply_order(pending, timeline, key);
        break;
    default: /* a reset fires as time passes it: see qs_spine_fire_resets */
        break;
    }
}

static inline int32_t find_key(const spine_timeline *timeline, float time)
{
    int32_t last = (int32_t)timeline->key_count - 1;
    return timeline->times[last] <= time ? last : time < timeline->times[0] ? NONE : key_at(timeline, time);
}

/* The usual case: a timeline whose values are simply stored, and that no other overwrites. */
static inline void store_values(batch *pending, const spine_timeline *timeline, float time, float stored_until)
{
    uint32_t last = timeline->key_count - 1;
    float end = timeline->times[last];
    if (end > time) {
        if (time >= timeline->times[0])
            queue_channels(pending, timeline, timeline->first_value, last == 1 ? 0 : (uint32_t)key_at(timeline, time));
    } else if (end > stored_until) {
        store_last(pending->pose->values, pending->solver->skeleton->setup, timeline);
    }
}

/* Most deforms of a skeleton with several skins are of attachments that are not worn. */
static inline bool may_be_shown(const spine_attachment *attachments, const spine_pose *pose, int32_t keyed)
{
    int32_t shown = pose->slots[attachments[keyed].slot].attachment;
    return attachments[keyed].first_follower != NONE ||
           (shown != NONE && (shown == keyed || attachments[shown].leader == keyed));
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
    pending.count = pending.deform_count = 0;
    if (!replaces)
        memset(solver->switched, false, solver->skeleton->slot_count);

    QS_ASSERT(!pose->sampled || (pose->sampled == clip && replaces && pose->sampled_time <= mixing->time));
    float time = mixing->time, stored_until = pose->sampled ? pose->sampled_time : -INFINITY;
    int stored_kind = replaces && !clip->overlaps ? TIMELINE_VALUES : NONE;
    const spine_timeline *end = clip->timelines + clip->timeline_count;
    for (const spine_timeline *timeline = clip->timelines; timeline < end; timeline++) {
        if (__builtin_expect((int)timeline->kind == stored_kind, true)) {
            store_values(&pending, timeline, time, stored_until);
            continue;
        }
        if (timeline->kind == TIMELINE_DEFORM && !may_be_shown(solver->skeleton->attachments, pose, timeline->target))
            continue;
        int32_t key = find_key(timeline, time);
        if (key != NONE && timeline->kind == TIMELINE_DRAW_ORDER && timeline->times[key] <= stored_until)
            continue;
        if (key != NONE && timeline->kind == TIMELINE_ATTACHMENT && replaces)
            qs_spine_show(solver, pose, (uint32_t)timeline->target, timeline->placeholders[key]);
        else if (key != NONE || timeline->folder.items)
            apply_other(&pending, timeline, key);
    }
    if (pending.count > 0 || pending.deform_count > 0)
        flush(&pending);
    pose->tinted |= clip->has_tints;
}
