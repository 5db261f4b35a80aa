#include <math.h>

#include "figure.h"

static void aim(const char *version, const char *parent, const char *bone, const char *constraint, double x, double y)
{
    load(version,
         "'bones':[" ROOT ",{'name':'p','parent':'root'%s},{'name':'b','parent':'p','length':10%s},"
         "{'name':'goal','parent':'root','x':%f,'y':%f}],'%s':[{'type':'ik','name':'k','bones':['b'],'target':'goal'%s}"
         "]",
         parent, bone, x, y, version[2] == '3' ? "constraints" : "ik", constraint);
}

/* The upper bone is 3 long and the lower one 4. */
static void reach(const char *version, const char *upper, const char *lower, const char *constraint, double x, double y)
{
    load(version,
         "'bones':[" ROOT ",{'name':'upper','parent':'root'%s},{'name':'lower','parent':'upper','length':4%s,'x':3},"
         "{'name':'goal','parent':'root','x':%f,'y':%f}],"
         "'%s':[{'type':'ik','name':'k','bones':['upper','lower'],'target':'goal'%s}]",
         upper, lower, x, y, version[2] == '3' ? "constraints" : "ik", constraint);
}

static void one_bone_points_at_the_target(void **state)
{
    (void)state;
    aim("4.2", "", ",'rotation':170", ",'mix':0.25", -1, -1);
    assert_near(bone_angle("b"), 170 + 55 / 4.0 - 360, 1e-4);
    const char *bones[] = {
        "",
        ",'scaleX':-1,'shearX':20",
        ",'inherit':'onlyTranslation'",
        ",'inherit':'noRotationOrReflection'",
        ",'inherit':'noScale'",
    };
    for (int i = 0; i < 5; i++) {
        aim("4.2", ",'rotation':25,'scaleX':2,'scaleY':-3", bones[i], "", 7, 7);
        assert_near(bone_angle("b"), 45, 1e-4);
    }
    aim("4.2", ",'scaleY':0", ",'rotation':30,'x':1", "", 7, 7);
    assert_reaches("b", 1, 2, 0);
}

static void one_bone_stretches_and_compresses(void **state)
{
    (void)state;
    aim("4.2", "", "", ",'stretch':true", 0, 20);
    assert_axes("b", 0, 2, -1, 0);
    aim("4.2", "", "", ",'stretch':true", 5, 0);
    assert_axes("b", 1, 0, 0, 1);
    aim("3.8", "", "", ",'compress':true,'uniform':true,'mix':0.5", 5, 0);
    assert_axes("b", 0.75, 0, 0, 0.75);
    aim("4.2", ",'scaleX':4", ",'inherit':'noScale'", ",'stretch':true", 20, 0);
    assert_axes("b", 2, 0, 0, 1);
    aim("4.3", "", "", ",'stretch':true,'scaleY':'volume'", 20, 0);
    assert_axes("b", 2, 0, 0, 0.5);
    aim("4.3", "", "", ",'compress':true,'scaleY':'volume'", 5, 0);
    assert_axes("b", 0.5, 0, 0, 1.75);
}

static void two_bones_make_a_triangle(void **state)
{
    (void)state;
    reach("4.2", "", "", "", 5, 0);
    assert_origin("lower", 1.8, -2.4);
    assert_reaches("lower", 4, 5, 0);
    reach("4.2", "", "", ",'bendPositive':false", 5, 0);
    assert_origin("lower", 1.8, 2.4);
    const char *mirrors[] = { ",'scaleY':-1", ",'scaleX':-1", ",'scaleX':-1,'scaleY':-1" };
    for (int i = 0; i < 3; i++) {
        reach("4.2", mirrors[i], ",'y':1", "", 2, 4);
        assert_reaches("lower", 4, 2, 4);
    }
    reach("4.2", "", ",'shearX':10", "", 2, 4);
    assert_reaches("lower", 4, 2, 4);
    reach("4.2", "", "", "", 0, 0.5);
    assert_reaches("lower", 4, 0, 1);
}

static void two_bones_stretch_and_soften(void **state)
{
    (void)state;
    reach("4.2", "", "", "", 0, 14);
    assert_reaches("lower", 4, 0, 7);
    reach("4.0", "", ",'y':1", ",'stretch':true,'uniform':true", 14, 0);
    assert_axes("upper", 2, 0, 0, 2);
    assert_origin("lower", 6, 0);
    reach("3.8", "", "", ",'stretch':true,'uniform':true", 14, 0);
    assert_axes("upper", 2, 0, 0, 1);
    reach("4.2", "", "", ",'softness':2", 7, 0);
    assert_reaches("lower", 4, 6.5, 0);
}

static void unequal_scales_put_the_tip_on_an_ellipse(void **state)
{
    (void)state;
    reach("4.2", ",'scaleY':2", ",'y':1", "", 5, 3);
    assert_reaches("lower", 4, 5, 3);
    reach("4.2", ",'scaleX':2", "", "", 0, 100);
    assert_reaches("lower", 4, 0, 14);
    reach("4.2", ",'scaleY':2", "", "", 0, 100);
    assert_reaches("lower", 4, 0, sqrt(76));
    reach("4.2", ",'scaleX':2,'scaleY':0.5", ",'x':1", "", 0, 0.1);
    assert_reaches("lower", 4, 0, sqrt(56.0 / 15));
}

static void two_bones_differ_by_version(void **state)
{
    (void)state;
    reach("4.2", "", ",'inherit':'noScale'", "", 0, 100);
    assert_near(bone_angle("upper"), 0, 1e-4);
    reach("4.1", "", ",'transform':'noScale'", "", 0, 100);
    assert_near(bone_angle("upper"), 90, 1e-4);
    reach("4.2", ",'shearY':45", "", "", 100, 0);
    assert_axes("upper", 1, 0, 0, 1);
    reach("4.3", ",'shearY':45", "", "", 100, 0);
    assert_axes("upper", 1, 0, -ROOT2 / 2, ROOT2 / 2);
    reach("4.2", "", ",'x':0,'rotation':40", "", 0, 2);
    assert_reaches("lower", 4, 0, 4);
}

static void keys_replace_the_setup_with_the_formats_defaults(void **state)
{
    (void)state;
    load("4.2", "'bones':[" ROOT ",{'name':'upper','parent':'root'},{'name':'lower','parent':'upper','length':4,'x':3},"
                "{'name':'goal','parent':'root','x':5}],"
                "'ik':[{'name':'k','bones':['upper','lower'],'target':'goal','bendPositive':false}],"
                "'animations':{'a':{'ik':{'k':[{'time':1},{'time':2,'bendPositive':false},{'time':3,'mix':0}]}}}");
    const double elbows[][2] = { { 0.5, 2.4 }, { 1.9, -2.4 }, { 2, 2.4 }, { 2.5, 3 / sqrt(5) }, { 3, 0 } };
    for (int i = 0; i < 5; i++) {
        pose(elbows[i][0]);
        assert_near(bone_y("lower"), elbows[i][1], 1e-4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_bone_points_at_the_target),
        cmocka_unit_test(one_bone_stretches_and_compresses),
        cmocka_unit_test(two_bones_make_a_triangle),
        cmocka_unit_test(two_bones_stretch_and_soften),
        cmocka_unit_test(unequal_scales_put_the_tip_on_an_ellipse),
        cmocka_unit_test(two_bones_differ_by_version),
        cmocka_unit_test(keys_replace_the_setup_with_the_formats_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, unload);
}
