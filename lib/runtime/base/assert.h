/* QS_ASSERT states what our own code takes on trust; input is checked by the loaders, never by this. It is active in
 * sanitizer, fuzz and coverage builds. Elsewhere the condition is compiled but not evaluated. */
#ifndef QS_RUNTIME_BASE_ASSERT_H
#define QS_RUNTIME_BASE_ASSERT_H

#ifdef QS_INSTRUMENTED
#include <assert.h>
#define QS_ASSERT(condition) assert(condition)
#else
#define QS_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
