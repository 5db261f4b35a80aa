/* The option tables as a bash completion function. Where it offers nothing, bash offers file names. */
#include "common/cli/tables.h"

static void write_verbs(FILE *out, const cli_tool *tool, const char *separator)
{
    for (const cli_verb *const *verb = tool->verbs; *verb; verb++)
        fprintf(out, "%s%s", verb == tool->verbs ? "" : separator, (*verb)->name);
}

static void write_values(FILE *out, const cli_verb *verb)
{
    FOR_EACH_OPTION (ref, verb) {
        const cli_option *option = ref.option;
        if (option->type == CLI_FLAG || option->type == CLI_LIMIT)
            continue;
        fprintf(out, "    %s:--%s", verb->name, option->name);
        if (option->letter)
            fprintf(out, " | %s:-%c", verb->name, option->letter);
        fputs(") words='", out);
        for (size_t i = 0; option->choices && option->choices[i]; i++)
            fprintf(out, "%s ", option->choices[i]);
        fputs("' ;;\n", out);
    }
    if (!cli_has_limits(verb))
        return;
    fprintf(out, "    %s:--limit) compopt -o nospace 2>/dev/null; words='", verb->name);
    FOR_EACH_OPTION (ref, verb)
        if (ref.option->type == CLI_LIMIT)
            fprintf(out, "%s= ", ref.option->name);
    fputs("' ;;\n", out);
}

static void write_names(FILE *out, const cli_verb *verb)
{
    fprintf(out, "    %s:*) [[ $current == -* ]] && words='", verb->name);
    FOR_EACH_OPTION (ref, verb)
        if (ref.option->type != CLI_LIMIT)
            fprintf(out, "--%s ", ref.option->name);
    fprintf(out, "%s--help --version' ;;\n", cli_has_limits(verb) ? "--limit " : "");
}

void cli_write_completion(FILE *out, const cli_tool *tool)
{
    fprintf(out,
            "_%s() {\n"
            "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} verb='' words='' word\n"
            "    if [[ $current == = ]]; then current=''; fi\n"
            "    if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi\n"
            "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
            "        case $word in ",
            tool->name);
    write_verbs(out, tool, " | ");
    fprintf(out, ") verb=$word && break ;; esac\n    done\n    case ${verb:-%s}:$previous in\n", tool->verbs[0]->name);
    for (const cli_verb *const *verb = tool->verbs; *verb; verb++) {
        write_values(out, *verb);
        write_names(out, *verb);
    }
    fputs("    esac\n    if [[ $COMP_CWORD == 1 && $current != -* ]]; then words='", out);
    write_verbs(out, tool, " ");
    fprintf(out,
            "'; fi\n"
            "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
            "}\n"
            "complete -o default -F _%s %s\n",
            tool->name, tool->name);
}
