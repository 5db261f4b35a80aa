/* The older spelling, and the rules of updating that no one kind of constraint owns. */
#include "figure.h"

#define SLOT "'bones':[" ROOT "],'slots':[{'name':'s','bone':'root','attachment':'r'}]"

static const char *const old_versions[] = { "3.6.53", "3.7.94", "3.8.99" };

static void skins_may_be_an_object(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        /* A slot may be named like a member of the newer form. */
        load(old_versions[i], "'bones':[" ROOT "],'slots':[{'name':'bones','bone':'root','attachment':'m'}],'skins':{"
                              "'red':{'bones':{'m':{'type':'linkedmesh','name':'other','parent':'m'}}},'empty':{},"
                              "'default':{'bones':{'m':{'type':'mesh','uvs':[0,0],'vertices':[1,2],'triangles':[]}}}},"
                              "'animations':{'a':{'deform':{'default':{'bones':{'m':[{'vertices':[10,20]}]}}}}}");
        assert_int_equal(qs_model_describe(model)->skin_count, 3);
        assert_string_equal(draw_of("bones")->region, "m");
        assert_true(qs_instance_set_skin(figure, "red", NULL));
        pose(0);
        assert_string_equal(draw_of("bones")->region, "other");
        assert_vertex("bones", 0, 11, 22);
    }
    assert_contains(refusal("3.7", SLOT ",'skins':{'a':{},'a':{}}", NULL).message, "already a skin named \"a\"");
    assert_contains(refusal("3.7", SLOT ",'skins':{'a':{'z':{}}}", NULL).message, "$.skins.a.z: there is no slot");
    assert_contains(refusal("3.7", SLOT ",'skins':{'a':[]}", NULL).message, "$.skins.a: expected an object");
}

#define EASED(curve) SLOT ",'animations':{'a':{'bones':{'root':{'translate':[{" curve "},{'time':2,'x':8,'y':16}]}}}}"

/* At parameter 1/2 a bezier is at 3/8 of the sum of its handles, plus 1/8. */
static void a_curve_may_be_an_array(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        load(old_versions[i], EASED("'curve':[0.25,0.125,0.5,1.25]"));
        pose(2 * (0.375 * 0.75 + 0.125));
        assert_origin("root", 8 * (0.375 * 1.375 + 0.125), 16 * (0.375 * 1.375 + 0.125));
    }
    assert_contains(refusal("3.7", EASED("'curve':[0,0,1]"), NULL).message, "curve: this curve needs 4 numbers");
    assert_contains(refusal("3.7", EASED("'curve':[0,0,1,'1']"), NULL).message, "curve[3]: expected a number");
}

/* The parent points up, so a target to its right is at -90 degrees in its frame. */
static void before_3_8_one_bone_aims_as_if_it_inherited_everything(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        load(old_versions[i], "'bones':[" ROOT ",{'name':'p','parent':'root','rotation':90},"
                              "{'name':'b','parent':'p','transform':'onlyTranslation'},{'name':'goal','x':5}],"
                              "'ik':[{'name':'k','bones':['b'],'target':'goal'}]");
        assert_near(bone_angle("b"), i < 2 ? -90 : 0, 1e-4);
    }
}

/* "copy" gives b a world matrix that cannot be made again from local values, as its parent is flat. So b keeps it
 * unless "idle", which has no mix and works on that parent, makes b stale. */
static void from_4_3_a_constraint_that_did_nothing_marks_no_bones_stale(void **state)
{
    (void)state;
    const char *idlers[] = {
        "'type':'ik','bones':['p'],'target':'s','mix':0",
        "'type':'physics','bone':'p','x':1,'mix':0",
    };
    for (int i = 0; i < 4; i++) {
        bool newest = i % 2;
        const char *next_list = i < 2 ? "],'ik':[" : "],'physics':[";
        load(newest ? "4.3" : "4.2",
             "'bones':[" ROOT ",{'name':'s','parent':'root','x':3,'y':4},{'name':'p','parent':'root','scaleY':0},"
             "{'name':'b','parent':'p'}],'%s':[{'type':'transform','name':'copy','bones':['b'],'target':'s',"
             "'source':'s','properties':{'x':{'to':{'x':{}}},'y':{'to':{'y':{}}}}}%s{'name':'idle','order':1,%s}]",
             newest ? "constraints" : "transform", newest ? "," : next_list, idlers[i / 2]);
        assert_origin("b", newest ? 3 : 0, newest ? 4 : 0);
    }
}

/* "far" moves a and its grandchild c by 5, which leaves b stale between them. "local" then builds c on b as it finds
 * it, with the 5 that c was ahead of b: so it shows whether "idle" has refreshed b. */
static void an_idle_constraint_still_refreshes_its_target(void **state)
{
    (void)state;
    load("4.2", "'bones':[" ROOT ",{'name':'a'},{'name':'b','parent':'a'},{'name':'c','parent':'b'},{'name':'d'}],"
                "'transform':[{'name':'far','bones':['a','c'],'target':'root','x':5},"
                "{'name':'local','order':2,'bones':['c'],'target':'root','local':true,'relative':true,'y':1}],"
                "'ik':[{'name':'idle','order':1,'bones':['d'],'target':'b','mix':0}]");
    assert_origin("c", 10, 1);
}

/* Local values are recovered from a world transform only for these readers. */
static void later_constraints_see_what_a_world_constraint_did(void **state)
{
    (void)state;
#define MOVED                                                                                                          \
    "'bones':[" ROOT ",{'name':'a'},{'name':'b'},{'name':'goal','x':5,'y':3}],'transform':["                           \
    "{'name':'move','bones':['a'],'target':'root','x':5}"
    load("4.2", MOVED "],'ik':[{'name':'k','order':1,'bones':['a'],'target':'goal'}]");
    assert_reaches("a", 1, 5, 1);
    load("4.2", MOVED ",{'name':'k','order':1,'bones':['b'],'target':'a','local':true}]");
    assert_origin("b", 5, 0);
    load("4.2", MOVED ",{'name':'k','order':1,'bones':['a'],'target':'goal','local':true,'relative':true}]");
    assert_origin("a", 10, 3);
}

static void of_two_timelines_for_one_value_the_later_wins(void **state)
{
    (void)state;
    load("4.2", "'bones':[" ROOT "],'animations':{'a':{'bones':{'root':{"
                "'translate':[{},{'time':2,'x':8,'y':8}],'translatex':[{'value':1}]}}}}");
    pose(1);
    assert_origin("root", 1, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skins_may_be_an_object),
        cmocka_unit_test(a_curve_may_be_an_array),
        cmocka_unit_test(before_3_8_one_bone_aims_as_if_it_inherited_everything),
        cmocka_unit_test(from_4_3_a_constraint_that_did_nothing_marks_no_bones_stale),
        cmocka_unit_test(an_idle_constraint_still_refreshes_its_target),
        cmocka_unit_test(later_constraints_see_what_a_world_constraint_did),
        cmocka_unit_test(of_two_timelines_for_one_value_the_later_wins),
    };
    return cmocka_run_group_tests(tests, NULL, unload);
}
