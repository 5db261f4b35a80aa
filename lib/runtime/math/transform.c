/* The 32-byte transform. */
#include <string.h>

#include "runtime/math/vector.h"

_Static_assert(sizeof(qs_transform) == 32, "shaders and kernels read a transform as eight floats");

qs_vec3 qs_transform_point(qs_transform t, qs_vec3 p)
{
    return qs_apply(&t, p);
}

/* A game composes a character's place with its motion in every frame, so rounding must not build up in the rotation's
 * length. It may stray by this much, squared, before it is put right. */
#define LENGTH_SLACK 1e-6f

qs_transform qs_transform_compose(qs_transform parent, qs_transform child)
{
    qs_quat rotation = qs_quat_multiply(parent.rotation, child.rotation);
    if (fabsf(qs_quat_dot(rotation, rotation) - 1) > LENGTH_SLACK)
        rotation = qs_quat_normalize(rotation);
    return (qs_transform){ rotation, qs_apply(&parent, child.translation), parent.scale * child.scale };
}

qs_transform qs_transform_invert(qs_transform t)
{
    qs_quat rotation = qs_conjugate(t.rotation);
    float scale = t.scale != 0 ? 1 / t.scale : 0;
    return (qs_transform){ rotation, qs_scale(qs_rotate(rotation, t.translation), -scale), scale };
}

qs_transform qs_transform_interpolate(qs_transform a, qs_transform b, float t)
{
    /* This form of lerp gives both ends exactly. */
    return (qs_transform){ qs_quat_slerp(a.rotation, b.rotation, t),
                           qs_add(qs_scale(a.translation, 1 - t), qs_scale(b.translation, t)),
                           a.scale == b.scale ? a.scale : a.scale * (1 - t) + b.scale * t };
}

void qs_transform_to_rows(qs_transform t, float rows[12])
{
    float x = t.rotation.x, y = t.rotation.y, z = t.rotation.z, w = t.rotation.w, s = t.scale, d = 2 * s;
    const float matrix[12] = {
        s - d * (y * y + z * z), d * (x * y - w * z),     d * (x * z + w * y),     t.translation.x,
        d * (x * y + w * z),     s - d * (x * x + z * z), d * (y * z - w * x),     t.translation.y,
        d * (x * z - w * y),     d * (y * z + w * x),     s - d * (x * x + y * y), t.translation.z,
    };
    memcpy(rows, matrix, sizeof matrix);
}
