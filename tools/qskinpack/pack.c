/* qskinpack pack: one model, or a tree of them. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "common/load_limits.h"
#include "common/model_args.h"
#include "qskinpack/describe.h"
#include "qskinpack/paths.h"
#include "qskinpack/tree.h"
#include "qskinpack/verbs.h"

typedef struct settings {
    const char *output;
    double tolerance;
    int vertex_form, compress;
    bool json;
    qs_load_opts load;
} settings;

static bool is_folder(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* As when a shell expands `-o *.md5anim`, which makes the first clip the output. */
static bool names_md5(const char *path)
{
    const char *extension = path + stem_length(path);
    return strcasecmp(extension, ".md5mesh") == 0 || strcasecmp(extension, ".md5anim") == 0;
}

static int pack_model(const settings *given, const cli_args *args, const qs_pack_opts *opts)
{
    if (names_md5(given->output))
        return report_failure(EXIT_INPUT, "%s: -o names the .qsk file to write, and this is the name of an MD5 file",
                              given->output);
    qs_error err;
    packed result = { 0 };
    qs_source *sources = model_sources(args->operands, args->operand_count, &err);
    bool done = sources && convert(sources, args->operand_count, given->output, &given->load, opts, &result, &err);
    FILE *out = strcmp(given->output, "-") == 0 ? stderr : stdout;
    if (done && given->json) {
        describe_as_json(out, &result);
        fputc('\n', out);
    } else if (done) {
        describe_as_text(out, &result);
    }
    packed_close(&result);
    free(sources);
    return done ? EXIT_DONE : report_error(&err);
}

static int run(void *fields, const cli_args *args)
{
    const settings *given = fields;
    qs_pack_opts opts = QS_PACK_DEFAULTS;
    opts.tolerance = given->tolerance;
    opts.vertex_form = (uint16_t)given->vertex_form;
    opts.compress = (uint16_t)given->compress;
    opts.parallel = openmp_parallel;
    if (!is_folder(args->operands[0]))
        return pack_model(given, args, &opts);
    if (args->operand_count > 1 || strcmp(given->output, "-") == 0)
        return report_failure(EXIT_INPUT, "a tree is packed by itself, into a folder: qskinpack DIR -o OUTDIR");
    return pack_tree(&(tree_job){ args->operands[0], given->output, &given->load, &opts, given->json });
}

static const cli_option rows[] = {
    { "output", CLI_OUTPUT, offsetof(settings, output), "PATH", "the .qsk file to write, or for a tree the folder",
      .letter = 'o', .required = true },
    { "tolerance", CLI_NUMBER, offsetof(settings, tolerance), "E",
      "how far a vertex or joint may move, over the diagonal; 0 keeps the source's float32 values", "1e-4", .min = 0,
      .max = 1 },
    { "vertex-form", CLI_CHOICE, offsetof(settings, vertex_form), NULL,
      "bind4 keeps one position and four weights, and adds its error to the tolerance", "exact",
      .choices = vertex_form_names },
    { "compress", CLI_CHOICE, offsetof(settings, compress), NULL, "none writes plain arrays that need no library",
      "zstd", .choices = compress_names },
    { "json", CLI_FLAG, offsetof(settings, json), .help = "print the report as JSON" },
    { 0 },
};
static const cli_group group = { .title = "Options", .options = rows };
static const cli_use uses[] = { { &group, 0 }, { &load_limits_group, offsetof(settings, load) }, { 0 } };

static const cli_example examples[] = {
    { "qskinpack hero.md5mesh walk.md5anim idle=stand2.md5anim -o hero.qsk", "a model with clips named walk and idle" },
    { "qskinpack hero.md5mesh *.md5anim -o hero.qsk --vertex-form bind4 --compress none", "for a small engine" },
    { "qskinpack models -o packed --tolerance 1e-3", "every model in a tree, less exactly" },
    { 0 },
};

const cli_verb pack_verb = {
    .name = "pack",
    .operands = "MESH [[NAME=]ANIM...] | DIR",
    .summary = "pack an MD5 model and its clips, or a whole tree",
    .details = "Every vertex and joint is measured at every frame and half frame, and the rounding is tightened until "
               "the tolerance holds.\n"
               "Given a folder, it packs each .md5mesh below it to the same path under the output folder, with the "
               "nearby .md5anim files whose joint names match. It goes on past failures and ends with a summary.",
    .min_operands = 1,
    .max_operands = CLI_MANY,
    .uses = uses,
    .examples = examples,
    .settings_size = sizeof(settings),
    .run = run,
};
