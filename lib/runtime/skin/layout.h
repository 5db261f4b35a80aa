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

/* Blocks of one form, one after another, with their lanes numbered through. A block's spare lanes repeat its first. */
typedef struct qs_block_run {
    uint32_t form; /* QS_BLOCK_* bits */
    uint32_t influences, lane_count;
    uint32_t consecutive_lanes; /* those of its first blocks, which each hold consecutive vertices in order */
    /* Columns: the normal's x, y, z; unless exact, the position's x, y, z; unless rigid, for each influence its weight
     * and, if exact, the x, y, z of its position times that weight. In a blended block the later weights are ratios
     * to the first, and the vectors have been multiplied by the first, so the first joint needs no multiplying. */
    const float *floats;
    const float *tangents;    /* columns of x, y, z and the sign; or NULL */
    const uint32_t *vertices; /* where each lane's output goes, and then a column of zeros to look ahead into */
    const uint32_t *joints;   /* each influence's, for every QS_NARROWEST lanes; or if mixed a column for each */
} qs_block_run;

typedef struct qs_draw_vertex {
    uint32_t draw, vertex;
} qs_draw_vertex;

typedef struct qs_skin_layout {
    uint32_t width; /* of a block: a power of two, from QS_NARROWEST to QS_COLUMN */
    uint32_t vertex_count;
    const qs_block_run *runs;
    size_t run_count;
    /* The runs after these hold the vertices that morphs move, as they are with every morph at 0. */
    size_t still_run_count;
    const qs_draw_vertex *morphing;
    uint32_t morphing_count;
} qs_skin_layout;

/* The columns of floats before that influence's; after the last, all of them. */
static inline size_t qs_block_columns(uint32_t form, size_t influences)
{
    return form & QS_BLOCK_RIGID ? 6 : form & QS_BLOCK_EXACT ? 3 + 4 * influences : 6 + influences;
}

/* Where a lane is in the first column, in an array that has this many columns. */
static inline size_t qs_lane_place(size_t lane, size_t columns)
{
    return lane / QS_COLUMN * QS_COLUMN * columns + lane % QS_COLUMN;
}

typedef struct qs_layout_plan {
    const qs_draw *draws;
    uint32_t draw_count, joint_count;
    uint32_t width;
    uint32_t batch;       /* this many consecutive vertices take neighbouring lanes, if a block has them */
    float tolerance;      /* a vertex's weights share one position where that moves it by no more than this */
    bool tangents;        /* every mesh has them */
    const bool *morphing; /* for each vertex of the draws, whether a morph moves it; or NULL */
} qs_layout_plan;

const qs_skin_layout *qs_skin_layout_build(qs_loader *loader, const qs_layout_plan *plan);

#endif
