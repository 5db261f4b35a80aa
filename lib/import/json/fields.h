/* Checked access to a JSON file's values, for every reader of a JSON format.
 *
 * The first fault is reported with its JSON path and sets `failed`. After that the getters go on returning harmless
 * values, so a reader may take several fields and test once. Null counts as absent, and an object may be NULL. */
#ifndef QS_IMPORT_JSON_FIELDS_H
#define QS_IMPORT_JSON_FIELDS_H

#include <math.h>
#include <string.h>

#include "import/json/json.h"
#include "runtime/model/model.h"

typedef struct qs_json {
    qs_loader *loader;
    cJSON *root;
    const char *root_name; /* what paths start with; may be empty */
    uint64_t cost;         /* of the tree, in the loader's budget */
    uint32_t faults_forgiven;
    bool failed;
} qs_json;

/* Sets of cJSON's types. */
enum { QS_JSON_BOOLEAN = cJSON_False | cJSON_True, QS_JSON_ANY = 0xFF };

/* Visits the items of an array or an object, which may be NULL, until one is not of `types` or anything fails. */
#define FOR_EACH(json, item, container, types)                                                                         \
    for (const cJSON *(item) = (container) ? (container)->child : NULL;                                                \
         (item) && !(json)->failed && qs_json_is(json, item, types); (item) = (item)->next)

/* Parses the loader's input. Closing frees the tree, and may be repeated. */
bool qs_json_open(qs_json *json, qs_loader *loader, const char *root_name);
void qs_json_close(qs_json *json);

/* Messages start with the path of `at`, which may be NULL, and have its line while the loader still holds the text. */
void qs_json_error(qs_json *json, int32_t code, const cJSON *at, const char *format, ...) QS_PRINTF(4, 5);
void qs_json_warn(qs_json *json, const cJSON *at, const char *format, ...) QS_PRINTF(3, 4);
#define qs_json_complain(json, at, ...) qs_json_error(json, QS_ERR_INPUT, at, __VA_ARGS__)
#define qs_json_reject(json, at, ...) (qs_json_complain(json, at, __VA_ARGS__), qs_failure())
void qs_json_wrong_type(qs_json *json, const cJSON *node, int types);
void qs_json_wrong_number(qs_json *json, const cJSON *node);

/* An attempt catches the fault in a part of a file that the rest can do without. */
typedef struct qs_json_attempt {
    qs_error *outer, fault;
} qs_json_attempt;

void qs_json_try(qs_json *json, qs_json_attempt *attempt);
/* Ends the attempt. Returns true if the content was at fault and `may_forgive`: `failed` is then cleared, and the
 * caller warns of the attempt's `fault`. A limit, a missing file or a great many faults are not forgiven. */
bool qs_json_forgive(qs_json *json, qs_json_attempt *attempt, bool may_forgive);

/* These return zeroed memory, in the result or for this load only, and NULL once anything has failed. */
void *qs_json_keep(qs_json *json, size_t count, size_t size);
void *qs_json_scratch(qs_json *json, size_t count, size_t size);
bool qs_json_reserve_names(qs_json *json, qs_names *names, size_t capacity);

/* `node` must be there. `what` names it in the message. */
int64_t qs_json_integer(qs_json *json, const cJSON *node, int64_t low, int64_t high, const char *what);

/* The rest are inline, since clips have thousands of small objects. */
static inline uint32_t qs_json_size(const cJSON *container)
{
    uint32_t count = 0;
    for (const cJSON *item = container ? container->child : NULL; item; item = item->next)
        count++;
    return count;
}

static inline bool qs_json_is(qs_json *json, const cJSON *node, int types)
{
    if (node->type & types)
        return true;
    qs_json_wrong_type(json, node, types);
    return false;
}

static inline const cJSON *qs_json_get(const cJSON *object, const char *key)
{
    for (const cJSON *item = object ? object->child : NULL; item && item->string; item = item->next)
        for (size_t i = 0; item->string[i] == key[i]; i++)
            if (!key[i])
                return item->type & cJSON_NULL ? NULL : item;
    return NULL;
}

static inline const cJSON *qs_json_optional(qs_json *json, const cJSON *object, const char *key, int types)
{
    const cJSON *node = qs_json_get(object, key);
    return node && qs_json_is(json, node, types) ? node : NULL;
}

static inline const cJSON *qs_json_required(qs_json *json, const cJSON *object, const char *key, int types)
{
    const cJSON *node = qs_json_optional(json, object, key, types);
    if (!node)
        qs_json_complain(json, object, "\"%s\" is missing", key);
    return json->failed ? NULL : node;
}

/* Refuses a number whose size is over QS_MAX_COORDINATE. `node` may be NULL. */
static inline double qs_json_real_of(qs_json *json, const cJSON *node, double absent)
{
    if (node && (node->type & cJSON_Number) && fabs(node->valuedouble) <= QS_MAX_COORDINATE)
        return node->valuedouble;
    if (node)
        qs_json_wrong_number(json, node);
    return absent;
}

static inline double qs_json_real(qs_json *json, const cJSON *object, const char *key, double absent)
{
    return qs_json_real_of(json, qs_json_get(object, key), absent);
}

static inline uint32_t qs_json_count(qs_json *json, const cJSON *object, const char *key, uint32_t absent,
                                     uint32_t high)
{
    const cJSON *node = qs_json_get(object, key);
    return node ? (uint32_t)qs_json_integer(json, node, 0, high, key) : absent;
}

static inline bool qs_json_flag(qs_json *json, const cJSON *object, const char *key, bool absent)
{
    const cJSON *node = qs_json_optional(json, object, key, QS_JSON_BOOLEAN);
    return node ? (node->type & cJSON_True) != 0 : absent;
}

static inline const char *qs_json_string(qs_json *json, const cJSON *object, const char *key, const char *absent)
{
    const cJSON *node = qs_json_optional(json, object, key, cJSON_String);
    return node ? node->valuestring : absent;
}

#endif
