/* Fades, layers, queues and clips in step. */
#include <math.h>
#include <string.h>

#include "player/walker.h"
#include "support/locals.h"

#define CLOSE 1e-5

static walker open_walker(void)
{
    return walker_open(walker_model(false, NULL));
}

static double time_on(walker self, uint32_t track, int32_t clip)
{
    double time;
    assert_int_equal(qs_player_clip(self.player, track, &time), clip);
    return time;
}

static void assert_nod(walker self, int32_t joint, double angle)
{
    assert_near(quat_distance(joint_now(self, joint).rotation, turn_about(1, 0, 0, angle)), 0, CLOSE);
}

static void one_clip_is_the_instance_s_own_pose(void **state)
{
    (void)state;
    const qs_source sources[] = { { .path = "testdata/creature/creature.md5mesh" },
                                  { .path = "testdata/creature/walk.md5anim" } };
    walker self = walker_open(qs_model_load(sources, 2, NULL, NULL));
    qs_instance *plain = qs_instance_create(self.model, NULL);
    play(self, 7, 0, QS_PLAY_LOOP, 0);
    advance(self, 10.3);
    qs_instance_pose(plain, 0, 10.3, QS_POSE_LOOP, NULL);
    for (int edited = 0; edited < 2; edited++) {
        for (int32_t joint = 0; qs_model_joint(self.model, joint); joint++)
            assert_near(vec3_distance(joint_now(self, joint).translation, qs_instance_joints(plain)[joint].translation),
                        0, CLOSE * qs_model_describe(self.model)->diagonal);
        assert_true(qs_player_get_position(self.player, 0, &(qs_vec3){ 0 }, NULL));
    }
    qs_instance_free(plain);
    walker_close(self);
}

static void an_interrupted_fade_goes_on_under_the_next(void **state)
{
    (void)state;
    walker self = open_walker();
    play(self, 0, WALK, QS_PLAY_LOOP, 0);
    advance(self, 0.2);
    play(self, 0, RUN, QS_PLAY_LOOP, 1);
    advance(self, 0.25);
    assert_at(joint_now(self, HIPS).translation, 0, 2 + 0.25f * 0.25f, 0.75f * 0.45f + 0.25f, CLOSE);
    assert_near(morph_now(self), 0.75 * 0.45 + 0.25, CLOSE);
    assert_true(qs_player_stop(self.player, 0, 0.5, NULL));
    advance(self, 0.15);
    assert_near(joint_now(self, HIPS).translation.z, 0.7 * (0.6 * 0.6 + 0.4 * 1.6), CLOSE);
    assert_int_equal(qs_player_clip(self.player, 0, NULL), QS_STOP);
    advance(self, 0.35);
    assert_at(joint_now(self, HIPS).translation, 0, 2, 0, CLOSE);
    walker_close(self);
}

static void no_number_of_interruptions_jumps(void **state)
{
    (void)state;
    walker self = open_walker();
    for (int i = 0; i < 500; i++) {
        qs_vec3 before = joint_now(self, FOOT).translation;
        play(self, 0, i % 6 == 5 ? QS_STOP : i % CLIP_COUNT, 0, 3 + i % 7);
        assert_near(vec3_distance(joint_now(self, FOOT).translation, before), 0, CLOSE);
        advance(self, 0.01);
        assert_near(vec3_distance(joint_now(self, FOOT).translation, before), 0, 0.03);
    }
    walker_close(self);
}

/* One entry is allocated for each clip that is sampled, so the memory shows the cost of a frame. */
static void overlapping_fades_are_bounded_and_end_in_the_last_clip(void **state)
{
    (void)state;
    counting_heap heap = { 0 };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.allocator = counting_allocator(&heap);
    walker self = walker_open(walker_model(false, &opts));
    play(self, 0, STILL, 0, 0);
    size_t before = heap.live_bytes;
    for (int i = 0; i < 3000; i++) {
        float smile = morph_now(self);
        play(self, 0, i % 2 ? NOD : STILL, 0, 100);
        assert_near(morph_now(self), smile, 1.0 / 128);
        if (i < 1500)
            advance(self, 0.01);
    }
    assert_in_range(heap.live_bytes - before, 1, 200000);
    advance(self, 99.99);
    assert_near(morph_now(self), 0, 2e-4);
    advance(self, 0.01);
    assert_near(morph_now(self), 0, 0);
    walker_close(self);
}

static void layers_have_weights_masks_and_an_additive_mode(void **state)
{
    (void)state;
    walker self = open_walker();
    qs_play_opts opts = QS_PLAY_DEFAULTS;
    opts.mask = HEAD;
    opts.weight = 0.5f;
    assert_true(qs_player_play(self.player, 9, NOD, &opts, NULL));
    play(self, 2, WALK, 0, 0);
    advance(self, 0.8);
    assert_nod(self, HEAD, 0.3);
    assert_nod(self, THIGH, 0);
    assert_near(joint_now(self, HIPS).translation.z, 0.8, CLOSE);
    assert_near(morph_now(self), 0.4, CLOSE);

    assert_true(qs_player_set_weight(self.player, 9, 1, NULL));
    float weights[JOINT_COUNT] = { [THIGH] = 0.5f, [HEAD] = 1 };
    opts = (qs_play_opts)QS_PLAY_DEFAULTS;
    opts.flags = QS_PLAY_ADDITIVE;
    opts.start = 1;
    opts.joint_weights = weights;
    assert_true(qs_player_play(self.player, 10, NOD, &opts, NULL));
    weights[HEAD] = 0;
    assert_nod(self, HEAD, 0.6 + 0.5);
    assert_nod(self, THIGH, 0.25);
    walker_close(self);
}

static void a_change_of_speed_keeps_the_time(void **state)
{
    (void)state;
    walker self = open_walker();
    play(self, 0, NOD, 0, 0);
    play(self, 1, WALK, QS_PLAY_LOOP, 0);
    advance(self, 5.25);
    for (uint32_t track = 0; track < 3; track++)
        assert_true(qs_player_set_speed(self.player, track, -2, NULL));
    advance(self, 0.25);
    assert_near(time_on(self, 0, NOD), 1.5, 0);
    assert_near(time_on(self, 1, WALK), 0.75, 0);
    walker_close(self);
}

static void a_queued_clip_has_faded_in_when_the_last_ends(void **state)
{
    (void)state;
    walker self = open_walker();
    qs_play_opts opts = QS_PLAY_DEFAULTS;
    opts.flags = QS_PLAY_LOOP;
    assert_true(qs_player_queue(self.player, 0, WALK, &opts, NULL));
    advance(self, 2);
    opts = (qs_play_opts)QS_PLAY_DEFAULTS;
    opts.fade = 0.25;
    assert_true(
        qs_player_queue(self.player, 0, NOD, &opts, NULL) && qs_player_queue(self.player, 0, STILL, NULL, NULL) &&
        qs_player_queue(self.player, 0, RUN, NULL, NULL) && qs_player_queue(self.player, 0, QS_STOP, &opts, NULL));
    advance(self, 0.5);
    assert_true(qs_player_set_speed(self.player, 0, 0.5, NULL));
    advance(self, 0.7);
    assert_near(time_on(self, 0, WALK), 0.85, 1e-9);
    advance(self, 2.15);
    assert_near(time_on(self, 0, RUN), 0.1, 1e-9);
    advance(self, 0.275);
    assert_near(joint_now(self, HIPS).translation.z, 0.5 * 1.5, CLOSE);

    assert_true(qs_player_queue(self.player, 0, NOD, NULL, NULL));
    play(self, 0, WALK, 0, 0);
    advance(self, 9);
    assert_near(time_on(self, 0, WALK), 1, 0);
    walker_close(self);
}

static void synced_clips_share_a_phase_and_a_pace(void **state)
{
    (void)state;
    walker self = open_walker();
    play(self, 0, WALK, QS_PLAY_SYNC, 0);
    advance(self, 0.25);
    play(self, 1, RUN, QS_PLAY_SYNC, 0);
    assert_near(time_on(self, 1, RUN), 0.125, 1e-9);
    assert_true(qs_player_set_weight(self.player, 1, 0.5f, NULL));
    advance(self, 0.75 * 3.5);
    assert_near(time_on(self, 0, WALK), 0.75, 1e-9);
    assert_near(time_on(self, 1, RUN), 0.375, 1e-9);

    /* The length of a loop falls from 1 to 0.5 in a second, so 2 ln 2 loops pass. */
    assert_true(qs_player_stop(self.player, 1, 0, NULL));
    play(self, 0, RUN, QS_PLAY_SYNC, 1);
    advance(self, 1);
    assert_near(time_on(self, 0, RUN), 0.5 * (0.75 + 2 * log(2) - 2), 1e-4);
    walker_close(self);
}

static void busy_scene(walker self, uint64_t seed, int steps)
{
    qs_root_opts root = QS_ROOT_DEFAULTS;
    root.joint = HIPS;
    assert_true(qs_player_set_root(self.player, seed % 2 ? &root : NULL, NULL));
    for (int part = 0; part < 6; part++) {
        play(self, part / 4, part % CLIP_COUNT, QS_PLAY_SYNC, 0.9);
        qs_play_opts opts = QS_PLAY_DEFAULTS;
        opts.fade = 0.3;
        opts.weight = 0.3f;
        assert_true(qs_player_queue(self.player, 2, RUN, &opts, NULL));
        double left = 0.7;
        for (int i = 1; i < steps; i++) {
            double step = random_between(&seed, 0, 2 * left / (steps - i + 1));
            advance(self, step);
            left -= step;
        }
        advance(self, left);
    }
    assert_true(qs_player_pose(self.player, 0, NULL));
}

static void masked_and_additive_clips_only_follow_the_pace(void **state)
{
    (void)state;
    for (int additive = 0; additive < 2; additive++) {
        walker self = open_walker();
        play(self, 0, WALK, QS_PLAY_SYNC, 0);
        qs_play_opts opts = QS_PLAY_DEFAULTS;
        opts.flags = QS_PLAY_SYNC | (additive ? QS_PLAY_ADDITIVE : 0);
        opts.mask = additive ? QS_ALL_JOINTS : HEAD;
        assert_true(qs_player_play(self.player, 1, NOD, &opts, NULL));
        advance(self, 0.4);
        assert_near(time_on(self, 0, WALK), 0.4, 1e-9);
        assert_near(time_on(self, 1, NOD), 0.8, 1e-9);
        walker_close(self);
    }
}

static void any_steps_give_the_same_bits(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed < 9; seed++) {
        walker one = open_walker(), many = open_walker();
        busy_scene(one, seed, 1);
        busy_scene(many, seed, (int)(seed * seed * 10));
        assert_memory_equal(qs_instance_joints(one.instance), qs_instance_joints(many.instance),
                            JOINT_COUNT * sizeof(qs_transform));
        walker_close(one);
        walker_close(many);
    }
}

static void only_playing_allocates_and_entries_are_used_again(void **state)
{
    (void)state;
    counting_heap heap = { 0 };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.allocator = counting_allocator(&heap);
    walker self = walker_open(walker_model(false, &opts));
    busy_scene(self, 1, 3);
    size_t allocations = 0;
    for (int i = 0; i < 20000; i++) {
        if (i == 5) /* by now there are as many entries as the fades need */
            allocations = heap.allocations;
        play(self, 0, i % CLIP_COUNT, QS_PLAY_LOOP, 0.02);
        advance(self, 0.016);
        morph_now(self);
    }
    assert_int_equal(heap.allocations, allocations);

    heap.fail_at = allocations + 1;
    qs_error err = { 0 };
    while (qs_player_queue(self.player, 0, WALK, NULL, &err))
        continue;
    assert_int_equal(err.code, QS_ERR_MEMORY);
    advance(self, 100);
    walker_close(self);
    assert_int_equal(heap.live_blocks, 0);
}

static void bad_requests_change_nothing(void **state)
{
    (void)state;
    walker self = open_walker();
    play(self, 0, WALK, 0, 0);
    qs_play_opts bad[8];
    for (size_t i = 0; i < 8; i++)
        bad[i] = (qs_play_opts)QS_PLAY_DEFAULTS;
    bad[0].fade = -1;
    bad[1].speed = NAN;
    bad[2].weight = 1.5f;
    bad[3].mask = qs_model_find_joint(self.model, "tail");
    bad[4].flags = 64;
    bad[5].start = INFINITY;
    bad[6].joint_weights = (float[JOINT_COUNT]){ [HEAD] = NAN };
    bad[7].markers = (qs_marker[]){ { "a", 0.4 }, { "b", 0.2 } };
    bad[7].marker_count = 2;
    static const char *const causes[] = { "fade", "speed", "weight", "mask", "flag", "start", "joint's", "marker 1" };
    qs_error err;
    for (size_t i = 0; i < 8; i++) {
        assert_false(qs_player_play(self.player, 0, RUN, &bad[i], &err));
        assert_contains(err.message, causes[i]);
    }
    assert_false(qs_player_play(self.player, 0, qs_model_find_clip(self.model, "swim"), NULL, NULL));
    assert_false(qs_player_advance(self.player, -1, NULL) || qs_player_advance(self.player, NAN, NULL));
    assert_false(qs_player_set_weight(self.player, 0, NAN, NULL) ||
                 qs_player_set_speed(self.player, 0, INFINITY, NULL));
    assert_false(qs_player_pose(self.player, 2, NULL) || qs_player_create(NULL, NULL));
    advance(self, 0.5);
    assert_near(morph_now(self), 0.5, CLOSE);
    walker_close(self);
}

static void joint_weights_multiply_the_mask(void **state)
{
    (void)state;
    walker self = open_walker();
    const float weights[JOINT_COUNT] = { [THIGH] = 1, [HEAD] = 0.5f };
    qs_play_opts opts = QS_PLAY_DEFAULTS;
    opts.mask = HEAD;
    opts.joint_weights = weights;
    assert_true(qs_player_play(self.player, 0, NOD, &opts, NULL));
    advance(self, 2);
    assert_nod(self, HEAD, 0.6);
    assert_nod(self, THIGH, 0);
    walker_close(self);
}

static void a_stop_fades_to_the_lower_track_and_not_to_the_clip_it_stops(void **state)
{
    (void)state;
    walker self = open_walker();
    play(self, 0, WALK, 0, 0);
    play(self, 1, RUN, 0, 1);
    advance(self, 0.25);
    assert_true(qs_player_stop(self.player, 1, 1, NULL));
    advance(self, 0.25);
    assert_near(morph_now(self), 0.75 * 0.75 + 0.25 * 0.5, CLOSE);
    walker_close(self);
}

static void a_rounding_short_of_a_whole_loop_is_the_start_of_the_next(void **state)
{
    (void)state;
    walker self = open_walker();
    qs_play_opts opts = QS_PLAY_DEFAULTS;
    opts.flags = QS_PLAY_LOOP;
    opts.start = nextafter(3, 0);
    assert_true(qs_player_play(self.player, 0, WALK, &opts, NULL));
    assert_near(time_on(self, 0, WALK), 0, 0);
    walker_close(self);
}

static void clips_of_rows_fade_in_every_joint(void **state)
{
    (void)state;
    const qs_source sources[] = { { .path = "testdata/creature/creature.md5mesh" },
                                  { .path = "testdata/creature/walk.md5anim" } };
    walker self = walker_open(qs_model_load(sources, 2, NULL, NULL));
    qs_transform older[64] = { 0 }, newer[64] = { 0 }, got;
    assert_in_range(qs_model_describe(self.model)->joint_count, 9, 64);
    assert_true(sample_locals(self.model, 0, 0.4, older) && sample_locals(self.model, 0, 0.1, newer));
    play(self, 0, 0, 0, 0);
    advance(self, 0.3);
    play(self, 0, 0, 0, 0.4);
    advance(self, 0.1);
    for (int32_t joint = 0; qs_model_joint(self.model, joint); joint++) {
        assert_true(qs_player_get_local(self.player, joint, &got, NULL, NULL));
        assert_near(quat_distance(got.rotation, qs_quat_slerp(older[joint].rotation, newer[joint].rotation, 0.25f)), 0,
                    CLOSE);
    }
    walker_close(self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_clip_is_the_instance_s_own_pose),
        cmocka_unit_test(an_interrupted_fade_goes_on_under_the_next),
        cmocka_unit_test(no_number_of_interruptions_jumps),
        cmocka_unit_test(overlapping_fades_are_bounded_and_end_in_the_last_clip),
        cmocka_unit_test(layers_have_weights_masks_and_an_additive_mode),
        cmocka_unit_test(a_change_of_speed_keeps_the_time),
        cmocka_unit_test(a_queued_clip_has_faded_in_when_the_last_ends),
        cmocka_unit_test(synced_clips_share_a_phase_and_a_pace),
        cmocka_unit_test(masked_and_additive_clips_only_follow_the_pace),
        cmocka_unit_test(any_steps_give_the_same_bits),
        cmocka_unit_test(only_playing_allocates_and_entries_are_used_again),
        cmocka_unit_test(bad_requests_change_nothing),
        cmocka_unit_test(joint_weights_multiply_the_mask),
        cmocka_unit_test(a_stop_fades_to_the_lower_track_and_not_to_the_clip_it_stops),
        cmocka_unit_test(a_rounding_short_of_a_whole_loop_is_the_start_of_the_next),
        cmocka_unit_test(clips_of_rows_fade_in_every_joint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
