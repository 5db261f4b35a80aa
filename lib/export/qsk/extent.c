/* The box round a clip's vertices at every time. Between two moments a vertex swings out from the straight line, and
 * how far its joints have done so half way tells how far it can have. A span is halved until that is little, and the
 * box is widened by what is left. */
#include <float.h>

#include "export/qsk/measure.h"

/* The halvings reach float32's precision in time, to close in on a jump. */
enum { MOST_HALVINGS = 24, MOST_POSES_A_SPAN = 512 };
#define LITTLE_SWING 0.004 /* of the model's diagonal, or of the box's longest side if that is longer */

typedef struct sweep {
    const qsk_comparison *comparison;
    const qsk_reference *skin;
    qs_arena arena;
    qs_error *err;
    qsk_pose middles[MOST_HALVINGS + 1]; /* one for each depth, made when first needed */
    double *swings;                      /* for each joint, how far its vertices may be from the straight line */
    qsk_scope scope;
    int poses_left;
    qsk_extent *extent;
} sweep;

static bool is_inside(const qsk_box *box, const double low[3], const double high[3])
{
    bool inside = true;
    for (int i = 0; i < 3; i++)
        inside &= low[i] >= box->low[i] && high[i] <= box->high[i];
    return inside;
}

/* Whether the box already holds the region, and `swing` round it. A vertex is a weighted sum of its point's images. */
static bool holds_region(const sweep *s, const qsk_pose *pose, const qsk_group *group, const qsk_region *region,
                         double swing)
{
    double moved = region->most.residue;
    for (const qsk_region_morph *m = region->morphs; m < region->morphs + region->morph_count; m++)
        moved += fabs(pose->morphs[m->morph]) * m->length;
    double half[3] = { region->half[0] + moved, region->half[1] + moved, region->half[2] + moved };
    qsk_box images = QSK_EMPTY_BOX;
    for (uint32_t j = 0; j < group->joint_count; j++) {
        const qsk_matrix *matrix = &pose->palette[group->joints[j]];
        double centre[4] = { 0, 0, 0, 0 };
        qsk_add_image(centre, matrix, region->centre);
        for (int i = 0; i < 3; i++) {
            double reach = fabs(matrix->columns[0][i]) * half[0] + fabs(matrix->columns[1][i]) * half[1] +
                           fabs(matrix->columns[2][i]) * half[2];
            images.low[i] = qsk_smaller(images.low[i], centre[i] - reach);
            images.high[i] = qsk_larger(images.high[i], centre[i] + reach);
        }
    }
    for (int i = 0; i < 3; i++) {
        double middle = (images.low[i] + images.high[i]) / 2;
        double reach = (images.high[i] - middle) * qsk_larger(region->most.weight, 1) +
                       fabs(middle) * region->most.sum_excess + swing;
        images.low[i] = middle - reach;
        images.high[i] = middle + reach;
    }
    return is_inside(&s->extent->box, images.low, images.high);
}

static void add_region(const sweep *s, const qsk_pose *pose, const qsk_group *group, const qsk_region *region,
                       double swing)
{
    const qsk_skins *skins = s->comparison->skins;
    if (holds_region(s, pose, group, region, swing))
        return;
    if (region->second) {
        add_region(s, pose, group, region + 1, swing);
        add_region(s, pose, group, &skins->regions[region->second], swing);
        return;
    }
    for (uint32_t i = region->first; i < region->first + region->count; i++) {
        double p[4];
        qsk_skin(s->skin, pose, skins->vertices[i], p);
        qsk_box_include(&s->extent->box, (double[]){ p[0] - swing, p[1] - swing, p[2] - swing });
        qsk_box_include(&s->extent->box, (double[]){ p[0] + swing, p[1] + swing, p[2] + swing });
    }
}

static void add_pose(const sweep *s, const qsk_pose *pose, const double *swings)
{
    const qsk_skins *skins = s->comparison->skins;
    for (const qsk_group *group = skins->groups; group < skins->groups + skins->group_count; group++) {
        if (pose->only && !s->scope.groups[group - skins->groups])
            continue;
        const qsk_region *region = &skins->regions[group->region];
        double swing = 0;
        for (uint32_t j = 0; j < group->joint_count; j++)
            swing = qsk_larger(swing, swings[group->joints[j]]);
        add_region(s, pose, group, region, swing * region->most.weight);
    }
    for (uint32_t j = 0; j < s->skin->model->info.joint_count; j++)
        if (s->skin->radii[j] >= 0 && qsk_is_posed(pose, j))
            s->extent->magnification = qsk_larger(s->extent->magnification, qs_qsk_largest_scale(&pose->palette[j]));
}

/* Fills `swings`, and returns the largest. A smooth swing is a quarter as large in each half of the span. Where moments
 * are thinned a key may lie between them, and the swing at that corner may be twice the middle's. */
static double find_swings(const sweep *s, const qsk_pose *from, const qsk_pose *middle, const qsk_pose *to,
                          double *swings)
{
    const qs_model *model = s->skin->model;
    double moved = 0, changed = 0, bent = 0, largest = 0, factor = s->comparison->moments->thinned ? 2 : 1;
    for (uint32_t m = 0; m < model->info.morph_count; m++) {
        double length = s->skin->morph_lengths[m];
        moved += length * qsk_larger(fabs(from->morphs[m]), fabs(to->morphs[m]));
        changed += length * fabs(to->morphs[m] - from->morphs[m]);
        bent += length * fabs(middle->morphs[m] - (from->morphs[m] + to->morphs[m]) / 2);
    }
    for (uint32_t j = 0; j < model->info.joint_count; j++) {
        if (s->skin->radii[j] < 0 || !qsk_is_posed(middle, j))
            continue;
        qsk_matrix first = qsk_difference(&middle->joints[j], &from->joints[j]);
        qsk_matrix second = qsk_difference(&to->joints[j], &middle->joints[j]), twice = qsk_difference(&first, &second);
        double unit = s->skin->morphed[j] ? 1 / fabsf(model->joints[j].bind.scale) : 0;
        double swing =
            (qsk_length(twice.columns[3]) + qs_qsk_largest_scale(&twice) * (s->skin->radii[j] + unit * moved)) / 2;
        if (unit * (changed + bent) > 0)
            swing += unit * (changed * (qs_qsk_largest_scale(&first) + qs_qsk_largest_scale(&second)) / 4 +
                             bent * qs_qsk_largest_scale(&middle->joints[j]));
        swings[j] = factor * swing;
        largest = qsk_larger(largest, swings[j]);
    }
    return largest;
}

typedef struct instant {
    double at;
    const qsk_pose *pose;
} instant;

static bool add_span(sweep *s, instant from, instant to, int depth)
{
    const qs_clip_data *clip = s->comparison->source_clip;
    const qsk_box *box = &s->extent->box;
    qsk_pose *pose = &s->middles[depth];
    if (!pose->joints && !qs_qsk_pose_room(pose, s->skin, clip, &s->arena, s->err))
        return false;
    pose->only = from.pose->only;
    instant middle = { (from.at + to.at) / 2, pose };
    qs_qsk_pose(s->skin, clip, middle.at, pose);
    double size = s->skin->model->info.diagonal;
    for (int i = 0; i < 3; i++)
        size = qsk_larger(size, box->high[i] - box->low[i]);
    /* Keys' times are float32, so a player shows nothing but the two sides of a span that is shorter than its step. */
    bool is_jump = depth == MOST_HALVINGS || to.at - from.at <= FLT_EPSILON * to.at;
    if (is_jump)
        memset(s->swings, 0, s->skin->model->info.joint_count * sizeof *s->swings);
    else if (find_swings(s, from.pose, pose, to.pose, s->swings) > LITTLE_SWING * size && --s->poses_left > 0)
        return add_span(s, from, middle, depth + 1) && add_span(s, middle, to, depth + 1);
    add_pose(s, from.pose, s->swings);
    add_pose(s, pose, s->swings);
    add_pose(s, to.pose, s->swings);
    return true;
}

static instant pose_at(const sweep *s, const qsk_pose *pose, double at)
{
    qs_qsk_pose(s->skin, s->comparison->source_clip, at, pose);
    return (instant){ at, pose };
}

/* Steps from one instant to a later time, in the other of the two poses. */
static bool advance(sweep *s, instant *from, const qsk_pose ends[2], double at)
{
    instant before = *from;
    *from = pose_at(s, &ends[before.pose == ends], at);
    s->poses_left = MOST_POSES_A_SPAN / 2;
    return add_span(s, before, *from, 0);
}

static bool add_clip(sweep *s, qsk_pose ends[2])
{
    const qsk_moments *moments = s->comparison->moments;
    instant now = pose_at(s, ends, 0);
    add_pose(s, now.pose, s->swings);
    for (uint64_t i = 1; i < moments->count; i++) {
        /* A moment that only halves a span is no key, and the span finds it for itself. */
        bool halves = !moments->thinned && i + 1 < moments->count &&
                      qsk_moment_at(moments, i) == (now.at + qsk_moment_at(moments, i + 1)) / 2;
        if (!halves && !qsk_is_local(moments, i) && !advance(s, &now, ends, qsk_moment_at(moments, i)))
            return false;
    }
    ends[0].only = ends[1].only = s->scope.joints;
    for (uint64_t i = 0; i < moments->count; i++) {
        if (!qsk_is_local(moments, i))
            continue;
        qs_qsk_find_scope(&s->scope, s->comparison->skins, &moments->locals[i]);
        double at = moments->times[i], gap = moments->locals[i].gap;
        now = pose_at(s, ends, fmax(at - gap, 0));
        if (!advance(s, &now, ends, at) ||
            !advance(s, &now, ends, fmin(at + gap, s->comparison->source_clip->info.duration)))
            return false;
    }
    return true;
}

bool qs_qsk_find_extent(const qsk_comparison *comparison, qsk_extent *extent, qs_error *err)
{
    const qsk_reference *skin = comparison->skins->source;
    sweep s = { comparison, skin, { .allocator = skin->model->arena.allocator }, err, .extent = extent };
    *extent = (qsk_extent){ QSK_EMPTY_BOX, 0 };
    qsk_pose ends[2];
    bool found = qs_qsk_pose_room(&ends[0], skin, comparison->source_clip, &s.arena, err) &&
                 qs_qsk_pose_room(&ends[1], skin, comparison->source_clip, &s.arena, err) &&
                 qs_qsk_scope_room(&s.scope, comparison->skins, &s.arena, err) &&
                 (s.swings = qs_arena_zalloc(&s.arena, skin->model->info.joint_count, sizeof *s.swings, err)) &&
                 add_clip(&s, ends);
    qs_arena_release(&s.arena);
    return found;
}
