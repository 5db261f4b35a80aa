/* Root motion. A clip's path is the stride G(t) that carries the joint's first place and heading to those at time t,
 * so the joint in place is G(t)^-1 J(t), and after n loops the path is G(end)^n G(t). Over each short span the clips'
 * strides are mixed as their poses are, and the spans are then chained. */
#include "runtime/base/error.h"
#include "runtime/player/space.h"

static double complex heading(double turn)
{
    return cos(turn) + I * sin(turn);
}

/* `second`, from where `first` ends. */
static qs_stride chain(qs_stride first, qs_stride second)
{
    return (qs_stride){ first.travel + heading(first.turn) * second.travel, first.turn + second.turn,
                        first.rise + second.rise };
}

static qs_stride between(qs_stride from, qs_stride to)
{
    return (qs_stride){ heading(-from.turn) * (to.travel - from.travel), to.turn - from.turn, to.rise - from.rise };
}

/* The travel is a geometric series. The count may be negative. */
static qs_stride repeat(qs_stride stride, double count)
{
    double half = stride.turn / 2, chords = fabs(half) < 1e-12 ? count : sin(count * half) / sin(half);
    return (qs_stride){ stride.travel * heading((count - 1) * half) * chords, count * stride.turn,
                        count * stride.rise };
}

static double complex on_ground(const qs_root *root, qs_vec3 point)
{
    return qs_dot(point, root->real) + I * qs_dot(point, root->imaginary);
}

static qs_transform as_transform(const qs_root *root, qs_stride stride)
{
    qs_vec3 travel = qs_add(qs_scale(root->real, (float)creal(stride.travel)),
                            qs_scale(root->imaginary, (float)cimag(stride.travel)));
    return (qs_transform){ qs_turn_about(root->up, (float)remainder(stride.turn, 2 * M_PI)),
                           qs_add(travel, qs_scale(root->up, (float)stride.rise)), 1 };
}

/* Leaves the clip's pose in `scratch`, and returns the joint in model space. */
static qs_transform sample_root(qs_player *player, const qs_entry *entry, double time, const void *below)
{
    qs_clip_layer layer = { .clip = entry->clip, .time = time, .weight = 1 };
    player->animator->apply(player->instance, player->scratch, below, &layer);
    return (qs_transform){ qs_rotation_up(player, player->scratch, player->root.joint, QS_MODEL_SPACE),
                           qs_point_up(player, player->scratch, player->root.joint, QS_MODEL_SPACE, (qs_vec3){ 0 }),
                           1 };
}

static qs_stride stride_to(const qs_root *root, const qs_root_path *path, qs_transform joint)
{
    qs_stride stride = { 0 };
    if (!(root->flags & QS_ROOT_KEEP_TURN)) {
        qs_quat turn = qs_quat_multiply(joint.rotation, qs_conjugate(path->first_rotation));
        double sine = qs_dot((qs_vec3){ turn.x, turn.y, turn.z }, root->up);
        stride.turn = remainder(2 * atan2(sine, turn.w), 2 * M_PI);
    }
    stride.travel = on_ground(root, joint.translation) - heading(stride.turn) * on_ground(root, path->first_position);
    if (root->flags & QS_ROOT_TAKE_RISE)
        stride.rise = qs_dot(qs_subtract(joint.translation, path->first_position), root->up);
    return stride;
}

/* A clip that keys the joint's translation gives the same one over any pose. */
static bool keys_root(qs_player *player, const qs_entry *entry)
{
    int32_t joint = player->root.joint;
    qs_local shifted = qs_local_get(player, player->scratch, joint);
    qs_vec3 own = shifted.transform.translation;
    float far = player->model->info.diagonal + qs_length(own);
    shifted.transform.translation = qs_add(own, (qs_vec3){ far, far, 0 });
    qs_local_set(player, player->scratch, joint, &shifted);
    sample_root(player, entry, entry->duration, player->scratch);
    qs_vec3 change = qs_subtract(qs_local_get(player, player->scratch, joint).transform.translation, own);
    return fminf(fabsf(change.x), fabsf(change.y)) < far / 2;
}

static void measure_path(qs_player *player, qs_entry *entry)
{
    qs_transform first = sample_root(player, entry, 0, NULL);
    qs_root_path *path = &entry->path;
    *path = (qs_root_path){
        .known = true, .first_position = first.translation, .first_rotation = first.rotation, .position = NAN
    };
    path->whole = stride_to(&player->root, path, sample_root(player, entry, entry->duration, NULL));
    path->moves = !(entry->flags & QS_PLAY_ADDITIVE) && keys_root(player, entry);
}

static void follow_path(qs_player *player, qs_entry *entry)
{
    qs_root_path *path = &entry->path;
    double position = qs_entry_position(player, entry, player->now);
    if (!path->moves || position == path->position)
        return;
    path->position = position;
    qs_transform joint = sample_root(player, entry, qs_entry_place(entry, position).time, NULL);
    path->now = stride_to(&player->root, path, joint);

    qs_transform back = qs_transform_invert(as_transform(&player->root, path->now));
    int32_t parent = qs_parent(player, player->root.joint);
    qs_quat above = qs_rotation_up(player, player->scratch, parent, QS_MODEL_SPACE);
    path->in_place = qs_transform_compose(back, joint);
    path->in_place.rotation = qs_quat_normalize(qs_quat_multiply(qs_conjugate(above), path->in_place.rotation));
    qs_points_down(player, player->scratch, parent, QS_MODEL_SPACE, &path->in_place.translation, 1);
}

void qs_root_begin_span(qs_player *player)
{
    for (qs_entry *entry = player->entries; entry; entry = entry->next) {
        if (entry->clip == QS_STOP || !qs_entry_is_live(entry, player->now))
            continue;
        if (!entry->path.known)
            measure_path(player, entry);
        follow_path(player, entry);
        entry->path.at_span = entry->path.now;
        entry->path.span_position = entry->path.position;
    }
    player->root.handed = (qs_stride){ 0 };
}

float qs_root_weight(const qs_player *player, const qs_entry *entry)
{
    return !entry->path.moves ? 0
                              : entry->weight * (entry->joint_weights ? entry->joint_weights[player->root.joint] : 1);
}

static double stride_values(const qs_player *player, const qs_entry *entry, double values[QS_MIXED_VALUES])
{
    const qs_root_path *path = &entry->path;
    if (!path->moves)
        return 0;
    double loops = qs_entry_loops(entry, path->position) - qs_entry_loops(entry, path->span_position);
    qs_stride stride = between(path->at_span, loops != 0 ? chain(repeat(path->whole, loops), path->now) : path->now);
    values[0] = creal(stride.travel);
    values[1] = cimag(stride.travel);
    values[2] = remainder(stride.turn, 2 * M_PI);
    values[3] = stride.rise;
    return qs_root_weight(player, entry);
}

void qs_root_catch_up(qs_player *player)
{
    for (qs_entry *entry = player->entries; entry; entry = entry->next) {
        if (qs_entry_is_live(entry, player->span_start))
            follow_path(player, entry);
    }
    double mixed[QS_MIXED_VALUES];
    qs_player_mix_values(player, stride_values, mixed);
    qs_stride so_far = { mixed[0] + I * mixed[1], mixed[2], mixed[3] };
    qs_root *root = &player->root;
    root->motion = chain(root->motion, between(root->handed, so_far));
    root->handed = so_far;
}

static bool read_root(const qs_player *player, const qs_root_opts *given, qs_root *root, qs_error *err)
{
    qs_root_opts opts = QS_ROOT_DEFAULTS;
    if (!qs_read_opts(&opts, sizeof opts, given, err) || !qs_check_joint(player, opts.joint, err) ||
        !qs_read_up(player, &opts.up, err))
        return false;
    if (opts.flags & ~(uint32_t)(QS_ROOT_KEEP_TURN | QS_ROOT_TAKE_RISE))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a root flag is set that qskin %s does not know", QS_VERSION);
    *root = (qs_root){ .joint = opts.joint,
                       .flags = opts.flags | (qs_is_planar(player) ? QS_ROOT_KEEP_TURN : 0),
                       .real = fabsf(opts.up.x) < 0.9f ? (qs_vec3){ 1, 0, 0 } : (qs_vec3){ 0, 1, 0 },
                       .up = opts.up };
    qs_make_perpendicular(&root->real, root->up);
    root->imaginary = qs_cross(root->up, root->real);
    return true;
}

bool qs_player_set_root(qs_player *player, const qs_root_opts *opts, qs_error *err)
{
    qs_root root = { .joint = -1 };
    if (opts && !read_root(player, opts, &root, err))
        return false;
    qs_player_end_span(player);
    player->root = root;
    for (qs_entry *entry = player->entries; entry; entry = entry->next)
        entry->path.known = false;
    qs_player_begin_span(player);
    return true;
}

qs_transform qs_player_root_motion(const qs_player *player)
{
    return as_transform(&player->root, player->root.motion);
}
