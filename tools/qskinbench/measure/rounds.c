#include "qskinbench/measure/rounds.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "qskinbench/results/statistics.h"

enum { ENOUGH_FRAMES = 5, TIMER_FRAMES = 3, MAX_ROUNDS = 1000 };
static const double timer_agreement = 0.25, least_timer_share = 0.1, extra_wait_allowed = 0.1;
static const double short_frame = 0.5e6; /* nanoseconds */

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

double wall_clock(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double process_clock(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double quick_frame_time(timed_row *t)
{
    double shortest = INFINITY, total = 0;
    t->frame(t);
    for (int i = 0; i < 10 && total < 40e6; i++) {
        double start = wall_clock();
        t->frame(t);
        double time = wall_clock() - start;
        shortest = fmin(shortest, time);
        total += time;
    }
    return shortest;
}

typedef struct frame_time {
    double real, cpu;
} frame_time;

typedef struct row_log {
    timed_row *timed;
    frame_time frames[MAX_ROUNDS];
    bool timer_sees_work;
} row_log;

static frame_time time_frame(timed_row *t)
{
    double cpu = process_clock(), start = wall_clock();
    t->frame(t);
    double real = wall_clock() - start;
    cpu = process_clock() - cpu;
    return (frame_time){ fmax(real, 1), cpu };
}

/* A last frame before the rounds fills the caches, and shows whether the GPU's timer is worth reading. */
static bool try_timer(row_log *log, qs_error *err)
{
    timed_row *t = log->timed;
    if (t->frame_on_gpu_timer) {
        double start = wall_clock(), on_gpu = t->frame_on_gpu_timer(t);
        log->timer_sees_work = on_gpu >= least_timer_share * (wall_clock() - start);
    } else {
        t->frame(t);
    }
    return t->succeeded(t, err);
}

/* Time in which the process did not run was spent waiting: for the GPU, which is the same in every frame, or for other
 * programs, which is not. So a frame counts only if it waited about as little as any. Gives each frame's two times, or
 * 0 for one that does not count, and returns how many do. */
static uint32_t undisturbed_frames(const row_log *log, uint32_t count, double *real, double *cpu)
{
    double least_wait = INFINITY, shortest = INFINITY;
    FOR_ITEMS (const frame_time, frame, log->frames, count) {
        least_wait = fmin(least_wait, frame->real - frame->cpu);
        shortest = fmin(shortest, frame->real);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const frame_time *frame = &log->frames[i];
        bool counts = frame->real - frame->cpu <= least_wait + extra_wait_allowed * shortest;
        real[i] = counts ? frame->real : 0;
        cpu[i] = counts ? fmax(frame->cpu, 1) : 0;
        kept += counts;
    }
    return kept;
}

static bool have_enough_frames(row_log *const *logs, size_t count, uint32_t played)
{
    double real[MAX_ROUNDS], cpu[MAX_ROUNDS];
    for (size_t i = 0; i < count; i++)
        if (undisturbed_frames(logs[i], played, real, cpu) < ENOUGH_FRAMES)
            return false;
    return true;
}

static void summarize(const row_log *logs, size_t count, uint32_t played, uint32_t repetition)
{
    double *real = must_allocate(2 * count * (played + 1), sizeof *real), *cpu = real + count * played;
    double *real_medians = cpu + count * played, *cpu_medians = real_medians + count;
    for (size_t i = 0; i < count; i++)
        logs[i].timed->row->samples[repetition] =
            (sample){ .iterations = undisturbed_frames(&logs[i], played, real + i * played, cpu + i * played),
                      .repetition = repetition };
    steady_medians(real, count, played, real_medians);
    steady_medians(cpu, count, played, cpu_medians);
    for (size_t i = 0; i < count; i++) {
        sample *s = &logs[i].timed->row->samples[repetition];
        s->real_time = real_medians[i];
        s->cpu_time = cpu_medians[i];
        s->items_per_second = logs[i].timed->items / s->real_time * 1e9;
    }
    free(real);
}

/* After the rounds, so that the queries cost them nothing, and the GPU's clocks have risen. */
static bool read_timer(timed_row *t, sample *s, qs_error *err)
{
    double times[TIMER_FRAMES];
    for (int i = 0; i < TIMER_FRAMES; i++)
        times[i] = t->frame_on_gpu_timer(t);
    double on_gpu = median(times, TIMER_FRAMES);
    s->gpu_time = fabs(on_gpu / s->real_time - 1) <= timer_agreement ? on_gpu : 0;
    return t->succeeded(t, err);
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
    shuffle(order, count, state);
    for (size_t i = 0; i < count; i++) {
        announce(how, order[i]->timed);
        if (!try_timer(order[i], err))
            return 0;
    }
    double start = wall_clock(), allowed = how->row_seconds * 1e9 * (double)count;
    for (uint32_t round = 0;;) {
        shuffle(order, count, state);
        for (size_t i = 0; i < count; i++) {
            timed_row *t = order[i]->timed;
            announce(how, t);
            /* Refilling the caches after other rows and programs would be much of a short frame. */
            if (!t->row->key.is_gpu && (round == 0 || order[i]->frames[round - 1].cpu < short_frame))
                t->frame(t);
            order[i]->frames[round] = time_frame(t);
            if (!t->succeeded(t, err))
                return 0;
        }
        round++;
        double spent = wall_clock() - start;
        if (round == MAX_ROUNDS ||
            (spent > allowed && (spent > how->extension * allowed || have_enough_frames(order, count, round))))
            return round;
    }
}

bool time_in_rounds(timed_row *const *rows, size_t count, rounds *how, qs_error *err)
{
    if (!warm_up(rows, count, how, err))
        return false;
    row_log *logs = must_allocate(count, sizeof *logs), **order = must_allocate(count, sizeof(row_log *));
    for (size_t i = 0; i < count; i++) {
        logs[i].timed = rows[i];
        order[i] = &logs[i];
    }
    uint32_t played = play_rounds(order, count, how, err);
    bool done = played > 0;
    if (done)
        summarize(logs, count, played, how->repetition);
    for (size_t i = 0; done && i < count; i++) {
        sample *s = &rows[i]->row->samples[how->repetition];
        announce(how, rows[i]);
        done = !logs[i].timer_sees_work || read_timer(rows[i], s, err);
    }
    for (size_t i = 0; done && i < count; i++)
        rows[i]->row->sample_count = how->repetition + 1;
    free(logs);
    free(order);
    return done;
}
