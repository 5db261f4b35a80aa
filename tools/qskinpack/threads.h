/* Threads that sleep when idle. OpenMP's spin, unless the environment says otherwise before the program starts, and
 * so starve another pack that runs beside this one. */
#ifndef QSKINPACK_THREADS_H
#define QSKINPACK_THREADS_H

#include "qskin/pack.h"

/* Starts the tasks in order, on as many threads as OpenMP would use. Within a task, it runs them on that thread. */
extern const qs_parallel thread_pool;

#endif
