/* The ANIM chunk: curves with times of their own. If the clip is to stay packed, still curves and those that share
 * their times go into bands. What bands cannot hold stays as float32 curves. */
#include "runtime/model/keyed_set.h"
#include "runtime/qsk/bands.h"
#include "runtime/qsk/read.h"

/* Each band set costs a search and a band at the least. So where a clip has more than a few timelines, only those with
 * this many curves get one. */
enum { FEW_TIMELINES = 4, FEWEST_CURVES_IN_SET = 4 };

typedef struct timeline {
    const float *times; /* in the scratch arena */
    const float *kept;  /* their copy, once a curve needs one */
    uint32_t count;
    uint32_t curve_count;
} timeline;

typedef struct curve_reader {
    qsk_cursor *in;
    const qs_match *target;
    bool stays_packed;
    timeline *timelines;
    uint32_t timeline_count;
    qs_curve *curves; /* in the scratch arena, like the parts, but with their keys in the result's */
    uint32_t curve_count;
    qsk_clip_parts parts;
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

/* A column for each channel, or for each of its parts if it is cubic. Those that do not move are left unset. */
static int32_t *read_columns(qsk_cursor *in, const qsk_curve *head, uint32_t count)
{
    size_t parts = qsk_columns_a_channel(head), total = parts * qsk_channel_count(head);
    if (head->moving && !qs_qsk_holds(in, count))
        return NULL;
    int32_t *columns = qs_scratch_raw(in->loader, count, total * sizeof *columns);
    for (size_t column = 0; columns && column < total; column++)
        if (head->moving >> column / parts & 1 && !qs_qsk_column_into(in, columns + column * count, count))
            return NULL;
    return columns;
}

/* Unequal scales stay as curves unless the model is known to be stretched, so that qs_measure_rest sees them. */
static bool may_pack(const curve_reader *r, const qsk_curve *head)
{
    return r->stays_packed && head->interpolation != QS_CURVE_CUBIC &&
           (head->property != QS_CURVE_SCALE || (r->target->model->info.flags & QS_MODEL_STRETCHED));
}

static bool make_still(const qsk_curve *head, qsk_still *still)
{
    static const int32_t NO_STEPS[4];
    still->property = qsk_property(head);
    return !head->moving && qs_qsk_expand_curve(head, NO_STEPS, 1, still->value);
}

static bool make_lane(const curve_reader *r, const qsk_curve *head, const int32_t *columns, qsk_lane *lane)
{
    const timeline *line = head->moving ? &r->timelines[head->timeline] : NULL;
    if (!line || head->step == 0 || (r->timeline_count > FEW_TIMELINES && line->curve_count < FEWEST_CURVES_IN_SET))
        return false;
    *lane = (qsk_lane){ .property = (uint8_t)head->property,
                        .holds = head->interpolation == QS_CURVE_STEP,
                        .step = head->step,
                        .base = { head->base[0], head->base[1], head->base[2] },
                        .timeline = (uint32_t)head->timeline,
                        .key_count = line->count,
                        .times = line->times };
    for (size_t c = 0; c < qsk_channel_count(head); c++)
        lane->channels[c] = head->moving >> c & 1 ? columns + c * lane->key_count : NULL;
    return qs_qsk_fits_band(lane);
}

static bool make_curve(const curve_reader *r, const qsk_curve *head, int32_t *columns, qs_curve *curve)
{
    static const float START = 0;
    qs_loader *loader = r->in->loader;
    timeline *line = head->moving ? &r->timelines[head->timeline] : NULL;
    uint32_t count = line ? line->count : 1, property = qsk_property(head);
    size_t parts = qsk_columns_a_channel(head);
    for (size_t c = 0; c < qsk_channel_count(head); c++)
        if (!(head->moving >> c & 1))
            memset(columns + c * parts * count, 0, parts * count * sizeof *columns);
    if (line && !line->kept) {
        float *times = qs_keep_raw(loader, count, sizeof *times);
        if (!times)
            return false;
        line->kept = memcpy(times, line->times, count * sizeof *times);
    }
    float *values = qs_keep_raw(loader, count, parts * qs_curve_width(property) * sizeof *values);
    *curve =
        (qs_curve){ 0, (uint8_t)property, (uint8_t)head->interpolation, count, line ? line->kept : &START, values };
    if (!values)
        return false;
    if (!qs_qsk_expand_curve(head, columns, count, values))
        return qsk_invalid(r->in, "a key is out of range, or its rotation is not of unit length");
    /* A single key must be a plain value, with no slopes. */
    if (!line && head->interpolation == QS_CURVE_CUBIC) {
        float value[4];
        qs_curve_value(curve, 0, value);
        memcpy(values, value, qs_curve_width(property) * sizeof *value);
        curve->interpolation = QS_CURVE_LINEAR;
    }
    return true;
}

/* Adds the curve once for each thing that it moves in the model. */
static bool read_curve(curve_reader *r, const qsk_curve *head)
{
    int32_t *columns = read_columns(r->in, head, head->moving ? r->timelines[head->timeline].count : 1);
    qsk_lane lane;
    qsk_still still;
    qs_curve curve;
    bool is_packed = columns && may_pack(r, head) && (make_lane(r, head, columns, &lane) || make_still(head, &still));
    if (!columns || (!is_packed && !make_curve(r, head, columns, &curve)))
        return false;
    const qs_match *match = r->target;
    bool is_morph = head->property == QS_CURVE_MORPH;
    int32_t target = match->joints ? (is_morph ? match->morphs : match->joints)[head->target] : head->target;
    for (; target >= 0; target = is_morph && match->joints ? match->next_morphs[target] : -1) {
        lane.target = still.target = curve.target = (uint32_t)target;
        if (is_packed && head->moving)
            r->parts.lanes[r->parts.lane_count++] = lane;
        else if (is_packed)
            r->parts.stills[r->parts.still_count++] = still;
        else
            r->curves[r->curve_count++] = curve;
    }
    return true;
}

static bool check_heads(curve_reader *r, const qsk_curve *heads, uint32_t count)
{
    const qs_model_info *own = &r->target->own->info;
    uint8_t *taken = qs_scratch(r->in->loader, (size_t)own->joint_count + own->morph_count, 1);
    for (uint32_t i = 0; taken && i < count; i++) {
        const qsk_curve *head = &heads[i];
        if (!head_is_sound(r, head))
            return qsk_invalid(r->in, "curve %u has a field that is out of range", i);
        size_t index = (size_t)head->target + (head->property == QS_CURVE_MORPH ? own->joint_count : 0);
        if (taken[index] >> qsk_property(head) & 1)
            return qsk_invalid(r->in, "curve %u moves what an earlier one does", i);
        taken[index] |= (uint8_t)(1 << qsk_property(head));
        if (head->moving)
            r->timelines[head->timeline].curve_count++;
    }
    return taken;
}

static bool key_curves(const curve_reader *r, const qsk_curve *heads, uint32_t count, qs_clip_data *clip)
{
    uint32_t *codes = qs_scratch_raw(r->in->loader, count, sizeof *codes);
    for (uint32_t i = 0; codes && i < count; i++)
        codes[i] = qs_keyed_code(r->target->own, (uint32_t)heads[i].target, qsk_property(&heads[i]));
    return codes && qs_qsk_set_keyed(r->in->loader, r->target, clip, codes, count);
}

bool qs_qsk_read_curves(qsk_cursor *in, const qs_match *target, bool is_listed, qs_clip_data *clip)
{
    qs_loader *loader = in->loader;
    const qs_model_info *info = &target->model->info;
    curve_reader r = { in, target,
                       .stays_packed = qsk_stays_packed(loader, info->joint_count) && info->morph_count <= UINT16_MAX };
    if (!read_timelines(&r))
        return false;
    uint32_t count = qs_qsk_u32(in);
    const qsk_curve *heads = qs_qsk_read_table(in, count, QSK_CURVE_FIELDS);
    size_t most = (size_t)count + info->morph_count;
    if (!heads || !check_heads(&r, heads, count) || !(r.curves = qs_scratch_raw(loader, most, sizeof *r.curves)) ||
        !(r.parts.lanes = qs_scratch_raw(loader, r.stays_packed ? most : 0, sizeof(qsk_lane))) ||
        !(r.parts.stills = qs_scratch_raw(loader, r.stays_packed ? most : 0, sizeof(qsk_still))))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!read_curve(&r, &heads[i]))
            return false;
    qs_curve *curves = qs_qsk_leave(in) ? qs_keep_raw(loader, r.curve_count, sizeof *curves) : NULL;
    if (!curves || (!is_listed && !key_curves(&r, heads, count, clip)))
        return false;
    qs_clip_set_curves(clip, target->model, memcpy(curves, r.curves, r.curve_count * sizeof *curves), r.curve_count);
    return !r.stays_packed || qs_qsk_pack_clip(loader, target->model, clip, &r.parts);
}
