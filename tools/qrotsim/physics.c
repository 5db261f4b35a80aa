#include "qrotsim/physics.h"

#include <math.h>
#include <string.h>

const char *const drag_names[] = { "torque", "grip", "direct", "per-frame", "fling", NULL };
static const char *const body_names[] = { "hollow-sphere", "solid-sphere", "box", NULL };
static const char *const outside_names[] = { "rim", "release", NULL };

static void prepare(void *fields)
{
    ((physics_options *)fields)->spinner = (qs_spinner_opts)QS_SPINNER_DEFAULTS;
}

#define AT(field) offsetof(physics_options, field)
#define A_SIZE .min = 1e-30, .max = 1e30

static const cli_option rows[] = {
    { "drag", CLI_CHOICE, AT(spinner.drag), NULL, "how the finger moves the body", "torque", .choices = drag_names },
    { "grip", CLI_NUMBER, AT(spinner.grip), "RATE", "of --drag grip, in 1/s", "20", .max = 1e30 },
    { "window", CLI_NUMBER, AT(spinner.fling_window), "SECONDS",
      "of --drag fling: the last movement that sets the speed", "0.08", .min = 1e-6, .max = 1e3 },
    { "late-lift", CLI_NUMBER, AT(spinner.fling_late_lift), "SECONDS",
      "of --drag fling: a finger that rests longer before it lifts gives no spin", "0.05", .max = 1e30 },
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

const cli_group physics_group = { "Physics", rows, prepare };

static const cli_option hit_test_rows[] = {
    { "outside", CLI_CHOICE, AT(outside), NULL, "what a finger does once it leaves the ball", "rim",
      .choices = outside_names },
    { "fov", CLI_NUMBER, AT(fov), "DEGREES",
      "the viewport's vertical field of view, for the picture and the hit test; 0 is orthographic", "0", .max = 170 },
    { 0 },
};

const cli_group hit_test_group = { .title = "Hit test", .options = hit_test_rows };

bool physics_uses(int32_t drag, const char *name)
{
    if (strcmp(name, "grip") == 0)
        return drag == QS_DRAG_GRIP;
    if (strcmp(name, "window") == 0 || strcmp(name, "late-lift") == 0)
        return drag == QS_DRAG_FLING;
    if (strcmp(name, "mass") == 0 || strcmp(name, "body-radius") == 0)
        return drag == QS_DRAG_TORQUE || drag == QS_DRAG_PER_FRAME;
    return strcmp(name, "fps") != 0 || drag == QS_DRAG_PER_FRAME;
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
    if (cli_given(args, "box"))
        spinner->body = QS_BODY_BOX;
    if (cli_given(args, "inertia"))
        spinner->body = QS_BODY_MOMENTS;
    if (cli_given(args, "half-life"))
        spinner->damping = M_LN2 / options->half_life;
    spinner->max_speed = (double)options->max_speed;
    return true;
}
