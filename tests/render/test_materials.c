/* What glTF brings: materials, morphs and stretch. */
#include <math.h>
#include <string.h>

#include "gpu/gl/skinner.h"
#include "qskin/build.h"
#include "render/stage.h"

enum { SQUARES = 3 };

static const float clear[4] = { 0 };
static const qs_gl_view front = { sizeof front, 0, { 0, 0, 0, 1 }, { 0, 0, 0 }, 3, { 0.5f, 0.5f }, 4, 0 };
static const qs_gl_view back = { sizeof back, 0, { 0, 1, 0, 0 }, { 0, 0, 0 }, 3, { 0.5f, 0.5f }, 4, 0 };

/* Squares from -1 to 1 that face +z, each on its own joint, one unit behind the last. */
typedef struct scene {
    qs_joint_desc joints[SQUARES];
    qs_mesh_desc meshes[SQUARES];
    qs_material_desc materials[SQUARES];
    qs_model_desc model;
} scene;

static void describe_squares(scene *s, uint32_t count)
{
    static const float positions[] = { -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0 }, uvs[] = { 0, 1, 2, 1, 2, 0, 0, 0 };
    static const uint32_t triangles[] = { 0, 1, 2, 0, 2, 3 };
    s->model = (qs_model_desc)QS_MODEL_DESC_DEFAULTS;
    s->model.joint_count = s->model.mesh_count = s->model.material_count = count;
    s->model.joints = s->joints;
    s->model.meshes = s->meshes;
    s->model.materials = s->materials;
    for (uint32_t i = 0; i < count; i++) {
        s->joints[i] = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
        s->joints[i].translation.z = -(float)i;
        s->materials[i] = (qs_material_desc)QS_MATERIAL_DESC_DEFAULTS;
        s->meshes[i] = (qs_mesh_desc){ sizeof(qs_mesh_desc),
                                       (int32_t)i,
                                       .vertex_count = 4,
                                       .triangle_count = 2,
                                       .positions = positions,
                                       .uvs = uvs,
                                       .triangles = triangles,
                                       .skin = -1,
                                       .joint = i };
    }
}

static void paint(qs_material_desc *material, int32_t alpha_mode, float red, float green, float blue, float alpha)
{
    material->alpha_mode = alpha_mode;
    memcpy(material->color, (float[4]){ red, green, blue, alpha }, sizeof material->color);
}

static figure build(const scene *s, const char *technique)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH;
    qs_error err;
    figure built = { .model = qs_model_build(&s->model, &opts, &err) };
    built.instance = built.model ? qs_instance_create(built.model, &err) : NULL;
    built.renderer = built.instance ? qs_gl_renderer_create(stage_gl, built.model, technique, &err) : NULL;
    if (!built.renderer)
        fail_msg("%s", err.message);
    return built;
}

/* `image`, for every square, may be NULL. */
static void draw_scene(const scene *s, const qs_gl_view *view, const qs_image *image)
{
    figure self = build(s, NULL);
    if (image)
        assert_true(
            qs_gl_renderer_set_texture(self.renderer, (uint32_t[]){ 0, 1, 2 }, s->model.mesh_count, image, NULL));
    draw_figure(&self, view, clear);
    free_figure(&self);
}

/* Linear 0.2158 is 128 in sRGB, and 0.0513 is 64. */
static void colours_and_the_image_multiply(void **state)
{
    (void)state;
    scene s;
    describe_squares(&s, 1);
    draw_scene(&s, &front, NULL);
    assert_pixel(20, 20, lit(0, 255), lit(1, 255), lit(2, 255), 255);
    paint(s.materials, QS_ALPHA_OPAQUE, 0.2158f, 1, 0.2158f, 0.1f);
    draw_scene(&s, &front, NULL);
    assert_pixel(20, 20, lit(0, 128), lit(1, 255), lit(2, 128), 255);

    float colors[4][4];
    for (int i = 0; i < 4; i++)
        memcpy(colors[i], (float[4]){ 1, 0.2158f, 0.0513f / 0.2158f, 1 }, sizeof *colors);
    s.meshes[0].colors = colors[0];
    draw_scene(&s, &front, &(qs_image){ 1, 1, (uint8_t[]){ 51, 255, 255, 255 } });
    assert_pixel(20, 20, lit(0, 128 * 0.2), lit(1, 128), lit(2, 64), 255);
}

static void each_material_decides_what_alpha_means(void **state)
{
    (void)state;
    scene s;
    describe_squares(&s, 2);
    const qs_image faint = { 1, 1, (uint8_t[]){ 200, 0, 0, 102 } }, unseen = { 1, 1, (uint8_t[]){ 0, 200, 0, 0 } };
    s.materials[0].alpha_mode = QS_ALPHA_MASK;
    draw_scene(&s, &front, &unseen);
    assert_pixel(20, 20, 0, lit(1, 200), 0, 255); /* the opaque one behind */

    s.model.mesh_count = 1;
    draw_scene(&s, &front, &faint);
    assert_pixel(20, 20, 0, 0, 0, 0);
    s.materials[0].alpha_cutoff = 0.3f;
    draw_scene(&s, &front, &faint);
    assert_pixel(20, 20, lit(0, 200), 0, 0, 255);
    s.materials[0].color[3] = 0.5f;
    draw_scene(&s, &front, &faint);
    assert_pixel(20, 20, 0, 0, 0, 0);
    paint(s.materials, QS_ALPHA_MASK, 1, 1, 1, 1);
    for (int above = 0; above <= 1; above++) {
        s.materials[0].alpha_cutoff = 1 + 0.5f * (float)above;
        draw_scene(&s, &front, NULL);
        assert_int_equal(stage_pixel(20, 20)[3], above ? 0 : 255);
    }
    paint(s.materials, QS_ALPHA_BLEND, 1, 1, 1, 1);
    draw_scene(&s, &front, &faint);
    assert_pixel(20, 20, lit(0, 200), 0, 0, 102);
}

static void translucent_meshes_blend_from_back_to_front(void **state)
{
    (void)state;
    scene s;
    describe_squares(&s, 3);
    paint(&s.materials[0], QS_ALPHA_BLEND, 1, 0, 0, 0.5f);
    paint(&s.materials[1], QS_ALPHA_BLEND, 0, 1, 0, 0.5f);
    paint(&s.materials[2], QS_ALPHA_BLEND, 0, 0, 1, 1);
    for (int i = 0; i < SQUARES; i++)
        s.materials[i].double_sided = true;
    draw_scene(&s, &front, NULL);
    assert_pixel(20, 20, lit(0, 127.5), lit(1, 63.75), lit(2, 63.75), 255);
    draw_scene(&s, &back, NULL);
    assert_pixel(20, 20, 0, 0, lit(2, 255), 255);
    s.materials[2].color[3] = 0;
    draw_scene(&s, &back, NULL);
    assert_pixel(20, 20, lit(0, 85), lit(1, 170), 0, 191);
}

/* One mesh has a red triangle in front of a green square, and a blue one behind it. */
static void translucent_triangles_are_sorted_across_meshes(void **state)
{
    (void)state;
    static const float positions[] = { -1, -1, 0, 1, -1, 0, 0, 1, 0, -1, -1, -2, 1, -1, -2, 0, 1, -2 };
    static const float colors[6][4] = { { 1, 0, 0, 1 }, { 1, 0, 0, 1 }, { 1, 0, 0, 1 },
                                        { 0, 0, 1, 1 }, { 0, 0, 1, 1 }, { 0, 0, 1, 1 } };
    scene s;
    describe_squares(&s, 2);
    s.meshes[0] = (qs_mesh_desc){ sizeof(qs_mesh_desc),
                                  .vertex_count = 6,
                                  .triangle_count = 2,
                                  .positions = positions,
                                  .triangles = (const uint32_t[]){ 0, 1, 2, 3, 4, 5 },
                                  .colors = colors[0],
                                  .skin = -1 };
    paint(&s.materials[0], QS_ALPHA_BLEND, 1, 1, 1, 0.5f);
    paint(&s.materials[1], QS_ALPHA_BLEND, 0, 1, 0, 0.5f);
    s.materials[0].unlit = s.materials[1].unlit = s.materials[0].double_sided = true;
    draw_scene(&s, &front, NULL);
    assert_pixel(20, 20, 255 * 4 / 7.0, 255 * 2 / 7.0, 255 / 7.0, 255 * 7 / 8.0);
    draw_scene(&s, &back, NULL);
    assert_pixel(20, 20, 85, 0, 170, 191);
}

static void emission_adds_to_the_light_and_unlit_ignores_both(void **state)
{
    (void)state;
    scene s;
    describe_squares(&s, 1);
    paint(s.materials, QS_ALPHA_OPAQUE, 0.2158f, 0, 0.2158f, 1);
    s.materials[0].emissive[0] = s.materials[0].emissive[1] = 0.1079f;
    s.materials[0].emissive_strength = 2;
    draw_scene(&s, &front, NULL);
    assert_pixel(20, 20, hypot(lit(0, 128), 128), 128, lit(2, 128), 255);
    s.materials[0].unlit = true;
    draw_scene(&s, &front, NULL);
    assert_pixel(20, 20, 128, 0, 128, 255);
}

/* The map reads the second set, in which u runs from 1 down to 0 across the square, and shifts it by a half. */
static void an_emissive_image_has_its_own_coordinates_and_filter(void **state)
{
    (void)state;
    scene s;
    describe_squares(&s, 1);
    qs_map maps[QS_CORE_MAPS];
    for (size_t i = 0; i < QS_CORE_MAPS; i++)
        maps[i] = (qs_map)QS_MAP_DEFAULTS;
    maps[QS_MAP_EMISSIVE].image = 0;
    maps[QS_MAP_EMISSIVE].uv_set = 1;
    maps[QS_MAP_EMISSIVE].offset[0] = 0.5f;
    maps[QS_MAP_EMISSIVE].mag_filter = QS_FILTER_NEAREST;
    s.meshes[0].uv_sets = (const float *const[]){ s.meshes[0].uvs, (const float[]){ 1, 0, 0, 0, 0, 0, 1, 0 } };
    s.meshes[0].uv_set_count = 2;
    s.materials[0].maps = maps;
    s.materials[0].map_count = QS_CORE_MAPS;
    s.materials[0].emissive[0] = s.materials[0].emissive[1] = 1;
    paint(s.materials, QS_ALPHA_OPAQUE, 0, 0, 0, 1);
    s.model.images = &(qs_image_desc){ sizeof(qs_image_desc), .name = "glow.png" };
    s.model.image_count = 1;
    figure self = build(&s, NULL);
    draw_figure(&self, &front, clear);
    assert_pixel(19, 20, 0, 0, 0, 255);
    const qs_image image = { 2, 1, (uint8_t[]){ 200, 0, 200, 0, 0, 100, 0, 255 } };
    assert_true(qs_gl_renderer_set_emissive(self.renderer, (uint32_t[]){ 0 }, 1, &image, NULL));
    draw_figure(&self, &front, clear);
    assert_pixel(19, 20, 200, 0, 0, 255);
    assert_pixel(20, 20, 0, 100, 0, 255);
    free_figure(&self);
}

/* Folding back one corner tilts the smooth normals of the triangle that still faces the viewer. */
static void a_flat_mesh_is_shaded_by_its_faces(void **state)
{
    (void)state;
    scene s;
    describe_squares(&s, 1);
    s.meshes[0].positions = (const float[]){ -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, -2 };
    paint(s.materials, QS_ALPHA_OPAQUE, 0.2158f, 0.2158f, 0.2158f, 1);
    s.materials[0].double_sided = true;
    draw_scene(&s, &front, NULL);
    assert_true(fabs(stage_pixel(21, 21)[0] - lit(0, 128)) > 10);
    s.meshes[0].flat = true;
    draw_scene(&s, &front, NULL);
    assert_pixel(21, 21, lit(0, 128), lit(1, 128), lit(2, 128), 255);
    assert_true(stage_pixel(18, 18)[0] > lit(0, 128) + 10);
    draw_scene(&s, &back, NULL);
    assert_pixel(18, 21, lit(0, 128), lit(1, 128), lit(2, 128), 255);
}

/* u runs from 0 to 2 over a dark half and a light one, and is 1.25 at this pixel. */
static void an_image_wraps_as_its_material_says(void **state)
{
    (void)state;
    uint8_t pixels[8][4];
    for (int i = 0; i < 8; i++)
        memcpy(pixels[i], (uint8_t[]){ i < 4 ? 0 : 200, 0, i == 7 ? 200 : 0, 255 }, 4);
    scene s;
    describe_squares(&s, 1);
    for (int32_t wrap = QS_WRAP_REPEAT; wrap <= QS_WRAP_MIRROR; wrap++) {
        s.materials[0].wrap[0] = wrap;
        draw_scene(&s, &front, &(qs_image){ 8, 1, pixels[0] });
        assert_pixel(22, 20, wrap == QS_WRAP_REPEAT ? 0 : lit(0, 200), 0, wrap == QS_WRAP_CLAMP ? lit(2, 200) : 0, 255);
    }
}

/* However the mirror comes about: at rest, or by a clip, with one scale or with three. */
static void a_one_sided_face_shows_only_its_front_even_when_mirrored(void **state)
{
    (void)state;
    static const float scales[][3] = { { 1, 1, 1 }, { -1, 1, 1 }, { -0.5f, 1, 2 } };
    for (size_t i = 0; i < 2 * QS_COUNT(scales); i++) {
        scene s;
        describe_squares(&s, 1);
        const qs_channel_desc channel = { sizeof channel, 0, QS_CHANNEL_SCALE, QS_KEYS_STEP, 1, 0, (float[]){ 0 },
                                          scales[i / 2] };
        s.model.clips = &(qs_clip_desc){ sizeof(qs_clip_desc), 1, &channel, "mirror", 1 };
        s.model.clip_count = i % 2;
        if (i % 2 == 0)
            memcpy(&s.joints[0].scale, scales[i / 2], sizeof *scales);
        figure self = build(&s, NULL);
        assert_true(qs_instance_pose(self.instance, i % 2 ? 0 : QS_REST, 0, 0, NULL));
        draw_figure(&self, &front, clear);
        assert_pixel(20, 20, lit(0, 255), lit(1, 255), lit(2, 255), 255);
        draw_figure(&self, &back, clear);
        assert_pixel(20, 20, 0, 0, 0, 0);
        free_figure(&self);
    }
}

static void check_first_vertex(qs_gl_skinner *skinner, const qs_instance *instance, qs_vec3 position, qs_vec3 normal)
{
    glBindBuffer(GL_COPY_READ_BUFFER, qs_gl_skinner_run(skinner, instance, NULL));
    qs_gl_skinned_vertex got;
    memcpy(&got, glMapBufferRange(GL_COPY_READ_BUFFER, 0, sizeof got, GL_MAP_READ_BIT), sizeof got);
    glUnmapBuffer(GL_COPY_READ_BUFFER);
    assert_near(vec3_distance((qs_vec3){ got.position[0], got.position[1], got.position[2] }, position), 0, 1e-5);
    assert_near(vec3_distance((qs_vec3){ got.normal[0], got.normal[1], got.normal[2] }, normal), 0, 1e-5);
}

/* A morph takes the corner (-1, -1, 0) to (-1, -1, 2), and its normal to (1, 0, 1). Stretching z by 4 / 3 then gives
 * (-1, -1, 8 / 3), and a normal along (1, 0, 3 / 4), where turning it like a direction would give (1, 0, 4 / 3). */
static void morphs_and_stretch_are_exact_and_leave_no_trace(void **state)
{
    (void)state;
    scene s;
    describe_squares(&s, 1);
    const float time = 0, full = 1, scale[3] = { 1, 1, 4.0f / 3 }, moves[12] = { 0, 0, 2 }, turns[12] = { 1 };
    const qs_channel_desc channels[] = {
        { sizeof *channels, 0, QS_CHANNEL_MORPH, QS_KEYS_STEP, 1, 0, &time, &full },
        { sizeof *channels, 0, QS_CHANNEL_SCALE, QS_KEYS_STEP, 1, 0, &time, scale },
    };
    s.model.morphs = &(qs_morph_desc)QS_MORPH_DESC_DEFAULTS;
    s.meshes[0].targets = &(qs_target_desc){ sizeof(qs_target_desc), 0, moves, turns, NULL };
    s.meshes[0].normals = (const float[]){ 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1 };
    s.model.morph_count = s.meshes[0].target_count = s.model.clip_count = 1;
    static const char *const techniques[] = { "quat-exact", "mat3x4", "mat4" };
    for (size_t i = 0; i < 2 * QS_COUNT(techniques); i++) {
        bool stretched = i % 2;
        s.model.clips = &(qs_clip_desc){ sizeof(qs_clip_desc), 1 + stretched, channels, "clip", 1 };
        figure self = build(&s, NULL);
        qs_gl_skinner *skinner = qs_gl_skinner_create(stage_gl, self.model, techniques[i / 2], NULL);
        assert_true(qs_instance_pose(self.instance, 0, 0, 0, NULL));
        check_first_vertex(skinner, self.instance, (qs_vec3){ -1, -1, stretched ? 8.0f / 3 : 2 },
                           stretched ? (qs_vec3){ 0.8f, 0, 0.6f } : (qs_vec3){ sqrtf(0.5f), 0, sqrtf(0.5f) });
        assert_true(qs_instance_pose(self.instance, QS_REST, 0, 0, NULL));
        check_first_vertex(skinner, self.instance, (qs_vec3){ -1, -1, 0 }, (qs_vec3){ 0, 0, 1 });
        qs_gl_skinner_free(skinner);
        free_figure(&self);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colours_and_the_image_multiply),
        cmocka_unit_test(each_material_decides_what_alpha_means),
        cmocka_unit_test(translucent_meshes_blend_from_back_to_front),
        cmocka_unit_test(translucent_triangles_are_sorted_across_meshes),
        cmocka_unit_test(emission_adds_to_the_light_and_unlit_ignores_both),
        cmocka_unit_test(an_emissive_image_has_its_own_coordinates_and_filter),
        cmocka_unit_test(a_flat_mesh_is_shaded_by_its_faces),
        cmocka_unit_test(an_image_wraps_as_its_material_says),
        cmocka_unit_test(a_one_sided_face_shows_only_its_front_even_when_mirrored),
        cmocka_unit_test(morphs_and_stretch_are_exact_and_leave_no_trace),
    };
    return run_on_both_apis(tests);
}
