#include "runtime/spine/affine.h"

/* atan2 in degrees, within 1e-11 and faster than libm's. The vector is folded into the first octant and turned
 * back by the nearest multiple of 22.5 degrees, which leaves a short series. */
double qs_spine_angle_of(point v)
{
    static const double tangents[3] = { 0, M_SQRT2 - 1, 1 };
    double x = fabs(v[0]), y = fabs(v[1]), longer = x > y ? x : y, shorter = x > y ? y : x;
    double angle = 0;
    if (shorter != 0) {
        const double tan_11_25 = 0.199, tan_33_75 = 0.668; /* the bounds between the sectors */
        int sector = (shorter > tan_11_25 * longer) + (shorter > tan_33_75 * longer);
        double t = (shorter - tangents[sector] * longer) / (longer + tangents[sector] * shorter), t2 = t * t,
               t4 = t2 * t2;
        point terms = (point){ 1, 1.0 / 9 } - (point){ 1.0 / 3, 1.0 / 11 } * t2 +
                      ((point){ 1.0 / 5, 1.0 / 13 } - (point){ 1.0 / 7, 1.0 / 15 } * t2) * t4;
        angle = 22.5 * sector + t * (1 / RADIANS_PER_DEGREE) * (terms[0] + terms[1] * (t4 * t4));
    }
    angle = y > x ? 90 - angle : angle;
    return copysign(v[0] < 0 ? 180 - angle : angle, v[1]);
}

/* The cosine and the sine, within 1e-10 and several times faster than libm's: the nearest point of the compass, turned
 * by two short series. Right angles are exact. */
point qs_spine_direction(double angle)
{
#define NEAR 0.92387953251128676 /* the cosine and the sine of 22.5 degrees */
#define FAR 0.38268343236508977
    static const point compass[16] = {
        { 1, 0 },  { NEAR, FAR },   { M_SQRT1_2, M_SQRT1_2 },   { FAR, NEAR },
        { 0, 1 },  { -FAR, NEAR },  { -M_SQRT1_2, M_SQRT1_2 },  { -NEAR, FAR },
        { -1, 0 }, { -NEAR, -FAR }, { -M_SQRT1_2, -M_SQRT1_2 }, { -FAR, -NEAR },
        { 0, -1 }, { FAR, -NEAR },  { M_SQRT1_2, -M_SQRT1_2 },  { NEAR, -FAR },
    };
#undef NEAR
#undef FAR
    const double integer_shift = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
    const double unit = RADIANS_PER_DEGREE, unit2 = unit * unit;
    double shifted = angle * (1 / 22.5) + integer_shift;
    uint64_t nearest;
    memcpy(&nearest, &shifted, sizeof nearest);

    double rest = angle - 22.5 * (shifted - integer_shift);
    point squared = (point){ rest, rest } * rest;
    point low = (point){ 1, unit } - (point){ 1.0 / 2, unit / 6 } * unit2 * squared;
    point high = (point){ 1.0 / 24, unit / 120 } * (unit2 * unit2) -
                 (point){ 1.0 / 720, unit / 5040 } * (unit2 * unit2 * unit2) * squared;
    point series = low + high * (squared * squared);
    return compass[nearest % 16] * series[0] + compass[(nearest + 4) % 16] * rest * series[1];
}
