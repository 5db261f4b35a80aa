/* For programs that keep files of their own in JSON, and read them with cJSON. */
#ifndef QSKIN_JSON_H
#define QSKIN_JSON_H

#include "load.h"

struct cJSON;

/* Reads a JSON file as the loaders do: in any locale, within the limits of `opts`, and with the line and column of a
 * fault. Free the tree with cJSON_Delete. A number such as 1e999 is read as infinity. */
QS_API struct cJSON *qs_read_json(const qs_source *source, const qs_load_opts *opts, qs_error *err);

#endif
