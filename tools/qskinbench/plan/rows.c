/* Turns a set into rows. */
#include <string.h>

#include "qskinbench/measure/cpu_row.h"
#include "qskinbench/measure/gpu_row.h"
#include "qskinbench/plan/suite.h"

typedef struct expansion {
    results *plan;
    const row_set *set;
    const user_shaders *shaders;
    char suffix[128];
    bool has_budget;
    qs_error *err;
} expansion;

static bool is_chosen(const expansion *e, dimension d, uint32_t index)
{
    return e->set->chosen[d] == 0 || (e->set->chosen[d] >> index & 1);
}

static bool add_row(results *plan, const char *name, qs_error *err)
{
    if (results_find(plan, name))
        return true;
    if (plan->row_count == MAX_ROWS)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "that is more than %d rows; sweep fewer values", MAX_ROWS);
    results_add(plan, name);
    return true;
}

/* Only these have a budget: textures and shader storage do not draw on a device's uniforms. */
static bool takes_storage(const expansion *e, uint32_t index)
{
    const char *name = qs_gl_storage_at(index);
    return is_chosen(e, STORAGES, index) &&
           (!e->has_budget || strcmp(name, "uniform") == 0 || strcmp(name, "ubo") == 0);
}

static bool add_techniques(const expansion *e, const stage *in, const char *storage)
{
    technique c;
    for (uint32_t i = 0; technique_at(e->shaders, i, &c); i++) {
        char name[MAX_ROW_NAME];
        SET_TEXT(name, "gpu/%s/%s/%s%s", in->name, c.name, storage, e->suffix);
        /* Unless a control is asked for by name, add_controls decides where it goes. */
        bool wanted = is_chosen(e, TECHNIQUES, i) && (e->set->chosen[TECHNIQUES] || !is_control(c.name));
        if (wanted && !add_row(e->plan, name, e->err))
            return false;
    }
    return true;
}

static bool add_combination(const expansion *e)
{
    const row_set *set = e->set;
    for (uint32_t i = 0; set->chosen[CPU_JOBS] && choice_name(CPU_JOBS, i, e->shaders); i++) {
        char name[MAX_ROW_NAME];
        SET_TEXT(name, "cpu/%s%s", choice_name(CPU_JOBS, i, e->shaders), e->suffix);
        if (is_chosen(e, CPU_JOBS, i) && !add_row(e->plan, name, e->err))
            return false;
    }
    for (uint32_t i = 0; !set->chosen[CPU_JOBS] && stages[i].name; i++)
        for (uint32_t j = 0; is_chosen(e, STAGES, i) && qs_gl_storage_at(j); j++)
            if (takes_storage(e, j) && !add_techniques(e, &stages[i], qs_gl_storage_at(j)))
                return false;
    return true;
}

bool add_rows(results *plan, const row_set *set, const user_shaders *shaders, qs_error *err)
{
    expansion e = { plan, set, shaders, .has_budget = set->sweeps[AXIS_BUDGET].count > 0, .err = err };
    size_t combinations = 1;
    for (axis a = 0; a < AXIS_COUNT; a++)
        combinations *= set->sweeps[a].count ? set->sweeps[a].count : 1;
    if (combinations > MAX_ROWS)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "%zu combinations is too many; sweep fewer values", combinations);
    for (size_t i = 0; i < combinations; i++) {
        e.suffix[0] = '\0';
        size_t stride = combinations;
        for (axis a = 0; a < AXIS_COUNT; a++) {
            const sweep *s = &set->sweeps[a];
            size_t used = strlen(e.suffix);
            if (s->count == 0)
                continue;
            stride /= s->count;
            set_text(e.suffix + used, sizeof e.suffix - used, "/%s:%u", axis_names[a],
                     s->values[i / stride % s->count]);
        }
        if (!add_combination(&e))
            return false;
    }
    return true;
}

static bool add_sibling(results *plan, const row *of, const char *sibling, qs_error *err)
{
    char name[MAX_ROW_NAME];
    sibling_name(name, of, sibling);
    return add_row(plan, name, err);
}

/* The baseline is timed twice in one storage of each group: where it already is, or else the UBO, or else the first. */
static bool repeats_baseline(const results *chosen, const row *first)
{
    const row *best = NULL;
    int best_rank = -1;
    FOR_ITEMS (const row, r, chosen->rows, chosen->row_count) {
        int rank = strcmp(r->key.technique, BASELINE_AGAIN) == 0 ? 2 : strcmp(r->key.storage, "ubo") == 0;
        if (strcmp(r->key.group, first->key.group) == 0 && rank > best_rank) {
            best = r;
            best_rank = rank;
        }
    }
    return same_family(best, first);
}

static bool add_cpu_yardsticks(results *plan, const row *first, qs_error *err)
{
    size_t length = strlen(first->key.stage);
    for (const cpu_job *job = cpu_jobs; job->name; job++)
        if (!job->frame && strncmp(job->name, first->key.stage, length) == 0 &&
            !add_sibling(plan, first, job->name + length + 1, err))
            return false;
    return true;
}

static bool add_family(results *plan, const results *chosen, const row *first, qs_error *err)
{
    if (first->key.is_gpu && !add_sibling(plan, first, BASELINE, err))
        return false;
    FOR_ITEMS (const row, r, chosen->rows, chosen->row_count)
        if (same_family(r, first) && !is_control(r->key.technique) && !add_row(plan, r->name, err))
            return false;
    if (!first->key.is_gpu)
        return add_cpu_yardsticks(plan, first, err);
    bool skins = !(stage_find(first->key.stage)->flags & STAGE_SKINS_NOTHING);
    return (!repeats_baseline(chosen, first) || add_sibling(plan, first, BASELINE_AGAIN, err)) &&
           (!skins || add_sibling(plan, first, PASSTHROUGH, err)) && add_sibling(plan, first, YARDSTICK, err);
}

bool add_controls(results *plan, qs_error *err)
{
    results chosen = { .rows = plan->rows, .row_count = plan->row_count };
    plan->rows = NULL;
    plan->row_count = 0;
    bool added = true;
    for (size_t i = 0; added && i < chosen.row_count; i++)
        added = !starts_family(chosen.rows, i) || add_family(plan, &chosen, &chosen.rows[i], err);
    results_release(&chosen);
    return added;
}
