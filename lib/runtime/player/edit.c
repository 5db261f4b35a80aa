/* Edits of the mixed pose. */
#include "runtime/base/error.h"
#include "runtime/player/space.h"

static bool begin_edit(qs_player *player, int32_t joint, qs_error *err)
{
    qs_player_mix(player);
    return qs_check_joint(player->model, joint, err);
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
    if (!begin_edit(player, joint, err) || !qs_read_point(player->model, &position, "position", err))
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

bool qs_player_reach(qs_player *player, const qs_reach_opts *given, qs_error *err)
{
    qs_reach_opts reach;
    if (!qs_read_reach(player->model, given, &reach, err))
        return false;
    if (reach.weight == 0)
        return true;
    qs_player_mix(player);
    if (qs_is_planar(player))
        qs_planar_reach(player, &reach);
    else
        qs_solve_reach(player->model, player->mixed, &reach);
    return true;
}

bool qs_player_look(qs_player *player, const qs_look_opts *given, qs_error *err)
{
    qs_look_opts look;
    if (!qs_read_look(player->model, given, &look, err))
        return false;
    qs_player_mix(player);
    if (qs_is_planar(player))
        qs_planar_look(player, &look);
    else
        qs_solve_look(player->model, player->mixed, &look);
    return true;
}
