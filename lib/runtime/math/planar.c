#include "runtime/math/planar.h"

#define LANES 4
#include "runtime/math/planar_lanes.h"

void qs_planar_to_transforms(qs_transform *out, const float *maps, size_t stride, size_t count)
{
    convert_all(out, maps, stride, count);
}

qs_transform qs_transform_from_planar(const float map[6])
{
    qs_transform t;
    qs_planar_to_transforms(&t, map, 6, 1);
    return t;
}

void qs_transform_to_planar(qs_transform t, float map[6])
{
    float rows[12];
    qs_transform_to_rows(t, rows);
    const float planar[6] = { rows[0], rows[1], rows[4], rows[5], rows[3], rows[7] };
    memcpy(map, planar, sizeof planar);
}
