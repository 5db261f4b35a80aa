/* The clustered layout: vertices regrouped into blocks that use the same joints, so that a kernel broadcasts each joint
 * instead of gathering one a lane. A block is as wide as the model's kernel. Its numbers lie in columns of one cache
 * line, which narrow blocks share side by side, so any narrower kernel can read the same layout. */
#ifndef QS_RUNTIME_SKIN_LAYOUT_H
#define QS_RUNTIME_SKIN_LAYOUT_H

#include "qskin/instance.h"
#include "runtime/base/loader.h"

enum { QS_COLUMN = 64 / sizeof(float), QS_NARROWEST = 4, QS_TANGENT_COLUMNS = 4 };

enum {
    QS_BLOCK_BLENDED = 0, /* the lanes share their joints, and a vertex has one position */
    QS_BLOCK_MIXED = 1,   /* leftovers: each lane has joints of its own */
    QS_BLOCK_EXACT = 2,   /* each weight has its own position, since they do not agree on one */
    QS_BLOCK_RIGID = 4    /* one joint at weight 1; never combined with the others */
};

/* Morphed blocks are copied to this many columns on the stack, which limits a vertex's weights in a model with morphs.
 */
enum { QS_STAGE_COLUMNS = 128, QS_MOST_MORPHED_WEIGHTS = (QS_STAGE_COLUMNS - QS_TANGENT_COLUMNS - 3) / 4 };

/* What morphs at weight 1 add to one column's width of a run's lanes: a patch for each morph that moves any of them. */
typedef struct qs_patches {
    size_t count;
    const uint32_t *morphs;
    const float *deltas; /* for each, the run's moving columns, and then three for the tangent if the layout turns it */
} qs_patches;

/* Blocks of one form, one after another, with their lanes numbered through. A block's spare lanes repeat its first. */
typedef struct qs_block_run {
    uint32_t form; /* QS_BLOCK_* bits */
    uint32_t influences, lane_count;
    uint32_t consecutive_lanes; /* those of its first blocks, which each hold consecutive vertices in order */
    /* Columns: the normal's x, y, z; unless exact, the position's x, y, z; unless rigid, for each influence its weight
     * and, if exact, the x, y, z of its position times that weight. In a blended block the later weights are ratios
     * to the first, and the vectors have been multiplied by the first, so the first joint needs no multiplying. */
    const float *floats;
    const float *tangents;     /* columns of x, y, z and the sign; or NULL */
    const uint32_t *vertices;  /* where each lane's output goes, and then a column of zeros to look ahead into */
    const uint32_t *joints;    /* each influence's, for every QS_NARROWEST lanes; or if mixed a column for each */
    const qs_patches *patches; /* for each QS_COLUMN lanes; NULL if no morph moves the run */
} qs_block_run;

typedef struct qs_skin_layout {
    uint32_t width; /* of a block: a power of two, from QS_NARROWEST to QS_COLUMN */
    uint32_t vertex_count;
    const qs_block_run *runs;
    size_t run_count;
    bool turns_tangents; /* some morph does */
} qs_skin_layout;

/* The columns of floats before that influence's; after the last, all of them. */
static inline size_t qs_block_columns(uint32_t form, size_t influences)
{
    return form & QS_BLOCK_RIGID ? 6 : form & QS_BLOCK_EXACT ? 3 + 4 * influences : 6 + influences;
}

/* The first columns of floats, which hold all that a morph can move. */
static inline size_t qs_moving_columns(uint32_t form, size_t influences)
{
    return qs_block_columns(form, form & QS_BLOCK_EXACT ? influences : 0);
}

static inline void qs_add_to_columns(float *lane, qs_vec3 v)
{
    lane[0] += v.x;
    lane[QS_COLUMN] += v.y;
    lane[2 * QS_COLUMN] += v.z;
}

/* Where a lane is in the first column, in an array that has this many columns. */
static inline size_t qs_lane_place(size_t lane, size_t columns)
{
    return lane / QS_COLUMN * QS_COLUMN * columns + lane % QS_COLUMN;
}

typedef struct qs_layout_plan {
    const qs_draw *draws;
    const qs_model *model; /* for its morphs */
    uint32_t draw_count, vertex_count, joint_count, morph_count;
    uint32_t width;
    uint32_t batch;  /* this many consecutive vertices take neighbouring lanes, if a block has them */
    float tolerance; /* a vertex's weights share one position where that moves it by no more than this */
    bool tangents;   /* every mesh has them */
} qs_layout_plan;

const qs_skin_layout *qs_skin_layout_build(qs_loader *loader, const qs_layout_plan *plan);

#endif
