/* The outputs that programs read: CSV, and a comparison's JSON. */
#include "common/escape.h"
#include "common/json.h"
#include "qskinbench/output/formats.h"
#include "qskinbench/results/advice.h"

static void write_device(FILE *out, const run_context *context)
{
    fputc(',', out);
    escape_csv(out, context->renderer);
    fprintf(out, ",%s", context->software_renderer ? "true" : "false");
}

static void write_times(FILE *out, const results *run, const row *r)
{
    ratio speed = speed_against_baseline(run, r);
    fprintf(out, ",timed,%u,%.6g,%.6g,", r->sample_count, median_frame_time(r), shown_rate(run, r));
    if (speed.pairs)
        fprintf(out, "%.4g,%.4g,%.4g,%s", speed.median, speed.low, speed.high, verdict_names[speed.verdict]);
    else
        fputs(",,,", out);
    fprintf(out, ",%.3g,%.3g,%u,%u,%u,%.0f,", r->max_error, r->exact_error, r->instances, r->copies, r->draws,
            r->upload_bytes);
}

static void write_work(FILE *out, const row *r)
{
    const compiler_output *c = &r->compiled;
    if (is_timed(r))
        fprintf(out, ",%u,%u,%.3g", r->version, r->palettes, r->triangles_per_pixel);
    else
        fputs(",,,", out);
    if (has_compiler_output(r))
        fprintf(out, ",%u,%u,%u,%u,%u,%u", c->registers, c->scalar_registers, c->spills, c->instructions, c->code_bytes,
                c->occupancy);
    else
        fputs(",,,,,,", out);
    if (is_timed(r))
        fprintf(out, ",%.6g,%.6g,%u", median_submit_time(r), median_gpu_time(r), r->repeats);
    else
        fputs(",,,", out);
}

void write_run_csv(FILE *out, const results *run)
{
    const row *advised = advise(run).timed;
    fputs("name,status,samples,frame_ns,items_per_second,ratio,ratio_low,ratio_high,verdict,max_error,exact_error,"
          "instances,copies,draws,upload_bytes,bytes_per_joint,max_joints,reason,renderer,software_renderer,"
          "version,palettes,triangles_per_pixel,registers,scalar_registers,spills,instructions,code_bytes,occupancy,"
          "submit_ns,gpu_ns,repeats,advised\n",
          out);
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        escape_csv(out, r->name);
        if (is_timed(r))
            write_times(out, run, r);
        else
            fprintf(out, ",%s,0,,,,,,,,,,,,,", status_of(r));
        const capacity *room = results_find_capacity(run, r->key.technique, r->key.storage);
        if (room)
            fprintf(out, "%u,%u,", room->bytes_per_joint, room->max_joints);
        else
            fputs(",,", out);
        escape_csv(out, r->reason);
        write_device(out, &run->context);
        write_work(out, r);
        fputs(r == advised ? ",true\n" : ",false\n", out);
    }
}

void write_comparison_csv(FILE *out, const comparison *c)
{
    fputs("name,verdict,change,drift,judged,p,renderer,software_renderer,drift_rule\n", out);
    FOR_ITEMS (const change, one, c->changes, c->change_count) {
        escape_csv(out, one->name);
        fprintf(out, ",%s", outcome_names[one->outcome]);
        if (was_compared(one))
            fprintf(out, ",%.4g,%.4g,%.4g,%.3g", one->plain, one->drift, one->judged, one->p_value);
        else
            fputs(",,,,", out);
        write_device(out, &c->after->context);
        fprintf(out, ",%s\n", was_compared(one) ? drift_rule_of(one) : "");
    }
    FOR_ITEMS (const capacity_fall, fall, c->falls, c->fall_count) {
        char name[128];
        SET_TEXT(name, "max_joints/%s/%s", fall->before->technique, fall->before->storage);
        escape_csv(out, name);
        fprintf(out, ",fell,%.4g,,,", (double)fall->after / fall->before->max_joints - 1);
        write_device(out, &c->after->context);
        fputs(",\n", out);
    }
}

static void add_change(cJSON *list, const change *one)
{
    cJSON *entry = json_object(list, NULL);
    json_text(entry, "name", one->name);
    json_text(entry, "verdict", outcome_names[one->outcome]);
    if (was_compared(one)) {
        json_number(entry, "change", one->plain);
        json_number(entry, "drift", one->drift);
        json_text(entry, "drift_rule", drift_rule_of(one));
        json_number(entry, "judged", one->judged);
        json_number(entry, "p", one->p_value);
        json_bool(entry, "limited_by_skinning", !one->blind);
    }
    if (*one->reason)
        json_text(entry, "reason", one->reason);
    json_one_line(entry);
}

void write_comparison_json(FILE *out, const comparison *c)
{
    cJSON *root = cJSON_CreateObject();
    json_bool(root, "passed", c->failures == 0 && !c->is_blind);
    json_bool(root, "blind", c->is_blind);
    json_number(root, "threshold", c->threshold);
    json_bool(root, "absolute", c->absolute);
    json_bool(root, "software_renderer", c->after->context.software_renderer);
    cJSON *rows = json_list(root, "rows"), *falls = json_list(root, "max_joints_falls");
    FOR_ITEMS (const change, one, c->changes, c->change_count)
        add_change(rows, one);
    FOR_ITEMS (const capacity_fall, fall, c->falls, c->fall_count) {
        cJSON *entry = json_object(falls, NULL);
        json_text(entry, "technique", fall->before->technique);
        json_text(entry, "storage", fall->before->storage);
        json_number(entry, "old", fall->before->max_joints);
        json_number(entry, "new", fall->after);
    }
    must_write_json(out, root);
}
