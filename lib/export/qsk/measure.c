#include "export/qsk/measure.h"

#include <math.h>

enum { MAX_SLICES = 16, JOINTS_A_SLICE = 1000, GRADES_A_LIMIT = 3, WORST_GRADE = 9 };

/* How one joint's two matrices of the palette differ at a moment. Scales are as from qs_qsk_largest_scale. */
typedef struct joint_error {
    qsk_matrix matrix;
    double scale, packed_scale;
} joint_error;

/* A range of moments, with everything that its thread writes. Distances are squared until they are joined. */
typedef struct slice {
    const qsk_comparison *comparison;
    uint64_t first, end;
    double at;
    bool any_morphs; /* at any weights from 0 to 1, and not only the pose's */
    qsk_pose source, packed;
    qsk_scope scope;
    joint_error *errors;
    int32_t *grades;
    qsk_measures measures;
} slice;

/* The largest of some scales over a group's joints, at a moment. */
typedef struct group_scales {
    const qsk_group *group;
    double packed, error;
    double parting; /* of a packed joint less the group's first, by which an error in a weight shows */
} group_scales;

static double squared_distance(const double *a, const double *b)
{
    return qsk_squared((double[]){ a[0] - b[0], a[1] - b[1], a[2] - b[2] });
}

static void keep_worse(qsk_distance *worst, qsk_distance other)
{
    if (other.distance > worst->distance)
        *worst = other;
}

static void blame(const slice *s, uint32_t joint, double squared)
{
    int32_t grade = 1 + (int32_t)fmin((sqrt(squared) / s->comparison->limit - 1) * GRADES_A_LIMIT, WORST_GRADE - 1);
    s->grades[joint] = grade > s->grades[joint] ? grade : s->grades[joint];
}

/* How far off a vertex of the region gets for each unit that it is moved in the bind pose. */
static double error_a_unit(const group_scales *g, const qsk_extremes *most)
{
    return most->weight * g->error + most->weight_error * g->parting + most->sum_error * g->packed;
}

/* With P and S a joint's packed and source matrices, and w' and r' its packed weight and residue, a vertex is off by
 * the sum of w (P - S) p + (w' - w) P p + P (r' - r) + (P - S) r. Each term is bounded at the region's centre, and then
 * for the distance from there. */
static double bound_region(const slice *s, const group_scales *g, const qsk_region *region)
{
    const qsk_extremes *most = &region->most;
    const uint32_t *joints = g->group->joints;
    double first[4] = { 0, 0, 0, 0 }, off[4] = { 0, 0, 0, 0 }, parting = 0;
    qsk_add_image(first, &s->packed.palette[joints[0]], region->centre);
    qsk_add_image(off, &s->errors[joints[0]].matrix, region->centre);
    double error = qsk_squared(off);
    for (uint32_t i = 1; i < g->group->joint_count; i++) {
        double other[4] = { 0, 0, 0, 0 }, apart[4] = { -first[0], -first[1], -first[2], 0 };
        qsk_add_image(other, &s->errors[joints[i]].matrix, region->centre);
        qsk_add_image(apart, &s->packed.palette[joints[i]], region->centre);
        error = qsk_larger(error, qsk_squared(other));
        parting = qsk_larger(parting, qsk_squared(apart));
    }
    return most->weight * sqrt(error) + most->weight_error * sqrt(parting) + most->sum_error * qsk_length(first) +
           region->radius * error_a_unit(g, most) + most->position_error * g->packed + most->residue * g->error;
}

/* How much further off the morphs can put a vertex of the region: at the pose's weights, or with `any` also at all
 * weights from 0 to 1. */
static double bound_morphs(const slice *s, const group_scales *g, const qsk_region *region, bool any)
{
    const qsk_extremes *most = &region->most;
    double moved = any ? most->morph_reach : 0, shift = any ? most->morph_error : 0;
    double heaviest = most->weight + 2 * most->weight_error + most->sum_error;
    for (const qsk_region_morph *m = region->morphs; m < region->morphs + region->morph_count; m++) {
        double amount = s->source.morphs[m->morph];
        double counted = any ? qsk_larger(0, qsk_larger(-amount, amount - 1)) : fabs(amount);
        moved += counted * m->length;
        shift += counted * m->error + fabs(s->packed.morphs[m->morph] - amount) * m->length * heaviest;
    }
    return moved * error_a_unit(g, most) + shift * g->packed;
}

/* Sums those of a vertex's morphs whose errors point along `direction`, which then becomes the vertex's error. */
static void push_along(const slice *s, uint32_t vertex, const double unmorphed[3], double direction[3])
{
    const qsk_reference *source = s->comparison->skins->source, *packed = s->comparison->skins->packed;
    double sum[3] = { unmorphed[0], unmorphed[1], unmorphed[2] };
    for (uint32_t i = 0; i < source->morphs.starts[vertex + 1] - source->morphs.starts[vertex]; i++) {
        double e[4] = { 0, 0, 0, 0 };
        qs_qsk_add_move(packed, &s->packed, vertex, &packed->morphs.moves[packed->morphs.starts[vertex] + i], 1, e);
        qs_qsk_add_move(source, &s->source, vertex, &source->morphs.moves[source->morphs.starts[vertex] + i], -1, e);
        for (int k = 0; e[0] * direction[0] + e[1] * direction[1] + e[2] * direction[2] > 0 && k < 3; k++)
            sum[k] += e[k];
    }
    memcpy(direction, sum, sizeof sum);
}

/* The worst weights are each 0 or 1. This climbs toward them from each way along each axis. */
static double search_morphs(const slice *s, uint32_t vertex, const double unmorphed[3])
{
    double worst = 0;
    for (int start = 0; start < 6; start++) {
        double direction[3] = { 0, 0, 0 };
        direction[start / 2] = start % 2 ? -1 : 1;
        push_along(s, vertex, unmorphed, direction);
        push_along(s, vertex, unmorphed, direction);
        worst = qsk_larger(worst, qsk_squared(direction));
    }
    return worst;
}

/* `margin` bounds what its morphs add. They are summed only if that could take it past `beat`. */
static void measure_vertex(slice *s, uint32_t vertex, double margin, double beat)
{
    const qsk_comparison *c = s->comparison;
    const qsk_reference *source = c->skins->source, *packed = c->skins->packed;
    double wanted[4], got[4];
    qsk_skin_unmorphed(source, &s->source, vertex, wanted);
    qsk_skin_unmorphed(packed, &s->packed, vertex, got);
    double distance = squared_distance(got, wanted), bound = margin > 0 ? sqrt(distance) + margin : 0;
    if (qsk_larger(distance, bound * bound) <= beat)
        return;
    if (margin > 0 && c->bounds_morphs) {
        distance = bound * bound;
    } else if (margin > 0 && s->any_morphs) {
        distance = search_morphs(s, vertex, (double[]){ got[0] - wanted[0], got[1] - wanted[1], got[2] - wanted[2] });
    } else if (margin > 0) {
        qs_qsk_add_morphs(source, &s->source, vertex, wanted);
        qs_qsk_add_morphs(packed, &s->packed, vertex, got);
        distance = squared_distance(got, wanted);
    }
    keep_worse(&s->measures.vertex, (qsk_distance){ distance, s->at, vertex });
    for (size_t p = packed->starts[vertex];
         c->grades && distance > c->limit * c->limit && p < packed->starts[vertex + 1]; p++)
        blame(s, packed->joints[p], distance);
}

/* The squared distance that a vertex of the group must pass to change any result. */
static double to_beat(const slice *s, const qsk_group *group)
{
    const qsk_comparison *c = s->comparison;
    double worst = qsk_larger(s->measures.vertex.distance, c->limit * c->limit);
    if (!c->grades)
        return worst;
    int32_t least = WORST_GRADE;
    for (uint32_t i = 0; i < group->joint_count; i++)
        least = s->grades[group->joints[i]] < least ? s->grades[group->joints[i]] : least;
    double next_grade = least == WORST_GRADE ? INFINITY : c->limit * (1 + (double)least / GRADES_A_LIMIT);
    return worst <= c->passing * c->passing && worst < next_grade * next_grade ? worst : next_grade * next_grade;
}

static void measure_region(slice *s, const group_scales *g, const qsk_region *region)
{
    const qsk_skins *skins = s->comparison->skins;
    double margin = region->morph_count ? bound_morphs(s, g, region, s->any_morphs) : 0;
    double bound = bound_region(s, g, region) + margin, beat = to_beat(s, g->group);
    if (bound * bound <= beat)
        return;
    if (region->second) {
        measure_region(s, g, region + 1);
        measure_region(s, g, &skins->regions[region->second]);
        return;
    }
    for (uint32_t i = region->first; i < region->first + region->count; i++)
        measure_vertex(s, skins->vertices[i], margin, beat);
}

static void measure_group(slice *s, const qsk_group *group)
{
    const qsk_region *region = &s->comparison->skins->regions[group->region];
    if (group->joint_count == 0)
        return;
    group_scales g = { group, 0, 0, 0 };
    for (uint32_t i = 0; i < group->joint_count; i++) {
        uint32_t joint = group->joints[i];
        g.packed = qsk_larger(g.packed, s->errors[joint].packed_scale);
        g.error = qsk_larger(g.error, s->errors[joint].scale);
        if (i > 0 && region->most.weight_error > 0) {
            qsk_matrix parting = qsk_difference(&s->packed.palette[joint], &s->packed.palette[group->joints[0]]);
            g.parting = qsk_larger(g.parting, qs_qsk_largest_scale(&parting));
        }
    }
    measure_region(s, &g, region);
}

static void measure_pose(slice *s)
{
    const qsk_comparison *c = s->comparison;
    for (uint32_t j = 0; j < c->skins->source->model->info.joint_count; j++) {
        if (!qsk_is_posed(&s->source, j))
            continue;
        double distance = squared_distance(s->source.joints[j].columns[3], s->packed.joints[j].columns[3]);
        keep_worse(&s->measures.joint, (qsk_distance){ distance, s->at, j });
        if (c->grades && distance > c->limit * c->limit)
            blame(s, j, distance);
        if (c->skins->source->radii[j] < 0 && c->skins->packed->radii[j] < 0)
            continue;
        joint_error *error = &s->errors[j];
        error->matrix = qsk_difference(&s->packed.palette[j], &s->source.palette[j]);
        error->scale = qs_qsk_largest_scale(&error->matrix);
        error->packed_scale = qs_qsk_largest_scale(&s->packed.palette[j]);
    }
    for (uint32_t i = 0; i < c->skins->group_count; i++)
        if (!s->source.only || s->scope.groups[i])
            measure_group(s, &c->skins->groups[i]);
}

static void measure_slice(void *slices, uint32_t index)
{
    slice *s = (slice *)slices + index;
    const qsk_comparison *c = s->comparison;
    for (uint64_t i = s->first; i < s->end; i++) {
        if (c->rough && i % QSK_ROUGH_STRIDE)
            continue;
        if (c->stops && s->measures.vertex.distance > c->limit * c->limit)
            return;
        s->at = qsk_moment_at(c->moments, i);
        s->source.only = s->packed.only = qsk_is_local(c->moments, i) ? s->scope.joints : NULL;
        if (s->source.only)
            qs_qsk_find_scope(&s->scope, c->skins, &c->moments->locals[i]);
        if (c->source_poses)
            s->source = c->source_poses[i];
        else
            qs_qsk_pose(c->skins->source, c->source_clip, s->at, &s->source);
        qs_qsk_pose(c->skins->packed, c->packed_clip, s->at, &s->packed);
        measure_pose(s);
    }
    size_t morph_count = c->skins->source->model->info.morph_count;
    if (c->source_clip || !morph_count || c->bounds_morphs)
        return;
    memset(s->source.morphs, 0, morph_count * sizeof *s->source.morphs);
    memset(s->packed.morphs, 0, morph_count * sizeof *s->packed.morphs);
    s->any_morphs = true;
    measure_pose(s);
}

/* The slices are joined in order, so that the result does not depend on which thread finished first. */
static void join_slices(const qsk_comparison *c, const slice *slices, uint32_t count, qsk_measures *measures)
{
    *measures = (qsk_measures){ 0 };
    for (uint32_t i = 0; i < count; i++) {
        keep_worse(&measures->vertex, slices[i].measures.vertex);
        keep_worse(&measures->joint, slices[i].measures.joint);
    }
    measures->vertex.distance = sqrt(measures->vertex.distance);
    measures->joint.distance = sqrt(measures->joint.distance);
    for (uint32_t j = 0; c->grades && j < c->skins->source->model->info.joint_count; j++) {
        c->grades[j] = 0;
        for (uint32_t i = 0; i < count; i++)
            c->grades[j] = slices[i].grades[j] > c->grades[j] ? slices[i].grades[j] : c->grades[j];
    }
}

bool qs_qsk_measure(const qsk_comparison *comparison, qsk_measures *measures, qs_error *err)
{
    const qsk_comparison *c = comparison;
    const qs_model *model = c->skins->source->model;
    qs_arena arena = { .allocator = model->arena.allocator };
    uint64_t moments = c->moments->count, work = moments * model->info.joint_count / (c->rough ? QSK_ROUGH_STRIDE : 1);
    uint32_t count = 1;
    while (c->parallel.run && count < MAX_SLICES && count < moments && count <= work / JOINTS_A_SLICE)
        count++;
    slice slices[MAX_SLICES];
    bool ready = true;
    for (uint32_t i = 0; ready && i < count; i++) {
        slice *s = &slices[i];
        *s = (slice){ c, moments * i / count, .end = moments * (i + 1) / count, .any_morphs = c->bounds_morphs };
        ready = qs_qsk_pose_room(&s->source, c->skins->source, c->source_clip, &arena, err) &&
                qs_qsk_pose_room(&s->packed, c->skins->packed, c->packed_clip, &arena, err) &&
                qs_qsk_scope_room(&s->scope, c->skins, &arena, err) &&
                (s->errors = qs_arena_alloc(&arena, model->info.joint_count, sizeof *s->errors, err)) &&
                (s->grades = qs_arena_zalloc(&arena, model->info.joint_count, sizeof *s->grades, err));
    }
    if (ready) {
        if (count > 1)
            c->parallel.run(c->parallel.user, measure_slice, slices, count);
        else
            measure_slice(slices, 0);
        join_slices(c, slices, count, measures);
    }
    qs_arena_release(&arena);
    return ready;
}
