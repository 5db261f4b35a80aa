/* qskinpack verify: measures a packed file against its sources. */
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/load_limits.h"
#include "common/model_args.h"
#include "qskinpack/describe.h"
#include "qskinpack/threads.h"
#include "qskinpack/verbs.h"

typedef struct settings {
    double tolerance;
    bool json;
    qs_load_opts load;
} settings;

static int print_json(const packed *file, const qs_pack_verdict *verdict, uint32_t clips_checked)
{
    cJSON *root = cJSON_CreateObject();
    json_text(root, "file", file->path);
    json_bool(root, "passed", verdict->passed);
    if (verdict->difference[0]) {
        json_text(root, "difference", verdict->difference);
    } else {
        json_number(root, "allowed", verdict->allowed);
        json_number(root, "form_error", qs_pack_describe(file->file)->form_error);
        json_number(root, "clips_checked", clips_checked);
        describe_worst_as_json(root, &verdict->worst, file->model);
    }
    return json_print(root);
}

static void print_text(const packed *file, const qs_pack_verdict *verdict)
{
    escape_terminal(stdout, file->path);
    fputs(verdict->passed ? ": passed: " : ": FAILED: ", stdout);
    if (verdict->difference[0]) {
        escape_terminal(stdout, verdict->difference);
    } else {
        fputs("the worst error is ", stdout);
        describe_worst_as_text(stdout, &verdict->worst, file->model);
        printf("; %.3g is allowed", verdict->allowed);
        if (qs_pack_describe(file->file)->form_error > 0 && verdict->worst.mesh >= 0)
            printf(", of which %.3g is for the four-weight form", qs_pack_describe(file->file)->form_error);
    }
    putchar('\n');
}

static int judge(const settings *given, const cli_args *args, const packed *file, const qs_model *source)
{
    const qs_pack_info *info = qs_pack_describe(file->file);
    qs_pack_opts opts = QS_PACK_DEFAULTS;
    opts.tolerance = cli_given(args, "tolerance") ? given->tolerance : info->tolerance;
    opts.parallel = thread_pool;
    qs_pack_verdict verdict = QS_PACK_VERDICT_DEFAULTS;
    qs_error err;
    if (!qs_pack_verify(file->file, source, &opts, &verdict, &err))
        return report_error(&err);
    uint32_t checked = qs_model_describe(source)->clip_count;
    if (!verdict.difference[0] && checked < info->clip_count)
        report_warning("%u of the file's %u clips had no source given, and went unchecked", info->clip_count - checked,
                       info->clip_count);
    warn_if_far(file);
    if (!given->json)
        print_text(file, &verdict);
    else if (print_json(file, &verdict, checked) != EXIT_DONE)
        return EXIT_MACHINE;
    return verdict.passed ? EXIT_DONE : EXIT_MISMATCH;
}

/* A file may have been packed without the joints that loading adds to its source, so the source is loaded to match. */
static qs_model *load_to_match(const packed *file, const qs_source *sources, size_t count, qs_load_opts opts,
                               qs_error *err)
{
    qs_model *source = load_sources(sources, count, &opts, err);
    if (!source || qs_model_describe(source)->joint_count <= qs_model_describe(file->model)->joint_count)
        return source;
    qs_model_free(source);
    opts.flags |= QS_LOAD_FEWEST_JOINTS;
    return load_sources(sources, count, &opts, err);
}

static int run(void *fields, const cli_args *args)
{
    const settings *given = fields;
    size_t count = args->operand_count - 1;
    qs_error err;
    packed file;
    bool opened = packed_open(&file, &(qs_source){ .path = args->operands[0] }, &given->load, &err);
    qs_source *sources = opened ? model_sources(args->operands + 1, count, &err) : NULL;
    qs_model *source = sources ? load_to_match(&file, sources, count, given->load, &err) : NULL;
    int status = source ? judge(given, args, &file, source) : report_error(&err);
    qs_model_free(source);
    free(sources);
    packed_close(&file);
    return status;
}

static const cli_option option_table[] = {
    { "tolerance", CLI_NUMBER, offsetof(settings, tolerance), "E", "hold the file to this, not to its own tolerance",
      .min = 0, .max = 1 },
    { "json", CLI_FLAG, offsetof(settings, json), .help = "print the verdict as JSON" },
    { 0 },
};

const cli_verb verify_verb = {
    .name = "verify",
    .operands = "QSK MODEL [[NAME=]CLIP_FILE...]",
    .summary = "measure a .qsk file against its sources",
    .details = "Names, counts and triangles must be equal (in any order after --reorder), texture coordinates within "
               "1/8192, a source's own normals within 1/1024, and every vertex and joint within the tolerance through "
               "every clip. Clips are paired by name.",
    .min_operands = 2,
    .max_operands = CLI_MANY,
    .uses = { CLI_OWN("Options", option_table), MODEL_LOAD_USES(settings) },
    .examples = { { "qskinpack verify hero.qsk hero.md5mesh walk.md5anim",
                    "exits with 1 if the sources have changed since packing" } },
    .settings_size = sizeof(settings),
    .run = run,
};
