/* What is derived from meshes: normals, the diagonal and the strongest weights. */
#include <stdio.h>
#include <stdlib.h>

#include "qskin/model.h"
#include "support/support.h"

/* A model with a mesh of one triangle for each three points. */
static qs_model *triangles_at(const qs_vec3 *points, size_t count)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "MD5Version 10 numJoints 1 numMeshes %zu joints { \"j\" -1 ( 0 0 0 ) ( 0 0 0 ) }\n", count / 3);
    for (size_t i = 0; i < count; i++) {
        if (i % 3 == 0)
            fputs("mesh { numverts 3 vert 0 (0 0) 0 1 vert 1 (0 0) 1 1 vert 2 (0 0) 2 1\n"
                  "numtris 1 tri 0 0 1 2 numweights 3\n",
                  out);
        fprintf(out, "weight %zu 0 1 ( %g %g %g ) %s\n", i % 3, points[i].x, points[i].y, points[i].z,
                i % 3 == 2 ? "}" : "");
    }
    fclose(out);
    qs_source source = text_source("triangles", text);
    qs_model *model = qs_model_load(&source, 1, NULL, NULL);
    assert_non_null(model);
    free(text);
    return model;
}

static void assert_normal(const qs_model *model, uint32_t mesh, uint32_t vertex, qs_vec3 want)
{
    assert_near(vec3_distance(qs_model_mesh(model, mesh)->normals[vertex], want), 0, 1e-6);
}

static void normals_are_continuous_across_a_seam_at_any_size(void **state)
{
    (void)state;
    const float sizes[] = { 1e-15f, 1, 1e11f };
    for (size_t i = 0; i < 3; i++) {
        /* A floor and a wall of three quarters its area, which meet on the y axis. */
        float s = sizes[i];
        const qs_vec3 points[] = {
            { 0, 0, 0 }, { 0, s, 0 }, { 4 * s, 0, 0 }, { 0, 0, 0 }, { 0, 0, 3 * s }, { 0, s, 0 }
        };
        qs_model *model = triangles_at(points, 6);
        assert_normal(model, 0, 2, (qs_vec3){ 0, 0, 1 });
        assert_normal(model, 1, 1, (qs_vec3){ 1, 0, 0 });
        assert_normal(model, 0, 1, (qs_vec3){ 0.6f, 0, 0.8f });
        assert_normal(model, 1, 2, (qs_vec3){ 0.6f, 0, 0.8f });
        qs_model_free(model);
    }
}

static void each_side_of_a_sheet_keeps_its_normal(void **state)
{
    (void)state;
    const qs_vec3 points[] = { { 0, 0, 0 }, { 0, 0, 1 }, { 1, 0, 0 }, { 0, 0, 0 }, { 1, 0, 0 }, { 0, 0, 1 } };
    qs_model *model = triangles_at(points, 6);
    assert_normal(model, 0, 0, (qs_vec3){ 0, -1, 0 });
    assert_normal(model, 1, 0, (qs_vec3){ 0, 1, 0 });
    qs_model_free(model);
}

static void a_model_with_no_extent_still_has_a_diagonal_and_normals(void **state)
{
    (void)state;
    qs_model *model = triangles_at((qs_vec3[3]){ { 0, 0, 0 } }, 3);
    assert_near(qs_model_describe(model)->diagonal, 1, 0);
    assert_normal(model, 0, 0, (qs_vec3){ 0, 0, 1 });
    qs_model_free(model);
}

static void the_strongest_joints_are_kept_and_rescaled(void **state)
{
    (void)state;
    const qs_weight weights[] = { { .weight = 0.125f }, { .weight = 0 },     { .weight = 0.25f }, { .weight = 0.0625f },
                                  { .weight = 0.375f }, { .weight = 0.25f }, { .weight = 0 } };
    const qs_mesh mesh = { .vertex_count = 2,
                           .weight_starts = (uint32_t[]){ 0, 6, 7 },
                           .weights = weights,
                           .weight_joints = (uint32_t[]){ 1, 2, 3, 4, 5, 3, 9 } };
    uint32_t joints[3];
    float kept[3];
    assert_int_equal(qs_mesh_strongest(&mesh, 0, 3, joints, kept), 3);
    assert_memory_equal(joints, ((uint32_t[]){ 3, 5, 1 }), sizeof joints);
    assert_memory_equal(kept, ((float[]){ 0.5f, 0.375f, 0.125f }), sizeof kept);
    assert_int_equal(qs_mesh_strongest(&mesh, 1, 3, joints, kept), 1);
    assert_memory_equal(joints, ((uint32_t[]){ 9, 9, 9 }), sizeof joints);
    assert_memory_equal(kept, ((float[]){ 1, 0, 0 }), sizeof kept);
    assert_int_equal(qs_mesh_strongest(&mesh, 2, 3, joints, kept), 0);
}

/* Joint 7's first weight alone would not make the list, and joints far apart share no table. */
static void a_joint_listed_twice_is_summed_before_any_is_dropped(void **state)
{
    (void)state;
    const qs_weight weights[] = {
        { .weight = 0.125f }, { .weight = 0.25f }, { .weight = 0.1875f }, { .weight = 0.25f }, { .weight = 0.125f }
    };
    for (uint32_t far = 9; far < 40000; far *= 5) {
        const qs_mesh mesh = { .vertex_count = 1,
                               .weight_starts = (uint32_t[]){ 0, 5 },
                               .weights = weights,
                               .weight_joints = (uint32_t[]){ 7, far, 2, 7, 7 } };
        uint32_t joints[2];
        float kept[2];
        assert_int_equal(qs_mesh_strongest(&mesh, 0, 2, joints, kept), 2);
        assert_memory_equal(joints, ((uint32_t[]){ 7, far }), sizeof joints);
        assert_near(kept[0], 2.0 / 3, 1e-7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normals_are_continuous_across_a_seam_at_any_size),
        cmocka_unit_test(each_side_of_a_sheet_keeps_its_normal),
        cmocka_unit_test(a_model_with_no_extent_still_has_a_diagonal_and_normals),
        cmocka_unit_test(the_strongest_joints_are_kept_and_rescaled),
        cmocka_unit_test(a_joint_listed_twice_is_summed_before_any_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
