/* When a clip is measured. Rows are at every frame and half frame. Between the keys of curves the error is a smooth
 * function of small differences, so it can peak only a little above its samples if these are close in angle: each span
 * is cut until no joint turns far in a piece, and every piece is measured in its middle too. */
#include <stdlib.h>

#include "qsk/write/measure.h"

enum { CUBIC_PIECES = 8 };
#define PIECES_PER_CHORD 4 /* so a piece turns by half a radian at most */

static uint32_t pieces_for(const qs_curve *curve, size_t key)
{
    if (curve->interpolation == QS_CURVE_CUBIC)
        return CUBIC_PIECES;
    if (curve->property != QS_CURVE_ROTATION || curve->interpolation == QS_CURVE_STEP)
        return 1;
    const float *q = curve->values + 4 * key;
    double dot = (double)q[0] * q[4] + (double)q[1] * q[5] + (double)q[2] * q[6] + (double)q[3] * q[7];
    return 1 + (uint32_t)(PIECES_PER_CHORD * sqrt(fmax(2 - 2 * fabs(dot), 0)));
}

static bool add(qs_vector *times, double time, double duration, qs_error *err)
{
    double *slot = qs_vector_extend(times, 1, sizeof time, err);
    if (slot)
        *slot = fmin(fmax(time, 0), duration);
    return slot;
}

/* For curves that share their times. A jump is measured on both its sides. */
static bool add_keys(qs_vector *list, const qs_curve *curves, const qs_curve *end, bool cut, double duration,
                     qs_error *err)
{
    const float *times = curves->times;
    for (size_t k = 0; k + 1 < curves->key_count; k++) {
        uint32_t pieces = 1;
        bool jumps = k + 2 < curves->key_count && times[k + 1] == times[k + 2];
        for (const qs_curve *curve = curves; cut && curve < end; curve++) {
            pieces = pieces_for(curve, k) > pieces ? pieces_for(curve, k) : pieces;
            jumps |= curve->interpolation == QS_CURVE_STEP;
        }
        for (uint32_t i = 0; i < pieces; i++)
            if (!add(list, times[k] + ((double)times[k + 1] - times[k]) * i / pieces, duration, err))
                return false;
        if ((jumps && !add(list, nextafterf(times[k + 1], 0), duration, err)) ||
            (k + 2 == curves->key_count && !add(list, times[k + 1], duration, err)))
            return false;
    }
    return true;
}

static bool add_clip(qs_vector *list, const qs_clip_data *clip, bool cut, qs_error *err)
{
    for (uint32_t first = 0, end; first < clip->curve_count; first = end) {
        end = qsk_timeline_end(clip, first);
        if (!add_keys(list, clip->curves + first, clip->curves + end, cut, clip->info.duration, err))
            return false;
    }
    return true;
}

static int earliest_first(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

bool qs_qsk_moments(qsk_moments *moments, const qs_model *model, const qs_clip_data *clip, const qs_clip_data *other,
                    qs_arena *arena, qs_error *err)
{
    *moments =
        (qsk_moments){ clip ? 2 * (uint64_t)clip->info.frame_count - 1 : 1 + (uint64_t)model->info.morph_count, NULL };
    if (!qsk_has_curves(clip))
        return true;
    double duration = clip->info.duration;
    qs_vector list = { .arena = qs_arena_like(arena) };
    bool listed = add(&list, 0, duration, err) && add(&list, duration, duration, err) &&
                  add_clip(&list, clip, true, err) && (!other || add_clip(&list, other, false, err));
    double *times = listed ? qs_arena_alloc(arena, list.count, 2 * sizeof *times, err) : NULL;
    if (times) {
        const double *keys = list.items;
        qsort(list.items, list.count, sizeof *keys, earliest_first);
        *moments = (qsk_moments){ 1, times };
        times[0] = 0;
        for (size_t i = 1; i < list.count; i++) {
            if (keys[i] - keys[i - 1] > 1e-6 * keys[i])
                times[moments->count++] = (keys[i - 1] + keys[i]) / 2;
            if (keys[i] > keys[i - 1])
                times[moments->count++] = keys[i];
        }
    }
    qs_vector_release(&list);
    return times;
}
