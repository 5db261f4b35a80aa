#include "common/escape.h"
#include "common/json.h"
#include "qskin/vulkan.h"
#include "qskinbench/measure/job.h"
#include "qskinbench/verbs/verbs.h"

typedef struct settings {
    int api;
    bool json, require_hardware;
} settings;

static void print_text(void *user, const qs_gl_device *found)
{
    (void)user;
    printf("%u  ", found->index);
    if (*found->failure)
        fputs("cannot be used: ", stdout);
    escape_terminal(stdout, *found->failure ? found->failure : found->renderer);
    fputs(*found->failure ? "" : found->software ? ", a software renderer" : ", hardware", stdout);
    if (found->api == QS_GL_VULKAN)
        fputs("\n   Vulkan", stdout);
    else
        printf("\n   EGL %s platform", found->platform);
    const char *const details[] = { found->file, found->vendor, found->version };
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        fputs(*details[i] ? "; " : "", stdout);
        escape_terminal(stdout, details[i]);
    }
    putchar('\n');
}

static void add_json(void *list, const qs_gl_device *found)
{
    cJSON *entry = json_object(list, NULL);
    json_number(entry, "index", found->index);
    json_bool(entry, "usable", !*found->failure);
    json_bool(entry, "software_renderer", found->software);
    json_text(entry, "api", api_name(found->api));
    json_text(entry, "platform", found->platform);
    json_text(entry, "file", found->file);
    json_text(entry, "renderer", found->renderer);
    json_text(entry, "vendor", found->vendor);
    json_text(entry, "driver", found->version);
    json_text(entry, "failure", found->failure);
}

static int list_devices(void *fields, const cli_args *args)
{
    const settings *s = fields;
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.api = cli_given(args, "api") ? api_named(api_names[s->api]) : QS_GL_ANY;
    qs_error err;
    cJSON *root = s->json ? cJSON_CreateObject() : NULL;
    void (*show)(void *, const qs_gl_device *) = s->json ? add_json : print_text;
    cJSON *list = json_list(root, "devices");
    bool usable =
        opts.api == QS_GL_VULKAN ? qs_vk_list_devices(show, list, &err) : qs_gl_list_devices(&opts, show, list, &err);
    if (s->json && !json_write(stdout, root, &err))
        return report_error(&err);
    fflush(stdout);
    if (usable && s->require_hardware) {
        opts.flags = QS_GL_REQUIRE_HARDWARE;
        device d = { 0 };
        usable = device_open(&d, NULL, &opts, &err);
        device_close(&d);
    }
    return usable ? EXIT_DONE : report_error(&err);
}

static const cli_option options[] = {
    { "api", CLI_CHOICE, offsetof(settings, api), NULL, API_HELP, .choices = api_names },
    { "require-hardware", CLI_FLAG, offsetof(settings, require_hardware), .help = "exit 3 unless a GPU works" },
    { "json", CLI_FLAG, offsetof(settings, json), .help = "print JSON" },
    { 0 },
};

const cli_verb devices_verb = {
    .name = "devices",
    .summary = "show each device of an API, or why it cannot be used",
    .uses = { CLI_OWN("Options", options) },
    .examples = { { "qskinbench devices --require-hardware", "check a runner's set-up" } },
    .settings_size = sizeof(settings),
    .run = list_devices,
};
