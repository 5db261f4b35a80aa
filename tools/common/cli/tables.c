#include "common/cli/tables.h"

#include <stdlib.h>

static cli_option_ref first_option_from(const cli_use *use)
{
    for (; use->group; use++)
        if (use->group->options && use->group->options->name)
            return (cli_option_ref){ use, use->group->options };
    return (cli_option_ref){ NULL, NULL };
}

cli_option_ref cli_first_option(const cli_verb *verb)
{
    return first_option_from(verb->uses);
}

cli_option_ref cli_next_option(cli_option_ref ref)
{
    ref.option++;
    return ref.option->name ? ref : first_option_from(ref.use + 1);
}

void *cli_field(cli_option_ref ref, void *settings)
{
    return (char *)settings + ref.use->offset + ref.option->offset;
}

bool cli_has_limits(const cli_verb *verb)
{
    FOR_EACH_OPTION (ref, verb)
        if (ref.option->type == CLI_LIMIT)
            return true;
    return false;
}

void *cli_default_settings(const cli_verb *verb, qs_error *err)
{
    char *settings = calloc(1, verb->settings_size + 1);
    if (!settings) {
        tool_error(err, QS_ERR_MEMORY, NULL, "out of memory");
        return NULL;
    }
    for (const cli_use *use = verb->uses; use->group; use++)
        if (use->group->prepare)
            use->group->prepare(settings + use->offset);
    FOR_EACH_OPTION (ref, verb) {
        const cli_option *option = ref.option;
        if (option->fallback && !option->repeats &&
            !cli_read_value(option, option->fallback, cli_field(ref, settings), err)) {
            free(settings);
            return NULL;
        }
    }
    return settings;
}
