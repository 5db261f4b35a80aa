/* Path constraints: bones spaced along a chain of beziers. Lengths are those of the editor's polylines. */
#include "spine/pose/solver.h"

enum { LENGTH_CHORDS = 4, SPEED_CHORDS = 10 };
static const double shortest_bone = 1e-5;

/* A path attachment as it is posed now. */
typedef struct track {
    const spine_attachment *path;
    const point *vertices; /* in threes: in-handle, knot, out-handle */
    const double *ends;    /* the distance to the end of each curve */
    double length, first_parameter;
} track;

typedef struct bezier {
    point start, out, in, end;
} bezier;

typedef struct waypoint {
    point position, tangent;
} waypoint;

static bezier curve_of(const track *on, uint32_t curve)
{
    const point *own = &on->vertices[3 * curve];
    const point *next = 3 * curve + 3 < on->path->geometry.vertex_count ? own + 3 : on->vertices;
    return (bezier){ own[1], own[2], next[0], next[1] };
}

static point bezier_at(const bezier *curve, double s)
{
    double r = 1 - s;
    return curve->start * (r * r * r) + curve->out * (3 * r * r * s) + curve->in * (3 * r * s * s) +
           curve->end * (s * s * s);
}

static point bezier_tangent(const bezier *curve, double s)
{
    double r = 1 - s;
    if (s < 0.001)
        return curve->out - curve->start;
    return (curve->out - curve->start) * (r * r) + (curve->in - curve->out) * (2 * r * s) +
           (curve->end - curve->in) * (s * s);
}

/* Fills `ends` with the distance to the end of each chord, and returns the last. */
static double measure(const bezier *curve, uint32_t chords, double *ends)
{
    point from = curve->start;
    double length = 0;
    for (uint32_t i = 0; i < chords; i++) {
        point to = bezier_at(curve, (double)(i + 1) / chords);
        ends[i] = length += norm(to - from);
        from = to;
    }
    return length;
}

/* Finds the first piece that ends at or past `distance`, and how far into it that is. */
static uint32_t locate(const double *ends, uint32_t count, double distance, double *fraction)
{
    uint32_t low = 0, high = count - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (distance > ends[middle])
            low = middle + 1;
        else
            high = middle;
    }
    double start = low > 0 ? ends[low - 1] : 0;
    *fraction = ends[low] > start ? (distance - start) / (ends[low] - start) : 0;
    return low;
}

static waypoint straight_on(point knot, point tangent, double distance)
{
    return (waypoint){ knot + direction(angle_of(tangent)) * distance, tangent };
}

static waypoint waypoint_at(const track *on, double distance)
{
    uint32_t curves = on->path->curve_count;
    if (on->path->closed) {
        distance = on->length > 0 ? fmod(distance, on->length) : 0;
        distance += distance < 0 ? on->length : 0;
    } else if (distance < 0) {
        bezier first = curve_of(on, 0);
        return straight_on(first.start, first.out - first.start, distance);
    } else if (distance > on->length) {
        bezier last = curve_of(on, curves - 1);
        return straight_on(last.end, last.end - last.in, distance - on->length);
    }

    double s;
    bezier curve = curve_of(on, locate(on->ends, curves, distance, &s));
    if (on->path->constant_speed) {
        double ends[SPEED_CHORDS], within;
        uint32_t chord = locate(ends, SPEED_CHORDS, s * measure(&curve, SPEED_CHORDS, ends), &within);
        s = (chord + within) / SPEED_CHORDS;
    }
    s = s == 0 ? on->first_parameter : s;
    return (waypoint){ bezier_at(&curve, s), bezier_tangent(&curve, s) };
}

static track lay_track(spine_solver *solver, const spine_attachment *path)
{
    track laid = { path, solver->path_points, solver->path_lengths, 0, solver->rules->first_parameter };
    for (uint32_t i = 0; i < path->geometry.vertex_count; i++)
        solver->path_points[i] = qs_spine_world_vertex(solver, path->slot, i);
    for (uint32_t i = 0; i < path->curve_count; i++) {
        bezier curve = curve_of(&laid, i);
        double ends[LENGTH_CHORDS];
        laid.length = path->constant_speed ? laid.length + measure(&curve, LENGTH_CHORDS, ends) : path->lengths[i];
        solver->path_lengths[i] = laid.length;
    }
    return laid;
}

/* Notes each bone's length in the world, and returns what a unit of it is worth in proportional spacing. */
static double measure_bones(spine_solver *solver, const spine_constraint *constraint, double path_length)
{
    spine_indices bones = constraint->bones;
    uint32_t gaps = constraint->path.rotate_mode == ROTATE_TANGENT ? bones.count - 1 : bones.count;
    double sum = 0;
    for (uint32_t i = 0; i < bones.count; i++) {
        uint32_t bone = bones.items[i];
        double length = solver->skeleton->bones[bone].length;
        solver->bone_lengths[bone] = length < shortest_bone ? 0 : length * norm(solver->worlds[bone].axes.x);
        sum += i < gaps ? solver->bone_lengths[bone] : 0;
    }
    return path_length * (sum > 0 ? constraint_values(solver, constraint)[PATH_SPACING] / sum : 1.0 / (gaps + 1));
}

static double gap_after(const spine_solver *solver, const spine_constraint *constraint, uint32_t bone,
                        double path_length, double proportion)
{
    const spine_path *path = &constraint->path;
    double spacing = constraint_values(solver, constraint)[PATH_SPACING];
    double length = solver->skeleton->bones[bone].length, in_world = solver->bone_lengths[bone];
    bool is_dot = length < shortest_bone;
    if (solver->rules->gaps_scale_by_mode) {
        double gap = path->spacing == SPACING_PERCENT ? spacing * path_length : spacing;
        if (path->spacing != SPACING_LENGTH && path->rotate_mode != ROTATE_CHAIN_SCALE)
            return gap;
        return is_dot ? 0 : (path->spacing == SPACING_LENGTH ? length + gap : gap) * in_world / length;
    }
    if (is_dot && solver->rules->dots_have_no_gap &&
        (path->spacing != SPACING_PERCENT || path->rotate_mode == ROTATE_CHAIN_SCALE))
        return 0;
    switch (path->spacing) {
    case SPACING_PERCENT:
        return spacing * path_length;
    case SPACING_PROPORTIONAL:
        return (is_dot ? spacing : in_world) * proportion;
    default:
        return is_dot ? spacing : (path->spacing == SPACING_LENGTH ? length + spacing : spacing) * in_world / length;
    }
}

static double first_distance(const spine_solver *solver, const spine_constraint *constraint, const track *on)
{
    double position = constraint_values(solver, constraint)[PATH_POSITION];
    if (constraint->path.percent_position)
        return position * on->length;
    double setup_length = on->path->lengths[on->path->curve_count - 1];
    return solver->rules->fixed_position_scales && setup_length > 0 ? position * on->length / setup_length : position;
}

/* A chain without a rotation offset moves `next` to the bone's tip. */
static void place_bone(spine_solver *solver, const spine_constraint *constraint, uint32_t bone, waypoint here,
                       waypoint *next, bool has_gap)
{
    const spine_path *path = &constraint->path;
    const double *values = constraint_values(solver, constraint);
    double mix = values[PATH_MIX_ROTATE];
    affine *world = &solver->worlds[bone];
    point span = next->position - here.position;
    world->origin += (here.position - world->origin) * (point){ values[PATH_MIX_X], values[PATH_MIX_Y] };
    if (path->rotate_mode == ROTATE_CHAIN_SCALE && solver->bone_lengths[bone] != 0)
        world->axes.x *= lerp(1, norm(span) / solver->bone_lengths[bone], mix);

    if (mix > 0) {
        point heading = path->rotate_mode == ROTATE_TANGENT ? here.tangent : has_gap ? span : next->tangent;
        double angle = angle_of(heading) - angle_of(world->axes.x);
        if (path->rotate_mode == ROTATE_CHAIN && path->rotation == 0) {
            point tip = turn(world->axes.x, direction(angle)) * solver->skeleton->bones[bone].length;
            next->position += (tip - span) * mix;
        } else if (path->rotation != 0) {
            angle += determinant(solver->worlds[constraint->target].axes) > 0 ? path->rotation : -path->rotation;
        }
        world->axes = turn_axes(world->axes, mix * wrap(angle));
    }
    qs_spine_update_local(solver, bone);
}

bool qs_spine_solve_path(spine_solver *solver, const spine_constraint *constraint)
{
    int32_t shown = solver->slots[constraint->path.slot].attachment;
    if (shown == NONE || solver->skeleton->attachments[shown].kind != ATTACHMENT_PATH)
        return false;
    const spine_attachment *path = &solver->skeleton->attachments[shown];
    for (uint32_t i = 0; i < path->geometry.weight_count; i++)
        refresh(solver, path->geometry.weight_joints[i]);

    const double *values = constraint_values(solver, constraint);
    if ((values[PATH_MIX_ROTATE] == 0 && values[PATH_MIX_X] == 0 && values[PATH_MIX_Y] == 0) || path->curve_count == 0)
        return false;
    if (constraint->path.rotation != 0)
        refresh(solver, (uint32_t)constraint->target);

    track on = lay_track(solver, path);
    double proportion = measure_bones(solver, constraint, on.length),
           distance = first_distance(solver, constraint, &on);
    waypoint here = waypoint_at(&on, distance);
    for (uint32_t i = 0; i < constraint->bones.count; i++) {
        uint32_t bone = constraint->bones.items[i];
        double gap = gap_after(solver, constraint, bone, on.length, proportion);
        distance += gap;
        waypoint next = waypoint_at(&on, distance);
        place_bone(solver, constraint, bone, here, &next, gap != 0);
        here = next;
    }
    return true;
}
