/* The content of a tool's manual, whatever its format. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli/tables.h"

typedef struct phrase {
    char text[2048];
} phrase;

typedef struct manual {
    FILE *out;
    const cli_format *format;
    const cli_tool *tool;
    const cli_verb *const *verbs; /* those being described */
} manual;

static void add(phrase *to, const char *format, ...) TOOL_PRINTF(2, 3);
static void add(phrase *to, const char *format, ...)
{
    size_t used = strlen(to->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->text + used, sizeof to->text - used, format, arguments);
    va_end(arguments);
}

static void add_value_name(phrase *to, const cli_option *option)
{
    if (option->type == CLI_FLAG)
        return;
    if (option->value_name || !option->choices)
        add(to, " %s", option->value_name ? option->value_name : "VALUE");
    else
        for (size_t i = 0; option->choices[i]; i++)
            add(to, "%c%s", i ? '|' : ' ', option->choices[i]);
}

static void describe_usage(const manual *m, const cli_verb *verb)
{
    phrase line = { "" };
    add(&line, verb == m->tool->verbs[0] ? "%s [%s]" : "%s %s", m->tool->name, verb->name);
    if (verb->operands && *verb->operands)
        add(&line, " %s", verb->operands);
    bool has_optional = false;
    FOR_EACH_OPTION (ref, verb) {
        has_optional |= !ref.option->required;
        if (!ref.option->required)
            continue;
        if (ref.option->letter)
            add(&line, " -%c", ref.option->letter);
        else
            add(&line, " --%s", ref.option->name);
        add_value_name(&line, ref.option);
    }
    add(&line, "%s", has_optional ? " [OPTIONS]" : "");
    m->format->usage(m->out, line.text);
}

static void describe_option(const manual *m, const cli_option *option)
{
    phrase term = { "" }, meaning = { "" };
    if (option->letter)
        add(&term, "-%c, ", option->letter);
    add(&term, "--%s", option->name);
    add_value_name(&term, option);
    add(&meaning, "%s", option->help);
    if (option->type == CLI_CHOICE && option->value_name)
        for (size_t i = 0; option->choices[i]; i++)
            add(&meaning, "%s%s", i ? ", " : "; one of ", option->choices[i]);
    if (option->fallback)
        add(&meaning, " (default %s)", option->fallback);
    if (option->repeats)
        add(&meaning, " (may be repeated)");
    m->format->entry(m->out, term.text, meaning.text);
}

static bool uses_group(const cli_verb *verb, const cli_group *group)
{
    for (const cli_use *use = verb->uses; use->group; use++)
        if (use->group == group)
            return true;
    return false;
}

/* A group is described with the first verb that uses it. */
static bool is_first_use(const manual *m, const cli_verb *verb, const cli_group *group)
{
    const cli_verb *const *first = m->verbs;
    while (*first && !uses_group(*first, group))
        first++;
    return *first == verb;
}

static void describe_group_title(const manual *m, const cli_group *group)
{
    phrase title = { "" };
    add(&title, "%s", group->title ? group->title : "Options");
    size_t users = 0;
    for (const cli_verb *const *verb = m->verbs; m->verbs[1] && *verb; verb++)
        if (uses_group(*verb, group))
            add(&title, "%s%s", users++ ? ", " : " (", (*verb)->name);
    add(&title, "%s", users ? ")" : "");
    m->format->heading(m->out, title.text);
}

static void describe_options(const manual *m, const cli_verb *verb)
{
    const cli_use *titled = NULL;
    FOR_EACH_OPTION (ref, verb) {
        if (ref.option->type == CLI_LIMIT || !is_first_use(m, verb, ref.use->group))
            continue;
        if (titled != ref.use)
            describe_group_title(m, ref.use->group);
        titled = ref.use;
        describe_option(m, ref.option);
    }
}

static bool describe_limits(const manual *m, qs_error *err)
{
    bool titled = false;
    for (const cli_verb *const *verb = m->verbs; *verb; verb++) {
        void *defaults = cli_default_settings(*verb, err);
        if (!defaults)
            return false;
        FOR_EACH_OPTION (ref, *verb) {
            if (ref.option->type != CLI_LIMIT || !is_first_use(m, *verb, ref.use->group))
                continue;
            if (!titled)
                m->format->heading(m->out, "Limits, each changed by --limit NAME=VALUE");
            titled = true;
            phrase meaning = { "" };
            add(&meaning, "%s (default %" PRIu64 ")", ref.option->help, *(uint64_t *)cli_field(ref, defaults));
            m->format->entry(m->out, ref.option->name, meaning.text);
        }
        free(defaults);
    }
    return true;
}

static void describe_verbs(const manual *m)
{
    if (m->tool->details) {
        m->format->heading(m->out, "Description");
        m->format->paragraphs(m->out, m->tool->details);
    }
    for (const cli_verb *const *verb = m->verbs; *verb; verb++) {
        if (verb == m->verbs)
            m->format->heading(m->out, m->verbs[1] ? "Verbs" : "Verb");
        phrase meaning = { "" };
        add(&meaning, "%s", (*verb)->summary);
        if ((*verb)->details)
            add(&meaning, "\n%s", (*verb)->details);
        m->format->entry(m->out, (*verb)->name, meaning.text);
    }
}

static void describe_examples(const manual *m)
{
    bool titled = false;
    for (const cli_verb *const *verb = m->verbs; *verb; verb++)
        for (const cli_example *example = (*verb)->examples; example->command; example++) {
            if (!titled)
                m->format->heading(m->out, "Examples");
            titled = true;
            m->format->example(m->out, example);
        }
}

bool cli_describe(FILE *out, const cli_format *format, const cli_tool *tool, const cli_verb *only, qs_error *err)
{
    const cli_verb *const one[] = { only, NULL };
    const manual m = { out, format, tool, only ? one : tool->verbs };
    format->heading(out, "Usage");
    for (const cli_verb *const *verb = m.verbs; *verb; verb++)
        describe_usage(&m, *verb);
    describe_verbs(&m);
    for (const cli_verb *const *verb = m.verbs; *verb; verb++)
        describe_options(&m, *verb);
    format->heading(out, "General options");
    format->entry(out, "-h, --help", "print the help; after a verb, only that verb's");
    format->entry(out, "--version", "print the version");
    if (!describe_limits(&m, err))
        return false;
    format->heading(out, "Exit status");
    format->paragraphs(out, "0 done; 1 a comparison or verification failed; 2 bad usage or bad input; 3 the machine "
                            "cannot do it (no usable device, out of memory, cannot write).");
    describe_examples(&m);
    return true;
}
