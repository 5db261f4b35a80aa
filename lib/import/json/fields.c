#include "import/json/fields.h"

#include <inttypes.h>

#include "import/text/text.h"

bool qs_json_open(qs_json *json, qs_loader *loader, const char *root_name)
{
    *json = (qs_json){ loader, .root_name = root_name, .failed = true };
    if (!qs_loader_decode_text(loader))
        return false;
    uint64_t used = loader->budget.used;
    json->root = qs_json_parse(loader);
    json->cost = loader->budget.used - used;
    json->failed = !json->root;
    return !json->failed;
}

void qs_json_close(qs_json *json)
{
    cJSON_Delete(json->root);
    json->loader->budget.used -= json->cost;
    json->root = NULL;
    json->cost = 0;
}

void qs_json_try(qs_json *json, qs_json_attempt *attempt)
{
    attempt->outer = json->loader->err;
    attempt->fault.code = QS_OK;
    json->loader->err = &attempt->fault;
}

bool qs_json_forgive(qs_json *json, qs_json_attempt *attempt, bool may_forgive)
{
    /* Finding each fault's path costs a pass over the tree. */
    enum { MOST_FORGIVEN = 200 };
    json->loader->err = attempt->outer;
    if (attempt->fault.code == QS_OK)
        return false;
    json->failed = !may_forgive || attempt->fault.code != QS_ERR_INPUT || json->faults_forgiven++ >= MOST_FORGIVEN;
    if (json->failed && attempt->outer)
        *attempt->outer = attempt->fault;
    return !json->failed;
}

void *qs_json_keep(qs_json *json, size_t count, size_t size)
{
    void *memory = json->failed ? NULL : qs_keep(json->loader, count, size);
    json->failed = !memory;
    return memory;
}

void *qs_json_scratch(qs_json *json, size_t count, size_t size)
{
    void *memory = json->failed ? NULL : qs_scratch(json->loader, count, size);
    json->failed = !memory;
    return memory;
}

bool qs_json_reserve_names(qs_json *json, qs_names *names, size_t capacity)
{
    json->failed = json->failed || !qs_names_reserve(names, &json->loader->scratch, capacity, json->loader->err);
    return !json->failed;
}

static const char *type_name(int types)
{
    if (types & cJSON_Array)
        return "an array";
    if (types & cJSON_Object)
        return "an object";
    if (types & cJSON_String)
        return "a string";
    if (types & cJSON_Number)
        return "a number";
    return types & QS_JSON_BOOLEAN ? "a boolean" : "null";
}

void qs_json_wrong_type(qs_json *json, const cJSON *node, int types)
{
    qs_json_complain(json, node, "expected %s, but found %s", type_name(types), type_name(node->type));
}

void qs_json_wrong_number(qs_json *json, const cJSON *node)
{
    if (qs_json_is(json, node, cJSON_Number))
        qs_json_complain(json, node, "the number is out of range: its size must be at most 1e12");
}

int64_t qs_json_integer(qs_json *json, const cJSON *node, int64_t low, int64_t high, const char *what)
{
    double number = qs_json_real_of(json, node, 0);
    int64_t value = (int64_t)number;
    if ((double)value == number && value >= low && value <= high)
        return value;
    if ((double)value != number)
        qs_json_complain(json, node, "%s must be a whole number", what);
    else
        qs_json_complain(json, node, "%s %" PRId64 " is out of range (%" PRId64 " to %" PRId64 ")", what, value, low,
                         high);
    return low;
}
