/* Attachments, skins, colours, draw order, clipping, shapes and events. */
#include <math.h>
#include <stdio.h>

#include "figure.h"
#include "qskin/player.h"

#define BONES "'bones':[" ROOT ",{'name':'b','parent':'root','x':10,'rotation':90}],"
#define BOX "{'width':2,'height':2}"
#define TRIANGLE "'type':'mesh','uvs':[0,0,1,0,0,1],'triangles':[0,1,2]"
#define PLAIN "{" TRIANGLE ",'vertices':[0,0,4,0,0,2]}"
#define FOUR_SLOTS                                                                                                     \
    BONES "'slots':[{'name':'a','bone':'b','attachment':'r'},{'name':'b','bone':'b','attachment':'r'},"                \
          "{'name':'c','bone':'b','attachment':'r'},{'name':'d','bone':'b','attachment':'r'}],"

static void show(const char *version, const char *slot, const char *attachments, const char *keys)
{
    load(version,
         BONES "'slots':[{'name':'s','bone':'b','attachment':'k'%s}],"
               "'skins':[{'name':'default','attachments':{'s':{%s}}}],'animations':{'a':{%s}}",
         slot, attachments, keys);
}

static void a_region_is_a_quad_in_its_bone(void **state)
{
    (void)state;
    show("4.2", "", "'k':{'name':'n','path':'p','x':1,'rotation':-90,'scaleX':2,'width':3,'height':2}", "");
    assert_vertex("s", 0, 7, 0);
    assert_vertex("s", 1, 7, 2);
    assert_vertex("s", 2, 13, 2);
    assert_vertex("s", 3, 13, 0);
    const qs_draw *draw = draw_of("s");
    assert_string_equal(draw->mesh->name, "n");
    assert_string_equal(draw->region, "p");
    assert_true(draw->mesh->uvs[0] == 0 && draw->mesh->uvs[1] == 1 && draw->frame == -1 && !draw->mask);
    assert_true(qs_spine_mesh_is_quad(model, draw->mesh_index));
    assert_false(qs_spine_mesh_is_quad(model, 1));
    assert_near(qs_model_describe(model)->diagonal, sqrt(40), 1e-5);
}

static void each_influence_has_its_own_offset_and_deform(void **state)
{
    (void)state;
    show("4.3", "", "'k':{" TRIANGLE ",'vertices':[1.0,1.0,1,2,1, 2,0,4,0,0.5,1,0,4,0.25, 0]}",
         "'attachments':{'default':{'s':{'k':{'deform':[{'time':1},{'time':3,'offset':3,'vertices':[8,16]}]}}}}");
    assert_vertex("s", 0, 8, 1);
    assert_vertex("s", 1, 3.5, 0);
    assert_vertex("s", 2, 0, 0);
    assert_false(qs_spine_mesh_is_quad(model, 0));
    pose(2);
    assert_vertex("s", 1, 3.5, 0.5 * 4 + 0.25 * 8);
    pose(0);
    assert_vertex("s", 1, 3.5, 0);
}

static void a_deform_key_may_cover_any_run_of_numbers(void **state)
{
    (void)state;
    static const char numbers[] = "1,2,3,4,5,6,7,8";
    for (int first = 0; first < 3; first++) {
        for (int count = 1; count <= 8; count++) {
            load("3.8",
                 "'bones':[" ROOT "],'slots':[{'name':'s','bone':'root','attachment':'k'}],'skins':{'default':{'s':{"
                 "'k':{'type':'mesh','uvs':[0,0,0,0,0,0,0,0,0,0],'vertices':[9,9,9,9,9,9,9,9,9,9],'triangles':[]}}}},"
                 "'animations':{'a':{'deform':{'default':{'s':{'k':[{},{'time':2,'offset':%d,'vertices':[%.*s]}]}}}}}",
                 first, 2 * count - 1, numbers);
            pose(1);
            double moved[10] = { 0 };
            for (int i = 0; i < count; i++)
                moved[first + i] = (i + 1) / 2.0;
            for (uint32_t vertex = 0; vertex < 5; vertex++)
                assert_vertex("s", vertex, 9 + moved[2 * vertex], 9 + moved[2 * vertex + 1]);
        }
    }
}

static void a_deform_eases_and_follows_links(void **state)
{
    (void)state;
    const char *links = "'same':{'type':'linkedmesh','parent':'k'},'k':" PLAIN ","
                        "'own':{'type':'mesh','parent':'same','deform':false,'color':'ff000080'}";
    const char *curves[] = { "[1,0,2,1]", "0.33333333,'c3':0.66666667" };
    for (int old = 0; old < 2; old++) {
        char keys[512];
        snprintf(keys, sizeof keys,
                 "'slots':{'s':{'attachment':[{'time':4,'name':'same'},{'time':5,'name':'own'}]}},"
                 "'deform':{'default':{'s':{'k':[{'curve':%s},{'time':3,'vertices':[100]}]}}}",
                 curves[old]);
        show(old ? "3.8" : "4.0", "", links, keys);
        pose(0.75);
        assert_vertex("s", 0, 10, 16);
        pose(4);
        assert_vertex("s", 0, 10, 100);
        assert_string_equal(draw_of("s")->region, "same");
        pose(5);
        assert_vertex("s", 0, 10, 0);
        assert_vertex("s", 1, 10, 4);
        assert_near(draw_of("s")->color[3], 128 / 255.0, 1e-6);
    }
}

static void links_cross_slots_and_sliders_mix_deforms_in_4_3(void **state)
{
    (void)state;
    for (int additive = 0; additive < 2; additive++) {
        load("4.3",
             BONES "'slots':[{'name':'s','bone':'b','attachment':'k'},{'name':'t','bone':'root','attachment':'l'}],"
                   "'constraints':[{'type':'slider','name':'k','animation':'slid','mix':0.25,'additive':%s}],"
                   "'skins':[{'name':'default','attachments':{'t':{'l':{'type':'linkedmesh','source':'k','slot':'s'}},"
                   "'s':{'k':" PLAIN "}}}],'animations':{"
                   "'a':{'attachments':{'default':{'s':{'k':{'deform':[{'vertices':[8]}]}}}}},"
                   "'slid':{'attachments':{'default':{'s':{'k':{'deform':[{'vertices':[0,4]}]}}}}}}",
             additive ? "true" : "false");
        pose(0);
        assert_vertex("t", 0, additive ? 8 : 6, 1);
        assert_vertex("s", 0, 9, additive ? 8 : 6);
    }
}

static void each_sequence_mode(void **state)
{
    (void)state;
    const char *cases[][2] = {
        { "hold", "11111111" },
        { "once", "12333333" },
        { "loop", "12301230" },
        { "pingpong", "12321012" },
        { "onceReverse", "21000000" },
        { "loopReverse", "21032103" },
        { "pingpongReverse", "21012321" },
    };
    for (int i = 0; i < 7; i++) {
        char keys[256];
        snprintf(keys, sizeof keys,
                 "'attachments':{'default':{'s':{'k':{'sequence':[{'delay':0.1},{'time':1,'mode':'%s','index':1},{'"
                 "time':9}]}}}}",
                 cases[i][0]);
        show("4.1", "", "'k':{'width':1,'height':1,'sequence':{'count':4,'start':8,'digits':2,'setup':7}}", keys);
        assert_string_equal(draw_of("s")->region, "k11");
        for (int step = 0; step < 8; step++) {
            pose(1 + step / 10.0);
            assert_int_equal(draw_of("s")->frame, cases[i][1][step] - '0');
        }
        pose(9);
        assert_string_equal(draw_of("s")->region, "k08");
    }
}

static void colors_multiply_and_each_timeline_keys_its_channels(void **state)
{
    (void)state;
    static const struct {
        const char *version, *keys;
        float want[4]; /* red, green, alpha, and the dark red */
    } cases[] = {
        { "4.0", "'rgb':[]", { 0.2f, 0.2f, 0.4f, 0.8f } },
        { "4.0", "'rgba':[{'color':'00000000'},{'time':2,'color':'ffff00ff'}]", { 0.5f, 0.1f, 0.5f, 0.8f } },
        { "4.0", "'rgb':[{'color':'ff0000'}]", { 1, 0, 0.4f, 0.8f } },
        { "4.0", "'alpha':[{'curve':[0.6,9,1.3,9]},{'time':2}]", { 0.2f, 0.2f, 1, 0.8f } },
        { "4.0", "'rgba2':[{'light':'66000033','dark':'990000'}]", { 0.4f, 0, 0.2f, 0.6f } },
        { "4.0", "'rgb2':[{'light':'660000','dark':'990000'}]", { 0.4f, 0, 0.4f, 0.6f } },
        { "3.8", "'color':[{'color':'66000033'}]", { 0.4f, 0, 0.2f, 0.8f } },
        { "3.8", "'twoColor':[{'light':'66000033','dark':'990000'}]", { 0.4f, 0, 0.2f, 0.6f } },
    };
    for (int i = 0; i < 8; i++) {
        char keys[256];
        snprintf(keys, sizeof keys, "'slots':{'s':{%s}}", cases[i].keys);
        show(cases[i].version, ",'color':'33FF0066','dark':'cc0000','blend':'Screen'",
             "'k':{'width':1,'height':1,'color':'ff33ff'}", keys);
        pose(1);
        const qs_draw *draw = draw_of("s");
        const float got[4] = { draw->color[0], draw->color[1], draw->color[3], draw->dark[0] };
        for (int k = 0; k < 4; k++)
            assert_near(got[k], cases[i].want[k], 1e-6);
        assert_true(draw->has_dark && draw->blend == QS_BLEND_SCREEN);
    }
}

static void skins_bring_attachments_bones_and_constraints(void **state)
{
    (void)state;
    load("4.2", "'bones':[" ROOT
                ",{'name':'arm','parent':'root','skin':true,'x':3},{'name':'hand','parent':'arm','skin':true},"
                "{'name':'x','parent':'root'},{'name':'y','parent':'root'}],"
                "'slots':[{'name':'a','bone':'root','attachment':'k'},{'name':'b','bone':'root','attachment':'k'},"
                "{'name':'c','bone':'arm','attachment':'k'},{'name':'d','bone':'root','attachment':'nowhere'}],"
                "'transform':[{'name':'t','bones':['x'],'target':'arm','y':1},"
                "{'name':'u','order':1,'bones':['y'],'target':'root','y':2,'skin':true}],"
                "'skins':[{'name':'red','bones':['hand'],'transform':['u'],'attachments':{"
                "'a':{'k':{'name':'red','width':1,'height':1}},'b':{'k':" BOX "}}},"
                "{'name':'default','attachments':{'a':{'k':" BOX "},'c':{'k':" BOX "}}}]");
    for (int round = 0; round < 3; round++) {
        bool red = round == 1;
        assert_true(qs_instance_set_skin(figure, red ? "red" : NULL, NULL));
        assert_string_equal(drawn_slots(), red ? "a b c" : "a");
        assert_string_equal(draw_of("a")->mesh->name, red ? "red" : "k");
        assert_int_equal(qs_instance_joint_active(figure, 1), red);
        assert_origin("x", red ? 3 : 0, red ? 1 : 0);
        assert_origin("y", 0, red ? 2 : 0);
    }
    assert_string_equal(qs_model_skin(model, 0), "red");
    assert_int_equal(qs_model_describe(model)->max_vertices, 12);
}

static void draw_order_keys_and_folders(void **state)
{
    (void)state;
    load("4.3", FOUR_SLOTS "'skins':[{'name':'default','attachments':{'a':{'r':" BOX "},'b':{'r':" BOX "},'c':{'r':" BOX
                           "},'d':{'r':" BOX
                           "}}}],'animations':{'a':{'drawOrder':[{'time':1,'offsets':[{'slot':'a','offset':1},"
                           "{'slot':'d','offset':-3}]},{'time':3}],'drawOrderFolder':[{'slots':['b','c'],'keys':["
                           "{'time':2,'offsets':[{'slot':'b','offset':1}]},{'time':4}]}],"
                           "'slots':{'a':{'attachment':[{'time':4,'name':null}]}}}}");
    const char *orders[] = { "a b c d", "d a b c", "d a c b", "a c b d", "b c d" };
    for (int second = 0; second < 5; second++) {
        pose(second);
        assert_string_equal(drawn_slots(), orders[second]);
    }
}

static void a_clip_runs_to_its_end_slot_and_does_not_nest(void **state)
{
    (void)state;
    load("4.3",
         FOUR_SLOTS "'skins':[{'name':'default','attachments':{"
                    "'a':{'r':{'type':'clipping','end':'c','vertexCount':3,'vertices':[0,0,4,0,0,2]}},"
                    "'b':{'r':{'type':'clipping','inverse':true,'vertexCount':4,'vertices':[0,0,4,0,4,4,0,4]}},"
                    "'c':{'r':" BOX "},'d':{'r':" BOX "}}}],'animations':{'a':{'drawOrder':["
                    "{'time':1,'offsets':[{'slot':'c','offset':-2}]},{'time':2,'offsets':[{'slot':'a','offset':3}]}],"
                    "'bones':{'b':{'translatex':[{},{'time':1,'value':10}]}}}}");
    pose(0);
    pose(0.5);
    assert_int_equal(draw_of("c")->mask_points, 3);
    assert_near(draw_of("c")->mask[2], 15, 1e-5);
    assert_near(draw_of("c")->mask[3], 4, 1e-5);
    assert_true(!draw_of("c")->mask_inverse && !draw_of("d")->mask);
    pose(1);
    assert_true(!draw_of("c")->mask && draw_of("d")->mask_points == 3);
    pose(2);
    assert_true(draw_of("d")->mask_inverse && draw_of("d")->mask_points == 4 &&
                draw_of("d")->mask == draw_of("c")->mask);
}

static void boxes_and_points_are_posed(void **state)
{
    (void)state;
    show("4.2", "",
         "'k':{'type':'boundingbox','vertexCount':2,'vertices':[1,0,3,1,1, 1,1,3,1,1]},"
         "'p':{'type':'point','x':2,'rotation':45}",
         "'slots':{'s':{'attachment':[{'name':'p'}]}}");
    const qs_spine_shape *shape = qs_spine_shape_at(figure, 0);
    assert_true(shape->kind == QS_SPINE_BOUNDING_BOX && shape->point_count == 2 && !qs_spine_shape_at(figure, 1));
    assert_memory_equal(shape->points, ((float[]){ 3, 1, 9, 3 }), 4 * sizeof(float));
    assert_near(qs_model_describe(model)->diagonal, 10, 0);
    pose(0);
    shape = qs_spine_shape_at(figure, 0);
    assert_true(shape->kind == QS_SPINE_POINT && shape->points[0] == 10 && shape->points[1] == 2);
    assert_near(shape->angle, 0.75 * M_PI, 1e-6);
    assert_string_equal(shape->name, "p");
    assert_int_equal(qs_instance_draw_count(figure), 0);
}

static void events_take_their_own_values_where_keys_give_none(void **state)
{
    (void)state;
    load("4.2",
         BONES "'events':{'step':{'int':-3,'string':'left','audio':'s.ogg','volume':0.5},'bare':{'audio':null}},"
               "'animations':{'a':{'events':[{'name':'bare'},{'time':0.7,'name':'step','float':1.5,'balance':-1}]}}");
    assert_int_equal(qs_spine_event_count(model, 0), 2);
    const qs_spine_event *bare = qs_spine_event_at(model, 0, 0), *step = qs_spine_event_at(model, 0, 1);
    assert_true(!bare->audio && bare->volume == 1 && bare->string_value[0] == '\0');
    assert_true(step->time == 0.7 && step->int_value == -3 && step->float_value == 1.5f);
    assert_true(step->volume == 0.5f && step->balance == -1);
    assert_string_equal(step->string_value, "left");
    assert_string_equal(step->audio, "s.ogg");
    assert_true(!qs_spine_event_at(model, 0, 2) && !qs_spine_event_at(model, 1, 0));
    assert_string_equal(qs_spine_feature(model, 0), "events");
    assert_null(qs_spine_feature(model, 1));
}

/* Every kind of key that holds its value, at frames 1, 2 and 4 of 30 a second, in a clip of 8 frames. */
static void keys_with_rounded_times_show_on_their_frames(void **state)
{
    (void)state;
    load("4.2",
         FOUR_SLOTS "'skins':[{'name':'default','attachments':{'a':{'r':" BOX "},'b':{'r':" BOX "},'c':{'r':" BOX "},"
                    "'d':{'r':{'width':2,'height':2,'sequence':{'count':500}}}}}],'events':{'e':{}},'animations':{'a':{"
                    "'slots':{'a':{'attachment':[{'time':0.0333},{'time':0.0667,'name':'r'},{'time':0.1333}]}},"
                    "'drawOrder':[{'time':0.0667,'offsets':[{'slot':'b','offset':1}]},{'time':0.1333}],"
                    "'bones':{'b':{'translatex':[{'time':0.0333,'value':1,'curve':'stepped'},{'time':0.0667,'value':2,"
                    "'curve':[0.0667,900,0.0667,900]},{'time':0.08,'value':3,'curve':'stepped'},"
                    "{'time':0.2667,'value':8}]}},'events':[{'time':0.0667,'name':'e'}]},"
                    "'long':{'attachments':{'default':{'d':{'r':{'sequence':[{'time':0.0667,'mode':'once',"
                    "'delay':0.0667},{'time':30.0333}]}}}}}}");
    static const char *const slots[] = { "a b c d", "b c d", "a c b d", "a c b d", "b c d" };
    for (int frame = 0; frame < 5; frame++) {
        assert_true(qs_instance_pose(figure, 0, (frame + (frame ? 800 : 0)) / 30.0, QS_POSE_LOOP, NULL));
        assert_string_equal(drawn_slots(), slots[frame]);
        assert_near(bone_x("b"), 10 + (frame < 3 ? frame : 3), 1e-5);
    }
    pose(0.0333);
    assert_string_equal(drawn_slots(), slots[1]);
    pose(8 / 30.0);
    assert_near(bone_x("b"), 18, 1e-5);
    assert_near(qs_spine_event_at(model, 0, 0)->time, 2 / 30.0, 1e-12);
    assert_near(qs_model_clip(model, 1)->duration, 901 / 30.0, 1e-12);
    for (int image = 0; image < 450; image++) {
        assert_true(qs_instance_pose(figure, 1, (image + 1) / 15.0, 0, NULL));
        assert_int_equal(draw_of("d")->frame, image);
    }
}

static void a_layer_of_no_weight_changes_nothing(void **state)
{
    (void)state;
    show("4.2", "", "'k':" BOX, "'slots':{'s':{'attachment':[{}]}}");
    qs_player *player = qs_player_create(figure, NULL);
    assert_true(qs_player_play(player, 0, 0, NULL, NULL));
    for (int shown = 0; shown <= 1; shown++) {
        assert_true(qs_player_set_weight(player, 0, shown ? 0 : 0.01f, NULL) && qs_player_pose(player, 0, NULL));
        assert_int_equal(qs_instance_draw_count(figure), shown);
    }
    qs_player_free(player);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_with_rounded_times_show_on_their_frames),
        cmocka_unit_test(a_layer_of_no_weight_changes_nothing),
        cmocka_unit_test(a_region_is_a_quad_in_its_bone),
        cmocka_unit_test(each_influence_has_its_own_offset_and_deform),
        cmocka_unit_test(a_deform_key_may_cover_any_run_of_numbers),
        cmocka_unit_test(a_deform_eases_and_follows_links),
        cmocka_unit_test(links_cross_slots_and_sliders_mix_deforms_in_4_3),
        cmocka_unit_test(each_sequence_mode),
        cmocka_unit_test(colors_multiply_and_each_timeline_keys_its_channels),
        cmocka_unit_test(skins_bring_attachments_bones_and_constraints),
        cmocka_unit_test(draw_order_keys_and_folders),
        cmocka_unit_test(a_clip_runs_to_its_end_slot_and_does_not_nest),
        cmocka_unit_test(boxes_and_points_are_posed),
        cmocka_unit_test(events_take_their_own_values_where_keys_give_none),
    };
    return cmocka_run_group_tests(tests, NULL, unload);
}
