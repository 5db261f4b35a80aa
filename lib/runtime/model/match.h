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

/* The arrays go to the loader's result arena. */
bool qs_match_names(qs_loader *loader, const qs_model *own, const qs_model *model, qs_match *match);
/* Warns of what has no match, and refuses clips that would move nothing. `own` must hold its clips, not packed. */
bool qs_match_report(qs_loader *loader, const qs_match *match);

/* Sets the `drivers` of a clip that has a hierarchy of its own, by MD5's rules. */
bool qs_match_hierarchy(qs_loader *loader, qs_clip_data *clip, const qs_model *model);

#endif
