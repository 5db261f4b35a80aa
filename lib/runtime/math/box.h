/* Boxes along the axes. */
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
    box->min = from_vec3s(glms_vec3_minv(to_vec3s(box->min), to_vec3s(p)));
    box->max = from_vec3s(glms_vec3_maxv(to_vec3s(box->max), to_vec3s(p)));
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
