#include "import/spine/fields.h"

#define NUMBER(key, at, otherwise)                                                                                     \
    {                                                                                                                  \
        .name = (key), .place = (at), .fallback = (otherwise)                                                          \
    }
#define OTHER(key, at, kind)                                                                                           \
    {                                                                                                                  \
        .name = (key), .place = (at), .type = (kind)                                                                   \
    }

const char *const qs_spine_inherit_modes[] = {
    "normal", "onlyTranslation", "noRotationOrReflection", "noScale", "noScaleOrReflection", NULL,
};

const spine_layout qs_spine_bone_layouts[] = {
    { "rotate", EFFECT_ADD, { { "value", BONE_ROTATION, 0, FIELD_NUMBER, "angle" } } },
    { "translate", EFFECT_ADD, { NUMBER("x", BONE_X, 0), NUMBER("y", BONE_Y, 0) } },
    { "scale", EFFECT_MULTIPLY, { NUMBER("x", BONE_SCALE_X, 1), NUMBER("y", BONE_SCALE_Y, 1) } },
    { "shear", EFFECT_ADD, { NUMBER("x", BONE_SHEAR_X, 0), NUMBER("y", BONE_SHEAR_Y, 0) } },
    { "translatex", EFFECT_ADD, { NUMBER("value", BONE_X, 0) } },
    { "translatey", EFFECT_ADD, { NUMBER("value", BONE_Y, 0) } },
    { "scalex", EFFECT_MULTIPLY, { NUMBER("value", BONE_SCALE_X, 1) } },
    { "scaley", EFFECT_MULTIPLY, { NUMBER("value", BONE_SCALE_Y, 1) } },
    { "shearx", EFFECT_ADD, { NUMBER("value", BONE_SHEAR_X, 0) } },
    { "sheary", EFFECT_ADD, { NUMBER("value", BONE_SHEAR_Y, 0) } },
    { "inherit", EFFECT_REPLACE, { OTHER("inherit", BONE_INHERIT, FIELD_INHERIT) } },
    { 0 },
};

const spine_layout qs_spine_slot_layouts[] = {
    { "rgba", EFFECT_COLOR, { OTHER("color", SLOT_LIGHT, FIELD_RGBA) } },
    { "rgb", EFFECT_COLOR, { OTHER("color", SLOT_LIGHT, FIELD_RGB) } },
    { "alpha", EFFECT_COLOR, { NUMBER("value", SLOT_ALPHA, 0) } },
    { "rgba2", EFFECT_COLOR, { OTHER("light", SLOT_LIGHT, FIELD_RGBA), OTHER("dark", SLOT_DARK, FIELD_RGB) } },
    { "rgb2", EFFECT_COLOR, { OTHER("light", SLOT_LIGHT, FIELD_RGB), OTHER("dark", SLOT_DARK, FIELD_RGB) } },
    { "color", EFFECT_COLOR, { OTHER("color", SLOT_LIGHT, FIELD_RGBA) } },
    { "twoColor", EFFECT_COLOR, { OTHER("light", SLOT_LIGHT, FIELD_RGBA), OTHER("dark", SLOT_DARK, FIELD_RGB) } },
    { 0 },
};

const spine_layout qs_spine_ik_layout = {
    "ik",
    EFFECT_REPLACE,
    {
        NUMBER("mix", IK_MIX, 1),
        NUMBER("softness", IK_SOFTNESS, 0),
        { "bendPositive", IK_BEND_POSITIVE, true, FIELD_FLAG, NULL },
        OTHER("compress", IK_COMPRESS, FIELD_FLAG),
        OTHER("stretch", IK_STRETCH, FIELD_FLAG),
    },
};

const spine_layout qs_spine_transform_layout = {
    "transform",
    EFFECT_REPLACE,
    {
        { "mixRotate", BONE_ROTATION, 1, FIELD_NUMBER, "rotateMix" },
        { "mixX", BONE_X, 1, FIELD_NUMBER, "translateMix" },
        { "mixY", BONE_Y, 0, FIELD_ECHO, "translateMix" },
        { "mixScaleX", BONE_SCALE_X, 1, FIELD_NUMBER, "scaleMix" },
        { "mixScaleY", BONE_SCALE_Y, 0, FIELD_ECHO, "scaleMix" },
        { "mixShearY", BONE_SHEAR_Y, 1, FIELD_NUMBER, "shearMix" },
    },
};

const spine_layout qs_spine_mapped_transform_layout = {
    "transform",
    EFFECT_REPLACE,
    {
        NUMBER("mixRotate", BONE_ROTATION, 1),
        NUMBER("mixX", BONE_X, 1),
        OTHER("mixY", BONE_Y, FIELD_ECHO),
        NUMBER("mixScaleX", BONE_SCALE_X, 1),
        NUMBER("mixScaleY", BONE_SCALE_Y, 1),
        NUMBER("mixShearY", BONE_SHEAR_Y, 1),
    },
};

/* The first of these also describes the mixes in a path constraint's setup. */
const spine_layout qs_spine_path_layouts[] = {
    { "mix",
      EFFECT_REPLACE,
      {
          { "mixRotate", PATH_MIX_ROTATE, 1, FIELD_NUMBER, "rotateMix" },
          { "mixX", PATH_MIX_X, 1, FIELD_NUMBER, "translateMix" },
          { "mixY", PATH_MIX_Y, 0, FIELD_ECHO, "translateMix" },
      } },
    { "position", EFFECT_REPLACE, { { "value", PATH_POSITION, 0, FIELD_NUMBER, "position" } } },
    { "spacing", EFFECT_REPLACE, { { "value", PATH_SPACING, 0, FIELD_NUMBER, "spacing" } } },
    { 0 },
};

/* These are in the order of the PHYSICS_* values. */
const spine_layout qs_spine_physics_layouts[] = {
    { "inertia", EFFECT_REPLACE, { NUMBER("value", PHYSICS_INERTIA, 0) } },
    { "strength", EFFECT_REPLACE, { NUMBER("value", PHYSICS_STRENGTH, 0) } },
    { "damping", EFFECT_REPLACE, { NUMBER("value", PHYSICS_DAMPING, 0) } },
    { "mass", EFFECT_REPLACE, { NUMBER("value", PHYSICS_MASS, 0) } },
    { "wind", EFFECT_REPLACE, { NUMBER("value", PHYSICS_WIND, 0) } },
    { "gravity", EFFECT_REPLACE, { NUMBER("value", PHYSICS_GRAVITY, 0) } },
    { "mix", EFFECT_REPLACE, { NUMBER("value", PHYSICS_MIX, 0) } },
    { 0 },
};

const spine_layout qs_spine_slider_layouts[] = {
    { "time", EFFECT_REPLACE, { NUMBER("value", SLIDER_TIME, 1) } },
    { "mix", EFFECT_REPLACE, { NUMBER("value", SLIDER_MIX, 1) } },
    { 0 },
};

const spine_layout *qs_spine_find_layout(spine_reader *reader, const cJSON *node, const spine_layout *layouts)
{
    for (const spine_layout *layout = layouts; layout->name; layout++)
        if (strcmp(layout->name, node->string) == 0)
            return layout;
    qs_json_complain(&reader->json, node, "there is no such kind of timeline");
    return NULL;
}

void qs_spine_read_fields(spine_reader *reader, const cJSON *object, const spine_layout *layout, double *values)
{
    bool old = rules_of(reader)->old_field_names;
    for (const spine_field *field = layout->fields; field->name; field++) {
        const char *name = old && field->old_name ? field->old_name : field->name;
        double *value = &values[field->place], rgba[4];
        switch (field->type) {
        case FIELD_NUMBER:
        case FIELD_ECHO:
            *value = qs_json_real(&reader->json, object, name, field->type == FIELD_ECHO ? value[-1] : field->fallback);
            break;
        case FIELD_RGB:
        case FIELD_RGBA:
            qs_spine_color_of(reader, qs_json_required(&reader->json, object, name, cJSON_String), rgba);
            memcpy(value, rgba, (field->type == FIELD_RGB ? 3 : 4) * sizeof *value);
            break;
        case FIELD_FLAG:
            *value = qs_json_flag(&reader->json, object, name, field->fallback != 0);
            break;
        case FIELD_INHERIT:
            *value = qs_spine_choice(reader, object, name, qs_spine_inherit_modes);
            break;
        }
    }
}
