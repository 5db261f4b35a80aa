/* What this CPU can run. */
#ifndef QS_MATH_CPU_H
#define QS_MATH_CPU_H

#include "qskin/base.h" /* which also keeps a file with nothing for this CPU from being empty */

#ifdef __x86_64__
#define QS_BUILDS_AVX2 1

static inline bool qs_cpu_has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
#endif

#endif
