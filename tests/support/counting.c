#include "support/counting.h"

#include <stdlib.h>
#include <string.h>

/* An odd size, so that the library is also shown to need no alignment from an allocator. */
enum { HEADER_BYTES = sizeof(size_t) + 1 };

static void *counted_allocate(void *user, size_t size)
{
    counting_heap *heap = user;
    char *block = ++heap->allocations == heap->fail_at ? NULL : malloc(HEADER_BYTES + size);
    if (!block)
        return NULL;
    memcpy(block, &size, sizeof size);
    heap->live_blocks++;
    heap->live_bytes += size;
    heap->peak_bytes = heap->live_bytes > heap->peak_bytes ? heap->live_bytes : heap->peak_bytes;
    return block + HEADER_BYTES;
}

static void counted_release(void *user, void *memory)
{
    counting_heap *heap = user;
    char *block = (char *)memory - HEADER_BYTES;
    size_t size;
    memcpy(&size, block, sizeof size);
    heap->live_blocks--;
    heap->live_bytes -= size;
    free(block);
}

qs_allocator counting_allocator(counting_heap *heap)
{
    return (qs_allocator){ counted_allocate, counted_release, heap };
}
