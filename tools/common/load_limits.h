/* --root DIR, and --limit NAME=VALUE. A tool adds limits of its own as CLI_LIMIT options in any of its groups. */
#ifndef QS_TOOLS_LOAD_LIMITS_H
#define QS_TOOLS_LOAD_LIMITS_H

#include "common/cli.h"
#include "qskin/load.h"

/* Fills a qs_load_opts: the defaults, the user's limits, stretched models accepted, inputs protected from being
 * outputs, and warnings sent to standard error. */
extern const cli_group load_limits_group;
/* For a verb whose settings have a qs_load_opts named `load`. */
#define LOAD_USE(type)                                                                                                 \
    {                                                                                                                  \
        &load_limits_group, offsetof(type, load)                                                                       \
    }

/* The options of a verb that loads a model and its clip files, which fill the same qs_load_opts. */
extern const cli_group model_files_group;
#define MODEL_LOAD_USES(type) { &model_files_group, offsetof(type, load) }, LOAD_USE(type)

/* Fails with QS_ERR_LIMIT when value > limit: within_limit(n, s->max_output_frames, "max_output_frames", "frames", err)
 */
bool within_limit(double value, uint64_t limit, const char *limit_name, const char *what, qs_error *err);

#endif
