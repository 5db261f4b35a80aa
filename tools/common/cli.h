/* A tool's command line as tables, from which come the parser, --help, the man page and bash completion.
 *
 *     typedef struct settings { double fps; qs_load_opts load; } settings;
 *     static const cli_option options[] = {
 *         { "fps", CLI_NUMBER, offsetof(settings, fps), "N", "frames a second", "60", .min = 1, .max = 1000 }, { 0 }
 *     };
 *     static const cli_verb render = { .name = "render", .uses = { CLI_OWN("Options", options), LOAD_USE(settings) },
 * ... };
 *
 * Every table of options ends with a zeroed option. An option with a .designated field may leave the others out. */
#ifndef QS_TOOLS_CLI_H
#define QS_TOOLS_CLI_H

#include "common/report.h"

/* What an option takes, and the type of the field that receives it. */
typedef enum cli_type {
    CLI_FLAG,    /* bool; takes no value */
    CLI_TEXT,    /* const char * */
    CLI_INPUT,   /* const char *: a path that is read, and so may not be written */
    CLI_OUTPUT,  /* const char *: a path that is written; no input may have it, nor another output but a "DIR" */
    CLI_INTEGER, /* int64_t */
    CLI_NUMBER,  /* double, finite */
    CLI_NUMBERS, /* double[count], written with commas */
    CLI_CHOICE,  /* int: an index into `choices` */
    CLI_SIZE,    /* cli_size, written WxH */
    CLI_RANGE,   /* cli_range, written A:B, A: or :B */
    CLI_CUSTOM,  /* whatever `parse` writes; it is called each time the option is given */
    CLI_LIMIT    /* uint64_t; not an option of its own, but a NAME for --limit NAME=VALUE; starts with "max_" */
} cli_type;

typedef struct cli_size {
    uint32_t width, height;
} cli_size;

/* first <= i < end. An open end is UINT64_MAX. */
typedef struct cli_range {
    uint64_t first, end;
} cli_range;

/* The field of a `repeats` option. It lasts until the verb returns. */
typedef struct cli_list {
    const char **items;
    size_t count;
} cli_list;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that an option is written */
typedef struct cli_option {
    const char *name; /* without the dashes */
    cli_type type;
    size_t offset;          /* of its field in the group's struct */
    const char *value_name; /* in the help; for a choice, NULL lists the choices */
    const char *help;
    const char *fallback; /* the default, as a user would write it; NULL leaves the field as it is */
    char letter;          /* the short form, as in -o */
    bool required;
    bool repeats;        /* for text, input and output: the field is a cli_list */
    bool once;           /* a second one is refused, as users would expect both to count; otherwise the last wins */
    const char *instead; /* what to do in place of giving such an option twice; may be NULL */
    bool above_min;      /* `min` itself is refused */
    double min, max;     /* of each number or side. Both 0 is unbounded; so is max = INFINITY above. */
    uint32_t count;      /* of CLI_NUMBERS */
    const char *const *choices; /* ends with NULL. For types other than CLI_CHOICE they only feed completion. */
    /* Says in `err` what was expected; the parser adds the option and the value. */
    bool (*parse)(const char *text, void *field, qs_error *err);
} cli_option;

/* Options that fill one struct, which several verbs or tools may embed in their settings. */
typedef struct cli_group {
    const char *title;
    const cli_option *options;
    void (*prepare)(void *fields); /* sets defaults that a fallback cannot; may be NULL */
} cli_group;

typedef struct cli_use {
    const cli_group *group;
    size_t offset; /* of the group's struct in the verb's settings */
} cli_use;

/* The options of one verb alone, whose offsets are into its settings. */
#define CLI_OWN(heading, table)                                                                                        \
    {                                                                                                                  \
        &(const cli_group){ .title = (heading), .options = (table) }, 0                                                \
    }

typedef struct cli_example {
    const char *command, *purpose;
} cli_example;

typedef struct cli_args {
    const char *const *operands; /* each is taken to be an input, which no output may replace */
    size_t operand_count;
    cli_list given; /* the names of the options on the command line */
} cli_args;

enum { CLI_MANY = 1 << 30, CLI_MAX_USES = 12, CLI_MAX_EXAMPLES = 10 };

typedef struct cli_verb {
    const char *name;
    const char *operands; /* as in "MODEL [CLIP_FILE...]"; may be NULL */
    const char *summary;  /* one line, in lower case */
    const char *details;  /* paragraphs split by '\n', which are wrapped when shown; may be NULL */
    size_t min_operands, max_operands;
    cli_use uses[CLI_MAX_USES + 1];             /* the last stays zero, which ends the list */
    cli_example examples[CLI_MAX_EXAMPLES + 1]; /* likewise */
    size_t settings_size;                       /* they start zeroed, then get the defaults, then the command line */
    int (*run)(void *settings, const cli_args *args); /* returns the exit status */
} cli_verb;

typedef struct cli_tool {
    const char *name, *summary;
    const char *details;          /* like a verb's */
    const cli_verb *const *verbs; /* the first is the default; ends with NULL */
} cli_tool;

/* Parses, runs the verb and returns the exit status, which is EXIT_MACHINE if standard output could not be written.
 * Answers --help, --version, --help-man and --help-completion itself. */
int cli_main(const cli_tool *tool, int argc, char **argv);

bool cli_given(const cli_args *args, const char *option_name);

/* Reads `text` into the option's field, or says what was expected. Not for lists. */
bool cli_read_value(const cli_option *option, const char *text, void *field, qs_error *err);
/* For CLI_CUSTOM parsers and NAME=VALUE lists: all of `text` as a finite decimal number. */
bool cli_read_number(const char *text, double *value);

#endif
