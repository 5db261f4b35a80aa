/* Plain skinning in double precision, against which every row is checked. It shares no code with what is timed. */
#ifndef QSKINBENCH_REFERENCE_H
#define QSKINBENCH_REFERENCE_H

#include "qskinbench/measure/geometry.h"

typedef struct skinned {
    double position[3], normal[3]; /* the normal is not normalised */
    double normal_reach;           /* its length if no joints pulled against each other */
    double reach;                  /* the largest number on the way, which bounds what floats can hold of it */
} skinned;

skinned skin_exact(const qs_weight *weights, const uint32_t *joints, uint32_t count, qs_vec3 normal,
                   const qs_transform *palette);
/* The same with three rows of four floats a joint. The normal is moved as a tangent would be. */
skinned skin_matrices(const qs_weight *weights, const uint32_t *joints, uint32_t count, qs_vec3 normal,
                      const float *matrices);
skinned skin_bind_form(const geometry_vertex *vertex, const qs_transform *palette);
skinned skin_dual_quaternions(const geometry_vertex *vertex, const qs_transform *palette);

/* The worst so far. Distances are over the diagonal. */
typedef struct deviation {
    double diagonal;
    bool planar; /* z does not count against exact skinning */
    double own, exact, normal, tangent;
    bool wrong;
} deviation;

/* `own` is what the technique should give. */
void deviation_add_position(deviation *worst, const float got[3], const skinned *own, const skinned *exact);
/* `got` is a position and a normal. */
void deviation_add(deviation *worst, const float got[6], const skinned *own, const skinned *exact);
/* `own` has the tangent in place of its normal. */
void deviation_add_tangent(deviation *worst, const float got[4], const skinned *own, float sign);
/* Stores the errors in the row, and fails if the output was wrong. */
bool deviation_record(const deviation *worst, row *r, qs_error *err);

#endif
