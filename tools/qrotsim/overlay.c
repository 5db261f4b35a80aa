#include "qrotsim/overlay.h"

#include <string.h>

#include "common/suggest.h"

/* No more settings than this fit in a label. */
enum { MAX_SETTINGS = LABEL_SIZE / 4 };

static const cli_option fps_option = { "fps", CLI_NUMBER, .min = 0.001, .max = 1e6 };

static bool is_setting(const cli_option *option)
{
    return option->type != CLI_LIMIT && strcmp(option->name, "drag") != 0;
}

/* Applies one NAME=VALUE. Returns the option's own copy of the name, which outlives `text`, or NULL on failure. */
static const char *apply_setting(scenario *scene, char *text, qs_error *err)
{
    const char *name = strsep(&text, "=");
    const cli_option *found = strcmp(name, fps_option.name) == 0 ? &fps_option : NULL;
    suggestion names = { .given = name };
    for (const cli_option *option = physics_group.options; option->name; option++) {
        if (!is_setting(option))
            continue;
        suggestion_offer(&names, option->name);
        found = strcmp(name, option->name) == 0 ? option : found;
    }
    suggestion_offer(&names, fps_option.name);
    if (!found)
        tool_error(err, QS_ERR_ARGUMENT, NULL, "there is no setting '%s'; %s", name, suggestion_advice(&names));
    else if (!text != (found->type == CLI_FLAG))
        tool_error(err, QS_ERR_ARGUMENT, NULL, text ? "%s takes no value" : "expected %s=VALUE", name);
    else if (cli_read_value(found, text,
                            found == &fps_option ? (void *)&scene->fps : (char *)&scene->physics + found->offset, err))
        return found->name;
    return NULL;
}

/* Reads the scenario's own label, MODEL:NAME=VALUE:NAME=VALUE. */
static bool apply_label(scenario *scene, qs_error *err)
{
    static const cli_option drag_option = { "drag", CLI_CHOICE, .choices = drag_names };
    char text[LABEL_SIZE], *rest = memcpy(text, scene->label, sizeof text);
    qs_spinner_opts *spinner = &scene->physics.spinner;
    if (!cli_read_value(&drag_option, strsep(&rest, ":"), &spinner->drag, err))
        return false;
    const char *names[MAX_SETTINGS] = { drag_option.name };
    cli_args args = { .given = { names, 1 } };
    while (rest) {
        names[args.given.count] = apply_setting(scene, strsep(&rest, ":"), err);
        if (!names[args.given.count++])
            return false;
    }
    for (size_t i = 0; i < args.given.count; i++) {
        if (!physics_uses(&scene->physics, names[i]))
            report_warning("--overlay %s: %s does nothing under %s", scene->label, names[i], drag_names[spinner->drag]);
    }
    if (!physics_settle(&scene->physics, &args, err))
        return false;
    if (spinner->body == QS_BODY_MOMENTS && (cli_given(&args, "mass") || cli_given(&args, "body-radius")))
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "a body given by --inertia has no mass or radius to change");
    return true;
}

static bool add_entry(scenario_list *list, const char *label, qs_error *err)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(label, list->items[i].label) == 0)
            return true;
    }
    if (list->count == MAX_SCENARIOS)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--overlay compares at most %d at once", MAX_SCENARIOS);
    scenario *scene = &list->items[list->count++];
    *scene = list->items[0];
    snprintf(scene->label, sizeof scene->label, "%s", label);
    return apply_label(scene, err) || tool_fail(err, err->code, NULL, "--overlay %s: %s", label, err->message);
}

/* A comma parts entries, but also the numbers of box=3,2,1, and people write one between settings as well. Copies the
 * first entry with colons between its settings and without spaces, and returns where it ends. */
static const char *copy_entry(const char *at, char label[LABEL_SIZE])
{
    size_t length = 0;
    for (; *at && length < LABEL_SIZE - 1; at++) {
        char c = *at;
        if (c == ',') {
            const char *next = at + 1 + strspn(at + 1, " ");
            bool in_number = (*next && strchr("0123456789+-.", *next)) || strncmp(next, "none", 4) == 0;
            if (!memchr(label, '=', length) || (!in_number && next[strcspn(next, ",:=")] != '='))
                break;
            c = in_number ? ',' : ':';
        }
        if (c != ' ')
            label[length++] = c;
    }
    label[length] = '\0';
    return at;
}

static bool add_entries(scenario_list *list, const char *text, qs_error *err)
{
    do {
        char label[LABEL_SIZE];
        text = copy_entry(text, label);
        if (*text && *text != ',')
            return tool_fail(err, QS_ERR_ARGUMENT, NULL, "an --overlay entry has at most %d characters",
                             LABEL_SIZE - 1);
        bool all = strcmp(label, "all") == 0;
        for (size_t i = 0; i < (all ? DRAG_COUNT : 1); i++) {
            if (!add_entry(list, all ? drag_names[i] : label, err))
                return false;
        }
    } while (*text++);
    return true;
}

/* These are not errors, so that a script may pass the same flags while it varies the model. */
static void warn_if_unused(const scenario_list *list, const char *name)
{
    bool used = !physics_users(name);
    for (size_t i = 0; i < list->count; i++)
        used |= physics_uses(&list->items[i].physics, name);
    if (!used)
        report_warning("--%s does nothing without %s", name, physics_users(name));
}

bool overlay_expand(scenario_list *list, scenario first, const cli_list *overlays, const cli_args *args, qs_error *err)
{
    snprintf(first.label, sizeof first.label, "%s%s", drag_names[first.physics.spinner.drag],
             physics_uses(&first.physics, "turntable") ? ":turntable" : "");
    list->items[0] = first;
    list->count = 1;
    for (size_t i = 0; i < overlays->count; i++) {
        if (!add_entries(list, overlays->items[i], err))
            return false;
    }
    for (size_t i = 0; i < args->given.count; i++)
        warn_if_unused(list, args->given.items[i]);
    return true;
}
