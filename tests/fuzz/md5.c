#include "md5.h"

#include <math.h>
#include <stdlib.h>

#include "fuzz.h"
#include "qskin/skin.h"
#include "support/locals.h"

enum { CROWD = 8 };

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void skin_every_way(const qs_instance *instance)
{
    size_t floats = 6 * (size_t)qs_instance_vertex_count(instance);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = malloc(floats * sizeof(float) + 1);
    require(job.positions);
    job.normals = floats ? job.positions + floats / 2 : NULL;
    for (uint32_t kernel = 0; (job.kernel = qs_skin_kernel(kernel)); kernel++) {
        for (size_t i = 0; i < floats / 2; i++)
            job.positions[i] = NAN;
        require(qs_skin(instance, &job, NULL));
        for (size_t i = 0; i < floats / 2; i++)
            require(isfinite(job.positions[i]));
    }
    free(job.positions);
}

static void play(const qs_model *model)
{
    const qs_model_info *info = qs_model_describe(model);
    int32_t clip = info->clip_count ? 0 : QS_REST;
    size_t count = info->clip_count ? CROWD : 1;
    qs_instance *crowd[CROWD];
    const double times[CROWD] = { 0.3, -1, 0, 1e9, 0.5, 0.01, 2, 77 };
    for (size_t i = 0; i < count; i++)
        require((crowd[i] = qs_instance_create(model, NULL)) != NULL);
    require(qs_instance_pose_crowd(crowd, times, count, clip, QS_POSE_LOOP, NULL));
    skin_every_way(crowd[0]);
    qs_transform *locals = calloc((size_t)info->joint_count + 1, sizeof *locals);
    require(locals && sample_locals(model, clip, 0.2, locals) && set_locals(crowd[0], locals) &&
            qs_instance_pose(crowd[0], clip, 1e9, 0, NULL));
    free(locals);
    for (size_t i = 0; i < count; i++)
        qs_instance_free(crowd[i]);
}

void fuzz_md5(const qs_source *sources, size_t count)
{
    qs_load_opts opts = fuzz_opts();
    qs_error err;
    qs_model *model = qs_model_load(sources, count, &opts, &err);
    require(model || (err.code != QS_OK && err.message[0] && err.file[0]));
    if (model && qs_model_describe(model)->format[0] == 'm')
        play(model);
    qs_model_free(model);
}
