/* Copying and mixing whole poses. Both pass over what no clip can have changed: the slots that have no colour or deform
 * keys, and all colours while neither pose is tinted. */
#include "runtime/spine/pose/pose.h"

#include "runtime/base/assert.h"
#include "runtime/spine/affine.h"
#include "runtime/spine/pose/deform.h"

static size_t block_bytes(const spine_skeleton *skeleton)
{
    return (size_t)skeleton->slot_count * SLOT_AND_ORDER_BYTES + skeleton->bone_count;
}

void qs_spine_setup_init(spine_pose *pose, const spine_skeleton *skeleton, spine_allocator *from)
{
    *pose = (spine_pose){ .values = skeleton->setup };
    pose->slots = allocate(from, block_bytes(skeleton), 1);
    if (from->failed)
        return;
    pose->order = (uint32_t *)(pose->slots + skeleton->slot_count);
    pose->changes = (uint8_t *)(pose->order + skeleton->slot_count);
    for (uint32_t slot = 0; slot < skeleton->slot_count; slot++) {
        pose->slots[slot] = (spine_slot_state){ NONE, NONE, false };
        pose->order[slot] = slot;
    }
}

void qs_spine_pose_init(spine_pose *pose, const spine_skeleton *skeleton, spine_allocator *from)
{
    qs_spine_setup_init(pose, skeleton, from);
    pose->values = allocate(from, skeleton->value_count, sizeof *pose->values);
    pose->weights = allocate(from, skeleton->deformed_weight_count, sizeof *pose->weights);
    pose->deforms = allocate(from, skeleton->slot_count, sizeof *pose->deforms);
    if (!from->failed)
        memcpy(pose->values, skeleton->setup, skeleton->value_count * sizeof *pose->values);
}

/* In pieces, since glibc copies more than 2 kB with an instruction that takes long to start. */
static void copy_values(double *out, const double *from, uint32_t first, uint32_t end)
{
    enum { PIECE = 2048 / sizeof(double) };
    for (; first < end; first += PIECE) {
        volatile size_t count = end - first < PIECE ? end - first : PIECE; /* or the compiler picks that instruction */
        memcpy(&out[first], &from[first], count * sizeof(double));
    }
}

/* The weights of the attachment that a slot shows, before any deferred deform. */
static inline const qs_weight *stored_weights(const spine_skeleton *skeleton, const spine_pose *pose,
                                              const spine_attachment *shown)
{
    return pose->deferred ? shown->geometry.weights : current_weights(skeleton, pose, shown);
}

static void copy_deforms(const spine_skeleton *skeleton, spine_pose *out, const spine_pose *from)
{
    for (uint32_t i = 0; i < skeleton->deformable.count; i++) {
        uint32_t slot = skeleton->deformable.items[i];
        if (!from->slots[slot].deformed)
            continue;
        const spine_attachment *shown = &skeleton->attachments[from->slots[slot].attachment];
        qs_weight *weights = deformed_weights(skeleton, out, slot);
        memmove(weights, stored_weights(skeleton, from, shown), shown->geometry.weight_count * sizeof *weights);
        if (from->deferred)
            add_deform(weights, from->deforms[slot], 1);
    }
    out->deferred = false;
}

void qs_spine_pose_copy(const spine_skeleton *skeleton, spine_pose *out, const spine_pose *from)
{
    copy_deforms(skeleton, out, from);
    if (out == from)
        return;
    out->sampled = NULL;
    copy_values(out->values, from->values, 0, first_bone_value(skeleton->bone_count));
    copy_values(out->values, from->values, first_constraint_value(skeleton, 0), skeleton->value_count);
    for (uint32_t i = 0, count = out->tinted || from->tinted ? skeleton->tintable.count : 0; i < count; i++) {
        uint32_t first = first_slot_value(skeleton, skeleton->tintable.items[i]);
        memcpy(&out->values[first], &from->values[first], OWNER_VALUES * sizeof(double));
    }
    out->tinted = from->tinted;
    memcpy(out->slots, from->slots, block_bytes(skeleton));
}

static inline point pair_at(const double *values)
{
    point pair;
    memcpy(&pair, values, sizeof pair);
    return pair;
}

static inline void mix_pair(double *out, const double *older, const double *newer, point weights)
{
    point mixed = pair_at(older) + (pair_at(newer) - pair_at(older)) * weights;
    memcpy(out, &mixed, sizeof mixed);
}

/* All the values of a slot or a constraint. */
static inline void mix_owner(double *out, const double *older, const double *newer, double weight)
{
#pragma GCC unroll 4
    for (int i = 0; i < OWNER_VALUES; i += 2)
        mix_pair(&out[i], &older[i], &newer[i], (point){ weight, weight });
}

static void mix_bones(uint32_t count, spine_pose out, spine_pose older, spine_pose newer, double weight)
{
    _Static_assert(BONE_ROTATION == 0 && BONE_X < 4 && BONE_Y < 4 && BONE_INHERIT == 7, "the pairs below");
    point both = { weight, weight };
    for (size_t bone = 0; bone < count; bone++) {
        unsigned changes = older.changes[bone] | newer.changes[bone], written = changes | out.changes[bone];
        if (!written)
            continue;
        out.changes[bone] = (uint8_t)changes;
        double *values = &out.values[bone * BONE_VALUES];
        const double *from = &older.values[bone * BONE_VALUES], *to = &newer.values[bone * BONE_VALUES];
        point mixed = pair_at(from), change = pair_at(to) - mixed;
        if (__builtin_expect(fabs(change[0]) > 180, false))
            change[0] = wrap(change[0]);
        mixed += change * both;
        memcpy(values, &mixed, sizeof mixed);
        mix_pair(values + 2, from + 2, to + 2, both);
        if (written & BONE_DISTORTED) {
            mix_pair(values + 4, from + 4, to + 4, both);
            mix_pair(values + 6, from + 6, to + 6, (point){ weight, 1 }); /* the inherit mode is newer's */
        }
    }
}

static void mix_constraints(const spine_skeleton *skeleton, double *out, const double *older, const double *newer,
                            double weight)
{
    for (uint32_t i = 0; i < skeleton->constraint_count; i++) {
        uint32_t first = first_constraint_value(skeleton, i);
        double switches[IK_STRETCH + 1 - IK_BEND_POSITIVE];
        memcpy(switches, &newer[first + IK_BEND_POSITIVE], sizeof switches);
        mix_owner(&out[first], &older[first], &newer[first], weight);
        if (skeleton->constraints[i].kind == CONSTRAINT_IK)
            memcpy(&out[first + IK_BEND_POSITIVE], switches, sizeof switches);
    }
}

/* A deform mixes where both poses show the attachment, and is otherwise newer's. Returns whether there is one. */
static bool mix_deform(const spine_skeleton *skeleton, spine_pose *out, const spine_pose *older,
                       const spine_pose *newer, uint32_t slot, float weight)
{
    spine_slot_state before = older->slots[slot], after = newer->slots[slot];
    bool mixes = deform_alike(skeleton, before.attachment, after.attachment);
    if (!mixes && !after.deformed)
        return false;
    const spine_attachment *shown = &skeleton->attachments[after.attachment];
    QS_ASSERT(shown->geometry.weight_count <= skeleton->slots[slot].max_deformed_weights);
    const qs_weight *to = stored_weights(skeleton, newer, shown);
    const qs_weight *from = mixes ? stored_weights(skeleton, older, shown) : to;
    qs_weight *weights = deformed_weights(skeleton, out, slot);
    if (from == to)
        memmove(weights, to, shown->geometry.weight_count * sizeof *weights);
    else
        for (size_t i = 0, count = shown->geometry.weight_count; i < count; i++)
            mix_weight(&weights[i], &from[i], &to[i], weight);
    if (older->deferred && before.deformed && mixes)
        add_deform(weights, older->deforms[slot], 1 - weight);
    if (newer->deferred && after.deformed)
        add_deform(weights, newer->deforms[slot], mixes ? weight : 1);
    return true;
}

void qs_spine_pose_mix(const spine_skeleton *skeleton, spine_pose *out, const spine_pose *older,
                       const spine_pose *newer, double weight)
{
    if (weight >= 1) {
        qs_spine_pose_copy(skeleton, out, newer);
        return;
    }
    out->sampled = NULL;
    mix_bones(skeleton->bone_count, *out, *older, *newer, weight);
    mix_constraints(skeleton, out->values, older->values, newer->values, weight);
    bool tinted = older->tinted || newer->tinted;
    for (uint32_t i = 0, count = tinted || out->tinted ? skeleton->tintable.count : 0; i < count; i++) {
        uint32_t first = first_slot_value(skeleton, skeleton->tintable.items[i]);
        mix_owner(&out->values[first], &older->values[first], &newer->values[first], weight);
    }
    out->tinted = tinted;

    /* A slot's state is copied only once its deform is mixed, since `out` may be `older`. */
    uint32_t done = 0;
    for (uint32_t i = 0; i < skeleton->deformable.count; i++) {
        uint32_t slot = skeleton->deformable.items[i];
        bool in_newer = newer->slots[slot].deformed;
        if (!in_newer && !older->slots[slot].deformed)
            continue;
        if (!mix_deform(skeleton, out, older, newer, slot, (float)weight) || in_newer)
            continue;
        memmove(&out->slots[done], &newer->slots[done], (slot + 1 - done) * sizeof *out->slots);
        out->slots[slot].deformed = true;
        done = slot + 1;
    }
    out->deferred = false;
    memmove(&out->slots[done], &newer->slots[done],
            (size_t)skeleton->slot_count * SLOT_AND_ORDER_BYTES - done * sizeof *out->slots);
}
