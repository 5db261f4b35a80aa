/* Gets a device ready to be timed.
 *
 * A driver draws at once with a general variant of a shader, and compiles a better one on a thread of its own. Until
 * that has ended, frames run other code than later ones, and the thread counts in the process's CPU time. */
#include <glob.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "qskinbench/measure/rounds.h"

enum { MAX_PASSES = 4 };
/* Another thread's time is counted at the scheduler's ticks, which may be 10 ms apart. */
static const struct timespec pause_length = { .tv_nsec = 11000000 };
static const double idle_cpu_time = 2e6;

/* On a busy machine, a compiler's thread of low priority may be ready to run and get no time. */
static bool another_thread_is_ready(void)
{
    glob_t threads;
    size_t ready = 0;
    if (glob("/proc/self/task/*/stat", GLOB_NOSORT, NULL, &threads) != 0)
        return false;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char line[128];
        FILE *file = fopen(threads.gl_pathv[i], "r");
        const char *name_end = file && fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
        ready += name_end && strncmp(name_end, ") R", 3) == 0;
        if (file)
            fclose(file);
    }
    globfree(&threads);
    return ready > 1;
}

static bool is_busy(void)
{
    double before = system_clocks.process();
    nanosleep(&pause_length, NULL);
    return system_clocks.process() - before > idle_cpu_time || another_thread_is_ready();
}

bool warm_up(timed_row *const *rows, size_t count, rounds *how, qs_error *err)
{
    double waited = 0;
    bool was_busy = true;
    /* The better variant may call for a third, so a pass must come that leaves the driver nothing to do. */
    for (int pass = 0; was_busy && pass < MAX_PASSES; pass++) {
        for (size_t i = 0; i < count; i++) {
            announce(how, rows[i]);
            rows[i]->frame(rows[i]);
            if (!rows[i]->succeeded(rows[i], err))
                return false;
        }
        was_busy = false;
        for (double start = system_clocks.wall(); waited < how->patience && is_busy(); start = system_clocks.wall()) {
            was_busy = true;
            waited += (system_clocks.wall() - start) / 1e9;
            announce(how, rows[count - 1]);
        }
    }
    how->unsettled = waited > 0 && waited >= how->patience;
    return true;
}

/* A governor looks at the load every few tens of milliseconds, and may take several looks to move. Nanoseconds: */
static const double ramp_window = 30e6, ramp_steady = 300e6, ramp_longest = 4e9;
static const double ramp_gain = 0.97;

void raise_clocks(timed_row *t, const rounds *how)
{
    double (*now)(void) = clocks_of(t)->wall;
    double start = now(), last_gain = start, best = INFINITY;
    while (now() - last_gain < ramp_steady && now() - start < ramp_longest) {
        double shortest = INFINITY;
        announce(how, t);
        for (double opened = now(), before = opened; before - opened < ramp_window; before = now()) {
            t->frame(t);
            shortest = fmin(shortest, now() - before);
        }
        if (shortest < ramp_gain * best) {
            best = shortest;
            last_gain = now();
        }
    }
}
