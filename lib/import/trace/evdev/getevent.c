/* The output of Android's getevent -t, with or without -l. */
#include <string.h>

#include "import/trace/evdev/evdev.h"
#include "import/trace/formats.h"

/* The kernel's EV_MAX. Without this bound, a table's row such as "1000 1200 300" would pass for an event. */
enum { LAST_EVENT_TYPE = 0x1f };

typedef struct event_line {
    qs_span node;
    qs_event_kind kind;
    int64_t value;
} event_line;

static bool fixed_hex(qs_span word, ptrdiff_t digits, int64_t *value)
{
    return word.end - word.at == digits && *word.at != '-' && qs_span_integer(word, 16, value);
}

/* "[   12.000345]", or "12-345:" before Android 4.1. */
static bool take_time(qs_span *line, int64_t *microseconds)
{
    qs_span rest = *line;
    if (qs_take_text(&rest, "[")) {
        const char *close = memchr(rest.at, ']', rest.end - rest.at);
        if (!close || !qs_span_microseconds(qs_span_trim((qs_span){ rest.at, close }), microseconds))
            return false;
        line->at = close + 1;
        return true;
    }
    qs_span word = qs_take_word(&rest);
    const char *dash = memchr(word.at, '-', word.end - word.at);
    int64_t seconds;
    if (!dash || word.end[-1] != ':' || !qs_span_integer((qs_span){ word.at, dash }, 10, &seconds) ||
        !qs_span_integer((qs_span){ dash + 1, word.end - 1 }, 10, microseconds))
        return false;
    *microseconds += seconds * 1000000;
    *line = rest;
    return true;
}

static bool parse_value(qs_span word, event_line *event)
{
    static const char *const key_states[] = { "UP", "DOWN", "REPEAT" };
    if (fixed_hex(word, 8, &event->value)) {
        event->value = (int32_t)(uint32_t)event->value;
        return true;
    }
    for (event->value = 0; event->value < (int64_t)QS_COUNT(key_states); event->value++)
        if (qs_span_is(word, key_states[event->value]))
            return true;
    return event->kind == QS_EVENT_OTHER && !qs_span_empty(word);
}

static bool parse_event(qs_span rest, event_line *event)
{
    qs_span type = qs_take_word(&rest);
    event->node = (qs_span){ type.at, type.at };
    if (!qs_span_empty(type) && type.end[-1] == ':') {
        event->node = type;
        type = qs_take_word(&rest);
    }
    qs_span code = qs_take_word(&rest);
    int64_t type_number, code_number;
    qs_span value = qs_take_word(&rest);
    if (qs_take_text(&type, "EV_")) {
        event->kind = qs_event_kind_named(code);
        return parse_value(value, event);
    }
    if (!fixed_hex(type, 4, &type_number) || type_number > LAST_EVENT_TYPE || !fixed_hex(code, 4, &code_number))
        return false;
    event->kind = qs_event_kind_of(type_number, code_number);
    return fixed_hex(value, 8, &event->value) && parse_value(value, event);
}

bool qs_is_getevent_line(qs_span line)
{
    int64_t microseconds;
    event_line event;
    if (qs_take_text(&line, "add device "))
        return !qs_span_empty(line) && qs_is_digit(*line.at);
    take_time(&line, &microseconds);
    return parse_event(line, &event);
}

static qs_device *device_at(qs_devices *devices, qs_span node)
{
    for (qs_device *device = devices->list; device < devices->list + devices->count; device++)
        if (qs_span_equal(device->node, node))
            return device;
    qs_device *device = qs_devices_add(devices, node.at);
    if (device)
        device->node = node;
    return device;
}

/* Tells a line that opens with a time from a shell's prompt, which may open with a bracket too. */
static bool opens_with_time(qs_span line)
{
    if (!qs_take_text(&line, "["))
        return false;
    line = qs_span_trim(line);
    return qs_span_empty(line) || qs_is_digit(*line.at);
}

static bool read_line(qs_devices *devices, qs_span line)
{
    qs_span rest = line;
    int64_t microseconds = 0;
    event_line event;
    bool timed = take_time(&rest, &microseconds);
    if (!parse_event(rest, &event)) {
        /* Lines with no time list the devices, or complain of them. */
        return !(timed || opens_with_time(line)) ||
               qs_reject_unless_cut_off(devices->recording, line.at,
                                        "expected `[seconds] TYPE CODE value`, with a value of 8 hexadecimal digits");
    }
    if (!timed)
        return qs_reject(devices->recording->loader, line.at,
                         "this event has no time, so it cannot be replayed; record with `getevent -lt`");
    qs_device *device = device_at(devices, event.node);
    return device && qs_device_add_event(devices, device, line.at, microseconds, event.kind, event.value);
}

static bool collect(qs_devices *devices)
{
    qs_span rest = devices->recording->text, line;
    while (qs_take_line(&rest, &line))
        if (!read_line(devices, line))
            return false;
    return true;
}

bool qs_read_getevent(qs_recording *recording)
{
    return qs_read_devices(recording, "getevent", collect);
}
