/* The joints of one of the animator's poses, and the spaces that they span. A Spine bone may be sheared, or inherit
 * only part of its parent's transform, so in a planar model the animator maps each space to the model's. */
#ifndef QS_RUNTIME_PLAYER_SPACE_H
#define QS_RUNTIME_PLAYER_SPACE_H

#include "runtime/model/pose/ik.h"
#include "runtime/model/pose/stages.h"
#include "runtime/player/player.h"

typedef struct qs_local {
    qs_transform transform;
    qs_vec3 stretch;
} qs_local;

static inline qs_local qs_local_get(const qs_player *player, const void *pose, int32_t joint)
{
    if (player->animator->get_local) {
        qs_local local;
        player->animator->get_local(player->instance, pose, (uint32_t)joint, &local.transform, &local.stretch);
        return local;
    }
    const qs_pose *keyed = pose;
    qs_local local = { keyed->locals[joint], { 1, 1, 1 } };
    if (keyed->stretches)
        local.transform.scale = qs_split_scale(qs_scales_of(keyed, joint), &local.stretch);
    return local;
}

static inline int32_t qs_parent(const qs_player *player, int32_t joint)
{
    return player->model->joints[joint].parent;
}

static inline bool qs_is_planar(const qs_player *player)
{
    return player->model->info.flags & QS_MODEL_PLANAR;
}

/* Does nothing, and returns false, if a number is not finite: that is what a collapsed space leads to. */
bool qs_local_set(const qs_player *player, void *pose, int32_t joint, const qs_local *local);

/* From the space of `joint` to that of `ancestor`, and back. */
qs_vec3 qs_point_up(const qs_player *player, const void *pose, int32_t joint, int32_t ancestor, qs_vec3 point);
void qs_points_down(const qs_player *player, const void *pose, int32_t joint, int32_t ancestor, qs_vec3 *points,
                    size_t count);
/* In a planar model, from the space of the joint's parent to the axes in which its rotation acts. */
qs_vec3 qs_turning_direction(const qs_player *player, const void *pose, int32_t joint, qs_vec3 direction);
/* The product of the rotations, which means nothing in a planar model. */
qs_quat qs_rotation_up(const qs_player *player, const void *pose, int32_t joint, int32_t ancestor);

/* planar_ik.c: the edits of a planar model, with options that have been checked. */
void qs_planar_reach(const qs_player *player, const qs_reach_opts *reach);
void qs_planar_look(const qs_player *player, const qs_look_opts *look);

#endif
