#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpu/gl/context.h"
#include "qskin/gl_technique.h"

typedef struct listing {
    uint32_t usable, last_index;
    char renderer[256];
} listing;

static void note_device(void *user, const qs_gl_device *device)
{
    listing *seen = user;
    if (*device->failure)
        return;
    seen->usable++;
    seen->last_index = device->index;
    snprintf(seen->renderer, sizeof seen->renderer, "%s", device->renderer);
}

static void a_listed_device_opens_by_index_and_by_name(void **state)
{
    (void)state;
    listing seen = { 0 };
    assert_true(qs_gl_list_devices(NULL, note_device, &seen, NULL));
    assert_true(seen.usable > 0);
    char index[16];
    snprintf(index, sizeof index, "%u", seen.last_index);
    const char *const names[] = { index, seen.renderer };
    for (size_t i = 0; i < 2; i++) {
        qs_gl_opts opts = QS_GL_DEFAULTS;
        opts.device = names[i];
        qs_gl *gl = qs_gl_create(&opts, NULL);
        assert_non_null(gl);
        assert_string_equal(qs_gl_describe(gl)->renderer, seen.renderer);
        assert_true(qs_gl_describe(gl)->gl_version >= 33);
        qs_gl_free(gl);
    }
}

static void refusals_say_what_each_device_answered(void **state)
{
    (void)state;
    qs_gl_opts opts = QS_GL_DEFAULTS;
    qs_error err;
    opts.device = "no such card";
    assert_null(qs_gl_create(&opts, &err));
    assert_int_equal(err.code, QS_ERR_DEVICE);
    assert_contains(err.message, "matches \"no such card\": device 0: ");

    opts.device = NULL;
    opts.flags = QS_GL_REQUIRE_HARDWARE;
    qs_gl *gl = qs_gl_create(&opts, &err);
    if (gl)
        assert_false(qs_gl_describe(gl)->software);
    else
        assert_contains(err.message, "a software renderer");
    qs_gl_free(gl);

    opts.api = 7;
    assert_null(qs_gl_create(&opts, &err));
    assert_int_equal(err.code, QS_ERR_ARGUMENT);
}

/* Mesa reads its override once for each display, so this needs a process that has started none. */
static int open_with_old_desktop_gl(void)
{
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    setenv("MESA_GL_VERSION_OVERRIDE", "3.1", 1);
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.device = "llvmpipe";
    bool refused = !qs_gl_create(&opts, NULL);
    opts.api = QS_GL_ANY;
    qs_gl *gl = qs_gl_create(&opts, NULL);
    return !(refused && gl && qs_gl_describe(gl)->api == QS_GL_ES);
}

static void es_stands_in_only_when_allowed_and_needed(void **state)
{
    (void)state;
    int status = -1;
    pid_t child = fork();
    if (child == 0)
        _exit(open_with_old_desktop_gl());
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);

    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.api = QS_GL_ANY;
    qs_gl *gl = qs_gl_create(&opts, NULL);
    assert_int_equal(qs_gl_describe(gl)->api, QS_GL_OPENGL);
    qs_gl_free(gl);
}

static void two_contexts_take_turns(void **state)
{
    (void)state;
    qs_gl_opts es = QS_GL_DEFAULTS;
    es.api = QS_GL_ES;
    qs_gl *first = qs_gl_create(NULL, NULL), *second = qs_gl_create(&es, NULL);
    assert_contains((const char *)glGetString(GL_VERSION), "OpenGL ES");
    assert_true(qs_gl_make_current(first, NULL));
    qs_gl_free(second);
    assert_null(strstr((const char *)glGetString(GL_VERSION), "OpenGL ES"));
    qs_gl_free(first);
}

static void an_error_is_reported_once(void **state)
{
    (void)state;
    qs_gl *gl = qs_gl_create(NULL, NULL);
    qs_error err;
    glEnable(0);
    assert_false(qs_gl_check("testing", &err));
    assert_string_equal(err.message, "GL error 0x0500 while testing");
    assert_true(qs_gl_check("testing", &err));
    qs_gl_free(gl);
}

static GLenum GLAPIENTRY report_a_reset(void)
{
    return GL_INNOCENT_CONTEXT_RESET;
}

static void a_reset_that_raises_no_error_is_a_lost_context(void **state)
{
    (void)state;
    qs_gl *gl = qs_gl_create(NULL, NULL);
    bool can_tell = epoxy_has_gl_extension("GL_KHR_robustness");
    PFNGLGETGRAPHICSRESETSTATUSPROC real = epoxy_glGetGraphicsResetStatus;
    epoxy_glGetGraphicsResetStatus = report_a_reset;
    qs_error err;
    bool passed = qs_gl_check("testing", &err);
    epoxy_glGetGraphicsResetStatus = real;
    qs_gl_free(gl);
    if (!can_tell)
        skip();
    assert_false(passed);
    assert_string_equal(err.message, "the GL context was lost while testing");
}

static void expect_refusal(qs_gl *gl, qs_gl_program program, int32_t code, const char *words)
{
    qs_error err;
    program.size = sizeof program;
    assert_int_equal(qs_gl_link(gl, &program, &err), 0);
    assert_int_equal(err.code, code);
    assert_contains(err.message, words);
}

static void bad_programs_are_refused_with_the_cause(void **state)
{
    (void)state;
    qs_gl *gl = qs_gl_create(NULL, NULL);
    const qs_gl_technique *quat = qs_gl_find_technique("quat");
    const char *vertex = qs_gl_shader("capture.vert");
    expect_refusal(gl, (qs_gl_program){ .vertex = "void main() { oops; }" }, QS_ERR_DEVICE, "oops");
    expect_refusal(gl, (qs_gl_program){ .vertex = "void f(); void main() { f(); }" }, QS_ERR_DEVICE, "does not link");
    expect_refusal(gl, (qs_gl_program){ .fragment = "void main() {}" }, QS_ERR_ARGUMENT, "no source");
    expect_refusal(gl, (qs_gl_program){ .weights = 5, .vertex = vertex }, QS_ERR_ARGUMENT, "at most 4");
    expect_refusal(gl, (qs_gl_program){ .technique = quat, .storage = "attic", .vertex = vertex }, QS_ERR_ARGUMENT,
                   "attic");
    expect_refusal(gl, (qs_gl_program){ .joints = 1 << 30, .technique = quat, .storage = "uniform", .vertex = vertex },
                   QS_ERR_UNSUPPORTED, "do not fit");
    assert_null(qs_gl_palettes_create(gl, NULL, 1, NULL));
    assert_null(qs_gl_shader("absent.glsl"));
    assert_null(qs_gl_find_technique("absent"));
    qs_gl_free(gl);
}

static bool append(void *user, const void *data, size_t size)
{
    return user && fwrite(data, 1, size, user) == size;
}

static void text_needs_no_context(void **state)
{
    (void)state;
    qs_gl_program program = QS_GL_PROGRAM_DEFAULTS;
    program.technique = qs_gl_find_technique("mat3x4");
    program.storage = "ssbo";
    program.vertex = "void main() {}";
    char text[8192] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    assert_true(qs_gl_program_text(&program, QS_GL_ES, QS_GL_VERTEX_STAGE, (qs_sink){ append, out }, NULL));
    fclose(out);
    assert_memory_equal(text, "#version 310 es\n", 16);
    assert_contains(text, "#define QS_ROWS 3\n");
    assert_contains(text, qs_gl_shader("mat3x4.glsl"));
    qs_error err;
    assert_false(qs_gl_program_text(&program, QS_GL_ES, QS_GL_VERTEX_STAGE, (qs_sink){ append, NULL }, &err));
    assert_int_equal(err.code, QS_ERR_WRITE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(es_stands_in_only_when_allowed_and_needed), /* first, for its fork */
        cmocka_unit_test(a_listed_device_opens_by_index_and_by_name),
        cmocka_unit_test(refusals_say_what_each_device_answered),
        cmocka_unit_test(two_contexts_take_turns),
        cmocka_unit_test(an_error_is_reported_once),
        cmocka_unit_test(a_reset_that_raises_no_error_is_a_lost_context),
        cmocka_unit_test(bad_programs_are_refused_with_the_cause),
        cmocka_unit_test(text_needs_no_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
