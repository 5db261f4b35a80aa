/* qskinpack info: what a packed file holds. */
#include "common/load_limits.h"
#include "qskinpack/describe.h"
#include "qskinpack/verbs.h"

typedef struct settings {
    bool json;
    qs_load_opts load;
} settings;

static int run(void *fields, const cli_args *args)
{
    const settings *given = fields;
    qs_error err;
    packed file;
    bool opened = packed_open(&file, &(qs_source){ .path = args->operands[0] }, &given->load, &err);
    int status = opened ? describe(stdout, &file, given->json) : report_error(&err);
    packed_close(&file);
    return status;
}

static const cli_option option_table[] = {
    { "json", CLI_FLAG, offsetof(settings, json), .help = "print JSON, with every mesh and each clip's bounds" },
    { 0 },
};

const cli_verb info_verb = {
    .name = "info",
    .operands = "QSK",
    .summary = "check a .qsk file and say what it holds",
    .min_operands = 1,
    .max_operands = 1,
    .uses = { CLI_OWN("Options", option_table), LOAD_USE(settings) },
    .examples = { { "qskinpack info hero.qsk",
                    "its clips, its bytes by part, and the error measured when it was packed" } },
    .settings_size = sizeof(settings),
    .run = run,
};
