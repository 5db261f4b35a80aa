/* rrweb, pointer events and WebDriver actions. */
#include <stdlib.h>
#include <string.h>

#include "reading.h"

/* JSON is written here with single quotes, which need no backslashes. */
static const char *json(const char *text)
{
    static char quoted[4096];
    size_t size = strlen(text) + 1;
    assert_true(size <= sizeof quoted);
    for (size_t i = 0; i < size; i++)
        quoted[i] = text[i] == '\'' ? '"' : text[i];
    return quoted;
}

#define POINTER(type, ms, x, more)                                                                                     \
    "{'type':'pointer" type "','timeStamp':" #ms ",'clientX':" #x ",'clientY':0" more "}\n"
#define DOWN POINTER("down", 0, 1, "")
#define UP POINTER("up", 1e3, 2, "")

static void lists_wrappers_and_lines_are_alike(void **state)
{
    (void)state;
    const char *drag = "0,1,0 1,2,0";
    assert_reads(json("[ " DOWN "," UP "]"), drag);
    assert_reads(json("{'name':'\\'{[\\\\', 'events' : [" DOWN "," UP "], 'more':[true,false,null,-1.5E+3,{}]}"), drag);
    assert_reads(json(DOWN UP), drag);
    assert_reads(json("{'events':[" DOWN "]}\n{'events':[" UP "]}"), drag);
    assert_reads(json("[[{'page':'a'}," DOWN "],[],[" UP "]]"), drag);
    assert_reads(json(POINTER("down", 0, '1', "") UP), drag);
}

static void broken_json_names_its_line(void **state)
{
    (void)state;
    assert_refused(json("[" DOWN UP "]"), 2, "expected a comma or ]");
    assert_refused(json("[" DOWN ",]"), 2, "expected a number, a string");
    assert_refused(json("[" DOWN "] junk"), 2, "expected the end of the file");
    assert_refused(json("[" DOWN ",{'type'"), 2, "the JSON is cut off");
    assert_refused(json("[{type:1}]"), 1, "a name in double quotes");
    assert_refused(json("[{'a\n':1}]"), 1, "a closing quote");
    assert_refused(json(DOWN POINTER("move", 1, 1e999, "")), 2, "\"clientX\" is 1e999");
    assert_refused(json(DOWN POINTER("move", 1, null, "")), 2, "\"clientX\" is missing or null");
    assert_refused(json(DOWN "{'timeStamp':1}"), 2, "expected an event with a \"type\"");
    assert_refused(json("// saved today\n[" DOWN "]"), 1, "but found `//`");
    assert_refused("[]", 0, "no strokes");
    assert_refused(json("['x\\u009c']"), 1, "unpacked");
    char *deep = repeated("", "[", 100000, "");
    assert_refused(deep, 1, "cut off");
    free(deep);
}

#define FINGER(id, primary) ",'pointerType':'touch','pointerId':" #id ",'isPrimary':" #primary
#define BUTTONS(changed, held) ",'button':" #changed ",'buttons':" #held

static void pointer_events_follow_the_primary_pointer(void **state)
{
    (void)state;
    assert_warns(json(POINTER("down", 0, 1, FINGER(1, true)) POINTER("down", 1, 9, FINGER(2, false)) /* two down */
                      POINTER("over", 2, 9, FINGER(1, true)) POINTER("up", 3, 2, FINGER(1, true))    /* one left */
                      POINTER("down", 4, 9, FINGER(3, false))                                        /* ends lost */
                      POINTER("down", 5, 3, FINGER(4, true)) POINTER("cancel", 6, 0, FINGER(4, true))),
                 "0,1,0 0.003,2,0 | 0.005,3,0 0.006,3,0", "a second finger");
    assert_reads(json(DOWN POINTER("move", 1, 2, BUTTONS(2, 3)) POINTER("move", 2, 3, BUTTONS(0, 2)) /* a chord */
                      POINTER("up", 3, 9, BUTTONS(2, 0))),
                 "0,1,0 0.001,2,0 0.002,3,0");
    assert_reads(json(DOWN "{'type':'pointerup','timeStamp':5}"), "0,1,0 0.005,1,0");
    assert_refused(json(POINTER("down", 0, 1, BUTTONS(2, 2))), 0, "no strokes");
}

#define RRWEB(type, ms, data) "{'type':" #type ",'data':{" data "},'timestamp':" #ms "}\n"
#define INTERACTION(kind, ms, x) RRWEB(3, ms, "'source':2,'type':" #kind ",'x':" #x ",'y':0")
#define MOVES(source, ms, x, offset)                                                                                   \
    RRWEB(3, ms, "'source':" #source ",'positions':[{'x':" #x ",'y':0,'timeOffset':" #offset "}]")
#define SIZE(ms, width) RRWEB(4, ms, "'width':" #width ",'height':50")

static void rrweb_is_sorted_by_time(void **state)
{
    (void)state;
    assert_reads(json(MOVES(1, 10, 2, 0) INTERACTION(1, 10, 1) INTERACTION(0, 30, 5) RRWEB(3, 31, "'source':0")
                          MOVES(12, 90, 4, -60) MOVES(12, 90, 0, -65) MOVES(1, 90, 3, -70) MOVES(1, 90, 9, -1)),
                 "0,1,0 0,2,0 0.01,3,0 0.02,4,0 0.02,5,0");
    assert_reads(json(INTERACTION(1, 0, null) MOVES(6, 1, 7, 0) INTERACTION(7, 2, null) INTERACTION(10, 3, null)),
                 "0,7,0 0.001,7,0");
    assert_true(read_text(json(SIZE(0, 10) SIZE(1, 20) INTERACTION(1, 2, 1) SIZE(3, 30))).geometry.width == 20);
    assert_refused(json(INTERACTION(1, 1750000000.5, 1)), 1, "a date in seconds");
    assert_refused(json(SIZE(0, 10) MOVES(1, 1, 1, 0)), 0, "no strokes");
    assert_refused(json(SIZE(0, 10) RRWEB(3, 1, "'source':1")), 2, "\"positions\"");
    assert_refused(json("{'type':3,'timestamp':1,'data':'x'}"), 1, "unpacked");
}

static void rrweb_pages_may_hold_anything(void **state)
{
    (void)state;
    char *opened = repeated(json("{'type':2,'timestamp':0,'text':'\\ud83d','data':"), "[", 5000, "");
    char *whole = repeated(opened, "]", 5000, json("}" INTERACTION(1, 0, 1) INTERACTION(0, 5, 2)));
    assert_reads(whole, "0,1,0 0.005,2,0");
    free(opened);
    free(whole);
}

static void rrweb_counts_its_nameless_fingers(void **state)
{
    (void)state;
    assert_reads(json(INTERACTION(7, 0, 1) INTERACTION(7, 1, 9) INTERACTION(9, 2, 2) /* one of two lifts */
                      INTERACTION(7, 3, 9) INTERACTION(9, 4, 9) INTERACTION(9, 5, 9) /* a third, too early */
                      INTERACTION(7, 6, 3) INTERACTION(9, 7, 4)),
                 "0,1,0 0.002,2,0 | 0.006,3,0 0.007,4,0");
    assert_warns(json(INTERACTION(7, 0, 1) MOVES(6, 1, 2, 0) /* a scroll, which has no end */
                      INTERACTION(7, 5, 3) INTERACTION(9, 6, 4)),
                 "0,1,0 0.001,2,0 | 0.005,3,0 0.006,4,0", "no release");
    assert_warns(json(INTERACTION(1, 0, 1) INTERACTION(1, 5, 2)), "0,1,0 0,1,0 | 0.005,2,0 0.005,2,0", "no release");
}

#define NAMED(kind, ms, x, id) RRWEB(3, ms, "'source':2,'type':" #kind ",'x':" #x ",'y':0,'pointerId':" #id)
#define NAMED_MOVE(ms, x, id) RRWEB(3, ms, "'source':6,'positions':[{'x':" #x ",'y':0}],'pointerId':" #id)

static void rrweb_tells_named_fingers_apart(void **state)
{
    (void)state;
    const char *first = "0,1,0 0.002,2,0 0.005,3,0";
    assert_warns(json(NAMED(7, 0, 1, 4) NAMED(7, 1, 90, 5) NAMED_MOVE(2, 2, 4) NAMED_MOVE(3, 91, 5) NAMED(9, 4, 92, 5)
                          NAMED(9, 5, 3, 4)),
                 first, "a second finger");
    assert_warns(json(NAMED(7, 0, 1, 4) NAMED(7, 1, 90, 5) /* named in each position */
                      RRWEB(3, 2, "'source':6,'positions':[{'x':2,'y':0,'pointerId':4},{'x':3,'y':0,'pointerId':5}]")
                          NAMED(9, 5, 3, 4) NAMED_MOVE(6, 91, 5)),
                 first, "a second finger");
    assert_warns(json(NAMED(7, 0, 1, 4) NAMED(7, 1, 90, 5) MOVES(6, 2, 2, 0) MOVES(6, 3, 91, 0) /* in presses only */
                      NAMED(9, 4, 92, 5) NAMED(9, 5, 3, 4)),
                 first, "a second finger");
    assert_reads(json(INTERACTION(7, 0, 1) NAMED_MOVE(2, 2, 4) INTERACTION(9, 5, 3)), first);
    assert_warns(json(NAMED(7, 0, 1, 4) NAMED_MOVE(1, 2, 4) /* a scroll, which has no end */
                      NAMED(7, 5, 3, 5) NAMED(9, 6, 4, 5) NAMED(7, 7, 5, 4) NAMED(9, 8, 6, 4)),
                 "0,1,0 0.001,2,0 | 0.005,3,0 0.006,4,0 | 0.007,5,0 0.008,6,0", "no release");
}

#define RESIZE(ms, width) RRWEB(3, ms, "'source':4,'width':" #width ",'height':50")
#define CLICK(ms) INTERACTION(1, ms, 1) INTERACTION(0, ms, 1)

static void rrweb_follows_the_window(void **state)
{
    (void)state;
    assert_true(read_text(json(SIZE(0, 10) RESIZE(1, 20) CLICK(2) RESIZE(3, 30))).geometry.width == 20);
    assert_true(read_text(json(CLICK(2) RESIZE(3, 30))).geometry.width == 0);
    const char *clicks = "0,1,0 0,1,0 | 0.003,1,0 0.003,1,0";
    assert_warns(json(SIZE(0, 10) CLICK(1) RESIZE(2, 30) CLICK(4)), clicks, "--strokes 1:2 --viewport 30x50");
    assert_warns(json(SIZE(0, 10) CLICK(1) RESIZE(2, 30) CLICK(4) CLICK(5) RESIZE(6, 10) CLICK(7)),
                 "0,1,0 0,1,0 | 0.003,1,0 0.003,1,0 | 0.004,1,0 0.004,1,0 | 0.006,1,0 0.006,1,0",
                 "--strokes 1:3 --viewport 30x50");
    assert_reads(json(SIZE(0, 10) CLICK(1) RESIZE(2, 30) RESIZE(3, 10) CLICK(4)), clicks);
}

#define SOURCE(type, id, actions) "{'type':'" type "','id':'" id "','actions':[" actions "{'type':'pause'}]}"
#define REQUEST(sources) "{'actions':[" sources "]}\n"
#define PRESS(button) "{'type':'pointerDown','button':" #button "},\n"
#define LIFT(button) "{'type':'pointerUp','button':" #button "},\n"
#define PAUSE(ms) "{'type':'pause','duration':" #ms "},\n"
#define GO(origin, x, ms) "{'type':'pointerMove','origin':" #origin ",'x':" #x ",'duration':" #ms "},\n"

static void webdriver_plays_in_ticks(void **state)
{
    (void)state;
    assert_reads(
        json(REQUEST(SOURCE("pointer", "a", PRESS(0) GO(null, 30, 24) GO('pointer', 1, null) LIFT(0)) "," SOURCE(
            "key", "k", "{'type':'keyDown'}," PAUSE(100) PAUSE(8)))),
        "0,0,0 0.008,10,0 0.016,20,0 0.024,30,0 0.1,30,0 0.108,31,0 0.108,31,0");
    assert_warns(json("[" SOURCE("pointer", "a", PRESS(0) PRESS(0) LIFT(2) PAUSE(5) LIFT(0)) "," SOURCE(
                     "pointer", "b", GO({}, 9, 0) PRESS(0)) "]"),
                 "0,0,0 0.005,0,0", "a second finger");
    assert_reads(json(REQUEST(SOURCE("pointer", "a", GO({}, 9, 0) PRESS(2) GO('viewport', 4, 50) PRESS(0)))
                          REQUEST(SOURCE("pointer", "a", PAUSE(7) LIFT(0)))),
                 "0,4,0 0.007,4,0");
}

static void broken_webdriver(void **state)
{
    (void)state;
    assert_refused(json(REQUEST(SOURCE("pointer", "a", GO({}, 0, 0) GO('pointer', 1, 0) PRESS(0)))), 1, "element");
    assert_refused(json(REQUEST(SOURCE("pointer", "a", PRESS(0) GO({}, 0, 0)))), 2, "element");
    assert_refused(json(REQUEST(SOURCE("pointer", "a", PRESS(0) PAUSE(-1)))), 2, "negative");
    assert_refused(json(REQUEST(SOURCE("pointer", "a", "{'type':'tap'},"))), 1, "\"tap\"");
    assert_refused(json(REQUEST("{'id':'a'}")), 1, "expected an input source");
    assert_refused(json(REQUEST("{'action':'press'}")), 1, "TouchAction");
    assert_refused(json(REQUEST("[{'action':'tap'}],[{'action':'tap'}]")), 1, "TouchAction");
    assert_refused(json("[{'action':'longPress','options':{'x':1,'y':2}},{'action':'release'}]"), 1, "TouchAction");
    assert_refused(json("[{'action':'press','x':1,'y':2},'release']"), 1, "TouchAction");
    assert_refused(json(REQUEST(SOURCE("none", "a", PAUSE(1)))), 0, "no strokes");
    char *many = repeated("", "{'type':'none','id':'%zu','actions':[]}\n", 65, "");
    assert_refused(json(many), 65, "more than 64 input sources");
    free(many);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_wrappers_and_lines_are_alike),
        cmocka_unit_test(broken_json_names_its_line),
        cmocka_unit_test(pointer_events_follow_the_primary_pointer),
        cmocka_unit_test(rrweb_is_sorted_by_time),
        cmocka_unit_test(rrweb_pages_may_hold_anything),
        cmocka_unit_test(rrweb_counts_its_nameless_fingers),
        cmocka_unit_test(rrweb_tells_named_fingers_apart),
        cmocka_unit_test(rrweb_follows_the_window),
        cmocka_unit_test(webdriver_plays_in_ticks),
        cmocka_unit_test(broken_webdriver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
