/* Chooses the rows, and starts a worker for each chip. A driver reads its chip from the environment when it is loaded,
 * and aborts on one that it does not know, so each needs a process of its own. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/suggest.h"
#include "qskinbench/cost/chips.h"
#include "qskinbench/cost/worker.h"
#include "qskinbench/results/results.h"

/* Vulkan has no plain uniforms. */
static const char *const storages[] = { "ubo", "texture", "ssbo" };

typedef struct launcher {
    const cost_request *request;
    cost_job *job;
    int descriptor; /* of the job's memory */
    char *program, *root;
} launcher;

/* Calls `visit` with each name in the list until it returns true, and returns whether it did. */
static bool any_name(const cli_list *list, bool (*visit)(const char *name, void *user), void *user)
{
    bool stopped = false;
    for (size_t i = 0; !stopped && i < list->count; i++) {
        char *copy = must_format("%s", list->items[i]), *rest = copy;
        for (const char *name; !stopped && (name = strtok_r(rest, ", ", &rest));)
            stopped = visit(name, user);
        free(copy);
    }
    return stopped;
}

static bool is_named(const char *name, void *wanted)
{
    return strcasecmp(name, wanted) == 0;
}

static bool is_chosen(const cli_list *list, const char *name)
{
    return list->count == 0 || any_name(list, is_named, (void *)name);
}

typedef struct name_check {
    const char *option;
    const char *known[MAX_COST_ROWS];
    size_t count;
    qs_error *err;
} name_check;

static bool is_unknown(const char *name, void *user)
{
    const name_check *check = user;
    suggestion names = { .given = name };
    for (size_t i = 0; i < check->count; i++) {
        if (strcasecmp(name, check->known[i]) == 0)
            return false;
        suggestion_offer(&names, check->known[i]);
    }
    tool_error(check->err, QS_ERR_ARGUMENT, NULL, "no %s to compile for is named \"%.100s\"; %s", check->option, name,
               suggestion_advice(&names));
    return true;
}

/* The passthrough is always there, to show what the rest of the shader costs. */
static bool plan_rows(cost_job *job, const cost_request *request, qs_error *err)
{
    name_check of_chips = { "chip", .err = err }, of_techniques = { "technique", .err = err },
               of_storages = { "storage", .err = err };
    for (const chip *c = chips; c->name; c++)
        of_chips.known[of_chips.count++] = c->name;
    technique t;
    for (uint32_t i = 0; technique_at(request->shaders, i, &t); i++)
        if (!is_yardstick(t.name) && strcmp(t.name, BASELINE_AGAIN) != 0)
            of_techniques.known[of_techniques.count++] = t.name;
    for (size_t s = 0; s < COUNT_OF(storages); s++) {
        of_storages.known[of_storages.count++] = storages[s];
        for (size_t i = 0; is_chosen(&request->storages, storages[s]) && i < of_techniques.count; i++) {
            const char *name = of_techniques.known[i];
            if (!is_chosen(&request->techniques, name) && strcmp(name, PASSTHROUGH) != 0)
                continue;
            cost *planned = &job->rows[job->row_count++];
            SET_TEXT(planned->technique, "%s", name);
            SET_TEXT(planned->storage, "%s", storages[s]);
        }
    }
    return !any_name(&request->chips, is_unknown, &of_chips) &&
           !any_name(&request->techniques, is_unknown, &of_techniques) &&
           !any_name(&request->storages, is_unknown, &of_storages);
}

static const char *folder_of(const char *path)
{
    return dirname(must_format("%s", path));
}

/* If `family` names a chip, RADV compiles for it with no shim. Drivers that were unpacked from another distribution
 * are run by that distribution's own dynamic linker. */
static void become_worker(const launcher *l, const chip *c, const driver_files *files, const char *family)
{
    int nowhere = open("/dev/null", O_WRONLY); /* drivers complain of all that a shim does not answer */
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    putenv(must_format(COST_WORKER_VARIABLE "=%d", l->descriptor));
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    setenv("VK_ICD_FILENAMES", files->manifests, 1);
    setenv("VK_DRIVER_FILES", files->manifests, 1);
    setenv("NODEVICE_SELECT", "1", 1);
    unsetenv("VK_INSTANCE_LAYERS");
    unsetenv("RADV_FORCE_FAMILY");
    if (c->driver->setting)
        putenv(must_format("%s", c->driver->setting));
    if (family)
        setenv("RADV_FORCE_FAMILY", family, 1);
    else if (c->driver->variable)
        setenv(c->driver->variable, c->id, 1);
    /* LD_PRELOAD cannot hold a space, so under a root the shim is named alone, and found on the library path. */
    if (!family)
        setenv("LD_PRELOAD", files->linker ? strrchr(files->shim, '/') + 1 : files->shim, 1);
    if (files->linker) {
        char *path =
            must_format("%s:%s", folder_of(files->linker), folder_of(files->shim ? files->shim : files->linker));
        execl(files->linker, files->linker, "--library-path", path, l->program, (char *)NULL);
    } else {
        execl(l->program, "qskinbench", (char *)NULL);
    }
    _exit(EXIT_MACHINE);
}

/* Returns whether the driver started. `status` gets the worker's wait status. */
static bool run_worker(const launcher *l, const chip *c, const driver_files *files, const char *family, int *status)
{
    cost_job *job = l->job;
    job->needs_null_device = family != NULL;
    job->compiler[0] = '\0';
    job->rows_done = 0;
    job->err.code = QS_OK;
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        become_worker(l, c, files, family);
    while (child > 0 && waitpid(child, status, 0) < 0 && errno == EINTR)
        continue;
    return *job->compiler;
}

static bool start_driver(const launcher *l, const chip *c, compiled_chip *outcome, int *status)
{
    driver_files files = find_driver(c->driver, l->root);
    bool started = false;
    for (const char *const *family = c->families; files.manifests && *family && !started; family++)
        started = run_worker(l, c, &files, *family, status);
    if (!started && files.manifests && files.shim)
        started = run_worker(l, c, &files, NULL, status);
    if (!started)
        SET_TEXT(outcome->reason, "%s. Install %s",
                 !files.manifests               ? "the driver is not installed"
                 : !files.shim && !*c->families ? "the shim is not installed"
                                                : "the installed driver does not start for that chip",
                 c->install);
    driver_files_release(&files);
    return started;
}

static bool compile_chip(costs *all, const launcher *l, const chip *c, qs_error *err)
{
    cost_job *job = l->job;
    compiled_chip *outcome = APPEND(all->chips, all->chip_count);
    SET_TEXT(outcome->name, "%s", c->name);
    for (uint32_t i = 0; i < job->row_count; i++)
        SET_TEXT(job->rows[i].chip, "%s", c->name);
    int status = 0;
    if (!start_driver(l, c, outcome, &status))
        return !l->request->chips.count ||
               tool_fail(err, QS_ERR_DEVICE, NULL, "%s cannot be compiled for: %s", c->name, outcome->reason);
    if (job->err.code != QS_OK) {
        *err = job->err;
        return false;
    }
    if (job->rows_done < job->row_count)
        return tool_fail(err, QS_ERR_DEVICE, NULL, "the compiler for %s stopped (%s) on %s in the storage %s", c->name,
                         WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited",
                         job->rows[job->rows_done].technique, job->rows[job->rows_done].storage);
    SET_TEXT(outcome->compiler, "%s", job->compiler);
    for (uint32_t i = 0; i < job->row_count; i++)
        *APPEND(all->rows, all->row_count) = job->rows[i];
    return true;
}

static bool prepare(launcher *l, qs_error *err)
{
    if (l->request->root && !(l->root = realpath(l->request->root, NULL)))
        return tool_fail(err, QS_ERR_READ, l->request->root, "%s", strerror(errno));
    /* A bare chroot has no /proc. NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const char *started_as = (const char *)getauxval(AT_EXECFN);
    l->program = realpath("/proc/self/exe", NULL);
    l->program = l->program ? l->program : must_format("%s", started_as);
    l->descriptor = memfd_create("qskinbench-cost", 0);
    if (l->descriptor >= 0 && ftruncate(l->descriptor, sizeof *l->job) == 0)
        l->job = mmap(NULL, sizeof *l->job, PROT_READ | PROT_WRITE, MAP_SHARED, l->descriptor, 0);
    if (l->job == MAP_FAILED)
        return tool_fail(err, QS_ERR_MEMORY, NULL, "cannot share memory with a worker process: %s", strerror(errno));
    l->job->shape = l->request->shape;
    for (; l->job->shaders.count < l->request->shaders->count; l->job->shaders.count++)
        l->job->shaders.items[l->job->shaders.count] = l->request->shaders->items[l->job->shaders.count];
    return plan_rows(l->job, l->request, err);
}

bool costs_compile(costs *c, const cost_request *request, qs_error *err)
{
    *c = (costs){ .shape = request->shape };
    launcher l = { request, MAP_FAILED, .descriptor = -1 };
    bool ok = prepare(&l, err);
    for (const chip *each = chips; ok && each->name; each++)
        ok = !is_chosen(&request->chips, each->name) || compile_chip(c, &l, each, err);
    if (l.job != MAP_FAILED)
        munmap(l.job, sizeof *l.job);
    if (l.descriptor >= 0)
        close(l.descriptor);
    free(l.program);
    free(l.root);
    return ok && (c->row_count > 0 || tool_fail(err, QS_ERR_DEVICE, NULL,
                                                "no chip can be compiled for here. AMD's "
                                                "need libvulkan1 and %s",
                                                chips[0].install));
}
