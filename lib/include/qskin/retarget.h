/* How qs_model_load fitted a further file's clips to the model. Set `note_fit` in qs_load_opts to be told. */
#ifndef QSKIN_RETARGET_H
#define QSKIN_RETARGET_H

#include "load.h"

enum {
    QS_FIT_COPIED = 0,     /* the rigs are equal, and the keys are kept as they are */
    QS_FIT_SCALED = 1,     /* the rigs differ only in their units */
    QS_FIT_RETARGETED = 2, /* they are different humanoids */
    QS_FIT_MAPPED = 3,     /* they are not both humanoids, and each joint of the map turns as its partner does */
    QS_FIT_REFUSED = 4     /* the load is about to fail; the pairs are a start for a map */
};

/* A joint of the clips' file and the joint of the model that it moves. Either is NULL if the other has no partner. */
typedef struct qs_joint_pair {
    const char *clip_joint, *model_joint;
    const char *role; /* in a humanoid, as VRM 1.0 names it, such as "leftUpperLeg"; otherwise NULL */
} qs_joint_pair;

/* Valid only during the call. Later versions may append fields. */
typedef struct qs_fit_report {
    const char *file;
    int32_t method;                  /* a QS_FIT_* value */
    uint32_t first_clip, clip_count; /* the model's clips that came from this file */
    uint32_t pair_count;
    const qs_joint_pair *pairs; /* the file's joints in order, then the model's that have no partner */
    float scale;                /* the factor by which the clips' travel was multiplied */
    float difference;           /* how much bones of the same name differ, as a share of their length */
    float leg;                  /* the length of a retargeted model's thigh and shin; otherwise 0 */
    /* For each retargeted clip, the furthest that a planted foot slides beyond what the source's does, in the model's
     * units; otherwise NULL. */
    const float *foot_slides;
} qs_fit_report;

#endif
