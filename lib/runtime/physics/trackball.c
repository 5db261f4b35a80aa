#include "runtime/physics/trackball.h"

#include "runtime/base/error.h"

bool qs_trackball_check(const qs_trackball *ball, qs_error *err)
{
    if (!(fabs(ball->center_x) <= 1e100 && fabs(ball->center_y) <= 1e100))
        return qs_fail(err, QS_ERR_ARGUMENT, "the ball's centre must be finite");
    if (!(ball->radius >= 1e-100 && ball->radius <= 1e100))
        return qs_fail(err, QS_ERR_ARGUMENT, "the ball's radius must be above 0 and finite");
    if (!(ball->focal_length == 0 || ball->focal_length >= 1e-6 * ball->radius))
        return qs_fail(err, QS_ERR_ARGUMENT, "the focal length must be 0, or a millionth of the ball's radius or more");
    return true;
}

bool qs_trackball_hit(const qs_trackball *ball, double x, double y, dvec *point)
{
    double right = x - ball->center_x, up = ball->center_y - y;
    /* The same as the radius for any pixel inside; for one far outside it keeps the squares from overflowing. */
    double unit = fmax(ball->radius, fmax(fabs(right), fabs(up)));
    double u = right / unit, v = up / unit, square = u * u + v * v;
    bool inside = square <= 1 && unit == ball->radius;
    if (!inside) {
        u /= sqrt(square);
        v /= sqrt(square);
        square = 1;
    }
    /* The nearer root of the eye's ray against the sphere, arranged so that slope 0 gives the orthographic point. */
    double slope = ball->focal_length > 0 ? ball->radius / ball->focal_length : 0;
    double secant = sqrt(1 + slope * slope), height = sqrt(1 - square), divisor = 1 + square * slope * slope;
    double spread = (secant - slope * height) / divisor;
    *point = (dvec){ u * spread, v * spread, (secant * square * slope + height) / divisor };
    return inside;
}

bool qs_trackball_point(const qs_trackball *ball, double x, double y, double point[3])
{
    dvec hit;
    bool inside = qs_trackball_hit(ball, x, y, &hit);
    dvec_store(hit, point);
    return inside;
}

dvec qs_arc_between(dvec from, dvec to)
{
    dvec axis = dvec_cross(from, to);
    double sine = dvec_length(axis), cosine = dvec_dot(from, to);
    /* Opposite points of the outline have no one great circle: the finger went across the front. */
    if (cosine < 0 && sine < 1e-12)
        return dvec_scale(dvec_cross(from, (dvec){ 0, 0, 1 }), M_PI);
    return sine > 0 ? dvec_scale(axis, qs_angle_of(sine, cosine) / sine) : axis;
}
