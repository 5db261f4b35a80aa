#include <math.h>
#include <string.h>

#include "common/allocate.h"
#include "qrotsim/feel/measure.h"
#include "qrotsim/overlay.h"
#include "qrotsim/verbs.h"

typedef struct feel_settings {
    bool json;
    double fps;
    cli_list overlay;
    physics_options physics;
    recording_options recording;
} feel_settings;

static const struct {
    const char *key, *title, *unit;
    int decimals;
} figures[FEEL_FIGURES] = {
    { "lag", "lag", "deg", 1 },     { "slip", "slip", "deg", 1 },        { "release_speed", "release", "deg/s", 1 },
    { "coast", "coast", "deg", 1 }, { "settle_time", "settle", "s", 2 },
};

/* The figures of one scenario. */
typedef struct feel {
    const scenario *scene;
    stroke_feel *strokes;
    double median[FEEL_FIGURES], max[FEEL_FIGURES];
    size_t summarised, lost_flicks;
} feel;

static bool is_tap(const qs_stroke *stroke)
{
    return stroke_last_movement(stroke) == stroke->samples;
}

/* Taps would swamp the summary, so they count only if there are no other strokes. */
static bool summarise(feel *self, qs_error *err)
{
    const recording *trace = self->scene->trace;
    double *values = allocate_zeroed(trace->stroke_count, sizeof *values, err);
    if (!values)
        return false;
    bool only_taps = true;
    for (size_t i = 0; i < trace->stroke_count; i++) {
        only_taps &= is_tap(&trace->strokes[i]);
        self->lost_flicks += self->strokes[i].lost_flick;
    }
    for (int figure = 0; figure < FEEL_FIGURES; figure++) {
        size_t count = 0;
        for (size_t i = 0; i < trace->stroke_count; i++) {
            if (only_taps || !is_tap(&trace->strokes[i]))
                values[count++] = self->strokes[i].figures[figure];
        }
        qsort(values, count, sizeof *values, compare_numbers);
        self->median[figure] = (values[(count - 1) / 2] + values[count / 2]) / 2;
        self->max[figure] = values[count - 1];
        self->summarised = count;
    }
    free(values);
    return true;
}

static void add_figures(cJSON *object, const double *values)
{
    for (int figure = 0; figure < FEEL_FIGURES; figure++)
        json_number(object, figures[figure].key, round(values[figure] * 1e9) / 1e9);
}

static void add_feel(cJSON *object, const feel *self)
{
    const recording *trace = self->scene->trace;
    json_text(object, "name", self->scene->label);
    json_text(object, "drag", drag_names[self->scene->physics.spinner.drag]);
    cJSON *strokes = json_list(object, "strokes"), *summary = json_object(object, "summary");
    for (size_t i = 0; i < trace->stroke_count; i++) {
        cJSON *stroke = json_object(strokes, NULL);
        json_number(stroke, "index", (double)(trace->first_stroke + i));
        add_figures(stroke, self->strokes[i].figures);
        json_bool(stroke, "lost_flick", self->strokes[i].lost_flick);
        json_one_line(stroke);
    }
    json_number(summary, "strokes", (double)self->summarised);
    json_number(summary, "lost_flicks", (double)self->lost_flicks);
    add_figures(json_object(summary, "median"), self->median);
    add_figures(json_object(summary, "max"), self->max);
}

static int print_json(const feel *feels, size_t count)
{
    cJSON *root = cJSON_CreateObject();
    add_feel(root, feels);
    cJSON *overlays = json_list(root, "overlays");
    for (size_t i = 1; i < count; i++)
        add_feel(json_object(overlays, NULL), &feels[i]);
    geometry_add_json(&feels->scene->trace->geometry, root);
    return json_print(root);
}

static void print_row(const char *stroke, const feel *self, int width, const double *values, const char *note)
{
    printf("%6s  %-*s", stroke, width, self->scene->label);
    for (int figure = 0; figure < FEEL_FIGURES; figure++) {
        if (isinf(values[figure]))
            printf(" %9s", "for ever");
        else
            printf(" %9.*f", figures[figure].decimals, values[figure]);
    }
    printf("%s\n", note);
}

static int print_table(const feel *feels, size_t count)
{
    const recording *trace = feels->scene->trace;
    int width = (int)strlen("model");
    for (size_t i = 0; i < count; i++)
        width = (int)fmax(width, (double)strlen(feels[i].scene->label));
    for (int units = 0; units <= 1; units++) {
        printf("%6s  %-*s", units ? "" : "stroke", width, units ? "" : "model");
        for (int figure = 0; figure < FEEL_FIGURES; figure++)
            printf(" %9s", units ? figures[figure].unit : figures[figure].title);
        putchar('\n');
    }
    for (size_t stroke = 0; stroke < trace->stroke_count; stroke++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", trace->first_stroke + stroke);
        for (size_t i = 0; i < count; i++) {
            const stroke_feel *row = &feels[i].strokes[stroke];
            const char *note = row->lost_flick ? "  lost flick" : is_tap(&trace->strokes[stroke]) ? "  tap" : "";
            print_row(i ? "" : number, &feels[i], width, row->figures, note);
        }
    }
    putchar('\n');
    for (size_t i = 0; i < count; i++)
        print_row(i ? "" : "median", &feels[i], width, feels[i].median, "");
    for (size_t i = 0; i < count; i++)
        print_row(i ? "" : "max", &feels[i], width, feels[i].max, "");
    return EXIT_DONE;
}

static bool measure(feel *self, const scenario *scene, qs_error *err)
{
    *self = (feel){ .scene = scene, .strokes = allocate_zeroed(scene->trace->stroke_count, sizeof(stroke_feel), err) };
    if (!self->strokes || !feel_measure(scene, self->strokes, err) || !summarise(self, err))
        return false;
    if (self->lost_flicks)
        report_warning(
            "%s loses %zu flick%s: it brakes by half or more in the moment between the last movement and the "
            "lift; lower --grip, or use --drag fling",
            scene->label, self->lost_flicks, self->lost_flicks == 1 ? "" : "s");
    return true;
}

static int run(void *fields, const cli_args *args)
{
    feel_settings *settings = fields;
    recording trace;
    scenario_list scenes;
    qs_error err;
    if (!physics_settle(&settings->physics, args, &err))
        return report_error(&err);
    scenario first = { .trace = &trace, .physics = settings->physics, .fps = settings->fps };
    if (!overlay_expand(&scenes, first, &settings->overlay, args, &err) ||
        !recording_load(&trace, args->operands[0], &settings->recording, &err))
        return report_error(&err);
    recording_report_geometry(&trace);
    scenario_warn_of_geometry(scenes.items);
    feel feels[MAX_SCENARIOS] = { 0 };
    bool ok =
        within_limit(recording_end(&trace), settings->recording.load.max_seconds, "max_seconds", "seconds", &err) &&
        measure(feels, scenes.items, &err);
    for (size_t i = 1; ok && i < scenes.count; i++)
        ok = measure(&feels[i], &scenes.items[i], &err);
    int status = ok ? (settings->json ? print_json : print_table)(feels, scenes.count) : report_error(&err);
    for (size_t i = 0; i < MAX_SCENARIOS; i++)
        free(feels[i].strokes);
    recording_free(&trace);
    return status;
}

#define AT(field) offsetof(feel_settings, field)

static const cli_option option_table[] = {
    OVERLAY_OPTION(AT(overlay)),
    { "fps", CLI_NUMBER, AT(fps), "N", "of --drag per-frame, orbit and trackball", "60", .min = 0.001, .max = 1e6 },
    { "json", CLI_FLAG, AT(json), .help = "print JSON" },
    { 0 },
};

const cli_verb feel_verb = {
    .name = "feel",
    .operands = "TRACE",
    .summary = "give figures for how each stroke feels",
    .details = "Lag is the angle between the body's turn during a stroke and the finger's, and slip the farthest that "
               "the touched point strays from the finger. Release is the speed just after the lift, coast the turn "
               "until the next press, and settle the time that the spin would take to fall below 0.01 rad/s. The "
               "summary leaves out taps.",
    .min_operands = 1,
    .max_operands = 1,
    .uses = { CLI_OWN("Feel", option_table),
              { &physics_group, AT(physics) },
              { &hit_test_group, AT(physics) },
              RECORDING_USES(AT(recording)) },
    .examples = { { "qrotsim feel drag.csv --overlay all", "set the drag models side by side" },
                  { "qrotsim feel drag.csv --drag fling --overlay fling:half-life=0.3",
                    "see what a setting changes" } },
    .settings_size = sizeof(feel_settings),
    .run = run,
};
