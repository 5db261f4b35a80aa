/* Verdicts on the frozen samples, against their source and against altered ones. */
#include "qsk/packing.h"
#include "runtime/base/error.h"

/* Frees the source. */
static qs_pack_verdict judge(const char *path, qs_model *source, const qs_pack_opts *opts)
{
    qs_pack_file *file = must_open((qs_source){ .path = path });
    qs_pack_verdict verdict = QS_PACK_VERDICT_DEFAULTS;
    assert_true(qs_pack_verify(file, source, opts, &verdict, NULL));
    qs_pack_close(file);
    qs_model_free(source);
    return verdict;
}

static void the_samples_pass_with_the_error_that_they_store(void **state)
{
    (void)state;
    /* The samples' writer skinned from each joint's offsets, and verifying skins from the bind pose, which rounds a
     * double differently. Both results are the same on every machine, so both are pinned to the bit. */
    static const struct {
        const char *path;
        double stored, measured;
    } samples[] = { { SAMPLES "default.qsk", 0x1.8d571afd5e9f6p-14, 0x1.8d571afd5f678p-14 },
                    { SAMPLES "plain.qsk", 0x1.8d571afd5e9f6p-14, 0x1.8d571afd5f678p-14 },
                    { SAMPLES "exact.qsk", 0, 0 },
                    { SAMPLES "bind4.qsk", 0x1.57775d5995f9dp-5, 0x1.57775d5995f9cp-5 } };
    for (size_t i = 0; i < QS_COUNT(samples); i++) {
        qs_pack_file *file = must_open((qs_source){ .path = samples[i].path });
        const qs_pack_info *info = qs_pack_describe(file);
        qs_pack_verdict verdict = judge(samples[i].path, load_sprout(NULL, NULL), NULL);
        assert_true(verdict.passed);
        assert_true(verdict.allowed == info->tolerance + info->form_error);
        assert_true(info->worst.error == samples[i].stored);
        assert_true(verdict.worst.error == samples[i].measured);
        verdict.worst.error = samples[i].stored;
        assert_memory_equal(&verdict.worst, &info->worst, sizeof info->worst);
        qs_pack_close(file);
    }
}

static void a_new_file_stores_the_error_that_verifying_finds(void **state)
{
    (void)state;
    qs_model *source = load_sprout(NULL, NULL);
    static const uint16_t forms[] = { QS_VERTEX_EXACT, QS_VERTEX_BIND4 };
    for (size_t i = 0; i < QS_COUNT(forms); i++) {
        qs_pack_opts opts = with_tolerance(1e-4);
        opts.vertex_form = forms[i];
        qs_vector bytes = must_pack(source, opts);
        qs_pack_file *file = must_open(vector_source(&bytes));
        qs_pack_verdict verdict = QS_PACK_VERDICT_DEFAULTS;
        assert_true(qs_pack_verify(file, source, NULL, &verdict, NULL));
        assert_true(verdict.worst.error > 0);
        assert_memory_equal(&verdict.worst, &qs_pack_describe(file)->worst, sizeof verdict.worst);
        qs_pack_close(file);
        qs_vector_release(&bytes);
    }
    qs_model_free(source);
}

static void a_moved_key_is_found(void **state)
{
    (void)state;
    qs_model *moved = load_sprout_variant("frame 7 {\n\t0.350000", "frame 7 {\n\t0.36");
    double expected = 0.01 / qs_model_describe(moved)->diagonal;
    qs_pack_verdict verdict = judge(SAMPLES "default.qsk", moved, NULL);
    assert_false(verdict.passed);
    assert_true(verdict.worst.clip == 0 && verdict.worst.frame == 7);
    assert_near(verdict.worst.error, expected, 1e-4);
}

static void a_moved_vertex_is_found(void **state)
{
    (void)state;
    qs_pack_verdict verdict = judge(SAMPLES "default.qsk", load_sprout_variant(" 0.601400 ", " 0.6 "), NULL);
    assert_false(verdict.passed);
    assert_true(verdict.worst.mesh == 2 && verdict.worst.vertex == 2 && verdict.worst.joint == -1);
}

static void the_form_error_does_not_excuse_joints(void **state)
{
    (void)state;
    qs_pack_verdict verdict =
        judge(SAMPLES "bind4.qsk", load_sprout_variant("frame 7 {\n\t0.350000", "frame 7 {\n\t0.36"), NULL);
    assert_false(verdict.passed);
    assert_true(verdict.worst.joint >= 0 && verdict.allowed == 1e-4);
}

static void another_tolerance_can_be_asked_for(void **state)
{
    (void)state;
    qs_pack_opts opts = with_tolerance(1e-5);
    assert_false(judge(SAMPLES "default.qsk", load_sprout(NULL, NULL), &opts).passed);
    assert_true(judge(SAMPLES "exact.qsk", load_sprout(NULL, NULL), &opts).passed);
}

static void differences_of_structure_are_named(void **state)
{
    (void)state;
    static const char *const changes[][3] = {
        { "\"stalk 2\"", "\"stem\"", "joint 2 is \"stalk 2\"" },
        { "sprout/bud.png", "flower.png", "mesh 2 has another name, material" },
        { "numtris 4\n\ttri 0 0 2 1", "numtris 5 tri 0 0 1 2 tri 0 0 2 1", "4 triangles in the file" },
        { "tri 0 0 2 1", "tri 0 0 1 2", "triangle 0 of mesh 2" },
        { "-0.250000 1.500000", "-0.2502 1.5", "texture coordinates of vertex 0 of mesh 2" },
        { "frameRate 10", "frameRate 12", "\"drop\" has another frame rate" },
    };
    for (size_t i = 0; i < QS_COUNT(changes); i++) {
        qs_pack_verdict verdict = judge(SAMPLES "default.qsk", load_sprout_variant(changes[i][0], changes[i][1]), NULL);
        assert_false(verdict.passed);
        assert_contains(verdict.difference, changes[i][2]);
    }
    qs_source sources[] = { { .path = SAMPLES "sprout.md5mesh" }, { .path = SAMPLES "drop.md5anim", .name = "fall" } };
    assert_contains(judge(SAMPLES "default.qsk", must_load(sources, 2), NULL).difference, "no clip named \"fall\"");
    sources[1].name = "sway";
    assert_contains(judge(SAMPLES "default.qsk", must_load(sources, 2), NULL).difference, "40 frames in the file");
    assert_contains(judge(SAMPLES "scaled.qsk", must_load(sources, 1), NULL).difference, "2 joints");
}

static void packing_a_qsk_again_keeps_its_normals(void **state)
{
    (void)state;
    qs_model *source = must_load(&(qs_source){ .path = SAMPLES "scaled.qsk" }, 1);
    qs_vector bytes = must_pack(source, with_tolerance(1e-4));
    qs_source packed = vector_source(&bytes);
    qs_model *again = must_load(&packed, 1);
    assert_near(qs_model_mesh(again, 0)->normals[0].x, 0.6, 1.0 / 1024);
    assert_near(qs_model_mesh(again, 0)->normals[2].z, 0.6, 1.0 / 1024);
    qs_model_free(again);
    qs_vector_release(&bytes);
    qs_model_free(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_samples_pass_with_the_error_that_they_store),
        cmocka_unit_test(a_new_file_stores_the_error_that_verifying_finds),
        cmocka_unit_test(a_moved_key_is_found),
        cmocka_unit_test(a_moved_vertex_is_found),
        cmocka_unit_test(the_form_error_does_not_excuse_joints),
        cmocka_unit_test(another_tolerance_can_be_asked_for),
        cmocka_unit_test(differences_of_structure_are_named),
        cmocka_unit_test(packing_a_qsk_again_keeps_its_normals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
