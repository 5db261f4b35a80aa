/* A geometry as an engine would prepare it: split to fit a palette, sorted by weight count, in vertex-cache order and
 * with the vertices of qs_mesh_buffers. Every technique gets the same care. */
#ifndef QSKINBENCH_LAYOUT_H
#define QSKINBENCH_LAYOUT_H

#include "qskin/buffers.h"
#include "qskinbench/measure/geometry.h"

/* Empty vertices follow the last, so that any range can be rounded up to whole triangles. */
enum { SPARE_VERTICES = 2 };

typedef struct span {
    uint32_t first, count;
} span;

/* What one program draws with one palette. A triangle goes with the vertex of it that has the most weights. */
typedef struct batch {
    uint32_t part, weights;
    span vertices, indices;
} batch;

typedef struct layout_options {
    bool exact, untuned;
    bool triangles;      /* whether they will be drawn, and so need ordering */
    bool fewest_draws;   /* one for each part, with no variants by weight count */
    uint32_t max_joints; /* of a palette */
} layout_options;

typedef struct layout {
    layout_options options;
    uint32_t part_count, part_joints;
    uint32_t *joint_sources; /* for each part, the geometry's joint in each place of its palette */
    qs_buffer_layout format;
    void *vertices; /* those on the border between parts come once in each */
    uint32_t *vertex_sources, *indices;
    uint32_t vertex_count, index_count;
    qs_weight *weights; /* a vertex's own in the exact form, and otherwise those of its bind form */
    uint32_t *weight_joints;
    uint32_t weight_count;
    batch *batches; /* by weights, then by part */
    uint32_t batch_count;
} layout;

/* Fails with QS_ERR_UNSUPPORTED if one triangle has more joints than a palette holds. Release the layout after a
 * failure too. */
bool layout_build(layout *l, const geometry *s, layout_options options, qs_error *err);
void layout_release(layout *l);

/* The triangles, and the vertices outside any, that share a palette. */
typedef struct part {
    uint32_t *joints, *vertices, *indices; /* indices count within `vertices` */
    uint32_t joint_count, vertex_count, index_count;
} part;

/* Returns the number of parts, or 0 on failure. */
uint32_t split_into_parts(part **parts, const geometry *s, layout_options options, qs_error *err);
void parts_free(part *parts, uint32_t count);

#endif
