/* Elementary functions made only of operations that IEEE 754 defines exactly. The C library's differ in the last bit
 * between systems, and even between CPUs under one glibc, which a tumbling body would amplify. */
#ifndef QS_RUNTIME_PHYSICS_ELEMENTARY_H
#define QS_RUNTIME_PHYSICS_ELEMENTARY_H

#include "runtime/math/constants.h"

/* An unoptimised MinGW build would call a sqrt that works in extended precision, and so rounds twice. */
#define sqrt __builtin_sqrt

typedef struct qs_sincos {
    double sin, cos;
} qs_sincos;

qs_sincos qs_sincos_of(double angle);
/* atan2 for y >= 0 and a point on the unit circle. */
double qs_angle_of(double y, double x);
/* exp(-x), and its mean over 0..x, which is (1 - exp(-x)) / x, for x >= 0. */
double qs_decay(double x);
double qs_mean_decay(double x);

#endif
