/* 2D affine maps as transforms, many at a time. */
#ifndef QS_MATH_PLANAR_H
#define QS_MATH_PLANAR_H

#include "qskin/transform.h"

/* qs_transform_from_planar for `count` maps of six floats, `stride` floats apart. */
void qs_planar_to_transforms(qs_transform *out, const float *maps, size_t stride, size_t count);

#endif
