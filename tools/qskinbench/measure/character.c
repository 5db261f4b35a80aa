#include <math.h>

#include "common/model_args.h"
#include "qskinbench/measure/geometry.h"

static bool dress(character *a, const char *skin, qs_error *err)
{
    a->skin = skin;
    if (!pick_skin(a->instance, skin, err))
        return false;
    for (uint32_t i = 0; !skin && qs_instance_vertex_count(a->instance) == 0 && qs_model_skin(a->model, i); i++) {
        a->skin = qs_model_skin(a->model, i);
        if (!qs_instance_set_skin(a->instance, a->skin, err))
            return false;
    }
    return true;
}

static bool is_measurable(const character *a, const char *path, qs_error *err)
{
    uint32_t joints = qs_model_describe(a->model)->joint_count;
    if (qs_instance_vertex_count(a->instance) == 0 || joints == 0)
        return tool_fail(err, QS_ERR_INPUT, path, "the model shows no vertices at rest, so there is nothing to skin");
    if (a->tangents && !(qs_model_describe(a->model)->flags & QS_MODEL_TANGENTS))
        return tool_fail(err, QS_ERR_INPUT, path, "a planar model has no tangents to skin; leave out --tangents");
    if (joints > MAX_PALETTE_JOINTS)
        return tool_fail(err, QS_ERR_INPUT, path, "the model has %u joints, and the benchmark takes at most %d", joints,
                         MAX_PALETTE_JOINTS);
    return true;
}

bool character_load(character *a, const qs_source *sources, size_t count, const qs_load_opts *opts, const char *clip,
                    const char *skin, qs_error *err)
{
    qs_load_opts stretchy = opts ? *opts : (qs_load_opts)QS_LOAD_DEFAULTS;
    stretchy.flags |= QS_LOAD_STRETCH;
    *a = (character){ .model = qs_model_load(sources, count, &stretchy, err),
                      .tangents = stretchy.flags & QS_LOAD_TANGENTS };
    a->instance = a->model ? qs_instance_create(a->model, err) : NULL;
    /* Posing at the clip's end once here means that no later pose can be refused. */
    if (a->instance && pick_clip(a->model, clip, &a->clip, err) && dress(a, skin, err) &&
        is_measurable(a, sources[0].path, err) &&
        (a->clip == QS_REST ||
         qs_instance_pose(a->instance, a->clip, qs_model_clip(a->model, (uint32_t)a->clip)->duration, 0, err)))
        return true;
    character_release(a);
    return false;
}

void character_release(character *a)
{
    qs_instance_free(a->instance);
    qs_model_free(a->model);
    *a = (character){ 0 };
}

double character_time(const character *a, uint32_t instance)
{
    const double golden_ratio = 0.6180339887498949;
    if (a->clip == QS_REST)
        return 0;
    return fmod((instance + 1) * golden_ratio, 1) * qs_model_clip(a->model, (uint32_t)a->clip)->duration;
}
