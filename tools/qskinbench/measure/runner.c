/* Starts the workers one after another, and gathers what they found. It never touches the GPU itself, so
 * it outlives any driver: a worker that crashes or stops making steps costs the row that it was at. */
#include <errno.h>
#include <fcntl.h>
#include <nettle/base64.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/progress.h"
#include "qskin/image.h"
#include "qskinbench/measure/job.h"

enum { POLL_MS = 200, KILL_POLLS = 25 };
enum { NOT_STARTED = -1, STOPPED = -2 }; /* in place of a wait status */

static volatile sig_atomic_t interruption;

static void on_interrupt(int number)
{
    interruption = number;
}

static void on_child(int number)
{
    (void)number;
}

static void catch_signal(int number, void (*handler)(int), struct sigaction *previous)
{
    sigaction(number, NULL, previous);
    if (previous->sa_handler != SIG_IGN || number == SIGCHLD)
        sigaction(number, &(struct sigaction){ .sa_handler = handler }, NULL);
}

/* A new image, not only a fork, so that each worker has its own address layout. */
static void become_worker(const job *j, int descriptor)
{
    char number[16];
    SET_TEXT(number, "%d", descriptor);
    setenv(WORKER_VARIABLE, number, 1);

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (j->repetition == PORTRAIT_PASS)
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO); /* a missing texture is no concern of a benchmark */
    dup2(STDERR_FILENO, STDOUT_FILENO);                   /* a driver's chatter must not land among the results */
    execl("/proc/self/exe", "qskinbench", (char *)NULL);
    /* A bare chroot has no /proc. NOLINTNEXTLINE(performance-no-int-to-ptr) */
    execl((const char *)getauxval(AT_EXECFN), "qskinbench", (char *)NULL);
    _exit(127);
}

/* A process that is stuck in the kernel outlives SIGKILL. It is then left behind, and never runs again. */
static void stop_worker(pid_t child)
{
    kill(child, SIGKILL);
    for (int i = 0; i < KILL_POLLS && waitpid(child, NULL, WNOHANG) == 0; i++)
        poll(NULL, 0, POLL_MS);
}

/* Returns its wait status, NOT_STARTED or STOPPED. `shown` counts the rows that the bar has been given. */
static int run_worker(job *j, int descriptor, uint32_t *shown)
{
    j->current_row = -1;
    j->rows_done = j->steps = 0;
    j->state = WORKER_BUSY;
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        become_worker(j, descriptor);
    if (child < 0)
        return NOT_STARTED;
    /* Polls are counted, and not the clock, so that time spent suspended is not held against the worker. */
    for (uint32_t steps = 0, idle_polls = 0;;) {
        int status = NOT_STARTED;
        bool running = waitpid(child, &status, WNOHANG) == 0;
        uint32_t done = j->rows_done > *shown ? j->rows_done : *shown;
        progress_advance(done - *shown);
        *shown = done;
        if (!running)
            return status;
        idle_polls = j->steps == steps ? idle_polls + 1 : 0;
        steps = j->steps;
        if (interruption || idle_polls * (POLL_MS / 1e3) > j->settings.deadline) {
            stop_worker(child);
            return STOPPED;
        }
        poll(NULL, 0, POLL_MS); /* the child's end cuts this short */
    }
}

/* Fails the row that a worker was at when it crashed or hung. False if the run cannot go on. */
static bool blame(job *j, int status, bool was_probing, qs_error *err)
{
    char what[128];
    if (status == STOPPED)
        SET_TEXT(what, "hung (no progress for %g s; --deadline allows more)", j->settings.deadline);
    else
        SET_TEXT(what, "crashed (%s)", strsignal(WTERMSIG(status)));
    row *culprit = j->current_row >= 0 ? &j->rows[j->current_row] : NULL;
    if (j->repetition == PORTRAIT_PASS) {
        report_warning("the process that draws the character %s, so the report has no picture of it", what);
        j->state = WORKER_DONE;
    } else if (culprit && culprit->state != ROW_FAILED) {
        culprit->state = ROW_FAILED;
        SET_TEXT(culprit->reason, "the process %s", what);
    } else if (!was_probing) {
        return tool_fail(err, QS_ERR_DEVICE, NULL, "outside any row, a worker process %s", what);
    }
    return true;
}

/* Every restart has one row or one probe fewer to fail on, so this ends. */
static bool run_pass(job *j, int descriptor, qs_error *err)
{
    uint32_t shown = 0;
    do {
        size_t probed = j->capacity_count;
        int status = run_worker(j, descriptor, &shown);
        if (interruption)
            return true;
        if (j->error.code != QS_OK) {
            *err = j->error;
            return false;
        }
        if (status == NOT_STARTED)
            return tool_fail(err, QS_ERR_DEVICE, NULL, "cannot start a worker process: %s", strerror(errno));
        if (status != STOPPED && WIFEXITED(status) && (WEXITSTATUS(status) != EXIT_DONE || j->state == WORKER_BUSY))
            return tool_fail(err, QS_ERR_DEVICE, NULL, "a worker process ended with status %d", WEXITSTATUS(status));
        if (j->state == WORKER_BUSY && !blame(j, status, j->capacity_count > probed, err))
            return false;
    } while (j->state != WORKER_DONE);
    return true;
}

static bool run_passes(job *j, int descriptor, qs_error *err)
{
    bool going = true;
    for (j->repetition = CHECK_PASS; going && !interruption && j->repetition < (int32_t)j->context.repetitions;
         j->repetition++) {
        if (j->repetition == PORTRAIT_PASS && !j->has_picture[PICTURE_OF_FRAME])
            continue;
        if (j->repetition == CHECK_PASS)
            progress_begin("checking", j->row_count);
        else if (j->repetition == 0)
            progress_begin("timing", j->row_count * j->context.repetitions);
        going = run_pass(j, descriptor, err);
    }
    progress_end();
    if (j->unsettled)
        report_warning("the driver's own threads never came to rest, so they may have disturbed the timings");
    return going;
}

static char *as_base64_png(uint8_t *pixels)
{
    memory_file png;
    bool written = qs_image_write_png(&(qs_image){ PICTURE_SIDE, PICTURE_SIDE, pixels }, QS_PNG_NO_ALPHA,
                                      memory_file_open(&png), NULL);
    must_exist(written ? memory_file_close(&png) : NULL);
    char *text = must_allocate(BASE64_ENCODE_RAW_LENGTH(png.size) + 1, 1);
    base64_encode_raw(text, png.size, (const uint8_t *)png.data);
    free(png.data);
    return text;
}

static void gather(results *run, job *j, bool finished)
{
    run->context = j->context;
    run->context.interrupted = !finished;
    for (size_t i = 0; i < j->row_count; i++) {
        row *r = &run->rows[i];
        *r = j->rows[i];
        if (r->state == ROW_PLANNED || (r->state == ROW_CHECKED && r->sample_count == 0)) {
            r->state = ROW_SKIPPED;
            SET_TEXT(r->reason, "the run was interrupted");
        }
    }
    for (size_t i = 0; i < j->capacity_count; i++)
        if (j->capacities[i].max_joints > 0)
            *APPEND(run->capacities, run->capacity_count) = j->capacities[i];
    for (size_t i = 0; i < PICTURE_COUNT; i++)
        run->pictures[i] = j->has_picture[i] ? as_base64_png(j->pictures[i]) : NULL;
}

int run_workers(results *run, const job_settings *settings, const user_shaders *shaders, const qs_source *sources,
                size_t source_count, qs_error *err)
{
    job *j;
    int descriptor = job_create(&j, run, sources, source_count, err);
    if (descriptor < 0)
        return -1;
    j->settings = *settings;
    j->shaders.count = shaders->count;
    memcpy(j->shaders.items, shaders->items, shaders->count * sizeof *shaders->items);

    static const int caught[] = { SIGINT, SIGTERM, SIGCHLD };
    struct sigaction previous[COUNT_OF(caught)];
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        catch_signal(caught[i], caught[i] == SIGCHLD ? on_child : on_interrupt, &previous[i]);
    bool going = run_passes(j, descriptor, err);
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        sigaction(caught[i], &previous[i], NULL);

    gather(run, j, going && !interruption);
    job_unmap(j);
    close(descriptor);
    return going ? interruption : -1;
}
