/* Our CSV as people save it, and the three layouts of others. */
#include <stdio.h>
#include <stdlib.h>

#include "reading.h"

#define HEADER "time,phase,x,y\n"
#define DRAG "0,1300.5,-2 0.25,3,4"

static void separators_quotes_and_numbers(void **state)
{
    (void)state;
    assert_reads(HEADER "1,down,1300.5,-2\n1.25,up,3,4", DRAG);
    assert_reads("time;phase;x;y\n0;down;1.300,5;-2\n0,25;up;3;4\n", DRAG);
    assert_reads("time\tphase\tx\ty\n0\tdown\t1\u00a0300,5\t\u22122\n2,5E-01\tup\t3\t4\n", DRAG);
    assert_reads("time|phase|x|y\n0|down|1'300.5|-2\n.25|up|+3|4\n", DRAG);
    assert_reads("  time  phase  x  y\n  0  down  1300.5  -2 \n  0.25  up  3  4\n", DRAG);
    assert_reads(HEADER "0,down,\"1,300.5\",-2\n\"0.25\", \"up\" ,\u00a03\u00a0,4\n", DRAG);
    assert_reads(HEADER "0,down,\"1300,5\",-2\n\"0,25\",up,3,4\n", DRAG);
    assert_reads("time,note,phase,x,y\n0,\"a, \"\"b\"\"\nc\",down,1300.5,-2\n0.25,5\" wide,up,3,4\n", DRAG);
}

static void rows_of_four_digit_numbers_are_not_getevent(void **state)
{
    (void)state;
    assert_reads("time_ms\tx\ty\n1000\t1200\t300\n1250\t1210\t310\n", "0,1200,300 0.25,1210,310");
    assert_reads("x y phase time\n1000 1200 DOWN 0\n1010 1210 UP 0.25\n", "0,1000,1200 0.25,1010,1210");
    assert_reads("time_ms x y\n0000 0120 0300\n0016 0121 0301\n", "0,120,300 0.016,121,301");
}

static void titles_comments_and_blank_rows(void **state)
{
    (void)state;
    assert_reads(
        "sep=,\nSwipe: time x y,,,\n\n" HEADER ",,,\n0,down,1300.5,-2\n\n# Here, it stops\n0.25,up,3,4,,\n,,,\n", DRAG);
    assert_reads("[Test 1]\n# time x y\n0 1300.5 -2\n0.25 3 4\n", DRAG);
    assert_reads("#,time,x,y\n1,0,1300.5,-2\n2,0.25,3,4\n", DRAG);
    assert_reads("\ttime\tx\ty\n7\t0\t1300.5\t-2\n8\t0.25\t3\t4\n", DRAG);
    assert_reads("t,phase,x,y\n[ms],,px,px\n0,down,1300.5,-2\n250,up,3,4\n", DRAG);
    assert_reads(HEADER "-,,-,-\n0,down,1300.5,-2\n0.25,up,3,4\n", DRAG);
}

static void synonyms(void **state)
{
    (void)state;
    assert_reads("Y (px),X (px),Event,T\n-2,1300.5,Press,0\n4,3,RELEASED,0.25\n", DRAG);
    assert_reads("timestamp_ms,type,phase,pos_x,pos_y\n10,pen,began,1300.5,-2\n260,pen,ended,3,4\n", DRAG);
    assert_reads("Time (\u00b5s),action,screenX,x,y\n0,ACTION_DOWN,9,1300.5,-2\n250000,ACTION_UP,9,3,4\n", DRAG);
    assert_reads("timeInNanos,type,clientX,clientY\n0,PointerDownEvent,1300.5,-2\n25e7,touchend,3,4\n", DRAG);
    assert_reads("time,type,what,x,y\n0,pen,down,1300.5,-2\n0.25,pen,up,3,4\n", DRAG);
    assert_reads("seconds,what,x,y\n0,down,1300.5,-2\n0.25,up,3,4\n1,move,5,5\n", DRAG);
    assert_reads("time,what,x,y\n0,hover,9,9\n1,down,1300.5,-2\n1.25,up,3,4\n2,hover,5,5\n", DRAG);
    assert_reads("time,gesture,x,y\n0,scroll,1300.5,-2\n0.25,scroll,3,4\n", DRAG);
    assert_reads("time;x;y\n0:01.5;1300,5;-2\n0:01,75;3;4\n", DRAG);
    assert_reading(read_with("t,x,y\n0:01,1300.5,-2\n0:01.25,3,4\n", QS_TIME_SECONDS, 0), DRAG, "has no effect");
    assert_reads(HEADER "59:59.9,down,1300.5,-2\n1:00:00.15,up,3,4\n", DRAG);
}

static void strokes_follow_the_phases(void **state)
{
    (void)state;
    assert_reads(HEADER "0,move,9,9\n1,down,1,1\n1,hover,,\n2,up,,\n3,down,2,2\n4,cancel,0,0\n5,down,3,3\n",
                 "0,1,1 1,1,1 | 2,2,2 3,2,2 | 4,3,3 4,3,3");
    assert_warns(HEADER "0,move,9,9\n0,up,9,9\n1,down,1,1\n2,up,2,2\n", "0,1,1 1,2,2",
                 "drag:3:1: a release with no press");
    assert_warns(HEADER "2,up,3,3\n1,move,2,2\n0,down,1,1\n", "0,1,1 0,1,1", "drag:2:1: a release with no press");
    assert_warns(HEADER "0,down,1,1\n1,move,2,2\n2,down,3,3\n3,up,4,4\n", "0,1,1 1,2,2 | 2,3,3 3,4,4",
                 "drag:4:1: a press with no release");
    assert_reads("time,phase,x,y,button\n0,down,9,9,right\n0,up,9,9,right\n1,down,1,1,0\n2,up,2,2,0\n", "0,1,1 1,2,2");
    assert_warns("time,phase,x,y,pointer_id\n0,down,1,1,a\n1,down,9,9,b\n2,up,2,2,a\n3,down,8,8,a\n4,up,9,9,b\n",
                 "0,1,1 2,2,2", "a second finger");
}

static void the_start_of_the_clock_leaves_no_rounding(void **state)
{
    (void)state;
    static const char *const texts[] = { "time,x,y\n2,0,0\n2.008,0,0\n", "time_ms,x,y\n1500.3,0,0\n1508.3,0,0\n",
                                         "time,x,y\n1750000000.123,0,0\n1750000000.131,0,0\n" };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        qs_source source = text_source("drag", texts[i]);
        qs_trace *trace = qs_trace_load(&source, NULL, NULL, NULL);
        assert_near(qs_trace_strokes(trace)->samples[1].time, 0.008, 0);
        qs_trace_free(trace);
    }
}

static void without_a_phase_column(void **state)
{
    (void)state;
    assert_reads("time,x,y\n0,1,1\n1,2,2\n2,3,3\n", "0,1,1 1,2,2 2,3,3");
    assert_reads("time,x,y,stroke\n0,1,1,0\n1,2,2,0\n2,3,3,1\n3,4,4,1\n", "0,1,1 1,2,2 | 2,3,3 3,4,4");
    assert_reads("time,x,y,pressed\n0,9,9,0\n1,1,1,1.0\n2,2,2,TRUE\n3,3,3,false\n4,9,9,0\n", "0,1,1 1,2,2 2,3,3");
    assert_refused("time,x,y,pressed\n0,9,9,maybe\n", 2, "pressed is 'maybe'");
    assert_reads("time,x,y,buttons\n0,9,9,2\n1,1,1,1\n2,2,2,3\n3,3,3,0\n4,9,9,0\n", "0,1,1 1,2,2 2,3,3");
    assert_refused("time,x,y,buttons\n0,9,9,left\n", 2, "buttons is 'left'");
}

static void dates_and_times(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        { "2026-03-01T12:00:00.1Z", "2026-03-01T12:00:00.35Z" },
        { "2024-02-29 23:59:59.9", "2024-03-01 00:00:00.15" },
        { "2100-02-28 23:59:59.9", "2100-03-01 00:00:00.15" },
        { "2025-12-31T23:59:59.875000", "2026-01-01T00:00:00.125000" },
        { "2026-03-29 01:59:59.75+01:00", "2026-03-29 03:00:00+0200" },
        { "2026-03-01T06:30:00-05:30", "2026-03-01T13:00:00,25+01" },
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        char text[128];
        snprintf(text, sizeof text, "timestamp;x;y\n%s;1300.5;-2\n%s;3;4\n", pairs[i][0], pairs[i][1]);
        assert_reads(text, DRAG);
    }
    assert_refused("time,x,y\n2026-03-01 12:00,1,1\n", 2, "time is '2026-03-01 12:00'");
    assert_refused("time,x,y\n2026-03-01 12:00:00,1,1\n2026-13-01 12:00:00,1,1\n", 3, "a date and time");
    assert_refused("time,x,y\n2026-03-01 12:00:00,1,1\n2026-03-01 12:00:01+1,1,1\n", 3, "a date and time");
}

static void times_that_a_spreadsheet_rounded_get_a_warning(void **state)
{
    (void)state;
    char *rounded = repeated("timestamp_ms,x,y\n", "1.70929E+12,%zu,1\n", 5, "");
    assert_warns(rounded, "0,0,1 0,1,1 0,2,1 0,3,1 0,4,1", "only 1 different time for 5 samples");
    free(rounded);
    char *whole_seconds = repeated("time,x,y\n", "7,%zu,1\n", 60, "8,0,0\n");
    assert_contains(READING(read_text(whole_seconds))->warnings, "only 2 different times for 61 samples");
    free(whole_seconds);
    assert_reads("time,x,y\n0,1,1\n0,2,2\n0,3,3\n0,4,4\n0.5,5,5\n", "0,1,1 0,2,2 0,3,3 0,4,4 0.5,5,5");
}

static void an_unclear_time_unit_names_its_flag(void **state)
{
    (void)state;
    const char *bare = "t,x,y\n0,1,1\n16,2,2\n";
    assert_refused(bare, 1, "--time-unit s, ms, us or ns (the steps between rows suggest ms)");
    assert_reading(read_with(bare, QS_TIME_MILLISECONDS, 0), "0,1,1 0.016,2,2", NULL);
    assert_reading(read_with(bare, QS_TIME_SECONDS, 0), "0,1,1 16,2,2", NULL);
    assert_warns("timestamp,x,y\n1750000000000,1,1\n1750000000016,2,2\n", "0,1,1 0.016,2,2",
                 "ms since 1970; --time-unit");
    assert_refused("timestamp,x,y\n1750000000000,1,1\n1750000008000,2,2\n", 1, "suggest us");
    const char *slow = "time,x,y\n0,1,1\n16,1,1\n32,1,1\n48,1,1\n64,1,1\n";
    assert_warns(slow, "0,1,1 16,1,1 32,1,1 48,1,1 64,1,1", "give --time-unit ms");
    assert_reading(read_with(slow, QS_TIME_MILLISECONDS, 0), "0,1,1 0.016,1,1 0.032,1,1 0.048,1,1 0.064,1,1", NULL);
    char *every_millisecond = repeated("time,x,y\n", "%zu,1,1\n", 50, "");
    assert_contains(READING(read_text(every_millisecond))->warnings, "give --time-unit ms");
    free(every_millisecond);
}

static void an_unclear_decimal_mark_names_its_flag(void **state)
{
    (void)state;
    const char *commas = "time\tx\ty\n0\t1,250\t1\n1\t2\t2\n";
    assert_refused(commas, 2, "--decimal-mark");
    assert_reading(read_with(commas, QS_TIME_AUTO, ','), "0,1.25,1 1,2,2", NULL);
    assert_reading(read_with(commas, QS_TIME_AUTO, '.'), "0,1250,1 1,2,2", NULL);
    assert_reads("time;x;y\n0;1,250;1\n1;2;2\n", "0,1.25,1 1,2,2");
    assert_reads("time_ms;x;y\n1.000.000;1.250;1\n1.001.000;2;2\n", "0,1250,1 1,2,2");
    assert_warns("time;x;y\n0;1.250;1\n1;2;2\n", "0,1.25,1 1,2,2", "--decimal-mark comma");
    assert_refused("time;x;y\n0,5;1;1\n1;2.5;2\n", 3, "x is '2.5'; expected a decimal comma");
    assert_reads("client timestamp;button;state;x;y\n4.000;Left;Pressed;1.250;1\n4.008;Left;Released;2;2\n",
                 "0,1250,1 0.008,2,2");
}

static void geometry_survives_a_spreadsheet(void **state)
{
    (void)state;
    static const char *const tops[] = {
        "# viewport: 390x844\n# ball: 195,-422,156.5\n",
        "#VIEWPORT : 390 X 844,,,\n# Ball: 195, -422, 156.5,\n",
        "\"# viewport: 390\u00d7844 px\";;\n\"# ball: 195,-422,156.5\";;\n",
        "# viewport: 390x844;;\n# ball: 195;-422;156,5;\n",
        "\"# viewport: 390x844\"\n\"# ball: 195\",\"-422\",\"156,5\"\n",
    };
    for (size_t i = 0; i < sizeof tops / sizeof *tops; i++) {
        char *text = repeated(tops[i], "", 0, HEADER "0,down,1,1\n");
        qs_trace_geometry got = read_text(text).geometry;
        assert_true(got.width == 390 && got.height == 844);
        assert_true(got.ball_x == 195 && got.ball_y == -422 && got.ball_radius == 156.5);
        free(text);
    }
    assert_refused("# viewport: 390\n" HEADER, 1, "WIDTHxHEIGHT");
    assert_refused("\n# ball: 1,2,0\n" HEADER, 2, "radius above 0");
}

static void broken_rows_name_their_line_and_cause(void **state)
{
    (void)state;
    assert_refused(HEADER "0,down,1,1\n0.1,move,nan,2\n", 3, "x is 'nan'; expected a finite number");
    assert_refused(HEADER "0,down,1,1\n#DIV/0!,move,1,2\n", 3, "time is '#DIV/0!'");
    assert_refused(HEADER "0,down,1,1e999\n", 2, "y is '1e999'");
    assert_refused(HEADER "0,down,1,1e30\n", 2, "position is too far away");
    assert_refused(HEADER "1e30,down,1,1\n", 2, "time is too large");
    assert_refused(HEADER ",down,1,1\n", 2, "time is empty");
    assert_refused(HEADER "0,down,1\n", 2, "y is missing");
    assert_refused(HEADER "0,wiggle,1,1\n", 2, "phase is 'wiggle'");
    assert_refused(HEADER "0,down,1,5,2,5\n", 2, "decimal commas need quotes");
    assert_refused(HEADER "0,down,1,1\n1,\"up,1,1\n", 3, "never closed");
    assert_refused(HEADER "1,down,1,1\n0.999,up,1,1\n", 3, "time goes backwards");
    assert_refused(HEADER "0:01,down,1,1\n2,up,1,1\n", 3, "H:MM:SS");
    assert_refused("phase,x,y\ndown,1,1\n", 1, "no `time` column");
    assert_refused("time,x,x,y\n0,1,1,1\n", 1, "two columns are headed 'x'");
    assert_refused(HEADER, 0, "no strokes");
    assert_refused(HEADER "0,move,1,1\n", 0, "no strokes");
    char *crowd = repeated("time,phase,x,y,finger\n", "0,down,1,1,%zu\n", 65, "");
    assert_refused(crowd, 66, "more than 64 pointers");
    free(crowd);
}

static void loading_takes_under_three_times_the_text(void **state)
{
    (void)state;
    char *text = repeated("time_ms,phase,x,y\n0,down,1,1\n", "%zu,move,141,427\n", 50000, "");
    counting_heap heap = { 0 };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.allocator = counting_allocator(&heap);
    qs_source source = text_source("drag", text);
    qs_trace *trace = qs_trace_load(&source, NULL, &opts, NULL);
    assert_non_null(trace);
    assert_in_range(heap.peak_bytes, source.size, 3 * source.size);
    qs_trace_free(trace);
    free(text);
}

#define MOUSE "client timestamp,button,state,x,y\n"

static void mouse_logs(void **state)
{
    (void)state;
    assert_reads(MOUSE "0,Left,Pressed,1,1\n1,Right,Pressed,9,9\n2,Right,Released,9,9\n3,NoButton,Move,9,9\n"
                       "4,Scroll,Up,0,0\n5,NoButton,Drag,2,2\n6,Left,Released,65535,65535\n",
                 "0,1,1 0.005,2,2 0.006,2,2");
    assert_warns(MOUSE "100,Left,Pressed,1,1\n90,Left,Released,2,2\n", "0,1,1 0,2,2", "keeps the time before it");
    assert_warns(MOUSE "900,Left,Pressed,1,1\n950,Left,Released,2,2\n0,Left,Pressed,3,3\n10,Left,Released,4,4\n",
                 "0,1,1 0.05,2,2 | 1.05,3,3 1.06,4,4", "after a pause");
    assert_refused(MOUSE "900,Left,Pressed,1,1\n0,Left,Released,2,2\n", 3, "time goes backwards");
    assert_warns(MOUSE "0,Links,Pressed,9,9\n1,Left,Pressed,1,1\n", "0,1,1 0,1,1", "unknown button, such as 'Links'");
    assert_refused(MOUSE "0,NoButton,Move,1,1\n", 0, "no strokes: no row is Left,Pressed");
}

static void flutter_rows_go_to_the_nearer_finger(void **state)
{
    (void)state;
    assert_warns("timeStamp,position.dy,position.dx,type\n0:00:1.0,0,0,down\n0:00:1.1,0,100,down\n0:00:1.2,0,40,move\n"
                 "0:00:1.3,0,80,move\n0:00:1.4,0,55,move\n0:00:1.5,0,81,up\n0:00:1.6,0,60,up\n",
                 "0,0,0 0.2,40,0 0.4,55,0 0.6,60,0", "a second finger");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separators_quotes_and_numbers),
        cmocka_unit_test(rows_of_four_digit_numbers_are_not_getevent),
        cmocka_unit_test(titles_comments_and_blank_rows),
        cmocka_unit_test(synonyms),
        cmocka_unit_test(strokes_follow_the_phases),
        cmocka_unit_test(the_start_of_the_clock_leaves_no_rounding),
        cmocka_unit_test(without_a_phase_column),
        cmocka_unit_test(dates_and_times),
        cmocka_unit_test(times_that_a_spreadsheet_rounded_get_a_warning),
        cmocka_unit_test(an_unclear_time_unit_names_its_flag),
        cmocka_unit_test(an_unclear_decimal_mark_names_its_flag),
        cmocka_unit_test(geometry_survives_a_spreadsheet),
        cmocka_unit_test(broken_rows_name_their_line_and_cause),
        cmocka_unit_test(loading_takes_under_three_times_the_text),
        cmocka_unit_test(mouse_logs),
        cmocka_unit_test(flutter_rows_go_to_the_nearer_finger),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
