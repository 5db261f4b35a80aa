/* A loaded model with the user's choice of clip, skin and joint scales. */
#ifndef QS_PLAY_ACTOR_H
#define QS_PLAY_ACTOR_H

#include "common/cli.h"
#include "qskin/instance.h"

typedef struct actor_options {
    const char *clip, *skin;
    bool rest, loop;
    cli_list joint_scales;
} actor_options;

extern const cli_group actor_group;

typedef struct actor {
    const char *path;
    qs_model *model;
    qs_instance *instance;
    int32_t clip; /* or QS_REST */
    uint32_t pose_flags;
    float *scales; /* a factor for each joint; NULL, like `locals`, without --scale-joint */
    qs_transform *locals;
} actor;

/* Close it even if this fails. */
bool actor_open(actor *self, const cli_args *args, const actor_options *options, const qs_load_opts *load,
                qs_error *err);
void actor_close(actor *self);

bool actor_pose(actor *self, double time, qs_error *err);
double actor_duration(const actor *self);
bool is_planar(const qs_model *model);

#endif
