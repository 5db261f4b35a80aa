/* Comparing two files of costs. */
#ifndef QSKINBENCH_COST_GATE_H
#define QSKINBENCH_COST_GATE_H

#include "qskinbench/cost/costs.h"
#include "qskinbench/output/formats.h"

/* Whether a file's text is JSON from `qskinbench cost`. */
bool is_cost_file(const qs_source *source, const qs_load_opts *load);
/* Writes the comparison, and returns the exit status. `threshold` is the share by which a figure may rise. */
int compare_cost_files(const qs_source sources[2], double threshold, const output_options *output,
                       const qs_load_opts *load);

#endif
