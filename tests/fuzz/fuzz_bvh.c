/* Loads a BVH file as a model, as clips for a humanoid, and as the model for that humanoid's clip, and poses each. */
// seeds: testdata/bvh/*.bvh
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "qskin/qskin.h"

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_report(void *user, const qs_fit_report *report)
{
    (void)user;
    for (uint32_t i = 0; i < report->pair_count; i++)
        require(report->pairs[i].clip_joint || report->pairs[i].model_joint);
}

static void load(const qs_source *sources, size_t count, const char *map)
{
    qs_load_opts opts = fuzz_opts();
    opts.note_fit = check_report;
    opts.map = (qs_source){ .data = map, .size = map ? strlen(map) : 0 };
    qs_error err = { 0 };
    qs_model *model = qs_model_load(sources, count, &opts, &err);
    require(model || (err.code != QS_OK && err.message[0] != '\0'));
    qs_instance *instance = model ? qs_instance_create(model, NULL) : NULL;
    for (int32_t clip = QS_REST; instance && clip < (int32_t)qs_model_describe(model)->clip_count; clip++)
        require(qs_instance_pose(instance, clip, 0.61, QS_POSE_LOOP, NULL));
    qs_instance_free(instance);
    qs_model_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const qs_source given = { .path = "fuzz.bvh", .data = data, .size = size },
                    kick = { .path = "testdata/bvh/kick.bvh" };
    const char *map = size % 4 ? NULL : "{\"Head\": \"Neck\", \"LeftFoot\": \"RightHand\", \"Spine\": null}";
    load(&given, 1, NULL);
    load((qs_source[]){ kick, given }, 2, map);
    load((qs_source[]){ given, kick }, 2, map);
    return 0;
}
