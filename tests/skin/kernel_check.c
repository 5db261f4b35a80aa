#include "skin/kernel_check.h"

#include <math.h>
#include <stdlib.h>

#include "support/built.h"
#include "support/locals.h"
#include "support/random.h"
#include "support/synthetic.h"

enum { JOINTS = 40, ROOM = 12 };
#define UNTOUCHED 12345.0f

static const synthetic SHAPES[] = {
    { JOINTS, 1, 0, 1, 1, 1, 0, 0 },    { JOINTS, 203, 0, 1, 1, 11, 0, 0 },  { JOINTS, 501, 0, 1, 6, 13, 0, 0 },
    { JOINTS, 300, 0, 4, 4, 1, 0, 0 },  { JOINTS, 300, 0, 2, 3, 20, 1, 0 },  { JOINTS, 400, 0, 1, 16, 3, 7, 0 },
    { JOINTS, 600, 0, 1, 2, 70, 0, 0 }, { JOINTS, 9000, 0, 1, 3, 29, 0, 0 },
};

/* Where each output starts, in floats and then in whole arrays of three, and its stride in floats, or 0 for none. */
typedef struct place {
    size_t offset, arrays, stride;
} place;

static const place OUTPUTS[][3] = {
    { { 0, 0, 8 } },
    { { 0, 0, 3 } },
    { { 0, 0, 8 }, { 3, 0, 8 } },
    { { 0, 0, 8 }, { 4, 0, 8 } },
    { { 0, 0, 6 }, { 3, 0, 6 } },
    { { 0, 0, 3 }, { 1, 1, 3 } },
    { { 0, 0, 3 }, { 0, 1, 5 } },
    { { 0, 0, 11 }, { 3, 0, 11 }, { 6, 0, 11 } },
    { { 0, 0, 3 }, { 0, 1, 3 }, { 0, 2, 4 } },
};

static double distance(const float *a, const float *b)
{
    return hypot(hypot((double)a[0] - b[0], (double)a[1] - b[1]), (double)a[2] - b[2]);
}

static float *find(float *out, place at, size_t count, size_t vertex)
{
    return at.stride ? out + at.offset + 3 * at.arrays * count + at.stride * vertex : NULL;
}

static float *skin(const qs_instance *instance, qs_skin_job job, const place places[3])
{
    size_t count = qs_instance_vertex_count(instance);
    float *out = calloc(ROOM * count + 1, sizeof *out);
    for (size_t i = 0; i < ROOM * count; i++)
        out[i] = UNTOUCHED;
    job.positions = find(out, places[0], count, 0);
    job.normals = find(out, places[1], count, 0);
    job.tangents = find(out, places[2], count, 0);
    job.position_stride = (uint32_t)(places[0].stride * sizeof(float));
    job.normal_stride = (uint32_t)(places[1].stride * sizeof(float));
    job.tangent_stride = (uint32_t)(places[2].stride * sizeof(float));
    for (job.part = 0; job.part < job.part_count; job.part++)
        qs_skin(instance, &job, NULL);
    return out;
}

static const char *compare(float *got, float *want, const place places[3], size_t count, double tolerance)
{
    static const char *const FAULTS[] = { "a position is wrong", "a normal is wrong", "a tangent is wrong" };
    for (size_t v = 0; v < count; v++)
        for (size_t i = 0; i < 3 && places[i].stride; i++) {
            const float *a = find(got, places[i], count, v), *b = find(want, places[i], count, v);
            if (a[0] == UNTOUCHED || !(distance(a, b) <= (i ? 5e-4 : tolerance)) || (i == 2 && a[3] != b[3]))
                return FAULTS[i];
        }
    for (size_t i = 0; i < ROOM * count; i++)
        if (want[i] == UNTOUCHED && got[i] != UNTOUCHED)
            return "a float between the outputs was overwritten";
    return NULL;
}

/* A stretched model is skinned with its own matrices, whether or not the job gives them. */
static const char *check_pose(const qs_instance *instance, const char *kernel)
{
    const qs_model_info *info = qs_model_describe(qs_instance_model(instance));
    float matrices[JOINTS][12];
    for (size_t joint = 0; joint < info->joint_count; joint++)
        qs_transform_to_rows(qs_instance_palette(instance)[joint], matrices[joint]);
    const char *fault = NULL;
    for (size_t output = 0; output < sizeof OUTPUTS / sizeof *OUTPUTS && !fault; output++) {
        qs_skin_job job = QS_SKIN_DEFAULTS;
        job.kernel = "scalar";
        float *want = skin(instance, job, OUTPUTS[output]);
        job.kernel = kernel;
        for (size_t variant = 0; variant < 5 && !fault; variant++) {
            job.matrices =
                variant & 1 ? qs_instance_matrices(instance) ? qs_instance_matrices(instance) : matrices[0] : NULL;
            job.part_count = variant & 2 ? 3 : 1;
            job.flags = variant & 4 ? QS_SKIN_FOLD : 0;
            float *got = skin(instance, job, OUTPUTS[output]);
            fault = compare(got, want, OUTPUTS[output], info->max_vertices, 1e-5 * info->diagonal);
            free(got);
        }
        free(want);
    }
    return fault;
}

static const char *check_shape(const synthetic *shape, const qs_load_opts *opts, const char *kernel)
{
    qs_model *model = synthetic_model(shape, opts, NULL);
    qs_instance *instance = qs_instance_create(model, NULL);
    qs_transform locals[JOINTS];
    const char *fault = "the model does not load";
    if (instance && sample_locals(model, QS_REST, 0, locals)) {
        uint64_t seed = shape->vertices;
        for (size_t joint = 0; joint < JOINTS; joint++)
            locals[joint].rotation = qs_quat_multiply(locals[joint].rotation, qs_quat_exp(random_vector(&seed, 0.2)));
        set_locals(instance, locals);
        fault = check_pose(instance, kernel);
        for (size_t joint = 0; joint < JOINTS; joint++)
            locals[joint].scale = (float)random_between(&seed, 0.8, 1.2) * (joint == 0 ? -1.0f : 1.0f);
        set_locals(instance, locals);
        fault = fault ? fault : check_pose(instance, kernel);
    }
    qs_instance_free(instance);
    qs_model_free(model);
    return fault;
}

/* With its morph at rest, and then in use. */
static const char *check_built(qs_vec3 scales, const qs_load_opts *opts, const char *kernel)
{
    qs_model *model = built_model(scales, opts, NULL);
    qs_instance *instance = qs_instance_create(model, NULL);
    const char *fault = instance ? NULL : "the model is not built";
    for (int time = 0; time < 2 && !fault; time++)
        fault = qs_instance_pose(instance, 0, time, 0, NULL) ? check_pose(instance, kernel) : "posing fails";
    qs_instance_free(instance);
    qs_model_free(model);
    return fault;
}

/* On its own layout, on the widest one, and with none. */
const char *check_kernel(const char *kernel)
{
    const qs_vec3 scales[] = { { 1, 1, 1 }, { 1.5f, 0.7f, 1 }, { -1.2f, 0.9f, 1 } };
    const size_t shapes = sizeof SHAPES / sizeof *SHAPES;
    const char *fault = NULL;
    for (int layout = 0; layout < 3; layout++) {
        qs_load_opts opts = QS_LOAD_DEFAULTS;
        opts.kernel = layout == 0 ? kernel : NULL;
        opts.flags = QS_LOAD_TANGENTS | QS_LOAD_STRETCH | (layout == 2 ? QS_LOAD_NO_LAYOUT : 0);
        /* The last shape is there for the layout's windows, and is slow. */
        for (size_t i = 0; i < shapes - (layout > 0) && !fault; i++)
            fault = check_shape(&SHAPES[i], &opts, kernel);
        for (size_t i = 0; i < sizeof scales / sizeof *scales && !fault; i++)
            fault = check_built(scales[i], &opts, kernel);
    }
    return fault;
}
