/* The one seam between instances and formats. Keyed clips are one animator, and Spine another. */
#ifndef QS_RUNTIME_MODEL_ANIMATOR_H
#define QS_RUNTIME_MODEL_ANIMATOR_H

#include "qskin/instance.h"
#include "runtime/base/loader.h"

/* A clip laid over a pose. */
typedef struct qs_clip_layer {
    int32_t clip;               /* of the model */
    double time;                /* within the clip */
    float weight;               /* from 0 to 1 */
    const float *joint_weights; /* one a joint, or NULL */
    bool additive;              /* adds the clip's change since time 0 */
    bool keyed_only;            /* leaves what the clip does not key as it is below, which Spine always does */
} qs_clip_layer;

/* Takes (u, v) to origin + u * x + v * y. */
typedef struct qs_plane_map {
    double x[2], y[2], origin[2];
} qs_plane_map;

typedef struct qs_animator {
    /* Sets `state` and `draws`, and `active` if it wants, in the instance's arena. */
    bool (*create)(qs_instance *instance, qs_error *err);
    /* An index into the model's skins, or -1 for the default alone. A pose at rest follows. NULL with no skins. */
    void (*set_skin)(qs_instance *instance, int32_t skin);
    /* The short cut for one clip. Fills `joints`, `palette`, `draws`, `draw_count` and `vertex_count`. The clip is
     * valid or QS_REST, and the time finite, but neither clamped nor wrapped: see qs_clip_time. */
    bool (*pose)(qs_instance *instance, int32_t clip, double time, uint32_t flags, qs_error *err);

    /* Mixing works on local poses of the animator's own type, which for keyed clips is qs_pose. Only the first of these
     * allocates. A pose that is read may be NULL for the rest pose, and `out` may be one that is read. */
    void *(*create_pose)(qs_instance *instance, qs_arena *arena, qs_error *err);
    /* out = mix(below, the clip over below, weight). With no layer, out = below. */
    void (*apply)(qs_instance *instance, void *out, const void *below, const qs_clip_layer *layer);
    void (*mix)(qs_instance *instance, void *out, const void *older, const void *newer, float weight);
    /* Runs the constraints, with `elapsed` seconds of physics, and fills what `pose` does. */
    bool (*finish)(qs_instance *instance, const void *pose, double elapsed, qs_error *err);

    /* The rest are NULL for keyed clips. A joint's local transform; its scale on each axis is `scale` * `stretch`. */
    void (*get_local)(const qs_instance *instance, const void *pose, uint32_t joint, qs_transform *local,
                      qs_vec3 *stretch);
    void (*set_local)(qs_instance *instance, void *pose, uint32_t joint, const qs_transform *local, qs_vec3 stretch);
    /* Turns `map`, from the space of the joint's parent to the model's, into the joint's own, before any constraint.
     * The axes of `turning` become those in which the joint's rotation acts. */
    void (*descend)(const qs_instance *instance, const void *pose, uint32_t joint, qs_plane_map *map,
                    qs_plane_map *turning);
    /* A clip's time has gone past `from`, which is negative at a start or a wrap, and reached `to`. Before `finish`. */
    void (*pass)(qs_instance *instance, int32_t clip, double from, double to);
    /* The name and the time of one of a clip's events, which are in order of time; NULL past the last. */
    const char *(*event)(const qs_model *model, int32_t clip, uint32_t index, double *time);
    /* Whether clip `upper` keys everything that `lower` does. Keyed clips have this too. */
    bool (*hides)(const qs_model *model, int32_t upper, int32_t lower);
} qs_animator;

extern const qs_animator qs_keyed_animator;

#endif
