/* Drives the spinner live, as an application does: events as they arrive, and the state once a frame.
 * A scripted finger stands in for the window system.
 *
 *     cc spinner.c $(pkg-config --cflags --libs qskin) -lm -o spinner
 *     ./spinner */
#include <math.h>
#include <stdio.h>

#include <qskin/spinner.h>

enum { FRAMES_A_SECOND = 60, RELEASE_FRAME = 18, LAST_FRAME = 120 };

/* The finger crosses the ball from left to right, and lets go. */
static bool send_events(qs_spinner *spinner, int frame, double time, qs_error *err)
{
    double x = 300 + 200.0 * frame / RELEASE_FRAME, y = 300;
    if (frame == 0)
        return qs_spinner_press(spinner, time, x, y, err);
    if (frame < RELEASE_FRAME)
        return qs_spinner_move(spinner, time, x, y, err);
    return frame > RELEASE_FRAME || qs_spinner_release(spinner, time, x, y, err);
}

static bool run(qs_spinner *spinner, qs_error *err)
{
    for (int frame = 0; frame <= LAST_FRAME; frame++) {
        double time = (double)frame / FRAMES_A_SECOND;
        const qs_spin_state *state =
            send_events(spinner, frame, time, err) ? qs_spinner_state(spinner, time, err) : NULL;
        if (!state)
            return false;
        const double *q = state->orientation; /* what a renderer would draw with */
        if (frame % 15 == 0)
            printf("%.2f s: turned %6.2f degrees about y, %s\n", time, atan2(q[1], q[3]) * 360 / acos(-1),
                   state->touching ? "held" : "free");
    }
    return true;
}

int main(void)
{
    qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
    opts.drag = QS_DRAG_GRIP;
    opts.ball = (qs_trackball){ .center_x = 400, .center_y = 300, .radius = 200 };

    qs_error err;
    qs_spinner *spinner = qs_spinner_create(&opts, &err);
    bool done = spinner && run(spinner, &err);
    if (!done)
        fprintf(stderr, "%s\n", err.message);
    qs_spinner_free(spinner);
    return done ? 0 : 1;
}
