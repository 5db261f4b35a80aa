/* The sampler of a clip that stays packed. */
#include "runtime/model/pose/stages.h"
#include "runtime/qsk/bands.h"

static qsk_sheet_sampler *const SAMPLERS[QS_VECTOR_KINDS] = {
    [QS_VECTORS_4] = qs_qsk_sample_sheet_simd4,
#ifdef QS_BUILDS_AVX2
    [QS_VECTORS_AVX2] = qs_qsk_sample_sheet_avx2,
#endif
};

static qs_moment moment_in(const qs_clip_data *clip, const qsk_sheet *sheet, double time)
{
    if (sheet->frame_count == 1)
        return (qs_moment){ 0, 0 };
    if (!sheet->times)
        return qs_clip_moment(&clip->info, time);
    qs_curve_place at = qs_find_key(qsk_part(sheet, sheet->times), sheet->frame_count, time);
    at = qs_place_in_span(at, sheet->frame_count, sheet->holds);
    return (qs_moment){ at.key, at.blend };
}

void qs_qsk_sample_packed(const qs_clip_data *clip, const qs_model *model, double time, const qs_pose *given)
{
    const qsk_packed *packed = clip->packed;
    qs_pose out = *given;
    if (packed->is_rows) {
        /* Rows have one scale a joint, which goes on top of its stretch at rest. */
        qs_rest_stretches(model, &out);
        out.stretches = NULL;
        for (size_t joint = 0, count = clip->joint_count; joint < count; joint++)
            out.locals[joint] = (qs_transform)QS_TRANSFORM_IDENTITY;
    } else {
        qs_rest_under_curves(model, &out);
    }
    if (clip->plan)
        qs_apply_curves(clip, model, time, &out);
    for (const qsk_sheet *sheet = packed->sheets + packed->sheet_count; sheet-- > packed->sheets;)
        SAMPLERS[model->kernels->vectors](&out, sheet, moment_in(clip, sheet, time), !packed->is_rows);
}
