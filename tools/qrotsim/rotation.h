/* Rotations in double precision, for measuring motions against each other. qskin/transform.h has only floats. */
#ifndef QROTSIM_ROTATION_H
#define QROTSIM_ROTATION_H

#include <math.h>

#define DEGREES (180 / M_PI) /* in a radian */

/* For qsort, on doubles. */
static inline int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

typedef struct vector {
    double x, y, z;
} vector;

/* A unit quaternion, of either sign. */
typedef struct rotation {
    double x, y, z, w;
} rotation;

/* a + s b */
static inline vector vector_add(vector a, double s, vector b)
{
    return (vector){ a.x + s * b.x, a.y + s * b.y, a.z + s * b.z };
}

static inline double vector_dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline double vector_length(vector a)
{
    return sqrt(vector_dot(a, a));
}

/* From x, y, z and w, of any length but 0. */
static inline rotation rotation_of(const double q[4])
{
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    return (rotation){ q[0] / length, q[1] / length, q[2] / length, q[3] / length };
}

/* Rx(pitch) Ry(yaw), as a turntable is turned. */
static inline rotation rotation_of_angles(double yaw, double pitch)
{
    double sy = sin(yaw / 2), cy = cos(yaw / 2), sp = sin(pitch / 2), cp = cos(pitch / 2);
    return (rotation){ sp * cy, cp * sy, sp * sy, cp * cy };
}

static inline rotation rotation_inverse(rotation q)
{
    return (rotation){ -q.x, -q.y, -q.z, q.w };
}

/* The rotation b followed by a. The terms are paired so that a rotation and its inverse give no turn at all. */
static inline rotation rotation_product(rotation a, rotation b)
{
    return (
        rotation){ (a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y), (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
                   (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x), a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z };
}

/* The turn in the world that takes one orientation to another. */
static inline rotation rotation_between(rotation from, rotation to)
{
    return rotation_product(to, rotation_inverse(from));
}

static inline vector rotation_apply(rotation q, vector a)
{
    rotation turned = rotation_between(q, rotation_product(q, (rotation){ a.x, a.y, a.z, 0 }));
    return (vector){ turned.x, turned.y, turned.z };
}

/* From 0 to pi. Unlike acos, this keeps its precision near 0. */
static inline double rotation_angle(rotation q)
{
    return 2 * atan2(vector_length((vector){ q.x, q.y, q.z }), fabs(q.w));
}

/* Its axis times its angle. */
static inline vector rotation_vector(rotation q)
{
    vector axis = { q.x, q.y, q.z };
    double sine = vector_length(axis);
    return sine > 0 ? vector_add((vector){ 0, 0, 0 }, copysign(rotation_angle(q), q.w) / sine, axis) : axis;
}

#endif
