/* From --camera and its kin to a view of the whole clip. */
#ifndef QS_PLAY_CAMERA_H
#define QS_PLAY_CAMERA_H

#include "qskin/gl_render.h"
#include "qskinplay/playback.h"

typedef struct camera_options {
    double angles[2]; /* yaw and pitch, in degrees */
    int up, front;
    double fov, zoom, focus[2];
    double window[4]; /* left, bottom, right and top; NaN unless given */
    bool skeleton;
} camera_options;

extern const cli_group camera_group;

/* Fits what is played, or else all the clips. */
bool aim_camera(qs_gl_view *view, playback *play, bool all_clips, const camera_options *options, cli_size size,
                qs_error *err);
/* Where the model's origin shows, from (0, 0) at the picture's top left to (1, 1) at its bottom right. */
void project_origin(const qs_gl_view *view, cli_size size, double place[2]);

#endif
