/* What a Spine skeleton has beyond any other model. It loads, poses and skins through model.h and instance.h.
 * Given a model of another format, these functions find nothing. An index out of range gives NULL or false. */
#ifndef QSKIN_SPINE_H
#define QSKIN_SPINE_H

#include "instance.h"

/* Names the features that the skeleton or any of its clips uses, such as "clipping" or "ik", then gives NULL. */
QS_API const char *qs_spine_feature(const qs_model *model, uint32_t index);

/* Whether one of the model's meshes is a region attachment. Its four vertices are then the bottom left, top left,
 * top right and bottom right of the untrimmed image: see qs_atlas_trim_quad. */
QS_API bool qs_spine_mesh_is_quad(const qs_model *model, uint32_t mesh_index);

/* An event key. It has the event's own values wherever the key gives none. */
typedef struct qs_spine_event {
    const char *name;
    double time;
    int32_t int_value;
    float float_value;
    const char *string_value; /* never NULL */
    const char *audio;        /* a file name as the skeleton gives it, or NULL */
    float volume, balance;
} qs_spine_event;

/* A clip's events, in order of time. They live as long as the model. */
QS_API uint32_t qs_spine_event_count(const qs_model *model, uint32_t clip);
QS_API const qs_spine_event *qs_spine_event_at(const qs_model *model, uint32_t clip, uint32_t index);

enum { QS_SPINE_BOUNDING_BOX = 0, QS_SPINE_POINT = 1 };

/* An attachment that is not drawn, as it is posed now. Valid until the instance next changes. */
typedef struct qs_spine_shape {
    int32_t kind; /* a QS_SPINE_* value; skip those that you do not know */
    const char *slot, *name;
    const float *points; /* x, y pairs in model space: the polygon, or the one point */
    uint32_t point_count;
    float angle; /* of a point's direction, counter-clockwise from the x axis */
} qs_spine_shape;

/* The bounding boxes and points that the slots of active bones now hold, in draw order. */
QS_API uint32_t qs_spine_shape_count(const qs_instance *instance);
QS_API const qs_spine_shape *qs_spine_shape_at(const qs_instance *instance, uint32_t index);

#endif
