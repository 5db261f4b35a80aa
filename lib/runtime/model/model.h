/* The inside of a model, and what a file format does to make one:
 *
 *   model = qs_model_begin(loader, "format", joints, meshes, clips);
 *   fill joints (name, parent, bind) and meshes, checking every index and number;
 *   fill each clip, through model/clip.h.
 *
 * qs_model_load then calls qs_model_finish, which derives the rest. */
#ifndef QS_RUNTIME_MODEL_MODEL_H
#define QS_RUNTIME_MODEL_MODEL_H

#include "qskin/instance.h"
#include "runtime/base/loader.h"
#include "runtime/base/names.h"
#include "runtime/model/animator.h"
#include "runtime/model/clip.h"

/* Larger coordinates are refused, so that squares and sums stay finite in float32. */
#define QS_MAX_COORDINATE 1e12f

/* What one morph does to one mesh at weight 1, in bind space. */
typedef struct qs_morph_target {
    uint32_t morph;               /* of the model */
    uint32_t vertex_count;        /* that it moves */
    const uint32_t *vertices;     /* ascending */
    const qs_vec3 *moves;         /* one for each weight of each of those vertices, in order */
    const qs_vec3 *normal_moves;  /* one for each of those vertices, or NULL */
    const qs_vec3 *tangent_moves; /* likewise */
} qs_morph_target;

/* A format with keyed clips fills `info` but for `positions`, `normals` and `max_weights`. It gives either `offsets`
 * and only the `weight` of each weight, or whole weights and no offsets. It may give `normals` and `tangents` too. */
typedef struct qs_mesh_data {
    qs_mesh info;
    qs_weight *weights;     /* the same array as info.weights */
    const qs_vec3 *offsets; /* each weight's position in its joint's space, exactly as the source has it; or NULL */
    const qs_morph_target *targets;
    uint32_t target_count;
    const char *label;              /* from an MD5 mesh's comment, by which Cube 2 names it; may be NULL */
    bool own_normals, own_tangents; /* the format gave them; set by qs_model_finish */
} qs_mesh_data;

struct qs_model {
    qs_model_info info; /* with its own animator, the format itself sets `flags`, `max_vertices` and `diagonal` */
    qs_arena arena;
    qs_joint *joints;
    qs_mesh_data *meshes; /* and fills all of each `info` */
    qs_clip_data *clips;  /* and only each `info` */
    uint32_t clip_capacity;
    const char **skins;
    const qs_animator *animator; /* qs_keyed_animator, unless the format poses by its own rules */
    const struct qs_kernels *kernels;
    const void *format_data; /* the format's own, in the arena */

    /* What a keyed format may also give, with the counts in `info`. It may set QS_MODEL_Y_UP there, and must set
     * QS_MODEL_STRETCHED if a clip that it keeps packed needs that. */
    qs_transform *rest_locals; /* the rest pose; without it, that is the bind pose */
    qs_vec3 *rest_stretches;   /* beside them, from qs_split_scale; without them, all are 1 */
    const qs_morph *morphs;
    const qs_model_image *images;

    /* Derived by qs_model_finish. */
    qs_names joint_names, clip_names, morph_names;
    bool rests_in_bind; /* the format gave no rest pose */
    int32_t *parents;
    qs_hierarchy hierarchy;
    struct qs_reach *reach;
    qs_transform *inverse_binds;                    /* padded */
    struct qs_descent *rest_descents;               /* from model space to each joint's, at rest, for directions only */
    struct qs_transform_block *inverse_bind_blocks; /* the same, as the kernels read them */
    float *inverse_bind_rows;                       /* the inverse binds as 3x4 matrices */
    qs_transform *unscaled_rest;                    /* the rest pose with every scale 1 */
    qs_vec3 *rest_scales;                           /* and beside it the whole scale along each axis */
    /* Lists of joints for the blend kernel: those that some clip moves, or NULL for all; and all of a batch. */
    const uint32_t *moved_joints, *first_batch, *last_batch;
    uint32_t moved_joint_count;
    /* If unequal scales were evened out: the rest stretches that were dropped, and a loose bound on what that moved, as
     * a fraction of the diagonal. */
    qs_vec3 *evened_stretches;
    float evened_bound;
    qs_draw *draws;
    float *rest_morphs;
    uint32_t most_tracks;                /* of any clip of rows, with their padding */
    bool all_fused;                      /* every clip takes the fused path */
    const struct qs_skin_layout *layout; /* may be NULL */
};

/* A zeroed model in the loader's result arena, with its counts set, its arrays allocated and its strings empty. */
qs_model *qs_model_begin(qs_loader *loader, const char *format, uint32_t joint_count, uint32_t mesh_count,
                         uint32_t clip_count);
/* Makes room for more clips after those that it has, which may move `clips`, and counts them. */
bool qs_model_add_clips(qs_loader *loader, qs_model *model, uint32_t count);
bool qs_model_finish(qs_loader *loader, qs_model *model);

static inline int32_t qs_find_clip(const qs_names *clip_names, const char *name)
{
    int32_t index = name ? qs_names_find(clip_names, name) : -1;
    return index < 0 ? QS_NO_CLIP : index;
}

#endif
