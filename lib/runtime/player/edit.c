/* The plain edits of the mixed pose, and look-at. */
#include "runtime/base/error.h"
#include "runtime/player/space.h"

static bool begin_edit(qs_player *player, int32_t joint, qs_error *err)
{
    qs_player_mix(player);
    return qs_check_joint(player, joint, err);
}

bool qs_player_get_local(qs_player *player, int32_t joint, qs_transform *local, qs_vec3 *stretch, qs_error *err)
{
    if (!begin_edit(player, joint, err))
        return false;
    qs_local found = qs_local_get(player, player->mixed, joint);
    *local = found.transform;
    if (stretch)
        *stretch = found.stretch;
    return true;
}

bool qs_player_set_local(qs_player *player, int32_t joint, const qs_transform *local, const qs_vec3 *stretch,
                         qs_error *err)
{
    if (!begin_edit(player, joint, err))
        return false;
    if (stretch && (stretch->x != 1 || stretch->y != 1 || stretch->z != 1) &&
        !(player->model->info.flags & (QS_MODEL_STRETCHED | QS_MODEL_PLANAR)))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "this model has one scale a joint, and takes no stretch");
    qs_local edited = { *local, stretch ? *stretch : qs_local_get(player, player->mixed, joint).stretch };
    edited.transform.rotation = qs_quat_normalize(local->rotation);
    return qs_local_set(player, player->mixed, joint, &edited) ||
           qs_fail(err, QS_ERR_ARGUMENT, "the transform is not finite");
}

bool qs_player_get_position(qs_player *player, int32_t joint, qs_vec3 *position, qs_error *err)
{
    if (!begin_edit(player, joint, err))
        return false;
    *position = qs_point_up(player, player->mixed, joint, QS_MODEL_SPACE, (qs_vec3){ 0 });
    return true;
}

bool qs_player_set_position(qs_player *player, int32_t joint, qs_vec3 position, qs_error *err)
{
    if (!begin_edit(player, joint, err) || !qs_read_point(player, &position, "position", err))
        return false;
    qs_local local = qs_local_get(player, player->mixed, joint);
    qs_points_down(player, player->mixed, qs_parent(player, joint), QS_MODEL_SPACE, &position, 1);
    local.transform.translation = position;
    qs_local_set(player, player->mixed, joint, &local);
    return true;
}

bool qs_player_set_morph(qs_player *player, int32_t morph, float weight, qs_error *err)
{
    uint32_t count = player->model->info.morph_count;
    if ((uint32_t)morph >= count)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no morph %d: the model has %u", morph, count);
    if (!isfinite(weight))
        return qs_fail(err, QS_ERR_ARGUMENT, "the morph's weight is not finite");
    qs_player_mix(player);
    ((qs_pose *)player->mixed)->morphs[morph] = weight;
    return true;
}

/* From a point in its parent's space to the joint's axes, unscaled, where a turn is one of its own rotation. */
static qs_vec3 seen_from(const qs_player *player, int32_t joint, qs_vec3 point)
{
    qs_transform local = qs_local_get(player, player->mixed, joint).transform;
    return qs_rotate(qs_conjugate(local.rotation),
                     qs_turning_direction(player, player->mixed, joint, qs_subtract(point, local.translation)));
}

/* The same for what was a direction of the model at rest, and has since been carried along by the joint. */
static qs_vec3 carried_by(const qs_player *player, int32_t joint, qs_vec3 direction)
{
    qs_vec3 ends[] = { { 0, 0, 0 }, qs_scale(direction, player->model->info.diagonal) };
    qs_points_down(player, player->rest, joint, QS_MODEL_SPACE, ends, QS_COUNT(ends));
    return seen_from(
        player, joint,
        qs_point_up(player, player->mixed, joint, qs_parent(player, joint), qs_subtract(ends[1], ends[0])));
}

static bool read_look(const qs_player *player, qs_look_opts *look, qs_error *err)
{
    if (!(look->weight >= 0 && look->weight <= 1 && look->max_yaw >= 0 && look->max_pitch >= 0))
        return qs_fail(err, QS_ERR_ARGUMENT, "a look needs a weight from 0 to 1, and limits of 0 or more");
    if (!qs_read_point(player, &look->target, "target", err) || !qs_read_up(player, &look->up, err) ||
        !qs_read_point(player, &look->forward, "forward axis", err))
        return false;
    float length = qs_length(look->forward);
    bool along_z = (player->model->info.flags & QS_MODEL_Y_UP) && !qs_is_planar(player);
    look->forward = length > 0 ? qs_scale(look->forward, 1 / length) : (qs_vec3){ !along_z, 0, along_z };
    if (qs_is_planar(player))
        look->up = (qs_vec3){ -look->forward.y, look->forward.x, 0 };
    return qs_make_perpendicular(&look->up, look->forward) ||
           qs_fail(err, QS_ERR_ARGUMENT, "a look's forward and up must be different axes");
}

bool qs_player_look(qs_player *player, const qs_look_opts *given, qs_error *err)
{
    qs_look_opts look = QS_LOOK_DEFAULTS;
    if (!qs_read_opts(&look, sizeof look, given, err) || !begin_edit(player, look.joint, err) ||
        !read_look(player, &look, err))
        return false;
    qs_points_down(player, player->mixed, qs_parent(player, look.joint), QS_MODEL_SPACE, &look.target, 1);
    qs_vec3 target = seen_from(player, look.joint, look.target);
    qs_vec3 forward = carried_by(player, look.joint, look.forward), up = carried_by(player, look.joint, look.up);
    forward = qs_scale(forward, 1 / qs_length(forward));
    if (!qs_make_perpendicular(&up, forward) || !(qs_length(target) > 0))
        return true;

    qs_vec3 left = qs_cross(up, forward);
    float ahead = qs_dot(target, forward), aside = qs_dot(target, left);
    bool planar = qs_is_planar(player);
    float yaw = planar ? 0 : atan2f(aside, ahead);
    float pitch = atan2f(qs_dot(target, up), planar ? ahead : hypotf(ahead, aside));
    qs_quat turn =
        qs_quat_multiply(qs_turn_about(up, look.weight * (float)qs_clamp(yaw, -look.max_yaw, look.max_yaw)),
                         qs_turn_about(left, -look.weight * (float)qs_clamp(pitch, -look.max_pitch, look.max_pitch)));
    qs_local local = qs_local_get(player, player->mixed, look.joint);
    local.transform.rotation = qs_quat_normalize(qs_quat_multiply(local.transform.rotation, turn));
    qs_local_set(player, player->mixed, look.joint, &local);
    return true;
}
