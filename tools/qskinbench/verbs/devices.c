#include "common/escape.h"
#include "qskin/gl.h"
#include "qskinbench/verbs/verbs.h"

const char *const api_names[] = { "gl", "gles", NULL };

typedef struct settings {
    int api;
    bool json, require_hardware;
    size_t printed;
} settings;

static void print_text(void *user, const qs_gl_device *device)
{
    (void)user;
    printf("%u  ", device->index);
    if (*device->failure)
        fputs("cannot be used: ", stdout);
    escape_terminal(stdout, *device->failure ? device->failure : device->renderer);
    fputs(*device->failure ? "" : device->software ? ", a software renderer" : ", hardware", stdout);
    printf("\n   EGL %s platform", device->platform);
    const char *const details[] = { device->file, device->vendor, device->version };
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        fputs(*details[i] ? "; " : "", stdout);
        escape_terminal(stdout, details[i]);
    }
    putchar('\n');
}

static void print_json(void *user, const qs_gl_device *device)
{
    const char *const fields[][2] = { { "platform", device->platform }, { "file", device->file },
                                      { "renderer", device->renderer }, { "vendor", device->vendor },
                                      { "driver", device->version },    { "failure", device->failure } };
    printf("%s\n  {\"index\": %u, \"usable\": %s, \"software_renderer\": %s", ((settings *)user)->printed++ ? "," : "",
           device->index, *device->failure ? "false" : "true", device->software ? "true" : "false");
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        printf(", \"%s\": ", fields[i][0]);
        escape_json(stdout, fields[i][1]);
    }
    putchar('}');
}

static int list_devices(void *fields, const cli_args *args)
{
    (void)args;
    settings *s = fields;
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.api = s->api;
    qs_error err;
    fputs(s->json ? "{\"devices\": [" : "", stdout);
    bool usable = qs_gl_list_devices(&opts, s->json ? print_json : print_text, s, &err);
    fputs(s->json ? "\n]}\n" : "", stdout);
    fflush(stdout);
    if (usable && s->require_hardware) {
        opts.flags = QS_GL_REQUIRE_HARDWARE;
        qs_gl *gl = qs_gl_create(&opts, &err);
        usable = gl != NULL;
        qs_gl_free(gl);
    }
    return usable ? EXIT_DONE : report_error(&err);
}

static const cli_option options[] = {
    { "api", CLI_CHOICE, offsetof(settings, api), NULL, "OpenGL or OpenGL ES", "gl", .choices = api_names },
    { "require-hardware", CLI_FLAG, offsetof(settings, require_hardware), .help = "exit 3 unless a GPU works" },
    { "json", CLI_FLAG, offsetof(settings, json), .help = "print JSON" },
    { 0 },
};

static const cli_group group = { .title = "Options", .options = options };

const cli_verb devices_verb = {
    .name = "devices",
    .summary = "show each EGL device, or why it cannot be used",
    .uses = (const cli_use[]){ { &group, 0 }, { 0 } },
    .examples = (const cli_example[]){ { "qskinbench devices --require-hardware", "check a runner's set-up" }, { 0 } },
    .settings_size = sizeof(settings),
    .run = list_devices,
};
