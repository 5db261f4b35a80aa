/* A list of the DOM's PointerEvent objects. */
#include <math.h>
#include <string.h>

#include "import/trace/json/events.h"

enum { TYPE, TIME, X, Y, ID, BUTTON, BUTTONS, IS_PRIMARY, POINTER_TYPE, FIELD_COUNT };
static const char *const names[FIELD_COUNT] = { "type",   "timeStamp", "clientX",   "clientY",    "pointerId",
                                                "button", "buttons",   "isPrimary", "pointerType" };

typedef struct reader {
    qs_recording *recording;
    qs_span first_pointer_type; /* of the finger that went down first */
} reader;

typedef struct pointer_event {
    qs_touch touch;
    double button, buttons; /* buttons is -1 if not given */
} pointer_event;

static bool read_fields(qs_loader *loader, const char *object, const char *const *values, pointer_event *event)
{
    *event = (pointer_event){ .touch = { .at = object, .x = NAN, .y = NAN }, .buttons = -1 };
    double id = 0;
    if (!qs_json_number(loader, object, names[TIME], values[TIME], &event->touch.time) ||
        !qs_json_optional_number(loader, names[ID], values[ID], &id) ||
        !qs_json_optional_number(loader, names[BUTTON], values[BUTTON], &event->button) ||
        !qs_json_optional_number(loader, names[BUTTONS], values[BUTTONS], &event->buttons))
        return false;
    memcpy(&event->touch.id, &id, sizeof id); /* ids are only compared */
    return true;
}

static bool read_position(qs_loader *loader, const char *const *values, qs_touch *touch)
{
    return qs_json_number(loader, touch->at, names[X], values[X], &touch->x) &&
           qs_json_number(loader, touch->at, names[Y], values[Y], &touch->y);
}

static bool press(reader *r, const char *const *values, qs_touch touch)
{
    /* The browser calls a finger primary only when no other of its type is down, so their releases were lost. */
    qs_span type = qs_json_text(values[POINTER_TYPE]);
    if (qs_json_opens(values[IS_PRIMARY], 't') && qs_span_equal(type, r->first_pointer_type) &&
        !qs_recording_finger(r->recording, touch.id) && !qs_recording_lift_all(r->recording, touch.at))
        return false;
    if (!r->recording->finger_count)
        r->first_pointer_type = type;
    return qs_recording_press(r->recording, touch);
}

/* With several buttons held, a browser sends pointerup for the last, and pointermove as each other one changes. */
static bool left_button_rises(bool is_up, const pointer_event *event)
{
    if (is_up)
        return event->button <= 0 || event->buttons == 0;
    return event->button == 0 && event->buttons > 0 && fmod(event->buttons, 2) == 0;
}

static bool read_event(void *user, const char *object)
{
    reader *r = user;
    qs_loader *loader = r->recording->loader;
    const char *values[FIELD_COUNT];
    qs_json_members(object, names, values, FIELD_COUNT);
    if (*object != '{' || (values[TIME] && !qs_json_opens(values[TYPE], '"')))
        return qs_reject(loader, object, "expected an event with a \"type\" such as \"pointerdown\"");
    qs_span type = qs_json_text(values[TYPE]);
    bool down = qs_span_is(type, "pointerdown"), up = qs_span_is(type, "pointerup");
    bool cancel = qs_span_is(type, "pointercancel");
    if (!down && !up && !cancel && !qs_span_is(type, "pointermove") && !qs_span_is(type, "pointerrawupdate"))
        return true;

    pointer_event event;
    bool placed = !cancel && (!up || values[X] || values[Y]);
    if (!read_fields(loader, object, values, &event) || (placed && !read_position(loader, values, &event.touch)))
        return false;
    if (down)
        return event.button != 0 || press(r, values, event.touch);
    if (cancel || left_button_rises(up, &event))
        return qs_recording_release(r->recording, event.touch);
    return qs_recording_move(r->recording, event.touch);
}

bool qs_read_pointer_events(qs_recording *recording)
{
    recording->format = "pointer-events";
    recording->no_strokes_hint = "there is no pointerdown with button 0";
    recording->device_clock = true;
    reader r = { recording, qs_json_text(NULL) };
    return qs_json_each_event(recording, read_event, &r);
}
