/* The YAML of `libinput record`, read as a stream so that no tree is built. */
#include <stdio.h>
#include <yaml.h>

#include "import/trace/evdev/evdev.h"
#include "import/trace/formats.h"

enum { TUPLE_LENGTH = 5 };

typedef struct reader {
    qs_devices *devices;
    qs_loader *loader;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t depth;
    bool cut_off; /* reading stopped at an unfinished last line, which is no error */
    const char *line_start;
    size_t line;
    qs_device *device;
} reader;

/* Called at a value's first event, and returns at its last. */
typedef bool (*value_reader)(reader *r);

/* libyaml's offsets count characters in some versions and bytes in others, so a place is found from its line. The marks
 * never go back. */
static const char *place(reader *r, yaml_mark_t mark)
{
    const char *end = r->devices->recording->text.end;
    while (r->line < mark.line && r->line_start < end) {
        char c = *r->line_start++;
        r->line += c == '\n' || (c == '\r' && *r->line_start != '\n');
    }
    return mark.column < (size_t)(end - r->line_start) ? r->line_start + mark.column : end;
}

static const char *here(reader *r)
{
    return place(r, r->event.start_mark);
}

static bool stop_at(reader *r, const char *at, const char *cause)
{
    r->cut_off = qs_reject_unless_cut_off(r->devices->recording, at, cause);
    return false;
}

static bool reject_yaml(reader *r)
{
    const yaml_parser_t *parser = &r->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        return qs_reject_as(r->loader, QS_ERR_MEMORY, NULL, "out of memory");
    char cause[256];
    snprintf(cause, sizeof cause, "not valid YAML: %s", parser->problem);
    if (parser->error == YAML_READER_ERROR)
        return qs_reject(r->loader, r->loader->data + parser->problem_offset, "%s", cause);
    const char *at = place(r, parser->problem_mark);
    if (at == r->devices->recording->text.end && qs_is_line_end(at[-1]))
        return qs_reject(r->loader, at - 1, "%s", cause);
    return stop_at(r, at, cause);
}

static bool is(const reader *r, yaml_event_type_t type)
{
    return r->event.type == type;
}

static bool advance(reader *r)
{
    yaml_event_delete(&r->event);
    if (!yaml_parser_parse(&r->parser, &r->event))
        return reject_yaml(r);
    if (is(r, YAML_SEQUENCE_END_EVENT) || is(r, YAML_MAPPING_END_EVENT))
        r->depth--;
    if (is(r, YAML_SEQUENCE_START_EVENT) || is(r, YAML_MAPPING_START_EVENT))
        return qs_within(r->loader, here(r), ++r->depth, max_nesting, "levels of nesting");
    return true;
}

static qs_span scalar(const reader *r)
{
    const char *text = is(r, YAML_SCALAR_EVENT) ? (const char *)r->event.data.scalar.value : "";
    return (qs_span){ text, text + (is(r, YAML_SCALAR_EVENT) ? r->event.data.scalar.length : 0) };
}

static bool is_null(const reader *r)
{
    qs_span text = scalar(r);
    return is(r, YAML_SCALAR_EVENT) && (qs_span_empty(text) || qs_span_is(text, "null") || qs_span_is(text, "~"));
}

static bool skip(reader *r)
{
    if (!is(r, YAML_SEQUENCE_START_EVENT) && !is(r, YAML_MAPPING_START_EVENT))
        return true;
    for (size_t depth = r->depth; r->depth >= depth;)
        if (!advance(r))
            return false;
    return true;
}

/* Calls `read` at each item of a list, or each key of a mapping. */
static bool each(reader *r, yaml_event_type_t start, value_reader read)
{
    if (is_null(r))
        return true;
    if (!is(r, start))
        return stop_at(r, here(r), start == YAML_MAPPING_START_EVENT ? "expected `key: value`" : "expected a list");
    while (advance(r)) {
        if (is(r, YAML_SEQUENCE_END_EVENT) || is(r, YAML_MAPPING_END_EVENT))
            return true;
        if (!read(r))
            return false;
    }
    return false;
}

/* From a key, reads its value if it is `key`, and skips it otherwise. */
static bool value_of(reader *r, const char *key, yaml_event_type_t start, value_reader read_each)
{
    bool wanted = qs_span_is(scalar(r), key);
    return skip(r) && advance(r) && (wanted ? each(r, start, read_each) : skip(r));
}

static bool read_tuple(reader *r, int64_t numbers[TUPLE_LENGTH], const char *expected)
{
    if (!is(r, YAML_SEQUENCE_START_EVENT))
        return stop_at(r, here(r), expected);
    for (size_t i = 0; i <= TUPLE_LENGTH; i++) {
        if (!advance(r))
            return false;
        if (i < TUPLE_LENGTH ? !qs_span_integer(scalar(r), 10, &numbers[i]) : !is(r, YAML_SEQUENCE_END_EVENT))
            return stop_at(r, here(r), expected);
    }
    return true;
}

static bool read_event_tuple(reader *r)
{
    const char *at = here(r);
    enum { SECONDS, MICROSECONDS, TYPE, CODE, VALUE };
    int64_t fields[TUPLE_LENGTH];
    return read_tuple(r, fields, "expected five whole numbers, [sec, usec, type, code, value]") &&
           qs_device_add_event(r->devices, r->device, at, fields[SECONDS] * 1000000 + fields[MICROSECONDS],
                               qs_event_kind_of(fields[TYPE], fields[CODE]), fields[VALUE]);
}

static bool read_event_member(reader *r)
{
    return value_of(r, "evdev", YAML_SEQUENCE_START_EVENT, read_event_tuple);
}

static bool read_event(reader *r)
{
    return each(r, YAML_MAPPING_START_EVENT, read_event_member);
}

static bool read_range(reader *r)
{
    int64_t code, numbers[TUPLE_LENGTH];
    if (!qs_span_integer(scalar(r), 10, &code))
        return stop_at(r, here(r), "expected the number of an axis");
    if (!advance(r) || !read_tuple(r, numbers, "expected five whole numbers, [min, max, fuzz, flat, resolution]"))
        return false;
    qs_device_set_range(r->device, code, numbers);
    return true;
}

static bool read_description_member(reader *r)
{
    return value_of(r, "absinfo", YAML_MAPPING_START_EVENT, read_range);
}

static bool read_device_member(reader *r)
{
    if (qs_span_is(scalar(r), "evdev"))
        return value_of(r, "evdev", YAML_MAPPING_START_EVENT, read_description_member);
    if (qs_span_is(scalar(r), "absinfo"))
        return read_description_member(r);
    return value_of(r, "events", YAML_SEQUENCE_START_EVENT, read_event);
}

static bool read_device(reader *r)
{
    r->device = qs_devices_add(r->devices, here(r));
    return r->device && each(r, YAML_MAPPING_START_EVENT, read_device_member);
}

static bool read_top_member(reader *r)
{
    return value_of(r, "devices", YAML_SEQUENCE_START_EVENT, read_device);
}

static bool read_documents(reader *r)
{
    while (advance(r)) {
        if (is(r, YAML_STREAM_END_EVENT))
            return true;
        if (is(r, YAML_DOCUMENT_START_EVENT) && !(advance(r) && each(r, YAML_MAPPING_START_EVENT, read_top_member)))
            return false;
    }
    return false;
}

static bool collect(qs_devices *devices)
{
    qs_span text = devices->recording->text;
    reader r = { .devices = devices, .loader = devices->recording->loader, .line_start = text.at };
    if (!yaml_parser_initialize(&r.parser))
        return qs_reject_as(r.loader, QS_ERR_MEMORY, NULL, "out of memory");
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)text.at, text.end - text.at);
    yaml_parser_set_encoding(&r.parser, YAML_UTF8_ENCODING);
    bool done = read_documents(&r) || r.cut_off;
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return done;
}

bool qs_is_libinput_line(qs_span line)
{
    return qs_take_text(&line, "ndevices:") || qs_take_text(&line, "- node:") || qs_take_text(&line, "- evdev:");
}

bool qs_read_libinput(qs_recording *recording)
{
    return qs_read_devices(recording, "libinput", collect);
}
