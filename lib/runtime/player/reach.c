/* Two-bone IK, in the space of the upper joint's parent. The law of cosines says where the middle joint must be. The
 * upper bone swings there, and rolls so that its hinge is square to the limb's new plane; the lower then aims at the
 * target. Stretch makes the lower bone's length depend on its angle, so such a limb is solved a few times over. */
#include "runtime/base/error.h"
#include "runtime/player/space.h"

enum { STRETCHED_ROUNDS = 8 };

/* The sines of a limb's bend between which it starts to tell which way its hinge lies. */
#define UNCLEAR_BEND 0.05f
#define CLEAR_BEND 0.2f

typedef struct limb {
    qs_player *player;
    const qs_reach_opts *opts;
    int32_t space;
    qs_vec3 target, pole;
} limb;

static qs_quat turn_between(const qs_player *player, qs_vec3 from, qs_vec3 to)
{
    qs_vec3 axis = qs_cross(from, to);
    float lengths = qs_length(from) * qs_length(to), w = lengths + qs_dot(from, to);
    if (w > 0.01f * lengths)
        return (qs_quat){ axis.x / w, axis.y / w, axis.z / w, 1 };
    return qs_is_planar(player) && axis.z == 0 && lengths > 0 ? (qs_quat){ 0, 0, 1, 0 } : qs_quat_between(from, to);
}

/* Of a joint, between two directions in its parent's space. */
static qs_quat swing(const qs_player *player, int32_t joint, qs_vec3 from, qs_vec3 to)
{
    if (qs_is_planar(player)) {
        from = qs_turning_direction(player, player->mixed, joint, from);
        to = qs_turning_direction(player, player->mixed, joint, to);
    }
    return turn_between(player, from, to);
}

/* The turn need not be of unit length. */
static void turn_joint(const qs_player *player, int32_t joint, qs_local *local, qs_quat turn)
{
    local->transform.rotation = qs_unit(qs_then(local->transform.rotation, turn));
    qs_local_set(player, player->mixed, joint, local);
}

/* The side of the line to the target on which the middle joint goes. */
static qs_vec3 find_side(const limb *self, qs_vec3 origin, qs_vec3 bone, qs_vec3 span, qs_vec3 way)
{
    qs_vec3 side = qs_subtract(self->pole, origin);
    if ((self->opts->flags & QS_REACH_POLE) && qs_make_perpendicular(&side, way))
        return side;
    side = qs_rotate(qs_unit(turn_between(self->player, span, way)), bone);
    if (qs_make_perpendicular(&side, way))
        return side;
    side = fabsf(way.z) < 0.9f ? (qs_vec3){ -way.y, way.x, 0 } : (qs_vec3){ 1, 0, 0 };
    qs_make_perpendicular(&side, way);
    return side;
}

/* About the unit `axis`, from a hinge that is as long as the sine of the bend. Not of unit length. */
static qs_quat roll_between(qs_vec3 hinge, qs_vec3 wanted, qs_vec3 axis)
{
    float trust = (qs_length(hinge) - UNCLEAR_BEND) / (CLEAR_BEND - UNCLEAR_BEND);
    if (!(trust > 0))
        return (qs_quat){ 0, 0, 0, 1 };
    float sine = qs_dot(qs_cross(hinge, wanted), axis), cosine = qs_dot(hinge, wanted);
    if (trust >= 1 && cosine > 0)
        return (qs_quat){ axis.x * sine, axis.y * sine, axis.z * sine, qs_length(hinge) + cosine };
    return qs_turn_about(axis, atan2f(sine, cosine) * fminf(trust, 1));
}

/* In the space of the lower joint's parent. */
static qs_vec3 find_end(const qs_player *player, const qs_reach_opts *opts)
{
    return qs_point_up(player, player->mixed, qs_parent(player, opts->end), qs_parent(player, opts->lower),
                       qs_local_get(player, player->mixed, opts->end).transform.translation);
}

static void solve(const limb *self)
{
    const qs_player *player = self->player;
    const qs_reach_opts *opts = self->opts;
    qs_local upper = qs_local_get(player, player->mixed, opts->upper);
    qs_local lower = qs_local_get(player, player->mixed, opts->lower);
    int32_t above_lower = qs_parent(player, opts->lower);
    qs_vec3 end = find_end(player, opts), origin = upper.transform.translation, middle = lower.transform.translation;
    qs_vec3 bone = qs_subtract(qs_point_up(player, player->mixed, above_lower, self->space, middle), origin);
    qs_vec3 span = qs_subtract(qs_point_up(player, player->mixed, above_lower, self->space, end), origin);

    qs_vec3 way = qs_subtract(self->target, origin);
    float first = qs_length(bone), second = qs_length(qs_subtract(span, bone));
    float least = 1e-6f * (first + second), distance = qs_length(way) > least ? qs_length(way) : least;
    way = distance > least ? way : qs_length(span) > least ? span : bone;
    way = qs_scale(way, 1 / qs_length(way));
    float along = (float)qs_clamp(((first - second) * (first + second) / distance + distance) / 2, -first, first);
    qs_vec3 side = find_side(self, origin, bone, span, way);
    qs_vec3 new_bone = qs_add(qs_scale(way, along), qs_scale(side, sqrtf((first - along) * (first + along))));

    qs_quat turn = qs_unit(swing(player, opts->upper, bone, new_bone));
    if (!qs_is_planar(player)) {
        qs_vec3 hinge = qs_rotate(turn, qs_scale(qs_cross(bone, span), 1 / (first * second)));
        turn = qs_then(turn, roll_between(hinge, qs_cross(side, way), qs_scale(new_bone, 1 / first)));
    }
    turn_joint(player, opts->upper, &upper, turn);

    if (qs_is_planar(player))
        end = find_end(player, opts); /* the lower bone need not have turned with the upper */
    qs_vec3 target = self->target;
    qs_points_down(player, player->mixed, above_lower, self->space, &target, 1);
    turn_joint(player, opts->lower, &lower,
               swing(player, opts->lower, qs_subtract(end, middle), qs_subtract(target, middle)));
}

static bool check_under(const qs_player *player, int32_t joint, int32_t ancestor, qs_error *err)
{
    if (!qs_check_joint(player, joint, err) || !qs_check_joint(player, ancestor, err))
        return false;
    int32_t above = qs_parent(player, joint);
    while (above > ancestor)
        above = qs_parent(player, above);
    return above == ancestor || qs_fail(err, QS_ERR_ARGUMENT, "joint \"%.100s\" is not under \"%.100s\"",
                                        player->model->joints[joint].name, player->model->joints[ancestor].name);
}

static void turn_back(const qs_player *player, int32_t joint, qs_quat before, float weight)
{
    qs_local local = qs_local_get(player, player->mixed, joint);
    local.transform.rotation = qs_quat_slerp(before, local.transform.rotation, weight);
    qs_local_set(player, player->mixed, joint, &local);
}

/* Where a joint points: in the plane its x axis, and otherwise the rotation that it inherits. */
typedef union bearing {
    qs_vec3 axis;
    qs_quat rotation;
} bearing;

static qs_vec3 x_axis_in(const qs_player *player, int32_t joint, int32_t space)
{
    return qs_subtract(
        qs_point_up(player, player->mixed, joint, space, (qs_vec3){ player->model->info.diagonal, 0, 0 }),
        qs_point_up(player, player->mixed, joint, space, (qs_vec3){ 0 }));
}

static bearing take_bearing(const qs_player *player, int32_t joint, int32_t space)
{
    if (qs_is_planar(player))
        return (bearing){ .axis = x_axis_in(player, joint, space) };
    return (bearing){ .rotation = qs_rotation_up(player, player->mixed, qs_parent(player, joint), space) };
}

static void restore_bearing(const qs_player *player, int32_t joint, int32_t space, bearing before)
{
    int32_t parent = qs_parent(player, joint);
    qs_quat turn;
    if (qs_is_planar(player)) {
        qs_vec3 ends[] = { { 0, 0, 0 }, before.axis };
        qs_points_down(player, player->mixed, parent, space, ends, QS_COUNT(ends));
        turn = swing(player, joint, x_axis_in(player, joint, parent), qs_subtract(ends[1], ends[0]));
    } else {
        turn = qs_quat_multiply(qs_conjugate(take_bearing(player, joint, space).rotation), before.rotation);
    }
    qs_local local = qs_local_get(player, player->mixed, joint);
    turn_joint(player, joint, &local, turn);
}

bool qs_player_reach(qs_player *player, const qs_reach_opts *given, qs_error *err)
{
    qs_reach_opts opts = QS_REACH_DEFAULTS;
    if (!qs_read_opts(&opts, sizeof opts, given, err) || !check_under(player, opts.lower, opts.upper, err) ||
        !check_under(player, opts.end, opts.lower, err) || !qs_read_point(player, &opts.target, "target", err) ||
        !qs_read_point(player, &opts.pole, "pole", err))
        return false;
    if (opts.flags & ~(uint32_t)(QS_REACH_POLE | QS_REACH_KEEP_END))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a reach flag is set that qskin %s does not know", QS_VERSION);
    if (!(opts.weight >= 0 && opts.weight <= 1))
        return qs_fail(err, QS_ERR_ARGUMENT, "the weight must be from 0 to 1, not %g", opts.weight);
    if (opts.weight == 0)
        return true;

    qs_player_mix(player);
    int32_t space = qs_parent(player, opts.upper);
    qs_quat upper = qs_local_get(player, player->mixed, opts.upper).transform.rotation;
    qs_quat lower = qs_local_get(player, player->mixed, opts.lower).transform.rotation;
    bool keeps_end = opts.flags & QS_REACH_KEEP_END;
    bearing before = keeps_end ? take_bearing(player, opts.end, space) : (bearing){ 0 };
    qs_vec3 points[] = { opts.target, opts.pole };
    qs_points_down(player, player->mixed, space, QS_MODEL_SPACE, points, opts.flags & QS_REACH_POLE ? 2 : 1);
    limb self = { player, &opts, space, points[0], points[1] };
    int rounds = player->model->info.flags & (QS_MODEL_STRETCHED | QS_MODEL_PLANAR) ? STRETCHED_ROUNDS : 1;
    while (rounds--)
        solve(&self);

    if (opts.weight < 1) {
        turn_back(player, opts.upper, upper, opts.weight);
        turn_back(player, opts.lower, lower, opts.weight);
    }
    if (keeps_end)
        restore_bearing(player, opts.end, space, before);
    return true;
}
