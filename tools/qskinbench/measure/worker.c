#include "qskinbench/measure/worker.h"

#include <stdlib.h>
#include <string.h>

#include "qskinbench/measure/cpu_row.h"
#include "qskinbench/measure/yardstick.h"
#include "qskinbench/results/gate.h"

static const double least_patience = 5, patience_a_row = 0.5; /* seconds */
/* Whole frames are the longest, differ least, and lead the advice. */
static const double frame_time_share = 3;
static const double busy_extension = 3; /* of the other stages */

static void starting(void *user, const row *r)
{
    job *j = user;
    j->current_row = r - j->rows;
    j->steps++;
}

timed_row *worker_open(worker *w, row *r, workload size, qs_error *err)
{
    starting(w->job, r);
    const geometry *g = w->scene.geometry;
    if (r->key.is_gpu)
        return (timed_row *)gpu_row_open(&w->scene, r, size, err);
    return is_yardstick(r->key.technique)
               ? cpu_yardstick_open(r, (yardstick_size){ g->vertex_count, g->joint_count, size })
               : cpu_row_open(&w->character, r, size.instances, err);
}

bool worker_on_hardware(const worker *w, const row *r)
{
    return r->key.is_gpu && !w->device.description->software;
}

rounds worker_rounds(worker *w)
{
    job *j = w->job;
    return (rounds){ .on_hardware = worker_on_hardware(w, w->group[0]),
                     .coarse_clock = j->context.coarse_clock,
                     .repetition = (uint32_t)j->repetition,
                     .seed = j->context.seed,
                     .starting = starting,
                     .user = j };
}

bool worker_give_up(worker *w, row *r, const qs_error *err)
{
    if (err->code == QS_ERR_INPUT || err->code == QS_ERR_MEMORY) {
        w->job->error = *err;
        return false;
    }
    r->state = err->code == QS_ERR_UNSUPPORTED ? ROW_SKIPPED : ROW_FAILED;
    SET_TEXT(r->reason, "%s", err->message);
    if (r->state == ROW_FAILED)
        w->job->state = WORKER_AGAIN;
    return r->state != ROW_FAILED;
}

static bool time_group(worker *w)
{
    job *j = w->job;
    timed_row **rows = must_allocate(w->group_size, sizeof(timed_row *));
    size_t count = 0;
    bool going = true;
    qs_error err = { 0 };
    /* Each process starts at another row, since the first to allocate is not placed in memory like the last. */
    size_t first = (size_t)j->repetition * w->group_size / j->context.repetitions;
    for (size_t i = 0; going && i < w->group_size; i++) {
        row *r = w->group[(first + i) % w->group_size];
        if (r->state != ROW_CHECKED || r->sample_count > (uint32_t)j->repetition)
            continue;
        rows[count] = worker_open(w, r, workload_of(r), &err);
        if (rows[count])
            count++;
        else
            going = worker_give_up(w, r, &err);
    }
    const row_key *key = &w->group[0]->key;
    bool waits = key->is_gpu && !j->unsettled, shades = key->is_gpu && (stage_find(key->stage)->flags & STAGE_SHADES);
    rounds how = worker_rounds(w);
    how.row_seconds = j->context.row_seconds * (shades ? frame_time_share : 1);
    how.extension = shades ? 1 : busy_extension;
    how.patience = waits ? least_patience + patience_a_row * (double)count : 0;
    if (going && count > 0 && !time_in_rounds(rows, count, &how, &err)) {
        err.code = QS_ERR_DEVICE;
        going = worker_give_up(w, &j->rows[j->current_row], &err);
    }
    for (size_t i = 0; i < count; i++)
        rows[i]->close(rows[i]);
    free(rows);
    j->unsettled |= how.unsettled;
    j->rows_done += (uint32_t)w->group_size;
    return going;
}

static bool work_on_group(worker *w, const geometry *whole, size_t first)
{
    job *j = w->job;
    const row_key *key = &j->rows[first].key;
    w->group_size = 0;
    for (size_t i = first; i < j->row_count; i++)
        if (strcmp(j->rows[i].key.group, key->group) == 0)
            w->group[w->group_size++] = &j->rows[i];
    bool reshaped = key->axes[AXIS_JOINTS] || key->axes[AXIS_WEIGHTS] || key->axes[AXIS_VERTICES];
    geometry own = reshaped ? geometry_reshaped(whole, key->axes) : (geometry){ 0 };
    w->scene = (scene){ .device = &w->device, .geometry = reshaped ? &own : whole };
    bool going = j->repetition == CHECK_PASS ? check_and_fit_group(w) : time_group(w);
    scene_release(&w->scene);
    j->current_row = -1;
    geometry_release(&own);
    return going;
}

static bool compares_with_stored_run(job *j)
{
    char *why = *j->settings.like.renderer ? why_incomparable(&j->settings.like, &j->context) : NULL;
    if (!why)
        return true;
    tool_error(&j->error, QS_ERR_ARGUMENT, NULL,
               "--like: this run could not be compared with that one: %s. Choose a device with --device, or store a "
               "new baseline",
               why);
    free(why);
    return false;
}

static bool open_device(worker *w, const device_api *api)
{
    job *j = w->job;
    bool needed = j->settings.require_hardware || *j->settings.device;
    for (size_t i = 0; i < j->row_count; i++)
        needed |= j->rows[i].key.is_gpu;
    if (!needed)
        return true;
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.api = j->settings.api;
    opts.flags = j->settings.require_hardware ? QS_GL_REQUIRE_HARDWARE : 0;
    opts.device = *j->settings.device ? j->settings.device : NULL;
    if (!device_open(&w->device, api, &opts, &j->error))
        return false;
    /* Every later worker must get this very device, and need not start the others. */
    const qs_gl_device *found = w->device.description;
    if (*j->context.renderer && strcmp(j->context.renderer, found->renderer) != 0)
        return tool_fail(&j->error, QS_ERR_DEVICE, NULL, "the device changed during the run, from %s to %s",
                         j->context.renderer, found->renderer);
    SET_TEXT(j->settings.device, "%u", found->index);
    SET_TEXT(j->context.renderer, "%s", found->renderer);
    SET_TEXT(j->context.vendor, "%s", found->vendor);
    SET_TEXT(j->context.driver, "%s", found->version);
    j->settings.api = found->api;
    SET_TEXT(j->context.api, "%s", api_name(found->api));
    j->context.software_renderer = found->software;
    return compares_with_stored_run(j);
}

/* One entry for each technique and storage of the plan. One that crashed an earlier worker stays as it was left. */
static void probe_capacities(worker *w)
{
    job *j = w->job;
    for (const row *r = j->rows; r < j->rows + j->row_count && j->capacity_count < MAX_CAPACITIES; r++) {
        const results listed = { .capacities = j->capacities, .capacity_count = j->capacity_count };
        if (!r->key.is_gpu || r->state == ROW_FAILED || is_control(r->key.technique) ||
            results_find_capacity(&listed, r->key.technique, r->key.storage))
            continue;
        capacity *entry = &j->capacities[j->capacity_count++];
        SET_TEXT(entry->technique, "%s", r->key.technique);
        SET_TEXT(entry->storage, "%s", r->key.storage);
        device_forget_programs(&w->device);
        probe_capacity(&w->device, entry);
        /* On a device that the probe has lost, even an empty frame fails. */
        if (!device_run(&w->device, &(frame){ 0 }, NULL)) {
            j->state = WORKER_AGAIN;
            return;
        }
    }
}

static void work_on_rows(worker *w)
{
    job *j = w->job;
    geometry whole = geometry_from_character(&w->character);
    whole.mirrors = geometry_mirrors(&whole);
    if (j->repetition == CHECK_PASS)
        j->context.coarse_clock = process_clock_is_coarse(w->device.api ? w->device.api->clocks : &system_clocks);
    w->group = must_allocate(j->row_count, sizeof(row *));
    bool going = true;
    for (size_t i = 0; going && i < j->row_count; i++)
        going = !starts_group(j->rows, i) || work_on_group(w, &whole, i);
    if (going && j->repetition == CHECK_PASS)
        probe_capacities(w);
    free(w->group);
    geometry_release(&whole);
}

int work(job *j, const device_api *api)
{
    worker w = { .job = j, .device = { .shaders = &j->shaders, .untuned = j->context.untuned, .steps = &j->steps } };
    qs_source *sources = job_sources(j);
    const job_settings *settings = &j->settings;
    qs_load_opts load = settings->load;
    load.root = *settings->root ? settings->root : NULL;
    load.map.path = *settings->map ? settings->map : NULL;
    bool portrays = j->repetition == PORTRAIT_PASS;
    bool ready = (portrays || open_device(&w, api)) &&
                 character_load(&w.character, sources, j->source_count, &load, *settings->clip ? settings->clip : NULL,
                                *settings->skin ? settings->skin : NULL, &j->error);
    if (ready && portrays)
        j->has_picture[PICTURE_OF_CHARACTER] =
            draw_portrait(&w.character, settings->built_in ? NULL : sources->path, &load,
                          j->pictures[PICTURE_OF_CHARACTER], &(qs_error){ 0 });
    else if (ready)
        work_on_rows(&w);
    if (j->state == WORKER_BUSY)
        j->state = WORKER_DONE;
    device_close(&w.device);
    character_release(&w.character);
    free(sources);
    return EXIT_DONE;
}
