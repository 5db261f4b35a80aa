/* The first worker's job: checks every row's output, and fits each group's workload to the device. */
#include <math.h>
#include <string.h>

#include "qskinbench/measure/worker.h"

enum { CHECKED_POSES = 4, MAX_FITTED_INSTANCES = 512, MAX_COPIES = 4096, CROWD = 8 };
enum { FIRST_CROWD = 4, COPIES_STEP = 8, REPEATS_STEP = 4 };
/* Far above the clock's and a wait's own cost, and below a scheduler's time slice. */
static const double shortest_frame = 0.8e6;
static const double overhead_allowed = 0.1;
/* No GPU skins this many vertices in the time of an empty frame. */
static const double most_vertices_tried = 1 << 26;
static const double clear_growth = 1.5, clock_noise = 20e3;

/* How many times as long as the passthrough the baseline should take, for skinning to be what is measured. */
static const double clear_limit = 1.25;

static uint32_t checked_poses(const geometry *g)
{
    /* A large mesh is checked in fewer poses, to keep it within the output buffer. */
    return g->vertex_count < max_output_vertices(g) / 4 / CHECKED_POSES ? CHECKED_POSES : 1;
}

static bool check_row(worker *w, row *r, qs_error *err)
{
    timed_row *t = worker_open(w, r, (workload){ checked_poses(w->scene.geometry), 1, r->repeats }, err);
    if (!t)
        return false;
    bool right = t->check(t, err);
    t->close(t);
    return right;
}

static bool has_flag(const row *r, uint32_t flag)
{
    return r->key.is_gpu && (stage_find(r->key.stage)->flags & flag);
}

static bool skins_on_gpu(const row *r)
{
    return r->key.is_gpu && !has_flag(r, STAGE_SKINS_NOTHING);
}

typedef struct frame_cost {
    double whole, fixed; /* nanoseconds; the second with each draw cut to one primitive */
} frame_cost;

static bool try_size(worker *w, row *r, workload size, frame_cost *cost)
{
    qs_error err;
    timed_row *t = worker_open(w, r, size, &err);
    if (!t)
        return false;
    *cost = (frame_cost){ .whole = fmax(quick_frame_time(t), 1) };
    if (skins_on_gpu(r)) {
        t->cut(t);
        cost->fixed = quick_frame_time(t);
    }
    bool succeeded = t->succeeded(t, &err);
    t->close(t);
    return succeeded;
}

/* Some work must take clearly longer than none, or the driver is skipping it. Returns 0 if it does, or if the row
 * fails, which is found later; otherwise the most vertices that were tried. */
static double vertices_done_in_no_time(worker *w, row *r)
{
    const geometry *g = w->scene.geometry;
    double limit = has_flag(r, STAGE_WRITES_VERTICES) ? (double)max_output_vertices(g) : most_vertices_tried;
    uint32_t most_copies =
        has_flag(r, STAGE_PRESKINS) ? 1 : (uint32_t)fmin(fmax(limit / g->vertex_count, 1), MAX_DRAW_INSTANCES);
    for (workload size = { 1, 1, 0 };;) {
        frame_cost cost;
        if (!try_size(w, r, size, &cost) || cost.whole > clear_growth * cost.fixed + clock_noise)
            return 0;
        double vertices = (double)size.instances * size.copies * g->vertex_count;
        if (size.copies < most_copies)
            size.copies = COPIES_STEP * size.copies < most_copies ? COPIES_STEP * size.copies : most_copies;
        else if (2 * vertices <= most_vertices_tried)
            size.instances *= 2; /* a fast GPU fills the output buffer in less time than a wait takes */
        else
            return vertices;
    }
}

static uint32_t given_instances(const worker *w, const row *r)
{
    return r->key.axes[AXIS_INSTANCES] ? r->key.axes[AXIS_INSTANCES] : w->job->settings.instances;
}

/* Doubles the instances while a frame is too short. If fixed costs still weigh on a small crowd, it doubles the copies
 * in each draw instead. A size that the user or a baseline gave stays as it is. */
static workload fit(worker *w, row *r, workload size)
{
    double most_copies = has_flag(r, STAGE_SHADES) ? 1 : MAX_COPIES;
    if (has_flag(r, STAGE_WRITES_VERTICES))
        most_copies =
            fmin(most_copies, (double)max_output_vertices(w->scene.geometry) / w->scene.geometry->vertex_count);
    double wanted = r->key.is_gpu ? shortest_frame : 2 * shortest_frame; /* SIMD takes a tenth of the baseline's time */
    for (workload next = size;;) {
        frame_cost cost;
        if (!try_size(w, r, next, &cost))
            return size;
        size = next;
        r->overhead = fmin(cost.fixed / cost.whole, 1);
        if (given_instances(w, r) || r->instances)
            return size;
        bool wants_more = r->overhead > overhead_allowed ? cost.whole < 4 * wanted : cost.whole < wanted;
        if (wants_more && r->overhead > overhead_allowed && size.instances >= CROWD && 2 * size.copies <= most_copies)
            next.copies *= 2;
        else if (wants_more && size.instances < MAX_FITTED_INSTANCES)
            next.instances *= 2;
        else
            return size;
    }
}

/* Picks the row whose time decides the size of a family, or with NULL of the group. It is the baseline, if that runs.
 */
static row *row_to_fit(const worker *w, const row *family)
{
    row *best = NULL;
    int best_rank = -1;
    for (size_t i = 0; i < w->group_size; i++) {
        row *r = w->group[i];
        bool is_baseline = strcmp(r->key.technique, baseline_of(r)) == 0;
        int rank = 4 * is_baseline + 2 * !is_control(r->key.technique) + (strcmp(r->key.storage, "ubo") == 0);
        rank = is_yardstick(r->key.technique) ? 0 : rank + 1;
        if (r->state == ROW_CHECKED && rank > best_rank && (!family || same_family(r, family))) {
            best = r;
            best_rank = rank;
        }
    }
    return best;
}

static bool is_fitted(const worker *w, const row *r)
{
    return r == row_to_fit(w, r);
}

static void raise_clocks_with(worker *w, row *r, workload size)
{
    qs_error err;
    timed_row *t = worker_on_hardware(w, r) ? worker_open(w, r, size, &err) : NULL;
    if (!t)
        return;
    const rounds how = worker_rounds(w);
    raise_clocks(t, &how);
    t->close(t);
}

/* The rows of a group share one size, so that their frames compare, and it must suit the fastest storage. A larger size
 * may raise the GPU's clocks further, so it goes round until the size stays. */
static workload fit_group(worker *w, row *best)
{
    uint32_t given = given_instances(w, best);
    workload size = { given ? given : has_flag(best, STAGE_SHADES) ? FIRST_CROWD : 1, 1, 0 }, before;
    if (best->instances)
        size = (workload){ best->instances, best->copies, best->repeats };
    do {
        before = size;
        raise_clocks_with(w, best, size);
        for (size_t i = 0; i < w->group_size; i++)
            if (is_fitted(w, w->group[i]))
                size = fit(w, w->group[i], size);
    } while (worker_on_hardware(w, best) && (size.instances != before.instances || size.copies != before.copies));
    return size;
}

/* The least, over the group's storages, of the baseline's time over the passthrough's. */
static double least_skinning_cost(worker *w, workload size)
{
    double least = INFINITY;
    for (size_t i = 0; i < w->group_size; i++) {
        row *control = w->group[i], *baseline = row_to_fit(w, control);
        frame_cost with, without;
        if (control->state == ROW_CHECKED && strcmp(control->key.technique, PASSTHROUGH) == 0 && baseline != control &&
            try_size(w, baseline, size, &with) && try_size(w, control, size, &without))
            least = fmin(least, with.whole / without.whole);
    }
    return least;
}

/* A GPU's rate of primitives, or of writes to memory, may limit a stage, and then every shader ties. Skinning each
 * vertex several times makes skinning the limit. A whole frame is left as it is, since its time is meant to be a
 * game's. Returns 0 if repeats are not needed, or do not help. */
static uint32_t choose_repeats(worker *w, const row *best, workload size)
{
    if (best->instances)
        return best->repeats;
    if (!worker_on_hardware(w, best) || !skins_on_gpu(best) || has_flag(best, STAGE_SHADES) ||
        least_skinning_cost(w, size) >= clear_limit)
        return 0;
    for (size.repeats = REPEATS_STEP; size.repeats <= MAX_REPEATS; size.repeats *= REPEATS_STEP)
        if (least_skinning_cost(w, size) >= clear_limit)
            return size.repeats;
    return 0;
}

static bool try_at_full_size(worker *w, row *r, qs_error *err)
{
    gpu_row *t = (gpu_row *)worker_open(w, r, workload_of(r), err);
    if (!t)
        return false;
    gpu_row_describe(t);
    bool *pictured = &w->job->has_picture[PICTURE_OF_FRAME], fine = true;
    if (has_flag(r, STAGE_SHADES) && !*pictured && !is_control(r->key.technique))
        fine = *pictured = gpu_row_photograph(t, w->job->pictures[PICTURE_OF_FRAME], err);
    t->base.close(&t->base);
    return fine;
}

/* A shader that repeats its work is another program, and so is checked again. */
static bool give_size(worker *w, row *r, workload size, qs_error *err)
{
    const row *fitted = row_to_fit(w, r);
    bool new_program = !r->instances && size.repeats > 0;
    r->overhead = fitted ? fitted->overhead : 0;
    if (!r->instances) {
        r->instances = size.instances;
        r->copies = size.copies;
        r->repeats = size.repeats;
    }
    return r->state != ROW_CHECKED || !r->key.is_gpu ||
           ((!new_program || check_row(w, r, err)) && try_at_full_size(w, r, err));
}

/* Controls that have outlived all the other rows of their family measure nothing. */
static void skip_lone_controls(worker *w)
{
    for (size_t i = 0; i < w->group_size; i++) {
        row *r = w->group[i];
        bool had_others = false, has_others = false;
        for (size_t j = 0; j < w->group_size; j++)
            if (same_family(r, w->group[j]) && !is_control(w->group[j]->key.technique)) {
                had_others = true;
                has_others |= w->group[j]->state == ROW_CHECKED;
            }
        if (r->state == ROW_CHECKED && had_others && !has_others) {
            r->state = ROW_SKIPPED;
            SET_TEXT(r->reason, "no other row of its stage and storage can be timed");
        }
    }
}

static bool is_measurable(worker *w, row *best)
{
    double vertices = skins_on_gpu(best) ? vertices_done_in_no_time(w, best) : 0;
    if (vertices == 0)
        return true;
    char reason[160];
    SET_TEXT(reason,
             "its time does not grow with its work: %.0f vertices take as long as one primitive, so the driver skips "
             "the draws",
             vertices);
    for (size_t i = 0; i < w->group_size; i++)
        if (w->group[i]->state == ROW_CHECKED) {
            w->group[i]->state = ROW_UNMEASURABLE;
            SET_TEXT(w->group[i]->reason, "%s", reason);
        }
    return false;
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
    skip_lone_controls(w);
    row *best = row_to_fit(w, NULL);
    if (!best || !is_measurable(w, best))
        return true;
    workload size = fit_group(w, best);
    size.repeats = choose_repeats(w, best, size);
    for (size_t i = 0; i < w->group_size; i++)
        if (!give_size(w, w->group[i], size, &err) && !worker_give_up(w, w->group[i], &err))
            return false;
    return true;
}
