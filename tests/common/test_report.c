#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/load_limits.h"
#include "common/progress.h"
#include "sandbox.h"

static int reported(qs_error err)
{
    begin_capture();
    int status = report_error(&err);
    end_capture();
    return status;
}

static void errors_name_the_place_and_set_the_status(void **state)
{
    (void)state;
    assert_int_equal(reported((qs_error){ QS_ERR_INPUT, 3, 7, 0, "a\nb", "bad \033[31m" }), EXIT_INPUT);
    assert_string_equal(printed, "tool: a\\x0ab:3:7: bad \\x1b[31m\n");
    assert_int_equal(reported((qs_error){ .code = QS_ERR_DEVICE, .message = "none works\n0: dead" }), EXIT_MACHINE);
    assert_string_equal(printed, "tool: none works\ntool: 0: dead\n");
    assert_int_equal(reported((qs_error){ .code = QS_ERR_MEMORY }), EXIT_MACHINE);
    assert_int_equal(reported((qs_error){ .code = QS_ERR_WRITE }), EXIT_MACHINE);
}

static void limits_say_how_to_raise_them(void **state)
{
    (void)state;
    qs_error err;
    assert_true(within_limit(10, 10, "max_things", "things", &err));
    assert_false(within_limit(11, 10, "max_things", "things", &err));
    assert_int_equal(reported(err), EXIT_INPUT);
    assert_contains(printed, "11 things is past the limit of 10 (max_things); raise it with --limit max_things=N\n");
}

static void work_and_warn(void)
{
    progress_begin("frames", 4);
    report_warning("odd");
    progress_advance(2);
    progress_end();
}

static void progress_is_for_terminals_only(void **state)
{
    (void)state;
    setenv("TERM", "xterm", 1);
    begin_capture();
    work_and_warn();
    end_capture();
    assert_string_equal(printed, "tool: warning: odd\n");

    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal < 0 || unlockpt(terminal) != 0)
        skip(); /* a chroot without /dev/pts */
    int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
    begin_capture();
    dup2(screen, STDERR_FILENO);
    work_and_warn();
    end_capture();
    close(screen);
    char shown[1024] = "";
    size_t used = 0;
    for (ssize_t count; (count = read(terminal, shown + used, sizeof shown - 1 - used)) > 0;)
        used += (size_t)count;
    close(terminal);
    assert_contains(shown, "\r\033[Ktool: warning: odd");
    assert_contains(shown, "frames [############............] 2/4, 50%, 0:0");
    assert_contains(shown, " left\033[K\r\033[K");
}

int main(void)
{
    report_set_tool("tool");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_name_the_place_and_set_the_status),
        cmocka_unit_test(limits_say_how_to_raise_them),
        cmocka_unit_test(progress_is_for_terminals_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
