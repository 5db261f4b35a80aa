/* The SIMD kernels that pose keyed clips. */
#ifndef QS_MODEL_POSE_H
#define QS_MODEL_POSE_H

#include "math/cpu.h"
#include "model/clip.h"

enum { QS_WIDEST_CROWD = 8 };

/* A moment of a clip: `blend` of the way from a frame to the next. */
typedef struct qs_moment {
    uint32_t frame;
    float blend;
} qs_moment;

/* All arrays of transforms are padded, and `world` arrays have the identity at index -1. */
typedef struct qs_pose_kernels {
    void (*sample)(qs_transform *tracks, const qs_clip_data *clip, qs_moment moment);
    void (*compose)(qs_transform *world, const qs_hierarchy *hierarchy, const qs_transform *constants,
                    const qs_transform *tracks);
    /* out[i] = a[i] * b[i] */
    void (*multiply)(qs_transform *out, const qs_transform *a, const qs_transform *b, uint32_t count);
} qs_pose_kernels;

/* Samples and composes as many characters as it has lanes. The clip's hierarchy must have steps. */
typedef void qs_crowd_kernel(qs_transform *const *worlds, const qs_moment *moments, const qs_clip_data *clip);

extern const qs_pose_kernels qs_pose_simd4;
qs_crowd_kernel qs_crowd_simd4;
#ifdef QS_BUILDS_AVX2
extern const qs_pose_kernels qs_pose_avx2;
qs_crowd_kernel qs_crowd_avx2;
#endif

#endif
