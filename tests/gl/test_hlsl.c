/* The shader files, compiled as HLSL by glslangValidator and run on Vulkan over the runtime's own buffers. */
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qskin/qskin.h"
#include "qskin/vulkan.h"

enum { ROOM = 1 << 20 }; /* bytes of each buffer */
enum { PALETTE, WORDS, RESULTS, BUFFER_COUNT };

typedef struct skinned {
    struct {
        qs_vec3 v;
        float w;
    } position, normal, tangent;
} skinned;

typedef struct fixture {
    qs_vk *vk;
    qs_vk_resource *buffers[QS_VK_BINDING_COUNT];
    char folder[32];
} fixture;

static const char HLSL[] = "#include \"prelude.hlsl\"\n"
                           "StructuredBuffer<ROW> palette : register(t0);\n"
                           "StructuredBuffer<uint> words : register(t1);\n"
                           "RWStructuredBuffer<float4> results : register(u2);\n"
                           "#include \"skin_buffers.glsl\"\n"
                           "[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { skin_vertex(id.x); }\n";
static const char GLSL[] = "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
                           "layout(binding = 0) readonly buffer a { ROW palette[]; };\n"
                           "layout(binding = 1) readonly buffer b { uint words[]; };\n"
                           "layout(binding = 2) buffer c { vec4 results[]; };\n"
                           "#include \"skin_buffers.glsl\"\n"
                           "void main() { skin_vertex(int(gl_GlobalInvocationID.x)); }\n";

/* Appends to the words, and tells the compiler where that starts. Returns the place. */
static void *add_words(FILE *command, const char *name, uint32_t **end, const uint32_t *words, size_t bytes)
{
    uint32_t *start = *end;
    fprintf(command, " -D%s_START=%d", name, (int)(start - words));
    *end += bytes / sizeof *words;
    assert_true((size_t)(*end - words) < ROOM / sizeof *words);
    return start;
}

static void fill_words(const fixture *f, const qs_instance *instance, const qs_mesh *mesh, bool exact, FILE *command)
{
    const qs_model *model = qs_instance_model(instance);
    qs_buffers_job job = QS_BUFFERS_DEFAULTS;
    job.flags = QS_BUFFERS_TANGENTS | QS_BUFFERS_MORPHS | QS_BUFFERS_WIDE_JOINTS | (exact ? QS_BUFFERS_EXACT : 0);
    qs_buffer_layout layout;
    assert_true(qs_mesh_buffers(model, mesh, &job, &layout, NULL));
    uint32_t *words = qs_vk_map(f->buffers[WORDS], NULL), *end = words;
    job.vertices = add_words(command, "VERTICES", &end, words, job.vertex_capacity = layout.vertex_bytes);
    job.deltas = add_words(command, "DELTAS", &end, words, job.delta_capacity = layout.delta_bytes);
    assert_true(qs_mesh_buffers(model, mesh, &job, NULL, NULL));
    size_t count = mesh->weight_count, morph_bytes = qs_model_describe(model)->morph_count * sizeof(float);
    qs_morph_job morphed = QS_MORPH_DEFAULTS; /* the exact form takes its positions from the weights */
    while (qs_model_mesh(model, morphed.mesh) != mesh)
        morphed.mesh++;
    morphed.morphs = qs_instance_morphs(instance);
    morphed.weights = add_words(command, "WEIGHTS", &end, words, count * sizeof(qs_weight));
    assert_true(qs_apply_morphs(model, &morphed, NULL));
    memcpy(add_words(command, "JOINTS", &end, words, count * 4), mesh->weight_joints, count * 4);
    memcpy(add_words(command, "MORPHS", &end, words, morph_bytes), morphed.morphs, morph_bytes);
    const qs_attribute *a = layout.attributes;
    fprintf(command, " -DSTRIDE=%u -DNORMAL=%u -DJOINTS=%u -DWEIGHTS=%u -DTANGENT=%u -DMORPHS=%u -DQS_EXACT_FORM=%d",
            layout.stride / 4, a[QS_ATTRIBUTE_NORMAL].offset / 4, a[QS_ATTRIBUTE_JOINTS].offset / 4,
            a[QS_ATTRIBUTE_WEIGHTS].offset / 4, a[QS_ATTRIBUTE_TANGENT].offset / 4, a[QS_ATTRIBUTE_MORPHS].offset / 4,
            exact);
}

static void write_file(const fixture *f, const char *name, const char *start, const char *text)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", f->folder, name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(start, file);
    fputs(text, file);
    fclose(file);
}

/* Returns the first mesh's skinned vertices, which last until the next call. */
static const skinned *run(const fixture *f, const qs_instance *instance, const char *source, const char *file,
                          bool exact)
{
    const qs_technique *technique = qs_find_technique(strcmp(file, "stretch") == 0 ? "mat3x4" : file);
    const qs_mesh *mesh = qs_model_mesh(qs_instance_model(instance), 0);
    char command[1024], text[64];
    snprintf(text, sizeof text, "%s.glsl\"\n", file);
    write_file(f, "technique.glsl", "#include \"", text);
    write_file(f, "main", "", source);
    FILE *out = fmemopen(command, sizeof command, "w");
    fprintf(out,
            "glslangValidator --quiet -V %s -S comp -Ishaders -Itests/gl -I%s -o %s/spv %s/main -DROW=%s -DROWS=%u",
            source == HLSL ? "-D -e main" : "", f->folder, f->folder, f->folder,
            technique->flags & QS_TECHNIQUE_INTEGER ? "uvec4" : "vec4", technique->joint_bytes / 16);
    fill_words(f, instance, mesh, exact, out);
    fclose(out);
    assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c): the text is this test's own */
    assert_true(qs_instance_write_palette(instance, technique, QS_PALETTE_MIRRORS, qs_vk_map(f->buffers[PALETTE], NULL),
                                          ROOM, NULL));

    size_t size;
    snprintf(text, sizeof text, "%s/spv", f->folder);
    void *code = read_whole_file(text, &size);
    qs_vk_pipeline *pipeline = qs_vk_pipeline_create(
        f->vk, &(qs_vk_pipeline_opts){ sizeof(qs_vk_pipeline_opts), .compute = { code, size / 4 } }, NULL);
    qs_vk_bindings *bindings = qs_vk_bindings_create(f->vk, f->buffers, 16, NULL);
    skinned *results = memset(qs_vk_map(f->buffers[RESULTS], NULL), 0, ROOM);
    assert_true(pipeline && bindings && qs_vk_begin(f->vk, NULL));
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        qs_vk_send(f->buffers[i]);
    qs_vk_use(pipeline);
    qs_vk_bind(bindings, 0);
    qs_vk_dispatch(f->vk, mesh->vertex_count, 1);
    qs_vk_barrier(f->vk);
    qs_vk_fetch(f->buffers[RESULTS]);
    assert_true(qs_vk_submit(f->vk, NULL) && qs_vk_wait(f->vk, NULL, NULL));
    qs_vk_bindings_free(bindings);
    qs_vk_pipeline_free(pipeline);
    free(code);
    return results;
}

/* The kite's sail, with every morph in use, one of them on tangents too. Its joints are turned and scaled at random,
 * and the root is mirrored. */
static qs_instance *pose_kite(bool stretched)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_TANGENTS | QS_LOAD_STRETCH;
    char *file = read_whole_file("testdata/qsk/kite.gltf", NULL);
    char *text = replace_text(file, "\"POSITION\": 7,", "\"POSITION\": 7, \"TANGENT\": 7,");
    const qs_source source = text_source("testdata/qsk/kite.gltf", text);
    qs_model *model = qs_model_load(&source, 1, &opts, NULL);
    free(text);
    free(file);
    qs_instance *instance = qs_instance_create(model, NULL);
    qs_transform locals[32] = { 0 };
    qs_vec3 stretches[32];
    float morphs[] = { 0.7f, -0.4f, 0.2f, 0.5f, 0.3f, 0.6f };
    const qs_sample_job rest = { sizeof rest, QS_REST, .out = { locals, stretches, NULL } };
    const qs_model_info *info = qs_model_describe(model);
    assert_true(info->joint_count <= 32 && info->morph_count <= 6 && qs_sample(model, &rest, NULL));
    uint64_t seed = 3;
    for (uint32_t i = 0; i < info->joint_count; i++) {
        locals[i].rotation = qs_quat_slerp(locals[i].rotation, random_rotation(&seed), 0.3f);
        locals[i].scale *= (float)random_between(&seed, 0.8, 1.25);
        stretches[i] = stretched ? (qs_vec3){ 1.3f, 0.8f, 1 } : (qs_vec3){ 1, 1, 1 };
    }
    locals[0].scale *= -1;
    assert_true(qs_instance_set_pose(instance, &(qs_pose){ locals, stretches, morphs }, NULL));
    assert_true(qs_instance_mirrors(instance));
    return instance;
}

static void free_kite(qs_instance *instance)
{
    qs_model *model = (qs_model *)qs_instance_model(instance);
    qs_instance_free(instance);
    qs_model_free(model);
}

/* NULL for `want` takes the CPU's result. */
static void check(const qs_instance *instance, const skinned *got, const skinned *want, bool stretched,
                  double tolerance)
{
    const qs_model *model = qs_instance_model(instance);
    skinned *cpu = calloc(qs_instance_vertex_count(instance), sizeof *cpu);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.palette = stretched ? NULL : qs_instance_palette(instance);
    job.kernel = "scalar";
    job.positions = &cpu->position.v.x;
    job.normals = &cpu->normal.v.x;
    job.tangents = &cpu->tangent.v.x;
    job.position_stride = job.normal_stride = job.tangent_stride = sizeof *cpu;
    assert_true(qs_skin(instance, &job, NULL));
    want = want ? want : cpu;
    for (size_t i = 0; i < qs_model_mesh(model, 0)->vertex_count; i++) {
        assert_near(vec3_distance(got[i].position.v, want[i].position.v) / qs_model_describe(model)->diagonal, 0,
                    tolerance);
        assert_near(vec3_distance(got[i].normal.v, want[i].normal.v), 0, 1e-3);
        assert_near(vec3_distance(got[i].tangent.v, want[i].tangent.v), 0, 1e-3);
    }
    free(cpu);
}

static void every_linear_technique_morphs_and_skins_as_the_cpu_does(void **state)
{
    qs_instance *kite = pose_kite(false);
    const qs_technique *t;
    for (uint32_t i = 0; (t = qs_technique_at(i)); i++)
        if (!(t->flags & QS_TECHNIQUE_DUALQUAT))
            check(kite, run(*state, kite, HLSL, t->name, t->flags & QS_TECHNIQUE_EXACT), NULL, false,
                  t->decode ? 2e-4 : 2e-5);
    free_kite(kite);
}

static void stretched_joints_turn_normals_and_tangents_as_on_the_cpu(void **state)
{
    qs_instance *kite = pose_kite(true);
    check(kite, run(*state, kite, HLSL, "stretch", false), NULL, true, 2e-5);
    check(kite, run(*state, kite, HLSL, "stretch", true), NULL, true, 2e-5);
    free_kite(kite);
}

static void dual_quaternions_give_what_they_do_as_glsl(void **state)
{
    qs_instance *kite = pose_kite(false);
    skinned *as_glsl = memcpy(malloc(ROOM), run(*state, kite, GLSL, "dualquat", false), ROOM);
    assert_near(vec3_distance(as_glsl->normal.v, (qs_vec3){ 0 }), 1, 1e-3);
    check(kite, run(*state, kite, HLSL, "dualquat", false), as_glsl, false, 1e-6);
    free(as_glsl);
    free_kite(kite);
}

static int set_up(void **state)
{
    static fixture f = { .folder = "/tmp/qskin-hlsl-XXXXXX" };
    *state = &f;
    f.vk = qs_vk_create(NULL, NULL);
    for (size_t i = 0; f.vk && i < QS_VK_BINDING_COUNT; i++)
        f.buffers[i] = i > BUFFER_COUNT && i < QS_VK_OTHER_UNIFORMS
                           ? qs_vk_texture(f.vk, QS_VK_FLOAT4, 1, 1, NULL)
                           : qs_vk_buffer(f.vk, i < BUFFER_COUNT ? ROOM : 16, NULL);
    return !f.vk || !mkdtemp(f.folder);
}

static int tear_down(void **state)
{
    fixture *f = *state;
    static const char *const made[] = { "technique.glsl", "main", "spv", "" };
    for (size_t i = 0; i < sizeof made / sizeof *made; i++) {
        char path[64];
        snprintf(path, sizeof path, "%s/%s", f->folder, made[i]);
        remove(path);
    }
    for (size_t i = 0; i < QS_VK_BINDING_COUNT; i++)
        qs_vk_resource_free(f->buffers[i]);
    /* The device stays open: closing it unloads the driver, whose own globals LeakSanitizer would then call leaks. */
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_linear_technique_morphs_and_skins_as_the_cpu_does),
        cmocka_unit_test(stretched_joints_turn_normals_and_tangents_as_on_the_cpu),
        cmocka_unit_test(dual_quaternions_give_what_they_do_as_glsl),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
