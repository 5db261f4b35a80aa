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

static bool add_row(const expansion *e, const char *name)
{
    if (results_find(e->plan, name))
        return true;
    if (e->plan->row_count == MAX_ROWS)
        return tool_fail(e->err, QS_ERR_ARGUMENT, NULL, "that is more than %d rows; sweep fewer values", MAX_ROWS);
    results_add(e->plan, name);
    return true;
}

/* Only these have a budget: textures and shader storage do not draw on a device's uniforms. */
static bool takes_storage(const expansion *e, uint32_t index)
{
    const char *name = qs_gl_storage_at(index);
    return is_chosen(e, STORAGES, index) &&
           (!e->has_budget || strcmp(name, "uniform") == 0 || strcmp(name, "ubo") == 0);
}

/* The controls go with one storage of each stage; but a yardstick goes with each, so that every shard has one. */
static const char *control_storage(const expansion *e)
{
    const char *found = NULL;
    for (uint32_t i = 0; qs_gl_storage_at(i); i++)
        if (takes_storage(e, i) && (!found || strcmp(qs_gl_storage_at(i), "ubo") == 0))
            found = qs_gl_storage_at(i);
    return found;
}

static bool add_family(const expansion *e, const stage *in, const char *storage)
{
    technique c;
    for (uint32_t i = 0; technique_at(e->shaders, i, &c); i++) {
        bool wanted = is_chosen(e, TECHNIQUES, i) || strcmp(c.name, BASELINE) == 0;
        if (is_yardstick(c.name))
            wanted = true;
        else if (is_control(c.name))
            wanted = storage == control_storage(e) &&
                     !(strcmp(c.name, PASSTHROUGH) == 0 && (in->flags & STAGE_SKINS_NOTHING));
        char name[192];
        SET_TEXT(name, "gpu/%s/%s/%s%s", in->name, c.name, storage, e->suffix);
        if (wanted && !add_row(e, name))
            return false;
    }
    return true;
}

/* A job's yardsticks come with any of its variants. */
static bool takes_cpu_row(const expansion *e, uint32_t index)
{
    const char *name = cpu_jobs[index].name;
    for (uint32_t i = 0; !cpu_jobs[index].frame && cpu_jobs[i].name; i++)
        if (is_chosen(e, CPU_JOBS, i) && strncmp(cpu_jobs[i].name, name, strcspn(name, "/") + 1) == 0)
            return true;
    return is_chosen(e, CPU_JOBS, index);
}

static bool add_combination(const expansion *e)
{
    const row_set *set = e->set;
    for (uint32_t i = 0; set->chosen[CPU_JOBS] && choice_name(CPU_JOBS, i, e->shaders); i++) {
        char name[192];
        SET_TEXT(name, "cpu/%s%s", choice_name(CPU_JOBS, i, e->shaders), e->suffix);
        if (takes_cpu_row(e, i) && !add_row(e, name))
            return false;
    }
    for (uint32_t i = 0; !set->chosen[CPU_JOBS] && stages[i].name; i++)
        for (uint32_t j = 0; is_chosen(e, STAGES, i) && qs_gl_storage_at(j); j++)
            if (takes_storage(e, j) && !add_family(e, &stages[i], qs_gl_storage_at(j)))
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
