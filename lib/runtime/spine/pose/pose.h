/* A skeleton as clips leave it, before any constraint has run. */
#ifndef QS_RUNTIME_SPINE_POSE_POSE_H
#define QS_RUNTIME_SPINE_POSE_POSE_H

#include <string.h>

#include "runtime/base/arena.h"
#include "runtime/spine/clip.h"

typedef struct spine_slot_state {
    int32_t attachment;
    int32_t frame;    /* of a sequence; NONE for its setup frame */
    int32_t deformed; /* a flag, as wide as the rest so that states compare as bytes */
} spine_slot_state;

/* How a bone may differ from the setup. SHIFTED is its position, and SHAPED is any other value. DISTORTED is set as
 * well if that includes its scale, its shear or its inherit mode. */
enum { BONE_SHIFTED = 1, BONE_SHAPED = 2, BONE_DISTORTED = 4 };

/* A place in a deform timeline: a key, and a fraction of the way to the next. */
typedef struct spine_deform_point {
    const spine_timeline *timeline;
    int32_t key;
    float fraction;
} spine_deform_point;

typedef struct spine_pose {
    double *values;
    bool tinted;        /* some slot's values may differ from the setup */
    qs_weight *weights; /* each slot's, from its first_deformed_weight on; meaningless unless it is deformed */

    /* A deferred pose has `deforms`, one for each deformed slot, and no weights. Copying or mixing it makes them. */
    bool deferred;
    spine_deform_point *deforms;

    /* If not NULL, the values and the order are the setup's under this clip alone, at this time. A later time keys all
     * that this one did, so it needs no reset, and can pass over the timelines that had already ended. */
    const spine_clip *sampled;
    float sampled_time;

    /* These follow each other in one block, so that one call copies or compares them. */
    spine_slot_state *slots;
    uint32_t *order;  /* the slots, back to front */
    uint8_t *changes; /* of each bone */
} spine_pose;

enum { SLOT_AND_ORDER_BYTES = sizeof(spine_slot_state) + sizeof(uint32_t) };

/* Allocates piece by piece, so that the caller checks once. */
typedef struct spine_allocator {
    qs_arena *arena;
    qs_error *err;
    bool failed;
} spine_allocator;

static inline void *allocate(spine_allocator *from, size_t count, size_t size)
{
    void *memory = from->failed ? NULL : qs_arena_zalloc(from->arena, count, size, from->err);
    from->failed = !memory;
    return memory;
}

/* Both give the setup values and order, with no attachment shown. The first shares the skeleton's own values, so that
 * pose must not be changed. */
void qs_spine_setup_init(spine_pose *pose, const spine_skeleton *skeleton, spine_allocator *from);
void qs_spine_pose_init(spine_pose *pose, const spine_skeleton *skeleton, spine_allocator *from);
void qs_spine_pose_copy(const spine_skeleton *skeleton, spine_pose *out, const spine_pose *from);
/* Numbers move from `older` to `newer` by `weight`, and all else is newer's. `out` may be either. */
void qs_spine_pose_mix(const spine_skeleton *skeleton, spine_pose *out, const spine_pose *older,
                       const spine_pose *newer, double weight);

static inline qs_weight *deformed_weights(const spine_skeleton *skeleton, const spine_pose *pose, uint32_t slot)
{
    return &pose->weights[skeleton->slots[slot].first_deformed_weight];
}

/* The weights of an attachment that its slot shows, with any deform applied. */
static inline const qs_weight *current_weights(const spine_skeleton *skeleton, const spine_pose *pose,
                                               const spine_attachment *shown)
{
    return pose->slots[shown->slot].deformed ? deformed_weights(skeleton, pose, shown->slot) : shown->geometry.weights;
}

/* The two differ only in x and y, so all four floats can be mixed at once. `out` may be either. */
static inline void mix_weight(qs_weight *out, const qs_weight *from, const qs_weight *to, float weight)
{
    float __attribute__((vector_size(sizeof(qs_weight)))) a, b;
    memcpy(&a, from, sizeof a);
    memcpy(&b, to, sizeof b);
    a += (b - a) * weight;
    memcpy(out, &a, sizeof a);
}

/* Whether a deform of one attachment, which may be NONE, is also one of the other. */
static inline bool deform_alike(const spine_skeleton *skeleton, int32_t a, int32_t b)
{
    return a != NONE && b != NONE && skeleton->attachments[a].leader == skeleton->attachments[b].leader;
}

#endif
