/* What slots show: attachments, their deforms and frames, and the draw order. */
#include "spine/pose/solver.h"

void qs_spine_show(spine_solver *solver, uint32_t slot, int32_t placeholder)
{
    const spine_attachment *attachments = solver->skeleton->attachments;
    spine_slot_state *state = &solver->slots[slot];
    int32_t next = placeholder == NONE ? NONE : solver->placeholders[placeholder];
    if (next == state->attachment)
        return;
    bool keeps_deform =
        state->deformed && next != NONE && attachments[next].leader == attachments[state->attachment].leader;
    *state = (spine_slot_state){ next, NONE, keeps_deform };
}

point qs_spine_world_vertex(const spine_solver *solver, uint32_t slot, uint32_t vertex)
{
    const spine_attachment *shown = &solver->skeleton->attachments[solver->slots[slot].attachment];
    const qs_mesh *geometry = &shown->geometry;
    const qs_weight *weights = current_weights(solver, shown);
    point sum = { 0, 0 };
    for (uint32_t i = geometry->weight_starts[vertex]; i < geometry->weight_starts[vertex + 1]; i++) {
        point local = { weights[i].position.x, weights[i].position.y };
        sum += to_world(&solver->worlds[geometry->weight_joints[i]], local) * (double)weights[i].weight;
    }
    return sum;
}

/* Steps through the slots that now show the keyed attachment or a linked mesh that follows it. Start `cursor` at the
 * keyed attachment. Returns NONE at the end. */
static int32_t next_keyed_slot(const spine_solver *solver, int32_t keyed, int32_t *cursor)
{
    const spine_attachment *attachments = solver->skeleton->attachments;
    while (*cursor != NONE) {
        int32_t candidate = *cursor;
        uint32_t slot = attachments[candidate].slot;
        int32_t shown = solver->slots[slot].attachment;
        *cursor = candidate == keyed ? attachments[keyed].first_follower : attachments[candidate].next_follower;
        if (shown == candidate || (candidate == keyed && shown != NONE && attachments[shown].leader == keyed))
            return (int32_t)slot;
    }
    return NONE;
}

static void add_offsets(qs_weight *weights, const spine_deform_key *key, float share)
{
    for (uint32_t i = 0; i < key->count; i++) {
        uint32_t place = key->first + i;
        qs_vec3 *position = &weights[place / 2].position;
        *(place % 2 ? &position->y : &position->x) += key->offsets[i] * share;
    }
}

void qs_spine_deform(spine_solver *solver, const spine_timeline *timeline, uint32_t key, double fraction,
                     const spine_mixing *mixing)
{
    const qs_mesh *geometry = &solver->skeleton->attachments[timeline->target].geometry;
    for (int32_t cursor = timeline->target, slot;
         (slot = next_keyed_slot(solver, timeline->target, &cursor)) != NONE;) {
        qs_weight *weights = solver->buffers[slot].weights;
        if (!solver->slots[slot].deformed) {
            memcpy(weights, geometry->weights, geometry->weight_count * sizeof *weights);
        } else if (!mixing->additive) {
            for (uint32_t i = 0; i < geometry->weight_count; i++) {
                qs_vec3 *position = &weights[i].position;
                position->x = (float)lerp(position->x, geometry->weights[i].position.x, mixing->mix);
                position->y = (float)lerp(position->y, geometry->weights[i].position.y, mixing->mix);
            }
        }
        solver->slots[slot].deformed = true;
        add_offsets(weights, &timeline->deforms[key], (float)((1 - fraction) * mixing->mix));
        if (fraction != 0)
            add_offsets(weights, &timeline->deforms[key + 1], (float)(fraction * mixing->mix));
    }
}

/* 0, 1, ... last, ... 1, 0, 1, ... */
static double bounce(double step, double last)
{
    double phase = last > 0 ? fmod(step, 2 * last) : 0;
    return fmin(phase, 2 * last - phase);
}

static double sequence_frame(const spine_sequence_key *key, double elapsed, double count)
{
    double last = count - 1, step = key->index + (key->delay > 0 ? floor(elapsed / key->delay + 1e-5) : 0);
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

void qs_spine_advance_sequence(spine_solver *solver, const spine_timeline *timeline, uint32_t key, double time)
{
    for (int32_t cursor = timeline->target, slot;
         (slot = next_keyed_slot(solver, timeline->target, &cursor)) != NONE;) {
        spine_slot_state *state = &solver->slots[slot];
        uint32_t count = solver->skeleton->attachments[state->attachment].sequence.count;
        if (count > 0)
            state->frame = (int32_t)sequence_frame(&timeline->sequences[key], time - timeline->times[key], count);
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

void qs_spine_reorder(spine_solver *solver, const spine_timeline *timeline, int32_t key)
{
    spine_order_key moves = key == NONE ? (spine_order_key){ 0 } : timeline->orders[key];
    spine_indices folder = timeline->folder;
    if (!folder.items) {
        permute(solver->order, solver->skeleton->slot_count, moves, solver->marks);
        return;
    }
    permute(solver->permutation, folder.count, moves, solver->marks);
    for (uint32_t i = 0; i < folder.count; i++)
        solver->marks[folder.items[i]] = true;
    for (uint32_t place = 0, taken = 0; taken < folder.count; place++) {
        if (solver->marks[solver->order[place]]) {
            solver->marks[solver->order[place]] = false;
            solver->order[place] = folder.items[solver->permutation[taken++]];
        }
    }
}
