/* How far each joint's weights reach, from which any pose's bounds follow without skinning it. */
#ifndef QS_RUNTIME_MODEL_REACH_H
#define QS_RUNTIME_MODEL_REACH_H

#include "runtime/model/kernels.h"
#include "runtime/model/model.h"

typedef struct qs_reach {
    qs_joint_box *boxes;
    float *morph_moves;        /* the longest move of each morph */
    float least_sum, most_sum; /* of a vertex's weights, which MD5 does not hold to 1 */
    float most_absolute;       /* the same for their absolute values */
    float slack;               /* for the positions that the skinning layout merges */
} qs_reach;

/* One walk over the weights, which must have their positions, gives the model's reach, each mesh's `positions` and
 * `max_weights`, and the box round those. */
bool qs_place_vertices(qs_loader *loader, qs_model *model, qs_box *bounds);
/* With `matrices`, the palette is not read. */
qs_box qs_reach_bounds(const qs_model *model, const qs_transform *palette, const float *matrices, const float *morphs);

#endif
