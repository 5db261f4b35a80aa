/* Setting an app's log beside a replay: its clock, its frames, and which way round it is. */
#include "qrotsim/log.h"

void log_shift(stored_log *log, double offset)
{
    for (size_t i = 0; i < log->count; i++)
        log->rows[i].time -= offset;
}

void log_invert(stored_log *log)
{
    for (size_t i = 0; i < log->count; i++)
        log->rows[i].orientation = rotation_inverse(log->rows[i].orientation);
}

/* This is the circular mean of the rows' places within a frame, which is short where they are spread all round. */
double log_frame_time(const stored_log *log, double fps)
{
    const double least_agreement = 0.6;
    double x = 0, y = 0;
    for (size_t i = 0; i < log->count; i++) {
        double phase = 2 * M_PI * remainder(log->rows[i].time * fps, 1);
        x += cos(phase);
        y += sin(phase);
    }
    return hypot(x, y) >= least_agreement * (double)log->count ? atan2(y, x) / (2 * M_PI * fps) : NAN;
}

bool log_set_frames(scenario *scene, double frame_time)
{
    const double rounding = 2e-5; /* in seconds: a phase that only the rounding of times has made */
    bool framewise = physics_is_control(&scene->physics) && !isnan(frame_time);
    double phase = framewise ? remainder(frame_time, 1 / scene->fps) : 0;
    scene->frame_phase = fabs(phase) < rounding ? 0 : phase;
    return framewise;
}
