/* What slots show: attachments, their deforms and frames, and the draw order. */
#include <float.h>

#include "runtime/spine/pose/deform.h"
#include "runtime/spine/pose/solver.h"

void qs_spine_show(spine_solver *solver, spine_pose *pose, uint32_t slot, int32_t placeholder)
{
    spine_slot_state *state = &pose->slots[slot];
    int32_t next = placeholder == NONE ? NONE : solver->placeholders[placeholder];
    if (next == state->attachment || solver->pinned[slot] != KEYED)
        return;
    bool alike = deform_alike(solver->skeleton, next, state->attachment);
    solver->switched[slot] = !alike;
    *state = (spine_slot_state){ next, NONE, state->deformed && alike };
}

/* Steps through the slots that now show the keyed attachment or a linked mesh that follows it. Start `cursor` at the
 * keyed attachment. Returns NONE at the end. */
static inline int32_t next_keyed_slot(const spine_skeleton *skeleton, const spine_pose *pose, int32_t keyed,
                                      int32_t *cursor)
{
    const spine_attachment *attachments = skeleton->attachments;
    while (*cursor != NONE) {
        int32_t candidate = *cursor;
        uint32_t slot = attachments[candidate].slot;
        int32_t shown = pose->slots[slot].attachment;
        *cursor = candidate == keyed ? attachments[keyed].first_follower : attachments[candidate].next_follower;
        if (shown == candidate || (candidate == keyed && shown != NONE && attachments[shown].leader == keyed))
            return (int32_t)slot;
    }
    return NONE;
}

void qs_spine_defer_deform(const spine_skeleton *skeleton, spine_pose *pose, spine_deform_point at)
{
    int32_t keyed = at.timeline->target, cursor = skeleton->attachments[keyed].geometry.weight_count > 0 ? keyed : NONE;
    for (int32_t slot; (slot = next_keyed_slot(skeleton, pose, keyed, &cursor)) != NONE;) {
        pose->slots[slot].deformed = true;
        pose->deforms[slot] = at;
    }
}

/* The pose holds moved weights, not offsets, so that skinning can read them as they are. Mixing therefore takes them
 * back towards the attachment's own by the weight, and adds as much of the keys' offsets. */
void qs_spine_deform(const spine_solver *solver, spine_pose *pose, spine_deform_point at, spine_deform_point base,
                     const spine_mixing *mixing)
{
    const spine_skeleton *skeleton = solver->skeleton;
    const spine_timeline *timeline = at.timeline;
    const qs_mesh *geometry = &skeleton->attachments[timeline->target].geometry;
    int32_t cursor = geometry->weight_count > 0 ? timeline->target : NONE;
    for (int32_t slot; (slot = next_keyed_slot(skeleton, pose, timeline->target, &cursor)) != NONE;) {
        QS_ASSERT(geometry->weight_count <= skeleton->slots[slot].max_deformed_weights);
        qs_weight *weights = deformed_weights(skeleton, pose, (uint32_t)slot);
        /* An attachment that this layer has brought has nothing below to mix with. */
        double weight = mixing->mode == MIXING_LAYER && solver->switched[slot] ? 1 : mixing->weight;
        if (!pose->slots[slot].deformed || (weight == 1 && !mixing->additive))
            memcpy(weights, geometry->weights, geometry->weight_count * sizeof *weights);
        else if (!mixing->additive)
            for (uint32_t i = 0; i < geometry->weight_count; i++)
                mix_weight(&weights[i], &weights[i], &geometry->weights[i], (float)weight);
        pose->slots[slot].deformed = true;
        add_deform(weights, at, weight);
        if (base.key != NONE)
            add_deform(weights, base, -weight);
    }
}

/* 0, 1, ... last, ... 1, 0, 1, ... */
static double bounce(double step, double last)
{
    double phase = last > 0 ? fmod(step, 2 * last) : 0;
    return fmin(phase, 2 * last - phase);
}

/* In images. Spine's runtimes add this much, so that a time that is a rounding error short of an image shows it. */
#define SEQUENCE_SLACK 1e-5

static double sequence_frame(const spine_sequence_key *key, double elapsed, double count)
{
    double last = count - 1, step = key->index + (key->delay > 0 ? floor(elapsed / key->delay + SEQUENCE_SLACK) : 0);
    switch (key->playback) {
    case PLAY_ONCE:
        return fmin(step, last);
    case PLAY_LOOP:
        return fmod(step, count);
    case PLAY_PINGPONG:
        return bounce(step, last);
    case PLAY_ONCE_REVERSE:
        return fmax(last - step, 0);
    case PLAY_LOOP_REVERSE:
        return last - fmod(step, count);
    case PLAY_PINGPONG_REVERSE:
        return bounce(step + last, last);
    default:
        return fmin(key->index, last);
    }
}

void qs_spine_advance_sequence(const spine_skeleton *skeleton, spine_pose *pose, const spine_timeline *timeline,
                               uint32_t key, double time)
{
    /* The time, the key's time and the delay are all floats, whose errors outgrow the slack in a long clip. */
    double elapsed = time * (1 + 2 * FLT_EPSILON) - timeline->times[key];
    for (int32_t cursor = timeline->target, slot;
         (slot = next_keyed_slot(skeleton, pose, timeline->target, &cursor)) != NONE;) {
        spine_slot_state *state = &pose->slots[slot];
        uint32_t count = skeleton->attachments[state->attachment].sequence.count;
        if (count > 0)
            state->frame = (int32_t)sequence_frame(&timeline->sequences[key], elapsed, count);
    }
}

/* The moved items take their places, and the others fill the gaps in order. Leaves `moved` all false. */
static void permute(uint32_t *order, uint32_t count, spine_order_key key, bool *moved)
{
    for (uint32_t i = 0; i < count; i++)
        order[i] = UINT32_MAX;
    for (uint32_t i = 0; i < key.count; i++) {
        order[key.moves[i].to] = key.moves[i].from;
        moved[key.moves[i].from] = true;
    }
    for (uint32_t item = 0, place = 0; item < count; item++) {
        if (moved[item]) {
            moved[item] = false;
            continue;
        }
        while (order[place] != UINT32_MAX)
            place++;
        order[place] = item;
    }
}

void qs_spine_reorder(spine_solver *solver, spine_pose *pose, const spine_timeline *timeline, int32_t key)
{
    spine_order_key moves = key == NONE ? (spine_order_key){ 0 } : timeline->orders[key];
    spine_indices folder = timeline->folder;
    if (!folder.items) {
        permute(pose->order, solver->skeleton->slot_count, moves, solver->marks);
        return;
    }
    permute(solver->permutation, folder.count, moves, solver->marks);
    for (uint32_t i = 0; i < folder.count; i++)
        solver->marks[folder.items[i]] = true;
    for (uint32_t place = 0, taken = 0; taken < folder.count; place++) {
        if (solver->marks[pose->order[place]]) {
            solver->marks[pose->order[place]] = false;
            pose->order[place] = folder.items[solver->permutation[taken++]];
        }
    }
}
