#include "runtime/base/names.h"

#include <stdlib.h>
#include <string.h>

bool qs_names_reserve(qs_names *names, qs_arena *arena, size_t capacity, qs_error *err)
{
    *names = (qs_names){ qs_arena_alloc(arena, capacity, sizeof(qs_name), err), 0 };
    return names->entries != NULL;
}

/* Packs a name's first eight bytes into a number. Such numbers sort as strcmp does, and settle most comparisons without
 * following a pointer. */
static uint64_t prefix_of(const char *text)
{
    uint64_t prefix = 0;
    for (int i = 0; i < 8 && text[i]; i++)
        prefix |= (uint64_t)(unsigned char)text[i] << (56 - 8 * i);
    return prefix;
}

static int compare_texts(const qs_name *a, const qs_name *b)
{
    if (a->prefix != b->prefix)
        return a->prefix < b->prefix ? -1 : 1;
    return a->prefix & 0xFF ? strcmp(a->text + 8, b->text + 8) : 0;
}

static int compare_entries(const void *left, const void *right)
{
    const qs_name *a = left, *b = right;
    int order = compare_texts(a, b);
    return order ? order : (a->value > b->value) - (a->value < b->value);
}

void qs_names_add(qs_names *names, const char *text, int32_t value)
{
    names->entries[names->count++] = (qs_name){ .text = text, .value = value, .prefix = prefix_of(text) };
}

void qs_names_sort(qs_names *names)
{
    if (names->count > 1)
        qsort(names->entries, names->count, sizeof(qs_name), compare_entries);
}

static const qs_name *find_first(const qs_names *names, const char *text)
{
    qs_name wanted = { .text = text, .prefix = prefix_of(text) };
    size_t low = 0, high = names->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_texts(&names->entries[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < names->count && compare_texts(&names->entries[low], &wanted) == 0 ? &names->entries[low] : NULL;
}

int32_t qs_names_find(const qs_names *names, const char *text)
{
    const qs_name *found = find_first(names, text);
    return found ? found->value : -1;
}

int32_t qs_names_find_only(const qs_names *names, const char *text)
{
    const qs_name *found = find_first(names, text);
    if (!found || (found + 1 < names->entries + names->count && compare_texts(found, found + 1) == 0))
        return -1;
    return found->value;
}

const char *qs_names_duplicate(const qs_names *names)
{
    for (size_t i = 1; i < names->count; i++)
        if (compare_texts(&names->entries[i - 1], &names->entries[i]) == 0)
            return names->entries[i].text;
    return NULL;
}
