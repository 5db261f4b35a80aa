/* Finding a mesh's image as Doom 3, Cube 2 and Quake do. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "qskin/image.h"
#include "support/support.h"

#define MESH(inside) "mesh { " inside " numverts 0 }\n"
#define MODEL(meshes) "MD5Version 10 numJoints 0 numMeshes 9 joints { }\n" meshes
#define PLAIN(material) MODEL(MESH("shader \"" material "\""))

static char root[32];
static qs_error last_warning;

static int enter_folder(void **state)
{
    (void)state;
    memcpy(root, "/tmp/qskin-mtr-XXXXXX", sizeof "/tmp/qskin-mtr-XXXXXX");
    last_warning = (qs_error){ 0 };
    return mkdtemp(root) ? chdir(root) : -1;
}

static int leave_folder(void **state)
{
    (void)state;
    char command[64];
    snprintf(command, sizeof command, "rm -r %s", root);
    return system(command);
}

static void put(const char *path, const char *text)
{
    char folder[256];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void keep_warning(void *user, const qs_error *warning)
{
    (void)user;
    last_warning = *warning;
}

/* Each mesh's image or error, with a space after it. */
static const char *images_of(const char *text, const char *model_path)
{
    static char all[2048];
    qs_source source = text_source(model_path, text);
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.warn = keep_warning;
    qs_model *model = qs_model_load(&source, 1, NULL, NULL);
    qs_image_search *search = qs_image_search_create((const char *[]){ "game" }, 1, &opts, NULL);
    assert_true(model && search);
    char *end = all;
    for (uint32_t m = 0; m < qs_model_describe(model)->mesh_count; m++) {
        qs_error err;
        char path[256];
        bool found = qs_image_search_mesh(search, model, m, model_path, path, sizeof path, &err);
        end = stpcpy(stpcpy(end, found ? path : err.message), " ");
    }
    qs_image_search_free(search);
    qs_model_free(model);
    return all;
}

static void a_materials_diffuse_stage_names_the_image(void **state)
{
    (void)state;
    static const char *const bodies[] = {
        "models/imp { diffusemap art/skin.tga }",
        "\xef\xbb\xbfmaterial MODELS\\Imp\r\n{\r\n\tDiffuseMap \"Art\\Skin.dds\"\r\n}",
        "models/imp\302\240{ diffusemap\302\240art/skin }",
        "table t { { 0, 1 } } models/imp{{map art/skin//c\nblend diffusemap}}",
        "models/imp { bumpmap addnormals(a.tga, heightmap(b, 4)) { blend add map art/other } diffusemap art/skin }",
        "models/imp { qer_editorimage art/other { if ( parm7 > 0 ) blend diffusemap map scale( art/skin, 1, 1 ) } }",
        "/* models/imp { diffusemap art/other } */ models/imp { // diffusemap art/other }\n diffusemap art/skin }",
        "models/imp { diffusemap art/skin } models/imp { diffusemap art/other }",
        "models/imp { { blend bumpmap map art/other } { blend gl_one, gl_one map art/skin } diffusemap _white }",
        "models/imp { { stage normalMap map art/other } { stage diffuseMap map art/skin } }",
        "models/imp { qer_editorimage art/other basecolormap art/skin }",
    };
    put("game/art/skin.webp", "");
    put("game/art/other.png", "");
    put("game/models/imp.png", "");
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        put("game/Materials/monsters/a.MTR", bodies[i]);
        assert_string_equal(images_of(PLAIN("models/imp"), NULL), "game/art/skin.webp ");
    }
    assert_string_equal(images_of(PLAIN("Models\\Imp.tga"), NULL), "game/art/skin.webp ");
    assert_string_equal(last_warning.message, "");
}

static void a_game_may_lie_below_the_folder(void **state)
{
    (void)state;
    put("game/doom/base/materials/a.mtr", "imp { diffusemap art/skin } lost { diffusemap art/absent }");
    put("game/doom/base/art/skin.jpg", "");
    assert_string_equal(images_of(PLAIN("imp"), NULL), "game/doom/base/art/skin.jpg ");
    assert_contains(images_of(PLAIN("lost"), NULL), "image was found for");
}

static void a_broken_material_file_is_a_warning(void **state)
{
    (void)state;
    put("game/a.mtr", "imp { diffusemap skin }\nlost { diffusemap absent }\ncut { diffusemap skin");
    put("game/skin.png", "");
    put("secret.png", "");
    put("game/b.mtr", "thief { diffusemap ../secret.png }");
    assert_string_equal(images_of(PLAIN("imp"), NULL), "game/skin.png ");
    assert_string_equal(last_warning.file, "game/a.mtr");
    assert_int_equal(last_warning.line, 3);
    assert_contains(images_of(PLAIN("lost"), NULL), "found for \"absent\"");
    assert_contains(images_of(PLAIN("cut"), NULL), "found for \"cut\"");
    assert_contains(images_of(PLAIN("thief"), NULL), "--root");
}

static const char OGRE[] = MODEL(MESH("// meshes: Upper body \r\n shader \"01 - Default\"")
                                     MESH("shader \"01 - Default\" //meshes: legs\n") MESH("shader \"horn\""));

static void md5skin_lines_name_each_meshs_image(void **state)
{
    (void)state;
    put("game/ogre/md5.cfg", "md5load \"gun.md5mesh\"\nmd5skin * gun.png\n"
                             "md5load ogre.md5mesh ogre; md5skin * \"all.png\"\r\n"
                             "md5skin \"Upper body\" \"<dds><mad:2>top.png\" mask.png 0.4 // md5skin legs gun.png\n"
                             "md5skin legs ../shared/legs.jpg\nmd5load hat.md5mesh\nmd5skin legs gun.png");
    static const char *const images[] = { "game/ogre/gun.png", "game/ogre/all.png",    "game/ogre/top.png",
                                          "game/top.png",      "game/shared/legs.tga", "game/other/top.png" };
    for (size_t i = 0; i < sizeof images / sizeof *images; i++)
        put(images[i], "");
    assert_string_equal(images_of(OGRE, "game/ogre/ogre.md5mesh"),
                        "game/ogre/top.png game/shared/legs.tga game/ogre/all.png ");
    assert_string_equal(images_of(PLAIN(""), "game/ogre/Gun.qsk"), "game/ogre/gun.png ");
    put("game/ogre/md5.cfg", "md5dir other\nmd5load m.md5mesh\nmd5skin * top.png");
    assert_string_equal(images_of(PLAIN("x"), "game/ogre/m.md5mesh"), "game/other/top.png ");
    put("game/packages/models/other/top.png", "");
    assert_string_equal(images_of(PLAIN("x"), "game/ogre/m.md5mesh"), "game/packages/models/other/top.png ");
}

static void quake_names_a_skin_after_its_material(void **state)
{
    (void)state;
    put("game/progs/soldier_00_00.tga", "");
    put("game/progs/soldier_01_00.tga", "");
    assert_string_equal(images_of(PLAIN("progs/Soldier"), NULL), "game/progs/soldier_00_00.tga ");
}

static void a_folder_is_listed_once(void **state)
{
    (void)state;
    char path[64];
    put("game/One.tga", "");
    qs_image_search *search = qs_image_search_create((const char *[]){ "game", "./game/" }, 2, NULL, NULL);
    assert_true(qs_image_search_name(search, "one", path, sizeof path, NULL));
    put("game/Two.tga", "");
    assert_false(qs_image_search_name(search, "two", path, sizeof path, NULL));
    qs_image_search_free(search);
}

static bool search_ogre(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    char path[64];
    qs_model *model = qs_model_load(source, 1, opts, err);
    qs_image_search *search = model ? qs_image_search_create((const char *[]){ "game" }, 1, opts, err) : NULL;
    bool found = search && qs_image_search_mesh(search, model, 1, source->path, path, sizeof path, err) &&
                 qs_image_search_mesh(search, model, 2, source->path, path, sizeof path, err);
    qs_image_search_free(search);
    qs_model_free(model);
    return found;
}

static void every_allocation_may_fail(void **state)
{
    (void)state;
    put("game/md5.cfg", "md5skin legs Skin");
    put("game/a/b.mtr", "horn { diffusemap skin }");
    put("game/skin.tga", "");
    sweep_allocations(search_ogre, text_source("game/ogre.md5mesh", OGRE));
}

#define in_a_folder(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        in_a_folder(a_materials_diffuse_stage_names_the_image),
        in_a_folder(a_game_may_lie_below_the_folder),
        in_a_folder(a_broken_material_file_is_a_warning),
        in_a_folder(md5skin_lines_name_each_meshs_image),
        in_a_folder(quake_names_a_skin_after_its_material),
        in_a_folder(a_folder_is_listed_once),
        in_a_folder(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
