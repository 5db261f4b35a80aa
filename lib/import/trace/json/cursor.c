#include "import/trace/json/cursor.h"

#include <string.h>

#include "import/text/number.h"

const char *qs_json_skip_space(const char *at)
{
    while (*at == ' ' || *at == '\t' || qs_is_line_end(*at))
        at++;
    return at;
}

static const char *closing_quote(const char *string)
{
    const char *at = string + 1;
    while (*at != '"')
        at += *at == '\\' ? 2 : 1;
    return at;
}

static const char *value_end(const char *at)
{
    if (*at != '"' && *at != '[' && *at != '{')
        return at + strcspn(at, ",]} \t\r\n[{");
    size_t depth = 0;
    do {
        if (*at == '"')
            at = closing_quote(at);
        else if (*at == '[' || *at == '{')
            depth++;
        else if (*at == ']' || *at == '}')
            depth--;
        at++;
    } while (depth);
    return at;
}

static const char *item_from(const char *at)
{
    at = qs_json_skip_space(at);
    if (*at == ',')
        at = qs_json_skip_space(at + 1);
    return *at && *at != ']' && *at != '}' ? at : NULL;
}

const char *qs_json_first(const char *array)
{
    return item_from(array + 1);
}

const char *qs_json_next(const char *item)
{
    return item_from(value_end(item));
}

bool qs_json_opens(const char *value, char first)
{
    return value && *value == first;
}

qs_span qs_json_text(const char *value)
{
    static const char nothing[] = "";
    return qs_json_opens(value, '"') ? (qs_span){ value + 1, closing_quote(value) } : (qs_span){ nothing, nothing };
}

void qs_json_members(const char *object, const char *const *names, const char **values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = NULL;
    size_t missing = count;
    for (const char *key = qs_json_opens(object, '{') ? qs_json_first(object) : NULL; key;) {
        qs_span name = { key + 1, closing_quote(key) };
        const char *colon = qs_json_skip_space(name.end + 1), *value = qs_json_skip_space(colon + 1);
        for (size_t i = 0; i < count; i++) {
            if (!values[i] && *value != 'n' && qs_span_is(name, names[i])) {
                values[i] = value;
                missing--;
            }
        }
        key = missing ? qs_json_next(value) : NULL;
    }
}

const char *qs_json_member(const char *object, const char *name)
{
    const char *value;
    qs_json_members(object, &name, &value, 1);
    return value;
}

bool qs_json_optional_number(qs_loader *loader, const char *name, const char *value, double *number)
{
    if (!value)
        return true;
    qs_span whole = { value, value_end(value) }, digits = *value == '"' ? qs_json_text(value) : whole;
    return qs_scan_double(digits.at, digits.end, number) == digits.end ||
           qs_reject(loader, value, "\"%s\" is %.*s, which is not a finite number", name, QS_SHOWN(whole));
}

bool qs_json_number(qs_loader *loader, const char *object, const char *name, const char *value, double *number)
{
    if (!value)
        return qs_reject(loader, object, "\"%s\" is missing or null", name);
    return qs_json_optional_number(loader, name, value, number);
}
