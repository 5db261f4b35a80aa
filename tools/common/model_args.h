/* From MODEL [CLIP_FILE...], --clip and --skin to the library's objects. */
#ifndef QS_TOOLS_MODEL_ARGS_H
#define QS_TOOLS_MODEL_ARGS_H

#include "qskin/instance.h"

/* The fields of a cli_verb that takes a model and its clips. */
#define MODEL_OPERANDS .operands = "MODEL [[NAME=]CLIP_FILE...]", .min_operands = 1, .max_operands = CLI_MANY

/* One source an operand, in one block for free(). A clip may be written NAME=FILE, unless a file has that whole name.
 * "-" is standard input, at most once. The files are protected from being outputs. */
qs_source *model_sources(const char *const *operands, size_t count, qs_error *err);
qs_model *load_model(const char *const *operands, size_t count, const qs_load_opts *opts, qs_error *err);

/* With no name: the first clip, or QS_REST if there is none. An unknown name's error lists the model's own. */
bool pick_clip(const qs_model *model, const char *name, int32_t *clip, qs_error *err);
/* With no name it does nothing. */
bool pick_skin(qs_instance *instance, const char *name, qs_error *err);
bool pick_joint(const qs_model *model, const char *name, int32_t *joint, qs_error *err);

#endif
