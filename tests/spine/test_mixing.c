/* Layers and fades, through the animator's mixing half. */
#include <math.h>
#include <string.h>

#include "figure.h"
#include "mixer.h"
#include "qskin/player.h"

#define REGION "{'width':2,'height':2}"
#define DOT(x) "{'type':'mesh','uvs':[0,0],'vertices':[" #x ",0],'triangles':[]}"

/* Slot s is on bone a, and t on b. */
static void load_clips(const char *first, const char *second)
{
    load("4.2",
         "'bones':[" ROOT ",{'name':'a','parent':'root','x':1,'scaleX':2},{'name':'b','parent':'root'}],"
         "'slots':[{'name':'s','bone':'a','attachment':'r'},{'name':'t','bone':'b','attachment':'m'}],"
         "'skins':[{'name':'default','attachments':{'s':{'r':" REGION ",'q':" REGION "},"
         "'t':{'m':" DOT(1) ",'n':" DOT(2) ",'linked':{'type':'linkedmesh','parent':'m'}}}}],"
                                           "'animations':{'first':{%s},'second':{%s}}",
         first, second);
}

static void a_fade_mixes_numbers_and_turns_the_short_way(void **state)
{
    (void)state;
    load_clips("'bones':{'a':{'rotate':[{'value':170}],'translate':[{'x':8}]}},"
               "'slots':{'s':{'rgba':[{'color':'ff000000'}]}}",
               "'bones':{'a':{'rotate':[{'value':-150}],'scale':[{'x':3}]},'b':{'translatey':[{'value':4}]}}");
    fade(0.25f);
    assert_near(fabs(bone_angle("a")), 180, 1e-4);
    assert_reaches("a", 1, 7 - 3, 0);
    assert_origin("b", 0, 1);
    assert_near(draw_of("s")->color[1], 0.25, 1e-6);
    fade(1);
    assert_reaches("a", 1, 1 - 3 * ROOT3, -3);
    assert_near(draw_of("s")->color[1], 1, 0);
}

static void a_fade_mixes_shear_and_each_scale(void **state)
{
    (void)state;
    load_clips("'bones':{'b':{'scaley':[{'value':5}]}}", "'bones':{'a':{'shearx':[{'value':180}]}}");
    fade(0.5f);
    assert_axes("a", 0, 2, 0, 1);
    assert_axes("b", 1, 0, 0, 3);
}

static void what_cannot_be_mixed_comes_from_the_newer_at_once(void **state)
{
    (void)state;
    load_clips("'slots':{'t':{'attachment':[{'name':'n'}]}},'bones':{'root':{'rotate':[{'value':90}]}}",
               "'slots':{'s':{'attachment':[{'name':'q'}]}},'drawOrder':[{'offsets':[{'slot':'s','offset':1}]}],"
               "'bones':{'b':{'inherit':[{'inherit':'onlyTranslation'}]}}");
    fade(0);
    assert_string_equal(drawn_slots(), "t s");
    assert_string_equal(draw_of("s")->region, "q");
    assert_string_equal(draw_of("t")->region, "m");
    assert_axes("b", 1, 0, 0, 1);
    overlay((qs_clip_layer){ .weight = 0.1f });
    assert_string_equal(drawn_slots(), "t s");
    assert_string_equal(draw_of("t")->region, "n");
    assert_axes("b", 1, 0, 0, 1);
}

static void a_layer_changes_only_what_it_has_begun_to_key(void **state)
{
    (void)state;
    load_clips("'bones':{'a':{'translate':[{'x':8,'y':8}],'rotate':[{'value':170}]}}",
               "'bones':{'a':{'translatex':[{'value':0}],'translatey':[{'time':1}],'rotate':[{'value':-170}]}}");
    overlay((qs_clip_layer){ .weight = 0.5f });
    assert_reaches("a", 1, 5 - 2, 8);
    overlay((qs_clip_layer){ .weight = 1, .time = 1 });
    assert_origin("a", 1, 0);
}

#define DEFORM(key, keys) "'attachments':{'default':{'t':{'" key "':{'deform':[" keys "]}}}}"
#define SHOW(key) "'slots':{'t':{'attachment':[{'name':'" key "'}]}},"

static void a_deform_mixes_only_where_both_show_its_attachment(void **state)
{
    (void)state;
    static const struct {
        const char *first, *second;
        double faded, overlaid;
    } cases[] = {
        { DEFORM("m", "{'vertices':[8]}"), DEFORM("m", "{'vertices':[16]}"), 11, 11 },
        { DEFORM("m", "{'vertices':[8]}"), "", 7, 9 },
        { "", DEFORM("m", "{'vertices':[16]}"), 5, 5 },
        { DEFORM("m", "{'vertices':[8]}"), SHOW("linked") DEFORM("m", "{'vertices':[16]}"), 11, 11 },
        { DEFORM("m", "{'vertices':[8]}"), SHOW("n") DEFORM("n", "{'vertices':[16]}"), 18, 18 },
        { DEFORM("m", "{'vertices':[8]}"), SHOW("n") "'bones':{}", 2, 2 },
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        load_clips(cases[i].first, cases[i].second);
        fade(0.25f);
        assert_vertex("t", 0, cases[i].faded, 0);
        overlay((qs_clip_layer){ .weight = 0.25f });
        assert_vertex("t", 0, cases[i].overlaid, 0);
    }
}

/* A clip alone only notes its deform's keys, whereas a mix holds moved weights. */
static void a_deform_mixes_alike_from_a_clip_and_from_a_mix(void **state)
{
    (void)state;
    load_clips(DEFORM("m", "{'vertices':[8]}"), DEFORM("m", "{'vertices':[16]},{'time':2,'vertices':[48,64]}"));
    const qs_animator *animator = model->animator;
    qs_clip_layer first = { .clip = 0, .weight = 1 }, second = { .clip = 1, .time = 1, .weight = 1 };
    for (int way = 0; way < 3; way++) {
        mixer mix = begin_mixing();
        void *out = mix.poses[0], *clip = mix.poses[1];
        animator->apply(figure, out, NULL, &first);
        animator->apply(figure, clip, NULL, &second);
        if (way == 0) {
            animator->apply(figure, out, out, &(qs_clip_layer){ .clip = 1, .time = 1, .weight = 0.625f });
        } else {
            animator->mix(figure, out, out, clip, 0.5f);
            animator->mix(figure, out, way == 1 ? out : clip, way == 1 ? clip : out, way == 1 ? 0.25f : 0.75f);
        }
        end_mixing(&mix, 0);
        assert_vertex("t", 0, 1 + 0.375 * 8 + 0.625 * 32, 0.625 * 32);
    }
}

static void an_additive_layer_adds_its_change_since_time_0(void **state)
{
    (void)state;
    load_clips("'bones':{'a':{'translate':[{'x':8,'y':8}]}}," DEFORM("m", "{'vertices':[8]}"),
               "'bones':{'a':{'translatex':[{'value':100},{'time':2,'value':140}],'translatey':[{'time':1,'value':6}],"
               "'rotate':[{'value':30},{'time':1,'value':210}],'scalex':[{},{'time':1,'value':2}]}},"
               "'slots':{'s':{'alpha':[{'value':0.5},{'time':1,'value':0.1}]}}," DEFORM(
                   "m", "{'vertices':[100]},{'time':2,'vertices':[108]}"));
    overlay((qs_clip_layer){ .weight = 1, .additive = true });
    assert_reaches("a", 1, 11, 8);
    assert_vertex("t", 0, 9, 0);
    overlay((qs_clip_layer){ .weight = 0.5f, .time = 1, .additive = true });
    assert_reaches("a", 1, 9 + 10, 8 + 3 + 3);
    assert_near(draw_of("s")->color[3], 0.8, 1e-6);
    assert_vertex("t", 0, 11, 0);
}

static void a_mask_takes_slots_with_their_bones_and_the_order_with_the_root(void **state)
{
    (void)state;
    load_clips("", "'bones':{'a':{'translatey':[{'value':4}]},'b':{'translatey':[{'value':4}]}},"
                   "'slots':{'s':{'attachment':[{'name':'q'}],'alpha':[{}]},'t':{'alpha':[{}]}},"
                   "'drawOrder':[{'offsets':[{'slot':'s','offset':1}]}]," DEFORM("m", "{'vertices':[8]}"));
    overlay((qs_clip_layer){ .weight = 1, .joint_weights = (const float[]){ 0, 0, 0.5f } });
    assert_origin("a", 1, 0);
    assert_vertex("t", 0, 5, 2);
    assert_string_equal(drawn_slots(), "s t");
    assert_string_equal(draw_of("s")->region, "r");
    assert_true(draw_of("s")->color[3] == 1 && draw_of("t")->color[3] == 0.5f);
    overlay((qs_clip_layer){ .weight = 1, .joint_weights = (const float[]){ 1, 1, 0 } });
    assert_vertex("t", 0, 1, 0);
    assert_string_equal(drawn_slots(), "t s");
    assert_string_equal(draw_of("s")->region, "q");
}

static void constraints_run_once_on_the_mixed_pose(void **state)
{
    (void)state;
    load("4.2",
         "'bones':[" ROOT ",{'name':'upper','parent':'root'},{'name':'lower','parent':'upper','x':3,'length':4},"
         "{'name':'goal','parent':'root'}],'ik':[{'name':'k','bones':['upper','lower'],'target':'goal','mix':0}],"
         "'animations':{'first':{'bones':{'goal':{'translate':[{'x':4,'y':-1}]}},'ik':{'k':[{}]}},"
         "'second':{'bones':{'goal':{'translate':[{'x':8,'y':3}]}},'ik':{'k':[{'bendPositive':false}]}}}");
    fade(0.25f);
    assert_origin("lower", 1.8, 2.4);
    assert_reaches("lower", 4, 5, 0);
    /* Without the limb in the mask, the goal moves and the bend stays. */
    overlay((qs_clip_layer){ .weight = 0.25f, .joint_weights = (const float[]){ 0, 0, 0, 1 } });
    assert_origin("lower", 1.8, -2.4);
}

static void a_local_transform_can_be_read_and_set(void **state)
{
    (void)state;
    load_clips("'bones':{'a':{'rotate':[{'value':90}],'sheary':[{'value':-90}]}}", "");
    mixer mix = begin_mixing();
    qs_transform local;
    qs_vec3 stretch;
    model->animator->apply(figure, mix.poses[0], NULL, &(qs_clip_layer){ .weight = 1 });
    model->animator->get_local(figure, mix.poses[0], 1, &local, &stretch);
    assert_near(local.rotation.z, ROOT2 / 2, 1e-6);
    assert_true(local.translation.x == 1 && stretch.x == 2 && stretch.y == 1);
    model->animator->set_local(figure, mix.poses[0], 2, &local, stretch);
    local = (qs_transform){ .rotation = { 0, 0, 1, 0 }, .scale = 3 };
    model->animator->set_local(figure, mix.poses[0], 1, &local, stretch);
    end_mixing(&mix, 0);
    assert_axes("a", -6, 0, -3, 0);
    assert_reaches("b", 1, 1, 2);
}

static void assert_same_pose(const qs_instance *a, const qs_instance *b)
{
    assert_memory_equal(qs_instance_joints(a), qs_instance_joints(b),
                        qs_model_describe(model)->joint_count * sizeof(qs_transform));
    assert_int_equal(qs_instance_draw_count(a), qs_instance_draw_count(b));
    for (uint32_t i = 0; i < qs_instance_draw_count(a); i++) {
        const qs_draw *got = qs_instance_draw(a, i), *want = qs_instance_draw(b, i);
        assert_true(got->mesh == want->mesh && got->frame == want->frame);
        assert_memory_equal(got->color, want->color, sizeof got->color);
        assert_memory_equal(got->weights, want->weights, got->mesh->weight_count * sizeof(qs_weight));
    }
}

/* The same buffers serve every clip in turn, so anything left over from an earlier one would show. */
static void one_clip_played_through_a_pose_is_what_posing_gives(void **state)
{
    (void)state;
    const char *samples[] = { "testdata/spine/sampler-3.8.json", "testdata/spine/sampler-4.3.json",
                              "testdata/spine/angler.json" };
    for (int i = 0; i < 3; i++) {
        load_file(samples[i]);
        const qs_animator *animator = model->animator;
        qs_instance *direct = qs_instance_create(model, NULL);
        mixer mix = begin_mixing();
        for (int32_t clip = 0; clip < (int32_t)qs_model_describe(model)->clip_count; clip++) {
            qs_spine_reset_physics(figure);
            for (int frame = 0; frame / 60.0 <= qs_model_clip(model, (uint32_t)clip)->duration; frame++) {
                animator->apply(figure, mix.poses[0], NULL, &(qs_clip_layer){ clip, frame / 60.0, .weight = 1 });
                animator->pass(figure, clip, (frame - 1) / 60.0, frame / 60.0);
                assert_true(
                    animator->finish(figure, mix.poses[0], frame ? frame / 60.0 - (frame - 1) / 60.0 : 0, NULL));
                assert_true(qs_instance_pose(direct, clip, frame / 60.0, 0, NULL));
                assert_same_pose(figure, direct);
            }
        }
        end_mixing(&mix, 0);
        qs_instance_free(direct);
    }
}

/* A pose that holds an earlier time of the clip is not reset, so each is compared with one that is new. Clip "first"
 * has keys that begin late and end early, and "second" a timeline that lies over another. */
static void a_pose_used_again_keeps_nothing_from_before(void **state)
{
    (void)state;
    load_clips("'bones':{'a':{'translate':[{'x':1},{'time':1,'x':8}],'rotate':[{'time':1,'value':30}],"
               "'sheary':[{'time':2,'value':20},{'time':3}]},'b':{'scale':[{'x':2,'y':3}]}},"
               "'drawOrder':[{'time':1,'offsets':[{'slot':'s','offset':1}]},{'time':3}],"
               "'slots':{'s':{'alpha':[{'time':1,'value':0.5}],'attachment':[{'time':2,'name':'q'}]},"
               "'t':{'attachment':[{'time':2,'name':'n'}]}}," DEFORM("m", "{'time':1,'vertices':[8]}"),
               "'bones':{'root':{'translate':[{},{'time':3,'x':8,'y':8}],'translatex':[{'value':1}]},"
               "'b':{'rotate':[{},{'time':1,'value':50}]}}");
    const qs_animator *animator = model->animator;
    qs_instance *fresh = qs_instance_create(model, NULL);
    mixer mix = begin_mixing();
    uint32_t random = 1;
    for (int step = 0; step < 2000; step++) {
        random = random * 1664525 + 1013904223;
        uint32_t bits = random >> 12;
        void *used = mix.poses[0], *other = mix.poses[1], *faded = mix.poses[2];
        qs_clip_layer layer = { bits % 4 == 0, (bits >> 2) % 8 / 2.0, .weight = 1 };
        qs_clip_layer second = { bits >> 5 & 1, (bits >> 6) % 4, .weight = 1 };
        animator->apply(figure, other, NULL, &second);
        switch ((bits >> 8) % 12) {
        case 0:
            animator->mix(figure, used, used, other, 0.5f);
            break;
        case 1:
            animator->apply(figure, used, other, NULL);
            break;
        case 2:
            animator->apply(figure, used, used, &second);
            break;
        case 3:
            animator->apply(figure, used, NULL, &(qs_clip_layer){ .weight = 0.5f });
            break;
        case 4:
            animator->set_local(figure, used, 0, &(qs_transform)QS_TRANSFORM_IDENTITY, (qs_vec3){ 2, 5, 1 });
            animator->mix(figure, faded, used, other, 0.5f);
            break;
        default:
            break;
        }
        animator->apply(figure, used, NULL, &layer);
        assert_true(animator->finish(figure, used, 0, NULL) &&
                    qs_instance_pose(fresh, layer.clip, layer.time, 0, NULL));
        assert_same_pose(figure, fresh);

        mixer unused = begin_mixing();
        animator->mix(figure, faded, used, other, 0.25f);
        animator->mix(fresh, unused.poses[0], used, other, 0.25f);
        assert_true(animator->finish(figure, faded, 0, NULL) && animator->finish(fresh, unused.poses[0], 0, NULL));
        assert_same_pose(figure, fresh);
        qs_arena_release(&unused.arena);
    }
    end_mixing(&mix, 0);
    qs_instance_free(fresh);
}

static void a_paused_player_shows_a_change_of_clothes_and_keeps_its_edits(void **state)
{
    (void)state;
    load("4.2", "'bones':[" ROOT "],'slots':[{'name':'t','bone':'root','attachment':'m'}],"
                "'skins':[{'name':'red','attachments':{'t':{'m':" DOT(1) ",'n':" DOT(
                    2) "}}}],"
                       "'animations':{'a':{'attachments':{'red':{'t':{'n':{'deform':[{'vertices':[8]}]}}}}}}");
    qs_player *player = qs_player_create(figure, NULL);
    assert_true(player && qs_player_play(player, 0, 0, NULL, NULL));
    assert_true(qs_player_set_position(player, 0, (qs_vec3){ 0, 5, 0 }, NULL) && qs_player_pose(player, 0, NULL));
    assert_string_equal(drawn_slots(), "");
    assert_true(qs_spine_set_skins(figure, (const char *[]){ "red" }, 1, NULL) && qs_player_pose(player, 0, NULL));
    assert_vertex("t", 0, 1, 5);
    assert_true(qs_spine_set_attachment(figure, 0, "n", NULL) && qs_player_pose(player, 0, NULL));
    assert_vertex("t", 0, 10, 5);
    assert_true(qs_spine_release_slot(figure, 0, NULL) && qs_player_pose(player, 0, NULL));
    assert_vertex("t", 0, 1, 5);
    assert_true(qs_instance_set_skin(figure, NULL, NULL) && qs_player_pose(player, 0, NULL));
    assert_string_equal(drawn_slots(), "");
    qs_player_free(player);
}

static void the_animator_lists_events(void **state)
{
    (void)state;
    load("4.2", "'bones':[" ROOT "],'events':{'step':{}},'animations':{'a':{'events':[{'name':'step','time':0.5}]}}");
    double time = 0;
    assert_string_equal(model->animator->event(model, 0, 0, &time), "step");
    assert_near(time, 0.5, 0);
    assert_null(model->animator->event(model, 0, 1, &time));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fade_mixes_numbers_and_turns_the_short_way),
        cmocka_unit_test(a_fade_mixes_shear_and_each_scale),
        cmocka_unit_test(what_cannot_be_mixed_comes_from_the_newer_at_once),
        cmocka_unit_test(a_layer_changes_only_what_it_has_begun_to_key),
        cmocka_unit_test(a_deform_mixes_only_where_both_show_its_attachment),
        cmocka_unit_test(a_deform_mixes_alike_from_a_clip_and_from_a_mix),
        cmocka_unit_test(an_additive_layer_adds_its_change_since_time_0),
        cmocka_unit_test(a_mask_takes_slots_with_their_bones_and_the_order_with_the_root),
        cmocka_unit_test(constraints_run_once_on_the_mixed_pose),
        cmocka_unit_test(a_local_transform_can_be_read_and_set),
        cmocka_unit_test(one_clip_played_through_a_pose_is_what_posing_gives),
        cmocka_unit_test(a_pose_used_again_keeps_nothing_from_before),
        cmocka_unit_test(a_paused_player_shows_a_change_of_clothes_and_keeps_its_edits),
        cmocka_unit_test(the_animator_lists_events),
    };
    return cmocka_run_group_tests(tests, NULL, unload);
}
