/* Stands in for lib/import/json/json.c, since no cJSON library is installed for Arm and the Spine reader needs only its
 * tree. It takes the skeletons of spine.c on trust: they have ' for ", no spaces outside strings, and no escapes. */
#include <stdlib.h>
#include <string.h>

#include "import/json/json.h"

static char *take_string(qs_loader *loader, const char **at)
{
    size_t length = strcspn(++*at, "'");
    char *text = qs_scratch(loader, length + 1, 1);
    if (!text)
        abort();
    memcpy(text, *at, length);
    *at += length + 1;
    return text;
}

static cJSON *take_value(qs_loader *loader, const char **at)
{
    cJSON *node = qs_scratch(loader, 1, sizeof *node);
    if (!node)
        abort();
    char first = **at, *end;
    if (first == '{' || first == '[') {
        node->type = first == '{' ? cJSON_Object : cJSON_Array;
        ++*at;
        for (cJSON **link = &node->child; **at != '}' && **at != ']'; link = &(*link)->next) {
            char *key = first == '{' ? take_string(loader, at) : NULL;
            *at += **at == ':';
            *link = take_value(loader, at);
            (*link)->string = key;
            *at += **at == ',';
        }
        ++*at;
    } else if (first == '\'') {
        node->type = cJSON_String;
        node->valuestring = take_string(loader, at);
    } else if (first == 't' || first == 'f') {
        node->type = first == 't' ? cJSON_True : cJSON_False;
        *at += strlen(first == 't' ? "true" : "false");
    } else {
        node->type = cJSON_Number;
        node->valuedouble = strtod(*at, &end);
        if (end == *at)
            abort();
        *at = end;
    }
    return node;
}

cJSON *qs_json_parse(qs_loader *loader)
{
    const char *at = loader->data;
    return take_value(loader, &at);
}

/* The tree goes with the loader's scratch. */
void cJSON_Delete(cJSON *item)
{
    (void)item;
}
