/* Finds things by name. Sorted rather than hashed, so that no choice of names makes it slow. */
#ifndef QS_RUNTIME_BASE_NAMES_H
#define QS_RUNTIME_BASE_NAMES_H

#include "runtime/base/arena.h"

typedef struct qs_name {
    const char *text; /* not copied */
    int32_t value;
    uint64_t prefix; /* its first eight bytes */
} qs_name;

typedef struct qs_names {
    qs_name *entries;
    size_t count;
} qs_names;

/* Reserve, add at most that many, sort, then look up. */
bool qs_names_reserve(qs_names *names, qs_arena *arena, size_t capacity, qs_error *err);
void qs_names_add(qs_names *names, const char *text, int32_t value);
void qs_names_sort(qs_names *names);

/* The lowest value with that name, or -1. */
int32_t qs_names_find(const qs_names *names, const char *text);
/* The same, but -1 too if the name occurs more than once. */
int32_t qs_names_find_only(const qs_names *names, const char *text);
/* A name that occurs twice, or NULL. */
const char *qs_names_duplicate(const qs_names *names);

#endif
