/* A clip's curves, dealt into bands of eight that are sampled side by side.
 *
 * Most curves share their times, and then one search serves every band. Where they do not, a band has a table with a
 * row for each time at which any of its curves has a key. The row names each curve's key, so one search still serves
 * eight curves, and the tables grow only as the keys do. */
#ifndef QS_RUNTIME_MODEL_POSE_CURVE_BANDS_H
#define QS_RUNTIME_MODEL_POSE_CURVE_BANDS_H

#include "runtime/model/clip.h"

enum { QS_BAND = 8 };

/* Curves of one property and one interpolation. Spare lanes repeat the last. */
typedef struct qs_curve_band {
    const float *timeline;           /* the curves' own times, or those of the table's rows after the first */
    const uint16_t (*keys)[QS_BAND]; /* the table, or NULL; its first row is for the time before any key */
    uint32_t time_count;
    uint8_t count, property, interpolation, key_floats;
    uint32_t targets[QS_BAND];
    const float *values[QS_BAND], *times[QS_BAND];
} qs_curve_band;

typedef struct qs_curve_plan {
    /* The rest pose with the still curves folded in, as the model has it: with one scale, and with whole scales. The
     * locals are NULL where there are too few such curves to be worth a pose. */
    qs_pose folded, folded_whole;
    const qs_curve **singles; /* still curves and morphs, which are in no band */
    uint32_t single_count, band_count;
    qs_curve_band bands[];
} qs_curve_plan;

/* Sets the `plan` of a clip that has curves. */
bool qs_plan_curves(qs_loader *loader, const qs_model *model, qs_clip_data *clip);

#endif
