/* What a log shows before any drag model is tried on it. */
#ifndef QROTSIM_FIT_INSPECT_H
#define QROTSIM_FIT_INSPECT_H

#include "qrotsim/log.h"

/* Removes the rows that jump away from their neighbours and come back, and adds to `count` how many went. It removes
 * none if that would be over a tenth. They are judged by what the motion `by` leaves of them, which is finer, or where
 * that is NULL by themselves. Fails only for want of memory. */
bool drop_stray_rows(stored_log *log, const scenario *by, double offset, size_t *count, qs_error *err);

/* The app's frames a second, if it logs once a frame. Fails only for want of memory. */
bool find_log_rate(const stored_log *log, double *rate, qs_error *err);

/* Reads the log as a turntable's: where it starts, and the least and the most yaw and pitch that it reaches. */
void find_log_angles(const stored_log *log, start_orientation *start, double yaw[2], double pitch[2]);

/* Whether the body turns about one axis alone, or the finger moves along one line. */
bool has_one_axis(const stored_log *log, const recording *trace);

#endif
