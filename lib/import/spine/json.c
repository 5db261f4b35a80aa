#include "import/spine/json.h"

#include <stdio.h>

const char *qs_spine_keep_text(spine_reader *reader, const char *text)
{
    const char *kept = reader->json.failed ? NULL : qs_keep_name(reader->json.loader, text, strlen(text));
    reader->json.failed = !kept;
    return kept ? kept : "";
}

int qs_spine_choice_of(spine_reader *reader, const cJSON *node, const char *text, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if ((text[0] | ' ') == choices[i][0] && strcmp(text + 1, choices[i] + 1) == 0)
            return i;
    char list[256] = "";
    for (size_t i = 0, used = 0; choices[i] && used < sizeof list; i++)
        used += (size_t)snprintf(list + used, sizeof list - used, "%s%s", i > 0 ? ", " : "", choices[i]);
    qs_json_complain(&reader->json, node, "\"%.100s\" is not one of %s", text, list);
    return 0;
}

int qs_spine_choice(spine_reader *reader, const cJSON *object, const char *key, const char *const *choices)
{
    const cJSON *node = qs_json_optional(&reader->json, object, key, cJSON_String);
    return node ? qs_spine_choice_of(reader, node, node->valuestring, choices) : 0;
}

static int hex_digit(char digit)
{
    return digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10;
}

void qs_spine_color_of(spine_reader *reader, const cJSON *node, double rgba[4])
{
    rgba[0] = rgba[1] = rgba[2] = rgba[3] = 1;
    if (!node || !qs_json_is(&reader->json, node, cJSON_String))
        return;
    const char *hex = node->valuestring + (node->valuestring[0] == '#');
    size_t length = strspn(hex, "0123456789abcdefABCDEF");
    if (hex[length] != '\0' || (length != 6 && length != 8)) {
        qs_json_complain(&reader->json, node, "\"%.100s\" is not a colour: write RRGGBBAA or RRGGBB",
                         node->valuestring);
        return;
    }
    for (size_t i = 0; i < length; i += 2)
        rgba[i / 2] = (hex_digit(hex[i]) * 16 + hex_digit(hex[i + 1])) / 255.0;
}

int32_t qs_spine_reference_of(spine_reader *reader, const cJSON *node, const char *name, const qs_names *names,
                              const char *what)
{
    int32_t found = reader->json.failed ? NONE : qs_names_find(names, name);
    if (found == NONE)
        qs_json_complain(&reader->json, node, "there is no %s named \"%.200s\"", what, name);
    return found;
}

int32_t qs_spine_reference(spine_reader *reader, const cJSON *object, const char *key, const qs_names *names,
                           const char *what)
{
    const cJSON *node = qs_json_required(&reader->json, object, key, cJSON_String);
    return node ? qs_spine_reference_of(reader, node, node->valuestring, names, what) : NONE;
}

spine_indices qs_spine_references(spine_reader *reader, const cJSON *array, const qs_names *names, const char *what)
{
    spine_indices list = { qs_json_keep(&reader->json, qs_json_size(array), sizeof *list.items), 0 };
    if (!list.items)
        return list;
    FOR_EACH (&reader->json, item, array, cJSON_String)
        list.items[list.count++] = (uint32_t)qs_spine_reference_of(reader, item, item->valuestring, names, what);
    return list;
}

float *qs_spine_floats(spine_reader *reader, const cJSON *array, uint32_t *count)
{
    *count = qs_json_size(array);
    float *numbers = qs_json_keep(&reader->json, *count, sizeof *numbers), *next = numbers;
    for (const cJSON *item = array && numbers ? array->child : NULL; item; item = item->next)
        *next++ = (float)qs_json_real_of(&reader->json, item, 0);
    return numbers;
}
