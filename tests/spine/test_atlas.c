#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qskin/atlas.h"
#include "support/support.h"

static qs_atlas *parse(const char *text)
{
    qs_error err;
    qs_source source = text_source("x.atlas", text);
    qs_atlas *atlas = qs_atlas_load(&source, NULL, &err);
    if (!atlas)
        fail_msg("%s", err.message);
    return atlas;
}

static void both_layouts_say_the_same(void **state)
{
    (void)state;
    const char *texts[] = {
        "\r\nfirst page.png\r\nsize: 64,32\r\nformat: RGBA8888\r\nfilter: Linear,Nearest\r\nrepeat: x\r\nhead/left "
        "eye\r\n"
        "  rotate: true\r\n  xy: 2, 4\r\n  size: 10, 6\r\n  split: 1, 1, 1, 1\r\n  orig: 20, 12\r\n  offset: 3, 1\r\n"
        "  index: -1\r\n\r\nsecond.png\r\nplain\r\n  rotate: false\r\n  xy: 0, 0\r\n  size: 8, 9\r\n  index: 2\r\n",
        "\xEF\xBB\xBF"
        "first page.png\r\tsize:64,32\r\tfilter:Linear,Nearest\r\trepeat:x\r\tscale:0.5\rhead/left eye "
        "\r\tbounds:2,4,10,6\r"
        "\toffsets:3,1,20,12\r\trotate:90\r \r\rsecond.png\rpma:true\rplain\rindex:2\rorigin:1.5,a\rbounds:0,0,8,9",
    };
    for (int newer = 0; newer < 2; newer++) {
        qs_atlas *atlas = parse(texts[newer]);
        assert_true(qs_atlas_page_count(atlas) == 2 && qs_atlas_region_count(atlas) == 2);
        assert_true(!qs_atlas_page_at(atlas, 2) && !qs_atlas_region_at(atlas, 2) && !qs_atlas_find(atlas, "Plain"));
        const qs_atlas_page *first = qs_atlas_page_at(atlas, 0), *second = qs_atlas_page_at(atlas, 1);
        assert_string_equal(first->image, "first page.png");
        assert_true(first->width == 64 && first->height == 32 && first->nearest && first->repeat_x && !first->repeat_y);
        assert_true(!first->premultiplied && first->states_alpha == newer);
        assert_true(second->width == 0 && second->premultiplied == newer && !second->nearest);

        const qs_atlas_region *eye = qs_atlas_find(atlas, "head/left eye"), *plain = qs_atlas_find(atlas, "plain");
        assert_true(eye->page == 0 && eye->x == 2 && eye->y == 4 && eye->width == 10 && eye->height == 6);
        assert_true(eye->left == 3 && eye->bottom == 1 && eye->full_width == 20 && eye->full_height == 12);
        assert_true(eye->rotation == 90 && eye->index == -1);
        assert_true(plain->page == 1 && plain->full_width == 8 && plain->full_height == 9 && plain->index == 2);
        qs_atlas_free(atlas);
    }
}

static void spaces_round_a_name_count_only_where_regions_differ_by_them(void **state)
{
    (void)state;
    qs_atlas *atlas = parse("p.png\na \nbounds:0,0,1,1\n b\nbounds:1,0,1,1\nc \nbounds:2,0,1,1\nc\nbounds:3,0,1,1\n"
                            " c\nbounds:4,0,1,1\nd\nbounds:5,0,1,1\nd e\nbounds:6,0,1,1\n");
    static const struct {
        const char *name;
        uint32_t x;
    } cases[] = { { "a ", 0 }, { "a", 0 },  { " b", 1 },  { "b", 1 },   { "c ", 2 },
                  { "c", 3 },  { " c", 4 }, { " d ", 5 }, { "d e ", 6 } };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        assert_non_null(qs_atlas_find(atlas, cases[i].name));
        assert_int_equal(qs_atlas_find(atlas, cases[i].name)->x, cases[i].x);
    }
    assert_true(!qs_atlas_find(atlas, " ") && !qs_atlas_find(atlas, "de") && !qs_atlas_find(atlas, "e "));
    assert_string_equal(qs_atlas_region_at(atlas, 0)->name, "a");
    qs_atlas_free(atlas);
}

/* The point is one pixel right of the trimmed image's top left corner, and two down. Turning counter-clockwise takes
 * that corner to the bottom left, the bottom right and the top right. */
static void each_rotation_maps_onto_the_page(void **state)
{
    (void)state;
    const float want[4][2] = { { 101, 202 }, { 102, 209 }, { 109, 204 }, { 104, 201 } };
    for (int quarter = 0; quarter < 4; quarter++) {
        char text[128];
        snprintf(text, sizeof text, "p.png\nr\nbounds:100,200,10,6\noffsets:3,1,20,12\nrotate:%d\n", 90 * quarter);
        qs_atlas *atlas = parse(text);
        float at[2] = { 4 / 20.0f, 7 / 12.0f };
        qs_atlas_map(qs_atlas_region_at(atlas, 0), at, at);
        assert_near(at[0], want[quarter][0], 1e-4);
        assert_near(at[1], want[quarter][1], 1e-4);
        qs_atlas_free(atlas);
    }
}

static void trimming_shrinks_a_quad_onto_the_kept_pixels(void **state)
{
    (void)state;
    qs_atlas *atlas = parse("p.png\nr\nbounds:100,200,10,6\noffsets:3,1,20,12\n");
    float corners[12] = { 0, 0, 0, 0, 24, 0, 40, 24, 0, 40, 0, 0 }, uvs[8];
    const float want[4][4] = { { 6, 2, 100, 206 }, { 6, 14, 100, 200 }, { 26, 14, 110, 200 }, { 26, 2, 110, 206 } };
    qs_atlas_trim_quad(qs_atlas_region_at(atlas, 0), corners, uvs);
    for (int i = 0; i < 4; i++) {
        float got[4] = { corners[3 * i], corners[3 * i + 1] };
        qs_atlas_map(qs_atlas_region_at(atlas, 0), &uvs[2 * i], &got[2]);
        for (int k = 0; k < 4; k++)
            assert_near(got[k], want[i][k], 1e-4);
    }
    qs_atlas_free(atlas);
}

static void faults_are_named_with_their_line(void **state)
{
    (void)state;
    static const struct {
        const char *text, *message;
        uint32_t line;
    } cases[] = {
        { "", "no regions", 0 },
        { "{\"bones\": []}", "this is JSON", 1 },
        { "p.png\nsize:1\n", "expected 2 whole numbers", 2 },
        { "p.png\npma:yes\n", "expected true or false", 2 },
        { "p.png\nr\nindex:1\n", "region \"r\" has no \"bounds\"", 2 },
        { "p.png\n\nr\nbounds:1,2,3,4\n", "the blank line before it starts a page", 4 },
        { "p.png\nr\nbounds:1,2,3,4,5\n", "expected 4 whole numbers", 3 },
        { "p.png\nr\nbounds:1,2,-3,4\n", "a whole number from 0", 3 },
        { "p.png\nr\nbounds:1,2,3,4\nrotate:45\n", "not 45", 4 },
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        qs_error err;
        qs_source source = text_source("x.atlas", cases[i].text);
        assert_null(qs_atlas_load(&source, NULL, &err));
        assert_contains(err.message, cases[i].message);
        assert_string_equal(err.file, "x.atlas");
        assert_int_equal(err.line, cases[i].line);
    }
    qs_error err;
    assert_null(qs_atlas_load(&(qs_source){ .path = "testdata/spine/angler.png" }, NULL, &err));
    assert_contains(err.message, "not a Spine atlas");
}

static bool load_and_free(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_atlas *atlas = qs_atlas_load(source, opts, err);
    bool loaded = atlas != NULL;
    qs_atlas_free(atlas);
    return loaded;
}

static void every_allocation_may_fail_and_every_truncation_is_safe(void **state)
{
    (void)state;
    char *text = read_whole_file("testdata/spine/angler.atlas", NULL);
    sweep_allocations(load_and_free, text_source("angler.atlas", text));
    assert_true(sweep_truncations(load_and_free, text_source("angler.atlas", text)) > 100);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_layouts_say_the_same),
        cmocka_unit_test(spaces_round_a_name_count_only_where_regions_differ_by_them),
        cmocka_unit_test(each_rotation_maps_onto_the_page),
        cmocka_unit_test(trimming_shrinks_a_quad_onto_the_kept_pixels),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(every_allocation_may_fail_and_every_truncation_is_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
