/* A run as a document. */
#include <string.h>

#include "qskinbench/output/document.h"
#include "qskinbench/results/contest.h"

static void add_context(document *d, const run_context *c)
{
    if (*c->renderer)
        document_add(d, BLOCK_TEXT, "Device: %s%s; %s", c->renderer, software_label(c), c->driver);
    document_add(d, BLOCK_TEXT, "CPU: %s, %u cores, %s kernel", c->cpu, c->num_cpus, c->cpu_kernel);
    document_add(d, BLOCK_TEXT, "Model: %s, %s%s; %u vertices, %u joints, up to %u weights", c->model,
                 *c->clip ? "clip " : "no clip, so made-up poses", c->clip, c->vertices, c->joints, c->max_weights);
    if (*c->skin)
        document_append(d, "; skin %s", c->skin);
    document_add(d, BLOCK_TEXT, "Run: %s, qskin %s, %u processes%s", c->date, c->version, c->repetitions,
                 c->untuned ? ", untuned meshes" : "");
    if (c->tangents)
        document_append(d, ", with tangents");
    if (c->shard_count)
        document_append(d, ", shard %u/%u", c->shard, c->shard_count);
}

static const char *verdict_cell(const row *r, ratio speed)
{
    const char *technique = r->key.technique;
    if (is_control(technique))
        return is_yardstick(technique)               ? "control: frozen code"
               : strcmp(technique, PASSTHROUGH) == 0 ? "control: no skinning"
                                                     : "control: noise";
    if (!speed.pairs)
        return strcmp(technique, baseline_of(r)) == 0 ? "baseline" : "";
    return speed.verdict == VERDICT_BLIND ? "no verdict" : verdict_names[speed.verdict];
}

static void add_row(document *d, const results *run, const row *r)
{
    ratio speed = speed_against_baseline(run, r);
    double rate = shown_rate(run, r) / 1e6;
    document_cell(d, "%.*s", (int)(strlen(r->name) - strlen(r->key.suffix)), r->name);
    document_cell(d, "%.*f", rate < 1 ? 3 : rate < 1000 ? 1 : 0, rate);
    if (speed.pairs > 0) {
        int digits = speed.high < 9.995 ? 2 : speed.high < 99.95 ? 1 : 0;
        document_cell(d, "%.*f (%.*f-%.*f)", digits, speed.median, digits, speed.low, digits, speed.high);
    } else {
        document_cell(d, "%s", "");
    }
    document_cell(d, "%s", verdict_cell(r, speed));
    document_cell(d, "%.1e", r->max_error);
    if (strcmp(r->key.technique, PASSTHROUGH) == 0)
        document_cell(d, "%s", "");
    else
        document_cell(d, "%.1e", r->exact_error);
}

static void begin_group(document *d, const results *run, const row *r)
{
    document_add(d, BLOCK_HEADING, "%s: %u character%s", r->key.group, r->instances, plural(r->instances));
    if (r->copies > 1)
        document_append(d, ", each drawn %u times", r->copies);
    if (r->repeats > 1)
        document_append(d, ", each vertex skinned %u times so that skinning is the limit", r->repeats);
    if (r->palettes)
        document_append(d, ", %.2g triangles a pixel", r->triangles_per_pixel);
    document_append(d, "; %s takes %.3g ms a frame", r->key.technique, median_frame_time(r) / 1e6);
    if (bottleneck_of(run, r) != BOTTLENECK_UNKNOWN)
        document_append(d, ", %.3g on the CPU", median_submit_time(r) / 1e6);
    if (median_gpu_time(r) > 0)
        document_append(d, ", %.3g by the GPU's timer", median_gpu_time(r) / 1e6);
    if (contest_of(run, r).blind)
        document_append(d, "; " NOT_LIMITED);
    char headings[128];
    SET_TEXT(headings, "row|Mvert/s|against %s|verdict|error|vs exact", baseline_of(r));
    document_table(d, "lrrlrr", headings);
}

static bool is_timed_in(const row *r, const char *group)
{
    return is_timed(r) && strcmp(r->key.group, group) == 0;
}

static void add_draw_counts(document *d, const results *run, const char *group)
{
    document_add(d, BLOCK_TEXT, "Draws for one character:");
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        if (is_timed_in(r, group) && !is_control(r->key.technique) && r->instances > 0)
            document_append(d, " %s/%s %u;", r->key.technique, r->key.storage, r->draws / r->instances);
    char *text = d->blocks[d->block_count - 1].text;
    text[strlen(text) - 1] = '.';
}

static void explain_controls(document *d, const results *run, const char *group)
{
    static const char *const notes[][2] = {
        { BASELINE_AGAIN, "is the baseline timed a second time, so its distance from 1 is the noise." },
        { PASSTHROUGH,
          "skins nothing. If it is hardly faster than the rest, something other than skinning limits the stage." },
        { YARDSTICK,
          "is code that never changes. `qskinbench compare` uses it to tell a slower machine from slower code." },
    };
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        FOR_ITEMS (const row, r, run->rows, run->row_count)
            if (is_timed_in(r, group) && strncmp(r->key.technique, notes[i][0], strlen(notes[i][0])) == 0) {
                document_add(d, BLOCK_NOTE, "%s %s", notes[i][0], notes[i][1]);
                break;
            }
}

static void add_group(document *d, const results *run, const row *first)
{
    bool begun = false;
    for (const row *r = first; r < run->rows + run->row_count; r++) {
        if (!is_timed_in(r, first->key.group))
            continue;
        if (!begun)
            begin_group(d, run, r);
        begun = true;
        add_row(d, run, r);
    }
    if (begun && first->key.axes[AXIS_BUDGET])
        add_draw_counts(d, run, first->key.group);
    explain_controls(d, run, first->key.group);
}

/* Rows that were skipped for one reason share a paragraph. */
static void add_untimed(document *d, const results *run)
{
    bool begun = false;
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        const row *end = run->rows + run->row_count;
        size_t alike = 0, listed = 0;
        bool seen = is_timed(r);
        for (const row *other = run->rows; other < end && !seen; other++)
            if (other->state == r->state && strcmp(other->reason, r->reason) == 0) {
                seen = other < r;
                alike++;
            }
        if (seen)
            continue;
        if (!begun)
            document_add(d, BLOCK_HEADING, "Not timed");
        begun = true;
        document_add(d, BLOCK_TEXT, "%s: %s:",
                     r->state == ROW_FAILED         ? "FAILED"
                     : r->state == ROW_UNMEASURABLE ? "Unmeasurable"
                                                    : "Skipped",
                     r->reason);
        for (const row *other = r; other < end && (listed < 4 || r->state == ROW_FAILED); other++)
            if (other->state == r->state && strcmp(other->reason, r->reason) == 0)
                document_append(d, "%s %s", listed++ ? "," : "", other->name);
        if (listed < alike)
            document_append(d, " and %zu more", alike - listed);
    }
}

static void add_capacities(document *d, const results *run)
{
    if (run->capacity_count == 0)
        return;
    document_add(d, BLOCK_HEADING, "Palettes (+: as many as a 16-bit joint index can name)");
    document_table(d, "llrrr", "technique|storage|bytes a joint|bytes sent for one pose|most joints");
    FOR_ITEMS (const capacity, c, run->capacities, run->capacity_count) {
        document_cell(d, "%s", c->technique);
        document_cell(d, "%s", c->storage);
        if (c->bytes_per_joint > 0) {
            document_cell(d, "%u", c->bytes_per_joint);
            document_cell(d, "%.0f", (double)c->bytes_per_joint * run->context.joints);
        } else {
            document_cell(d, "not reported");
            document_cell(d, "%s", "");
        }
        document_cell(d, "%u%s", c->max_joints, c->at_index_limit ? "+" : "");
    }
}

/* Stages and sweeps mostly share their programs. */
static bool has_new_compiler_output(const results *run, const row *r)
{
    if (!has_compiler_output(r) || is_control(r->key.technique))
        return false;
    for (const row *earlier = run->rows; earlier < r; earlier++)
        if (strcmp(earlier->key.technique, r->key.technique) == 0 &&
            strcmp(earlier->key.storage, r->key.storage) == 0 &&
            memcmp(&earlier->compiled, &r->compiled, sizeof r->compiled) == 0)
            return false;
    return true;
}

static void add_compiler_output(document *d, const results *run)
{
    bool begun = false;
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        if (!has_new_compiler_output(run, r))
            continue;
        if (!begun) {
            document_add(d, BLOCK_HEADING, "Compiler output, not timings (-: none, or the driver does not tell)");
            document_table(d, "lrrrrrr", "row|registers|scalar|spills|instructions|code bytes|occupancy");
        }
        begun = true;
        const compiler_output *c = &r->compiled;
        const uint32_t figures[] = { c->registers,    c->scalar_registers, c->spills,
                                     c->instructions, c->code_bytes,       c->occupancy };
        document_cell(d, "%s", r->name);
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            if (figures[i])
                document_cell(d, "%u", figures[i]);
            else
                document_cell(d, "-");
    }
}

void describe_run(document *d, const results *run)
{
    *d = (document){ .title = "qskinbench: how should this character be skinned?" };
    add_advice(d, run);
    add_conclusion(d, run);
    add_warnings(d, run);
    add_context(d, &run->context);
    document_add(
        d, BLOCK_TEXT,
        "A row is named gpu/STAGE/TECHNIQUE/STORAGE or cpu/JOB/VARIANT. Its speed is in million vertices a second, and "
        "then against the baseline in the same storage, with a 95%% interval; a tie has all of that within %g%% of 1. "
        "The two errors are from the technique's own reference and from exact skinning, over the model's diagonal.",
        100 * TIE_MARGIN);
    for (size_t i = 0; i < run->row_count; i++)
        if (starts_group(run->rows, i))
            add_group(d, run, &run->rows[i]);
    add_compiler_output(d, run);
    add_capacities(d, run);
    add_untimed(d, run);
    add_reminder(d, run);
}
