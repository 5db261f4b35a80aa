#include "skin/kernels.h"

#include "base/error.h"

static const qs_skinner SKINNERS[] = {
#ifdef QS_BUILDS_AVX2
    { "avx2", qs_cpu_has_avx2, qs_skin_avx2 },
#endif
    { "simd4", NULL, qs_skin_simd4 },
    { "scalar", NULL, qs_skin_scalar },
};

const qs_skinner *qs_skinner_at(uint32_t index)
{
    for (size_t i = 0; i < QS_COUNT(SKINNERS); i++)
        if ((!SKINNERS[i].supported || SKINNERS[i].supported()) && index-- == 0)
            return &SKINNERS[i];
    return NULL;
}
