/* glTF from memory: the caller's files, compressed views, materials, and failing allocations. */
#include <meshoptimizer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qskin/qskin.h"
#include "support/support.h"

static const float POSITIONS[3][3] = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 2.5f, 0 } };
static const uint8_t COLORS[3][4] = { { 255, 0, 0 }, { 0, 255, 0 }, { 0, 0, 51 } };
static const float TANGENTS[3][4] = { { 1, 0, 0, 1 }, { 1, 0, 0, -1 }, { 0, 0, 0, 1 } };

typedef struct files {
    unsigned char buffer[512];
    char json[2048];
} files;

static bool find_file(void *user, const char *path, qs_source *found)
{
    files *f = user;
    bool is_image = strcmp(path, "art/my skin.png") == 0;
    *found =
        (qs_source){ .data = is_image ? (const void *)"image" : f->buffer, .size = is_image ? 5 : sizeof f->buffer };
    return is_image || strcmp(path, "a.bin") == 0;
}

/* A mirrored triangle whose positions, normals and indices are compressed. */
static void make_files(files *f)
{
    unsigned char positions[3][12], normals[3][4];
    meshopt_encodeFilterExp(positions, 3, 12, 16, (const float *)POSITIONS);
    meshopt_encodeFilterOct(normals, 3, 4, 8, (const float[]){ 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0 });
    memset(f->buffer, 0, sizeof f->buffer);
    size_t sizes[] = { meshopt_encodeVertexBuffer(f->buffer, 128, positions, 3, 12),
                       meshopt_encodeVertexBuffer(f->buffer + 128, 128, normals, 3, 4),
                       meshopt_encodeIndexBuffer(f->buffer + 256, 128, (const unsigned[]){ 0, 1, 2 }, 3) };
    memcpy(f->buffer + 384, COLORS, sizeof COLORS);
    memcpy(f->buffer + 400, TANGENTS, sizeof TANGENTS);
    snprintf(
        f->json, sizeof f->json,
        "{'nodes':[{'mesh':0,'scale':[-1,1,1]}],'buffers':[{'uri':'a.bin','byteLength':512},{'byteLength':99}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':1,'COLOR_0':3,'TANGENT':4},'indices':2,'"
        "material':0}]}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':1,'componentType':5120,'normalized':true,'count':3,'type':'VEC3'},"
        "{'bufferView':2,'componentType':5123,'count':3,'type':'SCALAR'},"
        "{'bufferView':3,'componentType':5121,'normalized':true,'count':3,'type':'VEC3'},"
        "{'bufferView':4,'componentType':5126,'count':3,'type':'VEC4'}],"
        "'bufferViews':[{'buffer':1,'byteLength':36,'extensions':{'EXT_meshopt_compression':"
        "{'buffer':0,'byteLength':%zu,'count':3,'byteStride':12,'mode':'ATTRIBUTES','filter':'EXPONENTIAL'}}},"
        "{'buffer':1,'byteLength':12,'byteStride':4,'extensions':{'EXT_meshopt_compression':{'buffer':0,"
        "'byteOffset':128,'byteLength':%zu,'count':3,'byteStride':4,'mode':'ATTRIBUTES','filter':'OCTAHEDRAL'}}},"
        "{'buffer':1,'byteLength':6,'extensions':{'EXT_meshopt_compression':"
        "{'buffer':0,'byteOffset':256,'byteLength':%zu,'count':3,'byteStride':2,'mode':'TRIANGLES'}}},"
        "{'buffer':0,'byteOffset':384,'byteLength':12,'byteStride':4},{'buffer':0,'byteOffset':400,'byteLength':48}],"
        "'materials':[{'name':'leaf','alphaMode':'MASK','alphaCutoff':0.25,'doubleSided':true,"
        "'pbrMetallicRoughness':{'baseColorFactor':[1,0.5,1,1],'baseColorTexture':{'index':0}}}],"
        "'textures':[{'source':0,'sampler':0}],'samplers':[{'wrapT':33071}],'images':[{'uri':'art/my%%20skin.png'}],"
        "'asset':{'version':'2.0'}}",
        sizes[0], sizes[1], sizes[2]);
    for (char *quote = f->json; (quote = strchr(quote, '\''));)
        *quote = '"';
}

static qs_model *load_with_files(const qs_source *source, const qs_load_opts *given, qs_error *err)
{
    files f;
    make_files(&f);
    qs_load_opts opts = *given;
    opts.find_file = find_file;
    opts.find_user = &f;
    qs_source own = text_source("a.gltf", f.json);
    return qs_model_load(source && source->size ? source : &own, 1, &opts, err);
}

static void a_caller_supplies_the_files(void **state)
{
    (void)state;
    qs_model *model = load_with_files(NULL, &(qs_load_opts)QS_LOAD_DEFAULTS, NULL);
    assert_non_null(model);
    const qs_mesh *mesh = qs_model_mesh(model, 0);
    assert_near(vec3_distance(mesh->positions[1], (qs_vec3){ -1, 0, 0 }), 0, 1e-6);
    assert_near(vec3_distance(mesh->positions[2], (qs_vec3){ 0, 2.5f, 0 }), 0, 1e-6);
    assert_near(vec3_distance(mesh->normals[2], (qs_vec3){ 0, 0, 1 }), 0, 1e-6);
    assert_memory_equal(mesh->triangles, ((uint32_t[]){ 0, 1, 2 }), 3 * sizeof(uint32_t));
    assert_memory_equal(mesh->colors + 8, ((float[]){ 0, 0, 0.2f, 1 }), 4 * sizeof(float));
    assert_true(mesh->tangents[0] == -1 && mesh->tangents[3] == -1 && mesh->tangents[7] == 1);
    assert_near(vec3_distance((qs_vec3){ mesh->tangents[8], mesh->tangents[9], 0 }, (qs_vec3){ 0, 0, 0 }), 1, 1e-6);
    const qs_material *surface = mesh->surface;
    assert_string_equal(mesh->material, "leaf");
    assert_true(surface->color[1] == 0.5f && surface->alpha_cutoff == 0.25f && surface->double_sided);
    assert_true(surface->alpha_mode == QS_ALPHA_MASK && surface->wrap[0] == QS_WRAP_REPEAT &&
                surface->wrap[1] == QS_WRAP_CLAMP);
    assert_memory_equal(qs_model_get_image(model, (uint32_t)surface->image)->data, "image", 5);
    qs_model_free(model);
}

static void a_model_in_memory_opens_no_file(void **state)
{
    (void)state;
    files f;
    qs_error err;
    make_files(&f);
    char *text = replace_text(f.json, "a.bin", "hero.glb");
    qs_source source = text_source("testdata/gltf/a.gltf", text);
    assert_null(qs_model_load(&source, 1, NULL, &err));
    assert_int_equal(err.code, QS_ERR_READ);
    assert_contains(err.message, "find_file, which is not set");
    assert_null(load_with_files(&source, &(qs_load_opts)QS_LOAD_DEFAULTS, &err));
    assert_contains(err.message, "cannot read \"hero.glb\": find_file does not have it");
    free(text);
}

static void a_game_finds_the_whole_material_in_either_format(void **state)
{
    (void)state;
    static const char *const PATHS[] = { "testdata/qsk/lamp.gltf", "testdata/qsk/lamp.qsk" };
    for (size_t i = 0; i < 2; i++) {
        qs_model *model = qs_model_load(&(qs_source){ .path = PATHS[i] }, 1, NULL, NULL);
        assert_non_null(model);
        const qs_mesh *shade = qs_model_mesh(model, 0), *sign = qs_model_mesh(model, 1);
        const qs_material *m = shade->surface;
        assert_true(m->metallic == 0.75f && m->roughness == 0.25f && m->emissive[1] == 0.5f &&
                    m->emissive_strength == 3 && m->normal_scale == 0.5f && m->occlusion_strength == 0.625f);
        assert_true(!m->unlit && !shade->flat && sign->surface->unlit && sign->flat);
        assert_int_equal(m->map_count, QS_CORE_MAPS + 1);
        assert_int_equal(m->image, m->maps[QS_MAP_COLOR].image);
        assert_int_equal(m->maps[QS_MAP_NORMAL].min_filter, QS_FILTER_LINEAR_MIPMAP_LINEAR);
        assert_near(qs_mesh_uvs(shade, m->maps[QS_MAP_OCCLUSION].uv_set)[0], 0.7, 1e-5);
        assert_ptr_equal(qs_mesh_uvs(sign, 2), sign->uvs);
        assert_contains(m->extensions, "\"index\":5");
        assert_contains(qs_model_describe(model)->copyright, "the qskin project");
        assert_true(qs_model_describe(model)->flags & QS_MODEL_FACES_BACK);
        assert_true(qs_model_find_joint(model, "hook") >= 0);
        qs_model_free(model);
    }
}

static bool load_one(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_model *model = load_with_files(source, opts, err);
    qs_model_free(model);
    return model != NULL;
}

static bool load_twice(const qs_source *source, const qs_load_opts *given, qs_error *err)
{
    qs_load_opts opts = *given;
    opts.flags = QS_LOAD_STRETCH;
    qs_model *model = qs_model_load((qs_source[]){ *source, *source }, 2, &opts, err);
    qs_model_free(model);
    return model != NULL;
}

static void any_allocation_may_fail_and_any_cut_is_refused(void **state)
{
    (void)state;
    sweep_allocations(load_one, text_source("a.gltf", ""));
    sweep_allocations(load_twice, (qs_source){ .path = "tests/fuzz/cases/gltf/random.glb" });
    sweep_allocations(load_twice, (qs_source){ .path = "testdata/qsk/lamp.gltf" });
    qs_source packed = { .path = "lamp.qsk" };
    char *lamp = read_whole_file("testdata/qsk/lamp.qsk", &packed.size);
    packed.data = lamp;
    sweep_allocations(load_one, packed);
    free(lamp);
    qs_source arm = { .path = "arm.glb" };
    char *bytes = read_whole_file("tests/fuzz/cases/gltf/arm.glb", &arm.size);
    arm.data = bytes;
    assert_int_equal(sweep_truncations(load_twice, arm), arm.size);
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_caller_supplies_the_files),
        cmocka_unit_test(a_model_in_memory_opens_no_file),
        cmocka_unit_test(a_game_finds_the_whole_material_in_either_format),
        cmocka_unit_test(any_allocation_may_fail_and_any_cut_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
