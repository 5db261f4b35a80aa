#include <stdlib.h>

#include "common/ownership.h"
#include "qskinbench/measure/job.h"
#include "qskinbench/verbs/verbs.h"

#define MARK "// Written by qskinbench shaders. The next run replaces this file unless you delete this line.\n"

enum { TYPICAL_JOINTS = 60 };

typedef struct settings {
    const char *folder;
    cli_list shaders;
    bool tangents, force;
} settings;

static bool write_stage(const settings *s, const variant *v, int32_t api, int32_t kind, qs_error *err)
{
    static const char *const extensions[] = { "vert", "frag", "comp" };
    char *path = must_format("%s/%s.%s.%u-weights.%s.%s", s->folder, v->technique.name, v->storage, v->weights,
                             api_name(api), extensions[kind]);
    output *out = open_unnamed_output(path, MARK, s->force, err);
    program_source source;
    program_source_make(&source, v);
    bool written = out && qs_gl_program_text(&source.program, api, kind, output_sink(out), err);
    program_source_release(&source);
    if (written)
        fputs(MARK, output_stream(out));
    free(path);
    return output_close(out, written, err);
}

static bool write_variant(const settings *s, variant v, qs_error *err)
{
    for (int32_t api = QS_GL_OPENGL; api <= QS_GL_ES; api++)
        for (int32_t kind = QS_GL_VERTEX_STAGE; kind <= QS_GL_COMPUTE_STAGE; kind++) {
            v.role = kind == QS_GL_COMPUTE_STAGE ? ROLE_COMPUTE : ROLE_UNSEEN;
            if (!write_stage(s, &v, api, kind, err))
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
    variant v = { .joints = TYPICAL_JOINTS, .tangents = s->tangents };
    for (uint32_t i = 0; written && technique_at(shaders, i, &v.technique); i++)
        for (uint32_t j = 0; written && !is_yardstick(v.technique.name) && (v.storage = qs_gl_storage_at(j)); j++)
            for (v.weights = v.technique.base->flags & QS_TECHNIQUE_EXACT ? MAX_WEIGHTS : 1;
                 written && v.weights <= MAX_WEIGHTS; v.weights++)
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
