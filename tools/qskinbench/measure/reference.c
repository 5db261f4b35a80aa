#include "qskinbench/measure/reference.h"

#include <math.h>

static const double position_tolerance = 2e-5;
static const double normal_tolerance = 0.02;
static const double shortest_normal = 1e-9; /* a float holds the square of a longer one */

typedef struct quaternion {
    double x, y, z, w;
} quaternion;

static quaternion multiply(quaternion a, quaternion b)
{
    return (quaternion){ a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                         a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z };
}

static quaternion conjugate(quaternion q)
{
    return (quaternion){ -q.x, -q.y, -q.z, q.w };
}

static quaternion add_scaled(quaternion sum, double factor, quaternion q)
{
    return (quaternion){ sum.x + factor * q.x, sum.y + factor * q.y, sum.z + factor * q.z, sum.w + factor * q.w };
}

static double dot(quaternion a, quaternion b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static quaternion pure(qs_vec3 v)
{
    return (quaternion){ v.x, v.y, v.z, 0 };
}

static quaternion widen(qs_quat q)
{
    return (quaternion){ q.x, q.y, q.z, q.w };
}

static void accumulate(double sum[3], double factor, quaternion v)
{
    sum[0] += factor * v.x;
    sum[1] += factor * v.y;
    sum[2] += factor * v.z;
}

static void add_joint(skinned *sum, quaternion q, quaternion translation, double scale, double weight, qs_vec3 position,
                      qs_vec3 normal)
{
    accumulate(sum->position, weight * scale, multiply(multiply(q, pure(position)), conjugate(q)));
    accumulate(sum->position, weight, translation);
    accumulate(sum->normal, weight * scale, multiply(multiply(q, pure(normal)), conjugate(q)));
    sum->normal_reach += fabs(weight * scale) * dot(q, q);
    sum->reach += fabs(weight) * (sqrt(dot(translation, translation)) +
                                  fabs(scale) * dot(q, q) * sqrt(dot(pure(position), pure(position))));
}

skinned skin_exact(const qs_weight *weights, const uint32_t *joints, uint32_t count, qs_vec3 normal,
                   const qs_transform *palette)
{
    skinned sum = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        const qs_transform *t = &palette[joints[i]];
        add_joint(&sum, widen(t->rotation), pure(t->translation), t->scale, weights[i].weight, weights[i].position,
                  normal);
    }
    return sum;
}

skinned skin_matrices(const qs_weight *weights, const uint32_t *joints, uint32_t count, qs_vec3 normal,
                      const float *matrices)
{
    skinned sum = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        double weight = weights[i].weight, longest = 0;
        quaternion p = pure(weights[i].position);
        for (size_t k = 0; k < 3; k++) {
            const float *m = matrices + 12 * (size_t)joints[i] + 4 * k;
            quaternion line = { m[0], m[1], m[2], 0 };
            sum.position[k] += weight * (dot(line, p) + m[3]);
            sum.normal[k] += weight * dot(line, pure(normal));
            sum.reach += fabs(weight) * (sqrt(dot(line, line) * dot(p, p)) + fabsf(m[3])) / 2;
            longest = fmax(longest, sqrt(dot(line, line)));
        }
        sum.normal_reach += fabs(weight) * longest;
    }
    return sum;
}

skinned skin_bind_form(const geometry_vertex *vertex, const qs_transform *palette)
{
    skinned sum = { 0 };
    for (uint32_t i = 0; i < vertex->bind_count; i++) {
        const qs_transform *t = &palette[vertex->joints[i]];
        add_joint(&sum, widen(t->rotation), pure(t->translation), t->scale, (double)vertex->weights[i] / FULL_WEIGHT,
                  vertex->position, vertex->normal);
    }
    return sum;
}

skinned skin_dual_quaternions(const geometry_vertex *vertex, const qs_transform *palette)
{
    quaternion real = { 0 }, dual = { 0 }, first = widen(palette[vertex->joints[0]].rotation);
    bool on_the_fence = false;
    for (uint32_t i = 0; i < vertex->bind_count; i++) {
        const qs_transform *t = &palette[vertex->joints[i]];
        quaternion q = widen(t->rotation);
        double weight = (dot(first, q) < 0 ? -1.0 : 1.0) * vertex->weights[i] / FULL_WEIGHT;
        on_the_fence |= fabs(dot(first, q)) < 1e-6;
        real = add_scaled(real, weight, q);
        dual = add_scaled(dual, weight / 2, multiply(pure(t->translation), q));
    }
    double inverse = 1 / dot(real, real);
    quaternion translation = add_scaled((quaternion){ 0 }, 2 * inverse, multiply(dual, conjugate(real)));
    skinned sum = { 0 };
    add_joint(&sum, real, translation, inverse, 1, vertex->position, vertex->normal);
    /* Joints half a turn apart may be blended either way round, as rounding falls. */
    if (on_the_fence)
        sum.reach = INFINITY;
    return sum;
}

/* Unlike fmax, it keeps a NaN. */
static double worse(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

static double distance(const float got[3], const double want[3], double scale, bool planar)
{
    double x = got[0] - want[0] * scale, y = got[1] - want[1] * scale, z = planar ? 0 : got[2] - want[2] * scale;
    return sqrt(x * x + y * y + z * z);
}

/* Where the joints nearly cancel a normal out, its direction means nothing. */
static double direction_error(const float got[3], const skinned *own)
{
    double length = distance((float[3]){ 0 }, own->normal, 1, false);
    return length > 0.25 * own->normal_reach && length > shortest_normal ? distance(got, own->normal, 1 / length, false)
                                                                         : 0;
}

void deviation_add_position(deviation *worst, const float got[3], const skinned *own, const skinned *exact)
{
    worst->exact = worse(worst->exact, distance(got, exact->position, 1, worst->planar) / worst->diagonal);
    if (isinf(own->reach))
        return;
    double off = distance(got, own->position, 1, false) / worst->diagonal;
    worst->own = worse(worst->own, off);
    /* Far from the origin a float is coarser than the tolerance. */
    worst->wrong |= !(off <= position_tolerance * fmax(1, own->reach / worst->diagonal / 8));
}

void deviation_add(deviation *worst, const float got[6], const skinned *own, const skinned *exact)
{
    deviation_add_position(worst, got, own, exact);
    if (!isinf(own->reach))
        worst->normal = worse(worst->normal, direction_error(got + 3, own));
}

void deviation_add_tangent(deviation *worst, const float got[4], const skinned *own, float sign)
{

    if (!isinf(own->reach))
        worst->tangent = worse(worst->tangent, got[3] * sign > 0 ? direction_error(got, own) : 2);
}

bool deviation_record(const deviation *worst, row *r, qs_error *err)
{
    if (worst->wrong || !isfinite(worst->exact))
        return tool_fail(err, QS_ERR_DEVICE, NULL, "wrong output: a position is off by %.2g of the model's diagonal",
                         worst->own);
    if (!(worst->normal <= normal_tolerance))
        return tool_fail(err, QS_ERR_DEVICE, NULL, "wrong output: a normal is off by %.2g", worst->normal);
    if (!(worst->tangent <= normal_tolerance))
        return tool_fail(err, QS_ERR_DEVICE, NULL, "wrong output: a tangent is off by %.2g", worst->tangent);
    r->max_error = worst->own;
    r->exact_error = worst->exact;
    return true;
}
