/* The roles of a humanoid's joints, and what a file may say of its rig that a model does not keep. */
#ifndef QS_IMPORT_RETARGET_NOTES_H
#define QS_IMPORT_RETARGET_NOTES_H

#include "qskin/transform.h"

enum { QS_FINGERS = 5, QS_PHALANGES = 3 };

/* The roles of the left side come first, then the same of the right, then the head. The trunk has no roles, since it
 * is found from the hierarchy. */
enum {
    QS_THIGH,
    QS_SHIN,
    QS_FOOT,
    QS_TOE,
    QS_CLAVICLE,
    QS_UPPER_ARM,
    QS_FOREARM,
    QS_HAND,
    QS_THUMB, /* the first of its phalanges; the other fingers follow */
    QS_RIGHT = QS_THUMB + QS_FINGERS * QS_PHALANGES,
    QS_HEAD = 2 * QS_RIGHT,
    QS_ROLES
};

enum { QS_ROLE_NAME_BYTES = sizeof "rightMiddleIntermediate" };

/* As VRM 1.0 spells it, such as "leftUpperLeg". */
void qs_role_name(int role, char name[QS_ROLE_NAME_BYTES]);

/* Joints are known here by their `node`. */
typedef struct qs_rig_notes {
    /* The pose that the skin was bound in, in the skin's own space, with a scale of 0 where the file does not say. A
     * model's binds will not do: they are turned with its rest pose, and cover only the joints that have weights. */
    const qs_transform *binds; /* may be NULL */
    const int32_t *roles;      /* the node with each role, or -1; may be NULL */
} qs_rig_notes;

#endif
