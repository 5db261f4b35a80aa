/* cJSON behind the loader's limits. */
#ifndef QS_IMPORT_JSON_JSON_H
#define QS_IMPORT_JSON_JSON_H

#include <cjson/cJSON.h>

#include "runtime/base/loader.h"

/* Parses the loader's whole text; free the tree with cJSON_Delete. Refuses trailing junk, too deep a nesting and a
 * tree that would pass the memory cap, against which it stays counted. cJSON reads 1e999 as infinity, so check each
 * number that you use. */
cJSON *qs_json_parse(qs_loader *loader);

/* cJSON_Parse and cJSON_PrintUnformatted, the same in every locale. */
cJSON *qs_json_from_text(const char *text);
char *qs_json_to_text(const cJSON *node);

#endif
