/* The gpu/STAGE/TECHNIQUE/STORAGE rows. */
#ifndef QSKINBENCH_GPU_ROW_H
#define QSKINBENCH_GPU_ROW_H

#include "qskinbench/measure/crowd.h"
#include "qskinbench/measure/rounds.h"
#include "qskinbench/measure/stages.h"

enum { MAX_OUTPUT_BYTES = 96 << 20 };
enum { MAX_DRAW_INSTANCES = 65535 }; /* the most that every device takes in one dimension of a dispatch */

static inline size_t output_vertex_bytes(const geometry *g)
{
    return sizeof(float) * output_floats(ROLE_COMPUTE, g->tangents);
}

static inline size_t max_output_vertices(const geometry *g)
{
    return MAX_OUTPUT_BYTES / output_vertex_bytes(g);
}

typedef struct gpu_row {
    timed_row base;
    scene *scene;
    const stage *stage;
    const mesh *mesh;
    variant variant; /* what all its programs have in common */
    workload size;
    crowd crowd;
    handle palettes;
    /* For each character, the palette of each part. It is NULL where the scene's poses are just that, which rows then
     * share, so that none is favoured by where its copy lies in memory. */
    qs_transform *arranged;
    handle skinned[2];   /* the buffers of vertices in this pose and the previous one, in the stages that have them */
    size_t skinned_room; /* in vertices */
    frame frame;
    double submit_time; /* of the last frame */
} gpu_row;

/* Fails with QS_ERR_UNSUPPORTED for what the device lacks. */
gpu_row *gpu_row_open(scene *s, row *r, workload size, qs_error *err);
/* Stores the figures of its frame in its row. */
void gpu_row_describe(const gpu_row *t);
/* Draws its first few characters: PICTURE_SIDE squared RGBA pixels, top row first. It cannot be timed afterwards. */
bool gpu_row_photograph(gpu_row *t, uint8_t *pixels, qs_error *err);

/* A character's previous pose is the next one's present pose. The two then differ enough to be told apart. */
static inline const qs_transform *pose_of(const scene *s, size_t index, bool previous)
{
    return s->poses + (index + previous) * s->geometry->joint_count;
}

/* The rest is in frames.c. This builds the stage's frame for the first `characters`. */
bool frame_build(frame *f, const gpu_row *t, uint32_t characters, qs_error *err);
/* Builds a frame of the stage's pass `index` alone, which leaves its vertices in the pass's output buffer. */
bool frame_build_captured(frame *f, const gpu_row *t, uint32_t index, qs_error *err);
/* Cuts each draw to one primitive. */
void frame_cut(frame *f);
void frame_release(frame *f);

/* These two are in gpu_check.c. The first is the row's timed_row.check. */
bool gpu_row_check(timed_row *base, qs_error *err);
/* Fills in the entry for its technique and storage, keeping max_joints at the best so far in case the driver dies. */
void probe_capacity(device *d, capacity *entry);

#endif
