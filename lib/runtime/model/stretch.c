/* Measuring what quaternions lose of a stretched model: each key is posed with and without its stretches. The joints'
 * boxes bound the difference, and only a key that could be the worst so far is skinned. */
#include <math.h>
#include <stdlib.h>

#include "runtime/math/vector.h"
#include "runtime/model/instance.h"
#include "runtime/model/pose/stages.h"
#include "runtime/model/reach.h"
#include "runtime/model/rest.h"

/* A packed clip does not tell the times of its keys, so it is tried at this rate. */
enum { PACKED_RATE = 60, MOST_PACKED_TIMES = 100000 };
/* Where each joint has its own key times, skinning at all of them would take the square of the joints. Past this many,
 * and this many for each key of the longest curve, they are thinned evenly. */
enum { FEW_TIMES = 256, TIMES_PER_KEY = 4 };

typedef struct comparison {
    const qs_model *model;
    qs_instance *instance;
    qs_pose pose;
    qs_transform *scratch, *palette;
    qs_vec3 *exact, *near;
    float worst, bearable; /* distances; with a bearable one, all that is asked is whether that is passed */
    double skins_left;
} comparison;

/* No vertex differs by more between the instance's matrices and the palette. */
static float bound_difference(const comparison *c)
{
    const qs_model *model = c->model;
    float margin = model->reach->slack, most = 0;
    for (uint32_t i = 0; i < model->info.morph_count; i++)
        margin += fabsf(c->pose.morphs[i]) * model->reach->morph_moves[i];
    for (size_t joint = 0; joint < model->info.joint_count; joint++) {
        const qs_joint_box *box = &model->reach->boxes[joint];
        const float *exact = c->instance->matrices + joint * QS_MATRIX_FLOATS;
        float near[QS_MATRIX_FLOATS], squared = 0;
        qs_transform_to_rows(c->palette[joint], near);
        for (size_t r = 0; r < QS_MATRIX_FLOATS; r += 4) {
            qs_vec3 row = { exact[r] - near[r], exact[r + 1] - near[r + 1], exact[r + 2] - near[r + 2] };
            float apart = fabsf(qs_dot(row, box->centre) + exact[r + 3] - near[r + 3]) +
                          qs_dot((qs_vec3){ fabsf(row.x), fabsf(row.y), fabsf(row.z) },
                                 qs_add(box->half, (qs_vec3){ margin, margin, margin }));
            squared += apart * apart;
        }
        most = box->used > 0 && squared > most ? squared : most;
    }
    return sqrtf(most) * model->reach->most_absolute;
}

static float measure_difference(const comparison *c)
{
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = (float *)c->exact;
    qs_skin(c->instance, &job, NULL);
    job.positions = (float *)c->near;
    job.palette = c->palette;
    qs_skin(c->instance, &job, NULL);
    float most = 0;
    for (uint32_t vertex = 0; vertex < c->model->info.max_vertices; vertex++) {
        qs_vec3 apart = qs_subtract(c->exact[vertex], c->near[vertex]);
        most = qs_dot(apart, apart) > most ? qs_dot(apart, apart) : most;
    }
    return sqrtf(most);
}

static void compare_at(comparison *c, int32_t clip, double time)
{
    const qs_model *model = c->model;
    if (c->bearable > 0 && c->worst > c->bearable)
        return;
    qs_sample_clip(model, clip, time, &c->pose, c->scratch);
    qs_split_pose(model, &c->pose);
    bool stretched = false;
    for (uint32_t joint = 0; joint < model->info.joint_count; joint++) {
        qs_vec3 stretch = c->pose.stretches[joint];
        stretched |= stretch.x != 1 || stretch.y != 1 || stretch.z != 1;
    }
    if (!stretched)
        return;
    qs_instance_set_pose(c->instance, &c->pose, NULL);
    qs_compose_pose(model, &c->pose, c->palette, NULL);
    /* Whether stretch shows also depends on the joints, since a socket may lie far from any vertex. */
    for (uint32_t joint = 0; c->bearable > 0 && joint < model->info.joint_count; joint++) {
        qs_vec3 apart = qs_subtract(c->palette[joint].translation, c->instance->joints[joint].translation);
        c->worst = fmaxf(c->worst, sqrtf(qs_dot(apart, apart)));
    }
    model->kernels->pose->make_palette(c->palette, c->palette, model->inverse_bind_blocks, model->info.joint_count);
    float bound = bound_difference(c);
    if (bound > fmaxf(c->worst, c->bearable))
        c->worst = fmaxf(c->worst, c->skins_left-- > 0 ? measure_difference(c) : bound);
}

static int compare_times(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static float most_unequal_time(const qs_clip_data *clip)
{
    float worst = 0, time = 0;
    for (const qs_curve *curve = clip->curves; curve < clip->curves + clip->curve_count; curve++)
        for (size_t key = 0; curve->property == QS_CURVE_SCALE && key < curve->key_count; key++) {
            const float *v = curve->values + 3 * (curve->interpolation == QS_CURVE_CUBIC ? 3 * key + 1 : key);
            float spread = fabsf(v[0] - v[1]) + fabsf(v[1] - v[2]) + fabsf(v[2] - v[0]);
            time = spread > worst ? curve->times[key] : time;
            worst = fmaxf(worst, spread);
        }
    return time;
}

static bool compare_curves(comparison *c, int32_t index, qs_vector *times, qs_error *err)
{
    const qs_clip_data *clip = &c->model->clips[index];
    size_t most = FEW_TIMES, count = 0;
    times->count = 0;
    for (const qs_curve *curve = clip->curves; curve < clip->curves + clip->curve_count; curve++) {
        if (curve > clip->curves && curve->times == curve[-1].times && curve->key_count == curve[-1].key_count)
            continue;
        float *added = qs_vector_extend(times, curve->key_count, sizeof *added, err);
        if (!added)
            return false;
        for (uint32_t key = 0; key < curve->key_count; key++)
            added[key] = curve->times[key];
        most = TIMES_PER_KEY * (size_t)curve->key_count > most ? TIMES_PER_KEY * (size_t)curve->key_count : most;
    }
    float *sorted = times->items;
    if (!sorted)
        return true;
    qsort(sorted, times->count, sizeof *sorted, compare_times);
    for (size_t i = 0; i < times->count; i++)
        if (i == 0 || sorted[i] != sorted[count - 1])
            sorted[count++] = sorted[i];
    size_t tried = count < most ? count : most;
    for (uint64_t i = 0; i < tried; i++)
        compare_at(c, index, qs_clip_time(&clip->info, sorted[i ? i * (count - 1) / (tried - 1) : 0], 0));
    if (tried < count)
        compare_at(c, index, qs_clip_time(&clip->info, most_unequal_time(clip), 0));
    return true;
}

static void compare_evenly(comparison *c, int32_t index)
{
    const qs_clip *clip = &c->model->clips[index].info;
    uint32_t steps = clip->frame_count ? clip->frame_count - 1
                                       : (uint32_t)fmin(ceil(clip->duration * PACKED_RATE), MOST_PACKED_TIMES);
    for (uint32_t i = 0; i <= steps; i++)
        compare_at(c, index, i < steps ? clip->duration * i / steps : clip->duration);
}

static bool compare_all(comparison *c, qs_error *err)
{
    const qs_model *model = c->model;
    qs_arena *arena = &c->instance->arena;
    size_t vertices = model->info.max_vertices, joints = model->info.joint_count;
    if (!qs_pose_allocate(model, &c->pose, arena, err) ||
        !(c->palette = qs_arena_alloc(arena, joints + model->info.scratch_joints, sizeof *c->palette, err)) ||
        !(c->exact = qs_arena_alloc(arena, 2 * vertices, sizeof *c->exact, err)))
        return false;
    c->scratch = c->palette + joints;
    c->near = c->exact + vertices;
    compare_at(c, QS_REST, 0);
    qs_vector times = { .arena = qs_arena_like(arena) };
    bool ok = true;
    for (int32_t clip = 0; ok && clip < (int32_t)model->info.clip_count; clip++)
        if (model->clips[clip].curve_count && !model->clips[clip].packed)
            ok = compare_curves(c, clip, &times, err);
        else
            compare_evenly(c, clip);
    qs_vector_release(&times);
    return ok;
}

static bool compare(comparison *c, qs_error *err)
{
    c->instance = qs_instance_create(c->model, err);
    bool ok = c->instance && compare_all(c, err);
    qs_instance_free(c->instance);
    return ok;
}

bool qs_model_measure_stretch(const qs_model *model, double *stretch, qs_error *err)
{
    comparison c = { .model = model, .skins_left = INFINITY };
    bool ok = !qs_is_stretched(model) || compare(&c, err);
    *stretch = (double)c.worst / model->info.diagonal;
    return ok;
}

bool qs_stretch_shows(const qs_model *model, float bearable, bool *shows, qs_error *err)
{
    comparison c = { .model = model,
                     .bearable = bearable * model->info.diagonal,
                     .skins_left = QS_MOST_STRETCH_STEPS / (model->info.max_vertices + 1.0) };
    bool ok = compare(&c, err);
    *shows = c.worst > c.bearable;
    return ok;
}
