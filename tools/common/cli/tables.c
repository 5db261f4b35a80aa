#include "common/cli/tables.h"

#include <stdlib.h>

static cli_row first_row_from(const cli_use *use)
{
    for (; use->group; use++)
        if (use->group->options && use->group->options->name)
            return (cli_row){ use, use->group->options };
    return (cli_row){ NULL, NULL };
}

cli_row cli_first_row(const cli_verb *verb)
{
    return first_row_from(verb->uses);
}

cli_row cli_next_row(cli_row row)
{
    row.option++;
    return row.option->name ? row : first_row_from(row.use + 1);
}

void *cli_field(cli_row row, void *settings)
{
    return (char *)settings + row.use->offset + row.option->offset;
}

bool cli_has_limits(const cli_verb *verb)
{
    FOR_EACH_ROW (row, verb)
        if (row.option->type == CLI_LIMIT)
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
    FOR_EACH_ROW (row, verb) {
        const cli_option *option = row.option;
        if (option->fallback && !option->repeats &&
            !cli_read_value(option, option->fallback, cli_field(row, settings), err)) {
            free(settings);
            return NULL;
        }
    }
    return settings;
}
