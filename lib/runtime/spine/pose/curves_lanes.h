/* Following knots, one in each lane. Nothing here is fused, so every width gives the same bits.
 *
 * Spine never solves a bezier for its parameter: it plays a polyline through points of it. Each lane counts the points
 * that lie before the time, with no branch, and interpolates along the next segment. Lines and held values are knots
 * too, so all lanes do the same work. A key may take effect just before its knot's start, and then holds. */
#ifndef QS_RUNTIME_SPINE_POSE_CURVES_LANES_H
#define QS_RUNTIME_SPINE_POSE_CURVES_LANES_H

#include "runtime/math/lanes.h"
#include "runtime/spine/pose/curves.h"

enum { BEZIER_SEGMENTS = 10 }; /* with their ends at parameters 0, 0.1, ... 1 */

/* One coordinate of a bezier that starts at 0, by powers of its parameter. */
typedef struct cubic {
    lanes linear, square, cube;
} cubic;

/* `points` holds the members of a spine_cubic. */
LANES_INLINE cubic cubic_of(const lanes points[4])
{
    lanes linear = 3 * points[1], second = 3 * points[2];
    return (cubic){ linear, second - linear - linear, points[3] - second + linear };
}

LANES_INLINE lanes cubic_at(cubic curve, lanes s)
{
    return ((curve.cube * s + curve.square) * s + curve.linear) * s;
}

/* Each knot's value at a time, along the first segment that ends at or after it. */
LANES_INLINE lanes follow_curves(const spine_knot *const knots[LANES], float time)
{
    const float *rows[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] = (const float *)knots[lane];
    lanes when[4], what[4];
    load_columns(when, rows, offsetof(spine_knot, time) / sizeof(float));
    load_columns(what, rows, offsetof(spine_knot, value) / sizeof(float));
    cubic times = cubic_of(when), values = cubic_of(what);
    lanes elapsed = time - when[0];

    /* Steps through the times of the polyline's points by their differences. */
    const float step = 1.0f / BEZIER_SEGMENTS;
    lanes third = times.cube * (6 * step * step * step), second = times.square * (2 * step * step) + third;
    lanes stride = cubic_at(times, splat(step)), reached = stride;
    lane_bits passed = { 0 }, passing = ~passed;
    UNROLLED
    for (int i = 1; i < BEZIER_SEGMENTS; i++) {
        passing &= reached < elapsed;
        passed -= passing;
        stride += second;
        second += third;
        reached += stride;
    }
    lanes from = __builtin_convertvector(passed, lanes) * step, to = from + step;
    lanes start = cubic_at(times, from), length = cubic_at(times, to) - start;
    lanes fraction = choose((length > 0) & (elapsed > 0), (elapsed - start) / length, splat(0));
    lanes first = cubic_at(values, from);
    return what[0] + (first + (cubic_at(values, to) - first) * fraction);
}

LANES_INLINE void follow_all(float *values, const spine_knot **knots, uint32_t count, float time)
{
    static const spine_knot idle;
    for (int lane = 0; lane < LANES; lane++)
        knots[count + lane] = &idle;
    for (uint32_t i = 0; i < count; i += LANES) {
        lanes followed = follow_curves(&knots[i], time);
        memcpy(&values[i], &followed, sizeof followed);
    }
}

#endif
