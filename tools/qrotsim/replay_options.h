/* The flags of `qrotsim replay`. */
#ifndef QROTSIM_REPLAY_OPTIONS_H
#define QROTSIM_REPLAY_OPTIONS_H

#include "qrotsim/picture.h"

typedef struct replay_settings {
    const char *log, *plot, *expect_log;
    cli_list overlay;
    double max_angle;
    double offset; /* NaN unless given */
    bool inverse, any_start, json;
    uint64_t max_log_rows;
    frame_options frames;
    picture_options picture;
    physics_options physics;
    recording_options recording;
} replay_settings;

extern const cli_group results_group;

/* Refuses flags that contradict each other, and fills in the settings that depend on several. */
bool replay_settle(replay_settings *settings, const cli_args *args, qs_error *err);
/* Whether an output is "-". */
bool replay_fills_stdout(const replay_settings *settings);

#endif
