/* The clocks by which frames are timed. A device supplies them, so that a modelled one can have its own. */
#ifndef QSKINBENCH_CLOCKS_H
#define QSKINBENCH_CLOCKS_H

#include <stdbool.h>

/* Both count nanoseconds. */
typedef struct clocks {
    double (*wall)(void);
    double (*process)(void); /* the time that all the process's threads have run for */
} clocks;

extern const clocks system_clocks;

/* Whether the process's clock moves in steps too large to time a frame, as under gVisor, where it ticks every 10 ms. */
bool process_clock_is_coarse(const clocks *c);

#endif
