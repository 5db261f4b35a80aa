/* Writing a run or a comparison to the files that -o names. */
#ifndef QSKINBENCH_FORMATS_H
#define QSKINBENCH_FORMATS_H

#include "common/cli.h"
#include "qskinbench/output/document.h"

typedef struct output_options {
    cli_list paths;
    bool json;
    int format; /* for a path whose extension names none; -1 if not given */
} output_options;

/* Fills an output_options. */
extern const cli_group output_group;

typedef enum format { FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN, FORMAT_JUNIT, FORMAT_HTML, FORMAT_TEXT } format;

/* A run, a comparison of runs, or any other subject with its own writer. */
typedef struct findings {
    const results *run;
    const comparison *comparison;
    bool is_stored; /* the run was read from a file, not measured just now */
    void (*write)(FILE *out, format f, const void *subject);
    const void *subject;
} findings;

/* Refuses an output that is an input, or whose format is unknown. */
bool check_output_names(const output_options *options, qs_error *err);
/* Also refuses, before the long work, what could not be written after it. */
bool check_outputs(const output_options *options, qs_error *err);
/* Prints the table, unless something else goes to standard output, and writes every file that it can. `err` has
 * the last failure; earlier ones are reported. An interrupted run goes beside an existing file, not over it. */
bool write_outputs(const output_options *options, findings what, qs_error *err);

void write_format(FILE *out, format f, findings what);
/* As Markdown, HTML or text. `run`, which may be NULL, gives a page its charts. */
void write_and_release(FILE *out, format f, document *d, const results *run);

void write_run_json(FILE *out, const results *run);
void write_run_csv(FILE *out, const results *run);
void write_run_junit(FILE *out, const results *run);
void write_comparison_json(FILE *out, const comparison *c);
void write_comparison_csv(FILE *out, const comparison *c);
void write_comparison_junit(FILE *out, const comparison *c);

/* JUnit XML. `element` is "failure" or "skipped", or NULL for a pass. */
void junit_begin(FILE *out, const char *name, size_t tests, size_t failures, size_t skipped);
void junit_case(FILE *out, const char *name, double seconds, const char *element, const char *message);
void junit_end(FILE *out);

#endif
