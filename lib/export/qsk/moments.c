/* The moments at which a clip is measured. Evenly spaced keyframes are measured at every frame and half frame.
 *
 * Between the keys of curves the error is a smooth function of small differences, so it can peak only a little above
 * its samples if these are close in angle: each span is cut until no joint turns far in a piece, and every piece is
 * measured in its middle too.
 *
 * Where each of many joints has times of its own, that would take the square of their number. Those times are then
 * moved onto grids of powers of two, where they coincide. None moves by over 1/32 of its span, so a curve's error at a
 * key is missed by a sixteenth at most. Short spans need fine grids, of which more joints would fill more. So a time
 * that is not on the grid of a usual span is measured only under the joints that need it. */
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

typedef struct entry {
    double time, gap;
    int32_t joint; /* to which it is local, or -1 */
} entry;

typedef struct lister {
    qs_vector entries;
    double duration, usual_grid;
    int32_t joint; /* that the curves in hand all move, or -1 */
    bool thin;
    qs_error *err;
} lister;

static double grid_for(double span)
{
    return ldexp(1, ilogb(span / GRID_STEPS_A_SPAN));
}

/* `span` is that of the keys round the time. */
static bool add(lister *l, double time, double span)
{
    entry *slot = qs_vector_extend(&l->entries, 1, sizeof *slot, l->err);
    bool local = false;
    if (l->thin && span > 0) {
        time = rint(time / grid_for(span)) * grid_for(span);
        local = time != rint(time / l->usual_grid) * l->usual_grid && time > 0 && time < l->duration;
    }
    if (slot)
        *slot = (entry){ fmin(fmax(time, 0), l->duration), span / 2, local ? l->joint : -1 };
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
        l->joint = (int32_t)clip->curves[first].target;
        for (const qs_curve *curve = clip->curves + first; curve < clip->curves + end; curve++)
            l->joint = curve->property == QS_CURVE_MORPH || curve->target != clip->curves[first].target ? -1 : l->joint;
        if (!add_keys(l, clip->curves + first, clip->curves + end, cut))
            return false;
    }
    return true;
}

/* Among equal times, one for the whole model comes first. */
static int earliest_first(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : (a->joint > b->joint) - (a->joint < b->joint);
}

static bool merge_entries(qsk_moments *moments, const entry *entries, size_t count, qs_arena *arena, qs_error *err)
{
    bool thin = moments->thinned;
    double *times = qs_arena_alloc(arena, count, (thin ? 1 : 2) * sizeof *times, err);
    qsk_local_moment *locals = thin && times ? qs_arena_alloc(arena, count, sizeof *locals, err) : NULL;
    uint32_t *joints = locals ? qs_arena_alloc(arena, count, sizeof *joints, err) : NULL;
    if (!times || (thin && !joints))
        return false;
    *moments = (qsk_moments){ 0, times, thin, locals };
    for (const entry *e = entries; e < entries + count; e++) {
        bool is_new = e == entries || e->time > e[-1].time;
        if (!thin && e > entries && e->time - e[-1].time > 1e-6 * e->time)
            times[moments->count++] = (e[-1].time + e->time) / 2;
        if (is_new && thin)
            locals[moments->count] = (qsk_local_moment){ joints, 0, 0 };
        if (is_new)
            times[moments->count++] = e->time;
        if (thin && e->joint >= 0 && (is_new || qsk_is_local(moments, moments->count - 1))) {
            qsk_local_moment *local = &locals[moments->count - 1];
            *joints++ = (uint32_t)e->joint;
            local->joint_count++;
            local->gap = fmax(local->gap, e->gap);
        }
    }
    return true;
}

static bool list_times(qsk_moments *moments, const qs_clip_data *clip, const qs_clip_data *other, uint64_t most_keys,
                       qs_arena *arena, qs_error *err)
{
    double duration = clip->info.duration;
    lister l = { { .arena = qs_arena_like(arena) },
                 duration,
                 duration > 0 ? grid_for(duration / (double)most_keys) : 1,
                 -1,
                 moments->thinned,
                 err };
    bool listed =
        add(&l, 0, 0) && add(&l, duration, 0) && add_clip(&l, clip, true) && (!other || add_clip(&l, other, false));
    if (listed)
        qsort(l.entries.items, l.entries.count, sizeof(entry), earliest_first);
    listed = listed && merge_entries(moments, l.entries.items, l.entries.count, arena, err);
    qs_vector_release(&l.entries);
    return listed;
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
    if (!list_times(moments, clip, other, most_keys, arena, err))
        return false;
    moments->thinned = moments->count > MOST_MOMENTS_A_KEY * most_keys;
    return !moments->thinned || list_times(moments, clip, other, most_keys, arena, err);
}

bool qs_qsk_scope_room(qsk_scope *scope, const qsk_skins *skins, qs_arena *arena, qs_error *err)
{
    scope->groups =
        qs_arena_alloc(arena, (size_t)skins->group_count + skins->source->model->info.joint_count, sizeof(bool), err);
    scope->joints = scope->groups ? scope->groups + skins->group_count : NULL;
    return scope->groups != NULL;
}

void qs_qsk_find_scope(const qsk_scope *scope, const qsk_skins *skins, const qsk_local_moment *moment)
{
    const qs_model *model = skins->source->model;
    bool *joints = scope->joints;
    memset(joints, 0, model->info.joint_count * sizeof *joints);
    for (uint32_t i = 0; i < moment->joint_count; i++)
        joints[moment->joints[i]] = true;
    for (uint32_t j = 0; j < model->info.joint_count; j++)
        joints[j] |= model->parents[j] >= 0 && joints[model->parents[j]];
    for (uint32_t g = 0; g < skins->group_count; g++) {
        scope->groups[g] = false;
        for (uint32_t i = 0; i < skins->groups[g].joint_count; i++)
            scope->groups[g] |= joints[skins->groups[g].joints[i]];
    }
    for (uint32_t g = 0; g < skins->group_count; g++)
        for (uint32_t i = 0; scope->groups[g] && i < skins->groups[g].joint_count; i++)
            joints[skins->groups[g].joints[i]] = true;
    for (uint32_t j = model->info.joint_count; j-- > 0;)
        if (joints[j] && model->parents[j] >= 0)
            joints[model->parents[j]] = true;
}
