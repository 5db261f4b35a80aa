#ifndef QS_PLAY_VERBS_H
#define QS_PLAY_VERBS_H

#include "common/cli.h"

extern const cli_verb render_verb, pose_verb, info_verb;

#endif
