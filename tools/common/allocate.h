/* calloc, with the error filled in. */
#ifndef QS_TOOLS_ALLOCATE_H
#define QS_TOOLS_ALLOCATE_H

#include <stdlib.h>

#include "common/report.h"

/* Never NULL on success, even for no items. */
static inline void *allocate_zeroed(size_t count, size_t size, qs_error *err)
{
    void *block = calloc(count ? count : 1, size);
    if (!block)
        tool_error(err, QS_ERR_MEMORY, NULL, "out of memory");
    return block;
}

#endif
