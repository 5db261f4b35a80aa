/* The builder, as readers inside the library use it: on their own loader, with structs of this build's sizes. */
#ifndef QS_RUNTIME_BUILD_BUILD_H
#define QS_RUNTIME_BUILD_BUILD_H

#include "qskin/build.h"
#include "runtime/build/affine.h"
#include "runtime/model/model.h"

typedef enum {
    QS_PART_JOINT,
    QS_PART_SKIN,
    QS_PART_MORPH,
    QS_PART_MESH,
    QS_PART_MATERIAL,
    QS_PART_IMAGE,
    QS_PART_CLIP,
    QS_PART_CHANNEL /* `item` of clip `index` */
} qs_part_kind;

typedef struct qs_part {
    qs_part_kind kind;
    uint32_t index, item;
} qs_part;

/* Lets messages name a part as its file does. */
typedef struct qs_part_namer {
    void (*name)(void *user, qs_part part, char *text, size_t capacity);
    void *user;
} qs_part_namer;

/* How a joint's rotations and scales, at rest and in every key, differ from those that were given. */
typedef struct qs_joint_fold {
    qs_vec3 signs;   /* the diagonal of a half turn that is moved from the scale into the rotation; or all 1 */
    qs_vec3 stretch; /* the part of the scale that is baked into the vertices and the sockets' translations */
    qs_vec3 carried; /* its parent's `stretch`, which multiplies its translations */
} qs_joint_fold;

/* For a skin whose weights do not agree on a vertex's position: each joint's map from that position to its own. */
typedef struct qs_skin_residue {
    uint32_t count;
    const uint32_t *joints;
    const qs_matrix *maps;
} qs_skin_residue;

/* The format_data of a built model. */
typedef struct qs_built {
    const qs_joint_fold *folds;             /* one a joint, for clips that are added later */
    const qs_skin_residue *const *residues; /* one for each mesh, or NULL; they let an export be exact */
} qs_built;

/* NULL for a model that the builder did not make. */
const qs_built *qs_model_built(const qs_model *model);

/* Whether the builder added this joint, for a skin that binds its parent differently: see binds.c. */
static inline bool qs_is_alias(const qs_joint *joint)
{
    return joint->parent >= 0 && joint->node < 0 && !*joint->name;
}

qs_joint_fold qs_choose_fold(qs_vec3 rest_scale, bool is_leaf);

/* The index of the first number that is not finite or is too large, or `count` if there is none. */
size_t qs_first_unusable(const float *numbers, size_t count);

#define QS_UNUSABLE "is not finite, or is over 1e12"

/* Makes a model that is not yet finished. */
qs_model *qs_build(qs_loader *loader, const char *format, const qs_model_desc *desc, qs_part_namer namer);
/* Adds clips, whose targets are the model's own joints and morphs, to any keyed model that is not yet finished. */
bool qs_build_clips(qs_loader *loader, qs_model *model, const qs_clip_desc *clips, uint32_t count,
                    const qs_joint_fold *folds, qs_part_namer namer);

#endif
