/* The gpu/STAGE/TECHNIQUE/STORAGE rows. */
#ifndef QSKINBENCH_GPU_ROW_H
#define QSKINBENCH_GPU_ROW_H

#include "qskinbench/measure/crowd.h"
#include "qskinbench/measure/rounds.h"

typedef struct gpu_row gpu_row;

enum {
    STAGE_COMPUTE = 1,
    STAGE_WRITES_VERTICES = 2,
    STAGE_SHADES = 4,       /* a real crowd, in which no two characters share a palette: so it has no copies */
    STAGE_SKINS_NOTHING = 8 /* so copies and the pass-through control mean nothing to it */
};

typedef struct stage {
    const char *name, *summary;
    uint32_t version; /* of its rows: raise it when their work changes */
    uint32_t flags;   /* STAGE_* bits */
    void (*submit)(gpu_row *t);
} stage;

/* Ends with a NULL name. */
extern const stage stages[];
const stage *stage_find(const char *name);

enum { MAX_OUTPUT_BYTES = 96 << 20 };

/* A position and a normal, and any tangent with its sign. */
static inline size_t output_vertex_bytes(const geometry *g)
{
    return sizeof(float) * (g->tangents ? 10 : 6);
}

static inline size_t max_output_vertices(const geometry *g)
{
    return MAX_OUTPUT_BYTES / output_vertex_bytes(g);
}

struct gpu_row {
    timed_row base;
    scene *scene;
    const stage *stage;
    const mesh *mesh;
    technique technique;
    workload size;
    crowd crowd;
    qs_gl_palettes *palettes;
    qs_transform *split_poses; /* for each instance, the palette of each part; NULL for a model in one part */
    struct {
        GLuint handle;
        GLint place, range;
    } programs[5]; /* by number of weights */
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
/* Its timed_row.check. */
bool gpu_row_check(timed_row *base, qs_error *err);
/* Stores the figures of its frame in its row. */
void gpu_row_describe(const gpu_row *t);
/* Draws its first few characters: PICTURE_SIDE squared RGBA pixels, top row first. It cannot be timed afterwards. */
void gpu_row_photograph(gpu_row *t, uint8_t *pixels);

/* Fills in the entry for its technique and storage, keeping max_joints at the best so far in case the driver dies. */
void probe_capacity(device *d, capacity *entry);

#endif
