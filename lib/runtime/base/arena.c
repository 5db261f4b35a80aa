#include "runtime/base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/error.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ASAN 1
#endif
#endif

/* Lets AddressSanitizer see overruns between the pieces of one block. */
#if defined(HAS_ASAN) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
enum { RED_ZONE = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum { RED_ZONE = 0 };
#endif

enum { SMALLEST_BLOCK = 1024, LARGEST_SHARED_BLOCK = 32768, ALIGNMENT = 16, WIDE_ALIGNMENT = 64 };
enum { WIDE_PIECE = 256 }; /* a piece of this many bytes or more gets the wide alignment */

typedef struct qs_arena_block {
    struct qs_arena_block *next;
    void *allocation;
    size_t size;
} qs_arena_block;

static char *align_up(char *at, size_t alignment)
{
    return at + (-(uintptr_t)at & (alignment - 1));
}

static bool fits_budget(const qs_budget *budget, size_t bytes, qs_error *err)
{
    if (!budget || (budget->used <= budget->cap && bytes <= budget->cap - budget->used))
        return true;
    return qs_fail(err, QS_ERR_LIMIT, "this needs at least %llu bytes of memory, over the limit of %llu (max_memory)",
                   (unsigned long long)budget->used + bytes, (unsigned long long)budget->cap);
}

static char *add_block(qs_arena *arena, size_t usable, size_t alignment, qs_error *err)
{
    size_t size = usable + sizeof(qs_arena_block) + alignment;
    if (!fits_budget(arena->budget, size, err))
        return NULL;
    char *allocation =
        arena->allocator.allocate ? arena->allocator.allocate(arena->allocator.user, size) : malloc(size);
    if (!allocation) {
        qs_error_set(err, QS_ERR_MEMORY, "out of memory, asking for %zu bytes", size);
        return NULL;
    }
    char *start = align_up(allocation + sizeof(qs_arena_block), alignment);
    qs_arena_block *block = (qs_arena_block *)(void *)start - 1;
    *block = (qs_arena_block){ arena->blocks, allocation, size };
    arena->blocks = block;
    arena->held += size;
    if (arena->budget)
        arena->budget->used += size;
    ASAN_POISON_MEMORY_REGION(start, usable);
    return start;
}

static char *take(qs_arena *arena, size_t bytes, qs_error *err)
{
    if (arena->next) {
        size_t padding = -(uintptr_t)arena->next & (bytes >= WIDE_PIECE ? WIDE_ALIGNMENT - 1 : ALIGNMENT - 1);
        if (padding + bytes < (size_t)(arena->end - arena->next)) {
            char *start = arena->next + padding;
            arena->next = start + bytes;
            return start;
        }
    }
    size_t shared = arena->held < SMALLEST_BLOCK ? SMALLEST_BLOCK : arena->held;
    shared = shared < LARGEST_SHARED_BLOCK ? shared : LARGEST_SHARED_BLOCK;
    /* A large piece gets a block to itself, which leaves the current one in use. */
    if (bytes > shared / 4)
        return add_block(arena, bytes, WIDE_ALIGNMENT, err);
    char *start = add_block(arena, shared, WIDE_ALIGNMENT, err);
    if (start) {
        arena->next = start + bytes;
        arena->end = start + shared;
    }
    return start;
}

static void *allocate(qs_arena *arena, size_t count, size_t size, bool apart, qs_error *err)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4) {
        qs_error_set(err, QS_ERR_LIMIT, "%zu items of %zu bytes cannot fit in memory", count, size);
        return NULL;
    }
    char *start = apart ? add_block(arena, bytes + RED_ZONE, ALIGNMENT, err) : take(arena, bytes + RED_ZONE, err);
    if (start)
        ASAN_UNPOISON_MEMORY_REGION(start, bytes);
    return start;
}

void *qs_arena_alloc(qs_arena *arena, size_t count, size_t size, qs_error *err)
{
    return allocate(arena, count, size, false, err);
}

void *qs_arena_alloc_apart(qs_arena *arena, size_t bytes, qs_error *err)
{
    return allocate(arena, bytes, 1, true, err);
}

void *qs_arena_zalloc(qs_arena *arena, size_t count, size_t size, qs_error *err)
{
    void *start = qs_arena_alloc(arena, count, size, err);
    return start ? memset(start, 0, count * size) : NULL;
}

void qs_arena_release(qs_arena *arena)
{
    for (qs_arena_block *next = arena->blocks; next;) {
        qs_arena_block block = *next;
        next = block.next;
        ASAN_UNPOISON_MEMORY_REGION(block.allocation, block.size);
        if (arena->allocator.release)
            arena->allocator.release(arena->allocator.user, block.allocation);
        else
            free(block.allocation);
    }
    if (arena->budget)
        arena->budget->used -= arena->held;
    *arena = qs_arena_like(arena);
}

static bool grow(qs_vector *vector, size_t needed, size_t size, qs_error *err)
{
    size_t capacity = vector->capacity + vector->capacity / 2 + 16;
    capacity = capacity > needed ? capacity : needed;
    qs_arena larger = qs_arena_like(&vector->arena);
    void *items = qs_arena_alloc(&larger, capacity, size, err);
    if (!items)
        return false;
    if (vector->items)
        memcpy(items, vector->items, vector->count * size);
    qs_arena_release(&vector->arena);
    *vector = (qs_vector){ larger, items, vector->count, capacity };
    return true;
}

void *qs_vector_extend(qs_vector *vector, size_t count, size_t size, qs_error *err)
{
    size_t needed = count > SIZE_MAX - vector->count ? SIZE_MAX : vector->count + count;
    if ((needed > vector->capacity || !vector->items) && !grow(vector, needed, size, err))
        return NULL;
    char *first = (char *)vector->items + vector->count * size;
    vector->count = needed;
    return first;
}

void qs_vector_release(qs_vector *vector)
{
    qs_arena_release(&vector->arena);
    *vector = (qs_vector){ .arena = vector->arena };
}
