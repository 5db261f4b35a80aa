#include "qskinpack/threads.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct batch {
    void (*task)(void *context, uint32_t index);
    void *context;
    uint32_t count;
    atomic_uint_fast64_t next;
    uint32_t helpers; /* the pool's threads that are at work on it */
} batch;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER, left = PTHREAD_COND_INITIALIZER;
static batch *open_batch; /* NULL once all its tasks have been taken */
static uint32_t thread_count;
static _Thread_local bool in_task;

static void run_tasks(batch *work)
{
    for (uint64_t index; (index = work->next++) < work->count;)
        work->task(work->context, (uint32_t)index);
}

static void *serve(void *unused)
{
    in_task = true;
    pthread_mutex_lock(&lock);
    for (;;) {
        while (!open_batch)
            pthread_cond_wait(&posted, &lock);
        batch *work = open_batch;
        work->helpers++;
        pthread_mutex_unlock(&lock);
        run_tasks(work);
        pthread_mutex_lock(&lock);
        open_batch = NULL;
        if (--work->helpers == 0)
            pthread_cond_signal(&left);
    }
    return unused;
}

/* The caller works too, so a thread that cannot be started only makes it slower. */
static void run(void *unused, void (*task)(void *context, uint32_t index), void *context, uint32_t count)
{
    (void)unused;
    batch work = { .task = task, .context = context, .count = count };
    if (in_task || count < 2) {
        run_tasks(&work);
        return;
    }
    pthread_t thread;
    while (thread_count + 1 < count && (int)thread_count + 1 < omp_get_max_threads() &&
           pthread_create(&thread, NULL, serve, NULL) == 0) {
        pthread_detach(thread);
        thread_count++;
    }
    pthread_mutex_lock(&lock);
    open_batch = &work;
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&posted);
    in_task = true;
    run_tasks(&work);
    in_task = false;
    pthread_mutex_lock(&lock);
    open_batch = NULL;
    while (work.helpers)
        pthread_cond_wait(&left, &lock);
    pthread_mutex_unlock(&lock);
}

const qs_parallel thread_pool = { run, NULL };
