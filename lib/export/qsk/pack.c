/* The packer: shares the tolerance between skin and clips, fits each, and checks the finished bytes as a user would. */
#include <float.h>
#include <math.h>

#include "export/qsk/chunks.h"
#include "export/qsk/verify.h"

#define MORPH_SHARE 0.35 /* of the skin's error */
/* Of the tolerance: the most that evened stretch may take, and the most that it takes without being measured. */
#define MOST_EVENED_SHARE 0.75
#define UNMEASURED_SHARE 0.05

/* A model decoded from a tentative encoding of the source's geometry. */
typedef struct draft {
    qs_model *model;
    qs_arena arena;
    qsk_reference reference;
    qsk_skins skins; /* the packer's target, and this */
} draft;

/* What is found once for the rest pose, and for each clip after it. */
typedef struct survey {
    const qs_clip_data *clip;
    qsk_moments moments;
    qsk_box box; /* round the target's vertices */
} survey;

typedef struct packer {
    const qs_model *given;
    const qs_model *model; /* the same, or a view of it that is reordered */
    qs_pack_opts opts;
    qs_error *err;
    qs_arena arena;
    qsk_reference source;
    qsk_skins target; /* what the tolerance is kept to, paired with itself: the source, or its four-weight form */
    survey *surveys;
    draft form, skin;
    double limit, reach;  /* the tolerance as a distance, and the largest coordinate in any pose */
    double magnification; /* the most that a pose enlarges the bind pose */
    qs_pack_info info;
    qsk_geometry geometry;
    qsk_output chunks, file;
} packer;

static void release_draft(draft *t)
{
    qs_model_free(t->model);
    t->model = NULL;
    qs_arena_release(&t->arena);
}

/* Puts a header and an INFO chunk before the other chunks. */
static bool assemble(packer *p)
{
    qs_qsk_output_release(&p->file);
    qsk_output info = qsk_chunk_output(&p->file, QSK_PLAIN);
    qs_qsk_put_info(&info, &p->info);
    p->file.failed |= info.failed || p->chunks.failed;
    qs_qsk_put_header(&p->file, info.bytes.count + p->chunks.bytes.count);
    qs_qsk_put_output(&p->file, &info);
    qs_qsk_put_output(&p->file, &p->chunks);
    qs_qsk_output_release(&info);
    return !p->file.failed;
}

/* Opens the file so far with no limits, since the source has passed its own. */
static qs_pack_file *reopen(packer *p)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_NO_NORMALS | QS_LOAD_NO_LAYOUT | QS_LOAD_STRETCH;
    opts.allocator = p->arena.allocator;
    opts.max_memory = opts.max_file_bytes = opts.max_joints = opts.max_vertices = opts.max_triangles = opts.max_frames =
        INT64_MAX;
    if (!assemble(p))
        return NULL;
    qs_source source = { "the packed model", p->file.bytes.items, p->file.bytes.count, NULL };
    return qs_pack_open(&source, &opts, p->err);
}

static bool try_skin(packer *p, qsk_skin_plan plan, draft *t)
{
    release_draft(t);
    p->geometry.skin = plan;
    qs_qsk_put_geometry(&p->chunks, &p->geometry);
    qs_pack_file *file = reopen(p);
    t->model = file ? qs_pack_load(file, NULL, 0, p->err) : NULL;
    qs_pack_close(file);
    qs_qsk_output_release(&p->chunks);
    return t->model && qs_qsk_reference(&t->reference, t->model, &t->arena, p->err) &&
           qs_qsk_pair_skins(&t->skins, p->target.source, &t->reference, &t->arena, p->err);
}

/* The worst distance between two skins on the source's own clips. With a `ceiling`, only whether it could pass that
 * is found, with morphs at any weights. */
static bool compare_skins(packer *p, const qsk_skins *skins, double ceiling, double *worst)
{
    bool decides = ceiling > 0;
    *worst = 0;
    for (const survey *s = p->surveys; s <= p->surveys + p->model->info.clip_count && !(decides && *worst > ceiling);
         s++) {
        qsk_measures measures;
        qsk_comparison comparison = { skins,
                                      s->clip,
                                      s->clip,
                                      &s->moments,
                                      p->opts.parallel,
                                      fmax(ceiling, *worst),
                                      .stops = decides,
                                      .bounds_morphs = decides };
        if (!qs_qsk_measure(&comparison, &measures, p->err))
            return false;
        *worst = fmax(*worst, measures.vertex.distance);
    }
    return true;
}

static bool list_moments(packer *p)
{
    size_t count = (size_t)p->model->info.clip_count + 1;
    p->surveys = qs_arena_alloc(&p->arena, count, sizeof *p->surveys, p->err);
    for (size_t i = 0; p->surveys && i < count; i++) {
        p->surveys[i].clip = i ? &p->model->clips[i - 1] : NULL;
        if (!qs_qsk_moments(&p->surveys[i].moments, p->surveys[i].clip, NULL, &p->arena, p->err))
            return false;
    }
    return p->surveys != NULL;
}

static bool find_extents(packer *p)
{
    for (survey *s = p->surveys; s <= p->surveys + p->model->info.clip_count; s++) {
        qsk_extent extent;
        if (!qs_qsk_find_extent(&(qsk_comparison){ &p->target, s->clip, .moments = &s->moments }, &extent, p->err))
            return false;
        s->box = extent.box;
        p->magnification = fmax(p->magnification, extent.magnification);
        for (int axis = 0; axis < 3; axis++)
            p->reach = fmax(p->reach, fmax(-s->box.low[axis], s->box.high[axis]));
    }
    return true;
}

static qsk_skin_plan unrounded_skin(const packer *p)
{
    bool bind4 = p->opts.vertex_form == QS_VERTEX_BIND4;
    bool joint_space = p->model->info.mesh_count && p->model->meshes->offsets;
    return (qsk_skin_plan){ .whole = !bind4, .joint_space = joint_space, .bind4 = bind4 };
}

/* Far from the origin, every joint of a chain rounds its place to float32 once, by up to half a unit on each axis, and
 * the palette and the skin do so a few times more. */
static bool state_far_bound(packer *p)
{
    enum { NEAR = 8, ROUNDINGS_AFTER_JOINTS = 8 };
    const qs_model *model = p->model;
    double reach = p->reach / model->info.diagonal, deepest = 0;
    double *depths = qs_arena_alloc(&p->arena, model->info.joint_count, sizeof *depths, p->err);
    for (uint32_t j = 0; depths && j < model->info.joint_count; j++) {
        depths[j] = model->joints[j].parent < 0 ? 1 : depths[model->joints[j].parent] + 1;
        deepest = fmax(deepest, depths[j]);
    }
    double bound = p->limit / model->info.diagonal + FLT_EPSILON * reach * (deepest + ROUNDINGS_AFTER_JOINTS);
    if (reach > NEAR && p->limit <= p->opts.tolerance * model->info.diagonal / 2) {
        p->info.reach = reach;
        p->info.far_bound = bound;
    }
    return depths;
}

/* Loading may have evened out a slight stretch, and that error adds to the packer's own. */
static bool allow_for_evening(packer *p)
{
    double evened = p->given->evened_bound, limit = p->limit / p->given->info.diagonal;
    if (limit > 0 && evened > UNMEASURED_SHARE * limit) {
        qs_model stretched = *p->given;
        stretched.info.flags |= QS_MODEL_STRETCHED;
        stretched.rest_stretches = stretched.evened_stretches;
        if (!qs_model_measure_stretch(&stretched, &evened, p->err))
            return false;
    }
    p->limit -= fmin(evened * p->given->info.diagonal, MOST_EVENED_SHARE * p->limit);
    return true;
}

static bool choose_target(packer *p)
{
    bool bind4 = p->opts.vertex_form == QS_VERTEX_BIND4;
    bool has_curves = false;
    for (uint32_t i = 0; i < p->model->info.clip_count; i++)
        has_curves |= qsk_has_curves(&p->model->clips[i]);
    double form_distance = 0, diagonal = p->model->info.diagonal, allowed = p->opts.tolerance * diagonal;
    p->target.source = &p->source;
    if (bind4 && (!try_skin(p, unrounded_skin(p), &p->form) || !compare_skins(p, &p->form.skins, 0, &form_distance)))
        return false;
    const qsk_reference *target = bind4 ? &p->form.reference : &p->source;
    if (!qs_qsk_pair_skins(&p->target, target, target, &p->arena, p->err) || !find_extents(p))
        return false;
    p->info.form_error = form_distance / diagonal;
    /* Players pose in float32, and play curves between the moments that are measured. */
    double room = allowed / (has_curves ? 25 : 100) + FLT_EPSILON * (8 * diagonal + 4 * p->reach);
    p->limit = allowed - fmin(room, allowed / 2);
    return state_far_bound(p) && allow_for_evening(p);
}

/* Halving a step costs a bit for each value, so the side that has more values should have more of the error. */
static double skin_share(const packer *p)
{
    double keys = 0, vertices = p->source.vertex_count;
    for (const qs_clip_data *clip = p->model->clips; clip < p->model->clips + p->model->info.clip_count; clip++) {
        keys += (double)clip->track_count * clip->info.frame_count;
        for (uint32_t i = 0; i < clip->curve_count; i++)
            keys += clip->curves[i].property == QS_CURVE_ROTATION ? clip->curves[i].key_count : 0;
    }
    return p->model->info.clip_count ? fmin(fmax(vertices / (vertices + keys / 2 + 1), 0.3), 0.8) : 0.95;
}

/* Weights that sum to more than 1 magnify the rounding of their position. */
static double heaviest_vertex(const qsk_reference *reference)
{
    double heaviest = 1;
    for (uint32_t v = 0; v < reference->vertex_count; v++) {
        double sum = 0;
        for (size_t p = reference->starts[v]; p < reference->starts[v + 1]; p++)
            sum += fabs(reference->weights[p][3]);
        heaviest = fmax(heaviest, sum);
    }
    return heaviest;
}

/* How far off, in steps of their rounding, the morphs of the vertex that has most are likely to put it at their worst
 * weights. Along each axis, half of their errors push the same way, by a quarter of a step on average. */
static double morph_steps_off(const qsk_reference *reference)
{
    double most = 0;
    for (uint32_t v = 0; v < reference->vertex_count; v++)
        most = fmax(most, reference->morphs.starts[v + 1] - reference->morphs.starts[v]);
    return sqrt(3) * (most / 8 + sqrt(most) / 2);
}

/* The error of the positions is known beforehand. That of the weights depends on the poses, so it is measured. */
static bool fit_skin(packer *p)
{
    enum { ROUNDS = 10 };
    double share = skin_share(p), allowance = share * p->limit, diagonal = p->model->info.diagonal;
    double ceiling = p->model->info.clip_count ? (allowance + p->limit) / 2 : p->limit;
    /* The weights' step is a decimal fraction, since artists and exporters like those. */
    double weight_units = 100 * ceil(fmin(diagonal / p->limit, 1e9) / 1100);
    /* Positions are in the bind pose, whose units may not be the model's. */
    allowance /= fabs(p->magnification - 1) > 1e-3 && p->magnification > 0 ? p->magnification : 1;
    double heaviest = heaviest_vertex(p->target.source), steps_off = morph_steps_off(p->target.source);
    double morph_step = steps_off > 0 ? MORPH_SHARE * allowance / (steps_off * heaviest) : 0;
    allowance *= steps_off > 0 ? 1 - MORPH_SHARE : 1;
    double position_step = allowance / (sqrt(0.75) * heaviest);
    double excess_step = p->limit / (16 * fmax(p->reach, diagonal));
    for (int round = 0; p->limit > FLT_EPSILON * diagonal && round < ROUNDS; round++) {
        qsk_skin_plan plan = { .bind4 = p->opts.vertex_form == QS_VERTEX_BIND4,
                               .position_step = (float)(position_step * (1 - round / 32.0)),
                               .weight_step = (float)(1 / ldexp(weight_units, round)),
                               .excess_step = (float)ldexp(excess_step, -round),
                               .morph_step = (float)ldexp(morph_step, -round),
                               .allowance = allowance };
        double worst;
        if (!try_skin(p, plan, &p->skin) || !compare_skins(p, &p->skin.skins, ceiling, &worst))
            return false;
        if (worst <= ceiling)
            return true;
    }
    return try_skin(p, unrounded_skin(p), &p->skin);
}

static bool put_chunks(packer *p)
{
    bool plain = p->opts.compress == QS_COMPRESS_NONE, clips_only = p->opts.flags & QS_PACK_CLIPS_ONLY;
    qs_model skeleton = *p->model;
    skeleton.info.mesh_count = skeleton.info.max_vertices = skeleton.info.image_count = 0;
    qsk_geometry geometry = p->geometry;
    geometry.model = clips_only ? &skeleton : p->model;
    geometry.coding = plain ? QSK_PLAIN : QSK_PLANES;
    qs_qsk_put_geometry(&p->chunks, &geometry);
    for (uint32_t i = 0; !p->chunks.failed && i < p->model->info.clip_count; i++) {
        const survey *s = &p->surveys[i + 1];
        const qs_clip_data *clip = s->clip;
        qsk_comparison comparison = { clips_only ? &p->target : &p->skin.skins,
                                      clip,
                                      NULL,
                                      &s->moments,
                                      p->opts.parallel,
                                      p->limit,
                                      .bounds_morphs = true };
        qsk_rounded_clip rounded = { .bounds = s->box };
        for (int axis = 0; axis < 3; axis++) {
            rounded.bounds.low[axis] -= p->limit;
            rounded.bounds.high[axis] += p->limit;
        }
        qs_arena arena = qs_arena_like(&p->arena);
        if (qs_qsk_fit_clip(&comparison, &rounded, &arena, p->err))
            qs_qsk_put_clip(&p->chunks, plain ? QSK_PLAIN : QSK_BITS, p->model, clip, &rounded);
        else
            p->chunks.failed = true;
        qs_arena_release(&arena);
    }
    return !p->chunks.failed;
}

static bool check_and_send(packer *p, qs_sink sink)
{
    qs_pack_verdict verdict = QS_PACK_VERDICT_DEFAULTS;
    qs_pack_file *file = reopen(p);
    bool measured = file && qs_pack_verify(file, p->given, &p->opts, &verdict, p->err);
    qs_pack_close(file);
    if (!measured)
        return false;
    if (!verdict.passed)
        return qs_fail(p->err, QS_ERR_UNSUPPORTED, "even with float32 values the error is %.3g, above the tolerance",
                       verdict.worst.error);
    p->info.worst = verdict.worst;
    return assemble(p) && (sink.write(sink.user, p->file.bytes.items, p->file.bytes.count) ||
                           qs_fail(p->err, QS_ERR_WRITE, "the packed model could not be written"));
}

bool qs_pack(const qs_model *model, const qs_pack_opts *opts, qs_sink sink, qs_error *err)
{
    qs_arena arena = { .allocator = model->arena.allocator };
    qsk_output empty = qs_qsk_output(QSK_PLAIN, arena.allocator, err);
    packer p = { .given = model,
                 .model = model,
                 .opts = QS_PACK_DEFAULTS,
                 .err = err,
                 .arena = arena,
                 .form.arena = arena,
                 .skin.arena = arena,
                 .chunks = empty,
                 .file = empty };
    if (!qs_qsk_read_pack_opts(&p.opts, opts, err))
        return false;
    bool clips_only = p.opts.flags & QS_PACK_CLIPS_ONLY;
    if (clips_only && !model->info.clip_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "only clips were asked for, and the model has none");
    if (clips_only) {
        p.opts.flags = QS_PACK_CLIPS_ONLY;
        p.opts.vertex_form = QS_VERTEX_EXACT;
    }
    p.info = (qs_pack_info){ .tolerance = p.opts.tolerance, .vertex_form = p.opts.vertex_form, .flags = p.opts.flags };
    p.model = p.opts.flags & QS_PACK_REORDER ? qs_qsk_reorder(model, &p.arena, err) : model;
    p.geometry = (qsk_geometry){ .model = p.model, .exact = p.opts.tolerance == 0 };
    bool done = p.model && qs_qsk_reference(&p.source, p.model, &p.arena, err) && list_moments(&p) &&
                choose_target(&p) && (clips_only || fit_skin(&p)) && put_chunks(&p) && check_and_send(&p, sink);
    release_draft(&p.form);
    release_draft(&p.skin);
    qs_qsk_output_release(&p.chunks);
    qs_qsk_output_release(&p.file);
    qs_arena_release(&p.arena);
    return done;
}
