/* Starts each joint at the step that its lever arm would allow if it alone were rounded. Then measures, and tightens
 * only the chains of joints above whatever is too far off, until nothing is. */
#include <math.h>

#include "qsk/write/tracks.h"

/* Tightening doubles in each round after the patient ones, and the last round is exact. So the work is linear. */
enum { ROUGH_ROUNDS = 10, PATIENT_ROUNDS = 16, LAST_ROUND = 24 };

typedef struct joint_fit {
    double lever;
    int32_t rotation_step, translation_step; /* codes, eight to the octave */
    int32_t tighten;                         /* by how many codes */
} joint_fit;

typedef struct clip_fit {
    qsk_comparison comparison;
    qs_clip_data packed; /* the source clip with keys and bases of its own */
    joint_fit *joints;
    qsk_track *tracks;
} clip_fit;

static double length_of(double x, double y, double z)
{
    return sqrt(x * x + y * y + z * z);
}

/* How far from each joint the skin and the joints that it carries can be. */
static void find_levers(clip_fit *fit)
{
    const qsk_reference *reference = fit->comparison.packed;
    const qs_clip_data *clip = fit->comparison.source_clip;
    for (size_t p = 0; p < reference->starts[reference->vertex_count]; p++) {
        joint_fit *joint = &fit->joints[clip->drivers[reference->joints[p]]];
        joint->lever =
            fmax(joint->lever, length_of(reference->pulls[p][0], reference->pulls[p][1], reference->pulls[p][2]));
    }
    for (uint32_t j = clip->joint_count; j-- > 0;) {
        for (uint32_t frame = 0; clip->parents[j] >= 0 && frame < qsk_key_count(clip, j); frame++) {
            qs_vec3 t = qs_clip_key(clip, frame, j)->translation;
            joint_fit *parent = &fit->joints[clip->parents[j]];
            parent->lever = fmax(parent->lever, length_of(t.x, t.y, t.z) + fit->joints[j].lever);
        }
    }
}

static int32_t step_code(double step)
{
    return (int32_t)(qsk_float_bits((float)step) >> QSK_STEP_SHIFT);
}

static void choose_first_steps(clip_fit *fit)
{
    /* A joint with little or no skin may still carry a weapon or a camera. */
    double least_lever = fit->comparison.source->model->info.diagonal / 10, limit = fit->comparison.limit;
    find_levers(fit);
    for (uint32_t j = 0; j < fit->packed.joint_count; j++) {
        joint_fit *joint = &fit->joints[j];
        /* A step of the projection turns by four times as much, and rounding loses most of one at worst. */
        joint->rotation_step = step_code(fmin(limit / (3 * fmax(joint->lever, least_lever)), 1.0 / 64));
        joint->translation_step = step_code(limit / 2);
    }
}

static void round_joint(clip_fit *fit, uint32_t j)
{
    const qs_clip_data *source = fit->comparison.source_clip;
    qs_clip_data *packed = &fit->packed;
    qsk_track *track = &fit->tracks[j];
    *track = qs_qsk_plan_track(source, j, fit->joints[j].rotation_step, fit->joints[j].translation_step);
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

static int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static void tighten(clip_fit *fit, int round)
{
    const qsk_comparison *c = &fit->comparison;
    const qs_clip_data *clip = c->source_clip;
    for (uint32_t j = 0; j < c->source->model->info.joint_count; j++) {
        int32_t codes = 1 + (int32_t)fmin((c->blame[j] / c->limit - 1) * 3, 8);
        joint_fit *driver = &fit->joints[clip->drivers[j]];
        if (c->blame[j] > 0)
            driver->tighten = larger(driver->tighten, codes << larger(round - PATIENT_ROUNDS, 0));
    }
    for (uint32_t j = clip->joint_count; j-- > 0;) {
        joint_fit *joint = &fit->joints[j];
        if (clip->parents[j] >= 0)
            fit->joints[clip->parents[j]].tighten = larger(fit->joints[clip->parents[j]].tighten, joint->tighten);
        int32_t codes = round + 1 == LAST_ROUND ? QSK_MAX_STEP : joint->tighten;
        joint->rotation_step = larger(joint->rotation_step - codes, 0);
        joint->translation_step = larger(joint->translation_step - codes, 0);
        joint->tighten = 0;
        if (codes)
            round_joint(fit, j);
    }
}

/* Rough rounds get near cheaply. Each round also blames what is just within the limit, since rounding again with other
 * steps would as likely as not push it over. */
static bool search(clip_fit *fit, qsk_box *bounds, qs_error *err)
{
    qsk_comparison *c = &fit->comparison;
    double limit = c->limit;
    choose_first_steps(fit);
    for (uint32_t j = 0; j < fit->packed.joint_count; j++)
        round_joint(fit, j);
    c->limit = limit * 0.97;
    c->rough = true;
    for (int round = 0;; round++) {
        qsk_measures measures;
        if (!qs_qsk_measure(c, &measures, err))
            return false;
        double worst = fmax(measures.vertex.distance, measures.joint.distance);
        if (!c->rough && (worst <= limit || round == LAST_ROUND)) {
            *bounds = measures.box;
            return true;
        }
        if (worst > limit)
            tighten(fit, round);
        c->rough = c->rough && worst > limit && round < ROUGH_ROUNDS;
    }
}

bool qs_qsk_fit_clip(const qsk_comparison *comparison, qsk_track *tracks, qsk_box *bounds, qs_error *err)
{
    const qs_model *model = comparison->source->model;
    const qs_clip_data *clip = comparison->source_clip;
    clip_fit fit = { .comparison = *comparison, .packed = *clip, .tracks = tracks };
    fit.comparison.packed_clip = &fit.packed;
    qs_arena arena = { .allocator = model->arena.allocator };
    size_t key_count = (size_t)clip->track_count * clip->info.frame_count;
    bool done = (fit.packed.keys = qs_arena_alloc(&arena, key_count, sizeof(qs_transform), err)) &&
                (fit.packed.bases = qs_arena_alloc(&arena, clip->joint_count, sizeof(qs_transform), err)) &&
                (fit.joints = qs_arena_zalloc(&arena, clip->joint_count, sizeof *fit.joints, err)) &&
                (fit.comparison.blame = qs_arena_alloc(&arena, model->info.joint_count, sizeof(double), err)) &&
                search(&fit, bounds, err);
    qs_arena_release(&arena);
    return done;
}
