#include "qskinbench/measure/cpu_row.h"

#include <stdlib.h>
#include <string.h>

#include "qskin/skin.h"

void cpu_row_skin(cpu_row *t, uint32_t index)
{
    const qs_instance *instance = t->instances[index];
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.position_stride = job.normal_stride = t->vertex_floats * (uint32_t)sizeof(float);
    job.positions = t->vertices;
    job.normals = t->vertices + 3;
    if (t->character->tangents) {
        job.tangents = t->vertices + 6;
        job.tangent_stride = job.position_stride;
    }
    job.kernel = t->job->kernel;
    job.flags = t->job->flags;
    job.matrices = t->matrices ? t->matrices + 12 * (size_t)index * t->joints : NULL;
    /* Left to itself, the library skins a stretched model with matrices. */
    job.palette = !t->matrices && qs_instance_matrices(instance) ? qs_instance_palette(instance) : NULL;
    qs_skin(instance, &job, &t->failure);
}

static void skin_all(timed_row *base)
{
    cpu_row *t = (cpu_row *)base;
    for (uint32_t i = 0; i < t->count; i++)
        cpu_row_skin(t, i);
}

static void pose_one_by_one(timed_row *base)
{
    cpu_row *t = (cpu_row *)base;
    for (uint32_t i = 0; i < t->count; i++)
        qs_instance_pose(t->instances[i], t->character->clip, t->times[i], 0, &t->failure);
}

static void pose_crowd(timed_row *base)
{
    cpu_row *t = (cpu_row *)base;
    qs_instance_pose_crowd(t->instances, t->times, t->count, t->character->clip, 0, &t->failure);
}

const cpu_job cpu_jobs[] = {
    { "skin/scalar", "the plain reference kernel, with quaternions", "scalar", false, 0, skin_all },
    { "skin/scalar-mat3x4", "the same with matrices, made beforehand", "scalar", true, 0, skin_all },
    { "skin/simd", "the fastest kernel, from a palette of quaternions", NULL, false, 0, skin_all },
    { "skin/simd-mat3x4", "the same with matrices, made beforehand", NULL, true, 0, skin_all },
    { "skin/simd-fold", "the same with quaternions in each vertex, and no matrices made", NULL, false, QS_SKIN_FOLD,
      skin_all },
    { "skin/" YARDSTICK, .summary = "control: frozen scalar code, which shows the machine's drift" },
    { "skin/" YARDSTICK "-simd", .summary = "control: frozen vector code" },
    { "pose/single", "sampling the clip and making the palette, one character a call", NULL, false, 0,
      pose_one_by_one },
    { "pose/crowd", "the same for all characters in one call", NULL, false, 0, pose_crowd },
    { "pose/" YARDSTICK, .summary = "control: frozen code that blends and composes rotations" },
    { 0 },
};

static bool succeeded(timed_row *base, qs_error *err)
{
    *err = ((cpu_row *)base)->failure;
    return err->code == QS_OK;
}

static void close_row(timed_row *base)
{
    cpu_row *t = (cpu_row *)base;
    for (uint32_t i = 0; i < t->count; i++)
        qs_instance_free(t->instances[i]);
    free(t->instances);
    free(t->times);
    free(t->matrices);
    free(t->vertices);
    free(t);
}

static bool add_instance(cpu_row *t, uint32_t index, qs_error *err)
{
    const character *a = t->character;
    qs_instance *instance = t->instances[index] = qs_instance_create(a->model, err);
    t->times[index] = character_time(a, index);
    if (!instance || (a->skin && !qs_instance_set_skin(instance, a->skin, err)) ||
        !qs_instance_pose(instance, a->clip, t->times[index], 0, err))
        return false;
    const float *exact = qs_instance_matrices(instance);
    for (size_t j = 0; t->matrices && j < t->joints; j++) {
        float *rows = t->matrices + 12 * ((size_t)index * t->joints + j);
        if (exact)
            memcpy(rows, exact + 12 * j, sizeof(float[12]));
        else
            qs_transform_to_rows(qs_instance_palette(instance)[j], rows);
    }
    t->base.items += qs_instance_vertex_count(instance);
    return true;
}

timed_row *cpu_row_open(const character *a, row *r, uint32_t instances, qs_error *err)
{
    const qs_model_info *info = qs_model_describe(a->model);
    char name[80];
    SET_TEXT(name, "%s/%s", r->key.stage, r->key.technique);
    const cpu_job *job = cpu_jobs;
    while (strcmp(job->name, name) != 0) /* planning has checked the name */
        job++;
    if (job->frame != skin_all && a->clip == QS_REST) {
        tool_error(err, QS_ERR_UNSUPPORTED, NULL, "there is no clip to sample");
        return NULL;
    }

    cpu_row *t = must_allocate(1, sizeof *t);
    *t = (cpu_row){
        .base = { .row = r, .frame = job->frame, .check = cpu_row_check, .succeeded = succeeded, .close = close_row },
        .character = a,
        .job = job,
        .count = instances,
        .vertex_floats = a->tangents ? 10 : 6,
        .joints = info->joint_count,
        .instances = must_allocate(instances, sizeof(qs_instance *)),
        .times = must_allocate(instances, sizeof *t->times),
        .vertices = must_allocate(info->max_vertices, sizeof(float[10]))
    };
    if (job->matrices)
        t->matrices = must_allocate((size_t)instances * t->joints, sizeof(float[12]));
    bool ready = true;
    for (uint32_t i = 0; ready && i < instances; i++)
        ready = add_instance(t, i, err);
    if (ready && t->base.items > 0)
        return &t->base;
    if (ready)
        tool_error(err, QS_ERR_UNSUPPORTED, NULL, "the clip shows nothing in these poses");
    close_row(&t->base);
    return NULL;
}
