/* The sampler of a clip that stays packed. */
#include "runtime/math/cpu.h"
#include "runtime/model/kernels.h"
#include "runtime/qsk/bands.h"

static const qsk_band_kernels *const KERNELS[QS_VECTOR_KINDS] = {
    [QS_VECTORS_4] = &qs_qsk_bands_simd4,
#ifdef QS_BUILDS_AVX2
    [QS_VECTORS_AVX2] = &qs_qsk_bands_avx2,
#endif
};

static qs_moment moment_in(const qsk_sheet *sheet, double time)
{
    qs_curve_place at = qs_find_key(sheet->times, sheet->frame_count, time);
    if (at.key + 1 == sheet->frame_count)
        return (qs_moment){ at.key - 1, 1 };
    return (qs_moment){ at.key, sheet->holds ? 0 : at.blend };
}

void qs_qsk_sample_packed(const qs_clip_data *clip, const qs_model *model, double time, const qs_pose *out)
{
    const qsk_band_kernels *kernels = KERNELS[model->kernels->vectors];
    const qsk_packed *packed = clip->packed;
    kernels->stills(out->locals, packed);
    for (const qsk_sheet *sheet = packed->sheets; sheet < packed->sheets + packed->sheet_count; sheet++)
        kernels->sheet(out->locals, sheet, sheet->times ? moment_in(sheet, time) : qs_clip_moment(&clip->info, time));
    if (clip->curve_count)
        qs_apply_curves(clip, model, time, out);
}
