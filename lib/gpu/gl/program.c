/* Puts a program's text together from its pieces, and compiles it. */
#include <stdio.h>
#include <string.h>

#include "gpu/gl/storage.h"

enum { MAX_PIECES = 16 };

/* Holds pointers to itself. */
typedef struct stage_text {
    const char *pieces[MAX_PIECES];
    size_t count;
    char defines[256];
} stage_text;

static void add(stage_text *text, const char *piece)
{
    if (piece)
        text->pieces[text->count++] = piece;
}

static const char *shader_named(const char *folder, const char *name)
{
    char path[128];
    snprintf(path, sizeof path, "%s%s.glsl", folder, name);
    return qs_gl_shader(path);
}

static void add_version(stage_text *text, int32_t api, bool compute)
{
    if (api == QS_GL_VULKAN) {
        add(text, "#version 450\n");
        return;
    }
    if (api != QS_GL_ES) {
        add(text, compute ? "#version 430 core\n" : "#version 330 core\n");
        return;
    }
    add(text, compute ? "#version 310 es\n" : "#version 300 es\n");
    add(text,
        "precision highp float;\nprecision highp int;\nprecision highp sampler2D;\nprecision highp usampler2D;\n");
}

/* Each #line makes the compiler's messages count from the start of that piece; source 1 is the technique. */
static void add_skinning(stage_text *text, const qs_gl_program *program, int32_t stage)
{
    const qs_gl_technique *technique = program->technique;
    snprintf(text->defines, sizeof text->defines,
             "\n#define QS_JOINTS %u\n#define QS_ROWS %u\n#define QS_WEIGHTS %u\n#define QS_INTEGER_PALETTE %d\n"
             "#define QS_EXACT_FORM %d\n",
             program->joints, technique->joint_bytes / 16, program->weights,
             (technique->flags & QS_GL_TECHNIQUE_INTEGER) != 0, (technique->flags & QS_GL_TECHNIQUE_EXACT) != 0);
    add(text, text->defines);
    add(text, shader_named("storage/", program->storage));
    add(text, "\n#line 1 1\n");
    add(text, program->skinning ? program->skinning : shader_named("", technique->name));
    add(text, "\n#line 1 2\n");
    add(text, qs_gl_shader("tangent.glsl"));
    if (stage == QS_GL_VERTEX_STAGE)
        add(text, qs_gl_shader("attributes.glsl"));
}

static bool compose(stage_text *text, const qs_gl_program *program, const qs_gl_storage *storage, int32_t api,
                    int32_t stage, qs_error *err)
{
    const char *mains[] = { program->vertex, program->fragment ? program->fragment : "void main() {}\n",
                            program->compute };
    if (stage < 0 || stage > QS_GL_COMPUTE_STAGE || !mains[stage])
        return qs_fail(err, QS_ERR_ARGUMENT, "the program has no source for stage %d", stage);
    text->count = 0;
    add_version(text, api, program->compute || (storage && storage->needs_compute));
    add(text, program->defines);
    if (storage && stage != QS_GL_FRAGMENT_STAGE)
        add_skinning(text, program, stage);
    add(text, "\n#line 1 0\n");
    add(text, mains[stage]);
    return true;
}

bool qs_gl_program_text(const qs_gl_program *program, int32_t api, int32_t stage, qs_sink sink, qs_error *err)
{
    qs_gl_program known;
    const qs_gl_storage *storage;
    stage_text text;
    if (!qs_gl_read_program(&known, &storage, program, err) || !compose(&text, &known, storage, api, stage, err))
        return false;
    for (size_t i = 0; i < text.count; i++)
        if (!sink.write(sink.user, text.pieces[i], strlen(text.pieces[i])))
            return qs_fail(err, QS_ERR_WRITE, "the shader's text could not be written");
    return true;
}

static bool fail_with_log(qs_error *err, const char *what, char *log)
{
    size_t length = strlen(log);
    while (length > 0 && log[length - 1] == '\n')
        log[--length] = '\0';
    for (char *end = strchr(log, '\n'); end; end = strchr(end, '\n'))
        *end = ' ';
    return qs_fail(err, QS_ERR_DEVICE, "%s: %s", what, log);
}

static bool attach(GLuint handle, const qs_gl *gl, const qs_gl_program *program, const qs_gl_storage *storage,
                   int32_t stage, qs_error *err)
{
    static const GLenum kinds[] = { GL_VERTEX_SHADER, GL_FRAGMENT_SHADER, GL_COMPUTE_SHADER };
    stage_text text;
    if (!compose(&text, program, storage, gl->device.api, stage, err))
        return false;
    GLuint shader = glCreateShader(kinds[stage]);
    glShaderSource(shader, (GLsizei)text.count, text.pieces, NULL);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    char log[900] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled)
        glAttachShader(handle, shader);
    else
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glDeleteShader(shader);
    return compiled || fail_with_log(err, "the shader does not compile", log);
}

static bool link_stages(GLuint handle, const char *const *feedback, qs_error *err)
{
    GLsizei captured = 0;
    while (feedback && feedback[captured])
        captured++;
    if (captured)
        glTransformFeedbackVaryings(handle, captured, feedback, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(handle);
    GLint linked = GL_FALSE;
    glGetProgramiv(handle, GL_LINK_STATUS, &linked);
    if (linked)
        return true;
    char log[900] = "";
    glGetProgramInfoLog(handle, sizeof log, NULL, log);
    return fail_with_log(err, "the program does not link", log);
}

/* GLSL 3.30 cannot give a sampler its unit in the source. */
static void assign_units(GLuint handle)
{
    glUniform1i(glGetUniformLocation(handle, "qs_palette_texture"), QS_GL_PALETTE_UNIT);
    glUniform1i(glGetUniformLocation(handle, "qs_weight_texture"), QS_GL_WEIGHT_UNIT);
    glUniform1i(glGetUniformLocation(handle, "qs_weight_joint_texture"), QS_GL_WEIGHT_JOINT_UNIT);
}

uint32_t qs_gl_link(qs_gl *gl, const qs_gl_program *program, qs_error *err)
{
    qs_gl_program known;
    const qs_gl_storage *storage;
    if (!qs_gl_read_program(&known, &storage, program, err) || !qs_gl_make_current(gl, err))
        return 0;
    if (known.compute && !qs_gl_has_compute(gl)) {
        qs_error_set(err, QS_ERR_UNSUPPORTED, "compute shaders need OpenGL 4.3 or OpenGL ES 3.1");
        return 0;
    }
    if (storage && !qs_gl_storage_fits(gl, storage, &known, err))
        return 0;

    GLuint handle = glCreateProgram();
    bool attached = known.compute ? attach(handle, gl, &known, storage, QS_GL_COMPUTE_STAGE, err)
                                  : attach(handle, gl, &known, storage, QS_GL_VERTEX_STAGE, err) &&
                                        attach(handle, gl, &known, storage, QS_GL_FRAGMENT_STAGE, err);
    if (!attached || !link_stages(handle, known.feedback, err)) {
        glDeleteProgram(handle);
        return 0;
    }
    glUseProgram(handle);
    assign_units(handle);
    return handle;
}
