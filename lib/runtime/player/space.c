#include "runtime/player/space.h"

#include "runtime/base/assert.h"
#include "runtime/base/error.h"

bool qs_local_set(const qs_player *player, void *pose, int32_t joint, const qs_local *local)
{
    const qs_transform *transform = &local->transform;
    if (!isfinite(qs_quat_dot(transform->rotation, transform->rotation) + transform->scale) ||
        !qs_is_finite(transform->translation) || !qs_is_finite(local->stretch))
        return false;
    if (player->animator->set_local) {
        player->animator->set_local(player->instance, pose, (uint32_t)joint, transform, local->stretch);
        return true;
    }
    qs_pose *keyed = pose;
    keyed->locals[joint] = *transform;
    if (player->model->info.flags & QS_MODEL_STRETCHED)
        keyed->stretches[joint] = local->stretch;
    return true;
}

/* Fills `chain` from the joint up, short of the ancestor, and returns how many that is. */
static size_t list_chain(const qs_player *player, int32_t joint, int32_t ancestor)
{
    size_t depth = 0;
    for (; joint != ancestor; joint = qs_parent(player, joint)) {
        QS_ASSERT(joint > ancestor);
        player->chain[depth++] = joint;
    }
    return depth;
}

static qs_plane_map plane_map(const qs_player *player, const void *pose, int32_t joint)
{
    qs_plane_map map = { .x = { 1, 0 }, .y = { 0, 1 } }, turning;
    for (size_t depth = list_chain(player, joint, QS_MODEL_SPACE); depth--;)
        player->animator->descend(player->instance, pose, (uint32_t)player->chain[depth], &map, &turning);
    return map;
}

static qs_vec3 remap(qs_plane_map from, qs_plane_map to, qs_vec3 point)
{
    double x = from.x[0] * point.x + from.y[0] * point.y + (from.origin[0] - to.origin[0]);
    double y = from.x[1] * point.x + from.y[1] * point.y + (from.origin[1] - to.origin[1]);
    double area = to.x[0] * to.y[1] - to.x[1] * to.y[0];
    return (qs_vec3){ (float)((x * to.y[1] - y * to.y[0]) / area), (float)((y * to.x[0] - x * to.x[1]) / area), 0 };
}

static qs_vec3 across_plane(const qs_player *player, const void *pose, int32_t from, int32_t to, qs_vec3 point)
{
    return remap(plane_map(player, pose, from), plane_map(player, pose, to), point);
}

qs_vec3 qs_turning_direction(const qs_player *player, const void *pose, int32_t joint, qs_vec3 direction)
{
    if (!qs_is_planar(player))
        return direction;
    qs_plane_map parent = plane_map(player, pose, qs_parent(player, joint)), map = parent, turning = parent;
    player->animator->descend(player->instance, pose, (uint32_t)joint, &map, &turning);
    return remap(parent, turning, direction);
}

qs_vec3 qs_point_up(const qs_player *player, const void *pose, int32_t joint, int32_t ancestor, qs_vec3 point)
{
    if (qs_is_planar(player))
        return across_plane(player, pose, joint, ancestor, point);
    for (; joint != ancestor; joint = qs_parent(player, joint)) {
        QS_ASSERT(joint > ancestor);
        qs_local local = qs_local_get(player, pose, joint);
        point = qs_apply(&local.transform,
                         (qs_vec3){ point.x * local.stretch.x, point.y * local.stretch.y, point.z * local.stretch.z });
    }
    return point;
}

void qs_points_down(const qs_player *player, const void *pose, int32_t joint, int32_t ancestor, qs_vec3 *points,
                    size_t count)
{
    if (qs_is_planar(player)) {
        for (size_t i = 0; i < count; i++)
            points[i] = across_plane(player, pose, ancestor, joint, points[i]);
        return;
    }
    for (size_t depth = list_chain(player, joint, ancestor); depth--;) {
        qs_local local = qs_local_get(player, pose, player->chain[depth]);
        qs_vec3 scales = qs_scale(local.stretch, local.transform.scale);
        qs_quat back = qs_conjugate(local.transform.rotation);
        for (size_t i = 0; i < count; i++) {
            qs_vec3 point = qs_rotate(back, qs_subtract(points[i], local.transform.translation));
            points[i] = (qs_vec3){ point.x / scales.x, point.y / scales.y, point.z / scales.z };
        }
    }
}

qs_quat qs_rotation_up(const qs_player *player, const void *pose, int32_t joint, int32_t ancestor)
{
    qs_quat rotation = { 0, 0, 0, 1 };
    for (; joint != ancestor; joint = qs_parent(player, joint))
        rotation = qs_quat_multiply(qs_local_get(player, pose, joint).transform.rotation, rotation);
    return rotation;
}

bool qs_check_joint(const qs_player *player, int32_t joint, qs_error *err)
{
    uint32_t count = player->model->info.joint_count;
    return (uint32_t)joint < count ||
           qs_fail(err, QS_ERR_ARGUMENT, "there is no joint %d: the model has %u", joint, count);
}

bool qs_read_point(const qs_player *player, qs_vec3 *point, const char *name, qs_error *err)
{
    if (!qs_is_finite(*point))
        return qs_fail(err, QS_ERR_ARGUMENT, "the %s is not finite", name);
    if (qs_is_planar(player))
        point->z = 0;
    if (!(qs_dot(*point, *point) <= QS_MAX_COORDINATE * QS_MAX_COORDINATE))
        *point = qs_scale(*point, QS_MAX_COORDINATE / fmaxf(fabsf(point->x), fmaxf(fabsf(point->y), fabsf(point->z))));
    return true;
}

bool qs_read_up(const qs_player *player, qs_vec3 *up, qs_error *err)
{
    if (!qs_read_point(player, up, "up axis", err))
        return false;
    bool y_up = player->model->info.flags & (QS_MODEL_Y_UP | QS_MODEL_PLANAR);
    *up = qs_length(*up) > 0 ? qs_scale(*up, 1 / qs_length(*up)) : (qs_vec3){ 0, y_up, !y_up };
    return true;
}
