#include <math.h>

#include "figure.h"

/* From (0, 0) up to (0, 90), at an even pace. */
#define UPRIGHT "'vertexCount':6,'lengths':[90,180],'vertices':[0,-30,0,0,0,30,0,60,0,90,0,120]"
/* Along the x axis, where x = 90 s^3. */
#define SLOW_START "'vertexCount':6,'lengths':[90,180],'vertices':[0,0,0,0,0,0,0,0,90,0,90,0]"
/* Counter-clockwise from the origin, with sides of 30. */
#define SQUARE                                                                                                         \
    "'closed':true,'vertexCount':12,'lengths':[30,60,90,120],"                                                         \
    "'vertices':[0,10,0,0,10,0, 20,0,30,0,30,10, 30,20,30,30,20,30, 10,30,0,30,0,20]"

/* Bone a is 10 long and scaled by 2, b is 10 long, and c has no length. */
static void follow(const char *version, const char *holder, const char *path, const char *constraint, const char *keys)
{
    load(version,
         "'bones':[" ROOT ",{'name':'holder','parent':'root'%s},{'name':'a','parent':'root','length':10,'scaleX':2},"
         "{'name':'b','parent':'root','length':10},{'name':'c','parent':'root'},{'name':'d','parent':'root'}],"
         "'slots':[{'name':'s','bone':'holder','attachment':'p'}],"
         "'skins':[{'name':'default','attachments':{'s':{'p':{'type':'path',%s}}}}],"
         "'path':[{'name':'k','bones':['a','b','c','d'],'target':'s',%s}],'animations':{'a':{%s}}",
         holder, path, constraint, keys);
}

static void each_spacing_mode(void **state)
{
    (void)state;
    static const struct {
        const char *version, *constraint;
        double b, c, d;
    } cases[] = {
        { "4.2", "'spacing':1", 22, 33, 34 },
        { "3.8", "'spacing':1", 22, 33, 33 },
        { "4.2", "'spacingMode':'fixed','spacing':4", 8, 12, 16 },
        { "4.2", "'spacingMode':'percent','spacing':0.2", 18, 36, 54 },
        { "3.8", "'spacingMode':'percent','spacing':0.2", 18, 36, 54 },
        { "3.8", "'spacingMode':'percent','spacing':0.2,'rotateMode':'chainScale'", 18, 36, 36 },
        { "3.7", "'spacingMode':'fixed','spacing':4", 8, 12, 12 },
        { "3.6", "'spacing':1,'position':0.1", 31, 42, 42 },
        { "3.6", "'spacingMode':'fixed','spacing':4", 4, 8, 12 },
        { "3.6", "'spacingMode':'fixed','spacing':4,'rotateMode':'chainScale'", 8, 12, 12 },
        { "3.6", "'spacingMode':'percent','spacing':0.2", 18, 36, 54 },
        { "3.6", "'spacingMode':'percent','spacing':0.2,'rotateMode':'chainScale'", 36, 54, 54 },
        { "4.2", "'spacingMode':'proportional','spacing':0.5", 30, 45, 45.75 },
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        follow(cases[i].version, "", UPRIGHT, cases[i].constraint, "");
        assert_origin("b", 0, cases[i].b);
        assert_origin("c", 0, cases[i].c);
        assert_origin("d", 0, cases[i].d);
        assert_near(bone_angle("a"), 90, 1e-4);
        assert_near(bone_angle("c"), 90, 1e-4);
    }
}

static void an_open_path_goes_straight_on_and_a_closed_one_round(void **state)
{
    (void)state;
    follow("4.2", "", UPRIGHT, "'position':-0.5,'spacingMode':'percent','spacing':2", "");
    assert_origin("a", 0, -45);
    assert_origin("b", 0, 135);
    follow("4.2", "", SQUARE, "'positionMode':'fixed','position':-15,'spacingMode':'percent','spacing':1.25", "");
    assert_reaches("a", 1, 0, 13);
    assert_reaches("b", 1, 16, 0);
    assert_reaches("c", 1, 30, 16);
}

static void constant_speed_reads_ten_chords(void **state)
{
    (void)state;
    follow("4.2", "", SLOW_START, "'position':0.5", "");
    assert_origin("a", 90 * pow(0.7 + 0.1 * (0.5 - 0.343) / (0.512 - 0.343), 3), 0);
    follow("4.2", "", SLOW_START ",'constantSpeed':false", "'position':0.5", "");
    assert_origin("a", 90.0 / 8, 0);
}

static void a_fixed_position_scales_with_the_path_only_in_3_7_and_3_8(void **state)
{
    (void)state;
    const char *constraint = "'positionMode':'fixed','position':30";
    follow("4.0", ",'scaleY':2", UPRIGHT, constraint, "");
    assert_origin("a", 0, 30);
    follow("3.8", ",'scaleY':2", UPRIGHT, constraint, "");
    assert_origin("a", 0, 60);
    follow("3.7", ",'scaleY':2", UPRIGHT, constraint, "");
    assert_origin("a", 0, 60);
    follow("3.6", ",'scaleY':2", UPRIGHT, constraint, "");
    assert_origin("a", 0, 30);
    follow("4.0", ",'scaleY':2", UPRIGHT ",'constantSpeed':false", constraint, "");
    assert_origin("a", 0, 60);
}

static void version_3_6_starts_just_inside_a_curve(void **state)
{
    (void)state;
    follow("3.6", "", UPRIGHT, "'position':0", "");
    assert_origin("a", 0, 90 * 1e-4);
    follow("3.7", "", UPRIGHT, "'position':0", "");
    assert_origin("a", 0, 0);
    follow("3.6", ",'rotation':90", SLOW_START, "'position':0", "");
    assert_near(bone_angle("a"), 90, 1e-4);
}

static void up_to_3_8_path_keys_may_be_under_paths(void **state)
{
    (void)state;
    const char *versions[] = { "3.6.53", "3.7.94", "3.8.99" };
    for (int i = 0; i < 3; i++) {
        follow(versions[i], "", UPRIGHT, "'position':0", "'paths':{'k':{'position':[{'position':0.4}]}}");
        pose(0);
        assert_origin("a", 0, 36);
    }
}

/* Bone a's gap of 20 runs from (20, 0) round the corner to (30, 10). */
static void chains_cut_corners(void **state)
{
    (void)state;
    follow("4.2", "", SQUARE, "'positionMode':'fixed','position':20,'rotateMode':'chain'", "");
    assert_axes("a", ROOT2, ROOT2, -ROOT2 / 2, ROOT2 / 2);
    assert_origin("b", 20 + 10 * ROOT2, 10 * ROOT2);
    follow("4.2", "", SQUARE, "'positionMode':'fixed','position':20,'rotateMode':'chainScale'", "");
    assert_reaches("a", 10, 30, 10);
    assert_origin("b", 30, 10);
}

static void the_rotation_offset_is_mirrored_with_the_slots_bone(void **state)
{
    (void)state;
    follow("4.2", "", UPRIGHT, "'rotation':30", "");
    assert_near(bone_angle("a"), 120, 1e-4);
    follow("4.2", ",'scaleX':-1", UPRIGHT, "'rotation':30", "");
    assert_near(bone_angle("a"), 60, 1e-4);
}

static void keys_move_mix_deform_and_hide_it(void **state)
{
    (void)state;
    const char *keys[] = {
        "'path':{'k':{'position':[{'value':0.4}],'spacing':[{'value':2}],'mix':[{'mixRotate':0.5,'mixX':0.5}]}},"
        "'slots':{'s':{'attachment':[{'time':1}]}},'deform':{'default':{'s':{'p':[{'vertices':[8,0,8,0,8,0,8,0,8]}]}}}",
        "'path':{'k':{'position':[{'position':0.4}],'spacing':[{'spacing':2}],'mix':[{'rotateMix':0.5,'translateMix':0."
        "5}]}},"
        "'slots':{'s':{'attachment':[{'time':1}]}},'deform':{'default':{'s':{'p':[{'vertices':[8,0,8,0,8,0,8,0,8]}]}}}",
    };
    for (int old = 0; old < 2; old++) {
        follow(old ? "3.8" : "4.0", "", UPRIGHT, "'position':0", keys[old]);
        pose(0);
        assert_origin("b", 4, (36 + 24) / 2.0);
        assert_near(bone_angle("b"), 45, 1e-4);
        pose(1);
        assert_reaches("b", 1, 1, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spacing_mode),
        cmocka_unit_test(an_open_path_goes_straight_on_and_a_closed_one_round),
        cmocka_unit_test(constant_speed_reads_ten_chords),
        cmocka_unit_test(a_fixed_position_scales_with_the_path_only_in_3_7_and_3_8),
        cmocka_unit_test(version_3_6_starts_just_inside_a_curve),
        cmocka_unit_test(up_to_3_8_path_keys_may_be_under_paths),
        cmocka_unit_test(chains_cut_corners),
        cmocka_unit_test(the_rotation_offset_is_mirrored_with_the_slots_bone),
        cmocka_unit_test(keys_move_mix_deform_and_hide_it),
    };
    return cmocka_run_group_tests(tests, NULL, unload);
}
