/* The joints of one of the animator's poses, and the spaces that they span. Points are taken through each joint in
 * turn, which is exact with stretch and needs no matrices. A Spine bone may be sheared, or inherit only part of its
 * parent's transform, so there the animator maps each space to the model's. */
#ifndef QS_RUNTIME_PLAYER_SPACE_H
#define QS_RUNTIME_PLAYER_SPACE_H

#include "runtime/math/vector.h"
#include "runtime/player/player.h"

enum { QS_MODEL_SPACE = -1 }; /* in place of a joint, as it is the parent of a root */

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
    return (qs_local){ keyed->locals[joint], player->model->info.flags & QS_MODEL_STRETCHED ? keyed->stretches[joint]
                                                                                            : (qs_vec3){ 1, 1, 1 } };
}

static inline int32_t qs_parent(const qs_player *player, int32_t joint)
{
    return player->model->joints[joint].parent;
}

static inline bool qs_is_planar(const qs_player *player)
{
    return player->model->info.flags & QS_MODEL_PLANAR;
}

static inline float qs_length(qs_vec3 v)
{
    return sqrtf(qs_dot(v, v));
}

static inline bool qs_is_finite(qs_vec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

/* Makes `v` a unit vector at right angles to the unit `axis`, unless it lies along that. */
static inline bool qs_make_perpendicular(qs_vec3 *v, qs_vec3 axis)
{
    qs_vec3 across = qs_subtract(*v, qs_scale(axis, qs_dot(*v, axis)));
    float length = qs_length(across);
    if (!(length > 1e-4f * qs_length(*v)))
        return false;
    *v = qs_scale(across, 1 / length);
    return true;
}

/* Inline and in float, unlike the public forms: an edit is a chain of these, each waiting for the last. */
static inline qs_quat qs_then(qs_quat first, qs_quat second)
{
    const qs_quat a = second, b = first;
    return (qs_quat){ a.w * b.x + a.x * b.w + (a.y * b.z - a.z * b.y), a.w * b.y + a.y * b.w + (a.z * b.x - a.x * b.z),
                      a.w * b.z + a.z * b.w + (a.x * b.y - a.y * b.x),
                      a.w * b.w - a.x * b.x - (a.y * b.y + a.z * b.z) };
}

static inline qs_quat qs_unit(qs_quat q)
{
    float factor = 1 / sqrtf(q.x * q.x + q.y * q.y + (q.z * q.z + q.w * q.w));
    return (qs_quat){ q.x * factor, q.y * factor, q.z * factor, q.w * factor };
}

static inline qs_quat qs_turn_about(qs_vec3 axis, float angle)
{
    float sine = sinf(angle / 2);
    return (qs_quat){ axis.x * sine, axis.y * sine, axis.z * sine, cosf(angle / 2) };
}

/* Does nothing, and returns false, if a number is not finite: that is what a collapsed space leads to. */
bool qs_local_set(const qs_player *player, void *pose, int32_t joint, const qs_local *local);

/* From the space of `joint` to that of `ancestor`, and back. */
qs_vec3 qs_point_up(const qs_player *player, const void *pose, int32_t joint, int32_t ancestor, qs_vec3 point);
void qs_points_down(const qs_player *player, const void *pose, int32_t joint, int32_t ancestor, qs_vec3 *points,
                    size_t count);
/* From the space of the joint's parent to the axes in which its rotation acts. Only in Spine can they differ. */
qs_vec3 qs_turning_direction(const qs_player *player, const void *pose, int32_t joint, qs_vec3 direction);
/* The product of the rotations, which means nothing in a planar model. */
qs_quat qs_rotation_up(const qs_player *player, const void *pose, int32_t joint, int32_t ancestor);

bool qs_check_joint(const qs_player *player, int32_t joint, qs_error *err);
/* Normalises it, and for zero takes the format's. */
bool qs_read_up(const qs_player *player, qs_vec3 *up, qs_error *err);
/* Refuses one that is not finite, brings a far one within range, and drops z in a planar model. */
bool qs_read_point(const qs_player *player, qs_vec3 *point, const char *name, qs_error *err);

#endif
