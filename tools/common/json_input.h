/* Reading a JSON file, with errors that name the place. */
#ifndef QS_TOOLS_JSON_INPUT_H
#define QS_TOOLS_JSON_INPUT_H

#include <cjson/cJSON.h>

#include "qskin/load.h"

/* The file's top-level object, for cJSON_Delete. `what` names it in errors, as in "a suite". */
cJSON *json_load_object(const qs_source *source, const qs_load_opts *opts, const char *what, qs_error *err);
/* The text of a file, as UTF-8 for free(). */
char *load_text(const qs_source *source, const qs_load_opts *opts, qs_error *err);
bool json_is_whole_number(const cJSON *value, double min, double max);

#endif
