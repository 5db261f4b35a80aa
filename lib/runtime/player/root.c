/* Root motion. A clip's path is the stride G(t) that carries the joint's first place and heading to those at time t,
 * so the joint in place is G(t)^-1 J(t), and after n loops the path is G(end)^n G(t). Over each short span the clips'
 * strides are mixed as their poses are, and the spans are then chained. */
#include "runtime/base/error.h"
#include "runtime/player/space.h"

/* A clip is measured this often a second, so that even a quick spin is followed the right way round. */
#define SAMPLE_RATE 20
#define MOST_SAMPLES_IN_INTERVAL 16
/* A turn that the clip undoes within this many seconds is sway, and stays in the pose. */
#define LONGEST_SWAY 3.0
/* A clip is on the spot if the joint stays and ends this near to its first place, over the model's diagonal. */
#define SPOT_RADIUS 0.25
#define SPOT_END_RADIUS 0.002
/* The hips cannot turn further than this, in radians, under a head that stays as it is. */
#define WIDEST_STANCE 1.2
#define MOST_SPINE_JOINTS 8

/* from + scale * (`vector` turned by `angle`) */
static qs_ground add_turned(qs_ground from, double scale, qs_ground vector, double angle)
{
    double cosine = scale * cos(angle), sine = scale * sin(angle);
    return (qs_ground){ from.x + cosine * vector.x - sine * vector.y, from.y + sine * vector.x + cosine * vector.y };
}

/* `second`, from where `first` ends. */
static qs_stride chain(qs_stride first, qs_stride second)
{
    return (qs_stride){ add_turned(first.travel, 1, second.travel, first.turn), first.turn + second.turn,
                        first.rise + second.rise };
}

static qs_stride between(qs_stride from, qs_stride to)
{
    qs_ground travel = { to.travel.x - from.travel.x, to.travel.y - from.travel.y };
    return (qs_stride){ add_turned((qs_ground){ 0 }, 1, travel, -from.turn), to.turn - from.turn, to.rise - from.rise };
}

/* The strides are equal chords of one circle, whose sum has a closed form. The count may be negative. */
static qs_stride repeat(qs_stride stride, double count)
{
    double half = remainder(stride.turn, 2 * M_PI) / 2;
    double chords = fabs(half) < 1e-12 ? count : sin(count * half) / sin(half);
    return (qs_stride){ add_turned((qs_ground){ 0 }, chords, stride.travel, (count - 1) * half), count * stride.turn,
                        count * stride.rise };
}

static qs_ground on_ground(const qs_root *root, qs_vec3 point)
{
    return (qs_ground){ qs_dot(point, root->ground_x), qs_dot(point, root->ground_y) };
}

static double ground_distance(const qs_root *root, qs_vec3 from, qs_vec3 to)
{
    qs_ground travel = on_ground(root, qs_subtract(to, from));
    return hypot(travel.x, travel.y);
}

static qs_transform as_transform(const qs_root *root, qs_stride stride)
{
    qs_vec3 travel =
        qs_add(qs_scale(root->ground_x, (float)stride.travel.x), qs_scale(root->ground_y, (float)stride.travel.y));
    return (qs_transform){ qs_turn_about(root->up, (float)remainder(stride.turn, 2 * M_PI)),
                           qs_add(travel, qs_scale(root->up, (float)stride.rise)), 1 };
}

/* Leaves the clip's pose in `scratch`, and returns the joint in model space. */
static qs_transform sample_root(qs_player *player, const qs_entry *entry, double time, const void *below)
{
    qs_clip_layer layer = {
        .clip = entry->clip, .time = time, .weight = 1, .keyed_only = entry->flags & QS_PLAY_KEYED_ONLY
    };
    player->animator->apply(player->instance, player->scratch, below, &layer);
    return (qs_transform){ qs_rotation_up(player, player->scratch, player->root.joint, QS_MODEL_SPACE),
                           qs_point_up(player, player->scratch, player->root.joint, QS_MODEL_SPACE, (qs_vec3){ 0 }),
                           1 };
}

/* G(t), given where the joint is at that point of the clip. */
static qs_stride stride_to(const qs_root *root, const qs_root_path *path, double progress, qs_vec3 joint)
{
    qs_stride stride = { .turn = qs_heading_at(&path->headings, progress) };
    if (root->flags & QS_ROOT_TAKE_RISE)
        stride.rise = qs_dot(qs_subtract(joint, path->first_position), root->up);
    if (path->on_the_spot)
        joint = qs_add(path->first_position,
                       qs_scale(qs_subtract(path->last_position, path->first_position), (float)progress));
    stride.travel = add_turned(on_ground(root, joint), -1, on_ground(root, path->first_position), stride.turn);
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

/* Fills in the path's last position and its raw headings, and returns how far the joint strays from its first place. */
static double scan_clip(qs_player *player, qs_entry *entry, qs_quat first_rotation)
{
    const qs_root *root = &player->root;
    qs_root_path *path = &entry->path;
    double wanted = fmax(1, ceil(entry->duration * SAMPLE_RATE)), heading = 0, farthest = 0;
    int intervals = path->headings.intervals = (int)fmin(wanted, QS_HEADING_INTERVALS);
    int in_interval = (int)fmin(ceil(wanted / intervals), MOST_SAMPLES_IN_INTERVAL), samples = intervals * in_interval;
    for (int i = 1; i <= samples; i++) {
        qs_transform joint = sample_root(player, entry, entry->duration * i / samples, NULL);
        qs_quat turn = qs_quat_multiply(joint.rotation, qs_conjugate(first_rotation));
        bool is_known = (root->flags & QS_ROOT_KEEP_TURN) || qs_heading_follow(&heading, turn, root->up, i == samples);
        if (i % in_interval == 0)
            path->headings.at[i / in_interval] = is_known || i == samples ? (float)heading : NAN;
        path->last_position = joint.translation;
        farthest = fmax(farthest, ground_distance(root, path->first_position, joint.translation));
    }
    return farthest;
}

/* Climbs from the root joint through the highest child of each, in the pose in `scratch`. */
static int32_t find_head(const qs_player *player)
{
    int32_t head = player->root.joint;
    for (int step = 0; step < MOST_SPINE_JOINTS; step++) {
        int32_t parent = head;
        float highest = -INFINITY;
        for (int32_t joint = 0; joint < (int32_t)player->model->info.joint_count; joint++) {
            if (qs_parent(player, joint) != parent)
                continue;
            qs_vec3 place = qs_point_up(player, player->scratch, joint, QS_MODEL_SPACE, (qs_vec3){ 0 });
            head = qs_dot(place, player->root.up) > highest ? joint : head;
            highest = fmaxf(highest, qs_dot(place, player->root.up));
        }
    }
    return head;
}

/* Whether a clip that ends with the joint turned only takes up a stance, as for aiming, so that the head follows less
 * than half of the way. After a real turn on the spot, the whole body has turned. */
static bool ends_in_stance(qs_player *player, const qs_entry *entry, double turn)
{
    if (turn == 0 || fabs(turn) > WIDEST_STANCE)
        return false;
    sample_root(player, entry, 0, NULL);
    int32_t head = find_head(player);
    qs_quat first = qs_rotation_up(player, player->scratch, head, QS_MODEL_SPACE);
    sample_root(player, entry, entry->duration, NULL);
    qs_quat last = qs_rotation_up(player, player->scratch, head, QS_MODEL_SPACE);
    double followed = 0;
    return qs_heading_follow(&followed, qs_quat_multiply(last, qs_conjugate(first)), player->root.up, false) &&
           followed / turn < 0.5;
}

static void measure_path(qs_player *player, qs_entry *entry)
{
    qs_transform first = sample_root(player, entry, 0, NULL);
    qs_root_path *path = &entry->path;
    *path = (qs_root_path){ .known = true, .first_position = first.translation, .position = NAN };
    path->moves = !(entry->flags & QS_PLAY_ADDITIVE) && keys_root(player, entry);
    if (!path->moves)
        return;
    double farthest = scan_clip(player, entry, first.rotation), size = player->model->info.diagonal;
    bool stays_near = farthest <= SPOT_RADIUS * size;
    path->on_the_spot =
        stays_near && ground_distance(&player->root, first.translation, path->last_position) <= SPOT_END_RADIUS * size;
    if (stays_near && ends_in_stance(player, entry, path->headings.at[path->headings.intervals]))
        path->headings = (qs_headings){ .intervals = 1 };
    qs_heading_settle(&path->headings, path->on_the_spot ? 1 : LONGEST_SWAY / fmax(entry->duration, LONGEST_SWAY));
    path->whole = stride_to(&player->root, path, 1, path->last_position);
}

static void follow_path(qs_player *player, qs_entry *entry)
{
    qs_root_path *path = &entry->path;
    double position = qs_entry_position(player, entry, player->now);
    if (!path->moves || position == path->position)
        return;
    path->position = position;
    double time = qs_entry_place(entry, position).time;
    qs_transform joint = sample_root(player, entry, time, NULL);
    path->now = stride_to(&player->root, path, time > 0 ? time / entry->duration : 0, joint.translation);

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
    values[0] = stride.travel.x;
    values[1] = stride.travel.y;
    values[2] = stride.turn;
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
    qs_stride so_far = { { mixed[0], mixed[1] }, mixed[2], mixed[3] };
    qs_root *root = &player->root;
    root->motion = chain(root->motion, between(root->handed, so_far));
    root->handed = so_far;
}

static bool read_root(const qs_player *player, const qs_root_opts *given, qs_root *root, qs_error *err)
{
    qs_root_opts opts = QS_ROOT_DEFAULTS;
    if (!qs_read_opts(&opts, sizeof opts, given, err) || !qs_check_joint(player->model, opts.joint, err) ||
        !qs_read_up(player->model, &opts.up, err))
        return false;
    if (opts.flags & ~(uint32_t)(QS_ROOT_KEEP_TURN | QS_ROOT_TAKE_RISE))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a root flag is set that qskin %s does not know", QS_VERSION);
    *root = (qs_root){ .joint = opts.joint,
                       .flags = opts.flags | (qs_is_planar(player) ? QS_ROOT_KEEP_TURN : 0),
                       .ground_x = fabsf(opts.up.x) < 0.9f ? (qs_vec3){ 1, 0, 0 } : (qs_vec3){ 0, 1, 0 },
                       .up = opts.up };
    qs_make_perpendicular(&root->ground_x, root->up);
    root->ground_y = qs_cross(root->up, root->ground_x);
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
