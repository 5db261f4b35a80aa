/* What a Spine skeleton has beyond any other model. It loads, poses and skins through model.h and instance.h. Given a
 * model of another format, these functions find nothing or fail. An index out of range gives NULL or false. Only the
 * loader allocates. */
#ifndef QSKIN_SPINE_H
#define QSKIN_SPINE_H

#include "atlas.h"
#include "instance.h"

/* Loads a Spine JSON export, as qs_model_load does, and links no other reader. This and qs_atlas_load are the loaders
 * of libqskin-spine, and the runtime library does not have them. */
QS_API qs_model *qs_model_load_spine(const qs_source *source, const qs_load_opts *opts, qs_error *err);

/* Names the features that the skeleton or any of its clips uses, such as "clipping" or "ik", then gives NULL. */
QS_API const char *qs_spine_feature(const qs_model *model, uint32_t index);

/* Whether one of the model's meshes is a region attachment. Its four vertices are then the bottom left, top left,
 * top right and bottom right of the untrimmed image: see qs_atlas_trim_quad. */
QS_API bool qs_spine_mesh_is_quad(const qs_model *model, uint32_t mesh_index);

/* A vertex of qs_spine_triangles. With a premultiplied texel (C, A), the fragment is also premultiplied: its colour is
 * C * color + (A - C) * dark, and its alpha is A * color[3]. A shader for skeletons without the feature "two-color"
 * need only multiply by `color`. */
typedef struct qs_spine_vertex {
    float position[2]; /* in model space, with y up */
    float uv[2];       /* on the page, from (0, 0) at its top left to (1, 1) */
    uint8_t color[4];  /* red, green, blue and alpha, premultiplied */
    uint8_t dark[4];   /* red, green and blue, multiplied by the same alpha; and then 0 */
} qs_spine_vertex;

/* The page of an attachment that has no image. It is a batch by itself, and keeps its mesh's own UVs. */
enum { QS_SPINE_NO_PAGE = -1 };

/* A run of triangles for one draw call. They may wind either way, so do not cull them. */
typedef struct qs_spine_batch {
    int32_t page;  /* of the atlas, or QS_SPINE_NO_PAGE */
    int32_t blend; /* a QS_BLEND_* value */
    uint32_t first_index, index_count;
    uint32_t first_draw; /* the first attachment in it, for qs_instance_draw */
} qs_spine_batch;

typedef struct qs_spine_job {
    uint32_t size;
    uint32_t max_vertices, max_indices, max_batches; /* the room in the three buffers */
    /* These are written and never read, so they may be mapped from a GPU. */
    qs_spine_vertex *vertices;
    uint32_t *indices;
    qs_spine_batch *batches;
    const qs_atlas *atlas; /* may be NULL */
    /* The width and the height of each page's image, or zeros for one that you do not have. It may be NULL if the atlas
     * states the sizes, as most do. */
    const uint32_t *page_sizes;
} qs_spine_job;

#define QS_SPINE_JOB_DEFAULTS                                                                                          \
    {                                                                                                                  \
        sizeof(qs_spine_job), 0, 0, 0, NULL, NULL, NULL, NULL, NULL                                                    \
    }

typedef struct qs_spine_counts {
    uint32_t vertices, indices, batches;
} qs_spine_counts;

/* Gives the instance's present pose as triangles, from back to front: skinned, cut by their clipping attachments,
 * mapped to the atlas and tinted. Neighbours with the same page and blend mode share a batch.
 *
 * Clipping makes the counts vary from frame to frame. If a buffer is too small, this fails with QS_ERR_LIMIT and
 * `counts` says what is needed, so enlarge them and call again. */
QS_API bool qs_spine_triangles(const qs_instance *instance, const qs_spine_job *job, qs_spine_counts *counts,
                               qs_error *err);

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

/* Puts several skins on, over the default one; where two have an attachment, the later wins. Unlike
 * qs_instance_set_skin it leaves the pose and a player's physics as they are, and shows from the next pose on. */
QS_API bool qs_spine_set_skins(qs_instance *instance, const char *const *names, uint32_t count, qs_error *err);

/* Slots count from 0 in the setup's draw order. A name that no slot has gives -1. */
QS_API const char *qs_spine_slot_name(const qs_model *model, uint32_t slot);
QS_API int32_t qs_spine_find_slot(const qs_model *model, const char *name);

/* From the next pose on, the slot shows this attachment whatever the clips say. NULL shows nothing. `key` is the
 * attachment's name in a skin that is being worn, and is looked up again when the skins change. The attachment's deform
 * and sequence keys still play. */
QS_API bool qs_spine_set_attachment(qs_instance *instance, int32_t slot, const char *key, qs_error *err);
/* Replaces the slot's colour (r, g, b, a) and its dark colour (r, g, b) at once and from now on, each from 0 to 1. NULL
 * leaves that one to the clips. The attachment's own colour still multiplies the first. */
QS_API bool qs_spine_set_color(qs_instance *instance, int32_t slot, const float color[4], const float dark[3],
                               qs_error *err);
/* Gives the slot's attachment and colours back to the clips. */
QS_API bool qs_spine_release_slot(qs_instance *instance, int32_t slot, qs_error *err);

enum {
    QS_SPINE_POSITION = 1,       /* x and y, in the parent's space */
    QS_SPINE_MODEL_POSITION = 2, /* x and y, in model space, converted by the parent's pose before the constraints */
    QS_SPINE_ROTATION = 4,
    QS_SPINE_SCALE = 8
};

/* Local values to put in place of those that the clips give a bone. */
typedef struct qs_spine_bone {
    uint32_t size;
    uint32_t fields; /* QS_SPINE_* bits, which say which values are given */
    float weight;    /* how far the bone goes towards them, from 0 to 1 */
    float x, y;
    float rotation; /* counter-clockwise */
    float scale_x, scale_y;
} qs_spine_bone;
#define QS_SPINE_BONE_DEFAULTS                                                                                         \
    {                                                                                                                  \
        sizeof(qs_spine_bone), 0, 1, 0, 0, 0, 1, 1                                                                     \
    }

/* Overrides a bone, such as an IK target, in every pose from the next on: after the clips and before the constraints.
 * NULL gives the bone back to the clips. A change here or to an attachment makes qs_instance_pose run its physics from
 * time 0 again, so use a player to change one every frame. */
QS_API bool qs_spine_set_bone(qs_instance *instance, int32_t joint, const qs_spine_bone *bone, qs_error *err);

/* Tells a player's physics that the whole skeleton has moved by (x, y), in its own units and axes, and then turned
 * counter-clockwise about its origin. Poses stay in model space, and what hangs from them trails behind. */
QS_API bool qs_spine_move(qs_instance *instance, float x, float y, float angle, qs_error *err);
/* Brings a player's physics to rest, as for a respawn. Posing the instance at QS_REST does so too. */
QS_API void qs_spine_reset_physics(qs_instance *instance);

#endif
