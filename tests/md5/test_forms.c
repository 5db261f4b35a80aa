/* The forms that real MD5 files take, against poses worked out on paper. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "md5/arm.h"
#include "runtime/base/error.h"

static void the_model_is_described(void **state)
{
    (void)state;
    qs_source sources[] = { { .path = ARM_MESH }, { .path = ARM_CLIP }, { .path = ARM_CLIP, .name = "again" } };
    qs_model *model = qs_model_load(sources, 3, NULL, NULL);
    assert_non_null(model);
    const qs_model_info *info = qs_model_describe(model);
    assert_string_equal(info->format, "md5");
    assert_string_equal(info->version, "10");
    assert_near(info->diagonal, 4.1231056, 1e-6);
    assert_int_equal(qs_model_find_joint(model, "arm"), 1);
    assert_int_equal(qs_model_find_joint(model, "leg"), -1);
    assert_int_equal(qs_model_find_clip(model, "bend"), 0);
    assert_int_equal(qs_model_find_clip(model, "again"), 1);
    assert_true(!qs_model_joint(model, 2) && !qs_model_mesh(model, 1) && !qs_model_clip(model, 2) &&
                !qs_model_skin(model, 0));
    const qs_clip *clip = qs_model_clip(model, 0);
    assert_near(clip->duration, 0.5, 0);
    assert_true(clip->has_bounds);
    assert_near(vec3_distance(clip->bounds_min, (qs_vec3){ 0, -1, 1 }), 0, 0);
    assert_near(vec3_distance(clip->bounds_max, (qs_vec3){ 4, 2, 3 }), 0, 0);
    const qs_mesh *mesh = qs_model_mesh(model, 0);
    assert_string_equal(mesh->material, "skin");
    assert_int_equal(mesh->max_weights, 2);
    assert_near(mesh->uvs[5], 0.25, 0);
    assert_near(vec3_distance(mesh->normals[1], (qs_vec3){ 0, 0, 1 }), 0, 1e-6);
    assert_is_arm(model);
}

static void other_spellings_give_the_same_poses(void **state)
{
    (void)state;
    const char *const *meshes[] = {
        EDITS("MD5Version 10", "/* } */ MD5Version 10 // \"quoted", "joints {", "joints{// {\r"),
        EDITS("commandline \"\"", "commandline \"mesh \"C:\\my files\\a.mb\" -game x//y\""),
        EDITS("commandline \"\"", "", "numverts", "NUMVERTS", "( 2 1 0 )", "(2e0 +1. .0E+3)"),
        EDITS("0.25 (", "0.250000000000000000000000001 (", "0.75 (", "000000000.750000000 (", "0 1 2", "0 1.0 2"),
        EDITS("numMeshes 1", "numMeshes 3", "mesh {",
              "mesh { numverts 0 } mesh { numverts 0 numtris 0 numweights 0 } mesh {"),
        EDITS("MD5Version 10", "MD5Version 11", "shader", "name \"n\" flags { a \"}\" } shader", ") 0 1",
              ") 0 1 ( 1 1 1 1 )"),
        EDITS("numweights 4", "numweights 5", "-2 0 )", "-2 0 ) weight 4 0 1 ( 9 9 9 )"),
        EDITS("numweights 4", "numweights 5", "-2 0 )", "-2 0 ) weight 4 0 1 ( 0 0 0 )", ") 0 1", ") 4 1"),
    };
    const char *const *clips[] = {
        EDITS("\"root\"", "\"other\"", "\"arm\"", "\"names\""),
        EDITS("bounds {", "/*", "baseframe", "*/ baseframe"),
        EDITS("( 0 0 3 ) ( 4 2 3 )", ""),
        EDITS("3.0 -1", "3.0 -1.0000017"),
        EDITS("numJoints 2", "numJoints 3", "\"arm\" 0", "\"extra\" 0 0 -1 \"arm\" 1", "( 2 0 0 )",
              "( 5 0 0 ) ( 0 0 0 ) ( -3 0 0 )"),
        EDITS("\"root\" -1 4 0", "", "\"arm\" 0 32 1", "\"arm\" -1 36 0 \"root\" -1 4 0", "( 0 0 9 )", "( 2 0 9 )",
              "( 2 0 0 ) ( 0 0 0.5 )", "( 0 0 0 ) ( 0 0 0 )"),
    };
    for (size_t i = 0; i < QS_COUNT(meshes) + QS_COUNT(clips); i++) {
        qs_error err;
        bool is_mesh = i < QS_COUNT(meshes);
        qs_model *model = load_arm(is_mesh ? meshes[i] : NULL, is_mesh ? NULL : clips[i - QS_COUNT(meshes)], &err);
        if (!model)
            fail_msg("case %zu: %s", i, err.message);
        assert_is_arm(model);
    }
}

/* Copies the text with CR LF line ends, a byte order mark and a final NUL, in units of `width` bytes. */
static qs_source as_windows_saves(const char *path, size_t width, bool big_endian)
{
    char *text = read_whole_file(path, NULL);
    char *saved = calloc(2 * strlen(text) + 8, width);
    const char *mark = width == 1 ? "\xEF\xBB\xBF" : big_endian ? "\xFE\xFF" : "\xFF\xFE";
    size_t size = (size_t)(stpcpy(saved, mark) - saved);
    for (const char *c = text; *c; c++) {
        if (*c == '\n') {
            saved[size + big_endian] = '\r';
            size += width;
        }
        saved[size + big_endian] = *c;
        size += width;
    }
    free(text);
    return (qs_source){ "C:\\art\\BEND.MD5ANIM", saved, size + width, NULL };
}

static void any_encoding_and_locale_gives_the_same_poses(void **state)
{
    (void)state;
    setlocale(LC_ALL, "de_DE.UTF-8");
    for (size_t form = 0; form < 3; form++) {
        qs_source sources[] = { as_windows_saves(ARM_MESH, form ? 2 : 1, form == 2),
                                as_windows_saves(ARM_CLIP, form ? 2 : 1, form == 2) };
        qs_model *model = qs_model_load(sources, 2, NULL, NULL);
        assert_non_null(model);
        assert_string_equal(qs_model_clip(model, 0)->name, "BEND");
        assert_is_arm(model);
        free((void *)sources[0].data);
        free((void *)sources[1].data);
    }
    setlocale(LC_ALL, "C");
}

static void names_keep_their_characters(void **state)
{
    (void)state;
    qs_model *model = load_arm(EDITS("\"root\"", "\"a (b) // {c}\\\"", "\"arm\"", "\"k\xF6rper\""), NULL, NULL);
    assert_non_null(model);
    assert_string_equal(qs_model_joint(model, 0)->name, "a (b) // {c}\\");
    assert_string_equal(qs_model_joint(model, 1)->name, "k\xC3\xB6rper");
    assert_is_arm(model);
}

static void version_4843_names_textures(void **state)
{
    (void)state;
    const char *blocks = "objects { \"o\" 0 1 } materials { \"x\" \"no.png\" \"\" 0 0.0\n"
                         "\"skin\" \"yes.png\" \"}\" 0 0.0 } mesh { meshindex 0";
    qs_model *model = load_arm(EDITS("MD5Version 10", "MD5Version 4843", "numMeshes 1",
                                     "numMeshes 1 numObjects 1 numMaterials 2", "mesh {", blocks),
                               NULL, NULL);
    assert_non_null(model);
    assert_string_equal(qs_model_mesh(model, 0)->texture, "yes.png");
    assert_is_arm(model);
}

static void version_12_gives_normals_in_the_heaviest_joint(void **state)
{
    (void)state;
    qs_error warning;
    qs_model *model = load_arm(EDITS("MD5Version 10", "MD5Version 12", ") 0 1", ") 0 1 ( 2 0 0 ) ( 0 1 0 1 )", ") 1 2",
                                     ") 1 2 ( 1 0 0 ) ( 0 1 0 1 )", ") 3 1", ") 3 1 ( 0 0 1 ) ( 0 1 0 1 )", "-2 0 )",
                                     "-2 0 ) numvertexcolors 1 vertexcolor 0 ( 1 1 1 1 )"),
                               NULL, &warning);
    assert_non_null(model);
    assert_contains(warning.message, "colours are not kept");
    assert_near(vec3_distance(qs_model_mesh(model, 0)->normals[0], (qs_vec3){ 1, 0, 0 }), 0, 1e-6);
    assert_near(vec3_distance(qs_model_mesh(model, 0)->normals[1], (qs_vec3){ 0, 1, 0 }), 0, 1e-6);
    assert_is_arm(model);
}

static void misnumbered_records_count_in_order_with_a_warning(void **state)
{
    (void)state;
    qs_error warning = { 0 };
    assert_is_arm(load_arm(EDITS("vert 1", "vert 7"), NULL, &warning));
    assert_contains(warning.message, "vert 7 is taken as vert 1");
    assert_int_equal(warning.line, 16);
    assert_is_arm(load_arm(NULL, EDITS("frame 1", "frame 2", "frame 0", "frame 1"), &warning));
    assert_contains(warning.message, "frame 1 is taken as frame 0");
}

static void unusable_bounds_are_left_out_with_a_warning(void **state)
{
    (void)state;
    const char *const boxes[] = { "( 1000000015047466200000000000000 0 0 )", "( 1.#INF00 -nan(ind) inf )" };
    for (size_t i = 0; i < QS_COUNT(boxes); i++) {
        qs_error warning = { 0 };
        qs_model *model = load_arm(NULL, EDITS("( 0 0 3 )", boxes[i]), &warning);
        assert_non_null(model);
        assert_contains(warning.message, "bounds are not all usable");
        assert_false(qs_model_clip(model, 0)->has_bounds);
        assert_is_arm(model);
    }
}

static void weights_that_disagree_are_each_honoured(void **state)
{
    (void)state;
    qs_model *model = load_arm(EDITS("0.75 ( 1 0 0 )", "0.75 ( 1 0 4 )"), NULL, NULL);
    assert_vertices(model, 0, 0.5, (qs_vec3[]){ { 0, 0, 3 }, { 1.25f, 0.25f, 6 }, { 2, 2, 3 } });
    qs_model_free(model);
}

static void a_clip_of_one_frame_holds_its_pose(void **state)
{
    (void)state;
    qs_model *model = load_arm(NULL, EDITS("numFrames 2", "numFrames 1", "frame 1", "/*", "-1\n}", "*/"), NULL);
    assert_vertices(model, 0, 7, (qs_vec3[]){ { 0, 0, 1 }, { 2.75f, 0.25f, 1 }, { 2, -2, 1 } });
    qs_model_free(model);
}

static void a_sign_flip_between_frames_takes_the_short_way(void **state)
{
    (void)state;
    /* From 120 degrees to -120, through the half turn. */
    qs_model *model = load_arm(NULL, EDITS("1.0 0", "3 -0.8660254", "3.0 -1", "3 0.8660254"), NULL);
    assert_vertices(model, 0, 0.25, (qs_vec3[]){ { 0, 0, 3 }, { 1.25f, 0.25f, 3 }, { 2, 2, 3 } });
    qs_model_free(model);
}

static void assert_warned_arm(edits mesh, edits clip, const char *warning)
{
    qs_error err = { 0 };
    qs_model *model = load_arm(mesh, clip, &err);
    assert_contains(err.message, warning);
    assert_non_null(model);
    assert_int_equal(qs_model_describe(model)->mesh_count, 1);
    assert_is_arm(model);
}

static void text_after_the_last_block_is_left_out_with_a_warning(void **state)
{
    (void)state;
    assert_warned_arm(EDITS("-2 0 )\n}", "-2 0 )\n}\nMD5Version 10 numJoints 9"), NULL, "follows the last block");
    assert_warned_arm(EDITS("-2 0 )\n}", "-2 0 )\n}0.25 ( 1 \"2 /* )\n}"), NULL, "follows the last block");
    assert_warned_arm(EDITS("-2 0 )\n}", "-2 0 )\n} mesh { numverts 7"), NULL, "another mesh, but numMeshes is 1");
    assert_warned_arm(NULL, EDITS("-1\n}", "-1\n}\n0.5 7\n}"), "follows the last block");
    assert_warned_arm(NULL, EDITS("-1\n}", "-1\n}\nframe 2 { 9 9 }"), "another frame, but numFrames is 2");
}

static void too_high_a_count_of_meshes_is_a_warning(void **state)
{
    (void)state;
    assert_warned_arm(EDITS("numMeshes 1", "numMeshes 2"), NULL, "end after 1, but numMeshes is 2");
    assert_warned_arm(EDITS("numMeshes 1", "numMeshes 2000000000"), NULL, "numMeshes is 2000000000");
    assert_warned_arm(EDITS("numMeshes 1", "numMeshes 2", "-2 0 )\n}", "-2 0 )\n} MD5Version 10"), NULL, "follows");
    assert_null(load_arm(EDITS("numMeshes 1", "numMeshes 2", "-2 0 )\n}", "-2 0 )\n} mesh { numverts 0"), NULL, NULL));
}

static void a_parent_may_follow_its_child(void **state)
{
    (void)state;
    const char *const *clip = EDITS("\"root\" -1 4 0", "", "\"arm\" 0 32 1", "\"arm\" 1 32 1 \"root\" -1 4 0",
                                    "( 0 0 9 ) ( 0 0 0 )", "", "0.5 )", "0.5 ) ( 0 0 9 ) ( 0 0 0 )");
    const char *const *mesh = EDITS("\"root\" -1 ( 0 0 1 ) ( 0 0 0 )", "", "\"arm\" 0", "\"arm\" 1", "// a quarter",
                                    "\"root\" -1 ( 0 0 1 ) ( 0 0 0 ) //", "weight 0 0", "weight 0 1", "weight 1 0",
                                    "weight 1 1", "weight 2 1", "weight 2 0", "weight 3 1", "weight 3 0");
    assert_warned_arm(NULL, clip, "comes after its child");
    assert_warned_arm(mesh, NULL, "comes after its child");
    assert_warned_arm(mesh, clip, "comes after its child");

    /* With one name for both joints, only their positions in the files pair them. The root hangs from the arm. */
    qs_model *model = load_arm(EDITS("\"root\"", "\"arm\""),
                               EDITS("\"arm\" 0 32", "\"arm\" -1 32", "\"root\" -1", "\"arm\" 1"), NULL);
    assert_vertices(model, 0, 0, (qs_vec3[]){ { 2, 0, 1 }, { 3.25f, 0.25f, 0.25f }, { 2, -2, 0 } });
    qs_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_is_described),
        cmocka_unit_test(other_spellings_give_the_same_poses),
        cmocka_unit_test(any_encoding_and_locale_gives_the_same_poses),
        cmocka_unit_test(names_keep_their_characters),
        cmocka_unit_test(version_4843_names_textures),
        cmocka_unit_test(version_12_gives_normals_in_the_heaviest_joint),
        cmocka_unit_test(misnumbered_records_count_in_order_with_a_warning),
        cmocka_unit_test(unusable_bounds_are_left_out_with_a_warning),
        cmocka_unit_test(weights_that_disagree_are_each_honoured),
        cmocka_unit_test(a_clip_of_one_frame_holds_its_pose),
        cmocka_unit_test(text_after_the_last_block_is_left_out_with_a_warning),
        cmocka_unit_test(too_high_a_count_of_meshes_is_a_warning),
        cmocka_unit_test(a_parent_may_follow_its_child),
        cmocka_unit_test(a_sign_flip_between_frames_takes_the_short_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
