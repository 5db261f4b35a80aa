/* What the spinner's tests share. The ball is the default one: radius 1, at the origin, with y down. */
#ifndef QS_TESTS_SPIN_H
#define QS_TESTS_SPIN_H

#include <math.h>

#include "qskin/spinner.h"
#include "support/support.h"

#define DEGREE (M_PI / 180)

qs_spinner *new_spinner(const qs_spinner_opts *opts);
qs_spinner *spinner_with_drag(int32_t drag);
qs_spin_state state_at(qs_spinner *spinner, double time);
void press(qs_spinner *spinner, double time, double x, double y);
void move(qs_spinner *spinner, double time, double x, double y);
void release(qs_spinner *spinner, double time, double x, double y);

/* The reference drag: 60 degrees to the right through the centre in 0.3 s, in `moves` events. It does not release. */
void drag_right(qs_spinner *spinner, int moves);
/* The whole signed turn about y from time 0 to 30 s, for a body that has turned less than half a turn by `from`. */
double turn_about_y(qs_spinner *spinner, double from);

double speed_of(const qs_spin_state *state);
double angle_between(const double a[4], const double b[4]);
void assert_same_state(const qs_spin_state *a, const qs_spin_state *b);

#endif
