/* The functions of qskin/spine.h that only read. */
#include "runtime/spine/pose/animator.h"

static const char *const feature_names[FEATURE_COUNT] = {
    [FEATURE_REGIONS] = "regions",
    [FEATURE_MESHES] = "meshes",
    [FEATURE_WEIGHTS] = "weights",
    [FEATURE_LINKED_MESHES] = "linked-meshes",
    [FEATURE_DEFORM] = "deform",
    [FEATURE_SEQUENCES] = "sequences",
    [FEATURE_CLIPPING] = "clipping",
    [FEATURE_BOUNDING_BOXES] = "bounding-boxes",
    [FEATURE_POINTS] = "points",
    [FEATURE_SKINS] = "skins",
    [FEATURE_INHERIT_MODES] = "inherit-modes",
    [FEATURE_BLEND_MODES] = "blend-modes",
    [FEATURE_TWO_COLOR] = "two-color",
    [FEATURE_DRAW_ORDER] = "draw-order",
    [FEATURE_EVENTS] = "events",
    [FEATURE_IK] = "ik",
    [FEATURE_TRANSFORM] = "transform",
    [FEATURE_PATH] = "path",
    [FEATURE_PHYSICS] = "physics",
    [FEATURE_SLIDERS] = "sliders",
};

static const spine_skeleton *skeleton_of(const qs_model *model)
{
    static const spine_skeleton empty;
    return model->info.flags & QS_MODEL_PLANAR ? model->format_data : &empty;
}

const char *qs_spine_feature(const qs_model *model, uint32_t index)
{
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        if ((skeleton_of(model)->features >> feature & 1) && index-- == 0)
            return feature_names[feature];
    return NULL;
}

const char *qs_spine_slot_name(const qs_model *model, uint32_t slot)
{
    const spine_skeleton *skeleton = skeleton_of(model);
    return slot < skeleton->slot_count ? skeleton->slots[slot].name : NULL;
}

int32_t qs_spine_find_slot(const qs_model *model, const char *name)
{
    return name ? qs_names_find(&skeleton_of(model)->slot_names, name) : NONE;
}

bool qs_spine_mesh_is_quad(const qs_model *model, uint32_t mesh_index)
{
    const spine_skeleton *skeleton = skeleton_of(model);
    return mesh_index < skeleton->drawn.count &&
           skeleton->attachments[skeleton->drawn.items[mesh_index]].kind == ATTACHMENT_REGION;
}

uint32_t qs_spine_event_count(const qs_model *model, uint32_t clip)
{
    const spine_skeleton *skeleton = skeleton_of(model);
    return clip < skeleton->clip_count ? skeleton->clips[clip].event_count : 0;
}

const qs_spine_event *qs_spine_event_at(const qs_model *model, uint32_t clip, uint32_t index)
{
    return index < qs_spine_event_count(model, clip) ? &skeleton_of(model)->clips[clip].events[index] : NULL;
}

uint32_t qs_spine_shape_count(const qs_instance *instance)
{
    const spine_state *state = instance->state;
    return instance->model->info.flags & QS_MODEL_PLANAR ? state->list.shape_count : 0;
}

const qs_spine_shape *qs_spine_shape_at(const qs_instance *instance, uint32_t index)
{
    const spine_state *state = instance->state;
    return index < qs_spine_shape_count(instance) ? &state->list.shapes[index] : NULL;
}
