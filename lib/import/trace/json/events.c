#include "import/trace/json/events.h"

#include "import/trace/formats.h"

/* This depth is enough for a wrapped array of wrapped batches. Each level costs a pass over the text. */
enum { MAX_WRAPPERS = 3 };

static const char *list_in(const char *value)
{
    if (*value == '[')
        return value;
    const char *events = qs_json_member(value, "events");
    return qs_json_opens(events, '[') ? events : NULL;
}

static bool visit_from(const char *item, int wrappers, qs_event_visitor visit, void *user)
{
    for (; item; item = qs_json_next(item)) {
        const char *list = wrappers < MAX_WRAPPERS ? list_in(item) : NULL;
        if (list ? !visit_from(qs_json_first(list), wrappers + 1, visit, user) : !visit(user, item))
            return false;
    }
    return true;
}

bool qs_json_each_event(const qs_recording *recording, qs_event_visitor visit, void *user)
{
    return visit_from(qs_json_skip_space(recording->text.at), 0, visit, user);
}

typedef struct finding {
    const char *first_event, *touch_action;
    bool (*read)(qs_recording *recording);
} finding;

/* A step such as {"action": "press", "options": {...}}, or a chain of them, or a MultiAction's list of chains. */
static bool is_touch_action(const char *value)
{
    static const char *const steps[] = { "press", "longPress", "tap", "doubleTap", "moveTo", "wait", "release" };
    for (int depth = 0; depth < 2 && qs_json_opens(value, '['); depth++)
        value = qs_json_first(value);
    qs_span action = qs_json_text(qs_json_member(value, "action"));
    for (size_t i = 0; i < QS_COUNT(steps); i++)
        if (qs_span_is(action, steps[i]))
            return true;
    return false;
}

static bool look_for_format(void *user, const char *event)
{
    enum { TYPE, ACTIONS, TIMESTAMP, DOM_TIME, COUNT };
    static const char *const names[COUNT] = { "type", "actions", "timestamp", "timeStamp" };
    const char *values[COUNT];
    qs_json_members(event, names, values, COUNT);
    qs_span type = qs_json_text(values[TYPE]);

    finding *found = user;
    if (!found->first_event)
        found->first_event = event;
    if (!found->touch_action && is_touch_action(values[ACTIONS] ? values[ACTIONS] : event))
        found->touch_action = event;
    if (values[ACTIONS] && !is_touch_action(values[ACTIONS]))
        found->read = qs_read_webdriver;
    else if (qs_take_text(&type, "pointer") || (values[TYPE] && values[DOM_TIME]))
        found->read = qs_read_pointer_events;
    else if (values[TYPE] && values[TIMESTAMP] && (qs_span_empty(type) || qs_is_digit(*type.at)))
        found->read = qs_read_rrweb;
    return !found->read;
}

bool qs_is_json_recording(qs_span text)
{
    /* JSON under a comment or in a code fence is broken, and should be refused as such. */
    qs_span rest = text, line;
    while (qs_take_line(&rest, &line) && (qs_take_text(&line, "//") || qs_take_text(&line, "```")))
        text = rest;
    /* getevent's lines open with a bracket too, and so may a title. */
    const char *first = qs_json_skip_space(text.at);
    if (*first != '[')
        return *first == '{';
    char second = *qs_json_skip_space(first + 1);
    return second == '{' || second == '[' || second == ']' || second == '"' || !second;
}

bool qs_read_json_recording(qs_recording *recording)
{
    qs_loader *loader = recording->loader;
    if (!qs_json_check(loader))
        return false;
    finding found = { 0 };
    qs_json_each_event(recording, look_for_format, &found);
    recording->ticks_per_second = 1000;
    if (found.read)
        return found.read(recording);
    if (found.touch_action)
        return qs_reject(loader, found.touch_action,
                         "this is Appium's old TouchAction format, which does not time its moves; write the gesture as "
                         "W3C WebDriver actions, with pointerDown, pointerMove and pointerUp");
    if (!found.first_event)
        return qs_reject(loader, NULL, "no strokes: the list of events is empty");
    if (*found.first_event == '"')
        return qs_reject(loader, found.first_event,
                         "the events are strings, not objects; if rrweb packed them, save them unpacked");
    return qs_reject(loader, found.first_event,
                     "this JSON is not a recording: expected rrweb events, pointer events or WebDriver actions");
}
