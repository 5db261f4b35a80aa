#include "support/random.h"

#include <math.h>

double random_between(uint64_t *seed, double low, double high)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * ldexp((double)(*seed >> 11), -53);
}

qs_quat random_rotation(uint64_t *seed)
{
    double split = random_between(seed, 0, 1);
    double first = random_between(seed, 0, 2 * M_PI);
    double second = random_between(seed, 0, 2 * M_PI);
    return (qs_quat){ (float)(sqrt(split) * sin(first)), (float)(sqrt(split) * cos(first)),
                      (float)(sqrt(1 - split) * sin(second)), (float)(sqrt(1 - split) * cos(second)) };
}

qs_vec3 random_vector(uint64_t *seed, double reach)
{
    qs_vec3 v;
    v.x = (float)random_between(seed, -reach, reach);
    v.y = (float)random_between(seed, -reach, reach);
    v.z = (float)random_between(seed, -reach, reach);
    return v;
}
