/* One kernel's posing jobs against plain scalar code. It needs no cmocka, so that it also runs as NEON. */
#ifndef QS_TESTS_JOB_CHECK_H
#define QS_TESTS_JOB_CHECK_H

/* Returns what went wrong, or NULL. */
const char *check_jobs(const char *kernel);

#endif
