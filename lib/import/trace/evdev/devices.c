#include "import/trace/evdev/evdev.h"

/* The types and codes are those of linux/input-event-codes.h, which other systems lack. */
static const struct {
    const char *label;
    uint16_t type, code;
    qs_event_kind kind;
} known_events[] = {
    { "SYN_REPORT", 0, 0, QS_SYN_REPORT },
    { "ABS_MT_POSITION_X", 3, 0x35, QS_MT_X },
    { "ABS_MT_POSITION_Y", 3, 0x36, QS_MT_Y },
    { "ABS_MT_SLOT", 3, 0x2f, QS_MT_SLOT },
    { "ABS_MT_TRACKING_ID", 3, 0x39, QS_MT_ID },
    { "ABS_X", 3, 0, QS_ABS_X },
    { "ABS_Y", 3, 1, QS_ABS_Y },
    { "ABS_Z", 3, 2, QS_ABS_Z },
    { "ABS_RX", 3, 3, QS_ABS_RX },
    { "REL_X", 2, 0, QS_REL_X },
    { "REL_Y", 2, 1, QS_REL_Y },
    { "BTN_TOUCH", 1, 0x14a, QS_BTN_TOUCH },
    { "BTN_LEFT", 1, 0x110, QS_BTN_LEFT },
    { "BTN_MOUSE", 1, 0x110, QS_BTN_LEFT },
    { "SYN_MT_REPORT", 0, 2, QS_SYN_MT_REPORT },
    { "SYN_DROPPED", 0, 3, QS_SYN_DROPPED },
};

qs_event_kind qs_event_kind_of(int64_t type, int64_t code)
{
    for (size_t i = 0; i < QS_COUNT(known_events); i++)
        if (known_events[i].type == type && known_events[i].code == code)
            return known_events[i].kind;
    return QS_EVENT_OTHER;
}

qs_event_kind qs_event_kind_named(qs_span label)
{
    for (size_t i = 0; i < QS_COUNT(known_events); i++)
        if (qs_span_is(label, known_events[i].label))
            return known_events[i].kind;
    return QS_EVENT_OTHER;
}

qs_device *qs_devices_add(qs_devices *devices, const char *at)
{
    qs_loader *loader = devices->recording->loader;
    if (devices->count == QS_MAX_DEVICES) {
        qs_loader_error(loader, QS_ERR_INPUT, at, "more than %d devices", QS_MAX_DEVICES);
        return NULL;
    }
    qs_device *device = &devices->list[devices->count++];
    device->events.arena = qs_arena_like(&loader->scratch);
    return device;
}

bool qs_device_add_event(qs_devices *devices, qs_device *device, const char *at, int64_t microseconds,
                         qs_event_kind kind, int64_t value)
{
    qs_loader *loader = devices->recording->loader;
    if (kind == QS_EVENT_OTHER)
        return true;
    if (value < INT32_MIN || value > INT32_MAX)
        return qs_reject(loader, at, "the value %lld does not fit an input event's 32 bits", (long long)value);
    if (kind == QS_MT_SLOT && (value < 0 || value >= QS_MAX_SLOTS))
        return qs_reject(loader, at, "slot %lld is not in 0 to %d", (long long)value, QS_MAX_SLOTS - 1);
    if (kind == QS_MT_ID && value == INT32_MAX) /* -1 without its sign bit; the kernel's own ids end at 65535 */
        value = -1;
    qs_event *event = qs_vector_extend(&device->events, 1, sizeof *event, loader->err);
    if (event)
        *event = (qs_event){ at, microseconds, kind, (int32_t)value };
    return event != NULL;
}

void qs_device_set_range(qs_device *device, int64_t code, const int64_t numbers[5])
{
    int axis = qs_event_kind_of(QS_EV_ABS, code);
    if (axis < QS_AXIS_COUNT)
        device->ranges[axis] = (qs_axis_range){ .min = numbers[0], .max = numbers[1], .resolution = numbers[4] };
}

bool qs_reject_unless_cut_off(qs_recording *recording, const char *at, const char *cause)
{
    const char *end = at;
    while (end < recording->text.end && !qs_is_line_end(*end))
        end++;
    bool interrupted = end - at >= 2 && end[-2] == '^' && end[-1] == 'C';
    if (end < recording->text.end && !interrupted)
        return qs_reject(recording->loader, at, "%s", cause);
    if (!interrupted)
        qs_loader_warn(recording->loader, at, "the last line is cut off, and is left out");
    return true;
}

static bool replay_first_with_strokes(const qs_devices *devices)
{
    qs_recording *recording = devices->recording;
    size_t next = 0;
    while (next < devices->count && !recording->samples.count)
        if (!qs_device_replay(&devices->list[next++], recording))
            return false;
    for (; next < devices->count; next++) {
        const qs_device *other = &devices->list[next];
        if (qs_device_has_press(other)) {
            qs_loader_warn(recording->loader, ((const qs_event *)other->events.items)->at,
                           "this device was pressed too, but only the first device with a stroke is replayed");
            break;
        }
    }
    return true;
}

bool qs_read_devices(qs_recording *recording, const char *format, bool (*collect)(qs_devices *devices))
{
    recording->format = format;
    recording->no_strokes_hint = "no device reports a position together with a press (ABS_MT_TRACKING_ID, "
                                 "SYN_MT_REPORT, BTN_TOUCH or BTN_LEFT)";
    recording->ticks_per_second = 1e6;
    recording->device_clock = true;
    qs_devices devices = { recording, qs_scratch(recording->loader, QS_MAX_DEVICES, sizeof(qs_device)), 0 };
    bool done = devices.list && collect(&devices) && replay_first_with_strokes(&devices);
    for (size_t i = 0; i < devices.count; i++)
        qs_vector_release(&devices.list[i].events);
    return done;
}
