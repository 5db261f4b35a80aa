/* Costs in each of the output formats. */
#ifndef QSKINBENCH_COST_REPORT_H
#define QSKINBENCH_COST_REPORT_H

#include "qskinbench/cost/costs.h"
#include "qskinbench/output/formats.h"

/* Fits findings.write. The subject is a `costs`. */
void write_costs(FILE *out, format f, const void *subject);

#endif
