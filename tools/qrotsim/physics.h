/* The flags that describe the body and the finger's hold on it. */
#ifndef QROTSIM_PHYSICS_H
#define QROTSIM_PHYSICS_H

#include "common/cli.h"
#include "qskin/spinner.h"

enum { DRAG_COUNT = 5 };

/* In the order of QS_DRAG_*, ending with NULL. */
extern const char *const drag_names[];

typedef struct physics_options {
    qs_spinner_opts spinner;
    double omega[3];
    double half_life;
    int outside;
    double fov;
    uint64_t max_speed;
} physics_options;

/* Both fill a physics_options. The second decides where a finger touches the ball. */
extern const cli_group physics_group, hit_test_group;

/* Whether a drag model heeds the flag of that name. */
bool physics_uses(int32_t drag, const char *name);

/* Refuses flags that contradict each other, and completes `spinner` from the rest, but for the hit test and the frame
 * rate. */
bool physics_settle(physics_options *options, const cli_args *args, qs_error *err);

#endif
