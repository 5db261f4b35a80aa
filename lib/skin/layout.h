/* The clustered layout: vertices regrouped into blocks of eight that use the same joints, so that a kernel broadcasts
 * each joint instead of gathering eight. */
#ifndef QS_SKIN_LAYOUT_H
#define QS_SKIN_LAYOUT_H

#include "base/loader.h"
#include "qskin/instance.h"

enum { QS_BLOCK = 8 };

enum {
    QS_BLOCK_MIXED = 1, /* leftovers: each lane has joints of its own */
    QS_BLOCK_EXACT = 2, /* each weight has its own position, since they do not agree on one */
    QS_BLOCK_RIGID = 4  /* one joint at weight 1; never combined with the others */
};

/* Blocks of one form, one after another. A block has, in `floats`, these columns of QS_BLOCK:
 *   the normal's x, y, z; unless exact, the position's x, y, z; unless rigid, for each influence its weight and,
 *   if exact, the x, y, z of its position times that weight.
 * In `indices` it has a column of output vertices, then each influence's joint, or if mixed a column of joints.
 * Spare lanes repeat the first. */
typedef struct qs_block_run {
    uint32_t form; /* QS_BLOCK_* bits */
    uint32_t influences, block_count;
    const float *floats;
    const uint32_t *indices;
} qs_block_run;

typedef struct qs_skin_layout {
    const qs_block_run *runs;
    size_t run_count;
} qs_skin_layout;

static inline size_t qs_block_floats(uint32_t form, size_t influences)
{
    return QS_BLOCK * (form & QS_BLOCK_RIGID ? 6 : form & QS_BLOCK_EXACT ? 3 + 4 * influences : 6 + influences);
}

static inline size_t qs_block_indices(uint32_t form, size_t influences)
{
    return QS_BLOCK + influences * (form & QS_BLOCK_MIXED ? QS_BLOCK : 1);
}

typedef struct qs_layout_plan {
    const qs_draw *draws;
    uint32_t draw_count, joint_count;
    float tolerance;      /* a vertex's weights share one position where that moves it by no more than this */
    bool tangents;        /* every mesh has them */
    const bool *morphing; /* for each vertex of the draws, whether a morph moves it; or NULL */
} qs_layout_plan;

const qs_skin_layout *qs_skin_layout_build(qs_loader *loader, const qs_layout_plan *plan);

#endif
