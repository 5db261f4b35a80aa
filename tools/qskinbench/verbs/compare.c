#include <stdlib.h>
#include <string.h>

#include "common/json_input.h"
#include "common/load_limits.h"
#include "qskinbench/cost/gate.h"
#include "qskinbench/results/statistics.h"
#include "qskinbench/verbs/verbs.h"

typedef struct settings {
    double threshold;
    bool absolute;
    output_options output;
    qs_load_opts load;
} settings;

static int compare_run_files(const qs_source sources[2], const settings *s)
{
    results before = { 0 }, after = { 0 };
    comparison c = { &before, &after, .threshold = s->threshold / 100, .absolute = s->absolute };
    qs_error err;
    bool done = results_read(&before, &sources[0], &s->load, &err) &&
                results_read(&after, &sources[1], &s->load, &err) && compare_runs(&c, &err);
    if (done) {
        done = write_outputs(&s->output, (findings){ .comparison = &c }, &err);
        comparison_release(&c);
    }
    results_release(&before);
    results_release(&after);
    if (done && c.is_blind)
        return report_failure(EXIT_INPUT, "the gate is blind: every row is " NOT_LIMITED);
    return !done ? report_error(&err) : c.failures ? EXIT_MISMATCH : EXIT_DONE;
}

static int compare(void *fields, const cli_args *args)
{
    const settings *s = fields;
    qs_source sources[2] = { { .path = args->operands[0] }, { .path = args->operands[1] } };
    qs_error err;
    bool loaded = check_output_names(&s->output, &err);
    for (size_t i = 0; loaded && i < COUNT_OF(sources); i++) {
        sources[i].data = load_text(&sources[i], &s->load, &err);
        loaded = sources[i].data != NULL;
        sources[i].size = loaded ? strlen(sources[i].data) : 0;
    }
    int status = !loaded ? report_error(&err)
                 : is_cost_file(&sources[0], &s->load) || is_cost_file(&sources[1], &s->load)
                     ? compare_cost_files(sources, s->threshold / 100, &s->output, &s->load)
                     : compare_run_files(sources, s);
    free((void *)sources[0].data);
    free((void *)sources[1].data);
    return status;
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
               "machine's drift is taken out first: the change in the yardstick rows, whose code is frozen.\n"
               "Two files from `qskinbench cost` can be compared too. A shader then fails if any of its figures has "
               "risen by more than the threshold.",
    .min_operands = 2,
    .max_operands = 2,
    .uses = { CLI_OWN("Judging", options), { &output_group, offsetof(settings, output) }, LOAD_USE(settings) },
    .examples = { { "qskinbench compare baseline.json new.json -o gate.md -o gate.xml",
                    "gate a job, with a summary and JUnit" } },
    .settings_size = sizeof(settings),
    .run = compare,
};
