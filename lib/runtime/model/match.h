/* Finds the joints and morphs of a file of clips in a model, whatever the formats of the two. */
#ifndef QS_RUNTIME_MODEL_MATCH_H
#define QS_RUNTIME_MODEL_MATCH_H

#include "runtime/model/model.h"

typedef struct qs_match {
    const qs_model *own; /* the skeleton and the morphs of the clips' file; it need not be finished */
    const qs_model *model;
    int32_t *joints;      /* for each joint of `own`, the model's, or -1 */
    int32_t *morphs;      /* likewise */
    int32_t *next_morphs; /* for each morph of the model, another that takes the same keys, or -1 */
    bool is_whole;        /* every joint and morph of `own` was found */
} qs_match;

/* A second loader on the same input, for what is needed only while the clips are added. End it with
 * qs_loader_abandon. */
qs_loader qs_match_loader(const qs_loader *loader);

static inline bool qs_has_map(const qs_loader *loader)
{
    return loader->opts.map.path || loader->opts.map.data;
}

/* What follows the last colon or bar. */
const char *qs_without_namespace(const char *name);

/* A joint's rest pose on its parent, in a model that need not be finished. */
static inline qs_transform qs_rest_local(const qs_model *model, uint32_t index)
{
    const qs_joint *joint = &model->joints[index];
    if (model->rest_locals || joint->parent < 0)
        return model->rest_locals ? model->rest_locals[index] : joint->bind;
    return qs_transform_compose(qs_transform_invert(model->joints[joint->parent].bind), joint->bind);
}

/* The arrays go to the loader's result arena. */
bool qs_match_names(qs_loader *loader, const qs_model *own, const qs_model *model, qs_match *match);
/* Warns of what has no match, and refuses clips that would move nothing. `own` must hold its clips, not packed.
 * Joints are left out of it if they are retargeted, and so not matched by name. */
bool qs_match_report(qs_loader *loader, const qs_match *match, bool of_joints);

/* Sets the `drivers` of a clip that has a hierarchy of its own, by MD5's rules. */
bool qs_match_hierarchy(qs_loader *loader, qs_clip_data *clip, const qs_model *model);

#endif
