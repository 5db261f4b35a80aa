/* The posing stages behind the public jobs, for callers inside the library, which have checked their arguments. */
#ifndef QS_RUNTIME_MODEL_POSE_STAGES_H
#define QS_RUNTIME_MODEL_POSE_STAGES_H

#include "runtime/math/vector.h"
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

/* The whole scale along each of a joint's axes. */
static inline qs_vec3 qs_scales_of(const qs_pose *pose, int32_t joint)
{
    float scale = pose->locals[joint].scale;
    return pose->stretches ? qs_scale(pose->stretches[joint], scale) : (qs_vec3){ scale, scale, scale };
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

/* A caller's pose shares each joint's scales between its one scale and its stretch. The library's own poses have *whole
 * scales*: if they have stretches, those hold it all and the one scale is 1, so that blending is a plain lerp. These
 * two go between the forms. `out` may be the pose. */
void qs_join_scales(const qs_pose *out, const qs_pose *pose, size_t count);

static inline void qs_split_pose(const qs_model *model, const qs_pose *pose)
{
    if (pose->stretches)
        model->kernels->pose->split_scales(pose, model->info.joint_count);
}

/* The rest pose with whole scales, to be read only. */
static inline qs_pose qs_whole_rest_pose(const qs_model *model)
{
    return qs_is_stretched(model) ? (qs_pose){ model->unscaled_rest, model->rest_scales, model->rest_morphs }
                                  : qs_rest_pose(model);
}

/* In the clip's own hierarchy, at a time within it. */
void qs_sample_own(const qs_model *model, const qs_clip_data *clip, double time, const qs_pose *out);
/* In the model's, and with whole scales unless it is at rest. The clip may be QS_REST, and `scratch` holds the model's
 * scratch_joints. */
void qs_sample_clip(const qs_model *model, int32_t clip, double time, const qs_pose *out, qs_transform *scratch);

/* `out` may be any of the poses that are read, and gets whole scales. `are_whole` says that they all have those. */
void qs_blend_layer(const qs_model *model, const qs_pose *out, const qs_pose *below, const qs_layer *layer,
                    bool are_whole);

/* The same in place, for a layer that is a clip, on a pose that is made only of clips. Those agree on the joints that
 * no clip moves, such as sockets and the ends of chains, which are passed over. */
void qs_blend_clip_onto(const qs_model *model, const qs_pose *pose, const qs_layer *layer);

/* `matrices` may be NULL, and stretches then do not count. */
static inline void qs_compose_pose(const qs_model *model, const qs_pose *pose, qs_transform *joints, float *matrices)
{
    if (matrices)
        model->kernels->pose->compose_matrices(joints, matrices, &model->hierarchy, pose, 0, model->info.joint_count);
    else
        model->kernels->pose->compose(joints, &model->hierarchy, pose->locals, NULL);
}

/* From the joints' matrices to the palette's, in place if wanted. */
static inline void qs_unbind_matrices(const qs_model *model, float *out, const float *joint_matrices)
{
    model->kernels->pose->multiply_matrices(out, joint_matrices, model->inverse_bind_rows, model->info.joint_count);
}

/* Derives what the stages need of a model whose skeleton is finished. */
bool qs_prepare_posing(qs_loader *loader, qs_model *model);

#endif
