/* The gpu/STAGE/TECHNIQUE/STORAGE rows. */
#ifndef QSKINBENCH_GPU_ROW_H
#define QSKINBENCH_GPU_ROW_H

#include "qskinbench/measure/rounds.h"
#include "qskinbench/measure/scene.h"

typedef struct gpu_row gpu_row;

enum {
    STAGE_COMPUTE = 1,
    STAGE_WRITES_VERTICES = 2,
    STAGE_DRAWS_TRIANGLES = 4,
    STAGE_SKINS_NOTHING = 8 /* so copies and the pass-through control mean nothing to it */
};

typedef struct stage {
    const char *name, *summary;
    uint32_t flags; /* STAGE_* bits */
    void (*submit)(gpu_row *t);
} stage;

/* Ends with a NULL name. */
extern const stage stages[];
const stage *stage_find(const char *name);

typedef struct workload {
    uint32_t instances, copies;
} workload;

enum { MAX_OUTPUT_VERTICES = 1 << 22, OUTPUT_VERTEX_BYTES = 24 };

struct gpu_row {
    timed_row base;
    scene *scene;
    const stage *stage;
    const mesh *mesh;
    technique technique;
    workload size;
    qs_gl_palettes *palettes;
    qs_transform *split_poses; /* for each instance, the palette of each part; NULL for a model in one part */
    struct {
        GLuint handle;
        GLint place, range;
    } programs[5];      /* by number of weights */
    bool overhead_only; /* cut each draw to one primitive */
    GLuint timer;
};

/* Rows share their poses where they can, so that none is favoured by where its copy lies in memory. */
static inline const qs_transform *gpu_row_transforms(const gpu_row *t)
{
    return t->split_poses ? t->split_poses : t->scene->poses;
}

/* Fails with QS_ERR_UNSUPPORTED for what the device lacks. */
gpu_row *gpu_row_open(scene *s, row *r, workload size, qs_error *err);
/* Issues one frame of its stage, without waiting for it. */
void gpu_row_submit(gpu_row *t);
/* Runs its programs into the scene's output buffer, batch after batch and within each instance after instance. */
void gpu_row_capture(gpu_row *t);
/* Compares what it computes with the reference, and stores the errors in its row. It must have one copy. */
bool gpu_row_check(gpu_row *t, qs_error *err);
/* Stores its draws and uploaded bytes in its row. */
void gpu_row_describe(const gpu_row *t);
/* Draws a frame and reads it: FRAME_SIDE squared RGBA pixels, top row first. */
void gpu_row_photograph(gpu_row *t, uint8_t *pixels);

/* Fills in the entry for its technique and storage, keeping max_joints at the best so far in case the driver dies. */
void probe_capacity(device *d, capacity *entry);

#endif
