/* A driver draws at once with a general variant of a shader, and compiles a better one on a thread of its own. Until
 * that has ended, frames run other code than later ones, and the thread counts in the process's CPU time. */
#include <glob.h>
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
    double before = process_clock();
    nanosleep(&pause_length, NULL);
    return process_clock() - before > idle_cpu_time || another_thread_is_ready();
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
        for (double start = wall_clock(); waited < how->patience && is_busy(); start = wall_clock()) {
            was_busy = true;
            waited += (wall_clock() - start) / 1e9;
            announce(how, rows[count - 1]);
        }
    }
    how->unsettled = waited > 0 && waited >= how->patience;
    return true;
}
