#include "qskinbench/measure/clocks.h"

#include <math.h>
#include <time.h>

enum { STEPS_SEEN = 3 };
static const double coarse_step = 100e3; /* nanoseconds */

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double wall_clock(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static double process_clock(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

const clocks system_clocks = { wall_clock, process_clock };

/* It watches the clock, because clock_getres claims a nanosecond even where that is untrue. */
bool process_clock_is_coarse(const clocks *c)
{
    double smallest = INFINITY, last = c->process();
    for (int steps = 0; steps < STEPS_SEEN;) {
        double now = c->process();
        if (now > last) {
            smallest = fmin(smallest, now - last);
            steps++;
        }
        last = now;
    }
    return smallest > coarse_step;
}
