/* Path constraints: bones spaced along a chain of beziers.
 *
 * The path's vertices are skinned, and its curves measured. The gaps between the bones give a distance for each, and
 * each distance a waypoint. Then each bone moves to its waypoint and turns to the next. Lengths are those of the
 * editor's polylines and not the true ones: four chords for a whole curve, and ten for a place within it. */
#include "runtime/spine/pose/solver.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { LENGTH_CHORDS = 4, SPEED_CHORDS = 10 };
static const double shortest_bone = 1e-5;
/* Up to this parameter, the direction of a curve is that of its first handle. */
static const double near_start = 0.001;
/* Between these, a product of squared lengths has neither overflowed nor lost precision. */
static const double least_square = 1e-200, greatest_square = 1e200;

/* A cubic bezier, as the coefficients of the powers of its parameter. */
typedef struct bezier {
    point start, linear, square, cube;
} bezier;

/* A path attachment as it is posed now. */
typedef struct posed_path {
    const spine_attachment *path;
    const point *vertices; /* in threes: in-handle, knot, out-handle */
    const double *ends;    /* the distance to the end of each curve */
    double length, first_parameter;

    /* The curve that was visited last, which the next waypoint is often on too. */
    int32_t visited;
    bezier curve;
    double chord_ends[SPEED_CHORDS];
} posed_path;

/* The in-handle of the knot at which a curve ends. */
static const point *end_of(const posed_path *on, uint32_t curve)
{
    QS_ASSERT(curve < on->path->curve_count);
    return 3 * curve + 3 < on->path->geometry.vertex_count ? &on->vertices[3 * curve + 3] : on->vertices;
}

static inline bezier curve_of(const posed_path *on, uint32_t curve)
{
    const point *own = &on->vertices[3 * curve], *next = end_of(on, curve);
    point first = own[2] - own[1], second = next[0] - own[2], third = next[1] - next[0];
    return (bezier){ own[1], first * 3, (second - first) * 3, third - second - (second - first) };
}

static inline point square_roots(point squares)
{
#ifdef __SSE2__
    return _mm_sqrt_pd(squares);
#else
    return (point){ sqrt(squares[0]), sqrt(squares[1]) };
#endif
}

/* Fills `ends` with the distance to the end of each of an even number of chords, and returns the last. Two are measured
 * at once: `x` and `y` hold a coordinate of each. Inlined, the differences of the parameter's powers are constants. */
static inline __attribute__((always_inline)) double measure(const bezier *curve, int chords, double *ends)
{
    double length = 0;
#pragma GCC unroll 5
    for (int i = 0; i < chords; i += 2) {
        point from = (point){ i, i + 1 } / (double)chords, to = (point){ i + 1, i + 2 } / (double)chords;
        point linear = to - from, square = to * to - from * from, cube = to * to * to - from * from * from;
        point x = linear * curve->linear[0] + square * curve->square[0] + cube * curve->cube[0];
        point y = linear * curve->linear[1] + square * curve->square[1] + cube * curve->cube[1];
        point lengths = square_roots(x * x + y * y);
        ends[i] = length += lengths[0];
        ends[i + 1] = length += lengths[1];
    }
    return length;
}

/* Finds the first piece that ends at or past `distance`, and how far into it that is. */
static inline uint32_t locate(const double *ends, uint32_t count, double distance, double *fraction)
{
    uint32_t piece = 0;
    for (; count > 1; count -= count / 2)
        piece += distance > ends[piece + count / 2 - 1] ? count / 2 : 0;
    double start = piece > 0 ? ends[piece - 1] : 0;
    *fraction = ends[piece] > start ? (distance - start) / (ends[piece] - start) : 0;
    return piece;
}

static void go_straight_on(point knot, point tangent, double distance, spine_waypoint *out)
{
    out->position = knot + direction(angle_of(tangent)) * distance;
    out->tangent = tangent;
}

static double wrap_distance(double distance, double length)
{
    if (!(length > 0))
        return 0;
    if (distance >= length && distance < 2 * length)
        return distance - length;
    distance = fabs(distance) < length ? distance : fmod(distance, length);
    return distance < 0 ? distance + length : distance;
}

static inline void find_waypoint(posed_path *on, double distance, spine_waypoint *out)
{
    uint32_t curves = on->path->curve_count;
    if (on->path->closed) {
        distance = wrap_distance(distance, on->length);
    } else if (distance < 0) {
        go_straight_on(on->vertices[1], on->vertices[2] - on->vertices[1], distance, out);
        return;
    } else if (distance > on->length) {
        const point *last = end_of(on, curves - 1);
        go_straight_on(last[1], last[1] - last[0], distance - on->length, out);
        return;
    }

    double s;
    uint32_t index = locate(on->ends, curves, distance, &s);
    if ((int32_t)index != on->visited) {
        on->visited = (int32_t)index;
        on->curve = curve_of(on, index);
        if (on->path->constant_speed)
            measure(&on->curve, SPEED_CHORDS, on->chord_ends);
    }
    if (on->path->constant_speed) {
        double within;
        uint32_t chord = locate(on->chord_ends, SPEED_CHORDS, s * on->chord_ends[SPEED_CHORDS - 1], &within);
        s = (chord + within) / SPEED_CHORDS;
    }
    s = s == 0 ? on->first_parameter : s;
    const bezier *curve = &on->curve;
    out->position = curve->start + (curve->linear + (curve->square + curve->cube * s) * s) * s;
    /* 3.6 starts just inside the curve, where it has a direction even if its first handle has no length. */
    if (s < near_start && (on->first_parameter == 0 || dot(curve->linear, curve->linear) > 0))
        out->tangent = curve->linear;
    else if (s == 1) /* the sum below would leave rounding errors where the last handle has no length */
        out->tangent = end_of(on, index)[1] - end_of(on, index)[0];
    else
        out->tangent = curve->linear + (curve->square * 2 + curve->cube * (3 * s)) * s;
}

static void pose_path(spine_solver *solver, const spine_attachment *path, posed_path *on)
{
    QS_ASSERT(path->geometry.vertex_count <= solver->skeleton->max_path_vertices);
    *on = (posed_path){ path,           solver->path_points, solver->path_lengths, 0, solver->rules->first_parameter,
                        .visited = NONE };
    const qs_weight *weights = current_weights(solver->skeleton, &solver->pose, path);
    for (uint32_t i = 0; i < path->geometry.vertex_count; i++)
        solver->path_points[i] = world_vertex(solver->worlds, &path->geometry, weights, i);
    double length = 0;
    for (uint32_t i = 0; i < path->curve_count; i++) {
        bezier curve = curve_of(on, i);
        double ends[LENGTH_CHORDS];
        length = path->constant_speed ? length + measure(&curve, LENGTH_CHORDS, ends) : path->lengths[i];
        solver->path_lengths[i] = length;
    }
    on->length = length;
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
        solver->bone_lengths[i] = length < shortest_bone ? 0 : length * norm(solver->worlds[bone].axes.x);
        sum += i < gaps ? solver->bone_lengths[i] : 0;
    }
    return path_length * (sum > 0 ? constraint_values(solver, constraint)[PATH_SPACING] / sum : 1.0 / (gaps + 1));
}

/* The distance along the path from the constraint's bone number `i` to the next. A dot is a bone of no length. */
static double gap_after(const spine_solver *solver, const spine_constraint *constraint, uint32_t i, double path_length,
                        double proportion)
{
    const spine_path *path = &constraint->path;
    double spacing = constraint_values(solver, constraint)[PATH_SPACING];
    double length = solver->skeleton->bones[constraint->bones.items[i]].length, in_world = solver->bone_lengths[i];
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

static double first_distance(const spine_solver *solver, const spine_constraint *constraint, const posed_path *on)
{
    double position = constraint_values(solver, constraint)[PATH_POSITION];
    if (constraint->path.percent_position)
        return position * on->length;
    double setup_length = on->path->lengths[on->path->curve_count - 1];
    return solver->rules->fixed_position_scales && setup_length > 0 ? position * on->length / setup_length : position;
}

/* Finds a waypoint for each bone, and one after the last. They are all found before any bone is placed, which lets the
 * processor work on several at once. */
static void find_waypoints(spine_solver *solver, const spine_constraint *constraint, const spine_attachment *path)
{
    QS_ASSERT(constraint->bones.count <= solver->skeleton->max_path_bones);
    posed_path on;
    pose_path(solver, path, &on);
    double proportion = measure_bones(solver, constraint, on.length);
    double distance = first_distance(solver, constraint, &on);
    for (uint32_t i = 0; i <= constraint->bones.count; i++) {
        double gap = i > 0 ? gap_after(solver, constraint, i - 1, on.length, proportion) : 0;
        distance += gap;
        find_waypoint(&on, distance, &solver->waypoints[i]);
        solver->waypoints[i].after_gap = gap != 0;
    }
}

/* The unit vector of the angle from one direction to another. That needs no angle, unless one has no length. */
static inline point turn_between(point from, point to)
{
    double squared = dot(from, from) * dot(to, to);
    if (squared > least_square && squared < greatest_square)
        return (point){ dot(from, to), cross(from, to) } / sqrt(squared);
    return direction(angle_of(to) - angle_of(from));
}

/* A chain without a rotation offset moves the next waypoint to the bone's tip. */
static void place_bone(spine_solver *solver, const spine_constraint *constraint, uint32_t i)
{
    const spine_path *path = &constraint->path;
    const double *values = constraint_values(solver, constraint);
    double mix = values[PATH_MIX_ROTATE];
    uint32_t bone = constraint->bones.items[i];
    affine *world = &solver->worlds[bone];
    spine_waypoint *here = &solver->waypoints[i], *next = here + 1;
    point span = next->position - here->position;
    world->origin += (here->position - world->origin) * (point){ values[PATH_MIX_X], values[PATH_MIX_Y] };
    if (path->rotate_mode == ROTATE_CHAIN_SCALE && solver->bone_lengths[i] != 0)
        world->axes.x *= lerp(1, norm(span) / solver->bone_lengths[i], mix);

    if (mix > 0) {
        point heading = path->rotate_mode == ROTATE_TANGENT ? here->tangent : next->after_gap ? span : next->tangent;
        point by = turn_between(world->axes.x, heading);
        double offset = path->rotation;
        if (offset != 0)
            offset = determinant(solver->worlds[constraint->target].axes) > 0 ? offset : -offset;
        else if (path->rotate_mode == ROTATE_CHAIN)
            next->position += (turn(world->axes.x, by) * solver->skeleton->bones[bone].length - span) * mix;
        if (mix != 1)
            by = direction(mix * wrap(angle_of(heading) - angle_of(world->axes.x) + offset));
        else if (offset != 0)
            by = turn(by, direction(offset));
        world->axes = (axes){ turn(world->axes.x, by), turn(world->axes.y, by) };
    }
    note_world_change(solver, constraint, bone);
}

bool qs_spine_solve_path(spine_solver *solver, const spine_constraint *constraint)
{
    const spine_attachment *path = shown_path(solver, constraint);
    if (!path || path->curve_count == 0)
        return false;
    if (constraint->path.rotation != 0)
        refresh(solver, (uint32_t)constraint->target);

    find_waypoints(solver, constraint, path);
    for (uint32_t i = 0; i < constraint->bones.count; i++)
        place_bone(solver, constraint, i);
    return true;
}
