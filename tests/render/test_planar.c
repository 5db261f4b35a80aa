#include <stdio.h>
#include <string.h>

#include "render/stage.h"

#define SQUARE "{'art':{'width':40,'height':40}}"
#define WHOLE_PAGE "page.png\nsize:1,1\nart\nbounds:0,0,1,1\n"

static const float clear[4] = { 0 }, teal[4] = { 0.2f, 0.4f, 0.6f, 1 };

/* A unit is a pixel, and the origin is in the middle. */
static const qs_gl_view view = { sizeof view, 0, { 0, 0, 0, 1 }, { 0, 0, 0 }, 20, { 0.5f, 0.5f }, STAGE_SIDE, 0 };

/* The arguments are JSON with single quotes. */
static figure load_skeleton(const char *slots, const char *attachments, const char *clips)
{
    char text[2048];
    snprintf(text, sizeof text,
             "{'skeleton':{'spine':'4.3.01'},'bones':[{'name':'root'}],'slots':[%s],"
             "'skins':[{'name':'default','attachments':{%s}}],'animations':{%s}}",
             slots, attachments, clips);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return load_figure(text, NULL);
}

static void draw_with_page(figure self, const char *atlas_text, qs_image page, const float background[4])
{
    qs_source source = text_source("atlas", atlas_text);
    qs_atlas *atlas = qs_atlas_load(&source, NULL, NULL);
    assert_true(qs_gl_renderer_set_atlas(self.renderer, atlas, NULL));
    assert_true(qs_gl_renderer_set_page(self.renderer, 0, &page, qs_atlas_page_at(atlas, 0)->premultiplied, NULL));
    draw_figure(&self, &view, background);
    free_figure(&self);
    qs_atlas_free(atlas);
}

static figure one_square(const char *slot_fields)
{
    char slot[256];
    snprintf(slot, sizeof slot, "{'name':'a','bone':'root','attachment':'art'%s}", slot_fields);
    return load_skeleton(slot, "'a':" SQUARE, "");
}

/* The source is (0.8, 0.4, 0) at alpha 0.6, so (0.48, 0.24, 0) premultiplied, over (0.2, 0.4, 0.6). */
static void each_blend_mode_follows_its_formula(void **state)
{
    (void)state;
    qs_image page = { 1, 1, (uint8_t[]){ 204, 102, 0, 153 } };
    draw_with_page(one_square(""), WHOLE_PAGE, page, teal);
    assert_pixel(20, 20, 0.56 * 255, 0.40 * 255, 0.24 * 255, 255);
    draw_with_page(one_square(",'blend':'additive'"), WHOLE_PAGE, page, teal);
    assert_pixel(20, 20, 0.68 * 255, 0.64 * 255, 0.60 * 255, 255);
    draw_with_page(one_square(",'blend':'multiply'"), WHOLE_PAGE, page, teal);
    assert_pixel(20, 20, 0.176 * 255, 0.256 * 255, 0.24 * 255, 255);
    draw_with_page(one_square(",'blend':'screen'"), WHOLE_PAGE, page, teal);
    assert_pixel(20, 20, 0.584 * 255, 0.544 * 255, 0.60 * 255, 255);

    draw_with_page(one_square(""), WHOLE_PAGE, page, clear);
    assert_pixel(20, 20, 204, 102, 0, 153);
    page.pixels = (uint8_t[]){ 122, 61, 0, 153 };
    draw_with_page(one_square(""), "page.png\nsize:1,1\npma:true\nart\nbounds:0,0,1,1\n", page, clear);
    assert_pixel(20, 20, 204, 102, 0, 153);
}

static void the_tint_runs_from_dark_to_light(void **state)
{
    (void)state;
    qs_image page = { 1, 1, (uint8_t[]){ 255, 51, 0, 255 } };
    draw_with_page(one_square(",'color':'66ff33cc','dark':'ff3399'"), WHOLE_PAGE, page, clear);
    assert_pixel(20, 20, 0x66, 0.2 * 0xff + 0.8 * 0x33, 0x99, 0xcc);
}

static void a_soft_edge_has_no_dark_fringe(void **state)
{
    (void)state;
    qs_image page = { 2, 1, (uint8_t[]){ 255, 255, 255, 255, 0, 0, 0, 0 } };
    draw_with_page(one_square(""), "page.png\nfilter:Linear,Linear\nart\nbounds:0,0,2,1\n", page, clear);
    for (int x = 10; x < 30; x++)
        assert_pixel(x, 20, 255, 255, 255, 255 * (29.5 - x) / 20);
}

static void dim_light_over_nothing_is_faint_and_not_black(void **state)
{
    (void)state;
    qs_image page = { 1, 1, (uint8_t[]){ 51, 34, 0, 255 } };
    draw_with_page(one_square(",'blend':'additive'"), WHOLE_PAGE, page, clear);
    assert_pixel(20, 20, 255, 170, 0, 51);
    draw_with_page(one_square(",'blend':'screen'"), WHOLE_PAGE, page, clear);
    assert_pixel(20, 20, 255, 170, 0, 51);
    draw_with_page(one_square(",'blend':'multiply'"), WHOLE_PAGE, page, clear);
    assert_pixel(20, 20, 0, 0, 0, 255 - (51 + 34) / 3.0);
}

/* A 4x4 image trimmed to 2x1, red then green, on a page that is otherwise blue. */
static void a_trimmed_region_shows_upright_at_every_rotation(void **state)
{
    (void)state;
    static const struct {
        int degrees, red, green;
    } packings[] = { { 0, 5, 6 }, { 90, 9, 5 }, { 180, 6, 5 }, { 270, 5, 9 } };
    for (size_t i = 0; i < 4; i++) {
        uint8_t pixels[16][4];
        for (int at = 0; at < 16; at++) {
            bool red = at == packings[i].red, green = at == packings[i].green;
            memcpy(pixels[at], (uint8_t[]){ red ? 255 : 0, green ? 255 : 0, red || green ? 0 : 255, 255 }, 4);
        }
        char atlas[256];
        snprintf(atlas, sizeof atlas,
                 "p.png\nsize:4,4\nfilter:Nearest,Nearest\nart\nbounds:1,1,2,1\noffsets:1,1,4,4\nrotate:%d\n",
                 packings[i].degrees);
        draw_with_page(one_square(""), atlas, (qs_image){ 4, 4, pixels[0] }, clear);
        for (int at = 0; at < STAGE_SIDE * STAGE_SIDE; at++) {
            int x = at % STAGE_SIDE, y = at / STAGE_SIDE, kept = x >= 10 && x < 30 && y >= 20 && y < 30 ? 255 : 0;
            assert_pixel(x, y, x < 20 ? kept : 0, x < 20 ? 0 : kept, 0, kept);
        }
    }
}

/* A U of red through a mask, and then a green square at the top right, after the mask's end. */
static figure masked_figure(const char *mask_fields)
{
    char attachments[512];
    snprintf(attachments, sizeof attachments,
             "'m':{'m':{'type':'clipping','end':'a'%s,'vertexCount':8,"
             "'vertices':[-15,10,-5,10,-5,-5,5,-5,5,10,15,10,15,-15,-15,-15]}},"
             "'a':" SQUARE ",'b':{'art':{'x':15,'y':15,'width':10,'height':10}}",
             mask_fields);
    return load_skeleton("{'name':'m','bone':'root','attachment':'m'},"
                         "{'name':'a','bone':'root','attachment':'art','color':'ff0000ff'},"
                         "{'name':'b','bone':'root','attachment':'art','color':'00ff00ff'}",
                         attachments, "");
}

static void a_concave_mask_cuts_its_slots_alone(void **state)
{
    (void)state;
    for (int inverse = 0; inverse <= 1; inverse++) {
        draw_with_page(masked_figure(inverse ? ",'inverse':true" : ""), WHOLE_PAGE,
                       (qs_image){ 1, 1, (uint8_t[]){ 255, 255, 255, 255 } }, clear);
        for (int at = 0; at < STAGE_SIDE * STAGE_SIDE; at++) {
            int x = at % STAGE_SIDE, y = at / STAGE_SIDE;
            bool inside = x >= 5 && x < 35 && y >= 10 && y < 35 && !(x >= 15 && x < 25 && y < 25);
            int green = x >= 30 && y < 10 ? 255 : 0, red = !green && inside != inverse ? 255 : 0;
            assert_pixel(x, y, red, green, 0, red + green);
        }
    }
}

static void the_fit_leaves_out_what_is_masked_or_clear(void **state)
{
    (void)state;
    figure self = masked_figure("");
    qs_gl_view fitted = QS_GL_VIEW_DEFAULTS;
    assert_true(qs_gl_view_fit(&fitted, self.instance, NULL, NULL));
    assert_near(vec3_distance(fitted.pivot, (qs_vec3){ 2.5f, 2.5f, 0 }), 0, 1e-5);
    assert_near(fitted.height, 35 / 0.92, 1e-4);
    free_figure(&self);

    self = load_skeleton("{'name':'a','bone':'root','attachment':'art'},{'name':'b','bone':'root','attachment':'art','"
                         "color':'ffffff00'}",
                         "'a':" SQUARE ",'b':{'art':{'width':900,'height':900}}", "");
    assert_true(qs_gl_view_fit(&fitted, self.instance, NULL, NULL));
    assert_near(fitted.height, 40 / 0.92, 1e-4);
    free_figure(&self);
}

static void shear_flips_and_draw_order_reach_the_picture(void **state)
{
    (void)state;
    figure self = load_skeleton("{'name':'a','bone':'root','attachment':'art','color':'ff0000ff'},{'name':'b','bone':'"
                                "root','attachment':'art','color':'00ff00ff'}",
                                "'a':{'art':{'x':5,'width':10,'height':20}},'b':" SQUARE,
                                "'go':{'bones':{'root':{'scale':[{'x':-1,'y':1.41421356}],'shear':[{'y':-45}]}},"
                                "'drawOrder':[{'offsets':[{'slot':'a','offset':1}]}]}");
    assert_true(qs_instance_pose(self.instance, 0, 0, 0, NULL));
    draw_with_page(self, WHOLE_PAGE, (qs_image){ 1, 1, (uint8_t[]){ 255, 255, 255, 255 } }, clear);
    /* (u, v) goes to (v - u, v). */
    assert_pixel(23, 11, 255, 0, 0, 255);
    assert_pixel(7, 28, 255, 0, 0, 255);
    assert_pixel(15, 11, 0, 255, 0, 255);
    assert_pixel(2, 11, 0, 0, 0, 0);
}

static void a_missing_region_is_a_flat_shape(void **state)
{
    (void)state;
    figure self = one_square("");
    draw_figure(&self, &view, clear);
    const uint8_t *first = stage_pixel(0, 0);
    const double flat[4] = { first[0], first[1], first[2], 255 };
    assert_true(flat[0] + flat[1] + flat[2] > 400);
    assert_pixel(39, 39, flat[0], flat[1], flat[2], flat[3]);

    qs_error err;
    assert_null(qs_gl_renderer_create(stage_gl, self.model, "mat4", &err));
    assert_int_equal(err.code, QS_ERR_UNSUPPORTED);
    assert_false(qs_gl_renderer_set_texture(self.renderer, NULL, 0, &stage_image, &err));
    draw_with_page(self, "page.png\nother\nbounds:0,0,1,1\n", (qs_image){ 1, 1, (uint8_t[]){ 0, 0, 0, 255 } }, clear);
    assert_pixel(20, 20, flat[0], flat[1], flat[2], flat[3]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_blend_mode_follows_its_formula),
        cmocka_unit_test(the_tint_runs_from_dark_to_light),
        cmocka_unit_test(a_soft_edge_has_no_dark_fringe),
        cmocka_unit_test(dim_light_over_nothing_is_faint_and_not_black),
        cmocka_unit_test(a_trimmed_region_shows_upright_at_every_rotation),
        cmocka_unit_test(a_concave_mask_cuts_its_slots_alone),
        cmocka_unit_test(the_fit_leaves_out_what_is_masked_or_clear),
        cmocka_unit_test(shear_flips_and_draw_order_reach_the_picture),
        cmocka_unit_test(a_missing_region_is_a_flat_shape),
    };
    return run_on_both_apis(tests);
}
