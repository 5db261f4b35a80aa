#include "common/escape.h"
#include "common/json.h"
#include "common/load_limits.h"
#include "qskinbench/measure/cpu_row.h"
#include "qskinbench/measure/gpu_row.h"
#include "qskinbench/output/document.h"
#include "qskinbench/plan/plan.h"
#include "qskinbench/verbs/verbs.h"

typedef struct settings {
    plan_options plan;
    bool json;
    qs_load_opts load;
} settings;

static void add_entry(document *d, const char *name, const char *summary)
{
    document_cell(d, "%s", name);
    document_cell(d, "%.76s", summary);
}

static void print_catalog(const user_shaders *shaders, const qs_load_opts *limits)
{
    document d = { 0 };
    technique c;
    document_table(&d, "ll", "Techniques");
    for (uint32_t i = 0; technique_at(shaders, i, &c); i++)
        add_entry(&d, c.name, c.summary);
    document_add(&d, BLOCK_HEADING, "Storages:");
    for (uint32_t i = 0; qs_gl_storage_at(i); i++)
        document_append(&d, "%s %s", i ? "," : "", qs_gl_storage_at(i));
    document_add(&d, BLOCK_HEADING, "%s", "");
    document_table(&d, "ll", "Stages");
    for (const stage *s = stages; s->name; s++)
        add_entry(&d, s->name, s->summary);
    document_add(&d, BLOCK_HEADING, "%s", "");
    document_table(&d, "ll", "CPU jobs");
    for (const cpu_job *job = cpu_jobs; job->name; job++)
        add_entry(&d, job->name, job->summary);
    document_add(&d, BLOCK_HEADING, "%s", "");
    document_table(&d, "ll", "Suites");
    char name[64];
    suite s;
    qs_error err;
    for (uint32_t i = 0; builtin_suite_name(i, name) && suite_open(&s, name, limits, shaders, &err); i++) {
        add_entry(&d, name, s.description);
        suite_release(&s);
    }
    document_add(&d, BLOCK_HEADING, "Rows of the default suite");
    write_terminal(stdout, &d);
    document_release(&d);
}

static bool print_json(const plan *p, qs_error *err)
{
    static const char *const keys[DIMENSION_COUNT] = { "stages", "techniques", "storages", "cpu" };
    cJSON *root = cJSON_CreateObject();
    for (dimension d = 0; d < DIMENSION_COUNT; d++) {
        cJSON *names = json_list(root, keys[d]);
        for (uint32_t i = 0; choice_name(d, i, p->shaders); i++)
            json_text(names, NULL, choice_name(d, i, p->shaders));
    }
    cJSON *rows = json_list(root, "rows");
    FOR_ITEMS (const row, r, p->run.rows, p->run.row_count)
        json_text(rows, NULL, r->name);
    return json_write(stdout, root, err);
}

static int list(void *fields, const cli_args *args)
{
    const settings *s = fields;
    plan p;
    qs_error err;
    bool planned = plan_make(&p, &s->plan, &s->load, &err) && (!s->json || print_json(&p, &err));
    if (planned && args->given.count == 0)
        print_catalog(p.shaders, &s->load);
    for (size_t i = 0; planned && !s->json && i < p.run.row_count; i++) {
        escape_terminal(stdout, p.run.rows[i].name);
        putchar('\n');
    }
    plan_release(&p);
    return planned ? EXIT_DONE : report_error(&err);
}

static const cli_option options[] = { { "json", CLI_FLAG, offsetof(settings, json), .help = "print JSON" }, { 0 } };

const cli_verb list_verb = {
    .name = "list",
    .summary = "show what can be measured, or the rows that some options choose",
    .uses = { { &plan_group, offsetof(settings, plan) }, CLI_OWN("Output", options), LOAD_USE(settings) },
    .examples = { { "qskinbench list --suite full --shard 2/4", "the rows of one shard" } },
    .settings_size = sizeof(settings),
    .run = list,
};
