/* Compares a kernel with the reference. It needs no cmocka, so it also runs cross-compiled. */
#ifndef QS_TESTS_KERNEL_CHECK_H
#define QS_TESTS_KERNEL_CHECK_H

#include "qskin/skin.h"

/* Tries every form of block, shape of output and split into parts. Returns what went wrong, or NULL. */
const char *check_kernel(const char *kernel);

#endif
