#include "qrotsim/fit/inspect.h"

#include "common/allocate.h"
#include "qrotsim/fit/residuals.h"

enum { REACH = 4, WINDOW = 2 * REACH + 1, ROWS_FOR_EACH_STRAY = 10 };
static const double GROSS_STRAY = 5 / DEGREES, FINE_STRAY = 0.2 / DEGREES;
static const double SAME_FRAME = 5e-4;     /* seconds, within which two rows are of one frame */
static const double STRAY_STEPS = 4;       /* usual steps, past which a row is a stray */
static const double LEVEL = 2 / DEGREES;   /* a mean roll that is only noise */
static const double OFF_AXIS = 0.1;        /* the share of the turning that still counts as about one axis */
static const double STRETCH_SECONDS = 0.1; /* over which turning is summed, so that noise does not pass for it */

/* Approximates the angle between two orientations. It is accurate for small angles, and cheaper than the exact one. */
static double chord(rotation a, rotation b)
{
    rotation turn = rotation_between(a, b);
    return 2 * vector_length((vector){ turn.x, turn.y, turn.z });
}

/* A Hampel filter, with the medoid of the window in place of its median. In steady motion that is the middle row. */
static bool is_stray(const rotation window[WINDOW], size_t row, double least)
{
    double steps[WINDOW - 1], longest = 0, lowest = INFINITY;
    for (size_t i = 0; i + 1 < WINDOW; i++)
        longest = fmax(longest, steps[i] = chord(window[i], window[i + 1]));
    if (longest <= least)
        return false;
    size_t medoid = row;
    for (size_t i = 0; i < WINDOW; i++) {
        double sum = 0;
        for (size_t j = 0; j < WINDOW; j++)
            sum += chord(window[i], window[j]);
        medoid = sum < lowest ? i : medoid;
        lowest = fmin(lowest, sum);
    }
    qsort(steps, WINDOW - 1, sizeof *steps, compare_numbers);
    /* Near an end of the log, a body that starts or stops is rightly far from the medoid. */
    double off_middle = fabs((double)row - REACH);
    return chord(window[row], window[medoid]) > least + (STRAY_STEPS + off_middle * off_middle) * steps[REACH - 1];
}

/* `values` has one for each row. Returns how many went. */
static size_t drop_jumps(stored_log *log, const rotation *values, double least)
{
    bool *strays = log->count >= WINDOW ? allocate_zeroed(log->count, sizeof *strays, NULL) : NULL;
    size_t count = 0;
    for (size_t i = 0; strays && i < log->count; i++) {
        size_t first = i < REACH ? 0 : i + REACH < log->count ? i - REACH : log->count - WINDOW;
        count += strays[i] = is_stray(values + first, i - first, least);
    }
    count = count * ROWS_FOR_EACH_STRAY > log->count ? 0 : count;
    size_t kept = 0;
    for (size_t i = 0; count && i < log->count; i++) {
        if (!strays[i])
            log->rows[kept++] = log->rows[i];
    }
    log->count -= count;
    free(strays);
    return count;
}

bool drop_stray_rows(stored_log *log, const scenario *by, double offset, size_t *count, qs_error *err)
{
    matcher match;
    bool ok = matcher_open(&match, log, by, err);
    if (ok && isfinite(by ? matcher_compare(&match, by, offset, BY_ORIENTATION, NULL) : matcher_spread(&match)))
        *count += drop_jumps(log, match.starts, by ? FINE_STRAY : GROSS_STRAY);
    matcher_close(&match);
    return ok;
}

/* An app drops some frames, logs some twice, and rounds its times. So this is the mean of the steps near the median. */
bool find_log_rate(const stored_log *log, double *rate, qs_error *err)
{
    const double near_share = 0.3, drift_in_frames = 0.1;
    size_t count = 0, near = 0;
    double *steps = allocate_zeroed(log->count, sizeof *steps, err), sum = 0;
    if (!steps)
        return false;
    for (const log_row *from = log->rows, *row = from + 1; row < log->rows + log->count; row++) {
        if (row->time - from->time < SAME_FRAME)
            continue;
        steps[count++] = row->time - from->time;
        from = row;
    }
    qsort(steps, count, sizeof *steps, compare_numbers);
    for (size_t i = 0; i < count; i++) {
        bool counts = fabs(steps[i] - steps[count / 2]) <= near_share * steps[count / 2];
        sum += counts ? steps[i] : 0;
        near += counts;
    }
    free(steps);
    double found = fmin(fmax((double)near / fmax(sum, SAME_FRAME), 1), 1000);
    double duration = log->rows[log->count - 1].time - log->rows[0].time;
    bool is_whole =
        fabs(found - round(found)) * duration < drift_in_frames || !isnan(log_frame_time(log, round(found)));
    *rate = is_whole ? round(found) : found;
    return true;
}

static vector turn_into(const log_row *row)
{
    return rotation_vector(rotation_between(row[-1].orientation, row->orientation));
}

static double pitch_of(rotation q)
{
    vector up = rotation_apply(q, (vector){ 0, 1, 0 });
    return atan2(up.z, up.y);
}

/* A body with a turn of its own hides the table's pitch. But the yaw's axis leans by it, so this finds the line along
 * which the turns lie, once the change of pitch is taken out of each. */
static double hidden_pitch(const stored_log *log)
{
    double change = 0, doubled_sin = 0, doubled_cos = 0;
    for (const log_row *row = log->rows + 1; row < log->rows + log->count; row++) {
        vector turn = turn_into(row);
        vector axis = rotation_apply(rotation_of_angles(0, -(change + turn.x / 2)), turn);
        doubled_sin += 2 * axis.y * axis.z;
        doubled_cos += axis.y * axis.y - axis.z * axis.z;
        change += turn.x;
    }
    return atan2(doubled_sin, doubled_cos) / 2;
}

static double yaw_of(rotation q, double pitch)
{
    rotation level = rotation_product(rotation_of_angles(0, -pitch), q);
    return 2 * atan2(level.y, level.w);
}

void find_log_angles(const stored_log *log, start_orientation *start, double yaw[2], double pitch[2])
{
    double roll = 0;
    for (const log_row *row = log->rows; row < log->rows + log->count; row++)
        roll += fabs(rotation_apply(row->orientation, (vector){ 0, 1, 0 }).x) / (double)log->count;
    rotation first = log->rows->orientation;
    double now_pitch = roll < LEVEL ? pitch_of(first) : hidden_pitch(log);
    double now_yaw = remainder(yaw_of(first, now_pitch), 2 * M_PI);
    *start = (start_orientation){ now_yaw, now_pitch, { 0, 0, 0, 1 } };
    rotation to_table = rotation_product(rotation_inverse(first), rotation_of_angles(now_yaw, now_pitch));
    yaw[0] = yaw[1] = now_yaw;
    pitch[0] = pitch[1] = now_pitch;
    for (const log_row *row = log->rows; row < log->rows + log->count; row++) {
        rotation q = rotation_product(row->orientation, to_table);
        now_pitch += remainder(pitch_of(q) - now_pitch, 2 * M_PI);
        now_yaw += remainder(yaw_of(q, now_pitch) - now_yaw, 2 * M_PI);
        yaw[0] = fmin(yaw[0], now_yaw);
        yaw[1] = fmax(yaw[1], now_yaw);
        pitch[0] = fmin(pitch[0], now_pitch);
        pitch[1] = fmax(pitch[1], now_pitch);
    }
}

/* The sum of the outer products of some vectors, by rows. */
typedef struct scatter {
    vector x, y, z;
} scatter;

static void scatter_add(scatter *self, vector v)
{
    *self = (scatter){ vector_add(self->x, v.x, v), vector_add(self->y, v.y, v), vector_add(self->z, v.z, v) };
}

/* With one large eigenvalue, the trace squared less the squared norm is about twice its product with the others. */
static bool is_along_one_line(const scatter *self)
{
    double trace = self->x.x + self->y.y + self->z.z;
    double norm = vector_dot(self->x, self->x) + vector_dot(self->y, self->y) + vector_dot(self->z, self->z);
    return trace > 0 && trace * trace - norm < 2 * OFF_AXIS * OFF_AXIS * trace * trace;
}

bool has_one_axis(const stored_log *log, const recording *trace)
{
    scatter turns = { 0 }, moves = { 0 };
    vector sum = { 0, 0, 0 };
    for (const log_row *from = log->rows, *row = from + 1; row < log->rows + log->count; row++) {
        sum = vector_add(sum, 1, turn_into(row));
        if (row->time - from->time < STRETCH_SECONDS && row + 1 < log->rows + log->count)
            continue;
        scatter_add(&turns, sum);
        sum = (vector){ 0, 0, 0 };
        from = row;
    }
    for (const qs_stroke *stroke = trace->strokes; stroke < trace->strokes + trace->stroke_count; stroke++) {
        for (const qs_trace_sample *from = stroke->samples, *at = from; at <= stroke_release(stroke); at++) {
            if (at->time - from->time < STRETCH_SECONDS && at < stroke_release(stroke))
                continue;
            scatter_add(&moves, (vector){ at->x - from->x, at->y - from->y, 0 });
            from = at;
        }
    }
    return is_along_one_line(&turns) || is_along_one_line(&moves);
}
