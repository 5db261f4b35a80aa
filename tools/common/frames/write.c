/* Paints the planned frames and passes each to the targets that want it. */
#include <inttypes.h>

#include "common/frames/pipeline.h"
#include "common/progress.h"

enum { MAX_TARGETS = 3 };

typedef struct open_target {
    const frame_target *kind;
    void *state;
} open_target;

typedef struct writer {
    const frame_plan *plan;
    open_target targets[MAX_TARGETS];
    size_t target_count;
    uint64_t stride; /* from one painted frame to the next, in the plan's frames */
} writer;

static uint64_t stride_of(const open_target *target)
{
    return target->kind->stride ? target->kind->stride(target->state) : 1;
}

static bool work(void *user, frame_job *job, qs_error *err)
{
    const writer *self = user;
    for (const open_target *target = self->targets; target < self->targets + self->target_count; target++) {
        if (job->position % stride_of(target) == 0 && !target->kind->work(target->state, job, err))
            return false;
    }
    return true;
}

static bool take(void *user, frame_job *job, qs_error *err)
{
    const writer *self = user;
    for (const open_target *target = self->targets; target < self->targets + self->target_count; target++) {
        if (target->kind->take && !target->kind->take(target->state, job, err))
            return false;
    }
    progress_advance(1);
    return true;
}

static bool open_targets(writer *self, qs_error *err)
{
    const frame_options *options = self->plan->options;
    const frame_target *kinds[MAX_TARGETS] = { output_target(options), options->sheet ? &sheet_target : NULL,
                                               options->expect ? &expect_target : NULL };
    for (size_t i = 0; i < MAX_TARGETS; i++) {
        if (!kinds[i])
            continue;
        void *state = kinds[i]->open(self->plan, err);
        if (!state)
            return false;
        self->targets[self->target_count++] = (open_target){ kinds[i], state };
    }
    self->stride = self->target_count == 1 ? stride_of(&self->targets[0]) : 1;
    return true;
}

static bool paint_all(const writer *self, pipeline *jobs, frame_painter paint, void *user, qs_error *err)
{
    const frame_plan *plan = self->plan;
    for (uint64_t position = 0; position < plan->count; position += self->stride) {
        frame_job *job = pipeline_next(jobs, err);
        if (!job)
            return false;
        job->position = position;
        job->index = plan->first + position * plan->step;
        if (!paint(user, (double)job->index / plan->options->fps, &job->image, err))
            return false;
        pipeline_submit(jobs);
    }
    return pipeline_drain(jobs, err);
}

static bool run(writer *self, frame_painter paint, void *user, qs_error *err)
{
    pipeline *jobs = pipeline_start(self->plan->options->size, (pipeline_stages){ work, take, self }, err);
    if (!jobs)
        return false;
    progress_begin("frames", (self->plan->count + self->stride - 1) / self->stride);
    bool ok = paint_all(self, jobs, paint, user, err);
    pipeline_stop(jobs);
    progress_end();
    return ok;
}

int frames_write(const frame_plan *plan, frame_painter paint, void *user)
{
    if (!plan->count)
        report_warning("--frames and --every pick none of the frames 0 to %" PRIu64, plan->run_count - 1);
    writer self = { .plan = plan };
    qs_error err;
    int status = open_targets(&self, &err) && run(&self, paint, user, &err) ? EXIT_DONE : report_error(&err);
    for (size_t i = 0; i < self.target_count; i++) {
        int closed = self.targets[i].kind->close(self.targets[i].state, status == EXIT_DONE);
        status = status == EXIT_DONE ? closed : status;
    }
    return status;
}
