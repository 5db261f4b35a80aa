/* The flags that describe the body and the finger's hold on it. */
#ifndef QROTSIM_PHYSICS_H
#define QROTSIM_PHYSICS_H

#include "common/cli.h"
#include "qrotsim/rotation.h"
#include "qskin/spinner.h"

enum { DRAG_COUNT = 7 };

/* In the order of QS_DRAG_*, ending with NULL. */
extern const char *const drag_names[];

/* Rx(pitch) Ry(yaw) base. */
typedef struct start_orientation {
    double yaw, pitch;
    rotation base;
} start_orientation;

static inline rotation start_rotation(const start_orientation *start)
{
    return rotation_product(rotation_of_angles(start->yaw, start->pitch), start->base);
}

typedef struct physics_options {
    qs_spinner_opts spinner;
    bool turntable; /* only direct and fling heed it */
    start_orientation start;
    double omega[3];
    double half_life;
    int outside;
    double fov;
    uint64_t max_speed;
} physics_options;

/* Both fill a physics_options. The second decides where a finger touches the ball. */
extern const cli_group physics_group, hit_test_group;

/* Sets the spinner and the start to their defaults, as physics_group does first. */
void physics_prepare(void *fields);
/* Parses a CLI_CUSTOM option that is an angle of 0 or more, in radians or as in 90deg. */
bool parse_angle(const char *text, void *field, qs_error *err);

/* Whether the model is one of three.js's controls. */
bool physics_is_control(const physics_options *options);
/* Whether it is one of those or a turntable, which have no use for the ball. */
bool physics_on_screen(const physics_options *options);
/* Names the models that use the flag of that name, as in "--drag grip". NULL means that no model warns of the flag. */
const char *physics_users(const char *name);
bool physics_uses(const physics_options *options, const char *name);

/* Refuses flags that contradict each other, and completes `spinner` from the rest, but for the hit test and the frame
 * rate. */
bool physics_settle(physics_options *options, const cli_args *args, qs_error *err);

#endif
