#include "reading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void note_warning(void *user, const qs_error *warning)
{
    reading *result = user;
    size_t used = strlen(result->warnings);
    qs_error_format(warning, result->warnings + used, sizeof result->warnings - used);
}

static void describe(const qs_trace *trace, char *text, size_t capacity)
{
    for (size_t s = 0; s < qs_trace_stroke_count(trace); s++) {
        qs_stroke stroke = qs_trace_strokes(trace)[s];
        for (size_t i = 0; i < stroke.count; i++) {
            size_t used = strlen(text);
            qs_trace_sample sample = stroke.samples[i];
            snprintf(text + used, capacity - used, "%s%.9g,%.9g,%.9g",
                     i   ? " "
                     : s ? " | "
                         : "",
                     sample.time, sample.x, sample.y);
        }
    }
}

reading read_source(qs_source source, qs_trace_opts trace_opts, qs_load_opts opts)
{
    reading result = { 0 };
    opts.warn = note_warning;
    opts.warn_user = &result;
    qs_trace *trace = qs_trace_load(&source, &trace_opts, &opts, &result.err);
    if (trace) {
        result.format = qs_trace_format(trace);
        result.geometry = *qs_trace_get_geometry(trace);
        describe(trace, result.strokes, sizeof result.strokes);
    }
    qs_trace_free(trace);
    return result;
}

reading read_with(const char *text, uint32_t time_unit, char decimal_mark)
{
    qs_trace_opts trace_opts = { sizeof trace_opts, time_unit, (uint32_t)decimal_mark };
    return read_source(text_source("drag", text), trace_opts, (qs_load_opts)QS_LOAD_DEFAULTS);
}

reading read_text(const char *text)
{
    return read_with(text, QS_TIME_AUTO, 0);
}

void check_reading(const reading *got, const char *strokes, const char *warning, const char *file, int line)
{
    _assert_string_equal(got->format ? got->strokes : got->err.message, strokes, file, line);
    if (warning)
        check_contains(got->warnings, warning, file, line);
    else
        _assert_string_equal(got->warnings, "", file, line);
}

void check_refusal(const reading *got, uint32_t error_line, const char *cause, const char *file, int line)
{
    _assert_string_equal(got->strokes, "", file, line);
    check_contains(got->err.message, cause, file, line);
    _assert_string_equal(got->err.file, "drag", file, line);
    _assert_int_equal(got->err.code, QS_ERR_INPUT, file, line);
    _assert_int_equal(got->err.line, error_line, file, line);
}

char *repeated(const char *head, const char *middle, size_t count, const char *tail)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    const char *counter = strstr(middle, "%zu");
    fputs(head, stream);
    for (size_t i = 0; i < count; i++) {
        if (counter)
            fprintf(stream, "%.*s%zu", (int)(counter - middle), middle, i);
        fputs(counter ? counter + strlen("%zu") : middle, stream);
    }
    fputs(tail, stream);
    assert_int_equal(fclose(stream), 0);
    return text;
}
