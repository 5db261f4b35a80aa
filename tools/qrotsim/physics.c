#include "qrotsim/physics.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const char *const drag_names[] = { "torque", "grip", "direct", "per-frame", "fling", "orbit", "trackball", NULL };
static const char *const body_names[] = { "hollow-sphere", "solid-sphere", "box", NULL };
static const char *const outside_names[] = { "rim", "release", NULL };

void physics_prepare(void *fields)
{
    physics_options *options = fields;
    options->spinner = (qs_spinner_opts)QS_SPINNER_DEFAULTS;
    options->start = (start_orientation){ .base.w = 1 };
}

/* Reads up to `most` angles with commas between them, and returns how many, or 0 if the text is anything else. "none"
 * gives NaN. */
static size_t read_angles(const char *text, double *angles, size_t most)
{
    for (size_t count = 0; count < most; text++) {
        char word[64];
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        if (length >= sizeof word)
            break;
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        char *unit = word + (length > 3 ? length - 3 : length);
        bool in_degrees = strcasecmp(unit, "deg") == 0;
        *unit = in_degrees || strcasecmp(unit, "rad") == 0 ? '\0' : *unit;
        if (strcasecmp(word, "none") == 0)
            angles[count] = NAN;
        else if (!cli_read_number(word, &angles[count]))
            break;
        angles[count++] *= in_degrees ? M_PI / 180 : 1;
        text += length;
        if (!*text)
            return count;
    }
    return 0;
}

bool parse_angle(const char *text, void *field, qs_error *err)
{
    return (read_angles(text, field, 1) && *(double *)field >= 0) ||
           tool_fail(err, QS_ERR_ARGUMENT, NULL, "expected radians, as in 1e-4, or degrees, as in 0.5deg");
}

static bool parse_limits(const char *text, void *field, qs_error *err)
{
    double *limits = field;
    if (read_angles(text, limits, 2) != 2 || limits[0] > limits[1])
        return tool_fail(err, QS_ERR_ARGUMENT, NULL,
                         "expected the lower limit and then the upper, as in -30deg,60deg; either may be none");
    limits[0] = isnan(limits[0]) ? -QS_NO_LIMIT : limits[0];
    limits[1] = isnan(limits[1]) ? QS_NO_LIMIT : limits[1];
    return true;
}

static bool parse_orientation(const char *text, void *field, qs_error *err)
{
    double values[4] = { 0 };
    size_t count = read_angles(text, values, 4);
    double length = hypot(hypot(values[0], values[1]), hypot(values[2], values[3]));
    if (!(count == 2 && isfinite(length)) && !(count == 4 && fabs(length - 1) < 0.1))
        return tool_fail(err, QS_ERR_ARGUMENT, NULL,
                         "expected a yaw and a pitch, as in 30deg,15deg, or a unit quaternion X,Y,Z,W");
    *(start_orientation *)field = count == 2 ? (start_orientation){ values[0], values[1], { 0, 0, 0, 1 } }
                                             : (start_orientation){ .base = rotation_of(values) };
    return true;
}

#define AT(field) offsetof(physics_options, field)
#define A_SIZE .min = 1e-30, .max = 1e30

static const cli_option option_table[] = {
    { "drag", CLI_CHOICE, AT(spinner.drag), NULL, "how the finger moves the body", "torque", .choices = drag_names },
    { "grip", CLI_NUMBER, AT(spinner.grip), "RATE", "of --drag grip, in 1/s", "20", .max = 1e30 },
    { "window", CLI_NUMBER, AT(spinner.fling_window), "SECONDS",
      "of --drag fling: the last movement that sets the speed", "0.08", .min = 1e-6, .max = 1e3 },
    { "late-lift", CLI_NUMBER, AT(spinner.fling_late_lift), "SECONDS",
      "of --drag fling: a finger that rests longer before it lifts gives no spin", "0.05", .max = 1e30 },
    { "turntable", CLI_FLAG, AT(turntable),
      .help = "set yaw and pitch, and never roll; for direct, or by default fling" },
    { "gain", CLI_NUMBER, AT(spinner.gain), "G", "of a turntable, orbit or trackball; three.js's rotateSpeed", "1",
      .min = -1e6, .max = 1e6 },
    { "ease", CLI_NUMBER, AT(spinner.ease), "F",
      "three.js's damping factor: by default 0.05 for orbit and 0.2 for trackball; 1 has no inertia", .max = 1 },
    { "yaw-limits", CLI_CUSTOM, AT(spinner.yaw_limits), "A,B",
      "of a turntable or orbit, in radians or as in -45deg,45deg", "none,none", .parse = parse_limits },
    { "pitch-limits", CLI_CUSTOM, AT(spinner.pitch_limits), "A,B", "likewise; a drag down raises the pitch",
      "-90deg,90deg", .parse = parse_limits },
    { "snap", CLI_CUSTOM, AT(spinner.snap), "ANGLE", "a turntable's yaw comes to rest on a multiple of this",
      .parse = parse_angle },
    { "tilt", CLI_CUSTOM, AT(spinner.tilt), "ANGLE",
      "of --drag trackball: how far from level the three.js camera starts", .parse = parse_angle },
    { "orientation", CLI_CUSTOM, AT(start), "YAW,PITCH|X,Y,Z,W", "at time 0: two angles, or a quaternion",
      .parse = parse_orientation },
    { "body", CLI_CHOICE, AT(spinner.body), NULL, "the body's shape", "hollow-sphere", .choices = body_names },
    { "mass", CLI_NUMBER, AT(spinner.mass), "KG", "of a sphere or a box", "0.8", A_SIZE },
    { "body-radius", CLI_NUMBER, AT(spinner.radius), "METRES", "of a sphere", "0.1524", A_SIZE },
    { "box", CLI_NUMBERS, AT(spinner.box), "X,Y,Z", "a box with these edges, in metres", "0.3,0.2,0.1", A_SIZE,
      .count = 3 },
    { "inertia", CLI_NUMBERS, AT(spinner.inertia), "I1,I2,I3", "any body, by its moments about x, y and z", A_SIZE,
      .count = 3 },
    { "omega", CLI_NUMBERS, AT(omega), "X,Y,Z", "the spin at time 0, in rad/s", "0,0,0", .count = 3 },
    { "damping", CLI_NUMBER, AT(spinner.damping), "K",
      "a free spin decays as exp(-K t); by default 1.2122, which is 2% in each 1/60 s", .max = 1e30 },
    { "half-life", CLI_NUMBER, AT(half_life), "SECONDS", "the damping, as the time in which a spin halves", A_SIZE },
    { "max_speed", CLI_LIMIT, AT(max_speed), .help = "of the body, in rad/s", .fallback = "10000" },
    { "max_steps", CLI_LIMIT, AT(spinner.max_steps), .help = "of the integrator in one replay",
      .fallback = "20000000" },
    { 0 },
};

const cli_group physics_group = { "Physics", option_table, physics_prepare };

static const cli_option hit_test_options[] = {
    { "outside", CLI_CHOICE, AT(outside), NULL, "what a finger does once it leaves the ball", "rim",
      .choices = outside_names },
    { "fov", CLI_NUMBER, AT(fov), "DEGREES",
      "the viewport's vertical field of view, for the picture and the hit test; 0 is orthographic", "0", .max = 170 },
    { 0 },
};

const cli_group hit_test_group = { .title = "Hit test", .options = hit_test_options };

#define MODEL(name) (1u << QS_DRAG_##name)
#define TURNTABLE (1u << DRAG_COUNT)
#define CONTROLS (MODEL(ORBIT) | MODEL(TRACKBALL))

/* The flags that only some models heed. */
static const struct narrow_flag {
    const char *name;
    unsigned models;
    const char *users;
} narrow_flags[] = {
    { "grip", MODEL(GRIP), "--drag grip" },
    { "window", MODEL(FLING), "--drag fling" },
    { "late-lift", MODEL(FLING), "--drag fling" },
    { "mass", MODEL(TORQUE) | MODEL(PER_FRAME), NULL },
    { "body-radius", MODEL(TORQUE) | MODEL(PER_FRAME), NULL },
    { "fps", MODEL(PER_FRAME) | CONTROLS, NULL },
    { "damping", ~CONTROLS & ~TURNTABLE, "a model other than orbit and trackball, which take --ease" },
    { "half-life", ~CONTROLS & ~TURNTABLE, "a model other than orbit and trackball, which take --ease" },
    { "turntable", TURNTABLE, "--drag direct or fling" },
    { "gain", TURNTABLE | CONTROLS, "--turntable, or --drag orbit or trackball" },
    { "ease", CONTROLS, "--drag orbit or trackball" },
    { "yaw-limits", TURNTABLE | MODEL(ORBIT), "--turntable or --drag orbit" },
    { "pitch-limits", TURNTABLE | MODEL(ORBIT), "--turntable or --drag orbit" },
    { "tilt", MODEL(TRACKBALL), "--drag trackball" },
    { "snap", TURNTABLE, "--turntable" },
};

static const struct narrow_flag *find_narrow_flag(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(narrow_flags); i++) {
        if (strcmp(name, narrow_flags[i].name) == 0)
            return &narrow_flags[i];
    }
    return NULL;
}

static unsigned kinds_of(const physics_options *options)
{
    unsigned model = 1u << options->spinner.drag;
    return model | (options->turntable && model & (MODEL(DIRECT) | MODEL(FLING)) ? TURNTABLE : 0);
}

bool physics_is_control(const physics_options *options)
{
    return kinds_of(options) & CONTROLS;
}

bool physics_on_screen(const physics_options *options)
{
    return kinds_of(options) & (CONTROLS | TURNTABLE);
}

const char *physics_users(const char *name)
{
    const struct narrow_flag *flag = find_narrow_flag(name);
    return flag ? flag->users : NULL;
}

bool physics_uses(const physics_options *options, const char *name)
{
    const struct narrow_flag *flag = find_narrow_flag(name);
    return !flag || flag->models & kinds_of(options);
}

bool physics_settle(physics_options *options, const cli_args *args, qs_error *err)
{
    static const char *const rivals[][2] = { { "damping", "half-life" },   { "inertia", "body" },
                                             { "inertia", "box" },         { "inertia", "mass" },
                                             { "inertia", "body-radius" }, { "box", "body-radius" } };
    for (size_t i = 0; i < COUNT_OF(rivals); i++) {
        if (cli_given(args, rivals[i][0]) && cli_given(args, rivals[i][1]))
            return tool_fail(err, QS_ERR_ARGUMENT, NULL, "give --%s or --%s, not both", rivals[i][0], rivals[i][1]);
    }
    qs_spinner_opts *spinner = &options->spinner;
    if (cli_given(args, "box") && cli_given(args, "body") && spinner->body != QS_BODY_BOX)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--box does not go with --body %s", body_names[spinner->body]);
    if (cli_given(args, "body-radius") && spinner->body == QS_BODY_BOX)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "a box has no --body-radius; give its edges with --box");
    if (cli_given(args, "turntable") && !cli_given(args, "drag"))
        spinner->drag = QS_DRAG_FLING;
    if (cli_given(args, "box"))
        spinner->body = QS_BODY_BOX;
    if (cli_given(args, "inertia"))
        spinner->body = QS_BODY_MOMENTS;
    if (cli_given(args, "half-life"))
        spinner->damping = M_LN2 / options->half_life;
    spinner->max_speed = (double)options->max_speed;
    return true;
}
