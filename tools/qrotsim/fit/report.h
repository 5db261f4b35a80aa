/* What fit tells the user: the table or the JSON, and warnings of what the log cannot determine. */
#ifndef QROTSIM_FIT_REPORT_H
#define QROTSIM_FIT_REPORT_H

#include "qrotsim/fit/search.h"

/* `offset` is what had been taken from the log's times before the search. Both return the exit status. */
int fit_print_json(const findings *found, double offset);
int fit_print_table(const findings *found, double offset);
/* `advice` ends the warning that nothing fits. */
void fit_warn(const findings *found, const char *advice);

#endif
