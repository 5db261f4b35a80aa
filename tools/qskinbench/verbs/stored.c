/* The verbs that rewrite stored runs: `report` and `merge`. */
#include <stdlib.h>
#include <string.h>

#include "common/load_limits.h"
#include "qskinbench/output/formats.h"
#include "qskinbench/verbs/verbs.h"

typedef struct settings {
    bool per_million;
    output_options output;
    qs_load_opts load;
} settings;

static bool belongs_with(const run_context *first, const run_context *next, const char *path, qs_error *err)
{
    char *why = why_incomparable(first, next);
    if (!why && *first->renderer && *next->renderer && strcmp(first->renderer, next->renderer) != 0)
        why = must_format("their devices differ (%s; %s)", first->renderer, next->renderer);
    if (!why && (strcmp(first->api, next->api) != 0 || first->untuned != next->untuned))
        why = must_format("their --api or --untuned differs");
    if (!why && first->shard_count != next->shard_count)
        why = must_format("one is of %u shards and the other of %u", first->shard_count, next->shard_count);
    bool belongs = !why || tool_fail(err, QS_ERR_INPUT, path, "cannot be merged with the first run: %s", why);
    free(why);
    return belongs;
}

static void warn_of_difference(const char *path, const char *what, const char *kept, const char *other)
{
    if (*kept && *other && strcmp(kept, other) != 0)
        report_warning("%s: its %s is %s, but the merged run will say %s", path, what, other, kept);
}

static void take_device(run_context *into, const run_context *from)
{
    SET_TEXT(into->renderer, "%s", from->renderer);
    SET_TEXT(into->vendor, "%s", from->vendor);
    SET_TEXT(into->driver, "%s", from->driver);
    into->software_renderer = from->software_renderer;
}

static bool absorb(results *whole, results *piece, const char *path, qs_error *err)
{
    if (!belongs_with(&whole->context, &piece->context, path, err))
        return false;
    warn_of_difference(path, "release", whole->context.version, piece->context.version);
    warn_of_difference(path, "CPU", whole->context.cpu, piece->context.cpu);
    warn_of_difference(path, "driver", whole->context.driver, piece->context.driver);
    warn_of_difference(path, "build", whole->context.build, piece->context.build);
    if (!*whole->context.renderer)
        take_device(&whole->context, &piece->context); /* a shard of CPU rows has none */
    whole->context.interrupted |= piece->context.interrupted;
    /* Runs that were not shards still need telling apart, since their rows shared no process. */
    uint32_t offset = 0;
    for (size_t i = 0; i < whole->row_count && !whole->context.shard_count; i++)
        offset = whole->rows[i].shard >= offset ? whole->rows[i].shard + 1 : offset;
    FOR_ITEMS (row, r, piece->rows, piece->row_count) {
        if (results_find(whole, r->name))
            return tool_fail(err, QS_ERR_INPUT, path, "%s is in an earlier run too", r->name);
        if (whole->row_count == MAX_ROWS)
            return tool_fail(err, QS_ERR_INPUT, path, "together the runs have more than %d rows", MAX_ROWS);
        r->shard += offset;
        *APPEND(whole->rows, whole->row_count) = *r;
    }
    FOR_ITEMS (const capacity, c, piece->capacities, piece->capacity_count)
        if (!results_find_capacity(whole, c->technique, c->storage))
            *APPEND(whole->capacities, whole->capacity_count) = *c;
    for (size_t i = 0; i < PICTURE_COUNT; i++)
        if (!whole->pictures[i]) {
            whole->pictures[i] = piece->pictures[i];
            piece->pictures[i] = NULL;
        }
    return true;
}

static bool has_every_shard(const uint32_t *shards, size_t count, uint32_t shard_count, qs_error *err)
{
    for (uint32_t wanted = 1; wanted <= shard_count; wanted++) {
        size_t i = 0;
        while (i < count && shards[i] != wanted)
            i++;
        if (i == count)
            return tool_fail(err, QS_ERR_INPUT, NULL, "shard %u/%u is missing", wanted, shard_count);
    }
    return true;
}

static bool read_merged(results *whole, const cli_args *args, const qs_load_opts *opts, qs_error *err)
{
    uint32_t *shards = must_allocate(args->operand_count, sizeof *shards);
    bool read = results_read(whole, &(qs_source){ .path = args->operands[0] }, opts, err);
    shards[0] = whole->context.shard;
    for (size_t i = 1; read && i < args->operand_count; i++) {
        results piece;
        read = results_read(&piece, &(qs_source){ .path = args->operands[i] }, opts, err) &&
               absorb(whole, &piece, args->operands[i], err);
        shards[i] = piece.context.shard;
        results_release(&piece);
    }
    read = read && has_every_shard(shards, args->operand_count, whole->context.shard_count, err);
    whole->context.shard = whole->context.shard_count = 0;
    free(shards);
    return read;
}

static bool read_one(results *run, const cli_args *args, const qs_load_opts *opts, qs_error *err)
{
    return results_read(run, &(qs_source){ .path = args->operands[0] }, opts, err);
}

/* A frame's size is fitted to each run, so frame times from two runs give no true ratio until they are scaled. */
static void scale_to_a_million_vertices(results *run)
{
    FOR_ITEMS (row, r, run->rows, run->row_count)
        FOR_ITEMS (sample, s, r->samples, r->sample_count) {
            double scale = 1e6 * 1e9 / (s->items_per_second * s->real_time);
            s->real_time *= scale;
            s->cpu_time *= scale;
            s->submit_time *= scale;
            s->gpu_time *= scale;
        }
}

static int rewrite(const settings *s, const cli_args *args,
                   bool (*read)(results *, const cli_args *, const qs_load_opts *, qs_error *))
{
    results run = { 0 };
    qs_error err;
    bool done = check_output_names(&s->output, &err) && read(&run, args, &s->load, &err);
    if (done && s->per_million)
        scale_to_a_million_vertices(&run);
    done = done && write_outputs(&s->output, (findings){ .run = &run, .is_stored = true }, &err);
    results_release(&run);
    return done ? EXIT_DONE : report_error(&err);
}

static int report(void *fields, const cli_args *args)
{
    return rewrite(fields, args, read_one);
}

static int merge(void *fields, const cli_args *args)
{
    return rewrite(fields, args, read_merged);
}

static const cli_option options[] = {
    { "per-million", CLI_FLAG, offsetof(settings, per_million),
      .help = "scale each frame to a million vertices, for Google Benchmark's compare.py" },
    { 0 },
};

static const cli_group times_group = { .title = "Times", .options = options };

const cli_verb report_verb = {
    .name = "report",
    .operands = "RUN.json",
    .summary = "make any output from a stored run",
    .min_operands = 1,
    .max_operands = 1,
    .uses = { { &times_group, 0 }, { &output_group, offsetof(settings, output) }, LOAD_USE(settings) },
    .examples = { { "qskinbench report run.json -o run.html", "a page with charts" } },
    .settings_size = sizeof(settings),
    .run = report,
};

const cli_verb merge_verb = {
    .name = "merge",
    .operands = "RUN.json...",
    .summary = "join the shards of a run, or runs with different rows",
    .min_operands = 1,
    .max_operands = CLI_MANY,
    .uses = { { &times_group, 0 }, { &output_group, offsetof(settings, output) }, LOAD_USE(settings) },
    .examples = { { "qskinbench merge shard-*.json -o run.json", "after --shard" } },
    .settings_size = sizeof(settings),
    .run = merge,
};
