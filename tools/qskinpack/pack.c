/* qskinpack pack: one model, or a tree of them. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/load_limits.h"
#include "common/model_args.h"
#include "qskinpack/describe.h"
#include "qskinpack/paths.h"
#include "qskinpack/threads.h"
#include "qskinpack/tree.h"
#include "qskinpack/verbs.h"

typedef struct settings {
    const char *output;
    double tolerance;
    int vertex_form, compress;
    bool reorder, tangents, clips_only, json, force;
    qs_load_opts load;
} settings;

static bool is_folder(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int pack_model(const settings *given, const cli_args *args, const qs_pack_opts *opts)
{
    /* This catches a shell's expansion of `-o *.md5anim`, which makes the first clip the output. */
    if (is_md5_name(given->output) || is_gltf_name(given->output))
        return report_failure(
            EXIT_INPUT, "%s: -o names the .qsk file to write, and this is the name of %s", given->output,
            is_md5_name(given->output) ? "an MD5 file" : "a glTF file, which qskinpack export writes");
    qs_error err;
    packed result = { 0 };
    qs_source *sources = model_sources(args->operands, args->operand_count, &err);
    bool done = sources && convert(sources, args->operand_count, given->output, &given->load, opts, &result, &err);
    FILE *out = strcmp(given->output, "-") == 0 ? stderr : stdout;
    int status = done ? describe(out, &result, given->json) : report_error(&err);
    packed_close(&result);
    free(sources);
    return status;
}

static int run(void *fields, const cli_args *args)
{
    settings *given = fields;
    given->load.flags |= given->tangents ? QS_LOAD_TANGENTS : 0;
    qs_pack_opts opts = QS_PACK_DEFAULTS;
    opts.tolerance = given->tolerance;
    opts.vertex_form = (uint16_t)given->vertex_form;
    opts.compress = (uint16_t)given->compress;
    opts.flags = (given->reorder ? QS_PACK_REORDER : 0) | (given->clips_only ? QS_PACK_CLIPS_ONLY : 0);
    opts.parallel = thread_pool;
    if (!is_folder(args->operands[0]))
        return pack_model(given, args, &opts);
    if (args->operand_count > 1 || strcmp(given->output, "-") == 0)
        return report_failure(EXIT_INPUT, "a tree is packed by itself, into a folder: qskinpack DIR -o OUTDIR");
    given->load.root = given->load.root ? given->load.root : args->operands[0];
    return pack_tree(&(tree_job){ args->operands[0], given->output, &given->load, &opts, given->json, given->force });
}

static const cli_option option_table[] = {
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
    { "reorder", CLI_FLAG, offsetof(settings, reorder),
      .help = "reorder vertices and triangles and merge equal vertices, for a smaller file" },
    { "tangents", CLI_FLAG, offsetof(settings, tangents),
      .help = "compute tangents where there are none, and keep them" },
    { "clips-only", CLI_FLAG, offsetof(settings, clips_only),
      .help = "leave the meshes out, for a CLIP_FILE that characters share" },
    { "force", CLI_FLAG, offsetof(settings, force), .help = "for a tree, also replace files that are not .qsk files" },
    { "json", CLI_FLAG, offsetof(settings, json), .help = "print the report as JSON" },
    { 0 },
};

const cli_verb pack_verb = {
    .name = "pack",
    .operands = "MODEL [[NAME=]CLIP_FILE...] | DIR",
    .summary = "pack an MD5, glTF or BVH model and its clips, or a whole tree",
    .details = "Every vertex and joint is measured through every clip, and the rounding is tightened until the "
               "tolerance holds. Clips that were made for another humanoid are retargeted.\n"
               "Given a folder, it packs each .md5mesh, .gltf and .glb below it to the same path under the output "
               "folder, with the nearby clip files that fit it best. It goes on past failures and ends with a "
               "summary.",
    .min_operands = 1,
    .max_operands = CLI_MANY,
    .uses = { CLI_OWN("Options", option_table), MODEL_LOAD_USES(settings) },
    .examples = { { "qskinpack hero.glb -o hero.qsk --tolerance 1e-3 --reorder", "a glTF character, small" },
                  { "qskinpack hero.md5mesh walk.md5anim idle=stand2.md5anim -o hero.qsk",
                    "a model with clips named walk and idle" },
                  { "qskinpack hero.md5mesh *.md5anim -o hero.qsk --vertex-form bind4 --compress none",
                    "for a small engine" },
                  { "qskinpack models -o packed --tolerance 1e-3", "every model in a tree, less exactly" } },
    .settings_size = sizeof(settings),
    .run = run,
};
