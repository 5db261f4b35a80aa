#ifndef QSKINBENCH_VERBS_H
#define QSKINBENCH_VERBS_H

#include "common/cli.h"

extern const cli_verb run_verb, cost_verb, compare_verb, devices_verb, list_verb, merge_verb, report_verb, shaders_verb;

#define API_HELP "OpenGL, OpenGL ES or Vulkan (default: OpenGL on a device that has 3.3, or else ES)"

#endif
