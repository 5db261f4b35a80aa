#include "qskinbench/measure/rounds.h"

#include <math.h>
#include <stdlib.h>

#include "qskinbench/results/statistics.h"

enum { ENOUGH_FRAMES = 5, MAX_ROUNDS = 1000, QUICK_FRAMES = 10 };
static const double extra_wait_allowed = 0.1;               /* of the shortest frame */
static const double short_frame = 0.5e6, quick_time = 40e6; /* nanoseconds */

double quick_frame_time(timed_row *t)
{
    double shortest = INFINITY, total = 0;
    t->frame(t);
    for (int i = 0; i < QUICK_FRAMES && total < quick_time; i++) {
        double start = clocks_of(t)->wall();
        t->frame(t);
        double time = clocks_of(t)->wall() - start;
        shortest = fmin(shortest, time);
        total += time;
    }
    return shortest;
}

/* The times that are taken of each frame, in the order of a sample's fields. */
enum { REAL, CPU, SUBMIT, GPU, TIME_COUNT };

typedef struct row_log {
    timed_row *timed;
    double frames[MAX_ROUNDS][TIME_COUNT];
} row_log;

static void time_frame(timed_row *t, double times[TIME_COUNT])
{
    const clocks *c = clocks_of(t);
    double cpu = c->process(), start = c->wall();
    t->frame(t);
    times[REAL] = fmax(c->wall() - start, 1);
    times[CPU] = c->process() - cpu;
    frame_parts parts = t->parts ? t->parts(t) : (frame_parts){ 0 };
    times[SUBMIT] = parts.submit;
    times[GPU] = parts.gpu;
}

/* Time in which the process did not run was lost to other programs, so a frame counts only if it waited about as
 * little as any. That holds only while the process runs all through an undisturbed frame, and its clock can show it.
 * Where a driver sleeps until the GPU is done, the rule would keep just the fastest frames, so all of them count. */
static uint32_t choose_frames(const row_log *log, uint32_t count, const rounds *how, bool counts[MAX_ROUNDS])
{
    double least_wait = INFINITY, shortest = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        least_wait = fmin(least_wait, log->frames[i][REAL] - log->frames[i][CPU]);
        shortest = fmin(shortest, log->frames[i][REAL]);
    }
    double allowed = extra_wait_allowed * shortest;
    bool keeps_all = how->coarse_clock || (how->on_hardware && least_wait > allowed);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        counts[i] = keeps_all || log->frames[i][REAL] - log->frames[i][CPU] <= least_wait + allowed;
        kept += counts[i];
    }
    return kept;
}

static bool have_enough_frames(row_log *const *logs, size_t count, uint32_t played, const rounds *how)
{
    bool counts[MAX_ROUNDS];
    for (size_t i = 0; i < count; i++)
        if (choose_frames(logs[i], played, how, counts) < ENOUGH_FRAMES)
            return false;
    return true;
}

/* Each row's steady median of one of the times, or 0 for a row that does not have that time. */
static void find_medians(const row_log *logs, size_t count, uint32_t played, const rounds *how, int which,
                         double *medians)
{
    double *times = must_allocate(count * played, sizeof *times);
    for (size_t i = 0; i < count; i++) {
        bool counts[MAX_ROUNDS];
        choose_frames(&logs[i], played, how, counts);
        for (uint32_t round = 0; round < played; round++)
            times[i * played + round] = counts[round] ? logs[i].frames[round][which] : 0;
    }
    steady_medians(times, count, played, medians);
    free(times);
}

/* Most frames see no tick of a coarse clock, and a few see a whole one, so only their mean is right. */
static double mean_cpu_time(const row_log *log, uint32_t played)
{
    double sum = 0;
    for (uint32_t round = 0; round < played; round++)
        sum += log->frames[round][CPU];
    return sum / played;
}

static void summarize(const row_log *logs, size_t count, uint32_t played, const rounds *how)
{
    double *medians = must_allocate(TIME_COUNT * count, sizeof *medians);
    for (int which = 0; which < TIME_COUNT; which++)
        find_medians(logs, count, played, how, which, medians + which * count);
    for (size_t i = 0; i < count; i++) {
        bool counts[MAX_ROUNDS];
        row *r = logs[i].timed->row;
        r->samples[how->repetition] =
            (sample){ .real_time = medians[REAL * count + i],
                      .cpu_time = how->coarse_clock ? mean_cpu_time(&logs[i], played) : medians[CPU * count + i],
                      .submit_time = medians[SUBMIT * count + i],
                      .gpu_time = medians[GPU * count + i],
                      .items_per_second = logs[i].timed->items / medians[REAL * count + i] * 1e9,
                      .iterations = choose_frames(&logs[i], played, how, counts),
                      .repetition = how->repetition };
        r->sample_count = how->repetition + 1;
    }
    free(medians);
}

static void shuffle(row_log **order, size_t count, unsigned short state[3])
{
    for (size_t i = count; i > 1; i--) {
        size_t j = (size_t)nrand48(state) % i;
        row_log *moved = order[j];
        order[j] = order[i - 1];
        order[i - 1] = moved;
    }
}

/* Returns the number of rounds, or 0 on failure. */
static uint32_t play_rounds(row_log **order, size_t count, const rounds *how, qs_error *err)
{
    unsigned short state[3] = { (unsigned short)how->seed, (unsigned short)(how->seed >> 16),
                                (unsigned short)how->repetition };
    double (*now)(void) = clocks_of(order[0]->timed)->wall;
    double start = now(), allowed = how->row_seconds * 1e9 * (double)count;
    for (uint32_t round = 0;;) {
        shuffle(order, count, state);
        for (size_t i = 0; i < count; i++) {
            timed_row *t = order[i]->timed;
            announce(how, t);
            /* Refilling the caches after other rows and programs would be much of a short frame. */
            if (!t->row->key.is_gpu && (round == 0 || order[i]->frames[round - 1][REAL] < short_frame))
                t->frame(t);
            time_frame(t, order[i]->frames[round]);
            if (!t->succeeded(t, err))
                return 0;
        }
        round++;
        double spent = now() - start;
        if (round == MAX_ROUNDS ||
            (spent > allowed && (spent > how->extension * allowed || have_enough_frames(order, count, round, how))))
            return round;
    }
}

bool time_in_rounds(timed_row *const *rows, size_t count, rounds *how, qs_error *err)
{
    if (!warm_up(rows, count, how, err))
        return false;
    if (how->on_hardware)
        raise_clocks(rows[0], how);
    row_log *logs = must_allocate(count, sizeof *logs), **order = must_allocate(count, sizeof(row_log *));
    for (size_t i = 0; i < count; i++) {
        logs[i].timed = rows[i];
        order[i] = &logs[i];
    }
    uint32_t played = play_rounds(order, count, how, err);
    if (played > 0)
        summarize(logs, count, played, how);
    free(logs);
    free(order);
    return played > 0;
}
