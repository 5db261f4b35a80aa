/* The programs that a worker has compiled. */
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/measure/scene.h"

struct cached_program {
    variant variant;
    GLuint handle;
};

qs_gl_program variant_program(const variant *v)
{
    static const char *const captured[2][4] = { { "bench_position", "bench_normal" },
                                                { "bench_position", "bench_normal", "bench_tangent" } };
    static const char *const defines[2][2] = { { NULL, "#define BENCH_UNREAD_OUTPUTS\n" },
                                               { "#define QS_TANGENTS\n",
                                                 "#define QS_TANGENTS\n#define BENCH_UNREAD_OUTPUTS\n" } };
    qs_gl_program program = QS_GL_PROGRAM_DEFAULTS;
    program.joints = v->joints;
    program.weights = v->weights;
    program.technique = v->technique.base;
    program.storage = v->storage;
    program.skinning = v->technique.skinning;
    program.defines = defines[v->tangents][v->unread_outputs];
    if (v->compute) {
        program.compute = qs_gl_shader("bench/skin.comp");
    } else {
        program.vertex = qs_gl_shader("bench/crowd.vert");
        program.fragment = qs_gl_shader("bench/crowd.frag");
        program.feedback = captured[v->tangents];
    }
    return program;
}

static bool search(const char *pattern, const char *text, size_t count, regmatch_t *groups)
{
    regex_t compiled;
    must_exist(regcomp(&compiled, pattern, REG_EXTENDED) == 0 ? &compiled : NULL);
    bool found = regexec(&compiled, text, count, groups, 0) == 0;
    regfree(&compiled);
    return found;
}

void blame_shader(const technique *c, qs_error *err)
{
    err->code = QS_ERR_INPUT;
    SET_TEXT(err->file, "%s", c->path);
    /* The compiler may meet these in our main(), so its line would mislead. */
    if (search("[`'\"](qs_skin|main)['\"(]|#version|#extension", err->message, 0, NULL)) {
        char *log = must_format("%s", err->message);
        SET_TEXT(err->message,
                 "the file must define void qs_skin(inout vec3 position, inout vec3 normal, %s), and have no #version, "
                 "#extension or main(); %s",
                 c->base->flags & QS_GL_TECHNIQUE_EXACT ? "int first_weight, int weight_count"
                                                        : "ivec4 joints, vec4 weights",
                 log);
        free(log);
        return;
    }
    /* Mesa writes "0:27(16): error", NVIDIA "0(27) : error", and most others "ERROR: 0:27:". */
    regmatch_t groups[2];
    if (search("[0-9][:(]([0-9]+)[()0-9]* ?: [a-z ]*error", err->message, 2, groups) ||
        search("ERROR: [0-9]+:([0-9]+)", err->message, 2, groups))
        err->line = (uint32_t)strtoul(err->message + groups[1].rm_so, NULL, 10);
}

static GLuint link_variant(device *d, const variant *v, qs_error *err)
{
    qs_gl_program program = variant_program(v);
    GLuint handle = qs_gl_link(d->gl, &program, err);
    if (handle || err->code != QS_ERR_DEVICE)
        return handle;

    /* Drivers word it differently, so a palette that is too large is told by a small one linking. */
    program.joints = 1;
    GLuint small = qs_gl_link(d->gl, &program, NULL);
    glDeleteProgram(small);
    if (small)
        tool_error(err, QS_ERR_UNSUPPORTED, NULL, "%u joints do not link in this storage", v->joints);
    else if (v->technique.path)
        blame_shader(&v->technique, err);
    return 0;
}

GLuint device_program(device *d, const variant *v, qs_error *err)
{
    for (size_t i = 0; i < d->program_count; i++) {
        const variant *made = &d->programs[i].variant;
        if (made->joints == v->joints && made->weights == v->weights && made->compute == v->compute &&
            made->tangents == v->tangents && made->unread_outputs == v->unread_outputs &&
            strcmp(made->storage, v->storage) == 0 && strcmp(made->technique.name, v->technique.name) == 0)
            return d->programs[i].handle;
    }
    if (d->steps)
        ++*d->steps;
    GLuint handle = link_variant(d, v, err);
    if (handle)
        *APPEND(d->programs, d->program_count) = (struct cached_program){ *v, handle };
    return handle;
}

void device_forget_programs(device *d, const char *kept)
{
    struct cached_program *all = d->programs;
    size_t count = d->program_count;
    d->programs = NULL;
    d->program_count = 0;
    FOR_ITEMS (const struct cached_program, one, all, count)
        if (kept && strcmp(one->variant.technique.name, kept) == 0)
            *APPEND(d->programs, d->program_count) = *one;
        else
            glDeleteProgram(one->handle);
    free(all);
}
