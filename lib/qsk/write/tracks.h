/* Rounds a clip's keys, and finds how coarsely each joint's can be rounded. */
#ifndef QS_QSK_WRITE_TRACKS_H
#define QS_QSK_WRITE_TRACKS_H

#include "qsk/format.h"
#include "qsk/write/measure.h"

/* A joint's track with these steps, or exact where they are 0 or too fine. Its `moving` is left for the caller. */
qsk_track qs_qsk_plan_track(const qs_clip_data *clip, uint32_t joint, int32_t rotation_step, int32_t translation_step);

/* The inverse of qs_qsk_expand_keys, for up to QSK_RUN frames. Returns a bit for each channel that is not all 0. */
int32_t qs_qsk_round_keys(const qs_clip_data *clip, uint32_t joint, const qsk_track *track, uint32_t first_frame,
                          uint32_t count, int32_t values[QSK_CHANNELS * QSK_RUN]);

/* Fills a track for each joint of `source_clip`, so that the packed reference stays within `limit` of the source; with
 * exact tracks it must do so already. `packed_clip` and `blame` are not used. */
bool qs_qsk_fit_clip(const qsk_comparison *comparison, qsk_track *tracks, qsk_box *bounds, qs_error *err);

static inline uint32_t qsk_run_length(const qs_clip_data *clip, uint32_t first_frame)
{
    return clip->info.frame_count - first_frame < QSK_RUN ? clip->info.frame_count - first_frame : QSK_RUN;
}

static inline uint32_t qsk_key_count(const qs_clip_data *clip, uint32_t joint)
{
    return clip->tracks[joint] == QS_NO_TRACK ? 1 : clip->info.frame_count;
}

#endif
