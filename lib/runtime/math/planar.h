/* 2D affine maps as transforms, many at a time. */
#ifndef QS_RUNTIME_MATH_PLANAR_H
#define QS_RUNTIME_MATH_PLANAR_H

#include "qskin/transform.h"
#include "runtime/math/cpu.h"

/* qs_transform_from_planar for `count` maps of six floats, `stride` floats apart. */
void qs_planar_to_transforms(qs_transform *out, const float *maps, size_t stride, size_t count);
#ifdef QS_BUILDS_AVX2
void qs_planar_to_transforms_avx2(qs_transform *out, const float *maps, size_t stride, size_t count);
#endif

#endif
