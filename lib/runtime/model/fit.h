/* Whether the rig of a file of clips is the model's own, so that its keys can be copied. */
#ifndef QS_RUNTIME_MODEL_FIT_H
#define QS_RUNTIME_MODEL_FIT_H

#include "runtime/model/match.h"

typedef struct qs_fit {
    bool is_same;      /* the rigs are one, though perhaps in other units */
    bool is_close;     /* or at least most of their bones are the same */
    bool moves_joints; /* the clips do more than move morphs */
    bool loses_motion; /* they move a joint with no match that carries joints with one */
    float unit;        /* the model's offsets over the file's; exactly 1 if they agree */
    float difference;  /* of the bones, as a share of their length */
    bool *differs;     /* for each joint of the file: its offset is not the model's, even in that unit */
    int32_t hub;       /* the file's last joint that carries all of the model's vertices, or -1 */
} qs_fit;

/* Whether every joint that matches rests as the model's does, on the same parent. Then nothing more need be asked. */
bool qs_rests_alike(const qs_match *match);
/* `match->own` must hold its clips, not packed. `differs` goes to the loader's result arena. */
bool qs_compare_rigs(qs_loader *loader, const qs_match *match, qs_fit *fit);
/* Whether the clips of a .qsk, which store no keys that equal their own rest pose, play rightly when they are read
 * straight into the model. */
bool qs_plays_as_stored(qs_loader *loader, const qs_match *match, bool *plays);

#endif
