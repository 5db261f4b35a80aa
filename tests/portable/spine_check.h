/* Spine's SIMD paths against values known from geometry. */
#ifndef QS_TESTS_SPINE_CHECK_H
#define QS_TESTS_SPINE_CHECK_H

/* Returns what went wrong, or NULL. */
const char *check_spine(void);

#endif
