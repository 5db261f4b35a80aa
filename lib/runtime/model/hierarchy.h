/* The order in which a hierarchy's joints are composed. */
#ifndef QS_RUNTIME_MODEL_HIERARCHY_H
#define QS_RUNTIME_MODEL_HIERARCHY_H

#include "runtime/base/loader.h"

#define QS_NO_TRACK UINT32_MAX

/* One step: world[joint] = world[parent] * local. Places are counted in floats. */
typedef struct qs_link {
    int32_t joint, parent;
    int32_t local; /* in the row of sampled tracks if `moves`, else in the constant transforms */
    uint32_t moves;
} qs_link;

enum { QS_MOST_BRANCHES = 32, QS_NO_BRANCH = 255 };

/* The same walk in joint order, for a crowd. A joint's parent is the joint before it unless it recalls one that was
 * kept. Branch 0 is the identity. */
typedef struct qs_step {
    uint8_t recall, keep;
} qs_step;

typedef struct qs_hierarchy {
    /* The roots, and then the others by depth, in pairs that do not depend on each other. A lone one is listed twice.
     */
    const qs_link *links;
    uint32_t count, root_count;
    const qs_step *steps; /* one a joint, or NULL if too many branches are open at once */
} qs_hierarchy;

/* With no `tracks`, every joint is constant. */
bool qs_hierarchy_build(qs_loader *loader, qs_hierarchy *hierarchy, const int32_t *parents, const uint32_t *tracks,
                        uint32_t joint_count);
/* The joints from `first` up to `end`, in their own order and without steps. `links` has room for two a joint. */
qs_hierarchy qs_hierarchy_of_range(qs_link *links, const int32_t *parents, uint32_t first, uint32_t end);

#endif
