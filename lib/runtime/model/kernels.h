/* The one table of kernels: a row for each instruction set, and the only place that asks the CPU. */
#ifndef QS_RUNTIME_MODEL_KERNELS_H
#define QS_RUNTIME_MODEL_KERNELS_H

#include "runtime/model/pose/kernels.h"
#include "runtime/skin/kernels.h"

/* A format with a kernel of its own builds it once for each of these, and indexes them by the row's `vectors`. */
enum { QS_VECTORS_4, QS_VECTORS_AVX2, QS_VECTOR_KINDS };

typedef struct qs_kernels {
    const char *name;
    bool (*supported)(void); /* NULL if every CPU can run it */
    uint32_t vectors;        /* a QS_VECTORS_* value */
    uint32_t skin_width;     /* of the blocks that `skin` wants */
    uint32_t skin_batch;     /* how many consecutive vertices it can store at once */
    const qs_pose_kernels *pose;
    void (*skin)(const qs_skin_work *work);
    /* qs_transform_from_planar for `count` maps of six floats, `stride` floats apart. */
    void (*from_planar)(qs_transform *out, const float *maps, size_t stride, size_t count);
} qs_kernels;

/* The rows that this CPU can run, fastest first, then NULL. A model keeps the first. */
const qs_kernels *qs_kernels_at(uint32_t index);
/* NULL if this CPU has no such row. */
const qs_kernels *qs_kernels_named(const char *name);

#endif
