/* One kernel's sampling of packed keys against the integers that went in. It needs no cmocka and no file, so that it
 * also runs as NEON. */
#ifndef QS_TESTS_BAND_CHECK_H
#define QS_TESTS_BAND_CHECK_H

/* Returns what went wrong, or NULL. */
const char *check_bands(const char *kernel);

#endif
