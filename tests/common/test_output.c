#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/output.h"
#include "common/report.h"
#include "sandbox.h"

static void appears_only_when_committed(void **state)
{
    (void)state;
    output *out = output_open("a/b/file", NULL);
    fputs("new", output_stream(out));
    assert_true(output_finish(out, NULL));
    assert_int_not_equal(access("a/b/file", F_OK), 0);
    assert_true(output_commit(out, NULL));
    assert_file_is("a/b/file", "new");
    assert_int_equal(count_entries("a/b"), 1);
}

static void keeps_the_old_file_and_the_callers_error(void **state)
{
    (void)state;
    write_text("file", "old");
    qs_error err = { .code = QS_ERR_INPUT };
    output *out = output_open("file", NULL);
    qs_sink sink = output_sink(out);
    assert_true(sink.write(sink.user, "new", 3));
    assert_false(output_close(out, false, &err));
    assert_int_equal(err.code, QS_ERR_INPUT);
    assert_file_is("file", "old");
    assert_int_equal(count_entries("."), 1);
}

static void keeps_links_and_modes(void **state)
{
    (void)state;
    write_text("real", "old");
    assert_false(chmod("real", 0600) || symlink("real", "link"));
    assert_true(output_write_file("link", "new", 3, NULL));
    assert_file_is("real", "new");
    struct stat status;
    assert_true(stat("real", &status) == 0 && (status.st_mode & 0777) == 0600);
}

static void says_why_a_write_failed(void **state)
{
    (void)state;
    static const char block[100000];
    write_text("file", "old");
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1000, before.rlim_max });
    qs_error err;
    bool written = output_write_file("file", block, sizeof block, &err);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(written);
    assert_int_equal(err.code, QS_ERR_WRITE);
    assert_string_equal(err.file, "file");
    assert_contains(err.message, "too large");
    assert_file_is("file", "old");
    assert_int_equal(count_entries("."), 1);

    assert_false(output_write_file("/dev/full", "x", 1, &err));
    assert_contains(err.message, "No space");
    assert_false(output_write_file("file/below", "x", 1, &err));
    assert_contains(err.message, "Not a directory");
    assert_false(output_write_file(".", "x", 1, &err));
    assert_contains(err.message, "Is a directory");
    assert_false(output_make_folder("file", &err));
    assert_int_equal(err.code, QS_ERR_WRITE);
}

static void writes_pipes_and_standard_output_directly(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    assert_true(output_write_file("pipe", "abc", 3, NULL));
    char text[8] = "";
    assert_int_equal(read(reader, text, sizeof text), 3);
    close(reader);

    begin_capture();
    fputs("1", stdout);
    bool written = output_write_file("-", "2", 1, NULL) && output_write_file("/dev/stdout", "3", 1, NULL);
    end_capture();
    assert_true(written);
    assert_string_equal(printed, "123");
}

/* With few descriptors to spare, files get names. */
static void allow_descriptors(rlim_t count)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ count ? count : limit.rlim_max, limit.rlim_max });
}

static void leaves_nothing_when_killed(void **state)
{
    (void)state;
    int probe = open(".", O_TMPFILE | O_WRONLY, 0600);
    if (probe < 0 || close(probe) != 0 || access("/proc/self/fd", F_OK) != 0)
        skip();
    write_text("one", "old");
    pid_t child = fork();
    if (child == 0) {
        output *finished = output_open("one", NULL);
        if (finished && output_finish(finished, NULL) && output_open("two", NULL))
            raise(SIGKILL);
        _exit(0);
    }
    int status;
    assert_true(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    assert_int_equal(count_entries("."), 1);
    assert_file_is("one", "old");
}

static void more_files_than_descriptors_may_wait(void **state)
{
    (void)state;
    output *waiting[100];
    allow_descriptors(64);
    for (size_t i = 0; i < COUNT_OF(waiting); i++) {
        char name[16];
        snprintf(name, sizeof name, "%zu", i);
        assert_true((waiting[i] = output_open(name, NULL)) && output_finish(waiting[i], NULL));
    }
    for (size_t i = 0; i < COUNT_OF(waiting); i++)
        assert_true(output_commit(waiting[i], NULL));
    allow_descriptors(0);
    assert_int_equal(count_entries("."), COUNT_OF(waiting));
}

static void leaves_nothing_when_interrupted(void **state)
{
    (void)state;
    static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        pid_t child = fork();
        if (child == 0) {
            signal(signals[i], SIG_DFL); /* a background job inherits some as ignored */
            allow_descriptors(2 * (rlim_t)dup(STDIN_FILENO));
            if (output_open("one", NULL) && count_entries(".") == 1)
                raise(signals[i]);
            _exit(0);
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == signals[i]);
        assert_int_equal(count_entries("."), 0);
    }
}

static void refuses_an_input_by_any_name(void **state)
{
    (void)state;
    write_text("input", "precious");
    assert_false(link("input", "hard") || symlink("input", "soft"));
    output_protect("input");
    output_protect("/dev/null");
    static const char *const names[] = { "input", "./input", "hard", "soft", "new/../input" };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        qs_error err;
        assert_false(output_write_file(names[i], "x", 1, &err));
        assert_int_equal(err.code, QS_ERR_ARGUMENT);
    }
    assert_file_is("input", "precious");
    assert_true(output_write_file("/dev/null", "x", 1, NULL));
}

int main(void)
{
    /* The first must find the signals not yet watched, and the last protects an inode that could be reused. */
    const struct CMUnitTest tests[] = {
        sandboxed_test(leaves_nothing_when_interrupted),
        sandboxed_test(leaves_nothing_when_killed),
        sandboxed_test(more_files_than_descriptors_may_wait),
        sandboxed_test(appears_only_when_committed),
        sandboxed_test(keeps_the_old_file_and_the_callers_error),
        sandboxed_test(keeps_links_and_modes),
        sandboxed_test(says_why_a_write_failed),
        sandboxed_test(writes_pipes_and_standard_output_directly),
        sandboxed_test(refuses_an_input_by_any_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
