/* From a track's integers to transforms. The packer measures with this very code. */
#include "qsk/format.h"

/* The stereographic projection: unit length with no square root, and equally fine in every direction. */
static inline qs_quat unproject(float x, float y, float z)
{
    float factor = 2 / (1 + (x * x + y * y + z * z));
    return (qs_quat){ x * factor, y * factor, z * factor, factor - 1 };
}

qs_quat qs_qsk_base_rotation(const qsk_track *track)
{
    float fine = qsk_step(track->rotation_step) / QSK_BASE_FINENESS;
    return unproject((float)track->base[0] * fine, (float)track->base[1] * fine, (float)track->base[2] * fine);
}

/* A row at a time, with the product spelled out, so that these loops become vector code. */
static void expand_rotation(const qsk_track *track, const int32_t *restrict values, uint32_t count,
                            float rows[restrict][QSK_RUN])
{
    qs_quat a = qs_qsk_base_rotation(track);
    float step = qsk_step(track->rotation_step);
    for (uint32_t i = 0; i < count; i++) {
        qs_quat b = unproject((float)values[i] * step, (float)values[QSK_RUN + i] * step,
                              (float)values[2 * QSK_RUN + i] * step);
        rows[0][i] = a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y;
        rows[1][i] = a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x;
        rows[2][i] = a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w;
        rows[3][i] = a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z;
    }
}

static void expand_channel(int32_t step_code, int32_t base, const int32_t *restrict values, uint32_t count,
                           float *restrict row)
{
    if (step_code == 0) {
        for (uint32_t i = 0; i < count; i++)
            row[i] = qsk_float((uint32_t)base + (uint32_t)values[i]);
        return;
    }
    float step = qsk_step(step_code), origin = (float)base * (step / QSK_BASE_FINENESS);
    for (uint32_t i = 0; i < count; i++)
        row[i] = origin + (float)values[i] * step;
}

static bool rows_are_sound(float rows[][QSK_RUN], uint32_t count)
{
    int sound = 1;
    for (uint32_t i = 0; i < count; i++)
        sound &= qsk_is_sound(rows[0][i], rows[1][i], rows[2][i], rows[3][i], rows[4][i], rows[5][i], rows[6][i],
                              rows[7][i]);
    return sound;
}

bool qs_qsk_expand_keys(const qsk_track *track, const int32_t *values, uint32_t count, qs_transform *keys,
                        size_t stride)
{
    float rows[QSK_CHANNELS][QSK_RUN];
    if (track->rotation_step)
        expand_rotation(track, values, count, rows);
    else
        for (int c = QSK_ROTATION; c < QSK_TRANSLATION; c++)
            expand_channel(0, track->base[c], values + c * QSK_RUN, count, rows[c]);
    for (int c = QSK_TRANSLATION; c < QSK_CHANNELS; c++)
        expand_channel(c == QSK_SCALE ? track->scale_step : track->translation_step, track->base[c],
                       values + c * QSK_RUN, count, rows[c]);
    for (uint32_t i = 0; i < count; i++)
        keys[i * stride] = (qs_transform){ { rows[0][i], rows[1][i], rows[2][i], rows[3][i] },
                                           { rows[4][i], rows[5][i], rows[6][i] },
                                           rows[7][i] };
    return rows_are_sound(rows, count);
}
