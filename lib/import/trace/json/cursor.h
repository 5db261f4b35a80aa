/* JSON read in place. cJSON's tree would hold the pages that rrweb embeds, at nine times the file's size; it refuses
 * those that nest deeply or have half a surrogate pair in their text, and forgets the lines that errors name. A value
 * here is a pointer to its first byte. */
#ifndef QS_IMPORT_TRACE_JSON_CURSOR_H
#define QS_IMPORT_TRACE_JSON_CURSOR_H

#include "import/trace/span.h"
#include "runtime/base/loader.h"

/* Checks that the whole input is JSON: one value, or several as in JSON Lines. The rest rely on that. */
bool qs_json_check(qs_loader *loader);

const char *qs_json_skip_space(const char *at);

/* The items of an array, and the values at the top of the file. NULL after the last. */
const char *qs_json_first(const char *array);
const char *qs_json_next(const char *item);

/* Finds several members in one pass. Those that are absent or null, or all if this is no object, are NULL. */
void qs_json_members(const char *object, const char *const *names, const char **values, size_t count);
const char *qs_json_member(const char *object, const char *name);

/* These accept NULL. Text keeps its escapes, and is empty for what is no string. */
qs_span qs_json_text(const char *value);
bool qs_json_opens(const char *value, char first);

/* Reads `value`, the member `name` of `object`, which may be a number in quotes. The optional form leaves the number
 * as it is if the value is NULL. */
bool qs_json_number(qs_loader *loader, const char *object, const char *name, const char *value, double *number);
bool qs_json_optional_number(qs_loader *loader, const char *name, const char *value, double *number);

#endif
