/* What a caller sets on an instance: skins, slots, bones, and the movement that physics feels. */
#include <math.h>

#include "figure.h"
#include "mixer.h"

#define NAMED(name) "{'name':'" name "','width':2,'height':2}"

static void load_wardrobe(void)
{
    load("4.2",
         "'bones':[" ROOT ",{'name':'tail','parent':'root','skin':true},{'name':'b','parent':'root'}],"
         "'slots':[{'name':'s','bone':'root','attachment':'k'},{'name':'t','bone':'tail','attachment':'k'}],"
         "'transform':[{'name':'push','skin':true,'bones':['b'],'target':'root','x':5}],'skins':["
         "{'name':'default','attachments':{'s':{'k':%s,'m':{'type':'mesh','uvs':[0,0],'vertices':[1,0],'triangles':[]}}"
         "}},{'name':'red','bones':['tail'],'attachments':{'s':{'k':%s,'hat':%s},'t':{'k':%s}}},"
         "{'name':'blue','transform':['push'],'attachments':{'s':{'k':%s}}}],"
         "'animations':{'a':{'slots':{'s':{'attachment':[{'time':1}],'rgba':[{'color':'00ff00ff'}]}},"
         "'attachments':{'default':{'s':{'m':{'deform':[{'vertices':[8]}]}}}}}}",
         "{'name':'plain','width':2,'height':2,'color':'ffffff33'}", NAMED("red"), NAMED("hat"), NAMED("tail"),
         NAMED("blue"));
}

static void several_skins_are_worn_and_the_later_wins(void **state)
{
    (void)state;
    load_wardrobe();
    for (int red_last = 0; red_last < 2; red_last++) {
        const char *names[] = { "red", "blue", "red" };
        assert_true(qs_spine_set_skins(figure, names + red_last, 2, NULL));
        pose(0);
        assert_string_equal(draw_of("s")->region, red_last ? "red" : "blue");
        assert_string_equal(draw_of("t")->region, "tail");
        assert_origin("b", 5, 0);
    }
    qs_error err;
    assert_false(qs_spine_set_skins(figure, (const char *[]){ "blue", "pink" }, 2, &err));
    assert_contains(err.message, "no skin named \"pink\"");
    pose(0);
    assert_string_equal(drawn_slots(), "s t");
    assert_true(qs_spine_set_skins(figure, NULL, 0, NULL));
    pose(0);
    assert_string_equal(drawn_slots(), "s");
    assert_origin("b", 0, 0);
}

static void a_set_attachment_outranks_clips_and_follows_skins(void **state)
{
    (void)state;
    load_wardrobe();
    int32_t slot = qs_spine_find_slot(model, "s");
    assert_true(slot == 0 && qs_spine_find_slot(model, "z") == -1 && !qs_spine_slot_name(model, 2));
    assert_string_equal(qs_spine_slot_name(model, 1), "t");
    assert_true(qs_spine_set_attachment(figure, slot, "m", NULL));
    pose(1);
    assert_vertex("s", 0, 9, 0);
    assert_true(qs_spine_set_attachment(figure, slot, NULL, NULL));
    play(0, 1, 0);
    assert_string_equal(drawn_slots(), "");
    assert_true(qs_spine_set_attachment(figure, slot, "k", NULL) && qs_instance_set_skin(figure, "blue", NULL));
    pose(1);
    assert_string_equal(draw_of("s")->region, "blue");
    assert_true(qs_spine_release_slot(figure, slot, NULL));
    pose(1);
    assert_string_equal(drawn_slots(), "");

    qs_error err;
    assert_false(qs_spine_set_attachment(figure, slot, "hat", &err));
    assert_contains(err.message, "slot \"s\" has no attachment \"hat\" in the skins being worn");
    assert_false(qs_spine_set_attachment(figure, -1, NULL, &err));
    assert_contains(err.message, "no slot -1 among 2");
}

static void names_in_a_code_page_are_found_as_the_model_shows_them(void **state)
{
    (void)state;
    load("4.2", "'bones':[" ROOT "],'slots':[{'name':'\xE9','bone':'root','attachment':'\xE8'}],"
                "'skins':[{'name':'\xE0','attachments':{'\xE9':{'\xE8':{'width':1,'height':1}}}}],"
                "'animations':{'a':{'slots':{'\xE9':{'attachment':[{}]}}}}");
    const char *skin = qs_model_skin(model, 0), *slot = qs_spine_slot_name(model, 0);
    assert_true(qs_spine_set_skins(figure, &skin, 1, NULL));
    assert_true(qs_spine_set_attachment(figure, qs_spine_find_slot(model, slot), qs_model_mesh(model, 0)->name, NULL));
    pose(0);
    assert_string_equal(drawn_slots(), slot);
}

static void a_set_colour_outranks_clips_until_released(void **state)
{
    (void)state;
    load_wardrobe();
    assert_true(qs_spine_set_color(figure, 0, (float[]){ 1, 0, 0.5f, 0.5f }, (float[]){ 0, 0.25f, 0 }, NULL));
    for (int posed = 0; posed < 2; posed++, pose(0)) {
        const qs_draw *draw = draw_of("s");
        assert_true(draw->color[1] == 0 && draw->color[2] == 0.5f && draw->has_dark && draw->dark[1] == 0.25f);
        assert_near(draw->color[3], 0.5 * 0.2, 1e-6);
    }
    assert_false(qs_spine_set_color(figure, 0, (float[]){ 1, NAN, 1, 1 }, NULL, NULL));
    assert_true(qs_spine_release_slot(figure, 0, NULL));
    assert_true(draw_of("s")->color[0] == 0 && draw_of("s")->color[1] == 1 && !draw_of("s")->has_dark);
    assert_true(qs_instance_pose(figure, QS_REST, 0, 0, NULL));
    assert_true(draw_of("s")->color[0] == 1);
}

static void an_overridden_bone_steers_the_constraints(void **state)
{
    (void)state;
    const char *versions[] = { "3.8", "4.2" };
    for (int i = 0; i < 2; i++) {
        load(versions[i], "'bones':[" ROOT ",{'name':'gun'},{'name':'p','x':10},{'name':'goal','parent':'p'}],"
                          "'ik':[{'name':'k','bones':['gun'],'target':'goal'}],"
                          "'animations':{'a':{'bones':{'goal':{'translate':[{'y':-10}]}}}}");
        qs_spine_bone bone = QS_SPINE_BONE_DEFAULTS;
        bone.fields = QS_SPINE_MODEL_POSITION;
        bone.x = bone.y = -4;
        assert_true(qs_spine_set_bone(figure, 3, &bone, NULL));
        bone.fields = QS_SPINE_ROTATION | QS_SPINE_SCALE;
        bone.rotation = (float)M_PI / 2;
        bone.scale_x = 2;
        assert_true(qs_spine_set_bone(figure, 2, &bone, NULL));
        pose(0);
        assert_axes("p", 0, 2, -1, 0);
        assert_origin("goal", -4, -4);
        assert_near(bone_angle("gun"), -135, 1e-4);

        bone.fields = QS_SPINE_POSITION;
        bone.weight = 0.5f;
        assert_true(qs_spine_set_bone(figure, 3, &bone, NULL) && qs_spine_set_bone(figure, 2, NULL, NULL));
        play(0, 1, 0);
        assert_origin("goal", 8, -7);
        assert_true(qs_spine_set_bone(figure, 3, NULL, NULL));
        pose(0);
        assert_near(bone_angle("gun"), -45, 1e-4);
    }
}

static void wrong_calls_are_refused(void **state)
{
    (void)state;
    load_wardrobe();
    const qs_spine_bone wrong[] = {
        { sizeof *wrong, .fields = 16 },
        { sizeof *wrong, .fields = QS_SPINE_POSITION | QS_SPINE_MODEL_POSITION },
        { sizeof *wrong, .weight = 2 },
        { sizeof *wrong, .rotation = INFINITY },
        { 0 },
    };
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_false(qs_spine_set_bone(figure, 0, &wrong[i], NULL));
    assert_false(qs_spine_set_bone(figure, 3, NULL, NULL) || qs_spine_move(figure, NAN, 0, 0, NULL));
    load_file("testdata/creature/creature.md5mesh");
    qs_error err;
    assert_false(qs_spine_set_skins(figure, NULL, 0, NULL) || qs_spine_release_slot(figure, 0, NULL) ||
                 qs_spine_set_bone(figure, 0, NULL, NULL) || qs_spine_move(figure, 0, 0, 0, &err));
    assert_contains(err.message, "not a Spine skeleton");
    assert_int_equal(qs_spine_find_slot(model, "s"), -1);
}

static void hang(const char *constraint)
{
    load("4.2",
         "'bones':[" ROOT ",{'name':'b','parent':'root','length':10}],'skins':[{'name':'on','physics':['k']}],"
         "'physics':[{'name':'k','bone':'b','strength':0,%s}],"
         "'animations':{'a':{},'b':{'physics':{'k':{'reset':[{'time':1}]}}}}",
         constraint);
}

/* Semi-implicit Euler under a force of 100. */
static double fallen(int steps)
{
    return -100 * steps * (steps + 1) / 2.0 / 3600;
}

static void physics_outlives_clips_fades_and_skins_and_keeps_its_own_step(void **state)
{
    (void)state;
    hang("'y':1,'gravity':1");
    play(0, 1, 0);
    play(0, 10, 1.0 / 60);
    fade(0.5f);
    assert_origin("b", 0, fallen(10));
    assert_true(qs_spine_set_skins(figure, (const char *[]){ "on" }, 1, NULL));
    pose(0);
    play(1, 41, 1.0 / 240);
    assert_origin("b", 0, fallen(20));
    play(0, 1, 1e9);
    assert_origin("b", 0, fallen(80));

    model->animator->pass(figure, 1, -1, 0.9);
    play(1, 1, 0);
    assert_origin("b", 0, fallen(80));
    model->animator->pass(figure, 1, 0.9, 1);
    play(1, 3, 1.0 / 60);
    assert_origin("b", 0, fallen(2));
    qs_spine_reset_physics(figure);
    play(0, 1, 0);
    assert_origin("b", 0, 0);
}

static void a_constraint_that_is_taken_off_forgets(void **state)
{
    (void)state;
    hang("'y':1,'gravity':1,'skin':true");
    for (int worn = 0; worn < 2; worn++) {
        assert_true(qs_spine_set_skins(figure, (const char *[]){ "on" }, 1, NULL));
        play(0, 11, 1.0 / 60);
        assert_origin("b", 0, fallen(10));
        assert_true(qs_spine_set_skins(figure, NULL, 0, NULL));
    }
}

/* With no spring and full inertia, the bone or its tip stays where it was in the world. */
static void physics_feels_the_skeleton_being_moved(void **state)
{
    (void)state;
    hang("'x':1,'y':1");
    play(0, 1, 0);
    assert_true(qs_spine_move(figure, 3, 0, 0, NULL) && qs_spine_move(figure, 0, 4, 0, NULL));
    play(0, 1, 1.0 / 60);
    assert_origin("b", -3, -4);
    hang("'rotate':1");
    play(0, 1, 0);
    assert_true(qs_spine_move(figure, 0, 10, 0, NULL));
    play(0, 1, 1.0 / 60);
    assert_near(bone_angle("b"), -45, 1e-4);
    assert_true(qs_spine_move(figure, 0, 0, (float)M_PI / 6, NULL));
    play(0, 1, 1.0 / 60);
    assert_near(bone_angle("b"), -75, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(several_skins_are_worn_and_the_later_wins),
        cmocka_unit_test(a_set_attachment_outranks_clips_and_follows_skins),
        cmocka_unit_test(names_in_a_code_page_are_found_as_the_model_shows_them),
        cmocka_unit_test(a_set_colour_outranks_clips_until_released),
        cmocka_unit_test(an_overridden_bone_steers_the_constraints),
        cmocka_unit_test(wrong_calls_are_refused),
        cmocka_unit_test(physics_outlives_clips_fades_and_skins_and_keeps_its_own_step),
        cmocka_unit_test(a_constraint_that_is_taken_off_forgets),
        cmocka_unit_test(physics_feels_the_skeleton_being_moved),
    };
    return cmocka_run_group_tests(tests, NULL, unload);
}
