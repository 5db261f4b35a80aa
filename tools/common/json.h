/* The one way that the tools write JSON: fill a cJSON tree with these, and hand it to json_write.
 *
 *     cJSON *root = cJSON_CreateObject(), *clips = json_list(root, "clips");
 *     json_text(json_object(clips, NULL), "name", name);
 *     return json_print(root);
 *
 * `key` is copied, and is NULL where the parent is a list. Nothing needs checking on the way: a NULL parent is
 * accepted, and a tree that ran out of memory fails when it is written. A number that is not finite becomes null. */
#ifndef QS_TOOLS_JSON_H
#define QS_TOOLS_JSON_H

#include <cjson/cJSON.h>
#include <stdio.h>

#include "qskin/base.h"

/* Each returns the new, empty container. */
cJSON *json_object(cJSON *parent, const char *key);
cJSON *json_list(cJSON *parent, const char *key);

/* A NULL text is null. It may hold any bytes. */
void json_text(cJSON *parent, const char *key, const char *text);
void json_bool(cJSON *parent, const char *key, bool value);
/* For doubles and for counts, which are exact up to 2^52. */
void json_number(cJSON *parent, const char *key, double value);
void json_numbers(cJSON *parent, const char *key, const double *values, size_t count);
/* These write 7 digits where those read back as the same float, and otherwise 9. */
void json_float(cJSON *parent, const char *key, float value);
void json_floats(cJSON *parent, const char *key, const float *values, size_t count);

/* A list of `rows` lists, with 9 digits and kept as text: a node for each number would take ten times the memory. */
void json_float_rows(cJSON *parent, const char *key, const float *values, size_t rows, size_t columns);
void json_index_rows(cJSON *parent, const char *key, const uint32_t *values, size_t rows, size_t columns);
/* Replaces a finished item of a list by its text, on a line of its own. For lists that are long, or read in a diff. */
void json_one_line(cJSON *item);

/* Writes valid UTF-8 and a line end, and frees the tree. Fails only for want of memory, having written nothing. */
bool json_write(FILE *out, cJSON *root, qs_error *err);
/* Writes the tree to standard output and frees it. Reports a failure, and returns the exit status. */
int json_print(cJSON *root);

#endif
