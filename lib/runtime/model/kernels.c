#include "runtime/model/kernels.h"

#include <string.h>

#include "runtime/math/planar.h"

static const qs_kernels KERNELS[] = {
#ifdef QS_BUILDS_AVX2
    { "avx512", qs_cpu_has_avx512, QS_VECTORS_AVX2, 16, 16, &qs_pose_avx2, qs_skin_avx512,
      qs_planar_to_transforms_avx2 },
    { "avx2", qs_cpu_has_avx2, QS_VECTORS_AVX2, 8, 2, &qs_pose_avx2, qs_skin_avx2, qs_planar_to_transforms_avx2 },
#endif
    { "simd4", NULL, QS_VECTORS_4, 4, 1, &qs_pose_simd4, qs_skin_simd4, qs_planar_to_transforms },
    { "scalar", NULL, QS_VECTORS_4, 4, 1, &qs_pose_simd4, qs_skin_scalar, qs_planar_to_transforms },
};

const qs_kernels *qs_kernels_at(uint32_t index)
{
    for (size_t i = 0; i < QS_COUNT(KERNELS); i++)
        if ((!KERNELS[i].supported || KERNELS[i].supported()) && index-- == 0)
            return &KERNELS[i];
    return NULL;
}

const qs_kernels *qs_kernels_named(const char *name)
{
    const qs_kernels *row = qs_kernels_at(0);
    for (uint32_t next = 1; row && strcmp(row->name, name) != 0; next++)
        row = qs_kernels_at(next);
    return row;
}
