/* When a clip is measured. Rows are at every frame and half frame. Between the keys of curves the error is a smooth
 * function of small differences, so it can peak only a little above its samples if these are close in angle: each span
 * is cut until no joint turns far in a piece, and every piece is measured in its middle too.
 *
 * Where each of many joints has times of its own, that would take the square of their number. Those times are then
 * moved onto grids of powers of two, where they coincide. None moves by over 1/32 of its span, so a curve's error at a
 * key is missed by a sixteenth at most. */
#include <stdlib.h>

#include "export/qsk/measure.h"

enum { CUBIC_PIECES = 8, MOST_HALVINGS = 16, GRID_STEPS_A_SPAN = 16, MOST_MOMENTS_A_KEY = 64 };
#define PIECES_PER_CHORD 4    /* so a piece turns by half a radian at most */
#define LEAST_PIECE_DOT 0.969 /* likewise */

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

typedef struct lister {
    qs_vector times;
    double duration;
    bool thin;
    qs_error *err;
} lister;

/* `span` is that of the keys round the time. */
static bool add(lister *l, double time, double span)
{
    double *slot = qs_vector_extend(&l->times, 1, sizeof time, l->err);
    if (l->thin && span > 0) {
        double grid = ldexp(1, ilogb(span / GRID_STEPS_A_SPAN));
        time = rint(time / grid) * grid;
    }
    if (slot)
        *slot = fmin(fmax(time, 0), l->duration);
    return slot;
}

static bool turns_far(const qs_curve *curve, qs_curve_place from, qs_curve_place to)
{
    double a[4], b[4], ab = 0, aa = 0, bb = 0;
    qs_qsk_evaluate(curve, from, false, a);
    qs_qsk_evaluate(curve, to, false, b);
    for (int i = 0; i < 4; i++) {
        ab += a[i] * b[i];
        aa += a[i] * a[i];
        bb += b[i] * b[i];
    }
    return ab <= LEAST_PIECE_DOT * sqrt(aa * bb);
}

/* A cubic rotation whips round where it passes near zero, as between keys of opposite sign, and magnifies its rounding
 * there. So a piece is halved until it turns little. */
static bool add_swings(lister *l, const qs_curve *curve, uint32_t key, float from, float to, int halvings)
{
    double span = (double)curve->times[key + 1] - curve->times[key];
    if (halvings == MOST_HALVINGS || span == 0 ||
        !turns_far(curve, (qs_curve_place){ key, from, (float)span }, (qs_curve_place){ key, to, (float)span }))
        return true;
    float middle = (from + to) / 2;
    return add(l, curve->times[key] + span * middle, span * (to - from) * CUBIC_PIECES) &&
           add_swings(l, curve, key, from, middle, halvings + 1) && add_swings(l, curve, key, middle, to, halvings + 1);
}

/* For curves that share their times. A jump is measured on both its sides. */
static bool add_keys(lister *l, const qs_curve *curves, const qs_curve *end, bool cut)
{
    const float *times = curves->times;
    for (uint32_t k = 0; k + 1 < curves->key_count; k++) {
        uint32_t pieces = 1;
        bool jumps = k + 2 < curves->key_count && times[k + 1] == times[k + 2];
        for (const qs_curve *curve = curves; cut && curve < end; curve++) {
            pieces = pieces_for(curve, k) > pieces ? pieces_for(curve, k) : pieces;
            jumps |= curve->interpolation == QS_CURVE_STEP;
            bool swings = curve->interpolation == QS_CURVE_CUBIC && curve->property == QS_CURVE_ROTATION;
            for (int i = 0; swings && i < CUBIC_PIECES; i++)
                if (!add_swings(l, curve, k, (float)i / CUBIC_PIECES, (float)(i + 1) / CUBIC_PIECES, 0))
                    return false;
        }
        pieces *= l->thin && cut ? 2 : 1;
        double span = (double)times[k + 1] - times[k];
        for (uint32_t i = 0; i <= pieces; i++)
            if (!add(l, i < pieces ? times[k] + span * i / pieces : times[k + 1], span))
                return false;
        if (jumps && !add(l, nextafterf(times[k + 1], 0), span))
            return false;
    }
    return true;
}

static bool add_clip(lister *l, const qs_clip_data *clip, bool cut)
{
    for (uint32_t first = 0, end; first < clip->curve_count; first = end) {
        end = qsk_timeline_end(clip, first);
        if (!add_keys(l, clip->curves + first, clip->curves + end, cut))
            return false;
    }
    return true;
}

static int earliest_first(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool list_times(qsk_moments *moments, const qs_clip_data *clip, const qs_clip_data *other, qs_arena *arena,
                       qs_error *err)
{
    lister l = { { .arena = qs_arena_like(arena) }, clip->info.duration, moments->thinned, err };
    bool listed =
        add(&l, 0, 0) && add(&l, l.duration, 0) && add_clip(&l, clip, true) && (!other || add_clip(&l, other, false));
    double *times = listed ? qs_arena_alloc(arena, l.times.count, 2 * sizeof *times, err) : NULL;
    if (times) {
        const double *keys = l.times.items;
        qsort(l.times.items, l.times.count, sizeof *keys, earliest_first);
        *moments = (qsk_moments){ 1, times, l.thin };
        times[0] = 0;
        for (size_t i = 1; i < l.times.count; i++) {
            if (!l.thin && keys[i] - keys[i - 1] > 1e-6 * keys[i])
                times[moments->count++] = (keys[i - 1] + keys[i]) / 2;
            if (keys[i] > keys[i - 1])
                times[moments->count++] = keys[i];
        }
    }
    qs_vector_release(&l.times);
    return times;
}

bool qs_qsk_moments(qsk_moments *moments, const qs_clip_data *clip, const qs_clip_data *other, qs_arena *arena,
                    qs_error *err)
{
    *moments = (qsk_moments){ .count = clip ? 2 * (uint64_t)clip->info.frame_count - 1 : 1 };
    if (!qsk_has_curves(clip))
        return true;
    uint64_t most_keys = 1;
    for (uint32_t i = 0; i < clip->curve_count; i++)
        most_keys = clip->curves[i].key_count > most_keys ? clip->curves[i].key_count : most_keys;
    if (!list_times(moments, clip, other, arena, err))
        return false;
    moments->thinned = moments->count > MOST_MOMENTS_A_KEY * most_keys;
    return !moments->thinned || list_times(moments, clip, other, arena, err);
}
