#include "qsk/packing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool append(void *vector, const void *data, size_t size)
{
    return memcpy(qs_vector_extend(vector, size, 1, NULL), data, size);
}

static bool refuse(void *user, const void *data, size_t size)
{
    (void)user, (void)data, (void)size;
    return false;
}

const qs_sink refusing_sink = { refuse, NULL };

qs_sink vector_sink(qs_vector *bytes)
{
    return (qs_sink){ append, bytes };
}

qs_source vector_source(const qs_vector *bytes)
{
    return (qs_source){ "memory", bytes->items, bytes->count, NULL };
}

qs_model *must_load_with(const qs_source *sources, size_t count, uint32_t flags)
{
    qs_error err;
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = flags | QS_LOAD_STRETCH;
    qs_model *model = qs_model_load(sources, count, &opts, &err);
    if (!model)
        fail_msg("%s: %s", err.file, err.message);
    return model;
}

qs_model *must_load(const qs_source *sources, size_t count)
{
    return must_load_with(sources, count, 0);
}

static const qs_source SPROUT[] = { { .path = SAMPLES "sprout.md5mesh" },
                                    { .path = SAMPLES "sway.md5anim" },
                                    { .path = SAMPLES "drop.md5anim" } };

qs_model *load_sprout(const qs_load_opts *opts, qs_error *err)
{
    return qs_model_load(SPROUT, 3, opts, err);
}

qs_model *load_sprout_variant(const char *old, const char *replacement)
{
    qs_source sources[3];
    char *texts[3];
    bool found = false;
    for (int i = 0; i < 3; i++) {
        char *text = read_whole_file(SPROUT[i].path, NULL);
        found |= strstr(text, old) != NULL;
        texts[i] = strstr(text, old) ? replace_text(text, old, replacement) : strdup(text);
        sources[i] = text_source(SPROUT[i].path, texts[i]);
        free(text);
    }
    assert_true(found);
    qs_model *model = must_load(sources, 3);
    for (int i = 0; i < 3; i++)
        free(texts[i]);
    return model;
}

qs_pack_opts with_tolerance(double tolerance)
{
    qs_pack_opts opts = QS_PACK_DEFAULTS;
    opts.tolerance = tolerance;
    return opts;
}

qs_vector must_pack(const qs_model *model, qs_pack_opts opts)
{
    qs_vector bytes = { 0 };
    qs_error err;
    if (!qs_pack(model, &opts, vector_sink(&bytes), &err))
        fail_msg("%s", err.message);
    return bytes;
}

qs_pack_file *must_open(qs_source source)
{
    qs_error err;
    qs_pack_file *file = qs_pack_open(&source, NULL, &err);
    if (!file)
        fail_msg("%s", err.message);
    return file;
}

/* The vertices, then the joints. */
static void play(qs_instance *instance, int32_t clip, double time, qs_vec3 *points)
{
    const qs_model_info *info = qs_model_describe(qs_instance_model(instance));
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = &points->x;
    job.kernel = "scalar";
    assert_true(qs_instance_pose(instance, clip, time, 0, NULL) && qs_skin(instance, &job, NULL));
    for (uint32_t j = 0; j < info->joint_count; j++)
        points[info->max_vertices + j] = qs_instance_joints(instance)[j].translation;
}

double played_error(const qs_model *source, const qs_model *other)
{
    const qs_model_info *info = qs_model_describe(source);
    size_t count = (size_t)info->max_vertices + info->joint_count;
    qs_instance *a = qs_instance_create(source, NULL), *b = qs_instance_create(other, NULL);
    qs_vec3 *points = test_calloc(2 * count + 1, sizeof *points);
    double worst = 0;
    for (int32_t index = QS_REST; index < (int32_t)info->clip_count; index++) {
        const qs_clip *clip = qs_model_clip(source, (uint32_t)index);
        uint32_t moments = !clip ? 1 : clip->frame_count ? 2 * clip->frame_count - 1 : 400;
        for (uint32_t moment = 0; moment < moments; moment++) {
            double time = moment ? clip->duration * moment / (moments - 1) : 0;
            play(a, index, time, points);
            play(b, index, time, points + count);
            for (size_t i = 0; i < count; i++) {
                double distance = vec3_distance(points[i], points[count + i]);
                assert_false(isnan(distance));
                worst = fmax(worst, distance);
            }
        }
    }
    test_free(points);
    qs_instance_free(a);
    qs_instance_free(b);
    return worst / info->diagonal;
}
