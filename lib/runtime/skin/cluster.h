/* Choosing which vertices share a block. */
#ifndef QS_RUNTIME_SKIN_CLUSTER_H
#define QS_RUNTIME_SKIN_CLUSTER_H

#include "runtime/skin/layout.h"

enum { QS_MOST_SHARED = 12 };

typedef struct qs_joint_set {
    uint32_t count;
    uint32_t joints[QS_MOST_SHARED]; /* ascending */
} qs_joint_set;

typedef struct qs_member {
    const qs_draw *draw;
    uint32_t vertex;     /* in the draw's mesh */
    uint32_t influences; /* weights that are not zero; at least 1 */
    uint32_t form;       /* the cheapest that it can have: rigid, exact, or neither */
    qs_vec3 position;    /* the one that stands for all its weights, unless it is exact */
    uint64_t joints; /* sorted, from 1, in 15 bits each, so that equal sets are found at once; 0 if they do not fit */
} qs_member;

typedef struct qs_cluster {
    uint32_t form, influences;
    uint32_t count;
    uint32_t batched; /* the first members, which come in batches of consecutive vertices */
    bool consecutive; /* it is full, and holds consecutive vertices in order */
    uint32_t place;   /* in the output: of its middle member, or of a streak's first vertex */
    /* A streak is a block of consecutive vertices that one joint holds rigidly, and has no members. This is its draw,
     * and is NULL for any other cluster. */
    const qs_draw *streak;
    uint16_t members[QS_COLUMN];
} qs_cluster;

/* Adds the joints that move a member. False, with the set spoiled, if there are too many. */
bool qs_joint_set_add_member(qs_joint_set *set, const qs_member *member);

/* Puts each of at most 65535 members into one qs_cluster of at most the plan's width, appended to `clusters`.
 * `by_joint` is scratch for one value a joint, which must be zero and is left so. */
bool qs_cluster_members(qs_vector *clusters, const qs_member *members, uint32_t count, const qs_layout_plan *plan,
                        uint32_t *by_joint, qs_error *err);

#endif
