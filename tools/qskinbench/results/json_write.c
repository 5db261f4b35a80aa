/* Google Benchmark's layout, with one entry to a line so that runs diff well. */
#include "common/escape.h"
#include "qskinbench/results/fields.h"
#include "qskinbench/results/results.h"
#include "qskinbench/results/statistics.h"

static void write_fields(FILE *out, const field *fields, const void *owner, const char *separator)
{
    for (const field *f = fields; f->name; f++) {
        const void *value = (const char *)owner + f->offset;
        fprintf(out, "%s\"%s\": ", f == fields ? "" : separator, f->name);
        if (f->type == FIELD_TEXT)
            escape_json(out, value);
        else if (f->type == FIELD_COUNT)
            fprintf(out, "%u", *(const uint32_t *)value);
        else if (f->type == FIELD_NUMBER)
            fprintf(out, "%.10g", *(const double *)value);
        else
            fputs(*(const bool *)value ? "true" : "false", out);
    }
}

static void begin_entry(FILE *out, size_t *written)
{
    fputs((*written)++ ? ",\n    {" : "\n    {", out);
}

static void write_name(FILE *out, const row *r)
{
    fputs("\"name\": ", out);
    escape_json(out, r->name);
}

static void write_samples(FILE *out, const results *run, const row *r, size_t *written)
{
    for (uint32_t i = 0; i < r->sample_count; i++) {
        begin_entry(out, written);
        write_name(out, r);
        fputs(", \"run_name\": ", out);
        escape_json(out, r->name);
        fprintf(out,
                ", \"run_type\": \"iteration\", \"family_index\": %td, \"repetitions\": %u, \"time_unit\": \"ns\", ",
                r - run->rows, r->sample_count);
        write_fields(out, sample_fields, &r->samples[i], ", ");
        if (r->samples[i].gpu_time > 0)
            fprintf(out, ", \"gpu_time\": %.10g", r->samples[i].gpu_time);
        fputs(", ", out);
        write_fields(out, row_fields, r, ", ");
        fputc('}', out);
    }
}

static void write_summary(FILE *out, const results *run, const row *r, size_t *written)
{
    begin_entry(out, written);
    write_name(out, r);
    fprintf(out, ", \"items_per_second\": %.6g", median_rate(r));
    ratio speed = speed_against_baseline(run, r);
    if (speed.pairs > 0)
        fprintf(out,
                ", \"baseline\": \"%s\", \"ratio\": %.6g, \"ratio_low\": %.6g, \"ratio_high\": %.6g, "
                "\"verdict\": \"%s\"",
                baseline_of(r), speed.median, speed.low, speed.high, verdict_names[speed.verdict]);
    fputc('}', out);
}

static void write_untimed(FILE *out, const row *r, size_t *written)
{
    begin_entry(out, written);
    write_name(out, r);
    fprintf(out, ", \"status\": \"%s\", \"reason\": ", status_of(r));
    escape_json(out, r->reason);
    fputc('}', out);
}

static void begin_list(FILE *out, const char *name, size_t *written)
{
    fprintf(out, "\n  ],\n  \"%s\": [", name);
    *written = 0;
}

void results_write_json(FILE *out, const results *run)
{
    size_t written = 0;
    fputs("{\n  \"context\": {\n    ", out);
    write_fields(out, context_fields, &run->context, ",\n    ");
    fputs("\n  },\n  \"benchmarks\": [", out);
    for (size_t i = 0; i < run->row_count; i++)
        if (is_timed(&run->rows[i]))
            write_samples(out, run, &run->rows[i], &written);
    begin_list(out, "summary", &written);
    for (size_t i = 0; i < run->row_count; i++)
        if (is_timed(&run->rows[i]))
            write_summary(out, run, &run->rows[i], &written);
    begin_list(out, "not_timed", &written);
    for (size_t i = 0; i < run->row_count; i++)
        if (!is_timed(&run->rows[i]))
            write_untimed(out, &run->rows[i], &written);
    begin_list(out, "uniforms", &written);
    for (size_t i = 0; i < run->capacity_count; i++) {
        begin_entry(out, &written);
        write_fields(out, capacity_fields, &run->capacities[i], ", ");
        fputc('}', out);
    }
    fputs("\n  ]", out);
    if (run->frame_png)
        fprintf(out, ",\n  \"frame_png\": \"%s\"", run->frame_png);
    fputs("\n}\n", out);
}
