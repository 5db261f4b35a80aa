/* Each kernel that this platform can run, against plain code. These checks need no cmocka, which few platforms have. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "import/md5/md5.h"
#include "import/text/text.h"
#include "model/job_check.h"
#include "portable/spine_check.h"
#include "qsk/band_check.h"
#include "runtime/model/formats.h"
#include "skin/kernel_check.h"
#include "support/synthetic.h"

enum { JOINTS = 21, CROWD = 5 };

static bool read_clip(qs_loader *loader, qs_model *model, const char *name)
{
    (void)name;
    return qs_model_add_clips(loader, model, 1) && qs_md5_read_clip(loader, model, model->clips);
}

/* The other formats need libraries that are not built for other platforms. */
qs_model *qs_model_load(const qs_source *sources, size_t count, const qs_load_opts *opts, qs_error *err)
{
    static const qs_format md5 = { true, qs_md5_recognise, qs_md5_read_model, read_clip };
    static const qs_format *const formats[] = { &md5, NULL };
    return qs_model_load_from(&(qs_format_table){ formats, "MD5", "MD5", qs_loader_decode_text, NULL }, sources, count,
                              opts, err);
}

static bool moves_alike(qs_transform a, qs_transform b)
{
    qs_vec3 p = qs_transform_point(a, (qs_vec3){ 3, 5, 7 }), q = qs_transform_point(b, (qs_vec3){ 3, 5, 7 });
    return fabsf(p.x - q.x) + fabsf(p.y - q.y) + fabsf(p.z - q.z) < 3e-4f;
}

static bool is_posed_at(const qs_instance *instance, float blend)
{
    const qs_model *model = qs_instance_model(instance);
    const qs_clip_data *clip = &model->clips[0];
    qs_transform world[JOINTS];
    bool right = true;
    for (uint32_t j = 0; j < JOINTS; j++) {
        world[j] = qs_transform_interpolate(*qs_clip_key(clip, 0, j), *qs_clip_key(clip, 1, j), blend);
        world[j] = j ? qs_transform_compose(world[clip->parents[j]], world[j]) : world[j];
        right &= moves_alike(qs_instance_palette(instance)[j], qs_transform_compose(world[j], model->inverse_binds[j]));
    }
    return right;
}

/* Four of the crowd share the lanes, and the fifth is posed alone. */
static const char *check_posing(void)
{
    qs_model *model = synthetic_model(&(synthetic){ JOINTS, 3, 2, 1, 1, 1, 0, 3 }, NULL, NULL);
    qs_instance *crowd[CROWD];
    double times[CROWD];
    bool right = true;
    for (int i = 0; i < CROWD; i++) {
        right &= (crowd[i] = qs_instance_create(model, NULL)) != NULL;
        times[i] = (i + 0.5) / CROWD / 24;
    }
    right = right && qs_instance_pose_crowd(crowd, times, CROWD, 0, 0, NULL);
    for (int i = 0; i < CROWD; i++) {
        right = right && is_posed_at(crowd[i], (float)(times[i] * 24));
        qs_instance_free(crowd[i]);
    }
    qs_model_free(model);
    return right ? NULL : "a pose is wrong";
}

static bool passes(const char *fault)
{
    if (fault)
        fprintf(stderr, "%s\n", fault);
    return !fault;
}

int main(void)
{
    bool passed = passes(check_posing()) && passes(check_spine());
    const char *kernel;
    printf("these kernels pass:");
    for (uint32_t i = 0; passed && strcmp(kernel = qs_skin_kernel(i), "scalar") != 0; i++) {
        printf(" %s", kernel);
        passed = passes(check_kernel(kernel)) && passes(check_jobs(kernel)) && passes(check_bands(kernel));
    }
    printf("\n");
    return !passed;
}
