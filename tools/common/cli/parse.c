/* From the words of a command line to a verb, its settings and its operands. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/cli/tables.h"
#include "common/output.h"
#include "common/suggest.h"

#define misuse(err, ...) tool_fail(err, QS_ERR_ARGUMENT, NULL, __VA_ARGS__)

enum { MOST_OPTIONS = 512, OPERAND = 1, LONG_OPTION = 256 };

/* --limit is in no table: it stands for all of a verb's CLI_LIMIT options. */
static const cli_option limit_option = { .name = "limit", .type = CLI_TEXT };

/* The options of some verbs as getopt_long takes them. Where verbs share a name, the first counts. */
typedef struct option_table {
    struct option names[MOST_OPTIONS + 1];
    char letters[3 * MOST_OPTIONS + 3];
    cli_option_ref refs[MOST_OPTIONS];
    const cli_verb *verbs[MOST_OPTIONS];
    int count;
} option_table;

static void add_options(option_table *table, const cli_verb *verb)
{
    FOR_EACH_OPTION (ref, verb) {
        const cli_option *option = ref.option->type == CLI_LIMIT ? &limit_option : ref.option;
        if (table->count == MOST_OPTIONS)
            abort(); /* a fault of the tool's own tables */
        /* A flag may have a value here, so that the refusal is ours to word. */
        bool is_flag = option->type == CLI_FLAG;
        table->names[table->count] = (struct option){ option->name, is_flag ? optional_argument : required_argument,
                                                      NULL, LONG_OPTION + table->count };
        if (option->letter)
            snprintf(strchr(table->letters, '\0'), 4, "%c%s", option->letter, is_flag ? "::" : ":");
        table->refs[table->count] = (cli_option_ref){ ref.use, option };
        table->verbs[table->count++] = verb;
    }
}

/* Fills the table for one verb, or with NULL for all. The letters start with "-:", for operands in their order and no
 * messages. */
static void begin_options(option_table *table, const cli_tool *tool, const cli_verb *only)
{
    *table = (option_table){ .letters = "-:" };
    for (const cli_verb *const *verb = tool->verbs; *verb; verb++)
        if (!only || *verb == only)
            add_options(table, *verb);
}

/* The index of the option that a word names, or -1. getopt_long also takes the start of a name, which would let a new
 * option break a script. */
static int find_option(const option_table *table, const char *word)
{
    size_t length = strcspn(word + 2, "=");
    for (int i = 0; i < table->count; i++) {
        const cli_option *option = table->refs[i].option;
        if (word[1] == '-' ? strncmp(word + 2, option->name, length) == 0 && !option->name[length]
                           : word[1] == option->letter)
            return i;
    }
    return -1;
}

/* getopt_long's next answer, and the index of the word that it began at. Set optind to 0 to start. */
static int next_word(const cli_line *line, const option_table *table, int *index)
{
    *index = optind ? optind : 1;
    return getopt_long(line->count, line->words, table->letters, table->names, NULL);
}

static bool is_request(const char *word)
{
    static const char *const requests[] = { "-h", "--help", "--version", "--help-man", "--help-completion" };
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        if (strcmp(word, requests[i]) == 0)
            return true;
    return false;
}

/* The first operand is the verb, a slip for one, or a file for the default verb. */
static bool choose_verb(cli_line *line, int index, qs_error *err)
{
    const char *word = line->words[index];
    suggestion names = { .given = word };
    for (const cli_verb *const *verb = line->tool->verbs; *verb; verb++) {
        if (strcmp(word, (*verb)->name) == 0) {
            line->verb = *verb;
            line->verb_index = index;
            return true;
        }
        suggestion_offer(&names, (*verb)->name);
    }
    if (strcmp(word, "-") == 0 || strpbrk(word, "./") || access(word, F_OK) == 0)
        return true;
    if (strcmp(word, "help") == 0) {
        line->request = "--help";
        return index + 1 == line->count || choose_verb(line, index + 1, err);
    }
    return misuse(err, "%s is neither a file nor a verb; %s", word, suggestion_advice(&names));
}

bool cli_scan(cli_line *line, qs_error *err)
{
    option_table table;
    begin_options(&table, line->tool, NULL);
    line->verb = line->tool->verbs[0];
    int index, kind;
    optind = 0;
    do
        kind = next_word(line, &table, &index);
    while (kind != -1 && kind != OPERAND && (kind != '?' || is_request(line->words[index])));
    bool valid = kind != OPERAND || choose_verb(line, index, err);
    for (int i = 1; i < line->count && strcmp(line->words[i], "--") != 0; i++)
        line->request = is_request(line->words[i]) ? line->words[i] : line->request;
    return valid || line->request;
}

static bool append(cli_list *list, const char *item, qs_error *err)
{
    /* The capacity is the count rounded up to a power of two. */
    if ((list->count & (list->count - 1)) == 0) {
        const char **items = realloc(list->items, (list->count ? 2 * list->count : 1) * sizeof *items);
        if (!items)
            return tool_out_of_memory(err);
        list->items = items;
    }
    list->items[list->count++] = item;
    return true;
}

static bool store(cli_option_ref ref, const char *text, void *settings, qs_error *err)
{
    const cli_option *option = ref.option;
    if ((option->type == CLI_INPUT || option->type == CLI_OUTPUT) && !*text)
        return misuse(err, "--%s needs a path, not an empty word", option->name);
    if (option->type == CLI_INPUT)
        output_protect(text);
    if (option->repeats && option->type != CLI_CUSTOM)
        return append(cli_field(ref, settings), text, err);
    qs_error cause = { .code = QS_ERR_ARGUMENT };
    if (cli_read_value(option, text, cli_field(ref, settings), &cause))
        return true;
    return tool_fail(err, cause.code, NULL, option->type == CLI_LIMIT ? "--limit %s=%.100s: %s" : "--%s %.100s: %s",
                     option->name, text, cause.message);
}

static bool store_limit(const cli_verb *verb, const char *text, void *settings, qs_error *err)
{
    char name[64];
    size_t length = strcspn(text, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    suggestion names = { .given = name };
    FOR_EACH_OPTION (ref, verb) {
        if (ref.option->type != CLI_LIMIT)
            continue;
        if (strcmp(name, ref.option->name) == 0)
            return store(ref, text + length + (text[length] == '='), settings, err);
        suggestion_offer(&names, ref.option->name);
    }
    return misuse(err, "--limit takes NAME=VALUE, and no limit is named %s; %s", name, suggestion_advice(&names));
}

static bool refuse_option(const cli_line *line, const char *word, qs_error *err)
{
    option_table table;
    begin_options(&table, line->tool, NULL);
    int length = (int)strcspn(word, "="), other = find_option(&table, word);
    if (other >= 0)
        return misuse(err, "%.*s is an option of %s, not of %s", length, word, table.verbs[other]->name,
                      line->verb->name);
    char name[64];
    int dashes = word[1] == '-' ? 2 : 1;
    snprintf(name, sizeof name, "%.*s", length - dashes, word + dashes);
    suggestion names = { .given = name };
    for (int i = 0; i < table.count; i++)
        if (table.verbs[i] == line->verb)
            suggestion_offer(&names, table.names[i].name);
    suggestion_offer(&names, "help");
    suggestion_offer(&names, "version");
    if (names.nearest)
        return misuse(err, "unknown option %.*s; did you mean --%s?", length, word, names.nearest);
    return misuse(err, "unknown option %.*s", length, word);
}

/* Takes the option that getopt_long has just read from the word at `index`. */
static bool read_option(const cli_line *line, const option_table *table, int index, void *settings, cli_args *args,
                        qs_error *err)
{
    const char *word = line->words[index], *value = optarg;
    int found = find_option(table, word);
    if (found < 0)
        return refuse_option(line, word, err);
    cli_option_ref ref = table->refs[found];
    if (ref.option->type == CLI_FLAG && value)
        return misuse(err, "--%s takes no value", ref.option->name);
    if (ref.option->type != CLI_FLAG && (!value || (optind > index + 1 && strncmp(value, "--", 2) == 0)))
        return misuse(err, "%s needs a value", word);
    value = value ? value + (value == word + 2 && *value == '=') : ""; /* as in -o=file */
    if (ref.option == &limit_option)
        return store_limit(line->verb, value, settings, err);
    if (ref.option->once && cli_given(args, ref.option->name))
        return misuse(err, "--%s is given twice; %s", ref.option->name,
                      ref.option->instead ? ref.option->instead : "give it once");
    return store(ref, value, settings, err) && append(&args->given, ref.option->name, err);
}

static bool check_operands(const cli_verb *verb, const cli_args *args, qs_error *err)
{
    if (args->operand_count < verb->min_operands)
        return misuse(err, "%s needs %s", verb->name, verb->operands);
    if (args->operand_count > verb->max_operands)
        return misuse(err, "unexpected %s: %s takes %s", args->operands[verb->max_operands], verb->name,
                      verb->operands ? verb->operands : "no files");
    for (size_t i = 0; i < args->operand_count; i++)
        output_protect(args->operands[i]);
    return true;
}

static bool check_required(const cli_verb *verb, const cli_args *args, qs_error *err)
{
    FOR_EACH_OPTION (ref, verb) {
        const cli_option *option = ref.option;
        if (!option->required || cli_given(args, option->name))
            continue;
        const char *value = option->value_name ? option->value_name : "VALUE";
        return option->letter ? misuse(err, "%s needs -%c %s", verb->name, option->letter, value)
                              : misuse(err, "%s needs --%s %s", verb->name, option->name, value);
    }
    return true;
}

static cli_list output_paths(cli_option_ref ref, void *settings)
{
    if (ref.option->type != CLI_OUTPUT)
        return (cli_list){ NULL, 0 };
    if (ref.option->repeats)
        return *(cli_list *)cli_field(ref, settings);
    const char **path = cli_field(ref, settings);
    return (cli_list){ path, *path != NULL };
}

static size_t times_written(const cli_verb *verb, void *settings, const char *path)
{
    size_t times = 0;
    FOR_EACH_OPTION (ref, verb) {
        cli_list paths = output_paths(ref, settings);
        bool is_folder = ref.option->value_name && strcmp(ref.option->value_name, "DIR") == 0;
        for (size_t i = 0; !is_folder && i < paths.count; i++)
            times += strcmp(paths.items[i], path) == 0;
    }
    return times;
}

static bool check_outputs(const cli_verb *verb, void *settings, qs_error *err)
{
    FOR_EACH_OPTION (ref, verb) {
        cli_list paths = output_paths(ref, settings);
        for (size_t i = 0; i < paths.count; i++) {
            const char *path = paths.items[i];
            if (!output_allowed(path, err))
                return false;
            if (strcmp(path, "/dev/null") != 0 && times_written(verb, settings, path) > 1)
                return misuse(err, "%s is named for two outputs", strcmp(path, "-") ? path : "standard output");
        }
    }
    return true;
}

bool cli_parse(const cli_line *line, void *settings, cli_args *args, qs_error *err)
{
    const char **operands = calloc((size_t)line->count + 1, sizeof *operands);
    if (!operands)
        return tool_out_of_memory(err);
    args->operands = operands;
    option_table table;
    begin_options(&table, line->tool, line->verb);
    optind = 0;
    for (int index, kind; (kind = next_word(line, &table, &index)) != -1;) {
        if (kind != OPERAND && !read_option(line, &table, index, settings, args, err))
            return false;
        if (kind == OPERAND && index != line->verb_index)
            operands[args->operand_count++] = line->words[index];
    }
    while (optind < line->count) /* after "--" */
        operands[args->operand_count++] = line->words[optind++];
    return check_operands(line->verb, args, err) && check_required(line->verb, args, err) &&
           check_outputs(line->verb, settings, err);
}

void cli_release(const cli_verb *verb, void *settings, cli_args *args)
{
    FOR_EACH_OPTION (ref, verb)
        if (ref.option->repeats && ref.option->type != CLI_CUSTOM)
            free(((cli_list *)cli_field(ref, settings))->items);
    free(args->given.items);
    free((void *)args->operands);
}

bool cli_given(const cli_args *args, const char *option_name)
{
    for (size_t i = 0; i < args->given.count; i++)
        if (strcmp(args->given.items[i], option_name) == 0)
            return true;
    return false;
}
