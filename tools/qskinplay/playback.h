/* A loaded model with the user's choice of clip or script, skins and joint scales. */
#ifndef QS_PLAY_PLAYBACK_H
#define QS_PLAY_PLAYBACK_H

#include "common/cli.h"
#include "qskinplay/timeline.h"

typedef struct playback_options {
    const char *clip, *script, *skin, *in_place;
    bool rest, loop;
    cli_list added_skins, joint_scales;
    uint64_t max_script_steps;
} playback_options;

extern const cli_group playback_group;

typedef struct playback {
    const char *path;
    qs_model *model;
    qs_instance *instance;
    int32_t clip; /* or QS_REST */
    uint32_t pose_flags;
    const char *script_path; /* NULL without --script */
    timeline timeline;       /* of the script; or of one step that plays the clip, where its pose is edited */
    float *scales;           /* a factor for each joint; NULL without --scale-joint */
} playback;

/* Close it even if this fails. */
bool playback_open(playback *self, const cli_args *args, const playback_options *options, const qs_load_opts *load,
                   qs_error *err);
void playback_close(playback *self);

bool playback_pose(playback *self, double time, qs_error *err);
double playback_duration(const playback *self);
/* The time after which the poses repeat, or 0. */
double playback_period(const playback *self);
/* A name for what is played, which no other clip has. The caller frees it. */
char *playback_name(const playback *self, qs_error *err);
bool is_planar(const qs_model *model);

#endif
