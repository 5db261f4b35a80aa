/* Skinned normals and tangents against values known from geometry. */
#include <math.h>

#include "qskin/qskin.h"
#include "runtime/math/vector.h"
#include "support/locals.h"
#include "support/support.h"

static const uint32_t TRIANGLE[] = { 0, 1, 2 };

static qs_model *build(const qs_model_desc *desc, uint32_t flags)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = flags;
    qs_model *model = qs_model_build(desc, &opts, NULL);
    assert_non_null(model);
    return model;
}

/* A triangle that faces +z, with u along +x and v along -y. The second mesh has its texture mirrored. */
static void tangents_follow_u_and_turn_their_sign_in_a_mirror(void **state)
{
    (void)state;
    const float positions[] = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }, uvs[2][6] = { { 0, 1, 1, 1, 0, 0 }, { 1, 1, 0, 1, 1, 0 } };
    qs_mesh_desc meshes[2];
    for (size_t i = 0; i < 2; i++)
        meshes[i] =
            (qs_mesh_desc){ sizeof *meshes, -1, "", 3, 1, positions, .uvs = uvs[i], .triangles = TRIANGLE, .skin = -1 };
    qs_joint_desc joint = QS_JOINT_DESC_DEFAULTS;
    qs_model_desc desc = { sizeof desc, .joint_count = 1, .mesh_count = 2, .joints = &joint, .meshes = meshes };
    qs_model *model = build(&desc, QS_LOAD_TANGENTS);
    qs_instance *instance = qs_instance_create(model, NULL);
    float out[6][10] = { { 0 } };
    qs_skin_job job = { sizeof job,
                        0,
                        1,
                        sizeof *out,
                        sizeof *out,
                        .positions = out[0],
                        .normals = out[0] + 3,
                        .tangents = out[0] + 6,
                        .tangent_stride = sizeof *out };
    for (int sign = 1; sign >= -1; sign -= 2) {
        qs_transform quarter_turn = { qs_quat_exp((qs_vec3){ 0, 0, (float)M_PI_4 }), { 0, 0, 0 }, 2.0f * (float)sign };
        assert_true(set_locals(instance, &quarter_turn) && qs_skin(instance, &job, NULL));
        for (size_t v = 0; v < 6; v++) {
            assert_near(out[v][5], sign, 5e-4);
            assert_near(out[v][7], v < 3 ? sign : -sign, 5e-4);
            assert_near(out[v][9], v < 3 ? sign : -sign, 0);
        }
    }
    qs_instance_free(instance);
    qs_model_free(model);
}

static void stretched_normals_stay_square_to_their_faces(void **state)
{
    (void)state;
    const float positions[] = { 1, 0, 0, 0, 1, 0, 0, 0, 1 };
    qs_mesh_desc mesh = { sizeof mesh, -1, "", 3, 1, positions, .triangles = TRIANGLE, .skin = -1, .joint = 1 };
    qs_joint_desc joints[2] = { QS_JOINT_DESC_DEFAULTS, QS_JOINT_DESC_DEFAULTS };
    joints[0].scale = (qs_vec3){ 3, 1, 0.5f };
    joints[1].parent = 0;
    joints[1].rotation = qs_quat_exp((qs_vec3){ 0.3f, 0.2f, 0.1f });
    qs_model_desc desc = { sizeof desc, .joint_count = 2, .mesh_count = 1, .joints = joints, .meshes = &mesh };
    qs_model *model = build(&desc, QS_LOAD_STRETCH);
    qs_instance *instance = qs_instance_create(model, NULL);
    qs_vec3 p[3], normals[3];
    qs_skin_job job = { sizeof job, 0, 1, sizeof *p, sizeof *p, .positions = &p->x, .normals = &normals->x };
    assert_true(qs_skin(instance, &job, NULL));
    qs_vec3 face = qs_cross(qs_subtract(p[1], p[0]), qs_subtract(p[2], p[0]));
    assert_near(vec3_distance(normals[0], qs_scale(face, 1 / sqrtf(qs_dot(face, face)))), 0, 5e-4);
    qs_instance_free(instance);
    qs_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tangents_follow_u_and_turn_their_sign_in_a_mirror),
        cmocka_unit_test(stretched_normals_stay_square_to_their_faces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
