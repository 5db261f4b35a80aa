#include "common/load_limits.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "common/output.h"

#define LIMIT(field, meaning)                                                                                          \
    {                                                                                                                  \
        .name = #field, .type = CLI_LIMIT, .offset = offsetof(qs_load_opts, field), .help = (meaning)                  \
    }

static bool read_root(const char *text, void *field, qs_error *err)
{
    struct stat status;
    *(const char **)field = text;
    return (stat(text, &status) == 0 && S_ISDIR(status.st_mode)) ||
           tool_fail(err, QS_ERR_ARGUMENT, NULL, "expected a folder that exists");
}

static const cli_option limits[] = {
    { "root", CLI_CUSTOM, offsetof(qs_load_opts, root), "DIR",
      "also read the files that a model refers to from under this folder, and not only from under its own",
      .once = true, .parse = read_root },
    LIMIT(max_memory, "bytes held while loading"),
    LIMIT(max_file_bytes, "bytes in one input file"),
    LIMIT(max_joints, "joints of a skeleton or a clip"),
    LIMIT(max_vertices, "vertices of a model"),
    LIMIT(max_triangles, "triangles of a model"),
    LIMIT(max_frames, "frames of a clip"),
    LIMIT(max_nesting, "depth of JSON and YAML"),
    LIMIT(max_image_pixels, "width times height of an image"),
    LIMIT(max_samples, "samples of a drag recording"),
    LIMIT(max_seconds, "seconds of simulated time"),
    { 0 },
};

static void protect(void *unused, const char *path)
{
    (void)unused;
    output_protect(path);
}

static void prepare(void *fields)
{
    qs_load_opts *opts = fields;
    *opts = (qs_load_opts)QS_LOAD_DEFAULTS;
    opts->flags = QS_LOAD_STRETCH;
    opts->note_file = protect;
    opts->warn = report_load_warning;
}

const cli_group load_limits_group = { "Reading", limits, prepare };

static const cli_option model_files[] = {
    { "map", CLI_INPUT, offsetof(qs_load_opts, map.path), "FILE", .once = true,
      .help = "a JSON object from the joint names of the clip files to the model's, where retargeting needs one" },
    { 0 },
};

const cli_group model_files_group = { "Input files", model_files, NULL };

bool within_limit(double value, uint64_t limit, const char *limit_name, const char *what, qs_error *err)
{
    return value <= (double)limit ||
           tool_fail(err, QS_ERR_LIMIT, NULL, "%.15g %s is past the limit of %" PRIu64 " (%s)", value, what, limit,
                     limit_name);
}
