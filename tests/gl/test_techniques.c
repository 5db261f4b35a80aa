#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/gl/mesh.h"
#include "gpu/gl/skinner.h"
#include "qskin/skin.h"

enum { JOINTS = 301 }; /* more than a line of the texture, and not a multiple of four */

static qs_transform random_transform(uint64_t *seed, double reach)
{
    qs_transform t = { random_rotation(seed), .scale = (float)random_between(seed, 0.5, 2) };
    t.translation.x = (float)random_between(seed, -reach, reach);
    t.translation.y = (float)random_between(seed, -reach, reach);
    t.translation.z = (float)random_between(seed, -reach, reach);
    return t;
}

static void encodings_agree_with_the_math_library(void **state)
{
    (void)state;
    uint64_t seed = 1;
    qs_transform palette[7];
    float mat4[7][16], mat3x4[7][12], dual[7][8], rows[12], want[8];
    for (int i = 0; i < 7; i++)
        palette[i] = random_transform(&seed, 3);
    qs_gl_find_technique("mat4")->encode(mat4, palette, 7);
    qs_gl_find_technique("mat3x4")->encode(mat3x4, palette, 7);
    qs_gl_find_technique("dualquat")->encode(dual, palette, 7);
    for (int i = 0; i < 7; i++) {
        qs_transform_to_rows(palette[i], rows);
        qs_dualquat d = qs_dualquat_from_transform(palette[i]);
        memcpy(want, &d, sizeof want);
        for (int k = 0; k < 16; k++) {
            assert_near(mat4[i][k % 4 * 4 + k / 4], k < 12 ? rows[k] : k == 15, 2e-6);
            assert_near(mat3x4[i][k % 12], rows[k % 12], 2e-6);
            assert_near(dual[i][k % 8], want[k % 8], 2e-6);
        }
    }
}

static void packing_keeps_fifteen_bits_at_any_size(void **state)
{
    (void)state;
    const qs_gl_technique *packed = qs_gl_find_technique("quat-packed");
    uint64_t seed = 2;
    for (int i = 0; i < 2000; i++) {
        double reach = pow(10, i % 13 - 6);
        qs_transform t = i ? random_transform(&seed, reach) : (qs_transform)QS_TRANSFORM_IDENTITY;
        if (i == 1)
            t.translation.x = nextafterf(2, 0); /* would round up out of range */
        if (i % 5 == 2)
            t.rotation = (qs_quat){ 0.6f, 0, -0.8f, 0 }; /* whose w has no sign to hold the scale's */
        t.scale *= i % 3 == 2 ? -1 : 1;
        float joint[4];
        packed->encode(joint, &t, 1);
        qs_transform back = packed->decode(joint);
        assert_near(quat_distance(back.rotation, t.rotation), 0, 1e-4);
        assert_near(back.scale / t.scale, 1, 2e-4);
        assert_near(vec3_distance(back.translation, t.translation), 0,
                    6e-5 * vec3_distance(t.translation, (qs_vec3){ 0 }));
    }
}

static qs_gl_skinned_vertex capture_first_vertex(void)
{
    qs_gl_skinned_vertex got;
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBufferData(GL_TRANSFORM_FEEDBACK_BUFFER, sizeof got, NULL, GL_STREAM_READ);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 0, 1);
    glEndTransformFeedback();
    memcpy(&got, glMapBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, sizeof got, GL_MAP_READ_BIT), sizeof got);
    glDeleteBuffers(1, &buffer);
    return got;
}

/* (1, 0, 0), half on a joint that doubles it, turns it a quarter about z and lifts it by 4, and half on one at rest. */
static bool run_worked_example(qs_gl *gl, const qs_gl_program *program, qs_gl_skinned_vertex *got)
{
    static qs_transform palettes[2][JOINTS];
    palettes[1][3] = (qs_transform)QS_TRANSFORM_IDENTITY;
    palettes[1][JOINTS - 1] = (qs_transform){ { 0, 0, -sqrtf(0.5f), -sqrtf(0.5f) }, { 0, 0, 4 }, 2 };
    const qs_vec3 x = { 1, 0, 0 };
    const qs_mesh source = { .vertex_count = 1,
                             .weight_count = 2,
                             .max_weights = 2,
                             .positions = &x,
                             .normals = &x,
                             .weight_starts = (uint32_t[]){ 0, 2 },
                             .weights = (qs_weight[]){ { x, 0.5f }, { x, 0.5f } },
                             .weight_joints = (uint32_t[]){ 3, JOINTS - 1 } };
    qs_error err;
    GLuint handle = qs_gl_link(gl, program, &err);
    if (!handle && err.code == QS_ERR_UNSUPPORTED)
        return false;
    qs_gl_palettes *sent = qs_gl_palettes_create(gl, program, 2, NULL);
    qs_gl_mesh mesh;
    assert_true(handle && sent && qs_gl_mesh_init(&mesh, &source, program->technique, NULL));
    qs_gl_mesh_bind(&mesh);
    qs_gl_palettes_upload(sent, palettes[0]);
    qs_gl_palettes_use(sent, handle);
    qs_gl_palettes_bind(sent, 1);
    *got = capture_first_vertex();
    assert_int_equal(qs_gl_palettes_joint_bytes(sent), program->technique->joint_bytes);
    qs_gl_mesh_release(&mesh);
    qs_gl_palettes_free(sent);
    glDeleteProgram(handle);
    assert_true(qs_gl_check("testing", NULL));
    return true;
}

static void check_worked_example(qs_gl *gl, const qs_gl_technique *technique, const char *storage)
{
    qs_gl_program program = { .size = sizeof program,
                              .joints = JOINTS,
                              .technique = technique,
                              .storage = storage,
                              .vertex = qs_gl_shader("capture.vert"),
                              .feedback = (const char *const[]){ "skinned_position", "skinned_normal", NULL } };
    qs_gl_skinned_vertex got;
    if (!run_worked_example(gl, &program, &got))
        return;

    /* Dual quaternions ignore the scale, and go half way round instead of half way across. A vertex's 16-bit weights
     * cannot hold a half. */
    bool dual = technique->flags & QS_GL_TECHNIQUE_DUALQUAT;
    double half = technique->flags & QS_GL_TECHNIQUE_EXACT ? 0.5 : 32768 / 65535.0;
    double z = half * sqrt(0.5), w = 1 - half + z, angle = 2 * atan2(z, w);
    const double position[3] = { dual ? cos(angle) : 1 - half, dual ? sin(angle) : 2 * half,
                                 dual ? 4 * z * (w + z) / (w * w + z * z) : 4 * half };
    for (int i = 0; i < 3; i++) {
        assert_near(got.position[i], position[i], technique->decode ? 2e-4 : 2e-6);
        assert_near(got.normal[i], i < 2 ? position[i] / hypot(position[0], position[1]) : 0, 2e-4);
    }
}

static void every_technique_and_storage_gives_the_worked_example(void **state)
{
    (void)state;
    qs_gl_opts opts = QS_GL_DEFAULTS;
    for (opts.api = QS_GL_OPENGL; opts.api <= QS_GL_ES; opts.api++) {
        qs_gl *gl = qs_gl_create(&opts, NULL);
        assert_non_null(gl);
        for (uint32_t t = 0; qs_gl_technique_at(t); t++)
            for (uint32_t s = 0; qs_gl_storage_at(s); s++)
                if (opts.api == QS_GL_OPENGL || s == t % 4) /* a share is enough to show that ES works */
                    check_worked_example(gl, qs_gl_technique_at(t), qs_gl_storage_at(s));
        qs_gl_free(gl);
    }
}

/* The same joints take the tangent (0, 1, 0) to (-1, 0.5, 0), and its sign passes through. */
static void check_tangent(qs_gl *gl, const qs_gl_technique *technique, const char *skinning)
{
    const qs_gl_program program = {
        .size = sizeof program,
        .joints = JOINTS,
        .technique = technique,
        .storage = "texture",
        .skinning = skinning,
        .defines = "#define QS_TANGENTS\n",
        .vertex = "out vec3 p, t; void main() { vec3 n; vec4 signed_t; qs_skinned(p, n, signed_t);"
                  "p += normalize(n); t = signed_t.w * normalize(signed_t.xyz); gl_Position = vec4(p, 1.0); }",
        .feedback = (const char *const[]){ "p", "t", NULL }
    };
    qs_gl_skinned_vertex got = { 0 };
    glVertexAttrib4f(QS_GL_TANGENT, 0, 1, 0, -1);
    assert_true(run_worked_example(gl, &program, &got));
    bool dual = technique->flags & QS_GL_TECHNIQUE_DUALQUAT;
    assert_near(got.position[1], dual ? 2 * sqrt(0.5) : 1 + sqrt(0.8), 4e-4);
    assert_near(got.normal[0], dual ? sqrt(0.5) : sqrt(0.8), 2e-4);
    assert_near(got.normal[1], dual ? -sqrt(0.5) : -sqrt(0.2), 2e-4);
    assert_near(got.normal[2], 0, 2e-4);
}

static void every_technique_skins_a_tangent_and_so_does_a_function_without_one(void **state)
{
    (void)state;
    qs_gl_opts opts = QS_GL_DEFAULTS;
    for (opts.api = QS_GL_OPENGL; opts.api <= QS_GL_ES; opts.api++) {
        qs_gl *gl = qs_gl_create(&opts, NULL);
        for (uint32_t t = 0; qs_gl_technique_at(t); t++)
            check_tangent(gl, qs_gl_technique_at(t), NULL);
        for (int exact = 0; exact < 2; exact++) {
            char *text;
            assert_true(asprintf(&text, "#undef QS_TANGENTS\n%s\n#define QS_TANGENTS\n",
                                 qs_gl_shader(exact ? "quat-exact.glsl" : "quat.glsl")) > 0);
            check_tangent(gl, qs_gl_find_technique(exact ? "quat-exact" : "quat"), text);
            free(text);
        }
        qs_gl_free(gl);
    }
}

static void check_against_cpu(qs_gl *gl, const qs_source *sources, size_t count)
{
    qs_model *model = qs_model_load(sources, count, NULL, NULL);
    assert_non_null(model);
    qs_instance *instance = qs_instance_create(model, NULL);
    assert_true(qs_instance_pose(instance, 0, 0.4, 0, NULL));
    size_t vertices = qs_instance_vertex_count(instance);
    qs_vec3 *cpu = calloc(4 * vertices, sizeof *cpu), *gpu = cpu + 2 * vertices;
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.kernel = "scalar";
    job.positions = &cpu->x;
    job.normals = &cpu[vertices].x;
    assert_true(qs_skin(instance, &job, NULL) && qs_gl_skin(gl, instance, &gpu->x, &gpu[vertices].x, NULL));
    for (size_t i = 0; i < 2 * vertices; i++)
        assert_near(vec3_distance(cpu[i], gpu[i]), 0, i < vertices ? 2e-6 * qs_model_describe(model)->diagonal : 1e-3);

    qs_error err;
    assert_null(qs_gl_skinner_create(gl, model, "absent", &err));
    qs_gl_skinner *bind_form = qs_gl_skinner_create(gl, model, "mat4", &err);
    bool planar = qs_model_describe(model)->flags & QS_MODEL_PLANAR;
    assert_int_equal(qs_gl_skinner_run(bind_form, instance, &err) == 0, planar);
    qs_gl_skinner_free(bind_form);
    free(cpu);
    qs_instance_free(instance);
    qs_model_free(model);
}

static void whole_models_skin_as_on_the_cpu(void **state)
{
    (void)state;
    qs_gl *gl = qs_gl_create(NULL, NULL);
    check_against_cpu(
        gl,
        (qs_source[]){ { .path = "testdata/creature/creature.md5mesh" }, { .path = "testdata/creature/walk.md5anim" } },
        2);
    check_against_cpu(gl, &(qs_source){ .path = "testdata/spine/angler.json" }, 1);
    qs_gl_free(gl);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodings_agree_with_the_math_library),
        cmocka_unit_test(packing_keeps_fifteen_bits_at_any_size),
        cmocka_unit_test(every_technique_and_storage_gives_the_worked_example),
        cmocka_unit_test(every_technique_skins_a_tangent_and_so_does_a_function_without_one),
        cmocka_unit_test(whole_models_skin_as_on_the_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
