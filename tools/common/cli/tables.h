/* What the parts of the command-line code share. */
#ifndef QS_TOOLS_CLI_TABLES_H
#define QS_TOOLS_CLI_TABLES_H

#include <stdio.h>

#include "common/cli.h"

/* An option, with the use of the group that it belongs to. `option` is NULL past a verb's last option. */
typedef struct cli_option_ref {
    const cli_use *use;
    const cli_option *option;
} cli_option_ref;

cli_option_ref cli_first_option(const cli_verb *verb);
cli_option_ref cli_next_option(cli_option_ref ref);
#define FOR_EACH_OPTION(ref, verb)                                                                                     \
    for (cli_option_ref ref = cli_first_option(verb); (ref).option; (ref) = cli_next_option(ref))

void *cli_field(cli_option_ref ref, void *settings);
bool cli_has_limits(const cli_verb *verb);

/* Returns the verb's settings with their defaults. The caller frees them. */
void *cli_default_settings(const cli_verb *verb, qs_error *err);

/* A command line, and what cli_scan learns of it. */
typedef struct cli_line {
    const cli_tool *tool;
    const cli_verb *verb;
    int verb_index; /* in `words`, or 0 where the verb is the default */
    int count;
    char *const *words;
    const char *request; /* --help, --version and the like, or NULL */
} cli_line;

/* Finds the verb, and any request that is answered without running it. */
bool cli_scan(cli_line *line, qs_error *err);
/* Whether or not this succeeds, end with cli_release. */
bool cli_parse(const cli_line *line, void *settings, cli_args *args, qs_error *err);
void cli_release(const cli_verb *verb, void *settings, cli_args *args);

/* The pieces of a manual, in the order that cli_describe gives them. */
typedef struct cli_format {
    void (*heading)(FILE *out, const char *title);
    void (*usage)(FILE *out, const char *line);
    void (*paragraphs)(FILE *out, const char *text);
    void (*entry)(FILE *out, const char *term, const char *meaning);
    void (*example)(FILE *out, const cli_example *example);
} cli_format;

/* Describes all the verbs, or `only` that one. */
bool cli_describe(FILE *out, const cli_format *format, const cli_tool *tool, const cli_verb *only, qs_error *err);

bool cli_write_help(FILE *out, const cli_tool *tool, const cli_verb *only, qs_error *err);
bool cli_write_man(FILE *out, const cli_tool *tool, qs_error *err);
void cli_write_completion(FILE *out, const cli_tool *tool);

#endif
