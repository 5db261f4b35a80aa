#ifndef QSKINBENCH_VERBS_H
#define QSKINBENCH_VERBS_H

#include "common/cli.h"

extern const cli_verb run_verb, compare_verb, devices_verb, list_verb, merge_verb, report_verb, shaders_verb;

/* In the order of QS_GL_OPENGL and QS_GL_ES; ends with NULL. */
extern const char *const api_names[];

#endif
