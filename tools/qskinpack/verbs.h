#ifndef QSKINPACK_VERBS_H
#define QSKINPACK_VERBS_H

#include "common/cli.h"

extern const cli_verb pack_verb, verify_verb, info_verb, unpack_verb, export_verb;

#endif
