/* The inside of a model, and what a file format does to make one:
 *
 *   model = qs_model_begin(loader, "format", joints, meshes, clips);
 *   fill joints (name, parent, bind) and meshes, checking every index and number;
 *   fill each clip, through model/clip.h.
 *
 * qs_model_load then calls qs_model_finish, which derives the rest. */
#ifndef QS_MODEL_MODEL_H
#define QS_MODEL_MODEL_H

#include "base/loader.h"
#include "base/names.h"
#include "model/clip.h"
#include "qskin/instance.h"

/* Larger coordinates are refused, so that squares and sums stay finite in float32. */
#define QS_MAX_COORDINATE 1e12f

/* A format with keyed clips fills `info` but for `positions`, `normals` and `max_weights`. It gives either `offsets`
 * and only the `weight` of each weight, or whole weights and no offsets. It may give `normals` too. */
typedef struct qs_mesh_data {
    qs_mesh info;
    qs_weight *weights;     /* the same array as info.weights */
    const qs_vec3 *offsets; /* each weight's position in its joint's space, exactly as the source has it; or NULL */
} qs_mesh_data;

/* How a format that poses by its own rules (Spine) does so. Without one, instances sample the keyed clips. */
typedef struct qs_animator {
    /* Sets `state` and `draws`, and `active` if it wants, in the instance's arena. */
    bool (*create)(qs_instance *instance, qs_error *err);
    /* An index into the model's skins, or -1 for the default alone. A pose at rest follows. */
    void (*set_skin)(qs_instance *instance, int32_t skin);
    /* Fills `joints`, `draws`, `draw_count` and `vertex_count`. The clip is valid or QS_REST, and the time finite,
     * but neither clamped nor wrapped: see qs_clip_time. */
    bool (*pose)(qs_instance *instance, int32_t clip, double time, uint32_t flags, qs_error *err);
} qs_animator;

struct qs_model {
    qs_model_info info; /* with an animator, the format itself sets `flags`, `max_vertices` and `diagonal` */
    qs_arena arena;
    qs_joint *joints;
    qs_mesh_data *meshes; /* with an animator, the format fills all of each `info` */
    qs_clip_data *clips;  /* with an animator, only each `info` */
    const char **skins;
    const qs_animator *animator;
    const void *format_data; /* the format's own, in the arena */

    /* Derived by qs_model_finish. */
    qs_names joint_names, clip_names;
    qs_hierarchy hierarchy;
    qs_transform *rest_locals;
    qs_transform *inverse_binds; /* padded */
    qs_draw *draws;
    uint32_t max_clip_joints;
    bool has_foreign_clip;               /* one whose hierarchy is not the model's */
    const struct qs_skin_layout *layout; /* may be NULL */
};

/* A zeroed model in the loader's result arena, with its counts set, its arrays allocated and its strings empty. */
qs_model *qs_model_begin(qs_loader *loader, const char *format, uint32_t joint_count, uint32_t mesh_count,
                         uint32_t clip_count);
/* Makes room for more clips after those that it has, which moves `clips`, and counts them. */
bool qs_model_add_clips(qs_loader *loader, qs_model *model, uint32_t count);
bool qs_model_finish(qs_loader *loader, qs_model *model);

static inline int32_t qs_find_clip(const qs_names *clip_names, const char *name)
{
    int32_t index = name ? qs_names_find(clip_names, name) : -1;
    return index < 0 ? QS_NO_CLIP : index;
}

#endif
