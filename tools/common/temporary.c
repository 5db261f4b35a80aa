#include "common/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/report.h"

enum { NAME_BYTES = 48 };

struct temporary {
    LIST_ENTRY(temporary) link; /* once it has a name */
    int unnamed;                /* until then, the descriptor that keeps it alive; otherwise -1 */
    size_t folder_length;
    char path[];
};

static LIST_HEAD(, temporary) files;
/* A signal handler cannot take a mutex. It can take this, since whoever holds it has blocked signals. */
static atomic_flag files_busy = ATOMIC_FLAG_INIT;

static sigset_t lock_files(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    while (atomic_flag_test_and_set(&files_busy))
        poll(NULL, 0, 1);
    return before;
}

static void unlock_files(const sigset_t *before)
{
    atomic_flag_clear(&files_busy);
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

/* Keeps the lock, so that no thread starts another file in the process's last moments. */
static void remove_all(void)
{
    lock_files();
    for (const temporary *file = LIST_FIRST(&files); file; file = LIST_NEXT(file, link))
        unlink(file->path);
}

static void on_fatal_signal(int number)
{
    remove_all();
    sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
    raise(number); /* delivered on return, which restores the signal mask */
}

static void install_cleanup(void)
{
    atexit(remove_all);
    static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGABRT };
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction previous;
        /* A signal that is ignored, as under nohup, or that the tool handles, is left alone. */
        if (sigaction(fatal[i], NULL, &previous) == 0 && previous.sa_handler == SIG_DFL)
            sigaction(fatal[i], &(struct sigaction){ .sa_handler = on_fatal_signal }, NULL);
    }
}

void temporary_watch_signals(void)
{
    static pthread_once_t installed = PTHREAD_ONCE_INIT;
    pthread_once(&installed, install_cleanup);
}

static const char *path_in_proc(int descriptor, char path[NAME_BYTES])
{
    snprintf(path, NAME_BYTES, "/proc/self/fd/%d", descriptor);
    return path;
}

/* An unnamed file goes with the process, even under SIGKILL. Naming it later needs /proc, and each holds a descriptor
 * until then, so they may take only half of those. */
static int open_unnamed(const char *folder)
{
    char path[NAME_BYTES];
    struct rlimit limit;
    int descriptor = open(*folder ? folder : ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0 || (getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)descriptor < limit.rlim_cur / 2 &&
                           access(path_in_proc(descriptor, path), F_OK) == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

static int link_unnamed(const temporary *file, const char *path)
{
    char source[NAME_BYTES];
    return linkat(AT_FDCWD, path_in_proc(file->unnamed, source), AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

/* Creates a hidden file, or links the unnamed one there. Returns what open or linkat does. */
static int give_name(temporary *file)
{
    static unsigned serial;
    int result;
    sigset_t mask = lock_files();
    do {
        snprintf(file->path + file->folder_length, NAME_BYTES, ".qskin-%ld-%u.tmp", (long)getpid(), serial++);
        result = file->unnamed >= 0 ? link_unnamed(file, file->path)
                                    : open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (result < 0 && errno == EEXIST);
    if (result >= 0) {
        LIST_INSERT_HEAD(&files, file, link);
        if (file->unnamed >= 0)
            close(file->unnamed);
        file->unnamed = -1;
    }
    unlock_files(&mask);
    return result;
}

static void forget(temporary *file)
{
    if (file->unnamed >= 0) {
        close(file->unnamed);
    } else {
        sigset_t mask = lock_files();
        LIST_REMOVE(file, link);
        unlock_files(&mask);
    }
    free(file);
}

temporary *temporary_create(const char *neighbour, int *descriptor)
{
    temporary_watch_signals();
    const char *slash = strrchr(neighbour, '/');
    size_t folder_length = slash ? (size_t)(slash - neighbour) + 1 : 0;
    temporary *file = calloc(1, sizeof *file + folder_length + NAME_BYTES);
    if (!file)
        return NULL;
    file->folder_length = folder_length;
    file->unnamed = open_unnamed(memcpy(file->path, neighbour, folder_length));
    *descriptor = file->unnamed >= 0 ? fcntl(file->unnamed, F_DUPFD_CLOEXEC, 0) : give_name(file);
    if (*descriptor >= 0)
        return file;
    if (file->unnamed >= 0)
        close(file->unnamed);
    free(file);
    return NULL;
}

void temporary_remove(temporary *file)
{
    int cause = errno;
    if (file->unnamed < 0)
        unlink(file->path);
    forget(file);
    errno = cause;
}

/* A link cannot replace a file, so if `path` exists the new file takes a hidden name first, and is then renamed. */
bool temporary_rename(temporary *file, const char *path)
{
    bool renamed = file->unnamed < 0 ? rename(file->path, path) == 0
                                     : link_unnamed(file, path) == 0 ||
                                           (errno == EEXIST && give_name(file) == 0 && rename(file->path, path) == 0);
    if (renamed)
        forget(file);
    else
        temporary_remove(file);
    return renamed;
}
