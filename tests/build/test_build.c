/* qs_model_build. Poses of every kind are tested through glTF, in tests/gltf. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qskin/build.h"
#include "qskin/export.h"
#include "qskin/qskin.h"
#include "runtime/base/arena.h"
#include "support/support.h"

/* A triangle on an elbow that is listed before its shoulder. The clip turns the elbow a quarter, and the morph pulls
 * the tip out by 1. */
typedef struct arm {
    float positions[9], weights[6], moves[9], inverse_binds[32], times[2], rotations[8], pulls[2];
    uint32_t triangles[3], slots[6];
    qs_joint_desc joints[2];
    qs_skin_desc skin;
    qs_morph_desc morph;
    qs_target_desc target;
    qs_mesh_desc mesh;
    qs_material_desc material;
    qs_channel_desc channels[2];
    qs_clip_desc clip;
    qs_model_desc desc;
} arm;

static void make_arm(arm *a)
{
    *a = (arm){ .positions = { 0, 0, 0, 1, 1, 0, 0, 2, 0 },
                .weights = { 0, 1, 2, 2, 1, 0 },
                .moves = { [7] = 1 },
                .times = { 0, 1 },
                .rotations = { 0, 0, 0, 1, 0, 0, 1, 1 },
                .pulls = { 0, 1 },
                .triangles = { 0, 1, 2 },
                .slots = { 0, 1, 0, 1, 0, 1 },
                .joints = { QS_JOINT_DESC_DEFAULTS, QS_JOINT_DESC_DEFAULTS },
                .morph = QS_MORPH_DESC_DEFAULTS,
                .mesh = QS_MESH_DESC_DEFAULTS,
                .material = QS_MATERIAL_DESC_DEFAULTS };
    for (size_t i = 0; i < 32; i++)
        a->inverse_binds[i] = i % 16 % 5 == 0;
    a->inverse_binds[13] = -1;
    a->joints[0].name = "elbow";
    a->joints[0].parent = 1;
    a->joints[0].translation.y = 1;
    a->joints[0].node = 7;
    a->skin = (qs_skin_desc){ sizeof a->skin, 2, NULL, a->inverse_binds };
    a->target = (qs_target_desc){ sizeof a->target, 0, a->moves, NULL, NULL };
    a->mesh = (qs_mesh_desc){ sizeof a->mesh,
                              .vertex_count = 3,
                              .triangle_count = 1,
                              .positions = a->positions,
                              .triangles = a->triangles,
                              .weights_per_vertex = 2,
                              .joints = a->slots,
                              .weights = a->weights,
                              .target_count = 1,
                              .targets = &a->target };
    a->channels[0] =
        (qs_channel_desc){ sizeof *a->channels, 0, QS_CHANNEL_ROTATION, QS_KEYS_LINEAR, 2, 0, a->times, a->rotations };
    a->channels[1] =
        (qs_channel_desc){ sizeof *a->channels, 0, QS_CHANNEL_MORPH, QS_KEYS_LINEAR, 2, 0, a->times, a->pulls };
    a->clip = (qs_clip_desc){ sizeof a->clip, 2, a->channels, "bend", 0 };
    a->desc = (qs_model_desc){
        sizeof a->desc,      QS_MODEL_Y_UP,       .joint_count = 2,          .skin_count = 1,     .morph_count = 1,
        .mesh_count = 1,     .material_count = 1, .clip_count = 1,           .joints = a->joints, .skins = &a->skin,
        .morphs = &a->morph, .meshes = &a->mesh,  .materials = &a->material, .clips = &a->clip
    };
}

static void assert_bends(const qs_model *model, double tolerance)
{
    qs_vec3 skinned[3] = { 0 };
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = (float *)skinned;
    assert_non_null(model);
    qs_instance *instance = qs_instance_create(model, NULL);
    assert_true(qs_instance_pose(instance, 0, 1, 0, NULL) && qs_skin(instance, &job, NULL));
    assert_near(vec3_distance(skinned[0], (qs_vec3){ 0, 0, 0 }), 0, tolerance);
    assert_near(vec3_distance(skinned[1], (qs_vec3){ 0.5f, 1.5f, 0 }), 0, tolerance);
    assert_near(vec3_distance(skinned[2], (qs_vec3){ -2, 1, 0 }), 0, tolerance);
    qs_instance_free(instance);
}

static bool append(void *user, const void *data, size_t size)
{
    void *place = qs_vector_extend(user, size, 1, NULL);
    return place && memcpy(place, data, size);
}

static void a_built_model_owns_its_data_and_poses_packs_and_exports(void **state)
{
    (void)state;
    arm a;
    make_arm(&a);
    qs_model *model = qs_model_build(&a.desc, NULL, NULL);
    memset(&a, 0xFF, sizeof a);
    assert_bends(model, 1e-6);
    assert_string_equal(qs_model_joint(model, 1)->name, "elbow");
    assert_int_equal(qs_model_joint(model, 1)->node, 7);
    assert_memory_equal(qs_model_mesh(model, 0)->triangles, ((uint32_t[]){ 0, 2, 1 }), 3 * sizeof(uint32_t));
    for (int packs = 0; packs < 2; packs++) {
        qs_vector file = { 0 };
        qs_sink sink = { append, &file };
        assert_true(packs ? qs_pack(model, NULL, sink, NULL) : qs_export_glb(model, NULL, sink, NULL, NULL));
        qs_model *copy = qs_model_load(&(qs_source){ .data = file.items, .size = file.count }, 1, NULL, NULL);
        assert_bends(copy, packs ? 3e-4 : 1e-6);
        qs_model_free(copy);
        qs_vector_release(&file);
    }
    qs_model_free(model);
}

static void weights_agree_on_a_position_whatever_the_meshs_space(void **state)
{
    (void)state;
    arm a;
    make_arm(&a);
    for (size_t i = 0; i < 3; i++)
        a.positions[3 * i] *= -4000;
    a.inverse_binds[0] = a.inverse_binds[16] = -1 / 4000.0f;
    qs_model *model = qs_model_build(&a.desc, NULL, NULL);
    assert_bends(model, 1e-6);
    const qs_weight *weights = qs_model_mesh(model, 0)->weights;
    assert_memory_equal(&weights[1], &weights[2], sizeof *weights);
    assert_near(vec3_distance(weights[1].position, (qs_vec3){ 1, 1, 0 }), 0, 1e-6);
    qs_model_free(model);
}

static void a_stretch_too_small_to_matter_needs_no_flag(void **state)
{
    (void)state;
    arm a;
    make_arm(&a);
    a.joints[1].scale.z = 1.0001f;
    qs_model *model = qs_model_build(&a.desc, NULL, NULL);
    assert_bends(model, 2e-4);
    assert_false(qs_model_describe(model)->flags & QS_MODEL_STRETCHED);
    qs_model_free(model);
    a.joints[1].scale.z = 1.001f;
    assert_null(qs_model_build(&a.desc, NULL, NULL));
}

#define REFUSES(change, text)                                                                                          \
    do {                                                                                                               \
        make_arm(&a);                                                                                                  \
        change;                                                                                                        \
        assert_null(qs_model_build(&a.desc, NULL, &err));                                                              \
        assert_contains(err.message, text);                                                                            \
    } while (0)

static void every_count_index_and_number_is_checked(void **state)
{
    (void)state;
    arm a;
    qs_error err;
    REFUSES(a.desc.joint_count = 0, "at least one joint");
    REFUSES(a.desc.flags = QS_MODEL_PLANAR, "only flag");
    REFUSES(a.desc.skins = NULL, "skins[0] is missing");
    REFUSES(a.joints[1].size = 0, "joints[1] is missing, or did not start from its defaults");
    REFUSES(a.joints[1].parent = 0, "has a cycle");
    REFUSES(a.joints[1].parent = 2, "joints[1]: its parent is joint 2");
    REFUSES(a.joints[0].rotation.w = NAN, "joints[0]: a number in its transform");
    REFUSES(a.joints[1].scale.x = 2, "QS_LOAD_STRETCH");
    REFUSES(a.skin.joint_count = 3, "skins[0]: it lists joint 2");
    REFUSES(a.inverse_binds[20] = INFINITY, "skins[0]: a number in inverse bind matrix 1");
    REFUSES(a.morph.joint = 2, "morphs[0]: it follows joint 2");
    REFUSES(a.morph.rest = NAN, "morphs[0]: its weight");
    REFUSES(a.target.morph = 1, "meshes[0]: target 0 is for morph 1");
    REFUSES(a.moves[0] = NAN, "target 0's move of vertex 0");
    REFUSES(a.mesh.skin = -2, "it uses skin -2");
    REFUSES((a.mesh.skin = -1, a.mesh.joint = 2), "it follows joint 2");
    REFUSES(a.mesh.material = 1, "it uses material 1");
    REFUSES(a.mesh.weights = NULL, "no joints or weights");
    REFUSES(a.mesh.positions = NULL, "are missing");
    REFUSES(a.mesh.vertex_count = UINT32_MAX, "max_vertices");
    REFUSES(a.slots[1] = 2, "vertex 0 uses joint 2");
    REFUSES(a.triangles[2] = 3, "triangle 0 has the index 3");
    REFUSES(a.material.image = 0, "materials[0]: map 0 uses an image that");
    REFUSES(a.material.wrap[1] = 3, "unknown wrapping");
    REFUSES(a.channels[1].target = 1, "clips[0].channels[1]: it moves morph 1");
    REFUSES(a.channels[0].property = 4, "is unknown");
    REFUSES(a.channels[0].stride = 3, "its stride");
    REFUSES(a.channels[0].key_count = 0, "no keys");
    REFUSES(a.times[1] = NAN, "the time of key 1");
    REFUSES(a.clip.duration = -1, "clips[0]: its duration");
}

static void arrays_from_another_release_are_walked_by_their_size(void **state)
{
    (void)state;
    arm a;
    make_arm(&a);
    struct {
        qs_joint_desc known;
        uint64_t later;
    } joints[2] = { { a.joints[0], 0 }, { a.joints[1], 0 } };
    joints[0].known.size = joints[1].known.size = sizeof *joints;
    a.desc.joints = &joints->known;
    qs_model *model = qs_model_build(&a.desc, NULL, NULL);
    assert_bends(model, 1e-6);
    qs_model_free(model);
    joints[1].later = 1;
    assert_null(qs_model_build(&a.desc, NULL, NULL));
}

static bool build_arm(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    (void)source;
    arm a;
    make_arm(&a);
    qs_model *model = qs_model_build(&a.desc, opts, err);
    qs_model_free(model);
    return model != NULL;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    sweep_allocations(build_arm, text_source("arrays", ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_built_model_owns_its_data_and_poses_packs_and_exports),
        cmocka_unit_test(weights_agree_on_a_position_whatever_the_meshs_space),
        cmocka_unit_test(a_stretch_too_small_to_matter_needs_no_flag),
        cmocka_unit_test(every_count_index_and_number_is_checked),
        cmocka_unit_test(arrays_from_another_release_are_walked_by_their_size),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
