/* The ANIM chunk: curves with times of their own. If the clip is to stay packed, those that share their times go into
 * bands, and still ones into the still pose. What bands cannot hold stays as float32 curves. */
#include <stdlib.h>

#include "runtime/qsk/bands.h"
#include "runtime/qsk/read.h"

/* With fewer keys on a timeline, the bands' own tables would outweigh them. */
enum { FEWEST_PACKED_KEYS = 24 };

typedef struct timeline {
    const float *times; /* in the scratch arena */
    const float *kept;  /* their copy, once a curve needs one */
    uint32_t count;
    uint64_t keys; /* of all its curves */
} timeline;

/* A curve as it is read, in the scratch arena. */
typedef struct entry {
    const qsk_curve *head;
    qs_curve curve;
    const int32_t *columns;
} entry;

typedef struct curve_reader {
    qsk_cursor *in;
    const qs_match *target;
    timeline *timelines;
    uint32_t timeline_count;
    entry *entries;
    uint32_t count;
} curve_reader;

static bool read_timelines(curve_reader *r)
{
    qsk_cursor *in = r->in;
    r->timeline_count = qs_qsk_u32(in);
    const int32_t *counts = qs_qsk_column_within(in, r->timeline_count, 2, INT32_MAX, "a number of keys");
    if (!counts || !(r->timelines = qs_scratch(in->loader, r->timeline_count, sizeof *r->timelines)))
        return false;
    for (uint32_t i = 0; i < r->timeline_count; i++) {
        timeline *line = &r->timelines[i];
        line->count = (uint32_t)counts[i];
        if (!qs_within(in->loader, (const char *)in->chunk->start, line->count, max_frames, "keys") ||
            !(line->times = qs_qsk_reals(in, line->count)))
            return false;
        for (uint32_t k = 1; k < line->count; k++)
            if (line->times[k] < line->times[k - 1])
                return qsk_invalid(in, "the times of timeline %u fall", i);
    }
    return true;
}

static bool head_is_sound(const curve_reader *r, const qsk_curve *c)
{
    const qs_model_info *own = &r->target->own->info;
    return (uint32_t)c->property <= QSK_ONE_SCALE && (uint32_t)c->interpolation <= QS_CURVE_CUBIC &&
           (uint32_t)c->target < (c->property == QS_CURVE_MORPH ? own->morph_count : own->joint_count) &&
           (uint32_t)c->step <= (qsk_is_projected(c) ? QSK_MAX_ROTATION_STEP : QSK_MAX_STEP) &&
           (uint32_t)c->slope_step <= QSK_MAX_STEP && (uint32_t)c->moving < 1U << qsk_channel_count(c) &&
           (c->moving ? (uint32_t)c->timeline < r->timeline_count : c->timeline == -1);
}

static bool read_keys(curve_reader *r, const qsk_curve *head, entry *e)
{
    qsk_cursor *in = r->in;
    uint32_t count = head->moving ? r->timelines[head->timeline].count : 1, property = qsk_property(head);
    size_t parts = qsk_columns_a_channel(head);
    if (head->moving && !qs_qsk_holds(in, count))
        return false;
    int32_t *columns = qs_scratch(in->loader, count, parts * qsk_channel_count(head) * sizeof *columns);
    float *values = columns ? qs_scratch_raw(in->loader, count, parts * 4 * sizeof *values) : NULL;
    if (!values)
        return false;
    for (size_t column = 0; column < parts * qsk_channel_count(head); column++)
        if (head->moving >> column / parts & 1 && !qs_qsk_column_into(in, columns + column * count, count))
            return false;
    if (!qs_qsk_expand_curve(head, columns, count, values))
        return qsk_invalid(in, "a key is out of range, or its rotation is not of unit length");
    uint8_t interpolation = (uint8_t)head->interpolation;
    *e = (entry){ head, { (uint32_t)head->target, (uint8_t)property, interpolation, count, NULL, values }, columns };
    return true;
}

/* Adds the curve once for each thing that it moves in the model. */
static void add_entry(curve_reader *r, entry e)
{
    const qs_match *match = r->target;
    bool is_morph = e.curve.property == QS_CURVE_MORPH;
    int32_t target = match->joints ? (is_morph ? match->morphs : match->joints)[e.curve.target] : e.head->target;
    for (; target >= 0; target = is_morph && match->joints ? match->next_morphs[target] : -1) {
        e.curve.target = (uint32_t)target;
        r->entries[r->count++] = e;
    }
}

static bool read_entries(curve_reader *r)
{
    qsk_cursor *in = r->in;
    const qs_model_info *own = &r->target->own->info;
    uint32_t count = qs_qsk_u32(in);
    const qsk_curve *heads = qs_qsk_read_table(in, count, QSK_CURVE_FIELDS);
    size_t most = (size_t)count + r->target->model->info.morph_count;
    uint8_t *taken = heads ? qs_scratch(in->loader, (size_t)own->joint_count + own->morph_count, 1) : NULL;
    if (!taken || !(r->entries = qs_scratch_raw(in->loader, most, sizeof *r->entries)))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const qsk_curve *head = &heads[i];
        if (!head_is_sound(r, head))
            return qsk_invalid(in, "curve %u has a field that is out of range", i);
        size_t index = (size_t)head->target + (head->property == QS_CURVE_MORPH ? own->joint_count : 0);
        if (taken[index] >> qsk_property(head) & 1)
            return qsk_invalid(in, "curve %u moves what an earlier one does", i);
        taken[index] |= (uint8_t)(1 << qsk_property(head));
        entry e;
        if (!read_keys(r, head, &e))
            return false;
        if (head->moving)
            r->timelines[head->timeline].keys += r->timelines[head->timeline].count;
        add_entry(r, e);
    }
    return qs_qsk_leave(in);
}

static const float *keep_floats(qs_loader *loader, const float *values, size_t count)
{
    float *copy = qs_keep_raw(loader, count, sizeof *copy);
    return copy ? memcpy(copy, values, count * sizeof *copy) : NULL;
}

static bool keep_curves(const curve_reader *r, const entry *entries, uint32_t count, qs_clip_data *clip)
{
    static const float start = 0;
    qs_loader *loader = r->in->loader;
    qs_curve *curves = qs_keep_raw(loader, count, sizeof *curves);
    for (uint32_t i = 0; curves && i < count; i++) {
        timeline *line = entries[i].head->moving ? &r->timelines[entries[i].head->timeline] : NULL;
        if (line && !line->kept && !(line->kept = keep_floats(loader, line->times, line->count)))
            return false;
        qs_curve *curve = memcpy(&curves[i], &entries[i].curve, sizeof *curve);
        size_t floats = qsk_columns_a_channel(entries[i].head) * curve->key_count * qs_curve_width(curve->property);
        curve->times = line ? line->kept : &start;
        if (!(curve->values = keep_floats(loader, curve->values, floats)))
            return false;
    }
    if (curves)
        qs_clip_set_curves(clip, r->target->model, curves, count);
    return curves;
}

/* Bands and the still pose have one scale a joint, and leave its stretch as it is at rest. */
static bool can_pack(const curve_reader *r, const entry *e)
{
    const qs_curve *curve = &e->curve;
    if (curve->property == QS_CURVE_MORPH || curve->interpolation == QS_CURVE_CUBIC)
        return false;
    if (curve->property == QS_CURVE_SCALE) {
        const qs_vec3 *stretches = r->target->model->rest_stretches, one = { 1, 1, 1 };
        qs_vec3 s = stretches ? stretches[curve->target] : one;
        const float *v = curve->values;
        if (s.x != 1 || s.y != 1 || s.z != 1 ||
            (e->head->moving ? e->head->property != QSK_ONE_SCALE : v[0] != v[1] || v[1] != v[2]))
            return false;
    }
    return !e->head->moving || (e->head->step != 0 && r->timelines[e->head->timeline].keys >= FEWEST_PACKED_KEYS &&
                                qs_qsk_fit_rows(e->columns, qsk_channel_count(e->head) * curve->key_count));
}

static void set_still(qs_transform *still, uint32_t property, const float *key)
{
    size_t first = property == QS_CURVE_ROTATION ? QSK_ROTATION
                   : property == QS_CURVE_SCALE  ? QSK_SCALE
                                                 : QSK_TRANSLATION;
    memcpy((float *)still + first, key, (property == QS_CURVE_SCALE ? 1 : qs_curve_width(property)) * sizeof *key);
}

static int sheet_order(const entry *a, const entry *b)
{
    if (a->head->timeline != b->head->timeline)
        return a->head->timeline < b->head->timeline ? -1 : 1;
    return a->curve.interpolation - b->curve.interpolation;
}

/* A joint's scale comes straight after its translation, with which it shares a half. */
static int by_sheet(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (sheet_order(a, b))
        return sheet_order(a, b);
    if (a->curve.target != b->curve.target)
        return a->curve.target < b->curve.target ? -1 : 1;
    return a->curve.property - b->curve.property;
}

static void plan_curve(const entry *e, qsk_sheet_plan *plan, qs_transform *still)
{
    bool is_scale = e->curve.property == QS_CURVE_SCALE;
    qsk_half *half = &plan->halves[plan->half_count];
    if (is_scale && plan->half_count && half[-1].is_place && half[-1].joint == e->curve.target)
        half--;
    else
        plan->halves[plan->half_count++] =
            (qsk_half){ e->curve.target, .is_place = e->curve.property != QS_CURVE_ROTATION };
    *(is_scale ? &half->scale_step : &half->step) = e->head->step;
    for (size_t c = 0; c < qsk_channel_count(e->head); c++)
        half->channels[is_scale ? 3 : c] = e->head->moving >> c & 1 ? e->columns + c * e->curve.key_count : NULL;
    float origin[4];
    qs_qsk_expand_curve(e->head, (const int32_t[3]){ 0 }, 1, origin);
    set_still(still, e->curve.property, origin);
}

/* The model is not finished, so a rest pose that is the bind pose has yet to be derived. */
static qs_transform *rest_pose(qs_loader *loader, const qs_model *model)
{
    qs_transform *stills = qs_scratch_raw(loader, model->info.joint_count, sizeof *stills);
    for (uint32_t j = 0; stills && j < model->info.joint_count; j++) {
        const qs_joint *joint = &model->joints[j];
        stills[j] = model->rest_locals ? model->rest_locals[j] : joint->bind;
        if (!model->rest_locals && joint->parent >= 0)
            stills[j] = qs_transform_compose(qs_transform_invert(model->joints[joint->parent].bind), joint->bind);
    }
    return stills;
}

static bool keep_packed(curve_reader *r, qs_clip_data *clip)
{
    qs_loader *loader = r->in->loader;
    qs_transform *stills = rest_pose(loader, r->target->model);
    qsk_half *halves = stills ? qs_scratch_raw(loader, r->count, sizeof *halves) : NULL;
    qsk_sheet_plan *plans = halves ? qs_scratch_raw(loader, r->count, sizeof *plans) : NULL;
    if (!plans)
        return false;
    qsort(r->entries, r->count, sizeof *r->entries, by_sheet);
    uint32_t left = 0, sheets = 0;
    entry first = { 0 };
    for (uint32_t i = 0; i < r->count; i++) {
        const entry e = r->entries[i];
        if (!can_pack(r, &e)) {
            r->entries[left++] = e;
        } else if (!e.head->moving) {
            set_still(&stills[e.curve.target], e.curve.property, e.curve.values);
        } else {
            if (!sheets || sheet_order(&first, &e)) {
                first = e;
                plans[sheets++] = (qsk_sheet_plan){ r->timelines[e.head->timeline].times, e.curve.key_count,
                                                    e.curve.interpolation == QS_CURVE_STEP, halves + i, 0 };
            }
            plan_curve(&e, &plans[sheets - 1], &stills[e.curve.target]);
        }
    }
    return keep_curves(r, r->entries, left, clip) && qs_qsk_pack_clip(loader, clip, stills, plans, sheets);
}

bool qs_qsk_read_curves(qsk_cursor *in, const qs_match *target, qs_clip_data *clip)
{
    curve_reader r = { .in = in, .target = target };
    if (!read_timelines(&r) || !read_entries(&r))
        return false;
    return qsk_stays_packed(in->loader, target->model->info.joint_count) ? keep_packed(&r, clip)
                                                                         : keep_curves(&r, r.entries, r.count, clip);
}
