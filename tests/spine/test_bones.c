/* Bones, and the timelines and curves that move them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "figure.h"
#include "runtime/spine/affine.h"

static void fast_trigonometry_agrees_with_libm(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        double angle = random_between(&seed, -2000, 2000), radians = angle * M_PI / 180;
        assert_near(direction(angle)[0], cos(radians), 1e-10);
        assert_near(direction(angle)[1], sin(radians), 1e-10);
        point v = (point){ cos(radians), sin(radians) } * random_between(&seed, 1e-6, 1e6);
        assert_near(angle_of(v), atan2(v[1], v[0]) * 180 / M_PI, 1e-11);
    }
    assert_true(direction(-270)[0] == 0 && direction(-270)[1] == 1);
    assert_true(angle_of((point){ 0, 0 }) == 0 && angle_of((point){ -3, 0 }) == 180);
}

static void shear_and_unequal_scale_survive_the_quaternion(void **state)
{
    (void)state;
    load("4.2", "'bones':[{'name':'a','x':4,'y':5,'rotation':30,'shearX':15,'shearY':-30,'scaleX':2,'scaleY':-3},"
                "{'name':'flat','scaleX':0,'rotation':90}]");
    assert_axes("a", ROOT2, ROOT2, 0, -3);
    assert_origin("a", 4, 5);
    assert_axes("flat", 0, 0, -1, 0);
}

static void inherit_modes_in_both_spellings(void **state)
{
    (void)state;
    static const struct {
        const char *mode;
        double axes[4];
    } cases[] = {
        { "normal", { 3, 0, 0, -2 } },
        { "onlyTranslation", { 0, 1, -1, 0 } },
        { "noRotationOrReflection", { 0, 2, -3, 0 } },
        { "NoScale", { 1, 0, 0, -1 } },
        { "noScaleOrReflection", { 1, 0, 0, 1 } },
    };
    for (int i = 0; i < 10; i++) {
        load(i < 5 ? "4.1" : "4.2",
             "'bones':[{'name':'p','x':10,'rotation':90,'scaleX':2,'scaleY':-3},"
             "{'name':'c','parent':'p','x':1,'y':1,'rotation':90,'%s':'%s'}]",
             i < 5 ? "transform" : "inherit", cases[i % 5].mode);
        check_axes("c", cases[i % 5].axes, __FILE__, __LINE__);
        assert_origin("c", 13, 2);
    }
}

static void a_flat_parent_passes_on_only_its_y_axis(void **state)
{
    (void)state;
    load("4.2", "'bones':[{'name':'p','rotation':30,'scaleX':0,'scaleY':2},"
                "{'name':'c','parent':'p','inherit':'noRotationOrReflection'}]");
    assert_axes("c", 0.5, ROOT3 / 2, ROOT3 / 2, 1.5);
}

static void the_inherit_mode_can_be_keyed(void **state)
{
    (void)state;
    load("4.2", "'bones':[{'name':'p','scaleX':2,'scaleY':2},{'name':'c','parent':'p'}],"
                "'animations':{'a':{'bones':{'c':{'inherit':[{'time':1,'inherit':'noScale'},{'time':2}]}}}}");
    for (int second = 0; second < 3; second++) {
        pose(second + 0.5);
        assert_reaches("c", 1, second == 1 ? 1 : 2, 0);
    }
}

static void keys_add_to_the_setup_or_scale_it(void **state)
{
    (void)state;
    const char *timelines[] = {
        "'translate':[{},{'time':2,'x':4,'y':8}],'scale':[{},{'time':2,'x':3,'y':-3}],'shear':[{'x':15,'y':-30}]",
        "'translatex':[{'value':2}],'translatey':[{'value':4}],'scalex':[{'value':2}],'scaley':[{'value':-1}],"
        "'shearx':[{'value':15}],'sheary':[{'value':-30}]",
    };
    for (int i = 0; i < 2; i++) {
        load("4.0",
             "'bones':[{'name':'b','x':1,'y':1,'rotation':10,'scaleY':3}],"
             "'animations':{'a':{'bones':{'b':{'rotate':[{},{'time':2,'value':40}],%s}}}}",
             timelines[i]);
        pose(1);
        assert_origin("b", 3, 5);
        assert_axes("b", ROOT2, ROOT2, 0, -3);
    }
}

static void setup_holds_before_the_first_key_and_the_last_key_after(void **state)
{
    (void)state;
    load("4.1", "'bones':[{'name':'b','x':1}],'events':{'e':{}},'animations':{'a':{'events':[{'time':4,'name':'e'}],"
                "'bones':{'b':{'translatex':[{'time':0.2,'value':10,'curve':'stepped'},{'time':2,'value':20},"
                "{'time':2,'value':30},{'time':3,'value':40}],'rotate':[]}}}}");
    assert_near(qs_model_clip(model, 0)->duration, 4, 0);
    const double cases[][2] = { { -1, 1 }, { 0.1, 1 }, { 0.2, 11 }, { 1.9, 11 }, { 2, 31 }, { 2.5, 36 }, { 9, 41 } };
    for (int i = 0; i < 7; i++) {
        pose(cases[i][0]);
        assert_near(bone_x("b"), cases[i][1], 1e-5);
    }
    assert_true(qs_instance_pose(figure, 0, 6.5, QS_POSE_LOOP, NULL));
    assert_near(bone_x("b"), 36, 1e-5);
}

static void only_3_8_turns_the_shortest_way(void **state)
{
    (void)state;
    for (int old = 0; old < 2; old++) {
        const char *field = old ? "angle" : "value";
        load(old ? "3.8.99" : "4.0.64",
             "'bones':[{'name':'b'}],'animations':{'a':{'bones':{'b':{'rotate':[{'%s':10},{'time':1,'%s':330}]}}}}",
             field, field);
        pose(0.5);
        assert_near(bone_angle("b"), old ? -10 : 170, 1e-4);
    }
}

/* 100 (3s^2 - 2s^3) is 10.4 at 0.2 and 21.6 at 0.3; the true curve would give 15.625 between them. */
static void a_bezier_is_a_polyline_in_both_spellings(void **state)
{
    (void)state;
    const char *curves[] = { "[4,0,5,100, 4,0,5,-100]", "0.33333333,'c3':0.66666667" };
    for (int old = 0; old < 2; old++) {
        load(old ? "3.8" : "4.3",
             "'bones':[{'name':'b'}],'animations':{'a':{'bones':{'b':{'translate':"
             "[{'time':3,'curve':%s},{'time':6,'x':100,'y':-100}]}}}}",
             curves[old]);
        pose(3.75);
        assert_origin("b", 16, -16);
    }
}

static double polyline(const double h[4], double time)
{
    double from_time = 0, from_value = 0;
    for (int i = 1;; i++) {
        double s = i / 10.0, first = 3 * (1 - s) * (1 - s) * s, second = 3 * (1 - s) * s * s;
        double to_time = first * h[0] + second * h[2] + s * s * s, to_value = first * h[1] + second * h[3];
        if (to_time >= time)
            return from_value + (to_value - from_value) * (time - from_time) / (to_time - from_time);
        from_time = to_time;
        from_value = to_value;
    }
}

/* More channels than one batch takes, with equal end values and with handles that make time run backwards. */
static void many_wild_curves_follow_the_plain_rule(void **state)
{
    (void)state;
    enum { BONES = 150 };
    double handles[BONES][4];
    uint64_t seed = 7;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (int i = 0; i < BONES; i++)
        fprintf(out, "%s{'name':'%d'}", i ? "," : "'bones':[", i);
    for (int i = 0; i < BONES; i++) {
        for (int k = 0; k < 4; k++)
            handles[i][k] = round(random_between(&seed, -1, 2) * 64) / 64;
        fprintf(out, "%s'%d':{'translatex':[{'curve':[%f,%f,%f,%f]},{'time':1}]}",
                i ? "," : "],'animations':{'a':{'bones':{", i, handles[i][0], handles[i][1], handles[i][2],
                handles[i][3]);
    }
    fclose(out);
    load("4.2", "%s}}}", text);
    free(text);
    for (int step = 1; step < 17; step++) {
        pose(step / 17.0);
        for (int i = 0; i < BONES; i++)
            assert_near(qs_instance_joints(figure)[i].translation.x, polyline(handles[i], step / 17.0), 1e-4);
    }
}

static void a_runaway_pose_is_an_error_and_stays_finite(void **state)
{
    (void)state;
    load("4.2", "'bones':[{'name':'a'},{'name':'b','parent':'a','scaleX':1e9}],"
                "'animations':{'a':{'bones':{'a':{'scalex':[{'value':1e9}]}}}}");
    qs_error err;
    assert_false(qs_instance_pose(figure, 0, 0, 0, &err));
    assert_contains(err.message, "bone \"b\"");
    assert_axes("b", 0, 0, 0, 0);
    err = refusal("4.2", "'bones':[{'name':'a','scaleX':1e9},{'name':'b','parent':'a','scaleX':1e9}]", NULL);
    assert_contains(err.message, "bone \"b\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fast_trigonometry_agrees_with_libm),
        cmocka_unit_test(shear_and_unequal_scale_survive_the_quaternion),
        cmocka_unit_test(inherit_modes_in_both_spellings),
        cmocka_unit_test(a_flat_parent_passes_on_only_its_y_axis),
        cmocka_unit_test(the_inherit_mode_can_be_keyed),
        cmocka_unit_test(keys_add_to_the_setup_or_scale_it),
        cmocka_unit_test(setup_holds_before_the_first_key_and_the_last_key_after),
        cmocka_unit_test(only_3_8_turns_the_shortest_way),
        cmocka_unit_test(a_bezier_is_a_polyline_in_both_spellings),
        cmocka_unit_test(many_wild_curves_follow_the_plain_rule),
        cmocka_unit_test(a_runaway_pose_is_an_error_and_stays_finite),
    };
    return cmocka_run_group_tests(tests, NULL, unload);
}
