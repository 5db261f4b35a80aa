#include "import/spine/json.h"

#include <inttypes.h>
#include <stdio.h>

static void *noted(spine_reader *reader, void *memory)
{
    reader->failed |= !memory;
    return memory;
}

void *qs_spine_keep(spine_reader *reader, size_t count, size_t size)
{
    return reader->failed ? NULL : noted(reader, qs_keep(reader->loader, count, size));
}

void *qs_spine_scratch(spine_reader *reader, size_t count, size_t size)
{
    return reader->failed ? NULL : noted(reader, qs_scratch(reader->loader, count, size));
}

const char *qs_spine_keep_text(spine_reader *reader, const char *text)
{
    const char *kept = reader->failed ? NULL : noted(reader, qs_keep_name(reader->loader, text, strlen(text)));
    return kept ? kept : "";
}

bool qs_spine_reserve_names(spine_reader *reader, qs_names *names, size_t capacity)
{
    reader->failed =
        reader->failed || !qs_names_reserve(names, &reader->loader->scratch, capacity, reader->loader->err);
    return !reader->failed;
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
    return types & JSON_BOOLEAN ? "a boolean" : "null";
}

void qs_spine_wrong_type(spine_reader *reader, const cJSON *node, int types)
{
    qs_spine_complain(reader, node, "expected %s, but found %s", type_name(types), type_name(node->type));
}

void qs_spine_wrong_number(spine_reader *reader, const cJSON *node)
{
    if (has_type(reader, node, cJSON_Number))
        qs_spine_complain(reader, node, "the number is out of range: its size must be at most 1e12");
}

const cJSON *qs_spine_required(spine_reader *reader, const cJSON *object, const char *key, int types)
{
    const cJSON *node = optional(reader, object, key, types);
    if (!node)
        qs_spine_complain(reader, object, "\"%s\" is missing", key);
    return reader->failed ? NULL : node;
}

int64_t qs_spine_integer_of(spine_reader *reader, const cJSON *node, int64_t low, int64_t high, const char *what)
{
    double number = number_of(reader, node);
    int64_t value = (int64_t)number;
    if ((double)value == number && value >= low && value <= high)
        return value;
    if ((double)value != number)
        qs_spine_complain(reader, node, "%s must be a whole number", what);
    else
        qs_spine_complain(reader, node, "%s %" PRId64 " is out of range (%" PRId64 " to %" PRId64 ")", what, value, low,
                          high);
    return low;
}

uint32_t qs_spine_count(spine_reader *reader, const cJSON *object, const char *key, uint32_t fallback, uint32_t high)
{
    const cJSON *node = member(object, key);
    return node ? (uint32_t)qs_spine_integer_of(reader, node, 0, high, key) : fallback;
}

int qs_spine_choice_of(spine_reader *reader, const cJSON *node, const char *text, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if ((text[0] | ' ') == choices[i][0] && strcmp(text + 1, choices[i] + 1) == 0)
            return i;
    char list[256] = "";
    for (size_t i = 0, used = 0; choices[i] && used < sizeof list; i++)
        used += (size_t)snprintf(list + used, sizeof list - used, "%s%s", i > 0 ? ", " : "", choices[i]);
    qs_spine_complain(reader, node, "\"%.100s\" is not one of %s", text, list);
    return 0;
}

int qs_spine_choice(spine_reader *reader, const cJSON *object, const char *key, const char *const *choices)
{
    const cJSON *node = optional(reader, object, key, cJSON_String);
    return node ? qs_spine_choice_of(reader, node, node->valuestring, choices) : 0;
}

static int hex_digit(char digit)
{
    return digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10;
}

void qs_spine_color_of(spine_reader *reader, const cJSON *node, double rgba[4])
{
    rgba[0] = rgba[1] = rgba[2] = rgba[3] = 1;
    if (!node || !has_type(reader, node, cJSON_String))
        return;
    const char *hex = node->valuestring + (node->valuestring[0] == '#');
    size_t length = strspn(hex, "0123456789abcdefABCDEF");
    if (hex[length] != '\0' || (length != 6 && length != 8)) {
        qs_spine_complain(reader, node, "\"%.100s\" is not a colour: write RRGGBBAA or RRGGBB", node->valuestring);
        return;
    }
    for (size_t i = 0; i < length; i += 2)
        rgba[i / 2] = (hex_digit(hex[i]) * 16 + hex_digit(hex[i + 1])) / 255.0;
}

int32_t qs_spine_reference_of(spine_reader *reader, const cJSON *node, const char *name, const qs_names *names,
                              const char *what)
{
    int32_t found = reader->failed ? NONE : qs_names_find(names, name);
    if (found == NONE)
        qs_spine_complain(reader, node, "there is no %s named \"%.200s\"", what, name);
    return found;
}

int32_t qs_spine_reference(spine_reader *reader, const cJSON *object, const char *key, const qs_names *names,
                           const char *what)
{
    const cJSON *node = qs_spine_required(reader, object, key, cJSON_String);
    return node ? qs_spine_reference_of(reader, node, node->valuestring, names, what) : NONE;
}

spine_indices qs_spine_references(spine_reader *reader, const cJSON *array, const qs_names *names, const char *what)
{
    spine_indices list = { qs_spine_keep(reader, size_of(array), sizeof *list.items), 0 };
    if (!list.items)
        return list;
    FOR_EACH (reader, item, array, cJSON_String)
        list.items[list.count++] = (uint32_t)qs_spine_reference_of(reader, item, item->valuestring, names, what);
    return list;
}

float *qs_spine_floats(spine_reader *reader, const cJSON *array, uint32_t *count)
{
    *count = size_of(array);
    float *numbers = qs_spine_keep(reader, *count, sizeof *numbers), *next = numbers;
    for (const cJSON *item = array && numbers ? array->child : NULL; item; item = item->next)
        *next++ = (float)number_of(reader, item);
    return numbers;
}
