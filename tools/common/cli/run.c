/* What happens round a verb: requests such as --help before it, and the check of standard output after it. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/cli/tables.h"
#include "common/progress.h"
#include "common/temporary.h"

/* glibc reserves 64 MiB of addresses for each thread's heap. Under ulimit -v, that starves Mesa, which then crashes. */
static void spare_address_space(void)
{
#ifdef M_ARENA_MAX
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
#endif
}

static void prepare_process(void)
{
    spare_address_space();
    /* A closed pipe and a file size limit then become failed writes, which clean up and say so. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    temporary_watch_signals();
    setvbuf(stderr, NULL, _IOLBF, 0); /* whole lines, where several tools share a log */
    /* Were a standard descriptor closed, an output file would take its number and receive our messages. Opened the
     * wrong way round, it still fails when used. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static int answer_request(const cli_line *line)
{
    qs_error err;
    bool done = true;
    if (strcmp(line->request, "--version") == 0)
        printf("%s %s\n", line->tool->name, QS_VERSION);
    else if (strcmp(line->request, "--help-completion") == 0)
        cli_write_completion(stdout, line->tool);
    else if (strcmp(line->request, "--help-man") == 0)
        done = cli_write_man(stdout, line->tool, &err);
    else
        done = cli_write_help(stdout, line->tool, line->verb_index ? line->verb : NULL, &err);
    return done ? EXIT_DONE : report_error(&err);
}

static int report_misuse(const cli_line *line, const qs_error *err)
{
    int status = report_error(err);
    if (status == EXIT_INPUT && !err->file[0])
        fprintf(stderr, "Try '%s%s%s --help'.\n", line->tool->name, line->verb_index ? " " : "",
                line->verb_index ? line->verb->name : "");
    return status;
}

static int run_verb(const cli_line *line)
{
    qs_error err;
    void *settings = cli_default_settings(line->verb, &err);
    if (!settings)
        return report_error(&err);
    cli_args args = { 0 };
    int status = cli_parse(line, settings, &args, &err) ? line->verb->run(settings, &args) : report_misuse(line, &err);
    progress_end();
    cli_release(line->verb, settings, &args);
    free(settings);
    return status;
}

static int check_standard_output(int status)
{
    errno = 0;
    if ((fflush(stdout) == 0 && !ferror(stdout)) || status > EXIT_MISMATCH)
        return status;
    if (errno == EPIPE) /* as after `| head`: the reader has all it wants */
        return EXIT_MACHINE;
    return report_failure(EXIT_MACHINE, "standard output: cannot write%s%s", errno ? ": " : "",
                          errno ? strerror(errno) : "");
}

int cli_main(const cli_tool *tool, int argc, char **argv)
{
    prepare_process();
    report_set_tool(tool->name);
    cli_line line = { .tool = tool, .count = argc, .words = argv };
    qs_error err;
    if (!cli_scan(&line, &err))
        return report_misuse(&line, &err);
    return check_standard_output(line.request ? answer_request(&line) : run_verb(&line));
}
