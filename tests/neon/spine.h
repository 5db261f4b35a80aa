/* Spine's SIMD paths against values known from geometry. It needs neither cmocka nor the cJSON library. */
#ifndef QS_TESTS_NEON_SPINE_H
#define QS_TESTS_NEON_SPINE_H

/* Returns what went wrong, or NULL. */
const char *check_spine(void);

#endif
