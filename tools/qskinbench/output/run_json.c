/* A run's JSON: what is worked out from the rows, and then the rows themselves. */
#include <stdlib.h>

#include "common/json.h"
#include "qskinbench/output/document.h"
#include "qskinbench/output/formats.h"
#include "qskinbench/results/advice.h"

static void add_advice_object(cJSON *root, const results *run)
{
    const advice a = advise(run);
    cJSON *object = json_object(root, "advice");
    json_text(object, "technique", a.chosen ? a.chosen->key.technique : NULL);
    json_text(object, "storage", a.chosen ? a.chosen->key.storage : NULL);
    json_bool(object, "by_speed", a.by_speed);
    json_text(object, "stage", a.chosen ? a.timed->key.stage : NULL);
    json_number(object, "characters", a.characters);
    json_number(object, "milliseconds", a.milliseconds);
    char *text = advice_as_text(run);
    json_text(object, "text", text);
    free(text);
}

static void add_stage(cJSON *list, const contest *c, const row *first)
{
    static const char *const sides[] = { [BOTTLENECK_CPU] = "cpu", [BOTTLENECK_GPU] = "gpu" };
    cJSON *entry = json_object(list, NULL);
    json_text(entry, "stage", first->key.stage);
    json_text(entry, "group", first->key.group);
    json_bool(entry, "limited_by_skinning", !c->blind);
    json_number(entry, "passthrough_ratio", c->passthrough);
    json_text(entry, "limited_by", sides[c->bottleneck]);
    if (c->speed.pairs) {
        json_text(entry, "matrices", c->matrices->name);
        json_text(entry, "challenger", c->challenger->name);
        json_number(entry, "ratio", c->speed.median);
        json_text(entry, "verdict", verdict_names[c->speed.verdict]);
        json_bool(entry, "storages_disagree", c->wins != NULL);
    }
    json_one_line(entry);
}

void write_run_json(FILE *out, const results *run)
{
    cJSON *root = cJSON_CreateObject();
    add_advice_object(root, run);
    cJSON *stages = json_list(root, "stages"), *warnings = json_list(root, "warnings");
    for (size_t i = 0; i < run->row_count; i++) {
        const contest c = starts_group(run->rows, i) ? contest_of(run, &run->rows[i]) : (contest){ 0 };
        if (c.passthrough > 0)
            add_stage(stages, &c, &run->rows[i]);
    }
    document d = { 0 };
    add_warnings(&d, run);
    FOR_ITEMS (const block, warning, d.blocks, d.block_count)
        json_text(warnings, NULL, warning->text);
    document_release(&d);
    results_add_json(root, run);
    must_write_json(out, root);
}
