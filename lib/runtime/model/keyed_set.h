/* What a clip of curves has keys for. Its curves alone do not tell, since those that stay at rest are left out. */
#ifndef QS_RUNTIME_MODEL_KEYED_SET_H
#define QS_RUNTIME_MODEL_KEYED_SET_H

#include "runtime/model/model.h"

/* A target is a joint or, counted on after the joints, a morph. A *code* is a target times QS_KEYED_TARGET, plus a bit
 * for each QS_CURVE_* property of a joint, or 1 for a morph. */
enum { QS_KEYED_TARGET = 8, QS_KEYED_WHOLE_JOINT = 7 };

typedef struct qs_keyed_set {
    uint32_t count;
    uint32_t codes[]; /* rising, one a target */
} qs_keyed_set;

static inline uint32_t qs_keyed_code(const qs_model *model, uint32_t target, uint32_t property)
{
    return property == QS_CURVE_MORPH ? (model->info.joint_count + target) * QS_KEYED_TARGET + 1
                                      : target * QS_KEYED_TARGET + (1U << property);
}

/* Sets the `keyed` of one of the model's clips, from codes in any order, which it overwrites. */
bool qs_clip_set_keyed(qs_loader *loader, const qs_model *model, qs_clip_data *clip, uint32_t *codes, size_t count);

/* The bits of a target's code. A clip of rows keys every joint and no morph. */
uint32_t qs_clip_keys_of(const qs_model *model, const qs_clip_data *clip, uint32_t target);
/* Whether clip `upper` keys everything that `lower` does. */
bool qs_clip_hides(const qs_model *model, int32_t upper, int32_t lower);
/* Gives a pose that was sampled from the clip whatever that does not key, from `below`. */
void qs_keep_unkeyed(const qs_model *model, const qs_clip_data *clip, const qs_pose *pose, const qs_pose *below);

#endif
