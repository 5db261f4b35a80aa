/* The workers are POSIX threads, since OpenMP's spin while they wait and so take the cores from a software renderer. */
#include "common/frames/pipeline.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_WORKERS = 8,       /* one painter cannot feed more */
    SPARE_SLOTS = 2,       /* one being painted, and one ready for the next free worker */
    RING_BYTES = 128 << 20 /* huge frames get fewer slots, down to one */
};

typedef struct slot {
    frame_job job;
    bool done, ok;
    qs_error err;
} slot;

struct pipeline {
    pipeline_stages stages;
    slot slots[MAX_WORKERS + SPARE_SLOTS];
    pthread_t workers[MAX_WORKERS];
    size_t slot_count, worker_count;
    uint64_t taken;
    pthread_mutex_t lock; /* guards what follows, and each slot's `done` */
    pthread_cond_t work_ready, work_done;
    uint64_t submitted, begun;
    bool stopping;
};

/* Called with the lock held, and a job waiting. */
static void work_on_next(pipeline *self)
{
    slot *next = &self->slots[self->begun++ % self->slot_count];
    pthread_mutex_unlock(&self->lock);
    next->ok = self->stages.work(self->stages.user, &next->job, &next->err);
    pthread_mutex_lock(&self->lock);
    next->done = true;
    pthread_cond_signal(&self->work_done);
}

static void *run_worker(void *argument)
{
    pipeline *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->stopping) {
        if (self->begun < self->submitted)
            work_on_next(self);
        else
            pthread_cond_wait(&self->work_ready, &self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

pipeline *pipeline_start(cli_size size, pipeline_stages stages, qs_error *err)
{
    pipeline *self = allocate_zeroed(1, sizeof *self, err);
    if (!self)
        return NULL;
    self->stages = stages;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->work_ready, NULL);
    pthread_cond_init(&self->work_done, NULL);

    size_t frame_bytes = (size_t)size.width * size.height * 4;
    size_t workers = smaller((size_t)omp_get_max_threads(), MAX_WORKERS);
    self->slot_count = smaller(workers + SPARE_SLOTS, 1 + RING_BYTES / frame_bytes);
    for (size_t i = 0; i < self->slot_count; i++) {
        self->slots[i].job.image = (qs_image){ size.width, size.height, allocate_zeroed(frame_bytes, 1, err) };
        if (!self->slots[i].job.image.pixels) {
            pipeline_stop(self);
            return NULL;
        }
    }
    /* Fewer workers, or none, will do: the caller works too while it waits. */
    while (self->worker_count < workers &&
           pthread_create(&self->workers[self->worker_count], NULL, run_worker, self) == 0)
        self->worker_count++;
    return self;
}

static bool take_oldest(pipeline *self, qs_error *err)
{
    slot *oldest = &self->slots[self->taken++ % self->slot_count];
    pthread_mutex_lock(&self->lock);
    while (!oldest->done) {
        if (self->begun < self->submitted)
            work_on_next(self);
        else
            pthread_cond_wait(&self->work_done, &self->lock);
    }
    oldest->done = false;
    pthread_mutex_unlock(&self->lock);
    if (!oldest->ok)
        *err = oldest->err;
    return oldest->ok && self->stages.take(self->stages.user, &oldest->job, err);
}

frame_job *pipeline_next(pipeline *self, qs_error *err)
{
    if (self->submitted - self->taken == self->slot_count && !take_oldest(self, err))
        return NULL;
    return &self->slots[self->submitted % self->slot_count].job;
}

void pipeline_submit(pipeline *self)
{
    pthread_mutex_lock(&self->lock);
    self->submitted++;
    pthread_cond_signal(&self->work_ready);
    pthread_mutex_unlock(&self->lock);
}

bool pipeline_drain(pipeline *self, qs_error *err)
{
    while (self->taken < self->submitted) {
        if (!take_oldest(self, err))
            return false;
    }
    return true;
}

void pipeline_stop(pipeline *self)
{
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    pthread_cond_broadcast(&self->work_ready);
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < self->worker_count; i++)
        pthread_join(self->workers[i], NULL);
    for (size_t i = 0; i < self->slot_count; i++) {
        free(self->slots[i].job.image.pixels);
        free(self->slots[i].job.encoded.data);
    }
    pthread_cond_destroy(&self->work_done);
    pthread_cond_destroy(&self->work_ready);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
