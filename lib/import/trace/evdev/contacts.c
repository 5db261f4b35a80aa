/* Turns one device's events into presses, moves and releases. */
#include <math.h>

#include "import/trace/evdev/evdev.h"

/* A report that leaves the primary pointer in place may be about something else. It says that the pointer rests only
 * once this long has passed without a sample. */
enum { REST_MICROSECONDS = 25000 };

typedef enum protocol { NO_POINTER, PACKETS, SLOTS, BUTTON } protocol;

typedef struct slot {
    double x, y;
    bool has_x, has_y;
    int32_t tracking_id;
    int64_t contact; /* numbered from 1 in the order of pressing; 0 while up */
    int64_t lifted;  /* the contact that was here last */
} slot;

typedef struct replay {
    qs_recording *recording;
    protocol protocol;
    qs_event_kind x_kind, y_kind, button;
    bool has_reports;
    slot slots[QS_MAX_SLOTS];
    size_t slot_index, slot_count;
    int64_t contacts_seen;
    qs_finger down[QS_MAX_FINGERS]; /* after the current report, first pressed first */
    size_t down_count;
} replay;

static bool is_press(const qs_event *event)
{
    if (event->kind == QS_BTN_TOUCH || event->kind == QS_BTN_LEFT)
        return event->value == 1;
    return event->kind == QS_SYN_MT_REPORT || (event->kind == QS_MT_ID && event->value >= 0);
}

bool qs_device_has_press(const qs_device *device)
{
    const qs_event *events = device->events.items;
    for (size_t i = 0; i < device->events.count; i++)
        if (is_press(&events[i]))
            return true;
    return false;
}

static void choose_protocol(replay *r, const qs_event *events, size_t count)
{
    bool has[QS_EVENT_OTHER] = { false }, presses[QS_EVENT_OTHER] = { false }, ids_end = false;
    bool leaves_zero[QS_EVENT_OTHER] = { false };
    for (size_t i = 0; i < count; i++) {
        has[events[i].kind] = true;
        leaves_zero[events[i].kind] |= events[i].value != 0;
        presses[events[i].kind] |= is_press(&events[i]);
        ids_end |= events[i].kind == QS_MT_ID && events[i].value < 0;
    }
    bool multi = has[QS_MT_X] || has[QS_MT_Y], single = has[QS_ABS_X] || has[QS_ABS_Y];
    bool relative = has[QS_REL_X] || has[QS_REL_Y];
    /* Elsewhere these two axes are a pen's twist or a stick, so they count only where nothing else gives a place. */
    bool shifted =
        has[QS_ABS_Z] && has[QS_ABS_RX] && !leaves_zero[QS_ABS_X] && !leaves_zero[QS_ABS_Y] && !multi && !relative;
    r->has_reports = has[QS_SYN_REPORT];
    /* Filtering the SYN lines out of protocol A leaves ids that never end. */
    bool ids_unusable = !r->has_reports && !ids_end && presses[QS_BTN_TOUCH];
    r->x_kind = QS_MT_X;
    if (multi && has[QS_SYN_MT_REPORT]) {
        r->protocol = PACKETS;
    } else if (multi && presses[QS_MT_ID] && !ids_unusable) {
        r->protocol = SLOTS;
    } else if (shifted && (presses[QS_BTN_TOUCH] || presses[QS_BTN_LEFT])) {
        r->protocol = BUTTON;
        r->button = presses[QS_BTN_TOUCH] ? QS_BTN_TOUCH : QS_BTN_LEFT;
        r->x_kind = QS_ABS_Z;
    } else if ((multi || single) && presses[QS_BTN_TOUCH]) {
        r->protocol = BUTTON;
        r->button = QS_BTN_TOUCH;
        r->x_kind = multi && !(single && r->has_reports) ? QS_MT_X : QS_ABS_X;
    } else if (presses[QS_BTN_LEFT]) {
        r->protocol = BUTTON;
        r->button = QS_BTN_LEFT;
        r->x_kind = single && !relative ? QS_ABS_X : QS_REL_X;
    }
    r->y_kind = r->x_kind + 1;
}

/* A contact can inherit a coordinate from before the recording began. The first one reported is the best guess. */
static void guess_first_positions(replay *r, const qs_event *events, size_t count)
{
    slot *current = r->slots;
    for (const qs_event *event = events; event < events + count; event++) {
        if (event->kind == QS_MT_SLOT && r->protocol == SLOTS) {
            current = &r->slots[event->value];
        } else if (event->kind == r->x_kind && !current->has_x) {
            current->x = event->value;
            current->has_x = true;
        } else if (event->kind == r->y_kind && !current->has_y) {
            current->y = event->value;
            current->has_y = true;
        }
    }
}

static bool apply_motion(const replay *r, slot *current, const qs_event *event)
{
    if (event->kind != r->x_kind && event->kind != r->y_kind)
        return false;
    double *axis = event->kind == r->x_kind ? &current->x : &current->y;
    *axis = event->value + (r->x_kind == QS_REL_X ? *axis : 0);
    return true;
}

static void set_contact(replay *r, slot *current, int32_t tracking_id)
{
    if (current->contact && tracking_id == current->tracking_id)
        return;
    if (current->contact)
        current->lifted = current->contact;
    current->tracking_id = tracking_id;
    current->contact = tracking_id < 0 ? 0 : ++r->contacts_seen;
}

static void list_slots(replay *r)
{
    for (const slot *s = r->slots; s < r->slots + r->slot_count && r->down_count < QS_MAX_FINGERS; s++) {
        if (!s->contact)
            continue;
        size_t place = r->down_count++;
        for (; place && r->down[place - 1].id > s->contact; place--)
            r->down[place] = r->down[place - 1];
        r->down[place] = (qs_finger){ s->contact, s->x, s->y };
    }
}

/* Applies a report of multi-touch protocol B, which keeps each contact in a slot. A single touch or a mouse is the same
 * with one slot, and a button in place of the id. */
static void apply_to_slots(replay *r, const qs_event *event, const qs_event *end)
{
    for (; event < end; event++) {
        slot *current = &r->slots[r->slot_index];
        if (r->protocol == SLOTS && event->kind == QS_MT_SLOT) {
            r->slot_index = event->value;
            if (r->slot_index >= r->slot_count)
                r->slot_count = r->slot_index + 1;
        } else if (r->protocol == SLOTS && event->kind == QS_MT_ID) {
            set_contact(r, current, event->value);
        } else if (r->protocol == BUTTON && event->kind == r->button) {
            if (event->value == 0 || event->value == 1) /* 2 is auto-repeat */
                set_contact(r, current, event->value - 1);
        } else {
            apply_motion(r, current, event);
        }
    }
    list_slots(r);
}

/* Applies a report of multi-touch protocol A, which lists every contact anew. */
static void apply_packets(replay *r, const qs_event *event, const qs_event *end)
{
    const qs_event *id = NULL;
    bool placed = false;
    for (; event < end; event++) {
        placed |= apply_motion(r, r->slots, event);
        if (event->kind == QS_MT_ID)
            id = event;
        if (event->kind != QS_SYN_MT_REPORT)
            continue;
        if (placed && !(id && id->value < 0) && r->down_count < QS_MAX_FINGERS) {
            r->down[r->down_count] = (qs_finger){ id ? id->value : (int64_t)r->down_count, r->slots->x, r->slots->y };
            r->down_count++;
        }
        id = NULL;
        placed = false;
    }
}

static const qs_finger *find_down(const replay *r, int64_t id)
{
    for (size_t i = 0; i < r->down_count; i++)
        if (r->down[i].id == id)
            return &r->down[i];
    return NULL;
}

static qs_touch release_of(const replay *r, const qs_event *report, int64_t id)
{
    qs_touch touch = { report->at, id, (double)report->microseconds, NAN, NAN };
    for (const slot *s = r->slots; r->protocol != PACKETS && s < r->slots + r->slot_count; s++) {
        bool pen_left = r->x_kind != QS_REL_X && s->x == 0 && s->y == 0;
        if (s->lifted == id && !s->contact && !pen_left) {
            touch.x = s->x;
            touch.y = s->y;
        }
    }
    return touch;
}

static bool says_something(const qs_recording *recording, const qs_finger *known, qs_touch touch)
{
    if (known->x != touch.x || known->y != touch.y)
        return true;
    return touch.time + recording->clock_shift - qs_recording_last_sample(recording)->time >= REST_MICROSECONDS;
}

static bool record_report(const replay *r, const qs_event *report, bool is_last)
{
    qs_recording *recording = r->recording;
    for (size_t i = recording->finger_count; i--;) {
        int64_t id = recording->fingers[i].id;
        if (!find_down(r, id) && !qs_recording_release(recording, release_of(r, report, id)))
            return false;
    }
    for (const qs_finger *finger = r->down; finger < r->down + r->down_count; finger++) {
        if (find_down(r, finger->id) != finger)
            continue;
        qs_touch touch = { report->at, finger->id, (double)report->microseconds, finger->x, finger->y };
        const qs_finger *known = qs_recording_finger(recording, finger->id);
        if (!known && !qs_recording_press(recording, touch))
            return false;
        if (known && (is_last || says_something(recording, known, touch)) && !qs_recording_move(recording, touch))
            return false;
    }
    return true;
}

static bool ends_report(const replay *r, const qs_event *event, const qs_event *last)
{
    if (r->has_reports)
        return event->kind == QS_SYN_REPORT;
    return event == last || event[1].microseconds != event->microseconds;
}

static void set_geometry(qs_trace_geometry *geometry, qs_axis_range x, qs_axis_range y)
{
    if (x.max > x.min && y.max > y.min) {
        geometry->left = (double)x.min;
        geometry->top = (double)y.min;
        geometry->width = (double)(x.max - x.min + 1);
        geometry->height = (double)(y.max - y.min + 1);
    }
    if (x.resolution > 0 && y.resolution > 0)
        geometry->y_scale = (double)x.resolution / (double)y.resolution;
}

bool qs_device_replay(const qs_device *device, qs_recording *recording)
{
    const qs_event *events = device->events.items;
    size_t count = device->events.count;
    replay r = { .recording = recording, .slot_count = 1 };
    choose_protocol(&r, events, count);
    if (r.protocol == NO_POINTER)
        return true;
    bool absolute = r.x_kind != QS_REL_X;
    if (absolute)
        guess_first_positions(&r, events, count);

    const qs_event *start = events, *last = events + count - 1;
    while (!ends_report(&r, last, last))
        last--;
    bool dropped = false;
    for (const qs_event *event = events; event <= last; event++) {
        dropped |= event->kind == QS_SYN_DROPPED;
        if (!ends_report(&r, event, last))
            continue;
        if (!dropped) {
            r.down_count = 0;
            (r.protocol == PACKETS ? apply_packets : apply_to_slots)(&r, start, event + 1);
            if (!record_report(&r, event, event == last))
                return false;
        }
        dropped = false;
        start = event + 1;
    }
    const qs_axis_range *ranges = &device->ranges[absolute ? r.x_kind : QS_ABS_X];
    if (r.x_kind == QS_ABS_Z && ranges->max <= ranges->min) /* such a panel gives both pairs one range */
        ranges = &device->ranges[QS_ABS_X];
    if (absolute && recording->samples.count)
        set_geometry(&recording->geometry, ranges[0], ranges[1]);
    return true;
}
