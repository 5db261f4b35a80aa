#ifndef QROTSIM_VERBS_H
#define QROTSIM_VERBS_H

#include "common/cli.h"

extern const cli_verb replay_verb, feel_verb, fit_verb, info_verb, convert_verb;

#endif
