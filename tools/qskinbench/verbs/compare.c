#include "common/load_limits.h"
#include "qskinbench/output/formats.h"
#include "qskinbench/verbs/verbs.h"

typedef struct settings {
    double threshold;
    bool absolute;
    output_options output;
    qs_load_opts load;
} settings;

static int compare(void *fields, const cli_args *args)
{
    const settings *s = fields;
    results before = { 0 }, after = { 0 };
    comparison c = { &before, &after, .threshold = s->threshold / 100, .absolute = s->absolute };
    qs_error err;
    bool done = check_output_names(&s->output, &err) &&
                results_read(&before, &(qs_source){ .path = args->operands[0] }, &s->load, &err) &&
                results_read(&after, &(qs_source){ .path = args->operands[1] }, &s->load, &err) &&
                compare_runs(&c, &err);
    if (done) {
        done = write_outputs(&s->output, (findings){ .comparison = &c }, &err);
        comparison_release(&c);
    }
    results_release(&before);
    results_release(&after);
    return !done ? report_error(&err) : c.failures ? EXIT_MISMATCH : EXIT_DONE;
}

static const cli_option options[] = {
    { "threshold", CLI_NUMBER, offsetof(settings, threshold), "PERCENT", "how much slower a row may be", "10", .min = 0,
      .max = 1e6 },
    { "absolute", CLI_FLAG, offsetof(settings, absolute), .help = "take out no drift, for a dedicated runner" },
    { 0 },
};

const cli_verb compare_verb = {
    .name = "compare",
    .operands = "OLD.json NEW.json",
    .summary = "exit 1 if a row is slower or has vanished, or a palette holds fewer joints",
    .details = "A row fails only if it is slower by more than the threshold and the change is significant. The "
               "machine's drift is taken out first: the change in the yardstick rows, whose code is frozen.",
    .min_operands = 2,
    .max_operands = 2,
    .uses = { CLI_OWN("Judging", options), { &output_group, offsetof(settings, output) }, LOAD_USE(settings) },
    .examples = { { "qskinbench compare baseline.json new.json -o gate.md -o gate.xml",
                    "gate a job, with a summary and JUnit" } },
    .settings_size = sizeof(settings),
    .run = compare,
};
