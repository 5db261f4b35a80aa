#include "qskinbench/output/formats.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/output.h"

/* In the order of `format`. */
static const char *const extensions[] = { "json", "csv", "md", "xml", "html", "txt", NULL };

static const cli_option output_choices[] = {
    { "output", CLI_OUTPUT, offsetof(output_options, paths), "FILE",
      "write .json, .csv, .md, .xml (JUnit), .html or .txt, by the extension", .letter = 'o', .repeats = true },
    { "format", CLI_CHOICE, offsetof(output_options, format), NULL,
      "of outputs with no such extension; with none of those, of standard output", .choices = extensions },
    { "json", CLI_FLAG, offsetof(output_options, json), .help = "print JSON in place of the table" },
    { 0 },
};

static void prepare(void *fields)
{
    ((output_options *)fields)->format = -1;
}

const cli_group output_group = { "Output", output_choices, prepare };

static int format_by_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (int i = 0; dot && extensions[i]; i++)
        if (strcasecmp(dot + 1, extensions[i]) == 0)
            return i;
    return -1;
}

static bool is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

/* -1 if nothing tells. */
static int format_of(const output_options *options, const char *path)
{
    int named = format_by_extension(path);
    if (named >= 0 || options->format >= 0)
        return named >= 0 ? named : options->format;
    return is_standard_output(path) ? FORMAT_JSON : -1;
}

bool check_output_names(const output_options *options, qs_error *err)
{
    for (size_t i = 0; i < options->paths.count; i++) {
        const char *path = options->paths.items[i];
        if (!output_allowed(path, err))
            return false;
        if (format_of(options, path) < 0)
            return tool_fail(err, QS_ERR_ARGUMENT, path,
                             "the extension names no format; use .json, .csv, .md, .xml, .html or .txt, or --format");
    }
    return true;
}

static bool is_stream(const char *path)
{
    struct stat status;
    return is_standard_output(path) || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

bool check_outputs(const output_options *options, qs_error *err)
{
    if (!check_output_names(options, err))
        return false;
    for (size_t i = 0; i < options->paths.count; i++) {
        if (is_stream(options->paths.items[i]))
            continue; /* opening a pipe now would end its reader */
        output *probe = output_open(options->paths.items[i], err);
        if (!probe)
            return false;
        output_discard(probe);
    }
    return true;
}

void write_and_release(FILE *out, format f, document *d, const results *run)
{
    if (f == FORMAT_HTML)
        write_html(out, d, run);
    else
        (f == FORMAT_MARKDOWN ? write_markdown : write_terminal)(out, d);
    document_release(d);
}

static void write_document(FILE *out, format f, findings what)
{
    document d;
    if (what.run)
        describe_run(&d, what.run);
    else
        describe_comparison(&d, what.comparison);
    write_and_release(out, f, &d, what.run);
}

void write_format(FILE *out, format f, findings what)
{
    if (what.write)
        what.write(out, f, what.subject);
    else if (f == FORMAT_JSON)
        what.run ? write_run_json(out, what.run) : write_comparison_json(out, what.comparison);
    else if (f == FORMAT_CSV)
        what.run ? write_run_csv(out, what.run) : write_comparison_csv(out, what.comparison);
    else if (f == FORMAT_JUNIT)
        what.run ? write_run_junit(out, what.run) : write_comparison_junit(out, what.comparison);
    else
        write_document(out, f, what);
}

static void print_result(const output_options *options, findings what)
{
    int f = options->format;
    for (size_t i = 0; i < options->paths.count; i++) {
        if (is_standard_output(options->paths.items[i]))
            return;
        f = format_by_extension(options->paths.items[i]) < 0 ? -1 : f;
    }
    write_format(stdout, options->json ? FORMAT_JSON : f < 0 ? FORMAT_TEXT : (format)f, what);
}

/* For free(): run.partial.json, where an interrupted run would replace run.json; otherwise NULL. The user did not name
 * that file, so if it exists the name gets a number. */
static char *partial_path(const char *path, findings what)
{
    struct stat status;
    if (!what.run || what.is_stored || !what.run->context.interrupted || is_stream(path) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size == 0)
        return NULL;
    const char *extension = format_by_extension(path) >= 0 ? strrchr(path, '.') : strchr(path, '\0');
    char *partial = must_format("%.*s.partial%s", (int)(extension - path), path, extension);
    for (int number = 2; lstat(partial, &status) == 0; number++) {
        free(partial);
        partial = must_format("%.*s.partial%d%s", (int)(extension - path), path, number, extension);
    }
    return partial;
}

static bool write_output(const char *path, format f, findings what, qs_error *err)
{
    char *partial = partial_path(path, what);
    output *file = output_open(partial ? partial : path, err);
    if (file)
        write_format(output_stream(file), f, what);
    bool written = file && output_commit(file, err);
    if (written && partial)
        report_warning("the run was interrupted, so %s is kept as it was, and the partial run is in %s", path, partial);
    free(partial);
    return written;
}

/* Pipes come after files, since one that is closed ends the process. */
bool write_outputs(const output_options *options, findings what, qs_error *err)
{
    bool all_written = true;
    for (int streams = 0; streams <= 1; streams++)
        for (size_t i = 0; i < options->paths.count; i++) {
            const char *path = options->paths.items[i];
            qs_error failure;
            if (is_stream(path) != streams || write_output(path, (format)format_of(options, path), what, &failure))
                continue;
            if (!all_written)
                report_error(err);
            *err = failure;
            all_written = false;
        }
    print_result(options, what);
    return all_written;
}
