/* The first worker's job: checks every row's output, and fits each group's workload to the device. */
#include <math.h>
#include <string.h>

#include "qskinbench/measure/cpu_row.h"
#include "qskinbench/measure/worker.h"

enum { CHECKED_POSES = 4, MAX_FITTED_INSTANCES = 512, MAX_COPIES = 4096, CROWD = 8 };
/* Far above the clock's and glFinish's own cost, and below a scheduler's time slice. */
static const double shortest_frame = 0.8e6;
static const double overhead_allowed = 0.1;

static uint32_t checked_poses(const worker *w)
{
    /* A large mesh is checked in fewer poses, to keep it within the output buffer. */
    return w->scene.geometry->vertex_count < MAX_OUTPUT_VERTICES / (4 * CHECKED_POSES) ? CHECKED_POSES : 1;
}

static bool check_row(worker *w, row *r, qs_error *err)
{
    timed_row *t = worker_open(w, r, (workload){ checked_poses(w), 1 }, err);
    if (!t)
        return false;
    bool right = r->key.is_gpu ? gpu_row_check((gpu_row *)t, err) : cpu_row_check(t, err);
    t->close(t);
    return right;
}

static bool has_flag(const row *r, uint32_t flag)
{
    return r->key.is_gpu && (stage_find(r->key.stage)->flags & flag);
}

static bool can_add_copies(const row *r)
{
    return r->key.is_gpu && !has_flag(r, STAGE_SKINS_NOTHING);
}

/* Returns a frame's time, or 0 on failure. */
static double try_size(worker *w, row *r, workload size, double *overhead, qs_error *err)
{
    timed_row *t = worker_open(w, r, size, err);
    if (!t)
        return 0;
    double time = fmax(quick_frame_time(t), 1);
    *overhead = 0;
    if (can_add_copies(r)) {
        ((gpu_row *)t)->overhead_only = true;
        *overhead = fmin(quick_frame_time(t) / time, 1);
    }
    bool succeeded = t->succeeded(t, err);
    t->close(t);
    return succeeded ? time : 0;
}

/* Doubles the instances while a frame is too short. If fixed costs still weigh on a small crowd, it doubles the copies
 * in each draw instead. A size that the user or a baseline gave stays as it is. */
static workload fit(worker *w, row *r, double *overhead)
{
    uint32_t given = r->key.axes[AXIS_INSTANCES] ? r->key.axes[AXIS_INSTANCES] : w->job->settings.instances;
    workload size = { given ? given : has_flag(r, STAGE_DRAWS_TRIANGLES) ? 4 : 1, 1 };
    if (r->instances)
        size = (workload){ r->instances, r->copies };
    double most_copies = MAX_COPIES;
    if (has_flag(r, STAGE_WRITES_VERTICES))
        most_copies = fmin(most_copies, (double)MAX_OUTPUT_VERTICES / w->scene.geometry->vertex_count);
    double wanted = r->key.is_gpu ? shortest_frame : 2 * shortest_frame; /* SIMD takes a tenth of the baseline's time */
    qs_error err;
    for (workload next = size;;) {
        double time = try_size(w, r, next, overhead, &err);
        if (time == 0)
            return size;
        size = next;
        if (given || r->instances)
            return size;
        bool wants_more = *overhead > overhead_allowed ? time < 4 * wanted : time < wanted;
        if (wants_more && *overhead > overhead_allowed && size.instances >= CROWD && 2 * size.copies <= most_copies)
            next.copies *= 2;
        else if (wants_more && size.instances < MAX_FITTED_INSTANCES)
            next.instances *= 2;
        else
            return size;
    }
}

/* Rows of a group share one size, so that their frames compare. It is fitted to the baseline where there is one. */
static row *row_to_fit(const worker *w)
{
    row *best = NULL;
    int best_rank = -1;
    for (size_t i = 0; i < w->group_size; i++) {
        row *r = w->group[i];
        bool is_baseline = strcmp(r->key.technique, baseline_of(r)) == 0;
        int rank = 4 * is_baseline + 2 * !is_control(r->key.technique) + (strcmp(r->key.storage, "ubo") == 0);
        if (r->state == ROW_CHECKED && rank > best_rank) {
            best = r;
            best_rank = rank;
        }
    }
    return best;
}

static bool try_at_full_size(worker *w, row *r, qs_error *err)
{
    gpu_row *t = (gpu_row *)worker_open(w, r, (workload){ r->instances, r->copies }, err);
    if (!t)
        return false;
    gpu_row_describe(t);
    if (has_flag(r, STAGE_DRAWS_TRIANGLES) && !w->job->has_frame && !is_control(r->key.technique)) {
        gpu_row_photograph(t, w->job->frame);
        w->job->has_frame = true;
    }
    bool succeeded = t->base.succeeded(&t->base, err);
    t->base.close(&t->base);
    return succeeded;
}

bool check_and_fit_group(worker *w)
{
    qs_error err;
    for (size_t i = 0; i < w->group_size; i++, w->job->rows_done++) {
        row *r = w->group[i];
        if (r->state == ROW_PLANNED && check_row(w, r, &err))
            r->state = ROW_CHECKED;
        else if (r->state == ROW_PLANNED && !worker_give_up(w, r, &err))
            return false;
    }
    row *measure = row_to_fit(w);
    if (!measure)
        return true;
    double overhead = 0;
    workload size = fit(w, measure, &overhead);
    for (size_t i = 0; i < w->group_size; i++) {
        row *r = w->group[i];
        r->overhead = overhead;
        r->copies = r->instances ? r->copies : size.copies;
        r->instances = r->instances ? r->instances : size.instances;
        if (r->state == ROW_CHECKED && r->key.is_gpu && !try_at_full_size(w, r, &err) && !worker_give_up(w, r, &err))
            return false;
    }
    return true;
}
