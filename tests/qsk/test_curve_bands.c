/* Curves of every kind, sampled in bands from floats and from a packed file, against one plain curve at a time. */
#include <math.h>
#include <stdlib.h>

#include "qsk/packing.h"
#include "runtime/model/model.h"

enum { MOST_JOINTS = 150, MORPHS = 11, MOST_KEYS = 12, MOST_CHANNELS = 3 * MOST_JOINTS + MORPHS };

typedef struct shape {
    uint32_t joints;
    uint32_t timelines; /* that the channels take in turn; 0 gives each its own */
    bool stretched, all_linear;
} shape;

typedef struct keys {
    float times[MOST_CHANNELS][MOST_KEYS];
    float values[MOST_CHANNELS][3 * 4 * MOST_KEYS];
    qs_channel_desc channels[MOST_CHANNELS];
} keys;

/* Some are on a grid of 1/8 s, where the test also samples, and some repeat, which makes a jump. */
static void make_times(float *times, uint64_t *seed)
{
    times[0] = (float)floor(random_between(seed, 0, 3)) / 8;
    for (size_t key = 1; key < MOST_KEYS; key++) {
        double kind = random_between(seed, 0, 1), later = times[key - 1] + random_between(seed, 0.02, 0.2);
        times[key] = kind < 0.1 ? times[key - 1] : kind < 0.6 ? (float)ceil(8 * later) / 8 : (float)later;
    }
}

static void make_values(const qs_channel_desc *channel, float *values, bool stretched, uint64_t *seed)
{
    size_t width = qs_curve_width(channel->property), parts = channel->interpolation == QS_KEYS_CUBIC ? 3 : 1;
    for (size_t i = 0; i < parts * channel->key_count; i++, values += width) {
        bool is_slope = parts == 3 && i % 3 != 1;
        qs_quat q = channel->target % 3 ? qs_quat_exp(random_vector(seed, 0.1)) : random_rotation(seed);
        const float random[4] = { q.x, q.y, q.z, q.w };
        for (size_t c = 0; c < width; c++)
            values[c] = channel->property != QS_CHANNEL_SCALE ? random[c] : !is_slope + random[stretched ? c : 0] / 8;
    }
}

static qs_model *build(shape s, const qs_load_opts *opts)
{
    keys *k = test_malloc(sizeof *k);
    qs_joint_desc joints[MOST_JOINTS];
    qs_morph_desc morphs[MORPHS];
    uint64_t seed = s.joints;
    for (uint32_t j = 0; j < s.joints; j++) {
        joints[j] = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
        joints[j].parent = ((int32_t)j + 1) / 2 - 1;
        joints[j].translation = random_vector(&seed, 1);
    }
    for (size_t m = 0; m < MORPHS; m++)
        morphs[m] = (qs_morph_desc){ sizeof *morphs, 0, "", 0.25f, 0 };
    uint32_t count = 3 * s.joints + MORPHS;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t line = s.timelines ? i / 5 % s.timelines : i;
        bool is_morph = i >= 3 * s.joints;
        make_times(k->times[i], &seed);
        k->channels[i] = (qs_channel_desc){ .size = sizeof(qs_channel_desc),
                                            .target = is_morph ? i - 3 * s.joints : i / 3,
                                            .property = is_morph ? QS_CHANNEL_MORPH : i % 3,
                                            .interpolation = s.all_linear ? QS_KEYS_LINEAR : i / 7 % 3,
                                            .key_count = i % 11 == 10 ? 1 : MOST_KEYS - line % (MOST_KEYS - 1),
                                            .times = k->times[line],
                                            .values = k->values[i] };
        make_values(&k->channels[i], k->values[i], s.stretched, &seed);
    }
    qs_model_desc desc = QS_MODEL_DESC_DEFAULTS;
    desc.joint_count = s.joints;
    desc.joints = joints;
    desc.morph_count = MORPHS;
    desc.morphs = morphs;
    desc.clip_count = 1;
    desc.clips = &(qs_clip_desc){ sizeof(qs_clip_desc), count, k->channels, "all", 3 };
    qs_model *model = qs_model_build(&desc, opts, NULL);
    test_free(k);
    assert_non_null(model);
    return model;
}

static void expect_curve(const qs_curve *curve, double time, const qs_pose *got, bool stretched)
{
    float v[4];
    qs_curve_value(curve, time, v);
    const qs_transform *local = &got->locals[curve->property == QS_CURVE_MORPH ? 0 : curve->target];
    if (curve->property == QS_CURVE_ROTATION) {
        assert_near(quat_distance(local->rotation, (qs_quat){ v[0], v[1], v[2], v[3] }), 0, 2e-6);
    } else if (curve->property == QS_CURVE_TRANSLATION) {
        assert_near(vec3_distance(local->translation, (qs_vec3){ v[0], v[1], v[2] }), 0, 1e-6);
    } else if (curve->property == QS_CURVE_SCALE) {
        qs_vec3 stretch;
        assert_near(local->scale, qs_split_scale((qs_vec3){ v[0], v[1], v[2] }, &stretch), 1e-6);
        assert_near(vec3_distance(got->stretches[curve->target], stretched ? stretch : (qs_vec3){ 1, 1, 1 }), 0, 1e-6);
    } else {
        assert_near(got->morphs[curve->target], v[0], 1e-6);
    }
}

/* The buffers have no room to spare. */
static void expect_curves(const qs_model *plain, const qs_model *sampled)
{
    const qs_clip_data *clip = &plain->clips[0];
    qs_sample_job job = QS_SAMPLE_DEFAULTS;
    job.clip = 0;
    job.out = (qs_pose){ malloc(plain->info.joint_count * sizeof(qs_transform)),
                         malloc(plain->info.joint_count * sizeof(qs_vec3)), malloc(MORPHS * sizeof(float)) };
    for (int step = 0; step <= 3 * 40; step++) {
        job.time = step / 40.0;
        assert_true(qs_sample(sampled, &job, NULL));
        for (uint32_t i = 0; i < clip->curve_count; i++)
            expect_curve(&clip->curves[i], job.time, &job.out, plain->info.flags & QS_MODEL_STRETCHED);
    }
    free(job.out.locals);
    free(job.out.stretches);
    free(job.out.morphs);
}

static const shape SHAPES[] = { { 2, 1, false, true },  { 21, 1, true, true },  { 21, 3, false, false },
                                { 13, 0, true, false }, { 30, 0, false, true }, { MOST_JOINTS, 7, true, false } };

static void bands_give_what_each_curve_does(void **state)
{
    (void)state;
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH;
    for (uint32_t kernel = 0; (opts.kernel = qs_skin_kernel(kernel)); kernel++)
        for (size_t i = 0; i < QS_COUNT(SHAPES); i++) {
            qs_model *model = build(SHAPES[i], &opts);
            assert_int_equal(!(model->info.flags & QS_MODEL_STRETCHED), !SHAPES[i].stretched);
            expect_curves(model, model);
            qs_model_free(model);
        }
}

static void packed_bands_give_what_the_file_s_curves_do(void **state)
{
    (void)state;
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH | QS_LOAD_PACKED_CLIPS;
    for (size_t i = 0; i < QS_COUNT(SHAPES); i++) {
        qs_model *source = build(SHAPES[i], &opts);
        qs_vector bytes = must_pack(source, with_tolerance(i % 2 ? 1e-2 : 1e-4));
        const qs_source file = vector_source(&bytes);
        qs_model *plain = must_load(&file, 1);
        for (uint32_t kernel = 0; (opts.kernel = qs_skin_kernel(kernel)); kernel++) {
            qs_model *packed = qs_model_load_packed(&file, 1, &opts, NULL);
            assert_non_null(packed->clips[0].packed);
            expect_curves(plain, packed);
            qs_model_free(packed);
        }
        qs_model_free(plain);
        qs_model_free(source);
        qs_vector_release(&bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bands_give_what_each_curve_does),
        cmocka_unit_test(packed_bands_give_what_the_file_s_curves_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
