/* The SIMD kernels that pose keyed clips. */
#ifndef QS_MODEL_POSE_H
#define QS_MODEL_POSE_H

#include "math/cpu.h"
#include "model/clip.h"

enum { QS_WIDEST_CROWD = 8 };

/* A moment of a clip: `blend` of the way from one row of keys to another. */
typedef struct qs_moment {
    const qs_transform *from, *to;
    float blend;
} qs_moment;

/* All arrays of transforms are padded, and `world` arrays have the identity at index -1. */
typedef struct qs_pose_kernels {
    void (*sample)(qs_transform *tracks, qs_moment moment, uint32_t track_count);
    void (*compose)(qs_transform *world, const qs_hierarchy *hierarchy, const qs_transform *constants,
                    const qs_transform *tracks);
    /* out[i] = a[i] * b[i] */
    void (*multiply)(qs_transform *out, const qs_transform *a, const qs_transform *b, uint32_t count);
    /* Samples and composes `crowd_width` characters, one in each lane. `scratch` is aligned to 32 bytes and holds
     * `crowd_width` transforms for each joint, and for one more. */
    void (*pose_crowd)(qs_transform *const *worlds, const qs_moment *moments, const qs_clip_data *clip, void *scratch);
    uint32_t crowd_width;
} qs_pose_kernels;

extern const qs_pose_kernels qs_pose_simd4;
#ifdef QS_BUILDS_AVX2
extern const qs_pose_kernels qs_pose_avx2;
#endif

#endif
