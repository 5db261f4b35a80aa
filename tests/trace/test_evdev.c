/* The Linux event stream, and the three programs that print it. */
#include <stdlib.h>

#include "reading.h"

/* Only the time of a report's last line counts. */
#define EVENT(type_and_code, value) "E: 0.000000 " type_and_code " " #value "\n"
#define SYN(seconds) "E: " #seconds ".000000 0000 0000 0001\n"
#define PACKET EVENT("0000 0002", 0)
#define DROPPED EVENT("0000 0003", 0)
#define SLOT(n) EVENT("0003 002f", n)
#define ID(n) EVENT("0003 0039", n)
#define MT_X(n) EVENT("0003 0035", n)
#define MT(x, y) MT_X(x) EVENT("0003 0036", y)
#define ABS(x, y) EVENT("0003 0000", x) EVENT("0003 0001", y)
#define REL(x, y) EVENT("0002 0000", x) EVENT("0002 0001", y)
#define TOUCH(n) EVENT("0001 014a", n)
#define LEFT(n) EVENT("0001 0110", n)
#define TAP ABS(1, 1) TOUCH(1) SYN(0) TOUCH(0) SYN(1)

static void protocol_b_follows_the_first_finger(void **state)
{
    (void)state;
    assert_warns(SLOT(3) ID(5) MT(010, -08) SLOT(0) ID(6) MT(9, 9) ABS(7, 7) SYN(0) /* a tie */
                 SLOT(3) MT_X(11) ID(-1) SYN(1)                                     /* the first lifts */
                 ID(7) SYN(2) ID(-1) SLOT(0) ID(-1) SYN(3)                          /* a third, too early */
                 ID(8) MT_X(2) SYN(4) ID(-1) SYN(5),                                /* inherits y */
                 "0,10,-8 1,11,-8 | 4,2,9 5,2,9", "a second finger");
    assert_reads(ID(1) MT(1, 1) SYN(0) ID(2) MT(5, 5) SYN(1) ID(2) MT(6, 6) SYN(2) MT(7, 7),
                 "0,1,1 1,1,1 | 1,5,5 2,6,6");
    assert_reads(ID(1) MT_X(1) SYN(0) MT(2, 40) SYN(1), "0,1,40 1,2,40");
}

static void dropped_events_leave_the_contact_down(void **state)
{
    (void)state;
    assert_reads(ID(1) MT(1, 1) SYN(0) MT(8, 8) DROPPED ID(-1) MT(9, 9) SYN(1) MT_X(2) SYN(2) ID(-1) SYN(3),
                 "0,1,1 2,2,1 3,2,1");
}

static void protocol_a_goes_by_id_or_order(void **state)
{
    (void)state;
    assert_warns(MT(1, 1) ID(4) PACKET SYN(0) MT(9, 9) ID(2) PACKET MT(2, 2) ID(4) PACKET SYN(1) /* reordered */
                 MT(9, 9) ID(2) PACKET SYN(2) PACKET SYN(3),
                 "0,1,1 1,2,2 2,2,2", "a second finger");
    assert_warns(PACKET MT(1, 1) PACKET MT(9, 9) PACKET SYN(0) MT(2, 2) PACKET SYN(1) SYN(2), "0,1,1 1,2,2 2,2,2",
                 "a second finger");
}

static void pens_and_mice(void **state)
{
    (void)state;
    assert_reads(ABS(9, 9) SYN(0) ABS(1, 1) TOUCH(1) SYN(1) ABS(0, 0) TOUCH(0) SYN(2), "0,1,1 1,1,1");
    assert_reads(REL(5, -5) SYN(0) LEFT(1) SYN(1) LEFT(2) REL(1, 1) SYN(2) LEFT(0) REL(-6, 4) SYN(3) LEFT(2) SYN(4),
                 "0,5,-5 1,6,-4 2,0,0");
    assert_reads(ABS(3, 4) LEFT(1) SYN(0) LEFT(0) SYN(1), "0,3,4 1,3,4");
    assert_reads(TAP LEFT(1) SYN(2) LEFT(0) SYN(3), "0,1,1 1,1,1");
    assert_refused(REL(1, 1) SYN(0), 0, "no strokes");
}

static void a_release_may_lack_its_sign_bit(void **state)
{
    (void)state;
    assert_reads(ID(1) MT(1, 1) SYN(0) ID(2147483647) SYN(1) ID(2) MT(2, 2) SYN(2) ID(2147483647) SYN(3),
                 "0,1,1 1,1,1 | 2,2,2 3,2,2");
    assert_reads("[1.0] EV_ABS ABS_MT_TRACKING_ID 00000001\n[1.0] EV_ABS ABS_MT_POSITION_X 00000010\n"
                 "[2.0] EV_ABS ABS_MT_TRACKING_ID 7fffffff\n",
                 "0,16,0 1,16,0");
}

#define Z_RX(x, y) EVENT("0003 0002", x) EVENT("0003 0003", y)

static void some_panels_report_on_other_axes(void **state)
{
    (void)state;
    const char *drag = "0,5,6 1,7,8";
    assert_reads(Z_RX(5, 6) TOUCH(1) SYN(0) Z_RX(7, 8) TOUCH(0) SYN(1), drag);
    assert_reads(ABS(0, 0) Z_RX(5, 6) LEFT(1) SYN(0) Z_RX(7, 8) LEFT(0) SYN(1), drag);
    assert_reads(ABS(5, 6) Z_RX(1, 2) TOUCH(1) SYN(0) ABS(7, 8) Z_RX(3, 4) TOUCH(0) SYN(1), drag); /* a pen's twist */
    assert_true(read_text("A: 00 0 9 0 0\nA: 01 0 9 0 0\n" Z_RX(1, 1) TOUCH(1) SYN(0)).geometry.width == 10);
    assert_true(read_text("A: 00 0 9 0 0\nA: 02 0 99 0 0\nA: 03 0 9 0 0\n" Z_RX(1, 1) TOUCH(1) SYN(0)).geometry.width ==
                100);
}

static void a_resting_pointer_is_sampled_sparingly(void **state)
{
    (void)state;
    assert_reads(ABS(1, 1) TOUCH(1) SYN(0) "E: 0.01 0 0 0\nE: 0.03 0 0 0\nE: 0.04 0 0 0\nE: 0.05 0 0 0\n",
                 "0,1,1 0.03,1,1 0.05,1,1");
}

static void evemu_ranges_and_devices(void **state)
{
    (void)state;
    qs_trace_geometry got =
        read_text("N: pad\nA: 00 -100 99 0 0 20\nA: 01 50 149 0 0 40\nA: 28 0 7 0 0\n" TAP).geometry;
    assert_true(got.left == -100 && got.top == 50 && got.width == 200 && got.height == 100 && got.y_scale == 0.5);
    assert_true(read_text("A: 00 0 9 0 0\nA: 01 0 9 0 0\n" REL(1, 1) LEFT(1) SYN(0)).geometry.width == 0);
    assert_warns("Select the device: 3\nN: idle\n" REL(1, 1) SYN(0) "N: pen\n" TAP "N: mouse\n" LEFT(1) SYN(0),
                 "0,1,1 1,1,1", "only the first device with a stroke");
}

static void broken_evemu(void **state)
{
    (void)state;
    assert_refused(TAP "E: 2.0 0003 0000 00ff\n", 7, "a decimal value");
    assert_refused(TAP "garbage\n", 7, "expected an event");
    assert_refused("A: 00 0\n" TAP, 1, "A: code min max");
    assert_refused(SLOT(256), 1, "slot 256");
    assert_refused(MT_X(2147483648), 1, "32 bits");
    assert_refused("# EVEMU 1.3\n", 0, "no strokes");
    assert_warns(TAP "E: 2.0 00", "0,1,1 1,1,1", "drag:7:1: the last line is cut off");
    assert_reads(TAP "^C\n", "0,1,1 1,1,1");
    char *many = repeated("", "N: %zu\n" SYN(0), 257, "");
    assert_refused(many, 513, "more than 256 devices");
    free(many);
}

static void getevent_in_its_several_forms(void **state)
{
    (void)state;
    assert_reads(
        "[me@desk ~]$ adb shell getevent -t\r\r\n[ 1.5] 0002 0000 fffffff6\r\r\n[ 1.5] 0001 0110 00000001\r\r\n"
        "[ 1.6] 0000 0000 00000000 rate 60\r\r\n",
        "0,-10,0 0,-10,0");
    assert_reads("7-5: /dev/input/event1: 0001 0110 00000001\n7-2005: /dev/input/event1: 0001 0110 00000000\n",
                 "0,0,0 0.002,0,0");
    assert_reads("[1.0] a: EV_KEY BTN_MOUSE DOWN\n[1.0] b: EV_REL REL_X 00000009\n[1.0] a: EV_REL REL_Y 00000002\n"
                 "[1.5] a: EV_ABS ABS_MT_TOOL_TYPE MT_TOOL_FINGER\n[2.0] a: EV_KEY BTN_MOUSE UP\n",
                 "0,0,2 1,0,2");
    assert_reads("[1.0] EV_KEY BTN_TOUCH DOWN\n[1.0] EV_ABS ABS_MT_TRACKING_ID 00000000\n"
                 "[1.0] EV_ABS ABS_MT_POSITION_X 00000010\n[1.0] EV_ABS ABS_MT_POSITION_Y 00000020\n"
                 "[2.0] EV_KEY BTN_TOUCH UP\n",
                 "0,16,32 1,16,32");
    assert_refused("add device 1: /dev/input/event1\n/dev/input/event1: 0003 0035 00000010\n", 2, "getevent -lt");
    assert_refused("[1.0] 0003 0035 00000010\r\r\n[1.0] 0003 0036 001\r\r\n", 2, "8 hexadecimal digits");
    assert_refused("[1.0] 0003 0035 00000010\n[1.x] 0003 0036 00000010\n", 2, "[seconds]");
}

#define DEVICE "ndevices: 1\ndevices:\n- node: /dev/input/event1\n"
#define CLICK DEVICE "  events:\n  - evdev:\n    - [0,    5, 1, 272, 1]\n    - [0,    5, 0, 0, 0]\n"

static void libinput_is_any_yaml_of_that_shape(void **state)
{
    (void)state;
    assert_reads(CLICK "  - {other: [[1], {a: b}], evdev: [[0, 2005, 1, 272, 0], [0, 2005, 0, 0, 0]]}\n",
                 "0,0,0 0.002,0,0");
    assert_warns(CLICK "    - [0, 20", "0,0,0 0,0,0", "cut off");
    assert_refused(CLICK "    - [0, 20, 1, x, 0]\n\n", 8, "five whole numbers");
    assert_refused(CLICK "    - [0, 20, 1, 1, 0, 0]\n", 8, "five whole numbers");
    assert_refused(CLICK "    - 7\n", 8, "five whole numbers");
    assert_refused(CLICK "\t- [0, 0, 0, 0, 0]\n", 8, "not valid YAML");
    assert_refused(CLICK "# \x01\n", 8, "not valid YAML");
    assert_refused(DEVICE "  events: 3\n", 4, "expected a list");
    assert_refused(DEVICE "  evdev:\n    absinfo:\n      x: [0, 1, 0, 0, 0]\n", 6, "number of an axis");
    char *deep = repeated(DEVICE "  udev: ", "[", 5000, "");
    assert_int_equal(read_text(deep).err.code, QS_ERR_LIMIT);
    free(deep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(protocol_b_follows_the_first_finger),
        cmocka_unit_test(dropped_events_leave_the_contact_down),
        cmocka_unit_test(protocol_a_goes_by_id_or_order),
        cmocka_unit_test(pens_and_mice),
        cmocka_unit_test(a_release_may_lack_its_sign_bit),
        cmocka_unit_test(some_panels_report_on_other_axes),
        cmocka_unit_test(a_resting_pointer_is_sampled_sparingly),
        cmocka_unit_test(evemu_ranges_and_devices),
        cmocka_unit_test(broken_evemu),
        cmocka_unit_test(getevent_in_its_several_forms),
        cmocka_unit_test(libinput_is_any_yaml_of_that_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
