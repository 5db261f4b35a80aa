/* Transform constraints, sliders, and the order in which constraints see each other's work. */
#include <math.h>

#include "figure.h"

#define SOURCE_AND_BONE "'bones':[" ROOT ",{'name':'s','parent':'root'%s},{'name':'b','parent':'root'%s}],"
#define ONLY_ROTATE ",'mixX':0,'mixScaleX':0,'mixShearY':0,'translateMix':0,'scaleMix':0,'shearMix':0"
#define ONLY_SHEAR ",'mixRotate':0,'mixX':0,'mixScaleX':0,'rotateMix':0,'translateMix':0,'scaleMix':0"

static void follow(const char *version, const char *source, const char *bone, const char *constraint)
{
    load(version, SOURCE_AND_BONE "'transform':[{'name':'k','bones':['b'],'target':'s'%s}]", source, bone, constraint);
}

static void map(const char *source, const char *bone, const char *constraint)
{
    load("4.3", SOURCE_AND_BONE "'constraints':[{'type':'transform','name':'k','bones':['b'],'source':'s',%s}]", source,
         bone, constraint);
}

static void world_constraints_copy_or_add(void **state)
{
    (void)state;
    const char *source = ",'x':10,'rotation':90,'scaleX':2,'scaleY':3", *bone = ",'x':2,'y':2,'scaleX':2";
    follow("4.2", source, bone, ",'x':1,'rotation':90,'scaleX':1,'shearY':45");
    assert_origin("b", 10, 2);
    assert_axes("b", -3, 0, 3 / ROOT2, -3 / ROOT2);
    follow("4.2", source, bone, ",'relative':true,'shearY':45");
    assert_origin("b", 12, 2);
    assert_axes("b", 0, 4, -3 / ROOT2, -3 / ROOT2);
    follow("4.0", source, bone, ",'mixRotate':0,'mixX':0.5,'mixScaleX':0.5");
    assert_origin("b", 6, 1);
    assert_axes("b", 2, 0, 0, 2);
    follow("3.8", source, bone, ",'rotateMix':0,'translateMix':0.5,'scaleMix':-1");
    assert_origin("b", 6, 1);
    assert_axes("b", 2, 0, 0, 1);
    follow("4.2", ",'scaleY':-1", "", ",'rotation':30" ONLY_ROTATE);
    assert_near(bone_angle("b"), -30, 1e-4);
}

static void local_constraints_differ_by_version(void **state)
{
    (void)state;
    follow("4.1", ",'rotation':340", "", ",'local':true,'mixRotate':0.5");
    assert_near(bone_angle("b"), -10, 1e-4);
    follow("4.2", ",'rotation':340", "", ",'local':true,'mixRotate':0.5");
    assert_near(bone_angle("b"), 170, 1e-4);
    follow("4.2", ",'scaleX':6", ",'scaleX':2,'scaleY':0", ",'local':true");
    assert_axes("b", 3, 0, 0, 0);
    follow("4.2", ",'scaleX':6,'x':4", ",'scaleX':2,'x':1", ",'local':true,'relative':true,'y':3");
    assert_axes("b", 12, 0, 0, 1);
    assert_origin("b", 5, 3);
    follow("3.8", ",'shearY':90", "", ",'local':true" ONLY_SHEAR);
    assert_axes("b", 1, 0, 0, 1);
    follow("4.0", ",'shearY':90", "", ",'local':true" ONLY_SHEAR);
    assert_axes("b", 1, 0, -1, 0);
}

static void properties_map_to_others_in_4_3(void **state)
{
    (void)state;
    map(",'x':25", "",
        "'properties':{'x':{'offset':5,'to':{'rotate':{'offset':10,'scale':2},'y':{'scale':-1}}}},'mixY':1");
    assert_near(bone_angle("b"), 50, 1e-4);
    assert_origin("b", 0, -20);
    map(",'x':25", "", "'properties':{'x':{'to':{'y':{}}}}"); /* mixY takes mixX's 0 */
    assert_origin("b", 0, 0);
    map(",'rotation':-90", "", "'properties':{'rotate':{'to':{'x':{}}}}");
    assert_origin("b", 270, 0);
    map(",'rotation':-90", "", "'localSource':true,'clamp':true,'properties':{'rotate':{'to':{'x':{'max':-40}}}}");
    assert_origin("b", -40, 0);
    map(",'scaleY':6", ",'scaleX':2", "'localTarget':true,'properties':{'scaleY':{'to':{'scaleX':{}}}}");
    assert_axes("b", 6, 0, 0, 1);
    map(",'shearY':30", ",'shearY':60", "'properties':{'shearY':{'to':{'shearY':{}}}}");
    assert_axes("b", 1, 0, -0.5, ROOT3 / 2);
    map(",'shearY':30", ",'shearY':60", "'additive':true,'properties':{'shearY':{'to':{'shearY':{}}}}");
    assert_axes("b", 1, 0, -1, 0);
}

static void a_keys_scale_y_mix_follows_x_until_4_3(void **state)
{
    (void)state;
    const char *keys = "'animations':{'a':{'transform':{'k':[{'mixScaleX':0.5}]}}}";
    load("4.2", SOURCE_AND_BONE "'transform':[{'name':'k','bones':['b'],'target':'s'}],%s", ",'scaleY':3", "", keys);
    pose(0);
    assert_axes("b", 1, 0, 0, 2);
    load("4.3",
         SOURCE_AND_BONE "'constraints':[{'type':'transform','name':'k','bones':['b'],'source':'s',"
                         "'properties':{'scaleY':{'to':{'scaleY':{}}}}}],%s",
         ",'scaleY':3", "", keys);
    assert_axes("b", 1, 0, 0, 1);
    pose(0);
    assert_axes("b", 1, 0, 0, 3);
}

/* The first constraint gives `b` the source's world transform; the second, which only shifts its parent, makes it go
 * stale, so that it is rebuilt from the local values recovered after the first. */
static void rebuild(const char *version, const char *source, const char *parent, const char *inherit)
{
    load(version,
         "'bones':[" ROOT ",{'name':'s','parent':'root'%s},{'name':'p','parent':'root'%s},"
         "{'name':'b','parent':'p','inherit':'%s'}],'%s':["
         "{'type':'transform','name':'copy','bones':['b'],'target':'s','source':'s','properties':{"
         "'rotate':{'to':{'rotate':{}}},'scaleX':{'to':{'scaleX':{}}},'scaleY':{'to':{'scaleY':{}}},"
         "'shearY':{'to':{'shearY':{}}}}},"
         "{'type':'transform','name':'shift','order':1,'bones':['p'],'target':'root','source':'root','x':5,'mixRotate':"
         "0,"
         "'rotateMix':0,'mixScaleX':0,'scaleMix':0,'mixShearY':0,'shearMix':0,'properties':{'x':{'to':{'x':{}}}}}]",
         source, parent, inherit, version[2] == '3' ? "constraints" : "transform");
    assert_origin("b", 5, 0);
}

static void each_version_recovers_local_values_its_own_way(void **state)
{
    (void)state;
    rebuild("3.8", ",'shearY':60", "", "normal");
    assert_axes("b", 1, 0, 0, 1);
    rebuild("4.1", ",'shearY':60", "", "normal");
    assert_axes("b", 1, 0, ROOT3 / 4, 0.25);
    rebuild("4.2", ",'shearY':60", "", "normal");
    assert_axes("b", 1, 0, -ROOT3 / 4, 0.25);
    rebuild("4.2", ",'scaleX':0,'scaleY':2,'shearY':30", "", "normal");
    assert_axes("b", 0, 0, 1, ROOT3);
    rebuild("4.3", ",'scaleX':0,'scaleY':2,'shearY':30", "", "normal");
    assert_axes("b", 0, 0, -1, ROOT3);

    const char *modes[] = { "normal", "onlyTranslation", "noRotationOrReflection", "noScale", "noScaleOrReflection" };
    for (int i = 0; i < 5; i++) {
        rebuild("4.3", ",'rotation':90,'shearY':60", ",'rotation':20,'scaleX':2,'scaleY':-3", modes[i]);
        assert_axes("b", 0, 1, -0.5, -ROOT3 / 2);
        rebuild("4.2", ",'rotation':90", ",'scaleX':2,'scaleY':2", modes[i]);
        assert_axes("b", 0, 1, -1, 0);
    }
}

static void constraints_run_by_order_and_only_one_for_each(void **state)
{
    (void)state;
    const int orders[][3] = { { 0, 1, 7 }, { 1, 0, 4 }, { 0, 0, 4 }, { 2, 1, 7 } };
    for (int i = 0; i < 4; i++) {
        load("4.2",
             SOURCE_AND_BONE "'transform':[{'name':'k','order':%d,'bones':['b'],'target':'s','x':4},"
                             "{'name':'l','order':%d,'bones':['b'],'target':'s','x':7}]",
             "", "", orders[i][0], orders[i][1]);
        assert_near(bone_x("b"), orders[i][2], 1e-5);
    }
}

static void slide(const char *slider)
{
    load("4.3",
         "'bones':[" ROOT ",{'name':'s','parent':'root','y':25},{'name':'b','parent':'root','x':1},"
         "{'name':'tip','parent':'b'},{'name':'echo','parent':'root'}],'slots':[{'name':'tint','bone':'b','attachment':"
         "'r'}],"
         "'skins':[{'name':'default','attachments':{'tint':{'r':{'width':1,'height':1}}}}],'constraints':["
         "{'type':'transform','name':'early','bones':['echo'],'source':'tip','properties':{'x':{'to':{'x':{}}}}},"
         "{'type':'slider','name':'k','animation':'slid',%s}],"
         "'animations':{'a':{'bones':{'b':{'translatex':[{'value':10}]}},'slider':{'k':{'mix':[{'time':1,'value':0}],"
         "'time':[{'time':0.5}]}}},'slid':{'bones':{'b':{'translatex':[{'time':0.2,'value':20},{'time':2,'value':200}]}"
         "},"
         "'slots':{'tint':{'alpha':[{'value':0.2}]}}}}",
         slider);
}

static void a_slider_mixes_its_clip_into_the_pose(void **state)
{
    (void)state;
    slide("'time':0.6,'mix':0.5");
    pose(0);
    assert_origin("tip", (11 + 61) / 2.0, 0);
    assert_origin("echo", 11, 0);
    assert_near(draw_of("tint")->color[3], 0.6, 1e-6);
    pose(0.5);
    assert_origin("tip", (11 + 101) / 2.0, 0);
    pose(1);
    assert_origin("tip", 11, 0);
    assert_near(draw_of("tint")->color[3], 1, 0);
    slide("'time':0.6,'mix':0.5,'additive':true");
    pose(0);
    assert_origin("tip", 11 + 30, 0);
    slide("'time':0.1");
    pose(0);
    assert_origin("tip", 11, 0);
}

static void a_bone_drives_a_sliders_time(void **state)
{
    (void)state;
    slide("'bone':'s','property':'y','from':5,'to':0.5,'scale':0.1");
    assert_origin("tip", 201, 0);
    slide("'bone':'s','property':'y','from':5,'to':0.5,'scale':0.1,'loop':true,'local':true");
    assert_origin("tip", 51, 0);
    slide("'bone':'s','property':'y','scale':-0.1,'loop':true");
    assert_origin("tip", 151, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(world_constraints_copy_or_add),
        cmocka_unit_test(local_constraints_differ_by_version),
        cmocka_unit_test(properties_map_to_others_in_4_3),
        cmocka_unit_test(a_keys_scale_y_mix_follows_x_until_4_3),
        cmocka_unit_test(each_version_recovers_local_values_its_own_way),
        cmocka_unit_test(constraints_run_by_order_and_only_one_for_each),
        cmocka_unit_test(a_slider_mixes_its_clip_into_the_pose),
        cmocka_unit_test(a_bone_drives_a_sliders_time),
    };
    return cmocka_run_group_tests(tests, NULL, unload);
}
