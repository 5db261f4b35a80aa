/* Angular speed over time, as SVG. */
#ifndef QROTSIM_PLOT_H
#define QROTSIM_PLOT_H

#include "qrotsim/log.h"
#include "qrotsim/overlay.h"

typedef struct plot {
    const scenario_list *scenes; /* a curve for each; all of one recording */
    const stored_log *log;       /* drawn under them; may be NULL */
    double log_offset;           /* what the log's clock reads at time 0 */
    double duration;
} plot;

/* Refuses a name that promises a bitmap. `path` may be NULL. */
bool plot_check_name(const char *path, qs_error *err);
bool plot_write(FILE *out, const plot *content, qs_error *err);

#endif
