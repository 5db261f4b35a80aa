/* The order in which a hierarchy's joints are composed. */
#ifndef QS_MODEL_HIERARCHY_H
#define QS_MODEL_HIERARCHY_H

#include "base/loader.h"

#define QS_NO_TRACK UINT32_MAX

/* One step: world[joint] = world[parent] * local. Places are counted in floats, and a root's parent is the identity
 * that is kept just before world[0]. */
typedef struct qs_link {
    int32_t joint, parent;
    int32_t local; /* in the row of sampled tracks if `moves`, else in the constant transforms */
    uint32_t moves;
} qs_link;

/* Links come in pairs that do not depend on each other, by depth; a lone joint is listed twice. */
typedef struct qs_hierarchy {
    const qs_link *links;
    uint32_t count;
} qs_hierarchy;

/* With no `tracks`, every joint is constant. */
bool qs_hierarchy_build(qs_loader *loader, qs_hierarchy *hierarchy, const int32_t *parents, const uint32_t *tracks,
                        uint32_t joint_count);

#endif
