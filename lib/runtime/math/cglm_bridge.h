/* Moves values to and from cglm, whose types need an alignment that ours do not. */
#ifndef QS_RUNTIME_MATH_CGLM_BRIDGE_H
#define QS_RUNTIME_MATH_CGLM_BRIDGE_H

#include <cglm/struct.h>

#include "qskin/transform.h"

static inline vec3s to_vec3s(qs_vec3 v)
{
    return (vec3s){ { v.x, v.y, v.z } };
}

static inline qs_vec3 from_vec3s(vec3s v)
{
    return (qs_vec3){ v.raw[0], v.raw[1], v.raw[2] };
}

static inline versors to_versors(qs_quat q)
{
    return (versors){ { q.x, q.y, q.z, q.w } };
}

static inline qs_quat from_versors(versors q)
{
    return (qs_quat){ q.raw[0], q.raw[1], q.raw[2], q.raw[3] };
}

#endif
