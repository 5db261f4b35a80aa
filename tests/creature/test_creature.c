/* What the rest of the project takes for granted about testdata/creature. */
#include "qskin/qskin.h"
#include "support/support.h"

static int load(void **state)
{
    const qs_source sources[] = { { .path = "testdata/creature/creature.md5mesh" },
                                  { .path = "testdata/creature/walk.md5anim" },
                                  { .path = "testdata/creature/fly.md5anim" } };
    *state = qs_model_load(sources, 3, NULL, NULL);
    return *state == NULL;
}

static int unload(void **state)
{
    qs_model_free(*state);
    return 0;
}

static void weights_are_smooth_and_agree(void **state)
{
    const qs_model_info *info = qs_model_describe(*state);
    const qs_mesh *mesh = qs_model_mesh(*state, 0);
    assert_true(info->joint_count >= 40 && mesh->max_weights >= 5);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        double sum = 0;
        for (uint32_t w = mesh->weight_starts[v]; w < mesh->weight_starts[v + 1]; w++) {
            sum += mesh->weights[w].weight;
            assert_near(vec3_distance(mesh->weights[w].position, mesh->positions[v]), 0, 2e-6 * info->diagonal);
        }
        assert_near(sum, 1, 1e-6);
    }
}

static void normals_point_outward(void **state)
{
    const qs_mesh *mesh = qs_model_mesh(*state, 0);
    uint32_t nose = 0, sole = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        nose = mesh->positions[v].x > mesh->positions[nose].x ? v : nose;
        sole = mesh->positions[v].z < mesh->positions[sole].z && mesh->positions[v].y < 0 ? v : sole;
    }
    assert_true(mesh->normals[nose].x > 0.9F);
    assert_true(mesh->normals[sole].z < -0.5F);
}

static void clips_move_and_end_where_they_began(void **state)
{
    qs_instance *start = qs_instance_create(*state, NULL), *later = qs_instance_create(*state, NULL);
    size_t bytes = qs_model_describe(*state)->joint_count * sizeof(qs_transform);
    for (int32_t clip = 0; clip < 2; clip++) {
        double duration = qs_model_clip(*state, clip)->duration;
        assert_true(qs_instance_pose(start, clip, 0, 0, NULL) && qs_instance_pose(later, clip, duration / 2, 0, NULL));
        assert_memory_not_equal(qs_instance_joints(start), qs_instance_joints(later), bytes);
        assert_true(qs_instance_pose(later, clip, duration, 0, NULL));
        for (size_t j = 0; j < bytes / sizeof(qs_transform); j++)
            assert_near(
                vec3_distance(qs_instance_joints(start)[j].translation, qs_instance_joints(later)[j].translation), 0,
                1e-3);
    }
    qs_instance_free(start);
    qs_instance_free(later);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_are_smooth_and_agree),
        cmocka_unit_test(normals_point_outward),
        cmocka_unit_test(clips_move_and_end_where_they_began),
    };
    return cmocka_run_group_tests(tests, load, unload);
}
