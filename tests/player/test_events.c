#include <stdio.h>
#include <string.h>

#include "player/walker.h"

static const qs_marker MARKERS[] = { { "a", 0 }, { "b", 0.1f }, { "c", 0.1f }, { "d", 0.5 }, { "e", 1 } };

static walker play_marked(uint32_t flags, double speed, double start)
{
    walker self = walker_open(walker_model(false, NULL));
    qs_play_opts opts = QS_PLAY_DEFAULTS;
    opts.flags = flags;
    opts.speed = speed;
    opts.start = start;
    opts.markers = MARKERS;
    opts.marker_count = 5;
    assert_true(qs_player_play(self.player, 0, WALK, &opts, NULL));
    return self;
}

/* A key is its name, and an end the clip's number. */
static void assert_passes(walker self, double seconds, int steps, const char *want)
{
    char heard[200] = "";
    for (int i = 0; i < steps; i++) {
        advance(self, seconds / steps);
        for (const qs_player_event *event; (event = qs_player_next_event(self.player));) {
            assert_true(strlen(heard) < sizeof heard - 1 && event->ago >= 0 && event->ago <= seconds / steps + 1e-8);
            heard[strlen(heard)] = (char)(event->kind == QS_EVENT_END ? '0' + event->clip : *event->name);
        }
    }
    assert_string_equal(heard, want);
}

static void each_is_heard_once_whatever_the_steps(void **state)
{
    (void)state;
    static const struct {
        uint32_t flags;
        double speed, start;
        const char *heard;
    } cases[] = { { 0, 1, 0, "abcde0" },
                  { 0, 1, 0.5, "de0" },
                  { 0, -1, 1, "edcba0" },
                  { 0, 0, 0, "a" },
                  { QS_PLAY_LOOP, 1, 0, "abcde0abcde0abcde0a" },
                  { QS_PLAY_SYNC, 0.7, 0, "abcde0abcde0abc" },
                  { QS_PLAY_LOOP, -0.5, 0, "edcba0ed" } };
    static const int steps[] = { 1, 2, 3, 7, 30, 180, 1001 };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (size_t k = 0; k < sizeof steps / sizeof *steps; k++) {
            walker self = play_marked(cases[i].flags, cases[i].speed, cases[i].start);
            assert_passes(self, 3, steps[k], cases[i].heard);
            assert_passes(self, 0, 2, "");
            walker_close(self);
        }
    }
}

static void turning_round_repeats_nothing_and_unread_events_are_dropped(void **state)
{
    (void)state;
    walker self = play_marked(0, 1, 0);
    advance(self, 0.05);
    assert_passes(self, 0.45, 1, "bcd");
    assert_true(qs_player_set_speed(self.player, 0, -1, NULL));
    assert_passes(self, 5, 1, "cba0");
    assert_true(qs_player_set_speed(self.player, 0, 1, NULL));
    assert_passes(self, 0.2, 1, "bc");
    walker_close(self);
}

static void tracks_and_queued_clips_come_in_order_of_time(void **state)
{
    (void)state;
    for (int steps = 1; steps < 100; steps *= 3) {
        walker self = play_marked(0, 1, 0);
        qs_play_opts opts = QS_PLAY_DEFAULTS;
        opts.fade = 0.3;
        assert_true(qs_player_queue(self.player, 0, RUN, &opts, NULL) &&
                    qs_player_queue(self.player, 0, STILL, NULL, NULL));
        play(self, 1, CIRCLE, 0, 0);
        opts.speed = 2.5;
        opts.fade = 0;
        assert_true(qs_player_play(self.player, 1, NOD, &opts, NULL));
        assert_passes(self, 4, steps, "abcd3e014");
        walker_close(self);
    }
}

static void a_loop_that_gives_way_at_its_end_does_not_begin_again(void **state)
{
    (void)state;
    for (int steps = 1; steps < 100; steps *= 2) {
        for (int way = -1; way <= 1; way += 2) {
            walker self = play_marked(QS_PLAY_LOOP, way, 0);
            assert_true(qs_player_queue(self.player, 0, RUN, NULL, NULL));
            assert_passes(self, 2, steps, way > 0 ? "abcde01" : "edcba01");
            walker_close(self);
        }
    }
}

static void an_event_tells_its_time_and_weight_and_may_start_a_clip(void **state)
{
    (void)state;
    walker self = play_marked(QS_PLAY_LOOP, 1, 0.25);
    play(self, 0, NOD, 0, 1);
    advance(self, 1.5);
    const qs_player_event *event = qs_player_next_event(self.player);
    assert_true(event->kind == QS_EVENT_KEY && event->index == 3 && event->clip == WALK && event->track == 0);
    assert_near(event->ago, 1.25, 1e-8);
    assert_near(event->weight, 0.75, 1e-6);
    play(self, 0, STILL, 0, 0);
    assert_string_equal(qs_player_next_event(self.player)->name, "e");
    assert_string_equal(qs_player_next_event(self.player)->name, "walk");
    assert_passes(self, 0, 1, "4");
    walker_close(self);
}

static void a_long_step_loses_none(void **state)
{
    (void)state;
    walker self = play_marked(QS_PLAY_LOOP, 1, 0);
    advance(self, 20000.25);
    size_t count = 0;
    while (qs_player_next_event(self.player))
        count++;
    assert_int_equal(count, 20000 * 6 + 3);
    walker_close(self);
}

static void a_higher_track_takes_weight_from_what_it_hides(void **state)
{
    (void)state;
    static const struct {
        uint32_t flags;
        int32_t mask;
        float weight, shown;
        double fade;
    } cases[] = { { 0, QS_ALL_JOINTS, 1, 0, 0 },
                  { 0, QS_ALL_JOINTS, 0.25f, 0.75f, 0 },
                  { 0, QS_ALL_JOINTS, 1, 0.8f, 0.5 },
                  { 0, FRAME, 1, 0, 0 },
                  { 0, HEAD, 1, 1, 0 },
                  { QS_PLAY_ADDITIVE, QS_ALL_JOINTS, 1, 1, 0 } };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        walker self = play_marked(0, 1, 0);
        qs_play_opts opts = QS_PLAY_DEFAULTS;
        opts.flags = cases[i].flags;
        opts.mask = cases[i].mask;
        opts.weight = cases[i].weight;
        opts.fade = cases[i].fade;
        assert_true(qs_player_play(self.player, 2, NOD, &opts, NULL));
        advance(self, 0.1);
        play(self, 3, NOD, 0, 0); /* too late to hide anything */
        assert_near(qs_player_next_event(self.player)->weight, cases[i].fade > 0 ? 1 : cases[i].shown, 1e-6);
        assert_near(qs_player_next_event(self.player)->weight, cases[i].shown, 1e-6);
        assert_true(qs_player_stop(self.player, 2, 0, NULL) && qs_player_stop(self.player, 3, 0.8, NULL));
        advance(self, 0.5);
        assert_near(qs_player_next_event(self.player)->weight, 0.5, 1e-6);
        walker_close(self);
    }
}

static void blending_by_speed_gives_each_footfall_once(void **state)
{
    (void)state;
    static const qs_marker walk[] = { { "left", 0.2 }, { "right", 0.7 } },
                           run[] = { { "left", 0.1 }, { "right", 0.35 } };
    for (int eighths = 0; eighths <= 8; eighths++) {
        walker self = walker_open(walker_model(false, NULL));
        qs_play_opts opts = QS_PLAY_DEFAULTS;
        opts.flags = QS_PLAY_SYNC;
        opts.marker_count = 2;
        opts.markers = walk;
        assert_true(qs_player_play(self.player, 0, WALK, &opts, NULL));
        opts.markers = run;
        opts.weight = (float)eighths / 8;
        assert_true(qs_player_play(self.player, 1, RUN, &opts, NULL));
        advance(self, 3 * (1 - opts.weight / 2));
        int footfalls = 0;
        for (const qs_player_event *event; (event = qs_player_next_event(self.player));)
            footfalls += event->kind == QS_EVENT_KEY && event->weight > 0.5f;
        assert_int_equal(footfalls, 6);
        walker_close(self);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_is_heard_once_whatever_the_steps),
        cmocka_unit_test(turning_round_repeats_nothing_and_unread_events_are_dropped),
        cmocka_unit_test(tracks_and_queued_clips_come_in_order_of_time),
        cmocka_unit_test(a_loop_that_gives_way_at_its_end_does_not_begin_again),
        cmocka_unit_test(an_event_tells_its_time_and_weight_and_may_start_a_clip),
        cmocka_unit_test(a_long_step_loses_none),
        cmocka_unit_test(a_higher_track_takes_weight_from_what_it_hides),
        cmocka_unit_test(blending_by_speed_gives_each_footfall_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
