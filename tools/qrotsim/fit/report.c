#include "qrotsim/fit/report.h"

#include <stdarg.h>
#include <string.h>

enum { TEXT_SIZE = 512, MOST_PROPERTIES = 8 };
static const double AS_WELL = 1.1; /* Errors within this ratio do not tell two models apart. */
static const double LEAST_ANGLE = 1e-6;

typedef struct text {
    char letters[TEXT_SIZE];
} text;

TOOL_PRINTF(2, 3) static void add(text *self, const char *format, ...)
{
    size_t length = strlen(self->letters);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->letters + length, TEXT_SIZE - length, format, arguments);
    va_end(arguments);
}

static double tidy_degrees(double radians)
{
    return fabs(radians) < LEAST_ANGLE ? 0 : radians * DEGREES;
}

static bool is_default(const double limits[2], const double defaults[2])
{
    return limits[0] == defaults[0] && limits[1] == defaults[1];
}

static void add_limits(text *flags, const char *name, const double limits[2], const double defaults[2])
{
    if (is_default(limits, defaults))
        return;
    add(flags, " --%s-limits=", name);
    for (int i = 0; i < 2; i++) {
        add(flags, "%s", i ? "," : "");
        if (fabs(limits[i]) < QS_NO_LIMIT)
            add(flags, "%.7gdeg", tidy_degrees(limits[i]));
        else
            add(flags, "none");
    }
}

static text flags_of(const fit *found)
{
    const physics_options *physics = &found->scene.physics;
    const qs_spinner_opts *opts = &physics->spinner, defaults = QS_SPINNER_DEFAULTS;
    text flags = { "" };
    add(&flags, "--drag %s%s", drag_names[opts->drag], physics->turntable ? " --turntable" : "");
    for (const found_setting *at = found->settings; at < found->settings + found->setting_count; at++)
        add(&flags, " --%s %.6g", at->name, at->value);
    add_limits(&flags, "yaw", opts->yaw_limits, defaults.yaw_limits);
    add_limits(&flags, "pitch", opts->pitch_limits, defaults.pitch_limits);
    if (opts->snap > 0)
        add(&flags, " --snap %.7gdeg", opts->snap * DEGREES);
    if (opts->tilt > 0)
        add(&flags, " --tilt %.7gdeg", opts->tilt * DEGREES);
    rotation start = start_rotation(&physics->start);
    if (!found->matches || rotation_angle(start) < found->error + LEAST_ANGLE)
        return flags;
    if (physics_uses(physics, "yaw-limits"))
        add(&flags, " --orientation=%.7gdeg,%.7gdeg", tidy_degrees(physics->start.yaw),
            tidy_degrees(physics->start.pitch));
    else
        add(&flags, " --orientation=%.9g,%.9g,%.9g,%.9g", start.x, start.y, start.z, start.w);
    return flags;
}

/* Six digits of each setting leave a small error of their own. */
static text expect_flags_of(const fit *found, double offset)
{
    const double margin = 2, rounding = 0.01;
    text flags = { "" };
    add(&flags, "--offset %.6f%s%s --max-angle %.2gdeg", offset + found->offset + 0.0,
        found->inverse ? " --inverse" : "", found->own_turn ? " --any-start" : "",
        margin * found->worst * DEGREES + rounding);
    return flags;
}

/* The properties of a three.js control. */
typedef struct control {
    const char *name; /* NULL for a model that is none of them */
    const char *toggle;
    bool toggled;
    struct {
        const char *name;
        double value;
    } numbers[MOST_PROPERTIES];
    size_t count;
} control;

static void set_property(control *self, const char *name, double value)
{
    self->numbers[self->count].name = name;
    self->numbers[self->count++].value = value;
}

/* The camera goes the other way round, and its polar angle is measured from above. */
static control control_of(const qs_spinner_opts *opts)
{
    const qs_spinner_opts defaults = QS_SPINNER_DEFAULTS;
    bool orbits = opts->drag == QS_DRAG_ORBIT, eased = opts->ease < 1;
    if (!orbits && opts->drag != QS_DRAG_TRACKBALL)
        return (control){ 0 };
    control found = { .name = orbits ? "OrbitControls" : "TrackballControls",
                      .toggle = orbits ? "enableDamping" : "staticMoving",
                      .toggled = orbits == eased };
    set_property(&found, "rotateSpeed", opts->gain);
    if (eased)
        set_property(&found, orbits ? "dampingFactor" : "dynamicDampingFactor", opts->ease);
    for (int i = 0; i < 2; i++) {
        if (opts->yaw_limits[1 - i] != defaults.yaw_limits[1 - i])
            set_property(&found, i ? "maxAzimuthAngle" : "minAzimuthAngle", -opts->yaw_limits[1 - i]);
    }
    for (int i = 0; i < 2; i++) {
        if (opts->pitch_limits[1 - i] != defaults.pitch_limits[1 - i])
            set_property(&found, i ? "maxPolarAngle" : "minPolarAngle", M_PI_2 - opts->pitch_limits[1 - i]);
    }
    return found;
}

static void add_angles(cJSON *item, const physics_options *physics)
{
    const qs_spinner_opts *opts = &physics->spinner;
    double yaw[2];
    for (int i = 0; i < 2; i++)
        yaw[i] = fabs(opts->yaw_limits[i]) < QS_NO_LIMIT ? opts->yaw_limits[i] : NAN;
    json_numbers(item, "yaw_limits", yaw, 2);
    json_numbers(item, "pitch_limits", opts->pitch_limits, 2);
    if (physics->turntable)
        json_number(item, "snap", opts->snap);
}

static void add_fit(cJSON *item, const fit *found, double offset)
{
    const physics_options *physics = &found->scene.physics;
    json_text(item, "drag", drag_names[physics->spinner.drag]);
    json_bool(item, "turntable", physics->turntable);
    cJSON *untold = json_list(item, "untold");
    for (const found_setting *at = found->settings; at < found->settings + found->setting_count; at++) {
        text key = { "" };
        for (const char *letter = at->name; *letter; letter++)
            add(&key, "%c", *letter == '-' ? '_' : *letter);
        json_number(item, key.letters, at->value);
        if (at->untold)
            json_text(untold, NULL, key.letters);
    }
    if (!physics_on_screen(physics) && found->scene.ball_scale == 0)
        json_number(item, "ball_radius", found->scene.trace->geometry.surface.ball_radius);
    if (physics_uses(physics, "tilt"))
        json_number(item, "tilt", physics->spinner.tilt);
    if (physics_uses(physics, "yaw-limits"))
        add_angles(item, physics);
    json_number(item, "offset", offset + found->offset);
    json_bool(item, "inverse", found->inverse);
    json_number(item, "error", fit_degrees(found->error));
    json_bool(item, "matches", found->matches);
    text flags = flags_of(found), expect_flags = expect_flags_of(found, offset);
    json_text(item, "flags", flags.letters);
    json_text(item, "expect_flags", found->matches ? expect_flags.letters : NULL);
    control words = control_of(&physics->spinner);
    if (!words.name)
        return;
    cJSON *three = json_object(item, "three");
    json_text(three, "control", words.name);
    json_bool(three, words.toggle, words.toggled);
    for (size_t i = 0; i < words.count; i++)
        json_number(three, words.numbers[i].name, words.numbers[i].value);
}

int fit_print_json(const findings *found, double offset)
{
    cJSON *root = cJSON_CreateObject(), *list = json_list(root, "fits");
    for (size_t i = 0; i < DRAG_COUNT; i++)
        add_fit(json_object(list, NULL), &found->fits[i], offset);
    json_number(root, "noise", fit_degrees(found->noise));
    json_number(root, "stray_rows", (double)found->stray_rows);
    json_bool(root, "one_axis", found->one_axis);
    geometry_add_json(&found->fits->scene.trace->geometry, root);
    return json_print(root);
}

int fit_print_table(const findings *found, double offset)
{
    const fit *best = found->fits;
    printf("%11s %10s  %s\n", "error (deg)", "offset (s)", "flags");
    for (const fit *at = best; at < best + DRAG_COUNT; at++) {
        text flags = flags_of(at);
        printf("%11g %10.3f  %s%s\n", fit_degrees(at->error), round((offset + at->offset) * 1e3) / 1e3 + 0.0,
               flags.letters, at->inverse ? "  (of the log's inverse)" : "");
    }
    if (!best->matches)
        return EXIT_DONE;
    printf("\nThe first row matches. The log's own noise is %g degrees.\n", fit_degrees(found->noise));
    if (best->inverse)
        puts("The log holds the inverse of the body's turn, as a camera's quaternion does.");
    control words = control_of(&best->scene.physics.spinner);
    if (words.name) {
        printf("In three.js this is %s with %s = %s", words.name, words.toggle, words.toggled ? "true" : "false");
        for (size_t i = 0; i < words.count; i++)
            printf(", %s = %.4g", words.numbers[i].name, words.numbers[i].value);
        puts(".");
    }
    text expect_flags = expect_flags_of(best, offset);
    printf("To check a replay against this log, add --expect-log LOG %s\n", expect_flags.letters);
    return EXIT_DONE;
}

static void warn_of_untold(const found_setting *at)
{
    if (isinf(at->to))
        report_warning("the recording cannot tell --%s: any value from %g up does the same", at->name, at->from);
    else if (at->to > 0)
        report_warning("the recording cannot tell --%s: any value from %g to below %g does the same", at->name,
                       at->from, at->to);
    else
        report_warning(
            "the recording cannot tell --%s to within 5%%; record flicks of changing speed, and let them coast",
            at->name);
}

void fit_warn(const findings *found, const char *advice)
{
    const fit *best = found->fits;
    const char *name = drag_names[best->scene.physics.spinner.drag];
    scenario_warn_of_geometry(&best->scene);
    if (found->stray_rows)
        report_warning("rows of the log that jump away from their neighbours are left out: %zu", found->stray_rows);
    if (found->one_axis)
        report_warning("the recording turns about one axis only, so a wrong model can fit it; record a flick sideways, "
                       "a slow drag down that rests before it lifts, and a diagonal flick away from the centre");
    if (found->spread < STILL) {
        report_warning("no model fits this log, since its orientation never changes; log what the control turns, which "
                       "for three.js is the camera");
        return;
    }
    if (!best->matches) {
        report_warning(
            "no model fits this log: the nearest, %s, is %g degrees off, and the log's own noise is %g. The app "
            "may use a law that qrotsim lacks. Otherwise check --viewport, --ball-center, --fov, --fps and "
            "--offset, and that the log is of this recording, in right-handed axes with x right and y up%s",
            name, fit_degrees(best->error), fit_degrees(found->noise), advice);
        return;
    }
    for (const fit *other = best + 1; other < best + DRAG_COUNT; other++) {
        if (fit_degrees(other->error) <= fit_degrees(best->error) * AS_WELL)
            report_warning("the recording cannot tell %s from %s, which fits as well", name,
                           drag_names[other->scene.physics.spinner.drag]);
    }
    for (const found_setting *at = best->settings; at < best->settings + best->setting_count; at++) {
        if (at->untold)
            warn_of_untold(at);
    }
}
