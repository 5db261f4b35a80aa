/* The KEYD chunk: what each clip of curves has keys for. */
#include "runtime/model/keyed_set.h"
#include "runtime/qsk/read.h"

bool qs_qsk_set_keyed(qs_loader *loader, const qs_match *match, qs_clip_data *clip, const uint32_t *own_codes,
                      size_t own_count)
{
    const qs_model *model = match->model;
    uint32_t own_joints = match->own->info.joint_count,
             *codes = qs_scratch_raw(loader, own_count + model->info.morph_count, sizeof *codes);
    size_t count = 0;
    for (size_t i = 0; codes && i < own_count; i++) {
        uint32_t target = own_codes[i] / QS_KEYED_TARGET;
        if (!match->joints)
            codes[count++] = own_codes[i];
        else if (target < own_joints && match->joints[target] >= 0)
            codes[count++] = (uint32_t)match->joints[target] * QS_KEYED_TARGET + own_codes[i] % QS_KEYED_TARGET;
        else if (target >= own_joints)
            for (int32_t morph = match->morphs[target - own_joints]; morph >= 0; morph = match->next_morphs[morph])
                codes[count++] = qs_keyed_code(model, (uint32_t)morph, QS_CURVE_MORPH);
    }
    return codes && qs_clip_set_keyed(loader, model, clip, codes, count);
}

/* Each clip's codes start at its place in `starts`, which has one more for the end. */
static const int32_t *read_codes(qsk_cursor *in, const qs_model *own, uint32_t clip_count, uint32_t **starts)
{
    uint64_t targets = (uint64_t)own->info.joint_count + own->info.morph_count, total = 0;
    if (qs_qsk_u32(in) != clip_count || targets > INT32_MAX / QS_KEYED_TARGET)
        qs_qsk_complain(in, "it is not for the file's %u clips", clip_count);
    const int32_t *counts = qs_qsk_column_within(in, clip_count, 0, (int32_t)targets + 1, "a number of targets");
    if (!counts || !(*starts = qs_scratch(in->loader, (size_t)clip_count + 1, sizeof **starts)))
        return NULL;
    for (uint32_t clip = 0; clip < clip_count; clip++)
        (*starts)[clip + 1] = (uint32_t)(total += (uint32_t)counts[clip]);
    const int32_t *codes = qs_qsk_holds(in, total) ? qs_qsk_column_within(in, (uint32_t)total, 0,
                                                                          (int32_t)targets * QS_KEYED_TARGET, "a code")
                                                   : NULL;
    for (uint32_t clip = 0; codes && clip < clip_count; clip++)
        for (uint32_t i = (*starts)[clip] + 1; i < (*starts)[clip + 1]; i++)
            if (codes[i] / QS_KEYED_TARGET <= codes[i - 1] / QS_KEYED_TARGET)
                qs_qsk_complain(in, "the targets of clip %u do not rise", clip);
    return codes && qs_qsk_leave(in) ? codes : NULL;
}

bool qs_qsk_read_keyed(qs_loader *loader, const qsk_container *container, const qsk_selection *selection,
                       const qs_match *target, qs_clip_data *clips)
{
    qsk_reader reader = qs_qsk_reader(loader, container);
    qsk_cursor in;
    uint32_t *starts = NULL;
    const int32_t *codes = qs_qsk_enter(&reader, container->single[QSK_KEYD], &in)
                               ? read_codes(&in, target->own, container->clip_count, &starts)
                               : NULL;
    qs_qsk_reader_release(&reader);
    for (uint32_t i = 0; codes && i < selection->clip_count; i++) {
        uint32_t clip = selection->clips ? (uint32_t)selection->clips[i] : i;
        if (clips[i].is_curves && !qs_qsk_set_keyed(loader, target, &clips[i], (const uint32_t *)codes + starts[clip],
                                                    starts[clip + 1] - starts[clip]))
            return false;
    }
    return codes != NULL;
}
