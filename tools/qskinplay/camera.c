#include "qskinplay/camera.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "qskinplay/facing.h"

#define DEGREE (M_PI / 180)

static const char *const view_names[] = { "three-quarter", "front", "back", "left", "right", "top", "bottom", NULL };
static const double view_angles[][2] = {
    { 35, 12 }, { 0, 0 }, { 180, 0 }, { 90, 0 }, { -90, 0 }, { 0, 90 }, { 0, -90 }
};

enum { AXIS_Y = 3, AXIS_Z = 5, AXIS_MINUS_Z = 6 };
static const char *const axis_names[] = { "auto", "x", "-x", "y", "-y", "z", "-z", NULL };
static const qs_vec3 axes[] = { { 1, 0, 0 }, { -1, 0, 0 }, { 0, 1, 0 }, { 0, -1, 0 }, { 0, 0, 1 }, { 0, 0, -1 } };

static bool parse_angles(const char *text, void *field, qs_error *err)
{
    double *angles = field;
    for (size_t i = 0; view_names[i]; i++) {
        if (strcmp(text, view_names[i]) == 0) {
            memcpy(angles, view_angles[i], sizeof view_angles[i]);
            return true;
        }
    }
    char yaw[64];
    size_t length = strcspn(text, ",");
    snprintf(yaw, sizeof yaw, "%.*s", (int)length, text);
    angles[1] = 0;
    if (length < sizeof yaw && cli_read_number(yaw, &angles[0]) &&
        (!text[length] || cli_read_number(text + length + 1, &angles[1])))
        return true;
    return tool_fail(err, QS_ERR_ARGUMENT, NULL,
                     "expected YAW,PITCH in degrees, or three-quarter, front, back, left, right, top or bottom");
}

#define AT(field) offsetof(camera_options, field)

static const cli_option rows[] = {
    { "camera", CLI_CUSTOM, AT(angles), "VIEW",
      "front, back, left, right, top, bottom, or YAW,PITCH in degrees from the front", "three-quarter",
      .choices = view_names, .parse = parse_angles },
    { "up", CLI_CHOICE, AT(up), NULL, "the model's upward axis; auto is y for glTF and z for MD5", "auto",
      .choices = axis_names },
    { "front", CLI_CHOICE, AT(front), NULL,
      "the axis that it faces; auto is z for glTF, -z for VRM 0.x, and otherwise goes by its symmetry", "auto",
      .choices = axis_names },
    { "fov", CLI_NUMBER, AT(fov), "DEGREES", "the strength of perspective; 0 is orthographic", "30", .min = 0,
      .max = 150 },
    { "zoom", CLI_NUMBER, AT(zoom), "FACTOR", "above 1 crops, below 1 leaves more room", "1", .min = 0.001,
      .max = 1000 },
    { "focus", CLI_NUMBERS, AT(focus), "X,Y", "what --zoom centres on, from 0,0 at the top left to 1,1", "0.5,0.5",
      .count = 2, .min = -10, .max = 10 },
    { "window", CLI_NUMBERS, AT(window), "X0,Y0,X1,Y1", "show this box of a Spine skeleton, instead of the whole clip",
      .count = 4, .min = -1e9, .max = 1e9 },
    { "skeleton", CLI_FLAG, AT(skeleton), .help = "draw the joints and bones over the model" },
    { 0 },
};

static void prepare(void *fields)
{
    ((camera_options *)fields)->window[0] = NAN;
}

const cli_group camera_group = { "Camera", rows, prepare };

static qs_quat turn(qs_vec3 axis, double radians)
{
    float half = (float)(remainder(radians, 2 * M_PI) / 2);
    return qs_quat_exp((qs_vec3){ axis.x * half, axis.y * half, axis.z * half });
}

/* Stands the model up facing the viewer, and then walks the viewer round it. */
static bool find_rotation(qs_quat *rotation, const playback *play, const camera_options *options, qs_error *err)
{
    const qs_vec3 right = { 1, 0, 0 }, up = { 0, 1, 0 };
    uint32_t flags = qs_model_describe(play->model)->flags;
    bool y_up = flags & QS_MODEL_Y_UP;
    int stated_front = flags & QS_MODEL_FACES_BACK ? AXIS_MINUS_Z : AXIS_Z;
    int upward = options->up ? options->up : y_up ? AXIS_Y : AXIS_Z;
    int facing = options->front ? options->front : y_up && upward == AXIS_Y ? stated_front : 0;
    if (facing && (facing - 1) / 2 == (upward - 1) / 2)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--front and --up must be different axes");
    qs_quat upright = axes[upward - 1].y < 0 ? turn((qs_vec3){ 0, 0, 1 }, M_PI) : qs_quat_between(axes[upward - 1], up);
    qs_vec3 front = facing ? qs_quat_rotate(upright, axes[facing - 1]) : guess_front(play->model, upright);
    qs_quat yaw = turn(up, -atan2f(front.x, front.z) - options->angles[0] * DEGREE);
    *rotation = qs_quat_multiply(turn(right, options->angles[1] * DEGREE), qs_quat_multiply(yaw, upright));
    return true;
}

static bool pose_at(void *play, double time, qs_error *err)
{
    return playback_pose(play, time, err);
}

/* Each clip's last pose is held, so that even a clip of one key is seen. */
static double held_duration(const qs_model *model, uint32_t clip)
{
    const double held_seconds = 0.1;
    return qs_model_clip(model, clip)->duration + held_seconds;
}

/* Poses the model as if all its clips were played one after another. */
static bool pose_in_series(void *user, double time, qs_error *err)
{
    playback *play = user;
    uint32_t clip = 0;
    for (; qs_model_clip(play->model, clip + 1) && time >= held_duration(play->model, clip); clip++)
        time -= held_duration(play->model, clip);
    play->clip = (int32_t)clip;
    return playback_pose(play, time, err);
}

static bool fit_poses(qs_gl_view *view, playback *play, bool all_clips, float aspect, double fov, qs_error *err)
{
    qs_gl_fit fit = QS_GL_FIT_DEFAULTS;
    fit.clip = play->clip;
    fit.aspect = aspect;
    fit.fov = (float)(fov * DEGREE);
    fit.pose = pose_at;
    fit.user = play;
    fit.duration = play->timeline.script.duration;
    for (uint32_t clip = 0; all_clips && qs_model_clip(play->model, clip); clip++) {
        fit.duration += held_duration(play->model, clip);
        fit.pose = pose_in_series;
    }
    /* Looping would turn the clip's last moment into its first. */
    uint32_t flags = play->pose_flags;
    play->pose_flags = 0;
    bool ok = qs_gl_view_fit(view, play->instance, &fit, err);
    play->pose_flags = flags;
    return ok;
}

static bool fit_window(qs_gl_view *view, const double window[4], float aspect, qs_error *err)
{
    float width = (float)(window[2] - window[0]), height = (float)(window[3] - window[1]);
    if (width <= 0 || height <= 0)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--window is left, bottom, right and top, with y up");
    view->pivot = (qs_vec3){ (float)window[0] + width / 2, (float)window[1] + height / 2, 0 };
    view->radius = view->height = fmaxf(height, width / aspect);
    return true;
}

bool aim_camera(qs_gl_view *view, playback *play, bool all_clips, const camera_options *options, cli_size size,
                qs_error *err)
{
    *view = (qs_gl_view)QS_GL_VIEW_DEFAULTS;
    view->flags = options->skeleton || !qs_model_mesh(play->model, 0) ? QS_GL_VIEW_SKELETON : 0;
    bool planar = is_planar(play->model);
    if (!planar && !find_rotation(&view->rotation, play, options, err))
        return false;
    float aspect = (float)size.width / (float)size.height;
    if (!(planar && !isnan(options->window[0]) ? fit_window(view, options->window, aspect, err)
                                               : fit_poses(view, play, all_clips, aspect, options->fov, err)))
        return false;
    view->height /= (float)options->zoom;
    for (size_t i = 0; i < 2; i++)
        view->origin[i] = (float)(0.5 + (view->origin[i] - options->focus[i]) * options->zoom);
    return true;
}

void project_origin(const qs_gl_view *view, cli_size size, double place[2])
{
    qs_vec3 seen = qs_quat_rotate(view->rotation, (qs_vec3){ -view->pivot.x, -view->pivot.y, -view->pivot.z });
    bool in_perspective = view->distance > 0 && seen.z < view->distance;
    double scale = (in_perspective ? view->distance / (view->distance - seen.z) : 1.0) / view->height;
    place[0] = view->origin[0] + seen.x * scale * size.height / size.width;
    place[1] = view->origin[1] - seen.y * scale;
}
