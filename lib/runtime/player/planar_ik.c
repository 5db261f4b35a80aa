/* Two-bone IK and look-at in a planar model. A Spine bone may be sheared, scaled unequally or deaf to its parent's
 * turn, so every direction is asked of the animator, and a limb is solved a few times over. */
#include "runtime/player/space.h"

enum { ROUNDS = 8 };

/* Between two directions in the axes in which a joint's rotation acts. */
static float angle_between(qs_vec3 from, qs_vec3 to)
{
    return atan2f(from.x * to.y - from.y * to.x, from.x * to.x + from.y * to.y);
}

static void turn_joint(const qs_player *player, int32_t joint, float angle)
{
    qs_local local = qs_local_get(player, player->mixed, joint);
    local.transform.rotation = qs_unit(qs_then(local.transform.rotation, qs_turn_about((qs_vec3){ 0, 0, 1 }, angle)));
    qs_local_set(player, player->mixed, joint, &local);
}

static qs_vec3 turning(const qs_player *player, int32_t joint, qs_vec3 direction)
{
    return qs_turning_direction(player, player->mixed, joint, direction);
}

/* Between two directions in the space of the joint's parent. */
static void swing(const qs_player *player, int32_t joint, qs_vec3 from, qs_vec3 to)
{
    turn_joint(player, joint, angle_between(turning(player, joint, from), turning(player, joint, to)));
}

/* From one joint to a point of the model or to another joint, in the space of the first one's parent. */
static qs_vec3 to_point(const qs_player *player, int32_t joint, qs_vec3 point)
{
    qs_points_down(player, player->mixed, qs_parent(player, joint), QS_MODEL_SPACE, &point, 1);
    return qs_subtract(point, qs_local_get(player, player->mixed, joint).transform.translation);
}

static qs_vec3 to_joint(const qs_player *player, int32_t joint, int32_t other)
{
    qs_vec3 place = qs_local_get(player, player->mixed, other).transform.translation;
    return qs_subtract(qs_point_up(player, player->mixed, qs_parent(player, other), qs_parent(player, joint), place),
                       qs_local_get(player, player->mixed, joint).transform.translation);
}

static void solve(const qs_player *player, const qs_reach_opts *reach)
{
    const qs_limb limb = { to_joint(player, reach->upper, reach->lower), to_joint(player, reach->upper, reach->end),
                           to_point(player, reach->upper, reach->target), to_point(player, reach->upper, reach->pole),
                           reach->flags & QS_REACH_POLE };
    swing(player, reach->upper, limb.bone, qs_limb_aim(&limb));
    swing(player, reach->lower, to_joint(player, reach->lower, reach->end),
          to_point(player, reach->lower, reach->target));
}

static void turn_back(const qs_player *player, int32_t joint, qs_quat before, float weight)
{
    qs_local local = qs_local_get(player, player->mixed, joint);
    local.transform.rotation = qs_quat_slerp(before, local.transform.rotation, weight);
    qs_local_set(player, player->mixed, joint, &local);
}

/* A direction in the space of `joint`, in that of `ancestor`; and the reverse. */
static qs_vec3 direction_up(const qs_player *player, int32_t joint, int32_t ancestor, qs_vec3 direction)
{
    return qs_subtract(qs_point_up(player, player->mixed, joint, ancestor, direction),
                       qs_point_up(player, player->mixed, joint, ancestor, (qs_vec3){ 0 }));
}

static qs_vec3 direction_down(const qs_player *player, const void *pose, int32_t joint, qs_vec3 direction)
{
    qs_vec3 ends[] = { { 0, 0, 0 }, direction };
    qs_points_down(player, pose, joint, QS_MODEL_SPACE, ends, QS_COUNT(ends));
    return qs_subtract(ends[1], ends[0]);
}

void qs_planar_reach(const qs_player *player, const qs_reach_opts *reach)
{
    const qs_vec3 x_axis = { player->model->info.diagonal, 0, 0 };
    qs_quat upper = qs_local_get(player, player->mixed, reach->upper).transform.rotation;
    qs_quat lower = qs_local_get(player, player->mixed, reach->lower).transform.rotation;
    qs_vec3 end_axis = direction_up(player, reach->end, QS_MODEL_SPACE, x_axis);
    for (int round = 0; round < ROUNDS; round++)
        solve(player, reach);
    if (reach->weight < 1) {
        turn_back(player, reach->upper, upper, reach->weight);
        turn_back(player, reach->lower, lower, reach->weight);
    }
    int32_t parent = qs_parent(player, reach->end);
    if (reach->flags & QS_REACH_KEEP_END)
        swing(player, reach->end, direction_up(player, reach->end, parent, x_axis),
              direction_down(player, player->mixed, parent, end_axis));
}

void qs_planar_look(const qs_player *player, const qs_look_opts *look)
{
    int32_t joint = look->joint;
    qs_vec3 at_rest =
        direction_down(player, player->rest, joint, qs_scale(look->forward, player->model->info.diagonal));
    qs_vec3 forward = direction_up(player, joint, qs_parent(player, joint), at_rest);
    float pitch =
        angle_between(turning(player, joint, forward), turning(player, joint, to_point(player, joint, look->target)));
    turn_joint(player, joint, look->weight * (float)qs_clamp(pitch, -look->max_pitch, look->max_pitch));
}
