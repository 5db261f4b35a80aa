/* From a file's integers to keys. A value is a base, eight times finer than the step, plus whole steps; a rotation
 * is a small turn after a base rotation, so that a hinge moves one channel. The packer measures with this very code. */
#include "runtime/base/assert.h"
#include "runtime/qsk/format.h"

/* The stereographic projection: unit length with no square root, and equally fine in every direction. */
static inline qs_quat unproject(float x, float y, float z)
{
    float factor = 2 / (1 + (x * x + y * y + z * z));
    return (qs_quat){ x * factor, y * factor, z * factor, factor - 1 };
}

qs_quat qs_qsk_base_rotation(const int32_t base[3], int32_t step_code)
{
    float fine = qsk_step(step_code) / QSK_BASE_FINENESS;
    return unproject((float)base[0] * fine, (float)base[1] * fine, (float)base[2] * fine);
}

/* The output has one array for each channel, and the product is spelled out, so that these loops become vector code. */
static void expand_rotation(const int32_t base[3], int32_t step_code, const int32_t *restrict values, size_t stride,
                            uint32_t count, float channels[restrict][QSK_RUN])
{
    qs_quat a = qs_qsk_base_rotation(base, step_code);
    float step = qsk_step(step_code);
    for (uint32_t i = 0; i < count; i++) {
        qs_quat b =
            unproject((float)values[i] * step, (float)values[stride + i] * step, (float)values[2 * stride + i] * step);
        channels[0][i] = a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y;
        channels[1][i] = a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x;
        channels[2][i] = a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w;
        channels[3][i] = a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z;
    }
}

static void expand_channel(int32_t step_code, int32_t base, const int32_t *restrict values, uint32_t count,
                           float *restrict channel)
{
    if (step_code == 0) {
        for (uint32_t i = 0; i < count; i++)
            channel[i] = qsk_float((uint32_t)base + (uint32_t)values[i]);
        return;
    }
    float step = qsk_step(step_code), origin = (float)base * (step / QSK_BASE_FINENESS);
    for (uint32_t i = 0; i < count; i++)
        channel[i] = origin + (float)values[i] * step;
}

static bool channels_are_sound(float channels[][QSK_RUN], uint32_t count)
{
    int sound = 1;
    for (uint32_t i = 0; i < count; i++)
        sound &= qsk_is_sound(channels[0][i], channels[1][i], channels[2][i], channels[3][i], channels[4][i],
                              channels[5][i], channels[6][i], channels[7][i]);
    return sound;
}

bool qs_qsk_expand_keys(const qsk_track *track, const int32_t *values, uint32_t count, qs_transform *keys,
                        size_t stride)
{
    QS_ASSERT(count <= QSK_RUN);
    float channels[QSK_CHANNELS][QSK_RUN];
    if (track->rotation_step)
        expand_rotation(track->base, track->rotation_step, values, QSK_RUN, count, channels);
    else
        for (int c = QSK_ROTATION; c < QSK_TRANSLATION; c++)
            expand_channel(0, track->base[c], values + c * QSK_RUN, count, channels[c]);
    for (int c = QSK_TRANSLATION; c < QSK_CHANNELS; c++)
        expand_channel(c == QSK_SCALE ? track->scale_step : track->translation_step, track->base[c],
                       values + c * QSK_RUN, count, channels[c]);
    for (uint32_t i = 0; i < count; i++)
        keys[i * stride] = (qs_transform){ { channels[0][i], channels[1][i], channels[2][i], channels[3][i] },
                                           { channels[4][i], channels[5][i], channels[6][i] },
                                           channels[7][i] };
    return channels_are_sound(channels, count);
}

/* Column `part` of each channel, for up to QSK_RUN keys. */
static void expand_part(const qsk_curve *curve, const int32_t *columns, size_t key_count, size_t part, uint32_t count,
                        float channels[4][QSK_RUN])
{
    size_t parts = qsk_columns_a_channel(curve);
    bool is_slope = parts > 1 && part != 1;
    if (qsk_is_projected(curve)) {
        expand_rotation(curve->base, curve->step, columns, key_count, count, channels);
        return;
    }
    for (size_t c = 0; c < qs_curve_width(qsk_property(curve)); c++) {
        size_t from = curve->property == QSK_ONE_SCALE ? 0 : c;
        expand_channel(is_slope ? curve->slope_step : curve->step, is_slope ? 0 : curve->base[from],
                       columns + (from * parts + part) * key_count, count, channels[c]);
        for (uint32_t i = 0; qsk_property(curve) == QS_CURVE_SCALE && curve->step && !is_slope && i < count; i++)
            channels[c][i] += 1;
    }
}

bool qs_qsk_expand_curve(const qsk_curve *curve, const int32_t *columns, uint32_t count, float *values)
{
    size_t parts = qsk_columns_a_channel(curve), width = qs_curve_width(qsk_property(curve));
    bool is_unit = curve->property == QS_CURVE_ROTATION && parts == 1;
    int sound = 1;
    for (size_t first = 0; first < count; first += QSK_RUN) {
        uint32_t run = count - first < QSK_RUN ? (uint32_t)(count - first) : QSK_RUN;
        for (size_t part = 0; part < parts; part++) {
            float channels[4][QSK_RUN];
            expand_part(curve, columns + first, count, part, run, channels);
            for (size_t i = 0; i < run; i++) {
                for (size_t c = 0; c < width; c++)
                    sound &=
                        fabsf(values[((first + i) * parts + part) * width + c] = channels[c][i]) <= QS_MAX_COORDINATE;
                sound &= !is_unit ||
                         qsk_is_sound(channels[0][i], channels[1][i], channels[2][i], channels[3][i], 0, 0, 0, 1);
            }
        }
    }
    return sound;
}
