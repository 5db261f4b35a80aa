#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/load_limits.h"
#include "qskinbench/cost/costs.h"
#include "qskinbench/output/formats.h"
#include "qskinbench/plan/inputs.h"
#include "qskinbench/plan/plan.h"
#include "qskinbench/results/contest.h"
#include "qskinbench/verbs/verbs.h"

enum { MAX_LIBRARY_TECHNIQUES = 16 };
static const double usual_row_seconds = 0.04, quick_row_seconds = 0.02;

typedef struct settings {
    const char *clip, *skin, *device;
    int api;
    bool require_hardware, untuned, tangents;
    int64_t instances, repetitions, seed;
    double row_seconds, deadline;
    plan_options plan;
    output_options output;
    qs_load_opts load;
} settings;

/* The kernel keeps the arguments, each ended by a NUL. */
static void record_command(run_context *context)
{
    FILE *file = fopen("/proc/self/cmdline", "rb");
    size_t length = file ? fread(context->command, 1, sizeof context->command - 1, file) : 0;
    for (size_t i = 0; i + 1 < length; i++)
        if (context->command[i] == '\0')
            context->command[i] = ' ';
    if (file)
        fclose(file);
}

/* A pointer means nothing in a worker, so only the flags and the limits go there. */
static qs_load_opts limits_of(const qs_load_opts *opts)
{
    const size_t first = offsetof(qs_load_opts, max_memory), end = offsetof(qs_load_opts, find_file);
    qs_load_opts limits = QS_LOAD_DEFAULTS;
    limits.flags = opts->flags;
    limits.max_triangles = opts->max_triangles;
    memcpy((char *)&limits + first, (const char *)opts + first, end - first);
    return limits;
}

/* What the command line leaves open comes from the run that is being repeated, if there is one. */
static job_settings settle(plan *p, const settings *s, const cli_args *args)
{
    run_context *context = &p->run.context;
    const run_context *like = &p->like.context;
    int stored_api = *like->renderer ? api_named(like->api) : QS_GL_ANY;
    job_settings j = { .api = cli_given(args, "api") ? api_named(api_names[s->api]) : stored_api,
                       .require_hardware = s->require_hardware,
                       .instances = (uint32_t)s->instances,
                       .deadline = s->deadline,
                       .like = *like,
                       .load = limits_of(&s->load) };
    SET_TEXT(j.root, "%s", s->load.root ? s->load.root : "");
    SET_TEXT(j.map, "%s", context->map);
    SET_TEXT(j.device, "%s", s->device ? s->device : "");
    SET_TEXT(j.clip, "%s", s->clip ? s->clip : like->clip);
    SET_TEXT(j.skin, "%s", s->skin ? s->skin : like->skin);

    describe_machine(context);
    record_command(context);
    SET_TEXT(context->api, "%s", api_name(j.api));
    context->untuned = s->untuned || like->untuned;
    context->tangents = s->tangents || like->tangents;
    j.load.flags |= context->tangents ? QS_LOAD_TANGENTS : 0;
    context->seed = cli_given(args, "seed") ? (uint32_t)s->seed : (uint32_t)time(NULL) ^ (uint32_t)getpid() << 16;
    context->repetitions = (uint32_t)s->repetitions;
    if (!cli_given(args, "repetitions") && like->repetitions > context->repetitions && like->repetitions <= MAX_SAMPLES)
        context->repetitions = like->repetitions;
    context->row_seconds = s->plan.quick ? quick_row_seconds : usual_row_seconds;
    if (s->row_seconds > 0 || (!s->plan.quick && like->row_seconds > 0 && like->row_seconds <= 10))
        context->row_seconds = s->row_seconds > 0 ? s->row_seconds : like->row_seconds;
    for (size_t i = 0; i < p->run.row_count && s->instances; i++)
        p->run.rows[i].instances = p->run.rows[i].repeats = 0;
    return j;
}

static bool is_same_model(const plan *p, const char *like_path, qs_error *err)
{
    if (!*p->like.context.model_hash || strcmp(p->like.context.model_hash, p->run.context.model_hash) == 0)
        return true;
    return tool_fail(err, QS_ERR_INPUT, like_path, "that run was of another model, %s; give the same files again",
                     p->like.context.model);
}

/* A software renderer's times say little about a GPU, so the advice also asks a real GPU's compiler. AMD's is the one
 * that every Mesa has. Where it is missing, the advice does without. */
static void add_costs(plan *p)
{
    const char *names[MAX_USER_SHADERS + MAX_LIBRARY_TECHNIQUES];
    size_t count = 0;
    technique c;
    for (uint32_t i = 0; count < COUNT_OF(names) && technique_at(p->shaders, i, &c); i++) {
        bool timed = false;
        FOR_ITEMS (const row, r, p->run.rows, p->run.row_count)
            timed |= is_timed(r) && r->key.is_gpu && strcmp(r->key.technique, c.name) == 0;
        if (timed && skins_as_matrices(c.name))
            names[count++] = c.name;
    }
    const run_context *model = &p->run.context;
    const cost_request request = { { model->joints, model->max_weights < MAX_WEIGHTS ? model->max_weights : MAX_WEIGHTS,
                                     model->tangents },
                                   p->shaders,
                                   .chips = { (const char *[]){ "navi21" }, 1 },
                                   .techniques = { names, count },
                                   .storages = { (const char *[]){ "ssbo" }, 1 } };
    costs found = { 0 };
    if (count > 1 && costs_compile(&found, &request, &(qs_error){ 0 }))
        p->run.costs = memcpy(must_allocate(1, sizeof found), &found, sizeof found);
    else
        costs_release(&found);
}

static int finish(const results *run, const output_options *output, int interruption)
{
    size_t timed = 0, failed = 0, unmeasurable = 0;
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        timed += is_timed(r);
        unmeasurable += r->state == ROW_UNMEASURABLE;
    }
    if (interruption && timed == 0)
        return report_failure(EXIT_MACHINE, "interrupted before any row was timed, so nothing was written");
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        if (r->state == ROW_FAILED)
            failed += (size_t)report_failure(EXIT_MISMATCH, "%s failed: %s", r->name, r->reason);
    if (run->row_count == 0)
        report_warning("this shard has no rows: there are more shards than baselines");
    else if (timed + failed + unmeasurable == 0 && !run->context.shard_count)
        return report_failure(EXIT_MACHINE, "no row can be run here: %s: %s", run->rows->name, run->rows->reason);
    qs_error err;
    if (!write_outputs(output, (findings){ .run = run }, &err))
        return report_error(&err);
    if (unmeasurable && timed + failed == 0 && !run->context.shard_count)
        return report_failure(EXIT_MACHINE, "no row can be measured here, since no time grows with its work");
    return failed ? EXIT_MISMATCH : EXIT_DONE;
}

/* A GPU that has hung may never come back, and what it did measure is still worth having. */
static int give_up(const results *run, const output_options *output, const qs_error *cause)
{
    size_t timed = 0;
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        timed += is_timed(r);
    int status = report_error(cause);
    qs_error err;
    if (timed > 0 && !write_outputs(output, (findings){ .run = run }, &err))
        report_error(&err);
    return status;
}

static int run(void *fields, const cli_args *args)
{
    settings *s = fields;
    plan p;
    inputs in = { 0 };
    qs_error err;
    int interruption = -1;
    if (plan_make(&p, &s->plan, &s->load, &err) && name_inputs(&p.run, args, &s->load, &p.like, &err) &&
        inputs_read(&in, (const char *const *)p.run.files.items, p.run.files.count, &s->load, &err) &&
        check_outputs(&s->output, &err)) {
        job_settings j = settle(&p, s, args);
        j.built_in = in.built_in;
        if (describe_model(&p.run.context, &in, &j, &s->load, &err) && is_same_model(&p, s->plan.like, &err))
            interruption = run_workers(&p.run, &j, p.shaders, in.sources, in.count, &err);
    }
    if (interruption == 0 && p.run.context.software_renderer)
        add_costs(&p);
    int status = interruption < 0 ? give_up(&p.run, &s->output, &err) : finish(&p.run, &s->output, interruption);
    inputs_release(&in);
    plan_release(&p);
    if (interruption > 0) {
        fflush(stdout);
        raise(interruption); /* so that a shell sees why it ended */
    }
    return status;
}

#define AT(member) offsetof(settings, member)
static const cli_option options[] = {
    { "clip", CLI_TEXT, AT(clip), "NAME", .help = "the clip to take poses from (default: the first)", .once = true },
    { "skin", CLI_TEXT, AT(skin), "NAME", .help = "a Spine skin", .once = true },
    { "tangents", CLI_FLAG, AT(tangents), .help = "skin a tangent too, in every row, as normal mapping needs" },
    { "device", CLI_TEXT, AT(device), "INDEX|NAME", .help = "from `devices` (default: the first hardware that works)" },
    { "require-hardware", CLI_FLAG, AT(require_hardware), .help = "exit 3 rather than use a software renderer" },
    { "api", CLI_CHOICE, AT(api), NULL, API_HELP, .choices = api_names },
    { "instances", CLI_INTEGER, AT(instances), "N", "characters in a frame (default: to fit the device)", .min = 1,
      .max = 100000 },
    { "repetitions", CLI_INTEGER, AT(repetitions), "N", "fresh processes, each giving one sample a row", "9", .min = 9,
      .max = MAX_SAMPLES },
    { "row-time", CLI_NUMBER, AT(row_seconds), "SECONDS",
      "for a row in each process, times 3 in whole frames (default: 0.04; quick: 0.02)", .above_min = true, .min = 0,
      .max = 10 },
    { "deadline", CLI_NUMBER, AT(deadline), "SECONDS", "fail a row that makes no progress for this long", "60",
      .min = 1, .max = 86400 },
    { "seed", CLI_INTEGER, AT(seed), "N", "of the rounds' order (default: a new one)", .min = 0, .max = UINT32_MAX },
    { "untuned", CLI_FLAG, AT(untuned),
      .help = "one four-weight shader and the file's order, to see what tuning gains" },
    { 0 },
};

const cli_verb run_verb = {
    .name = "run",
    .operands = "[MODEL [CLIP_FILE...]]",
    .summary = "time each way to skin a character, and say which to use",
    .details =
        "MODEL is a .glb or .gltf, an .md5mesh, a .qsk or a Spine JSON; without one, the built-in character is used. A "
        "row whose "
        "output is wrong is not timed, and the run exits 1. Ctrl-C keeps what has been measured, and replaces no file.",
    .max_operands = CLI_MANY,
    .uses = { { &plan_group, AT(plan) },
              CLI_OWN("Measuring", options),
              { &output_group, AT(output) },
              MODEL_LOAD_USES(settings) },
    .examples = { { "qskinbench --quick", "a first answer, with the built-in character" },
                  { "qskinbench hero.glb -o run.json -o run.html", "every technique on your own model" },
                  { "qskinbench run --shader mine=skin.glsl --technique mine --stage vertex",
                    "check and time your own shader" },
                  { "qskinbench run --like baseline.json --require-hardware -o new.json",
                    "repeat a stored run in a GPU job" } },
    .settings_size = sizeof(settings),
    .run = run,
};
