#include <stdlib.h>

#include "common/ownership.h"
#include "qskinbench/measure/job.h"
#include "qskinbench/verbs/verbs.h"

#define MARK "// Written by qskinbench shaders. The next run replaces this file unless you delete this line.\n"

typedef struct settings {
    const char *folder;
    cli_list shaders;
    bool tangents, force;
} settings;

static bool write_stage(const settings *s, const variant *v, int32_t api, int32_t stage, qs_error *err)
{
    static const char *const extensions[] = { "vert", "frag", "comp" };
    char *path = must_format("%s/%s.%s.%u-weights.%s.%s", s->folder, v->technique.name, v->storage, v->weights,
                             api_names[api], extensions[stage]);
    output *out = open_unnamed_output(path, MARK, s->force, err);
    qs_gl_program program = variant_program(v);
    bool written = out && qs_gl_program_text(&program, api, stage, output_sink(out), err);
    if (written)
        fputs(MARK, output_stream(out));
    free(path);
    return output_close(out, written, err);
}

static bool write_variant(const settings *s, variant v, qs_error *err)
{
    for (int32_t api = 0; api_names[api]; api++)
        for (int32_t stage = QS_GL_VERTEX_STAGE; stage <= QS_GL_COMPUTE_STAGE; stage++) {
            v.compute = stage == QS_GL_COMPUTE_STAGE;
            if (!write_stage(s, &v, api, stage, err))
                return false;
        }
    return true;
}

static int write_shaders(void *fields, const cli_args *args)
{
    (void)args;
    const settings *s = fields;
    user_shaders *shaders = must_allocate(1, sizeof *shaders);
    qs_error err;
    bool written = true;
    for (size_t i = 0; written && i < s->shaders.count; i++)
        written = user_shaders_add(shaders, s->shaders.items[i], &err);
    variant v = { .joints = 60, .tangents = s->tangents, .unread_outputs = true }; /* as in the vertex stage */
    for (uint32_t i = 0; written && technique_at(shaders, i, &v.technique); i++)
        for (uint32_t j = 0; written && v.technique.base && (v.storage = qs_gl_storage_at(j)); j++)
            for (v.weights = v.technique.base->flags & QS_GL_TECHNIQUE_EXACT ? 4 : 1; written && v.weights <= 4;
                 v.weights++)
                written = write_variant(s, v, &err);
    free(shaders);
    return written ? EXIT_DONE : report_error(&err);
}

static const cli_option options[] = {
    { "output", CLI_OUTPUT, offsetof(settings, folder), "DIR", "the folder to write", .letter = 'o', .required = true },
    { "shader", CLI_TEXT, offsetof(settings, shaders), "NAME=FILE", "your own skinning function too", .repeats = true },
    { "tangents", CLI_FLAG, offsetof(settings, tangents), .help = "the shaders that skin a tangent too" },
    { "force", CLI_FLAG, offsetof(settings, force), .help = "also replace files that this verb did not write" },
    { 0 },
};

const cli_verb shaders_verb = {
    .name = "shaders",
    .summary = "write the whole text of every shader variant, for a validator or an offline compiler",
    .uses = { CLI_OWN("Options", options) },
    .examples = { { "qskinbench shaders -o glsl", "then run glslangValidator glsl/*" } },
    .settings_size = sizeof(settings),
    .run = write_shaders,
};
