/* The state of fitting one file's clips to a model. All of it lies in the arenas of a passing loader. */
#ifndef QS_IMPORT_RETARGET_JOB_H
#define QS_IMPORT_RETARGET_JOB_H

#include "import/retarget/clip_file.h"
#include "import/retarget/rig.h"
#include "qskin/retarget.h"
#include "runtime/model/fit.h"

/* In a job's `mapped`. */
enum { QS_MAPPED_TO_NONE = -1, QS_NOT_MAPPED = -2 };

/* How one joint of the model is posed. */
typedef struct qs_drive {
    int32_t anchor;     /* the joint that it rides on: its parent, unless that is outside its limb */
    qs_transform local; /* on its anchor */
    /* It takes the frame `blend` of the way between those of two joints of the source, unless the first is -1. */
    int32_t from[2];
    float blend;
    /* If it slides, it moves as far as the second does from `point`, which is fixed to `reference` or, with -1, to the
     * source's space. */
    bool slides;
    int32_t reference;
    qs_vec3 point;
    bool is_carried; /* it moves with the hips */
} qs_drive;

typedef struct qs_fit_job {
    qs_loader *loader;
    qs_model *model, *own;
    const qs_clip_file *file;  /* from which `own` was built */
    const int32_t *own_joints; /* the joint of `own` for each of the file's */
    qs_match match;
    qs_fit fit;
    int32_t *mapped; /* what the map gives for each joint of `own`; NULL if it names none of them */
    qs_rig source, target;
    qs_instance *player; /* of `own` */
    qs_drive *links;     /* one for each joint of the model, unless the keys are copied */
    int32_t *order;      /* the model's joints, each after its anchor */
    int32_t *aims;       /* for each joint of the source, the one that its bone points at, or -1 */
    qs_quat turn;        /* from the source's space to the model's */
    qs_fit_report report;
} qs_fit_job;

/* map.c */
/* Reads the caller's map, and lets it override the match. */
bool qs_read_map(qs_fit_job *job);
/* Roles that were found on either rig pass through the map to the other. */
void qs_map_roles(qs_fit_job *job);

/* channels.c. Gives the clips, which have their names and durations, their channels, and adds them to the model. A job
 * whose method is QS_FIT_SCALED becomes QS_FIT_COPIED if nothing needs scaling. */
bool qs_add_fitted_clips(qs_loader *loader, qs_fit_job *job, qs_clip_desc *clips);

/* links.c */
bool qs_link_humanoids(qs_fit_job *job);
bool qs_link_mapped(qs_fit_job *job);

/* times.c. When to sample a clip of the source, in the scratch arena. */
const float *qs_choose_times(const qs_fit_job *job, uint32_t clip, uint32_t *count);

/* bake.c. Appends the channels of a clip's joints, for which there is room for two a joint, in the scratch arena. */
bool qs_bake_clip(const qs_fit_job *job, uint32_t clip, qs_channel_desc *channels, uint32_t *count, float *slide);

/* feet.c */
/* One foot at one time. */
typedef struct qs_footing {
    bool is_planted; /* the source's foot is on the floor */
    qs_vec3 error;   /* over the floor, from where the source's ankle is, at the model's size, to the model's */
    qs_vec3 shift;   /* that would hold it in place */
} qs_footing;

float qs_foot_slide(const qs_footing *footings, uint32_t count);
void qs_hold_foot(qs_footing *footings, const float *times, uint32_t count, float leg);

/* report.c */
/* Fills in the pairs, and tells the caller. */
bool qs_send_report(qs_fit_job *job);
bool qs_refuse_clips(const qs_fit_job *job);

#endif
