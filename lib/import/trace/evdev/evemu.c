/* The output of evemu-record. */
#include <string.h>

#include "import/trace/evdev/evdev.h"
#include "import/trace/formats.h"

static qs_span without_comment(qs_span line)
{
    const char *comment = memchr(line.at, '#', line.end - line.at);
    return (qs_span){ line.at, comment ? comment : line.end };
}

typedef struct event_line {
    int64_t microseconds, type, code, value;
} event_line;

static bool parse_event(qs_span rest, event_line *event)
{
    rest = without_comment(rest);
    return qs_span_microseconds(qs_take_word(&rest), &event->microseconds) &&
           qs_span_integer(qs_take_word(&rest), 16, &event->type) &&
           qs_span_integer(qs_take_word(&rest), 16, &event->code) &&
           qs_span_integer(qs_take_word(&rest), 10, &event->value) && qs_span_empty(qs_take_word(&rest));
}

static bool parse_range(qs_span rest, qs_device *device)
{
    rest = without_comment(rest);
    int64_t code, numbers[5] = { 0 };
    if (!qs_span_integer(qs_take_word(&rest), 16, &code))
        return false;
    for (size_t i = 0; i < QS_COUNT(numbers); i++) {
        qs_span word = qs_take_word(&rest);
        bool no_resolution = i == 4 && qs_span_empty(word); /* evemu may leave it out */
        if (!no_resolution && !qs_span_integer(word, 10, &numbers[i]))
            return false;
    }
    qs_device_set_range(device, code, numbers);
    return true;
}

bool qs_is_evemu_line(qs_span line)
{
    event_line event;
    if (qs_take_text(&line, "# EVEMU "))
        return !qs_span_empty(line) && qs_is_digit(*line.at);
    return qs_take_text(&line, "E:") && parse_event(line, &event);
}

static bool read_line(qs_devices *devices, qs_span line)
{
    qs_device *device = &devices->list[devices->count - 1];
    const char *at = line.at, *fault = NULL;
    event_line event;
    if (qs_take_text(&line, "E:")) {
        if (parse_event(line, &event))
            return qs_device_add_event(devices, device, at, event.microseconds,
                                       qs_event_kind_of(event.type, event.code), event.value);
        fault = "expected `E: seconds.micros type code value`, with a hexadecimal type and code and a decimal value";
    } else if (qs_take_text(&line, "A:")) {
        if (!parse_range(line, device))
            fault = "expected `A: code min max fuzz flat resolution`";
    } else if (qs_take_text(&line, "N:")) {
        return !device->events.count || qs_devices_add(devices, at);
    } else if (device->events.count && *at != '#' && !(line.end - at >= 2 && at[1] == ':')) {
        /* Before the events, the recorder's prompts are often copied along. */
        fault = "expected an event, `E: seconds.micros type code value`, or a # comment";
    }
    return !fault || qs_reject_unless_cut_off(devices->recording, at, fault);
}

static bool collect(qs_devices *devices)
{
    qs_span rest = devices->recording->text, line;
    bool fine = qs_devices_add(devices, NULL) != NULL;
    while (fine && qs_take_line(&rest, &line))
        fine = read_line(devices, line);
    return fine;
}

bool qs_read_evemu(qs_recording *recording)
{
    return qs_read_devices(recording, "evemu", collect);
}
