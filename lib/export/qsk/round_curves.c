/* From a curve's keys to its integers: steps from the middle of its range, so that they are small. Times stay exact. A
 * curve that rounds to its rest value is left out, and one whose integers would pass QSK_MAX_STEPS keeps its floats. */
#include "export/qsk/output.h"
#include "export/qsk/tracks.h"

/* Column `part` of a channel at one key. */
static float source_value(const qs_curve *curve, const qsk_curve *head, size_t key, size_t part, size_t channel)
{
    const float *values = curve->values + (key * qsk_columns_a_channel(head) + part) * qs_curve_width(curve->property);
    return head->property == QSK_ONE_SCALE ? qsk_one_scale(values) : values[channel];
}

/* Exporters leave noise in the scales of every joint, even where only a few really stretch. */
static bool is_one_scale(const qs_model *model, const qs_curve *curve, const qsk_curve *head)
{
    bool equal = true;
    for (size_t i = 0; i < 3 * qsk_columns_a_channel(head) * curve->key_count; i++)
        equal &= fabsf(curve->values[i] - qsk_one_scale(curve->values + i / 3 * 3)) <= qsk_step(head->step) / 2;
    return equal || !(model->info.flags & QS_MODEL_STRETCHED);
}

static void get_rest_key(const qs_model *model, const qs_curve *curve, float key[4])
{
    if (curve->property == QS_CURVE_MORPH) {
        key[0] = model->morphs[curve->target].rest;
        return;
    }
    qs_transform t = model->rest_locals[curve->target];
    qs_vec3 s = model->rest_stretches ? model->rest_stretches[curve->target] : (qs_vec3){ 1, 1, 1 };
    const float keys[3][4] = { { t.rotation.x, t.rotation.y, t.rotation.z, t.rotation.w },
                               { t.translation.x, t.translation.y, t.translation.z },
                               { t.scale * s.x, t.scale * s.y, t.scale * s.z } };
    memcpy(key, keys[curve->property], sizeof keys[0]);
}

static bool is_at_rest(const qs_model *model, const qs_curve *curve, const qsk_curve *head, float rest[4])
{
    get_rest_key(model, curve, rest);
    /* Its scales are a product, which is exact only if nothing stretches. */
    if (curve->interpolation == QS_CURVE_CUBIC ||
        (curve->property == QS_CURVE_SCALE && head->step == 0 && model->rest_stretches))
        return false;
    for (size_t key = 0; key < curve->key_count; key++) {
        double apart = 0, opposite = 0;
        for (size_t c = 0; c < qs_curve_width(curve->property); c++) {
            apart = qsk_larger(apart, fabs((double)source_value(curve, head, key, 0, c) - rest[c]));
            opposite = qsk_larger(opposite, fabs((double)source_value(curve, head, key, 0, c) + rest[c]));
        }
        bool either_sign = curve->property == QS_CURVE_ROTATION && head->step != 0;
        if ((either_sign ? qsk_smaller(apart, opposite) : apart) > qsk_step(head->step) / 4)
            return false;
    }
    return true;
}

static void round_rotations(const qs_curve *curve, qsk_curve *head, int32_t *columns)
{
    const qs_quat *keys = (const qs_quat *)curve->values;
    double sum[4] = { 0, 0, 0, 0 }, step = qsk_step(head->step);
    for (size_t key = 0; key < curve->key_count; key++) {
        const float *q = curve->values + 4 * key;
        double sign = sum[0] * q[0] + sum[1] * q[1] + sum[2] * q[2] + sum[3] * q[3] < 0 ? -1 : 1;
        for (int c = 0; c < 4; c++)
            sum[c] += sign * q[c];
    }
    qs_qsk_project(sum, step / QSK_BASE_FINENESS, head->base, 1);
    qs_quat base = qs_qsk_base_rotation(head->base, head->step);
    for (size_t key = 0; key < curve->key_count; key++)
        qs_qsk_project_relative(base, keys[key], step, columns + key, curve->key_count);
}

/* Leaves the curve exact if its integers would be too large. */
static void choose_steps(const qs_curve *curve, qsk_curve *head)
{
    size_t parts = qsk_columns_a_channel(head), width = qs_curve_width(curve->property);
    double largest[2] = { curve->property != QS_CURVE_TRANSLATION, 0 }, longest = 0; /* of values, and of slopes */
    for (size_t i = 0; i < width * parts * curve->key_count; i++) {
        bool is_slope = parts > 1 && i / width % parts != 1;
        largest[is_slope] = qsk_larger(largest[is_slope], fabsf(curve->values[i]));
    }
    for (size_t key = 1; parts > 1 && key < curve->key_count; key++)
        longest = qsk_larger(longest, (double)curve->times[key] - curve->times[key - 1]);
    head->slope_step = longest > 0 ? qsk_step_code(qsk_step(head->step) / longest) : 0;
    int32_t *const codes[2] = { &head->step, &head->slope_step };
    for (int i = 0; i < 2; i++) {
        double step = qsk_step(*codes[i]);
        if (!(step > 1e-30 && largest[i] < fmin(step * QSK_MAX_STEPS, QS_MAX_COORDINATE - step)))
            *codes[i] = 0;
    }
}

static void round_channel(const qs_curve *curve, qsk_curve *head, size_t channel, int32_t *columns)
{
    size_t parts = qsk_columns_a_channel(head), count = curve->key_count;
    double origin = curve->property == QS_CURVE_SCALE && head->step, low = INFINITY, high = -INFINITY;
    for (size_t key = 0; key < count; key++) {
        low = qsk_smaller(low, source_value(curve, head, key, parts / 2, channel));
        high = qsk_larger(high, source_value(curve, head, key, parts / 2, channel));
    }
    /* Scales and morphs keep to whole steps, so that 0 and 1 stay exact. */
    int32_t fineness = curve->property == QS_CURVE_TRANSLATION ? QSK_BASE_FINENESS : 1;
    head->base[channel] = head->step == 0
                              ? (int32_t)qsk_float_bits(source_value(curve, head, 0, parts / 2, channel))
                              : (int32_t)rint(((low + high) / 2 - origin) / qsk_step(head->step) * fineness) *
                                    (QSK_BASE_FINENESS / fineness);
    for (size_t part = 0; part < parts; part++) {
        for (size_t key = 0; key < count; key++) {
            double value = source_value(curve, head, key, part, channel);
            *columns++ = part == parts / 2 ? qs_qsk_round_channel(value - origin, head->step, head->base[channel])
                         : count > 1       ? qs_qsk_round_channel(value, head->slope_step, 0)
                                           : 0;
        }
    }
}

/* Between keys half a turn apart the last bit decides which way round a player goes. Only the source's own floats are
 * sure to go the source's way. */
static bool has_half_turn(const qs_curve *curve, const float *keys)
{
    for (size_t key = 1; curve->interpolation == QS_CURVE_LINEAR && key < curve->key_count; key++) {
        const float *q = keys + 4 * (key - 1);
        if (fabs((double)q[0] * q[4] + (double)q[1] * q[5] + (double)q[2] * q[6] + (double)q[3] * q[7]) < 2e-6)
            return true;
    }
    return false;
}

static void round_curve(const qs_model *model, const qs_curve *curve, int32_t step, qsk_curve *head, int32_t *columns,
                        float *values)
{
    enum { POWER_OF_TWO = ~7 };
    bool is_weight = curve->property == QS_CURVE_SCALE || curve->property == QS_CURVE_MORPH;
    *head = (qsk_curve){ (int32_t)curve->target, curve->property, curve->interpolation, -1,
                         .step = is_weight ? step & POWER_OF_TWO : step };
    choose_steps(curve, head);
    if (curve->property == QS_CURVE_SCALE && is_one_scale(model, curve, head))
        head->property = QSK_ONE_SCALE;
    float rest[4];
    size_t width = qs_curve_width(curve->property), count = qsk_columns_a_channel(head) * curve->key_count;
    if (is_at_rest(model, curve, head, rest)) {
        head->target = QSK_LEFT_OUT;
        for (size_t i = 0; i < count * width; i++)
            values[i] = rest[i % width];
        return;
    }
    if (qsk_is_projected(head))
        round_rotations(curve, head, columns);
    for (size_t c = 0; c < qsk_channel_count(head); c++) {
        if (!qsk_is_projected(head))
            round_channel(curve, head, c, columns + c * count);
        for (size_t i = 0; i < count; i++)
            head->moving |= (columns[c * count + i] != 0) << c;
    }
    qs_qsk_expand_curve(head, columns, curve->key_count, values);
}

void qs_qsk_round_curve(const qs_model *model, const qs_curve *curve, int32_t step, qsk_curve *head, int32_t *columns,
                        float *values)
{
    round_curve(model, curve, step, head, columns, values);
    if (qsk_is_projected(head) && (has_half_turn(curve, curve->values) || has_half_turn(curve, values)))
        round_curve(model, curve, 0, head, columns, values);
}
