/* A scratch folder to work in, and a way to read what the code under test prints. */
#ifndef QS_TESTS_SANDBOX_H
#define QS_TESTS_SANDBOX_H

#include "support/support.h"

int enter_sandbox(void **state);
int leave_sandbox(void **state);
#define sandboxed_test(name) cmocka_unit_test_setup_teardown(name, enter_sandbox, leave_sandbox)

void write_text(const char *path, const char *text);
void assert_file_is(const char *path, const char *text);
size_t count_entries(const char *folder);

/* Between these, standard output and standard error go to `printed`. */
extern char printed[16384];
void begin_capture(void);
void end_capture(void);

#endif
