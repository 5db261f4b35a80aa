#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "qskin/image.h"
#include "support/support.h"

static char root[] = "/tmp/qskin-find-XXXXXX";
static const char *const folders[] = { "game", "model/" };

static int make_tree(void **state)
{
    (void)state;
    static const char *const inner[] = { "game",  "game/Models",   "game/Models/imp",
                                         "model", "model/dir.png", "model-private" };
    static const char *const files[] = {
        "game/Models/imp/skin.tga",
        "game/Models/imp/horn_d.tga",
        "model/skin.png",
        "model/Face.PNG",
        "model/face.jpg",
        "model/eye.png",
        "model/EYE.png",
        "model/hair.dds",
        "model/hair.png",
        "model/tail.dds",
        "model/a.b.jpeg",
        "model/\xc3\x84rm.png",
        "secret.png",
        "model-private/key.png",
    };
    if (!mkdtemp(root) || chdir(root) != 0)
        return -1;
    for (size_t i = 0; i < sizeof inner / sizeof *inner; i++)
        mkdir(inner[i], 0700);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        FILE *file = fopen(files[i], "w");
        if (!file || fclose(file) != 0)
            return -1;
    }
    return symlink("../secret.png", "model/leak.png") | symlink("../model-private", "model/door") |
           symlink("skin.png", "model/alias.png") | symlink("loop.png", "model/loop.png") |
           symlink("model", "shortcut") | mkfifo("model/pipe.png", 0600);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static int remove_tree(void **state)
{
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static const char *found(const char *name)
{
    static char path[256];
    static qs_error err;
    if (qs_image_find(name, folders, 2, path, sizeof path, &err))
        return path;
    assert_int_equal(err.code, QS_ERR_READ);
    return err.message;
}

static void the_longest_tail_wins(void **state)
{
    (void)state;
    assert_string_equal(found("models/imp/skin"), "game/Models/imp/skin.tga");
    assert_string_equal(found("C:\\Doom\\base\\MODELS\\Imp\\skin.TGA"), "game/Models/imp/skin.tga");
    assert_string_equal(found("models/other/skin"), "model/skin.png");
    assert_string_equal(found("./a/b/c/d/e/f/g/h/i/j/k/l/m/n/o/p/q/r//models/./imp/horn"),
                        "game/Models/imp/horn_d.tga");
    assert_string_equal(found("..\\maps\\skin.bmp"), "model/skin.png");
}

static void the_closest_spelling_wins(void **state)
{
    (void)state;
    assert_string_equal(found("eye.png"), "model/eye.png");
    assert_string_equal(found("EYE.png"), "model/EYE.png");
    assert_string_equal(found("eye"), "model/eye.png");
    assert_string_equal(found("Eye"), "model/EYE.png");
    assert_string_equal(found("face"), "model/Face.PNG");
    assert_string_equal(found("FACE.JPG"), "model/face.jpg");
    assert_string_equal(found("hair.dds"), "model/hair.png");
    assert_string_equal(found("tail.dds"), "model/tail.dds");
    assert_string_equal(found("a.b"), "model/a.b.jpeg");
    assert_string_equal(found("\xc3\xa4RM"), "model/\xc3\x84rm.png");
    assert_string_equal(found("\xe4rm"), "model/\xc3\x84rm.png"); /* as Windows writes it */
}

static void nothing_leads_outside(void **state)
{
    (void)state;
    char absolute[64];
    snprintf(absolute, sizeof absolute, "%s/secret.png", root);
    const char *const names[] = { absolute, "..", "", "/", "dir.png", "pipe.png", "loop.png" };
    const char *const outside[] = { "../secret.png", "..\\secret", "../model-private/key.png", "leak", "door/key.png" };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_contains(found(names[i]), "no PNG, TGA, JPEG or WebP");
    for (size_t i = 0; i < sizeof outside / sizeof *outside; i++)
        assert_contains(found(outside[i]), "lies outside the model's folder");
}

static void links_that_stay_inside_are_followed(void **state)
{
    (void)state;
    assert_string_equal(found("alias"), "model/alias.png");
    char path[64];
    assert_true(qs_image_find("skin", (const char *[]){ "absent", "shortcut" }, 2, path, sizeof path, NULL));
    assert_string_equal(path, "shortcut/skin.png");
}

static void bad_calls_are_refused(void **state)
{
    (void)state;
    char path[sizeof "model/skin.png"];
    qs_error err;
    assert_true(qs_image_find("skin", folders, 2, path, sizeof path, &err));
    assert_false(qs_image_find("skin", folders, 2, path, sizeof path - 1, &err));
    assert_int_equal(err.code, QS_ERR_ARGUMENT);
    assert_false(qs_image_find(NULL, folders, 2, path, sizeof path, &err));
    assert_int_equal(err.code, QS_ERR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_tail_wins), cmocka_unit_test(the_closest_spelling_wins),
        cmocka_unit_test(nothing_leads_outside), cmocka_unit_test(links_that_stay_inside_are_followed),
        cmocka_unit_test(bad_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, make_tree, remove_tree);
}
