/* Axis-aligned bounding boxes. */
#ifndef QS_RUNTIME_MATH_BOX_H
#define QS_RUNTIME_MATH_BOX_H

#include <float.h>
#include <math.h>

#include "qskin/pose.h"
#include "runtime/math/vector.h"

#define QS_EMPTY_BOX                                                                                                   \
    {                                                                                                                  \
        { FLT_MAX, FLT_MAX, FLT_MAX },                                                                                 \
        {                                                                                                              \
            -FLT_MAX, -FLT_MAX, -FLT_MAX                                                                               \
        }                                                                                                              \
    }

static inline void qs_box_extend(qs_box *box, qs_vec3 p)
{
    box->min = qs_least(box->min, p);
    box->max = qs_greatest(box->max, p);
}

/* 0 for an empty box. */
static inline float qs_box_diagonal(qs_box box)
{
    if (box.min.x > box.max.x)
        return 0;
    qs_vec3 size = qs_subtract(box.max, box.min);
    return (float)sqrt((double)size.x * size.x + (double)size.y * size.y + (double)size.z * size.z);
}

#endif
