#include <stdlib.h>

#include "qskinbench/cost/costs.h"
#include "qskinbench/measure/job.h"
#include "qskinbench/verbs/verbs.h"

static const cli_verb *const verbs[] = { &run_verb,   &cost_verb,   &compare_verb, &devices_verb, &list_verb,
                                         &merge_verb, &report_verb, &shaders_verb, NULL };

static const cli_tool tool = {
    "qskinbench",
    "benchmark quaternion skinning against matrices, on a headless GPU and on the CPU",
    "Rows are named gpu/STAGE/TECHNIQUE/STORAGE and cpu/JOB/VARIANT. Each is checked against a reference before it "
    "is timed, and is timed in interleaved rounds across nine or more fresh processes.",
    verbs,
};

int main(int argc, char **argv)
{
    serve_costs_if_asked();
    const char *descriptor = getenv(WORKER_VARIABLE);
    job *shared = descriptor ? job_map((int)strtol(descriptor, NULL, 10)) : NULL;
    if (!shared)
        return cli_main(&tool, argc, argv);
    report_set_tool(tool.name);
    return work(shared, NULL);
}
