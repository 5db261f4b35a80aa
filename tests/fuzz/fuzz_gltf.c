/* Loads a glTF file as a model and as its own further clips, then poses, skins and exports it. */
// seeds: testdata/gltf/*.glb testdata/qsk/*.gltf
#include <stdlib.h>

#include "fuzz.h"
#include "qskin/export.h"
#include "qskin/qskin.h"

enum { MOST_CLIPS = 4, MOST_VERTICES_TO_EXPORT = 500 };

static void require(bool condition)
{
    if (!condition)
        abort();
}

static bool discard(void *user, const void *data, size_t size)
{
    (void)user, (void)data, (void)size;
    return true;
}

static void ignore(void *user, const qs_error *warning)
{
    (void)user;
    require(warning->message[0] != '\0');
}

static void use(const qs_model *model)
{
    const qs_model_info *info = qs_model_describe(model);
    qs_instance *instance = qs_instance_create(model, NULL);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = calloc((size_t)info->max_vertices + 1, 6 * sizeof(float));
    require(instance && job.positions);
    job.normals = job.positions + 3 * (size_t)info->max_vertices;
    for (int32_t clip = QS_REST; clip < (int32_t)info->clip_count && clip < MOST_CLIPS; clip++)
        require(qs_instance_pose(instance, clip, 0.61, QS_POSE_LOOP, NULL) && qs_skin(instance, &job, NULL));
    free(job.positions);
    qs_instance_free(instance);
    double error;
    if (info->max_vertices <= MOST_VERTICES_TO_EXPORT)
        qs_export_glb(model, NULL, (qs_sink){ discard, NULL }, &error, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qs_source source = { .path = "fuzz.glb", .data = data, .size = size };
    qs_load_opts opts = fuzz_opts();
    opts.flags = QS_LOAD_STRETCH | (size % 8 ? 0 : QS_LOAD_TANGENTS);
    opts.warn = ignore;
    qs_error err = { 0 };
    qs_model *model = qs_model_load((qs_source[]){ source, source }, 2, &opts, &err);
    model = model ? model : qs_model_load(&source, 1, &opts, &err);
    if (model)
        use(model);
    else
        require(err.code != QS_OK && err.message[0] != '\0');
    qs_model_free(model);
    return 0;
}
