/* From transforms to a track's integers: steps from the middle of each channel's range, so that they are small and a
 * channel that barely moves rounds to zeros. It trusts that rotations are of unit length. */
#include <math.h>

#include "export/qsk/output.h"
#include "export/qsk/tracks.h"

static float channel_of(const qs_transform *key, int channel)
{
    float value;
    memcpy(&value, (const char *)key + (size_t)channel * sizeof value, sizeof value);
    return value;
}

void qs_qsk_project(const double q[4], double step, int32_t *values, size_t stride)
{
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    double factor = 1 / ((q[3] < 0 ? q[3] - length : q[3] + length) * step);
    for (size_t i = 0; i < 3; i++)
        values[i * stride] = (int32_t)rint(q[i] * factor);
}

/* The mean lies on a hinge's arc, so a hinge about one of the joint's axes then moves only one channel. */
static void centre_rotation(const qs_clip_data *clip, uint32_t joint, qsk_track *track)
{
    double sum[4] = { 0, 0, 0, 0 };
    for (uint32_t frame = 0; frame < qsk_key_count(clip, joint); frame++) {
        qs_quat q = qs_clip_key(clip, frame, joint)->rotation;
        double sign = sum[0] * q.x + sum[1] * q.y + sum[2] * q.z + sum[3] * q.w < 0 ? -1 : 1;
        for (int c = 0; c < 4; c++)
            sum[c] += sign * channel_of(qs_clip_key(clip, frame, joint), c);
    }
    qs_qsk_project(sum, qsk_step(track->rotation_step) / QSK_BASE_FINENESS, track->base, 1);
    track->base[QSK_W] = 0;
}

/* Leaves the track exact if its integers would be too large. */
static void centre_translation(const qs_clip_data *clip, uint32_t joint, int32_t step_code, qsk_track *track)
{
    qsk_box box = QSK_EMPTY_BOX;
    for (uint32_t frame = 0; frame < qsk_key_count(clip, joint); frame++) {
        qs_vec3 t = qs_clip_key(clip, frame, joint)->translation;
        qsk_box_include(&box, (double[]){ t.x, t.y, t.z });
    }
    double step = qsk_step(step_code);
    for (int i = 0; i < 3; i++)
        if (!(step > 1e-30 && fmax(-box.low[i], box.high[i]) < fmin(step * QSK_MAX_STEPS, QS_MAX_COORDINATE - step)))
            return;
    track->translation_step = step_code;
    for (int i = 0; i < 3; i++)
        track->base[QSK_TRANSLATION + i] = (int32_t)rint((box.low[i] + box.high[i]) / 2 / step * QSK_BASE_FINENESS);
}

qsk_track qs_qsk_plan_track(const qs_clip_data *clip, uint32_t joint, int32_t rotation_step, int32_t translation_step)
{
    qsk_track track = { 0 };
    memcpy(track.base, qs_clip_key(clip, 0, joint), sizeof track.base);
    if (qsk_step(rotation_step) * QSK_MAX_STEPS >= 1) {
        track.rotation_step = rotation_step;
        centre_rotation(clip, joint, &track);
    }
    centre_translation(clip, joint, translation_step, &track);
    return track;
}

void qs_qsk_project_relative(qs_quat base, qs_quat key, double step, int32_t *values, size_t stride)
{
    double x = -base.x, y = -base.y, z = -base.z, w = base.w;
    double relative[4] = { w * key.x + x * key.w + y * key.z - z * key.y, w * key.y - x * key.z + y * key.w + z * key.x,
                           w * key.z + x * key.y - y * key.x + z * key.w,
                           w * key.w - x * key.x - y * key.y - z * key.z };
    qs_qsk_project(relative, step, values, stride);
}

int32_t qs_qsk_round_channel(double value, int32_t step_code, int32_t base)
{
    if (step_code == 0)
        return (int32_t)(qsk_float_bits((float)value) - (uint32_t)base);
    return (int32_t)rint(value / qsk_step(step_code) - (double)base / QSK_BASE_FINENESS);
}

int32_t qs_qsk_round_keys(const qs_clip_data *clip, uint32_t joint, const qsk_track *track, uint32_t first_frame,
                          uint32_t count, int32_t values[QSK_CHANNELS * QSK_RUN])
{
    memset(values, 0, sizeof *values * QSK_CHANNELS * QSK_RUN);
    qs_quat base = qs_qsk_base_rotation(track->base, track->rotation_step);
    int32_t moving = 0;
    for (uint32_t i = 0; i < count; i++) {
        const qs_transform *key = qs_clip_key(clip, first_frame + i, joint);
        if (track->rotation_step)
            qs_qsk_project_relative(base, key->rotation, qsk_step(track->rotation_step), values + i, QSK_RUN);
        for (int c = track->rotation_step ? QSK_TRANSLATION : QSK_ROTATION; c < QSK_CHANNELS; c++) {
            int32_t step = c < QSK_TRANSLATION ? 0 : c < QSK_SCALE ? track->translation_step : track->scale_step;
            values[c * QSK_RUN + i] = qs_qsk_round_channel(channel_of(key, c), step, track->base[c]);
        }
        for (int c = 0; c < QSK_CHANNELS; c++)
            moving |= (values[c * QSK_RUN + i] != 0) << c;
    }
    return moving;
}
