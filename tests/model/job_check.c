#include "model/job_check.h"

#include <math.h>
#include <stdlib.h>

#include "qskin/qskin.h"
#include "support/random.h"
#include "support/synthetic.h"

/* Every buffer is allocated at its exact size, so that a sanitizer sees any step past its end. */
typedef struct buffers {
    const qs_model *model;
    size_t count;
    qs_transform *a, *b, *reference, *out;
    float *weights, *matrices;
    uint64_t seed;
} buffers;

static bool is_near(qs_transform a, qs_transform b, float turn, float move)
{
    const float *x = &a.rotation.x, *y = &b.rotation.x;
    float sign = x[0] * y[0] + x[1] * y[1] + x[2] * y[2] + x[3] * y[3] < 0 ? -1 : 1;
    bool near = true;
    for (int i = 0; i < 4; i++)
        near &= fabsf(x[i] - sign * y[i]) <= turn;
    return near && fabsf(a.translation.x - b.translation.x) <= move &&
           fabsf(a.translation.y - b.translation.y) <= move && fabsf(a.translation.z - b.translation.z) <= move &&
           fabsf(a.scale - b.scale) <= move;
}

static qs_transform random_transform(uint64_t *seed)
{
    return (qs_transform){ qs_quat_exp(random_vector(seed, 3)), random_vector(seed, 1),
                           (float)random_between(seed, 0.8, 1.2) };
}

/* Angles run from nothing to a whole turn, which is the same rotation with the other sign. */
static void fill_poses(buffers *p, int round)
{
    for (size_t j = 0; j < p->count; j++) {
        p->a[j] = random_transform(&p->seed);
        p->b[j] = random_transform(&p->seed);
        p->reference[j] = random_transform(&p->seed);
        const double halves[] = { 0, 1e-6, 1e-3, M_PI / 2 - 1e-3, M_PI - 1e-4, random_between(&p->seed, 0, M_PI) };
        qs_quat turn = qs_quat_exp((qs_vec3){ 0, (float)halves[round < 5 ? round : 5], 0 });
        p->b[j].rotation = qs_quat_normalize(qs_quat_multiply(p->a[j].rotation, turn));
        p->weights[j] = j / 8 == 1 ? 0 : j % 5 == 0 ? 1 : (float)random_between(&p->seed, 0, 1);
    }
}

static qs_transform added(qs_transform below, qs_transform reference, qs_transform own)
{
    qs_quat change = qs_quat_multiply(qs_transform_invert(reference).rotation, own.rotation);
    return (qs_transform){ qs_quat_multiply(below.rotation, change),
                           { below.translation.x + own.translation.x - reference.translation.x,
                             below.translation.y + own.translation.y - reference.translation.y,
                             below.translation.z + own.translation.z - reference.translation.z },
                           below.scale * own.scale / reference.scale };
}

static const char *check_blend(buffers *p, int round)
{
    fill_poses(p, round);
    qs_layer layers[2] = { QS_LAYER_DEFAULTS, QS_LAYER_DEFAULTS };
    layers[0].pose.locals = layers[1].pose.locals = p->b;
    layers[0].weight = (float)random_between(&p->seed, 0, 1);
    layers[0].joint_weights = round % 2 ? p->weights : NULL;
    layers[1].weight = 0.6f;
    layers[1].reference.locals = p->reference;
    for (uint32_t count = 1; count <= 2; count++) {
        qs_blend_job job = { sizeof job, count, layers, { p->a, NULL, NULL }, { p->out, NULL, NULL } };
        if (!qs_blend(p->model, &job, NULL))
            return "blending fails";
        for (size_t j = 0; j < p->count; j++) {
            qs_transform want =
                qs_transform_interpolate(p->a[j], p->b[j], layers[0].weight * (round % 2 ? p->weights[j] : 1));
            if (count == 1 && !is_near(p->out[j], want, 2.5e-7f, 5e-7f))
                return "a blend is not the slerp";
            want = qs_transform_interpolate(want, added(want, p->reference[j], p->b[j]), 0.6f);
            if (count == 2 && !is_near(p->out[j], want, 1e-6f, 2e-6f))
                return "an additive layer is wrong";
        }
    }
    return NULL;
}

static const char *check_compose(buffers *p)
{
    qs_compose_job job = QS_COMPOSE_DEFAULTS;
    job.pose.locals = p->a;
    job.joints = p->out;
    job.matrices = p->matrices;
    for (int edited = 0; edited < 2; edited++) {
        job.first = edited ? (uint32_t)p->count / 2 : 0;
        p->a[job.first] = random_transform(&p->seed);
        if (!qs_compose(p->model, &job, NULL))
            return "composing fails";
        for (uint32_t j = 0; j < p->count; j++) {
            int32_t parent = qs_model_joint(p->model, j)->parent;
            p->b[j] = parent < 0 ? p->a[j] : qs_transform_compose(p->b[parent], p->a[j]);
            if (!is_near(p->out[j], p->b[j], 2e-6f, 2e-5f) ||
                fabsf(p->matrices[12 * j + 7] - p->b[j].translation.y) > 2e-5f)
                return edited ? "a range of joints is composed wrongly" : "a joint is composed wrongly";
        }
    }
    job = (qs_compose_job){ sizeof job, 0, UINT32_MAX, 0, { p->a, NULL, NULL }, p->a, NULL };
    qs_compose(p->model, &job, NULL);
    for (size_t j = 0; j < p->count; j++)
        if (!is_near(p->a[j], p->b[j], 2e-6f, 2e-5f))
            return "composing in place is wrong";
    return NULL;
}

/* The jobs, one after another, are the fused short cut. */
static const char *check_frame(buffers *p, qs_instance *instance, double time)
{
    qs_sample_job sample = { sizeof sample, 0, time, 0, 0, { p->a, NULL, NULL }, NULL };
    qs_compose_job compose = { sizeof compose, 0, UINT32_MAX, 0, sample.out, p->b, NULL };
    qs_palette_job palette = { sizeof palette, 0, p->b, p->out, NULL, p->matrices, NULL, NULL };
    if (!qs_sample(p->model, &sample, NULL) || !qs_compose(p->model, &compose, NULL) ||
        !qs_palette(p->model, &palette, NULL) || !qs_instance_pose(instance, 0, time, 0, NULL))
        return "a frame fails";
    for (size_t j = 0; j < p->count; j++) {
        if (!is_near(p->b[j], qs_instance_joints(instance)[j], 0, 0) ||
            !is_near(p->out[j], qs_instance_palette(instance)[j], 0, 0))
            return "the jobs and qs_instance_pose differ";
        float rows[12];
        qs_transform_to_rows(p->out[j], rows);
        for (size_t i = 0; i < 12; i++)
            if (!(fabsf(rows[i] - p->matrices[12 * j + i]) <= 1e-6f))
                return "a matrix is not its transform";
    }
    return NULL;
}

static const char *check_size(const char *kernel, uint32_t count)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.kernel = kernel;
    qs_model *model = synthetic_model(&(synthetic){ count, 3, 3, 1, 1, 1, 0, 2 }, &opts, NULL);
    qs_instance *instance = qs_instance_create(model, NULL);
    size_t bytes = count * sizeof(qs_transform);
    buffers p = { model,
                  count,
                  malloc(bytes),
                  malloc(bytes),
                  malloc(bytes),
                  malloc(bytes),
                  malloc(count * sizeof(float)),
                  malloc(count * sizeof(float[12])),
                  count };
    const char *fault = instance ? NULL : "the model does not load";
    for (int round = 0; round < 40 && !fault; round++) {
        fault = check_blend(&p, round);
        fault = fault ? fault : check_compose(&p);
        fault = fault ? fault : check_frame(&p, instance, round * 0.0025);
    }
    void *blocks[] = { p.a, p.b, p.reference, p.out, p.weights, p.matrices };
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
    qs_instance_free(instance);
    qs_model_free(model);
    return fault;
}

const char *check_jobs(const char *kernel)
{
    const uint32_t counts[] = { 1, 3, 8, 9, 37 };
    const char *fault = NULL;
    for (size_t i = 0; i < sizeof counts / sizeof *counts && !fault; i++)
        fault = check_size(kernel, counts[i]);
    return fault;
}
