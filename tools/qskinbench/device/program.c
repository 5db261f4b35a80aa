#include "qskinbench/device/program.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/results/results.h"

bool is_shared_storage(const char *storage)
{
    return strcmp(storage, "texture") == 0 || strcmp(storage, "ssbo") == 0;
}

bool sends_with_each_draw(const char *storage)
{
    return strcmp(storage, "uniform") == 0;
}

uint32_t output_floats(role r, bool tangents)
{
    return 3 + (r == ROLE_SHADOW ? 0 : tangents ? 7 : 3) + (r == ROLE_MOTION ? 3 : 0);
}

uint32_t vertex_flags(bool exact, bool tangents, bool wide_joints)
{
    return QS_BUFFERS_NO_UVS | (exact ? QS_BUFFERS_EXACT : 0) | (tangents ? QS_BUFFERS_TANGENTS : 0) |
           (wide_joints ? QS_BUFFERS_WIDE_JOINTS : 0);
}

static bool is_exact(const variant *v)
{
    return v->technique.base->flags & QS_TECHNIQUE_EXACT;
}

qs_buffer_layout variant_input(const variant *v)
{
    qs_buffer_layout input = { 0 };
    if (!v->preskinned) {
        qs_buffers_job job = QS_BUFFERS_DEFAULTS;
        job.flags = vertex_flags(is_exact(v), v->tangents, v->wide_joints);
        qs_mesh_buffers(NULL, &(qs_mesh){ 0 }, &job, &input, NULL);
        return input;
    }
    input.stride = output_floats(ROLE_COMPUTE, v->tangents) * (uint32_t)sizeof(float);
    input.attributes[QS_ATTRIBUTE_POSITION] = (qs_attribute){ 3, QS_TYPE_FLOAT32, 0 };
    input.attributes[QS_ATTRIBUTE_NORMAL] = (qs_attribute){ 3, QS_TYPE_FLOAT32, sizeof(float[3]) };
    input.attributes[QS_ATTRIBUTE_TANGENT] = (qs_attribute){ v->tangents ? 4 : 0, QS_TYPE_FLOAT32, sizeof(float[6]) };
    input.attributes[PREVIOUS_POSITION] = (qs_attribute){ v->role == ROLE_MOTION ? 3 : 0, QS_TYPE_FLOAT32, 0 };
    return input;
}

static char *defines_of(const variant *v)
{
    const qs_buffer_layout input = variant_input(v);
    const struct {
        const char *name;
        uint32_t value;
    } numbers[] = {
        { "UNSEEN", v->role == ROLE_UNSEEN },
        { "COMPUTE", v->role == ROLE_COMPUTE },
        { "SHADOW", v->role == ROLE_SHADOW },
        { "MOTION", v->role == ROLE_MOTION },
        { "PRESKINNED", v->preskinned },
        { "CAPTURE", v->capture },
        { "SHARED", is_shared_storage(v->storage) },
        { "EXACT", is_exact(v) },
        { "WIDE_JOINTS", v->wide_joints },
        { "JOINTS", v->joints },
        { "WEIGHTS", v->weights },
        { "REPEATS", v->repeats },
        { "OUTPUT_FLOATS", output_floats(v->role, v->tangents) },
    }, bytes[] = {
        { "VERTEX_WORDS", input.stride },
        { "NORMAL_WORD", input.attributes[QS_ATTRIBUTE_NORMAL].offset },
        { "JOINTS_WORD", input.attributes[QS_ATTRIBUTE_JOINTS].offset },
        { "WEIGHTS_WORD", input.attributes[QS_ATTRIBUTE_WEIGHTS].offset },
        { "TANGENT_WORD", input.attributes[QS_ATTRIBUTE_TANGENT].offset },
    };
    memory_file text;
    memory_file_open(&text);
    fputs(v->tangents ? "#define QS_TANGENTS\n" : "", text.stream);
    fputs(v->mirrors ? "#define QS_MIRRORS\n" : "", text.stream);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        fprintf(text.stream, "#define BENCH_%s %u\n", numbers[i].name, numbers[i].value);
    for (size_t i = 0; v->role == ROLE_COMPUTE && i < COUNT_OF(bytes); i++)
        fprintf(text.stream, "#define BENCH_%s %zuu\n", bytes[i].name, bytes[i].value / sizeof(uint32_t));
    fputs(qs_gl_shader("bench/constants.glsl"), text.stream);
    return memory_file_close(&text);
}

static void list_outputs(const char **outputs, const variant *v)
{
    *outputs++ = "bench_position";
    if (v->role != ROLE_SHADOW)
        *outputs++ = "bench_normal";
    if (v->role != ROLE_SHADOW && v->tangents)
        *outputs++ = "bench_tangent";
    *outputs = v->role == ROLE_MOTION ? "bench_previous" : NULL;
}

void program_source_make(program_source *source, const variant *v)
{
    bool compute = v->role == ROLE_COMPUTE, frozen = is_yardstick(v->technique.name) && !v->preskinned;
    char *main_text = must_format("%s%s", frozen ? qs_gl_shader("bench/yardstick.glsl") : "",
                                  qs_gl_shader(compute ? "bench/skin.comp" : "bench/crowd.vert"));
    *source = (program_source){ QS_GL_PROGRAM_DEFAULTS, .texts = { defines_of(v), main_text } };
    qs_gl_program *program = &source->program;
    program->joints = v->joints;
    program->weights = v->weights;
    program->technique = frozen || v->preskinned ? NULL : v->technique.base;
    program->storage = v->storage;
    program->skinning = v->technique.skinning;
    program->defines = source->texts[0];
    if (compute) {
        program->compute = main_text;
        return;
    }
    program->vertex = main_text;
    if (v->capture || v->role != ROLE_SHADOW)
        program->fragment = qs_gl_shader(v->capture ? "bench/capture.frag" : "bench/crowd.frag");
    list_outputs(source->outputs, v);
    program->feedback = source->outputs;
}

void program_source_release(program_source *source)
{
    for (size_t i = 0; i < COUNT_OF(source->texts); i++)
        free(source->texts[i]);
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
                 c->base->flags & QS_TECHNIQUE_EXACT ? "int first_weight, int weight_count"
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
