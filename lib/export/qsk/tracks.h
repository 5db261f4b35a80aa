/* Rounds a clip's keys, and finds how coarsely each joint's can be rounded. */
#ifndef QS_EXPORT_QSK_TRACKS_H
#define QS_EXPORT_QSK_TRACKS_H

#include "export/qsk/measure.h"
#include "runtime/qsk/format.h"

/* A joint's track with these steps, or exact where they are 0 or too fine. Its `moving` is left for the caller. */
qsk_track qs_qsk_plan_track(const qs_clip_data *clip, uint32_t joint, int32_t rotation_step, int32_t translation_step);

/* The inverse of qs_qsk_expand_keys, for up to QSK_RUN frames. Returns a bit for each channel that is not all 0. */
int32_t qs_qsk_round_keys(const qs_clip_data *clip, uint32_t joint, const qsk_track *track, uint32_t first_frame,
                          uint32_t count, int32_t values[QSK_CHANNELS * QSK_RUN]);

enum { QSK_LEFT_OUT = -1 }; /* the target of a curve that stays at rest */

/* Rounds a curve with this step, or keeps it exact where that is 0 or too fine. It fills all of `head` but the
 * timeline, `columns` as qs_qsk_expand_curve takes them, and `values` with what a reader will get, laid out as the
 * curve's own. */
void qs_qsk_round_curve(const qs_model *model, const qs_curve *curve, int32_t step, qsk_curve *head, int32_t *columns,
                        float *values);

/* The stereographic projection of whichever of q and -q is nearer the identity, in steps. */
void qs_qsk_project(const double q[4], double step, int32_t *values, size_t stride);
/* Projects the rotation that follows `base` to give `key`. */
void qs_qsk_project_relative(qs_quat base, qs_quat key, double step, int32_t *values, size_t stride);
/* The inverse of expanding one channel. */
int32_t qs_qsk_round_channel(double value, int32_t step_code, int32_t base);

static inline int32_t qsk_step_code(double step)
{
    return (int32_t)(qsk_float_bits((float)fmin(step, QS_MAX_COORDINATE)) >> QSK_STEP_SHIFT);
}

/* A clip as it is to be written: tracks for evenly spaced keyframes, or heads and columns for curves. */
typedef struct qsk_rounded_clip {
    qsk_track *tracks;
    qsk_curve *heads;
    int32_t **columns;
    qsk_box bounds;
} qsk_rounded_clip;

/* Rounds `source_clip` so that the packed reference stays within `limit` of the source; with exact keys it must do so
 * already. `packed_clip` and `grades` are not used, and the bounds are left to the caller. */
bool qs_qsk_fit_clip(const qsk_comparison *comparison, qsk_rounded_clip *rounded, qs_arena *arena, qs_error *err);

static inline uint32_t qsk_run_length(const qs_clip_data *clip, uint32_t first_frame)
{
    return clip->info.frame_count - first_frame < QSK_RUN ? clip->info.frame_count - first_frame : QSK_RUN;
}

static inline uint32_t qsk_key_count(const qs_clip_data *clip, uint32_t joint)
{
    return clip->tracks[joint] == QS_NO_TRACK ? 1 : clip->info.frame_count;
}

#endif
