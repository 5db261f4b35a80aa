/* The posing stages behind the public jobs, for callers inside the library, which have checked their arguments. */
#ifndef QS_RUNTIME_MODEL_POSE_STAGES_H
#define QS_RUNTIME_MODEL_POSE_STAGES_H

#include "runtime/model/kernels.h"
#include "runtime/model/model.h"

static inline bool qs_is_stretched(const qs_model *model)
{
    return model->info.flags & QS_MODEL_STRETCHED;
}

/* The rest pose, to be read only. */
static inline qs_pose qs_rest_pose(const qs_model *model)
{
    return (qs_pose){ model->rest_locals, model->rest_stretches, model->rest_morphs };
}

bool qs_check_clip_time(const qs_model *model, int32_t clip, double time, uint32_t flags, qs_error *err);
bool qs_check_local_poses(const qs_model *model, qs_error *err);

static inline bool qs_check_pose(const qs_model *model, const qs_pose *pose, qs_error *err)
{
    return qs_check_local_poses(model, err) && ((pose && (pose->locals || !model->info.joint_count)) ||
                                                qs_fail(err, QS_ERR_ARGUMENT, "the pose has no local transforms"));
}

/* Buffers for all the parts of a pose that the model uses. */
bool qs_pose_allocate(const qs_model *model, qs_pose *pose, qs_arena *arena, qs_error *err);
void qs_pose_copy(const qs_model *model, const qs_pose *out, const qs_pose *pose);

/* In the clip's own hierarchy, at a time within it. */
void qs_sample_own(const qs_model *model, const qs_clip_data *clip, double time, const qs_pose *out);
/* In the model's. The clip may be QS_REST, and `scratch` holds the model's scratch_joints. */
void qs_sample_clip(const qs_model *model, int32_t clip, double time, const qs_pose *out, qs_transform *scratch);

/* `out` may be any of the poses that are read. */
void qs_blend_layer(const qs_model *model, const qs_pose *out, const qs_pose *below, const qs_layer *layer);

/* `matrices` may be NULL. */
void qs_compose_pose(const qs_model *model, const qs_pose *pose, uint32_t first, uint32_t end, qs_transform *joints,
                     float *matrices);
/* From the joints' matrices to the palette's, in place if wanted. */
void qs_unbind_matrices(const qs_model *model, float *out, const float *joint_matrices);

#endif
