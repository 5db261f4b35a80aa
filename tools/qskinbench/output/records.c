/* The outputs that programs read: CSV, and a comparison's JSON. */
#include "common/escape.h"
#include "qskinbench/output/formats.h"
#include "qskinbench/results/statistics.h"

static void write_device(FILE *out, const run_context *context)
{
    fputc(',', out);
    escape_csv(out, context->renderer);
    fprintf(out, ",%s\n", context->software_renderer ? "true" : "false");
}

static void write_times(FILE *out, const results *run, const row *r)
{
    ratio speed = speed_against_baseline(run, r);
    fprintf(out, ",timed,%u,%.6g,%.6g,", r->sample_count, median_frame_time(r), median_rate(r));
    if (speed.pairs)
        fprintf(out, "%.4g,%.4g,%.4g,%s", speed.median, speed.low, speed.high, verdict_names[speed.verdict]);
    else
        fputs(",,,", out);
    fprintf(out, ",%.3g,%.3g,%u,%u,%u,%.0f,", r->max_error, r->exact_error, r->instances, r->copies, r->draws,
            r->upload_bytes);
}

void write_run_csv(FILE *out, const results *run)
{
    fputs("name,status,samples,frame_ns,items_per_second,ratio,ratio_low,ratio_high,verdict,max_error,exact_error,"
          "instances,copies,draws,upload_bytes,bytes_per_joint,max_joints,reason,renderer,software_renderer\n",
          out);
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        escape_csv(out, r->name);
        if (is_timed(r))
            write_times(out, run, r);
        else
            fprintf(out, ",%s,0,,,,,,,,,,,,,", r->state == ROW_FAILED ? "failed" : "skipped");
        const capacity *room = results_find_capacity(run, r->key.technique, r->key.storage);
        if (room)
            fprintf(out, "%u,%u,", room->bytes_per_joint, room->max_joints);
        else
            fputs(",,", out);
        escape_csv(out, r->reason);
        write_device(out, &run->context);
    }
}

void write_comparison_csv(FILE *out, const comparison *c)
{
    fputs("name,verdict,change,drift,judged,p,renderer,software_renderer\n", out);
    FOR_ITEMS (const change, one, c->changes, c->change_count) {
        escape_csv(out, one->name);
        fprintf(out, ",%s", outcome_names[one->outcome]);
        if (one->before && one->after)
            fprintf(out, ",%.4g,%.4g,%.4g,%.3g", one->plain, one->drift, one->judged, one->chance);
        else
            fputs(",,,,", out);
        write_device(out, &c->after->context);
    }
    FOR_ITEMS (const capacity_fall, fall, c->falls, c->fall_count) {
        char name[128];
        SET_TEXT(name, "max_joints/%s/%s", fall->before->technique, fall->before->storage);
        escape_csv(out, name);
        fprintf(out, ",fell,%.4g,,,", (double)fall->after / fall->before->max_joints - 1);
        write_device(out, &c->after->context);
    }
}

void write_comparison_json(FILE *out, const comparison *c)
{
    fprintf(out, "{\n  \"passed\": %s,\n  \"threshold\": %g,\n  \"absolute\": %s,\n  \"software_renderer\": %s,\n",
            c->failures ? "false" : "true", c->threshold, c->absolute ? "true" : "false",
            c->after->context.software_renderer ? "true" : "false");
    fputs("  \"rows\": [", out);
    FOR_ITEMS (const change, one, c->changes, c->change_count) {
        fputs(one == c->changes ? "\n    {\"name\": " : ",\n    {\"name\": ", out);
        escape_json(out, one->name);
        fprintf(out, ", \"verdict\": \"%s\"", outcome_names[one->outcome]);
        if (one->before && one->after)
            fprintf(out, ", \"change\": %.6g, \"drift\": %.6g, \"judged\": %.6g, \"p\": %.6g", one->plain, one->drift,
                    one->judged, one->chance);
        fputc('}', out);
    }
    fputs("\n  ],\n  \"max_joints_falls\": [", out);
    FOR_ITEMS (const capacity_fall, fall, c->falls, c->fall_count) {
        fputs(fall == c->falls ? "\n    {\"technique\": " : ",\n    {\"technique\": ", out);
        escape_json(out, fall->before->technique);
        fputs(", \"storage\": ", out);
        escape_json(out, fall->before->storage);
        fprintf(out, ", \"old\": %u, \"new\": %u}", fall->before->max_joints, fall->after);
    }
    fputs("\n  ]\n}\n", out);
}
