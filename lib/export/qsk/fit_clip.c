/* Starts each joint at the step that its lever arm would allow if it alone were rounded. Then measures, and tightens
 * only the chains of joints above whatever is too far off, until nothing is. */
#include <math.h>

#include "export/qsk/tracks.h"

/* Tightening doubles in each round after the patient ones, and the last round is exact. So the work is linear. */
enum { ROUGH_ROUNDS = 10, PATIENT_ROUNDS = 16, LAST_ROUND = 24 };

#define COARSEST_STEP (1.0 / 64)  /* of a rotation, a scale or a morph's weight */
#define THINNED_SHARE (15.0 / 16) /* of the limit, since thinned moments may miss a sixteenth of the error */
#define BLAMED_SHARE 0.97         /* a joint is tightened once its error passes this share of the limit */
#define MORPH_CAUTION 8           /* so that the morphs' weights take a small share of the error */

typedef struct joint_fit {
    double lever;
    double scale;     /* its largest scale in model space; measured only for curves */
    int32_t steps[3]; /* by QS_CURVE_* property: codes, eight to the octave */
    int32_t tighten;  /* how many codes finer its steps are to become */
    bool changed;     /* since it was last rounded */
} joint_fit;

typedef struct clip_fit {
    qsk_comparison comparison;
    qs_clip_data packed; /* the source clip with keys of its own */
    const int32_t *parents;
    joint_fit *joints;
    joint_fit morphs; /* all share the first step */
    qsk_rounded_clip *rounded;
} clip_fit;

static joint_fit *driver_of(const clip_fit *fit, uint32_t joint)
{
    return &fit->joints[fit->packed.drivers ? fit->packed.drivers[joint] : joint];
}

/* The scale of each joint, and how far it gets from its parent. Evenly spaced keyframes seldom scale, so their scale is
 * taken to be 1. */
static bool find_bones(clip_fit *fit, double *bones, qs_arena *arena, qs_error *err)
{
    const qsk_comparison *c = &fit->comparison;
    const qs_clip_data *clip = c->source_clip;
    for (uint32_t j = 0; !qsk_has_curves(clip) && j < clip->joint_count; j++) {
        for (uint32_t frame = 0; frame < qsk_key_count(clip, j); frame++) {
            qs_vec3 t = qs_clip_key(clip, frame, j)->translation;
            bones[j] = fmax(bones[j], qsk_length((double[]){ t.x, t.y, t.z }));
        }
    }
    const qsk_moments moments = *c->moments;
    qsk_pose moving, resting;
    if (!qs_qsk_pose_room(&moving, c->skins->source, clip, arena, err) ||
        !qs_qsk_pose_room(&resting, c->skins->source, NULL, arena, err))
        return false;
    fit->comparison.limit *= moments.thinned ? THINNED_SHARE : 1;
    for (uint64_t i = 0; qsk_has_curves(clip) && i < moments.count + QSK_ROUGH_STRIDE; i += QSK_ROUGH_STRIDE) {
        if (i < moments.count && qsk_is_local(&moments, i))
            continue;
        const qsk_pose pose = i < moments.count ? moving : resting;
        qs_qsk_pose(c->skins->source, i < moments.count ? clip : NULL,
                    i < moments.count ? qsk_moment_at(&moments, i) : 0, &pose);
        for (uint32_t j = 0; j < clip->joint_count; j++) {
            const double *a = pose.joints[j].columns[3],
                         *b = fit->parents[j] < 0 ? a : pose.joints[fit->parents[j]].columns[3];
            bones[j] = fmax(bones[j], qsk_length((double[]){ a[0] - b[0], a[1] - b[1], a[2] - b[2] }));
            fit->joints[j].scale = fmax(fit->joints[j].scale, qs_qsk_largest_scale(&pose.joints[j]));
        }
    }
    for (uint32_t j = 0; j < clip->joint_count; j++)
        fit->joints[j].scale = isnormal(fit->joints[j].scale) ? fit->joints[j].scale : 1;
    return true;
}

/* How far from each joint the skin and the joints that it carries can be, and how far a morph can move the skin. */
static void find_levers(clip_fit *fit, const double *bones)
{
    const qsk_reference *reference = fit->comparison.skins->packed;
    for (uint32_t j = 0; j < reference->model->info.joint_count; j++) {
        joint_fit *joint = driver_of(fit, j);
        joint->lever = fmax(joint->lever, joint->scale * reference->levers[j]);
    }
    /* The errors of all the weights that move one vertex add up. */
    const qsk_skins *skins = fit->comparison.skins;
    for (const qsk_group *group = skins->groups; group < skins->groups + skins->group_count; group++)
        fit->morphs.lever = fmax(fit->morphs.lever, MORPH_CAUTION * skins->regions[group->region].most.morph_reach);
    for (uint32_t j = fit->packed.joint_count; j-- > 0;) {
        joint_fit *parent = fit->parents[j] < 0 ? NULL : &fit->joints[fit->parents[j]];
        if (parent)
            parent->lever = fmax(parent->lever, bones[j] + fit->joints[j].lever);
    }
}

static void choose_first_steps(clip_fit *fit)
{
    /* A joint with little or no skin may still carry a weapon or a camera. */
    double least_lever = fit->comparison.skins->source->model->info.diagonal / 10, limit = fit->comparison.limit;
    for (uint32_t j = 0; j < fit->packed.joint_count; j++) {
        joint_fit *joint = &fit->joints[j];
        double lever = fmax(joint->lever, least_lever),
               above = fit->parents[j] < 0 ? 1 : fit->joints[fit->parents[j]].scale;
        /* A step of the projection turns by four times as much, and rounding loses most of one at worst. */
        joint->steps[QS_CURVE_ROTATION] = qsk_step_code(fmin(limit / (3 * lever), COARSEST_STEP));
        joint->steps[QS_CURVE_TRANSLATION] = qsk_step_code(limit / 2 / above);
        joint->steps[QS_CURVE_SCALE] = qsk_step_code(fmin(limit / (2 * lever) * joint->scale / above, COARSEST_STEP));
        joint->changed = true;
    }
    fit->morphs.steps[0] = qsk_step_code(fmin(limit / (2 * fmax(fit->morphs.lever, least_lever)), COARSEST_STEP));
    fit->morphs.changed = true;
}

static void round_joint(clip_fit *fit, uint32_t j)
{
    const qs_clip_data *source = fit->comparison.source_clip;
    qs_clip_data *packed = &fit->packed;
    qsk_track *track = &fit->rounded->tracks[j];
    *track = qs_qsk_plan_track(source, j, fit->joints[j].steps[QS_CURVE_ROTATION],
                               fit->joints[j].steps[QS_CURVE_TRANSLATION]);
    bool keyed = source->tracks[j] != QS_NO_TRACK;
    for (uint32_t frame = 0; frame < qsk_key_count(source, j); frame += QSK_RUN) {
        int32_t values[QSK_CHANNELS * QSK_RUN];
        uint32_t count = keyed ? qsk_run_length(source, frame) : 1;
        track->moving |= qs_qsk_round_keys(source, j, track, frame, count, values);
        qs_transform *keys =
            keyed ? &packed->keys[(size_t)frame * packed->track_count + packed->tracks[j]] : &packed->bases[j];
        qs_qsk_expand_keys(track, values, count, keys, packed->track_count);
    }
}

static void round_changed(clip_fit *fit)
{
    const qs_clip_data *source = fit->comparison.source_clip;
    for (uint32_t i = 0; i < source->curve_count; i++) {
        const qs_curve *curve = &source->curves[i];
        bool is_morph = curve->property == QS_CURVE_MORPH;
        const joint_fit *owner = is_morph ? &fit->morphs : &fit->joints[curve->target];
        if (!owner->changed)
            continue;
        const qsk_curve *head = &fit->rounded->heads[i];
        qs_curve *packed = (qs_curve *)&fit->packed.curves[i];
        qs_qsk_round_curve(fit->comparison.skins->source->model, curve, owner->steps[is_morph ? 0 : curve->property],
                           &fit->rounded->heads[i], fit->rounded->columns[i], (float *)packed->values);
        /* A curve that rounding has made constant needs no sampling. */
        packed->key_count = head->moving ? curve->key_count : 1;
    }
    for (uint32_t j = 0; !qsk_has_curves(source) && j < source->joint_count; j++)
        if (fit->joints[j].changed)
            round_joint(fit, j);
}

static int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static void take_finer_steps(joint_fit *joint, int round)
{
    int32_t codes = round + 1 == LAST_ROUND ? QSK_MAX_STEP : joint->tighten;
    for (size_t i = 0; i < QS_COUNT(joint->steps); i++)
        joint->steps[i] = larger(joint->steps[i] - codes, 0);
    joint->changed = codes != 0;
    joint->tighten = 0;
}

static void tighten(clip_fit *fit, int round)
{
    const qsk_comparison *c = &fit->comparison;
    for (uint32_t j = 0; j < c->skins->source->model->info.joint_count; j++) {
        joint_fit *driver = driver_of(fit, j);
        driver->tighten = larger(driver->tighten, c->grades[j] << larger(round - PATIENT_ROUNDS, 0));
    }
    for (uint32_t j = fit->packed.joint_count; j-- > 0;) {
        joint_fit *above = fit->parents[j] < 0 ? &fit->morphs : &fit->joints[fit->parents[j]];
        above->tighten = larger(above->tighten, fit->joints[j].tighten);
        take_finer_steps(&fit->joints[j], round);
    }
    take_finer_steps(&fit->morphs, round);
    round_changed(fit);
}

/* Rough rounds get near cheaply. Each round also blames what is just within the limit, since rounding again with other
 * steps would as likely as not push it over. */
static bool search(clip_fit *fit, qs_error *err)
{
    qsk_comparison *c = &fit->comparison;
    double limit = c->limit;
    choose_first_steps(fit);
    round_changed(fit);
    c->passing = limit;
    c->limit = limit * BLAMED_SHARE;
    c->rough = true;
    for (int round = 0;; round++) {
        qsk_measures measures;
        if (!qs_qsk_measure(c, &measures, err))
            return false;
        double worst = fmax(measures.vertex.distance, measures.joint.distance);
        if (!c->rough && (worst <= limit || round == LAST_ROUND))
            return true;
        if (worst > limit)
            tighten(fit, round);
        c->rough = c->rough && worst > limit && round < ROUGH_ROUNDS;
    }
}

static bool make_room_for_keyframes(clip_fit *fit, qs_arena *arena, qs_error *err)
{
    qs_clip_data *clip = &fit->packed;
    return (clip->keys =
                qs_arena_alloc(arena, (size_t)clip->track_count * clip->info.frame_count, sizeof(qs_transform), err)) &&
           (clip->bases = qs_arena_alloc(arena, clip->joint_count, sizeof(qs_transform), err)) &&
           (fit->rounded->tracks = qs_arena_alloc(arena, clip->joint_count, sizeof(qsk_track), err));
}

static bool make_room_for_curves(clip_fit *fit, qs_arena *arena, qs_error *err)
{
    uint32_t count = fit->packed.curve_count;
    qs_curve *curves = qs_arena_alloc(arena, count, sizeof *curves, err);
    if (!curves || !(fit->rounded->heads = qs_arena_alloc(arena, count, sizeof(qsk_curve), err)) ||
        !(fit->rounded->columns = qs_arena_alloc(arena, count, sizeof(int32_t *), err)))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        curves[i] = fit->packed.curves[i];
        size_t floats =
            (size_t)qs_curve_width(curves[i].property) * (curves[i].interpolation == QS_CURVE_CUBIC ? 3 : 1);
        if (!(curves[i].values = qs_arena_alloc(arena, curves[i].key_count, floats * sizeof(float), err)) ||
            !(fit->rounded->columns[i] = qs_arena_alloc(arena, curves[i].key_count, floats * sizeof(int32_t), err)))
            return false;
    }
    fit->packed.curves = curves;
    return true;
}

/* Every round measures against the same poses, so they are kept if they are few enough to stay in a cache. */
static bool keep_source_poses(qsk_comparison *c, qs_arena *arena, qs_error *err)
{
    enum { MOST_KEPT_JOINTS = 1 << 15 };
    const qsk_reference *source = c->skins->source;
    const qs_model_info *info = &source->model->info;
    uint64_t count = c->moments->count;
    size_t joints = info->joint_count, bytes = 2 * joints * sizeof(qsk_matrix) + info->morph_count * sizeof(double);
    if (c->moments->thinned || count * (joints + info->morph_count) > MOST_KEPT_JOINTS)
        return true;
    qsk_pose pose, *kept = qs_arena_alloc(arena, count, sizeof *kept, err);
    if (!kept || !qs_qsk_pose_room(&pose, source, c->source_clip, arena, err))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        qsk_matrix *copy = qs_arena_alloc(arena, 1, bytes, err);
        if (!copy)
            return false;
        qs_qsk_pose(source, c->source_clip, qsk_moment_at(c->moments, i), &pose);
        kept[i] = (qsk_pose){ .joints = memcpy(copy, pose.joints, joints * sizeof *copy),
                              .palette = memcpy(copy + joints, pose.palette, joints * sizeof *copy),
                              .morphs = memcpy(copy + 2 * joints, pose.morphs, info->morph_count * sizeof(double)) };
    }
    c->source_poses = kept;
    return true;
}

bool qs_qsk_fit_clip(const qsk_comparison *comparison, qsk_rounded_clip *rounded, qs_arena *arena, qs_error *err)
{
    const qs_model *model = comparison->skins->source->model;
    const qs_clip_data *clip = comparison->source_clip;
    clip_fit fit = { *comparison, *clip, qsk_has_curves(clip) ? model->parents : clip->parents, .rounded = rounded };
    fit.comparison.packed_clip = &fit.packed;
    double *bones = qs_arena_zalloc(arena, clip->joint_count, sizeof *bones, err);
    if (!bones || !(qsk_has_curves(clip) ? make_room_for_curves : make_room_for_keyframes)(&fit, arena, err) ||
        !(fit.joints = qs_arena_zalloc(arena, clip->joint_count, sizeof *fit.joints, err)) ||
        !(fit.comparison.grades = qs_arena_alloc(arena, model->info.joint_count, sizeof(int32_t), err)) ||
        !find_bones(&fit, bones, arena, err) || !keep_source_poses(&fit.comparison, arena, err))
        return false;
    find_levers(&fit, bones);
    return search(&fit, err);
}
