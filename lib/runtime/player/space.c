#include "runtime/player/space.h"

#include "runtime/base/assert.h"
#include "runtime/model/pose/chain.h"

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
    if (keyed->stretches) {
        keyed->stretches[joint] = qs_scale(local->stretch, transform->scale);
        keyed->locals[joint].scale = 1;
    }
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
    qs_plane_map parent = plane_map(player, pose, qs_parent(player, joint)), map = parent, turning = parent;
    player->animator->descend(player->instance, pose, (uint32_t)joint, &map, &turning);
    return remap(parent, turning, direction);
}

qs_vec3 qs_point_up(const qs_player *player, const void *pose, int32_t joint, int32_t ancestor, qs_vec3 point)
{
    return qs_is_planar(player) ? across_plane(player, pose, joint, ancestor, point)
                                : vec3_from(chain_up(player->model, pose, joint, ancestor, quad_from(point)));
}

void qs_points_down(const qs_player *player, const void *pose, int32_t joint, int32_t ancestor, qs_vec3 *points,
                    size_t count)
{
    qs_descent map;
    if (!qs_is_planar(player) && joint != ancestor)
        find_descent(&map, player->model, pose, joint, ancestor);
    for (size_t i = 0; joint != ancestor && i < count; i++)
        points[i] = qs_is_planar(player) ? across_plane(player, pose, ancestor, joint, points[i])
                                         : vec3_from(descend(&map, quad_from(points[i])) / scales_of(pose, joint));
}

qs_quat qs_rotation_up(const qs_player *player, const void *pose, int32_t joint, int32_t ancestor)
{
    qs_quat rotation = { 0, 0, 0, 1 };
    for (; joint != ancestor; joint = qs_parent(player, joint))
        rotation = qs_quat_multiply(qs_local_get(player, pose, joint).transform.rotation, rotation);
    return rotation;
}
