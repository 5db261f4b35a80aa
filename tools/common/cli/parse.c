/* From the words of a command line to a verb, its settings and its operands. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/cli/tables.h"
#include "common/output.h"
#include "common/suggest.h"

#define misuse(err, ...) tool_fail(err, QS_ERR_ARGUMENT, NULL, __VA_ARGS__)

/* A word that names an option: --name, --name=value, -x or -xvalue. */
typedef struct option_word {
    char name[64]; /* empty for a letter */
    char letter;
    const char *value; /* NULL unless attached */
} option_word;

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0';
}

static option_word split_option(const char *word)
{
    option_word split = { 0 };
    if (word[1] != '-') {
        split.letter = word[1];
        split.value = word[2] ? word + 2 + (word[2] == '=') : NULL;
        return split;
    }
    size_t length = strcspn(word + 2, "=");
    snprintf(split.name, sizeof split.name, "%.*s", (int)length, word + 2);
    split.value = word[2 + length] ? word + 3 + length : NULL;
    return split;
}

static cli_row find_option(const cli_verb *verb, const option_word *word)
{
    FOR_EACH_ROW (row, verb)
        if (row.option->type != CLI_LIMIT &&
            (word->letter ? word->letter == row.option->letter : strcmp(word->name, row.option->name) == 0))
            return row;
    return (cli_row){ NULL, NULL };
}

static bool is_limit(const cli_verb *verb, const option_word *word)
{
    return strcmp(word->name, "limit") == 0 && cli_has_limits(verb);
}

static const cli_verb *verb_with_option(const cli_tool *tool, const option_word *word)
{
    for (const cli_verb *const *verb = tool->verbs; *verb; verb++)
        if (find_option(*verb, word).option || is_limit(*verb, word))
            return *verb;
    return NULL;
}

static bool takes_next_word(const cli_verb *verb, const option_word *word)
{
    if (!verb || word->value)
        return false;
    const cli_option *option = find_option(verb, word).option;
    return option ? option->type != CLI_FLAG : is_limit(verb, word);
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
    line->verb = line->tool->verbs[0];
    bool seen_operand = false, valid = true;
    for (int i = 1; i < line->count && strcmp(line->words[i], "--") != 0; i++) {
        const char *word = line->words[i];
        if (is_request(word)) {
            line->request = word;
        } else if (is_option(word)) {
            option_word split = split_option(word);
            const cli_verb *owner = seen_operand ? line->verb : verb_with_option(line->tool, &split);
            i += takes_next_word(owner, &split) && i + 1 < line->count && !is_request(line->words[i + 1]);
            if (!owner)
                seen_operand = true; /* an unknown option, which is the fault to report */
        } else if (!seen_operand) {
            seen_operand = true;
            valid = choose_verb(line, i, err);
        }
    }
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

static bool store(cli_row row, const char *text, void *settings, qs_error *err)
{
    const cli_option *option = row.option;
    if ((option->type == CLI_INPUT || option->type == CLI_OUTPUT) && !*text)
        return misuse(err, "--%s needs a path, not an empty word", option->name);
    if (option->type == CLI_INPUT)
        output_protect(text);
    if (option->repeats && option->type != CLI_CUSTOM)
        return append(cli_field(row, settings), text, err);
    qs_error cause = { .code = QS_ERR_ARGUMENT };
    if (cli_read_value(option, text, cli_field(row, settings), &cause))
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
    FOR_EACH_ROW (row, verb) {
        if (row.option->type != CLI_LIMIT)
            continue;
        if (strcmp(name, row.option->name) == 0)
            return store(row, text + length + (text[length] == '='), settings, err);
        suggestion_offer(&names, row.option->name);
    }
    return misuse(err, "--limit takes NAME=VALUE, and no limit is named %s; %s", name, suggestion_advice(&names));
}

static bool refuse_option(const cli_line *line, const char *word, const option_word *split, qs_error *err)
{
    int length = (int)strcspn(word, "=");
    const cli_verb *owner = verb_with_option(line->tool, split);
    if (owner)
        return misuse(err, "%.*s is an option of %s, not of %s", length, word, owner->name, line->verb->name);
    suggestion names = { .given = split->letter ? word + 1 : split->name };
    FOR_EACH_ROW (row, line->verb)
        suggestion_offer(&names, row.option->type == CLI_LIMIT ? "limit" : row.option->name);
    suggestion_offer(&names, "help");
    suggestion_offer(&names, "version");
    if (names.nearest)
        return misuse(err, "unknown option %.*s; did you mean --%s?", length, word, names.nearest);
    return misuse(err, "unknown option %.*s", length, word);
}

/* Steps `index` past the value, if that is a word of its own. */
static bool read_option(const cli_line *line, int *index, void *settings, cli_args *args, qs_error *err)
{
    const char *word = line->words[*index];
    option_word split = split_option(word);
    cli_row row = find_option(line->verb, &split);
    bool limit = is_limit(line->verb, &split);
    if (!row.option && !limit)
        return refuse_option(line, word, &split, err);
    if (row.option && row.option->type == CLI_FLAG) {
        if (split.value)
            return misuse(err, "--%s takes no value", row.option->name);
        split.value = "";
    } else if (!split.value) {
        if (*index + 1 == line->count || strncmp(line->words[*index + 1], "--", 2) == 0)
            return misuse(err, "%s needs a value", word);
        split.value = line->words[++*index];
    }
    if (!row.option)
        return store_limit(line->verb, split.value, settings, err);
    return store(row, split.value, settings, err) && append(&args->given, row.option->name, err);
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
    FOR_EACH_ROW (row, verb) {
        const cli_option *option = row.option;
        if (!option->required || cli_given(args, option->name))
            continue;
        const char *value = option->value_name ? option->value_name : "VALUE";
        return option->letter ? misuse(err, "%s needs -%c %s", verb->name, option->letter, value)
                              : misuse(err, "%s needs --%s %s", verb->name, option->name, value);
    }
    return true;
}

static cli_list output_paths(cli_row row, void *settings)
{
    if (row.option->type != CLI_OUTPUT)
        return (cli_list){ NULL, 0 };
    if (row.option->repeats)
        return *(cli_list *)cli_field(row, settings);
    const char **path = cli_field(row, settings);
    return (cli_list){ path, *path != NULL };
}

static size_t times_written(const cli_verb *verb, void *settings, const char *path)
{
    size_t times = 0;
    FOR_EACH_ROW (row, verb) {
        cli_list paths = output_paths(row, settings);
        bool is_folder = row.option->value_name && strcmp(row.option->value_name, "DIR") == 0;
        for (size_t i = 0; !is_folder && i < paths.count; i++)
            times += strcmp(paths.items[i], path) == 0;
    }
    return times;
}

static bool check_outputs(const cli_verb *verb, void *settings, qs_error *err)
{
    FOR_EACH_ROW (row, verb) {
        cli_list paths = output_paths(row, settings);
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
    bool options_ended = false;
    for (int i = 1; i < line->count; i++) {
        const char *word = line->words[i];
        if (i == line->verb_index)
            continue;
        if (options_ended || !is_option(word))
            operands[args->operand_count++] = word;
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (!read_option(line, &i, settings, args, err))
            return false;
    }
    return check_operands(line->verb, args, err) && check_required(line->verb, args, err) &&
           check_outputs(line->verb, settings, err);
}

void cli_release(const cli_verb *verb, void *settings, cli_args *args)
{
    FOR_EACH_ROW (row, verb)
        if (row.option->repeats && row.option->type != CLI_CUSTOM)
            free(((cli_list *)cli_field(row, settings))->items);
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
