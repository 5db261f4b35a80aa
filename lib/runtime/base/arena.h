/* Memory that is handed out piece by piece and released all at once. */
#ifndef QS_RUNTIME_BASE_ARENA_H
#define QS_RUNTIME_BASE_ARENA_H

#include "qskin/load.h"

/* Several arenas may count against one cap. */
typedef struct qs_budget {
    uint64_t used, cap;
} qs_budget;

/* A zeroed arena is empty, uses malloc and has no cap. An arena may be moved by copying, even into its own memory. */
typedef struct qs_arena {
    qs_allocator allocator;
    qs_budget *budget; /* may be NULL */
    struct qs_arena_block *blocks;
    char *next, *end;
    size_t held;
} qs_arena;

/* Allocates count * size bytes, checked for overflow and against the cap. They are aligned to 16 bytes, or to 64 if
 * there are 256 or more. Success never returns NULL, even for no bytes. */
void *qs_arena_alloc(qs_arena *arena, size_t count, size_t size, qs_error *err);
void *qs_arena_zalloc(qs_arena *arena, size_t count, size_t size, qs_error *err);
/* Allocates a block of exactly this size, aligned to 16 bytes, so that a small request does not start a shared
 * block. */
void *qs_arena_alloc_apart(qs_arena *arena, size_t bytes, qs_error *err);
/* Leaves the arena empty and usable. An arena that lives in its own memory must be copied out first. */
void qs_arena_release(qs_arena *arena);

static inline qs_arena qs_arena_like(const qs_arena *other)
{
    return (qs_arena){ .allocator = other->allocator, .budget = other->budget };
}

/* A growing array. Start it as { .arena = qs_arena_like(...) }; growing moves `items` and frees the old copy. */
typedef struct qs_vector {
    qs_arena arena;
    void *items;
    size_t count, capacity;
} qs_vector;

/* Appends `count` items of `size` bytes, not cleared, and returns the first. */
void *qs_vector_extend(qs_vector *vector, size_t count, size_t size, qs_error *err);
void qs_vector_release(qs_vector *vector);

#endif
