/* What this CPU can run. */
#ifndef QS_RUNTIME_MATH_CPU_H
#define QS_RUNTIME_MATH_CPU_H

#include "qskin/base.h" /* which also keeps a file with nothing for this CPU from being empty */

#ifdef __x86_64__
#define QS_BUILDS_AVX2 1

static inline bool qs_cpu_has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

/* No kernel uses VBMI2. Asking for it leaves out the first CPUs with AVX-512, which lower their clock to run it. */
static inline bool qs_cpu_has_avx512(void)
{
    return qs_cpu_has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vbmi2") &&
           __builtin_cpu_supports("bmi2");
}
#endif

#endif
