/* A fixed ring of frames between the painting thread and the workers, so memory does not grow with the run. */
#ifndef QS_TOOLS_FRAMES_PIPELINE_H
#define QS_TOOLS_FRAMES_PIPELINE_H

#include "common/frames/target.h"

typedef struct pipeline pipeline;

typedef struct pipeline_stages {
    bool (*work)(void *user, frame_job *job, qs_error *err); /* on the workers */
    bool (*take)(void *user, frame_job *job, qs_error *err); /* on the caller's thread, in order */
    void *user;
} pipeline_stages;

pipeline *pipeline_start(cli_size size, pipeline_stages stages, qs_error *err);
/* Waits for a job to fill in and submit. NULL if an earlier one failed. */
frame_job *pipeline_next(pipeline *self, qs_error *err);
void pipeline_submit(pipeline *self);
/* Waits until every submitted job has been taken. */
bool pipeline_drain(pipeline *self, qs_error *err);
/* Drops the jobs not yet begun. Accepts NULL. */
void pipeline_stop(pipeline *self);

#endif
