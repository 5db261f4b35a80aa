#include "skin/kernel_check.h"

#include <math.h>
#include <stdlib.h>

#include "support/random.h"
#include "support/synthetic.h"

enum { JOINTS = 40, STRIDE = 8 };
#define UNTOUCHED 12345.0f

static const synthetic SHAPES[] = {
    { JOINTS, 1, 0, 1, 1, 1, 0, 0 },     { JOINTS, 203, 0, 1, 1, 11, 0, 0 }, { JOINTS, 501, 0, 1, 6, 13, 0, 0 },
    { JOINTS, 300, 0, 4, 4, 1, 0, 0 },   { JOINTS, 300, 0, 2, 3, 20, 1, 0 }, { JOINTS, 400, 0, 1, 16, 3, 7, 0 },
    { JOINTS, 9000, 0, 1, 3, 29, 0, 0 },
};

static double distance(const float *a, const float *b)
{
    return hypot(hypot((double)a[0] - b[0], (double)a[1] - b[1]), (double)a[2] - b[2]);
}

/* normal_at is the normal's place among each vertex's STRIDE floats, or 0 for none. */
static float *skin(const qs_instance *instance, qs_skin_job job, size_t normal_at)
{
    size_t floats = STRIDE * (size_t)qs_instance_vertex_count(instance);
    float *out = calloc(floats + 1, sizeof *out);
    for (size_t i = 0; i < floats; i++)
        out[i] = UNTOUCHED;
    job.positions = out;
    job.normals = normal_at ? out + normal_at : NULL;
    job.position_stride = job.normal_stride = STRIDE * sizeof(float);
    for (job.part = 0; job.part < job.part_count; job.part++)
        qs_skin(instance, &job, NULL);
    return out;
}

static const char *compare(const float *got, const float *want, size_t normal_at, double tolerance)
{
    if (got[0] == UNTOUCHED || !(distance(got, want) <= tolerance))
        return "a position is wrong";
    if (normal_at && !(distance(got + normal_at, want + normal_at) <= 5e-4))
        return "a normal is wrong";
    for (size_t i = 3; i < STRIDE; i++)
        if (want[i] == UNTOUCHED && got[i] != UNTOUCHED)
            return "a float between the outputs was overwritten";
    return NULL;
}

static const char *check_pose(const qs_instance *instance, const char *kernel)
{
    float matrices[JOINTS][12];
    for (size_t joint = 0; joint < JOINTS; joint++)
        qs_transform_to_rows(qs_instance_palette(instance)[joint], matrices[joint]);
    double tolerance = 1e-5 * qs_model_describe(qs_instance_model(instance))->diagonal;
    const size_t normal_places[] = { 0, 3, 4 };
    const char *fault = NULL;
    for (size_t variant = 0; variant < 12 && !fault; variant++) {
        qs_skin_job plain = QS_SKIN_DEFAULTS, job = QS_SKIN_DEFAULTS;
        plain.kernel = "scalar";
        job.kernel = kernel;
        job.matrices = variant & 1 ? matrices[0] : NULL;
        job.part_count = variant & 2 ? 3 : 1;
        size_t normal_at = normal_places[variant / 4];
        float *want = skin(instance, plain, normal_at), *got = skin(instance, job, normal_at);
        for (size_t v = 0; v < qs_instance_vertex_count(instance) && !fault; v++)
            fault = compare(got + STRIDE * v, want + STRIDE * v, normal_at, tolerance);
        free(want);
        free(got);
    }
    return fault;
}

static const char *check_shape(const synthetic *shape, uint32_t load_flags, const char *kernel)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = load_flags;
    qs_model *model = synthetic_model(shape, &opts, NULL);
    qs_instance *instance = qs_instance_create(model, NULL);
    qs_transform locals[JOINTS];
    const char *fault = "the model does not load";
    if (instance && qs_instance_sample(instance, QS_REST, 0, 0, locals, NULL)) {
        uint64_t seed = shape->vertices;
        for (size_t joint = 0; joint < JOINTS; joint++)
            locals[joint].rotation = qs_quat_multiply(locals[joint].rotation, qs_quat_exp(random_vector(&seed, 0.2)));
        qs_instance_set_locals(instance, locals, NULL);
        fault = check_pose(instance, kernel);
        for (size_t joint = 0; joint < JOINTS; joint++)
            locals[joint].scale = (float)random_between(&seed, 0.8, 1.2) * (joint == 0 ? -1.0f : 1.0f);
        qs_instance_set_locals(instance, locals, NULL);
        fault = fault ? fault : check_pose(instance, kernel);
    }
    qs_instance_free(instance);
    qs_model_free(model);
    return fault;
}

const char *check_kernel(const char *kernel)
{
    const char *fault = NULL;
    for (size_t i = 0; i < 2 * sizeof SHAPES / sizeof *SHAPES && !fault; i++)
        fault = check_shape(&SHAPES[i / 2], i % 2 ? QS_LOAD_NO_LAYOUT : 0, kernel);
    return fault;
}
