#include "qrotsim/fit/residuals.h"

#include "common/allocate.h"

static const double TURN_SECONDS = 0.1, FEWEST_TURNS = 20, SHIFT_STEP = 0.01;

bool matcher_open(matcher *self, const stored_log *log, const scenario *scene, qs_error *err)
{
    *self =
        (matcher){ .log = log,
                   .log_path = allocate_zeroed(log->count, sizeof(vector), err),
                   .path = allocate_zeroed(log->count, sizeof(vector), err),
                   .frame_time = scene && physics_is_control(&scene->physics) ? log_frame_time(log, scene->fps) : NAN,
                   .variances = allocate_zeroed(log->count, sizeof(double), err),
                   .starts = allocate_zeroed(log->count, sizeof(rotation), err) };
    if (!self->log_path || !self->path || !self->variances || !self->starts)
        return false;
    for (size_t i = 1; i < log->count; i++) {
        rotation turn = rotation_between(log->rows[i - 1].orientation, log->rows[i].orientation);
        self->log_path[i] = vector_add(self->log_path[i - 1], 1, rotation_vector(turn));
    }
    return true;
}

void matcher_close(matcher *self)
{
    free(self->log_path);
    free(self->path);
    free(self->variances);
    free(self->starts);
}

/* Turns are made in the world, so a sphere that starts at s is later at q s, where q starts at the identity. */
static bool play_at_rows(matcher *self, const scenario *scene, double offset, residual_kind kind)
{
    playback play;
    qs_error unused;
    scenario timed = *scene;
    bool framewise = log_set_frames(&timed, self->frame_time - offset), ok = playback_open(&play, &timed, &unused);
    rotation before = { 0, 0, 0, 1 };
    for (size_t i = 0; ok && i < self->log->count; i++) {
        const log_row *row = &self->log->rows[i];
        double time = framewise ? scenario_nearest_frame(&timed, row->time - offset) : row->time - offset;
        const qs_spin_state *state = playback_at(&play, fmax(time, 0), &unused);
        ok = state != NULL;
        rotation now = ok ? rotation_of(state->orientation) : before;
        if (kind == BY_ORIENTATION)
            self->starts[i] = rotation_product(rotation_inverse(now), row->orientation);
        else if (i > 0)
            self->path[i] = vector_add(self->path[i - 1], 1, rotation_vector(rotation_between(before, now)));
        before = now;
    }
    playback_close(&play);
    return ok;
}

/* The mean of the starts is their sum, once each has the sign that is nearer to it. */
static double scatter_of_starts(matcher *self, vector *residuals)
{
    size_t count = self->log->count;
    rotation mean = self->starts[0];
    for (int round = 0; round < 3; round++) {
        double sum[4] = { 0 };
        for (const rotation *q = self->starts; q < self->starts + count; q++) {
            double sign = q->x * mean.x + q->y * mean.y + q->z * mean.z + q->w * mean.w < 0 ? -1 : 1;
            sum[0] += sign * q->x;
            sum[1] += sign * q->y;
            sum[2] += sign * q->z;
            sum[3] += sign * q->w;
        }
        mean = rotation_of(sum);
    }
    self->mean_start = mean;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        vector residual = rotation_vector(rotation_between(mean, self->starts[i]));
        squares += vector_dot(residual, residual);
        if (residuals)
            residuals[i] = residual;
    }
    return squares / (double)count;
}

/* Interpolates the log's path at `time`. The cursor is a row at or before that time, and is moved on. */
static vector log_path_at(const matcher *self, double time, size_t *cursor)
{
    const log_row *rows = self->log->rows;
    size_t i = *cursor, last = self->log->count - 1;
    while (i < last && rows[i + 1].time <= time)
        i++;
    *cursor = i;
    if (i == last || time <= rows[i].time)
        return self->log_path[i];
    double share = (time - rows[i].time) / (rows[i + 1].time - rows[i].time);
    return vector_add(self->log_path[i], share, vector_add(self->log_path[i + 1], -1, self->log_path[i]));
}

/* Each stretch leaves its residual at its last row, and 0 at the others. `residuals` may be NULL. */
static double compare_turns(const matcher *self, double shift, vector *residuals)
{
    const log_row *rows = self->log->rows;
    size_t count = self->log->count, cursor = 0;
    double squares = 0, from = rows[0].time, stretch = fmin(TURN_SECONDS, (rows[count - 1].time - from) / FEWEST_TURNS);
    vector gap = log_path_at(self, from + shift, &cursor);
    for (size_t i = 0; i < count; i++) {
        vector residual = { 0, 0, 0 };
        if (rows[i].time - from >= stretch || i + 1 == count) {
            vector logged = shift == 0 ? self->log_path[i] : log_path_at(self, rows[i].time + shift, &cursor);
            vector next_gap = vector_add(logged, -1, self->path[i]);
            residual = vector_add(next_gap, -1, gap);
            squares += vector_dot(residual, residual);
            gap = next_gap;
            from = rows[i].time;
        }
        if (residuals)
            residuals[i] = residual;
    }
    return squares / (double)count;
}

double matcher_compare(matcher *self, const scenario *scene, double offset, residual_kind kind, vector *residuals)
{
    if (!play_at_rows(self, scene, offset, kind))
        return INFINITY;
    return kind == BY_TURNS ? compare_turns(self, 0, residuals) : scatter_of_starts(self, residuals);
}

double matcher_best_shift(const matcher *self, double least, double most)
{
    double best = 0, lowest = compare_turns(self, 0, NULL);
    for (long step = lrint(ceil(least / SHIFT_STEP)); (double)step * SHIFT_STEP <= most; step++) {
        double shift = (double)step * SHIFT_STEP, cost = compare_turns(self, shift, NULL);
        best = cost < lowest ? shift : best;
        lowest = fmin(lowest, cost);
    }
    return best;
}

double matcher_spread(matcher *self)
{
    for (size_t i = 0; i < self->log->count; i++)
        self->starts[i] = self->log->rows[i].orientation;
    return sqrt(scatter_of_starts(self, NULL));
}

/* Whether every row comes a whole number of equal steps after the one before, to the microsecond or so. */
static bool has_exact_clock(const stored_log *log)
{
    const double rounding = 1e-5;
    double step = log->rows[1].time - log->rows[0].time;
    for (size_t i = 2; i < log->count; i++) {
        double gap = log->rows[i].time - log->rows[i - 1].time;
        if (!(fabs(remainder(gap, step)) < rounding && gap < 10 * step))
            return false;
    }
    return fabs(remainder(step, 1e-3)) > rounding; /* Whole milliseconds may well have been rounded. */
}

/* A wrong law leaves a smooth residual, which second differences cancel, while those of noise have six times its
 * variance. A body at rest repeats one rounding error, so only the rows in which it moves count. Noise in the values is
 * in every row, so the median finds it, and passes over the kinks of a wrong law. Only uneven or rounded times add a
 * noise that is greatest in a few fast rows, which takes the mean. */
double matcher_noise(matcher *self, const vector *residuals)
{
    const double mean_over_median = 1.268; /* of a sum of three squared normal values */
    double sum = 0;
    size_t count = 0, rows = self->log->count;
    for (size_t i = 1; i + 1 < rows; i++) {
        vector step = vector_add(self->log_path[i + 1], -1, self->log_path[i - 1]);
        vector bend = vector_add(vector_add(residuals[i - 1], -2, residuals[i]), 1, residuals[i + 1]);
        if (vector_dot(step, step) > 0)
            sum += self->variances[count++] = vector_dot(bend, bend) / 6;
    }
    if (!count)
        return 0;
    qsort(self->variances, count, sizeof *self->variances, compare_numbers);
    return sqrt(
        fmax(mean_over_median * self->variances[count / 2], has_exact_clock(self->log) ? 0 : sum / (double)rows));
}
