/* What the kernel checks take from glibc, themselves or through the MD5 reader that makes their models. */
#ifndef QS_TESTS_GNU_H
#define QS_TESTS_GNU_H

#include <string.h>

#include "runtime/math/constants.h"

static inline const char *memmem(const char *text, size_t size, const char *wanted, size_t length)
{
    for (size_t at = 0; at + length <= size; at++)
        if (memcmp(text + at, wanted, length) == 0)
            return text + at;
    return NULL;
}

static inline const char *memrchr(const char *text, char wanted, size_t size)
{
    while (size-- > 0)
        if (text[size] == wanted)
            return text + size;
    return NULL;
}

#endif
