/* Random values that are seeded, and the same on every machine. */
#ifndef QS_TESTS_RANDOM_H
#define QS_TESTS_RANDOM_H

#include "qskin/transform.h"

double random_between(uint64_t *seed, double low, double high);
/* In the cube from -reach to reach. */
qs_vec3 random_vector(uint64_t *seed, double reach);
qs_quat random_rotation(uint64_t *seed);

#endif
