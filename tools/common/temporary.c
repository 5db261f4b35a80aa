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
#include <unistd.h>

#include "common/report.h"

struct temporary {
    LIST_ENTRY(temporary) link;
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
        /* One that is ignored, as under nohup, or that the tool handles, stays so. */
        if (sigaction(fatal[i], NULL, &previous) == 0 && previous.sa_handler == SIG_DFL)
            sigaction(fatal[i], &(struct sigaction){ .sa_handler = on_fatal_signal }, NULL);
    }
}

void temporary_watch_signals(void)
{
    static pthread_once_t installed = PTHREAD_ONCE_INIT;
    pthread_once(&installed, install_cleanup);
}

temporary *temporary_create(const char *neighbour, int *descriptor)
{
    static unsigned serial;
    temporary_watch_signals();

    const char *slash = strrchr(neighbour, '/');
    int folder_length = slash ? (int)(slash - neighbour) + 1 : 0;
    size_t capacity = (size_t)folder_length + 48;
    temporary *file = malloc(sizeof *file + capacity);
    if (!file)
        return NULL;
    sigset_t mask = lock_files();
    do {
        snprintf(file->path, capacity, "%.*s.qskin-%ld-%u.tmp", folder_length, neighbour, (long)getpid(), serial++);
        *descriptor = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (*descriptor < 0 && errno == EEXIST);
    if (*descriptor >= 0)
        LIST_INSERT_HEAD(&files, file, link);
    unlock_files(&mask);
    if (*descriptor >= 0)
        return file;
    free(file);
    return NULL;
}

static void forget(temporary *file)
{
    sigset_t mask = lock_files();
    LIST_REMOVE(file, link);
    unlock_files(&mask);
    free(file);
}

void temporary_remove(temporary *file)
{
    int cause = errno;
    unlink(file->path);
    forget(file);
    errno = cause;
}

bool temporary_rename(temporary *file, const char *path)
{
    bool renamed = rename(file->path, path) == 0;
    if (renamed)
        forget(file);
    else
        temporary_remove(file);
    return renamed;
}
