#include "qskinbench/plan/plan.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "qskinbench/measure/gpu_row.h"

static bool parse_shard(const char *text, void *field, qs_error *err)
{
    shard *s = field;
    char number[8], count[8];
    int used = 0;
    if (sscanf(text, "%6[0-9]/%6[0-9]%n", number, count, &used) == 2 && !text[used]) {
        *s = (shard){ (uint32_t)strtoul(number, NULL, 10), (uint32_t)strtoul(count, NULL, 10) };
        if (s->number >= 1 && s->number <= s->count)
            return true;
    }
    return tool_fail(err, QS_ERR_ARGUMENT, NULL, "expected I/N, with I from 1 to N, such as 2/4");
}

#define AT(member) offsetof(plan_options, member)
static const cli_option options[] = {
    { "quick", CLI_FLAG, AT(quick), .help = "the quick suite, with shorter rounds" },
    { "suite", CLI_TEXT, AT(suite), "NAME|FILE", .help = "a built-in suite, which `list` shows, or a suite file" },
    { "filter", CLI_TEXT, AT(filter), "REGEX", .help = "only the rows whose names match, with their controls" },
    { "stage", CLI_TEXT, AT(chosen[STAGES]), "A,B", "these stages in place of the suite's", .repeats = true },
    { "technique", CLI_TEXT, AT(chosen[TECHNIQUES]), "A,B", "these techniques, with the baseline and the controls",
      .repeats = true },
    { "storage", CLI_TEXT, AT(chosen[STORAGES]), "A,B", "these storages in place of the suite's", .repeats = true },
    { "shader", CLI_TEXT, AT(shaders), "NAME=FILE", "add your own skinning function as a technique", .repeats = true },
    { "sweep", CLI_TEXT, AT(sweeps), "AXIS=N,M", "repeat the rows for these joints, weights, vertices or instances",
      .repeats = true },
    { "uniform-budget", CLI_TEXT, AT(budgets), "VEC4S", "split the model into draws whose palettes fit this many vec4",
      .repeats = true },
    { "like", CLI_INPUT, AT(like), "RUN.json",
      .help = "repeat a stored run's model, shaders, sizes and settings, and its rows unless others are chosen" },
    { "shard", CLI_CUSTOM, AT(shard), "I/N", "only share I of N, for `merge` to join", .parse = parse_shard },
    { 0 },
};

const cli_group plan_group = { .title = "Choosing rows", .options = options };

static bool choose_each(uint64_t *chosen, dimension d, const char *list, const user_shaders *shaders, qs_error *err)
{
    char *copy = must_format("%s", list), *rest = copy;
    bool known = true;
    while (known && rest)
        known = choose(chosen, d, strsep(&rest, ","), shaders, err);
    free(copy);
    return known;
}

/* Reads "joints=32,64", or with another separator "joints:32". */
static bool read_sweep(row_set *set, const char *text, const char *separator, qs_error *err)
{
    char *copy = must_format("%s", text), *rest = copy;
    axis a;
    bool read = find_axis(&a, strsep(&rest, separator), err) &&
                (rest || tool_fail(err, QS_ERR_ARGUMENT, NULL, "a sweep needs values, as in %s=2,4", text));
    while (read && rest) {
        double value;
        read = sweep_add(&set->sweeps[a], a, cli_read_number(strsep(&rest, ","), &value) ? value : 0, err);
    }
    free(copy);
    return read;
}

static bool read_overrides(row_set *set, const plan_options *o, const user_shaders *shaders, qs_error *err)
{
    bool read = true;
    for (dimension d = 0; d < CPU_JOBS; d++)
        for (size_t i = 0; read && i < o->chosen[d].count; i++)
            read = choose_each(&set->chosen[d], d, o->chosen[d].items[i], shaders, err);
    for (size_t i = 0; read && i < o->sweeps.count; i++)
        read = read_sweep(set, o->sweeps.items[i], "=", err);
    for (size_t i = 0; read && i < o->budgets.count; i++) {
        char *text = must_format("budget=%s", o->budgets.items[i]);
        read = read_sweep(set, text, "=", err);
        free(text);
    }
    return read;
}

/* Returns false for a set of CPU jobs that the options, being about the GPU, leave out. */
static bool override(row_set *set, const row_set *with, const user_shaders *shaders)
{
    bool about_gpu = false;
    for (uint32_t i = 0; i < shaders->count && set->chosen[TECHNIQUES]; i++)
        choose(&set->chosen[TECHNIQUES], TECHNIQUES, shaders->items[i].name, shaders, NULL);
    for (dimension d = 0; d < CPU_JOBS; d++) {
        set->chosen[d] = with->chosen[d] ? with->chosen[d] : set->chosen[d];
        about_gpu |= with->chosen[d] != 0;
    }
    for (axis a = 0; a < AXIS_COUNT; a++) {
        set->sweeps[a] = with->sweeps[a].count ? with->sweeps[a] : set->sweeps[a];
        about_gpu |= with->sweeps[a].count && a != AXIS_INSTANCES;
    }
    return !(set->chosen[CPU_JOBS] && about_gpu);
}

static bool add_suite(plan *p, const char *name, const plan_options *o, qs_error *err)
{
    row_set with = { 0 };
    suite s;
    if (!read_overrides(&with, o, p->shaders, err) || !suite_open(&s, name, p->limits, p->shaders, err))
        return false;
    SET_TEXT(p->run.context.suite, "%s", name);
    bool added = true;
    for (size_t i = 0; added && i < s.set_count; i++)
        added = !override(&s.sets[i], &with, p->shaders) || add_rows(&p->run, &s.sets[i], p->shaders, err);
    suite_release(&s);
    return added && add_controls(&p->run, err) &&
           (p->run.row_count > 0 ||
            tool_fail(err, QS_ERR_ARGUMENT, NULL,
                      "these options leave no rows: a budget needs the storage uniform or ubo, and CPU jobs "
                      "can sweep only instances"));
}

static bool can_repeat(const row *r, const user_shaders *shaders, qs_error *err)
{
    const row_key *key = &r->key;
    row_set set = { 0 };
    char *suffix = must_format("%s", key->suffix + (*key->suffix == '/')), *rest = *suffix ? suffix : NULL;
    bool known = true;
    while (known && rest)
        known = read_sweep(&set, strsep(&rest, "/"), ":", err);
    free(suffix);
    char job[80];
    SET_TEXT(job, "%s/%s", key->stage, key->technique);
    return known && (key->is_gpu ? choose(set.chosen, STAGES, key->stage, shaders, err) &&
                                       choose(set.chosen, TECHNIQUES, key->technique, shaders, err) &&
                                       choose(set.chosen, STORAGES, key->storage, shaders, err)
                                 : choose(set.chosen, CPU_JOBS, job, shaders, err));
}

static bool add_stored_rows(plan *p, const results *stored, const char *path, qs_error *err)
{
    SET_TEXT(p->run.context.suite, "%s", stored->context.suite);
    FOR_ITEMS (const row, from, stored->rows, stored->row_count) {
        qs_error why;
        if (!can_repeat(from, p->shaders, &why))
            return tool_fail(err, QS_ERR_INPUT, path,
                             "cannot repeat %s: %s. A shader of your own needs its --shader again", from->name,
                             why.message);
        results_add(&p->run, from->name);
    }
    return stored->row_count > 0 || tool_fail(err, QS_ERR_INPUT, path, "this run has no rows to repeat");
}

/* A row that the stored run did not time takes the size of its group there. A stage that cannot draw copies is fitted
 * anew if the stored run has any. */
static bool take_stored_sizes(results *run, const results *stored, const char *path, qs_error *err)
{
    FOR_ITEMS (row, r, run->rows, run->row_count) {
        const row *from = results_find(stored, r->name);
        FOR_ITEMS (const row, other, stored->rows, stored->row_count)
            if (!(from && from->instances) && strcmp(other->key.group, r->key.group) == 0)
                from = other;
        bool shared_palettes =
            from && from->copies > 1 && r->key.is_gpu && (stage_find(r->key.stage)->flags & STAGE_SHADES);
        if (!from || !from->instances || shared_palettes)
            continue;
        qs_error why;
        if (from->repeats > MAX_REPEATS || from->copies > MAX_DRAW_INSTANCES)
            return tool_fail(err, QS_ERR_INPUT, path, "cannot repeat %s: it has too many repeats or copies",
                             from->name);
        if (!sweep_add(&(sweep){ 0 }, AXIS_INSTANCES, from->instances, &why) ||
            !sweep_add(&(sweep){ 0 }, AXIS_INSTANCES, from->copies, &why))
            return tool_fail(err, QS_ERR_INPUT, path, "cannot repeat %s with %u instances and %u copies: %s",
                             from->name, from->instances, from->copies, why.message);
        r->instances = from->instances;
        r->copies = from->copies;
        r->repeats = from->repeats;
    }
    return true;
}

static void keep_rows(results *run, const bool *keep)
{
    size_t kept = 0;
    for (size_t i = 0; i < run->row_count; i++)
        if (keep[i])
            run->rows[kept++] = run->rows[i];
    run->row_count = kept;
}

static bool apply_filter(results *run, const char *filter, qs_error *err)
{
    regex_t pattern;
    int problem = regcomp(&pattern, filter, REG_EXTENDED | REG_NOSUB);
    if (problem) {
        char why[128];
        regerror(problem, &pattern, why, sizeof why);
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--filter %.200s: %s", filter, why);
    }
    bool *keep = must_allocate(run->row_count, sizeof *keep);
    for (size_t i = 0; i < run->row_count; i++)
        keep[i] = regexec(&pattern, run->rows[i].name, 0, NULL, 0) == 0;
    keep_rows(run, keep);
    free(keep);
    regfree(&pattern);
    return true;
}

static bool explain_no_match(const char *filter, const user_shaders *shaders, qs_error *err)
{
    char lists[DIMENSION_COUNT][400] = { "" };
    for (dimension d = 0; d < DIMENSION_COUNT; d++)
        for (uint32_t i = 0; choice_name(d, i, shaders); i++) {
            size_t used = strlen(lists[d]);
            set_text(lists[d] + used, sizeof lists[d] - used, "%s%s", i ? "," : "", choice_name(d, i, shaders));
        }
    return tool_fail(err, QS_ERR_ARGUMENT, NULL,
                     "--filter %.100s matches no row that `qskinbench list` shows for these options. Names are "
                     "gpu/{%s}/{%s}/{%s} and cpu/{%s}",
                     filter, lists[STAGES], lists[TECHNIQUES], lists[STORAGES], lists[CPU_JOBS]);
}

/* Deals out whole families. */
static void apply_shard(results *run, shard s)
{
    uint32_t *family = must_allocate(run->row_count, sizeof *family), families = 0;
    bool *keep = must_allocate(run->row_count, sizeof *keep);
    for (size_t i = 0; i < run->row_count; i++) {
        size_t first = 0;
        while (!same_family(&run->rows[first], &run->rows[i]))
            first++;
        family[i] = first == i ? families++ : family[first];
        keep[i] = family[i] % s.count == s.number - 1;
        run->rows[i].shard = s.number;
    }
    keep_rows(run, keep);
    run->context.shard = s.number;
    run->context.shard_count = s.count;
    free(family);
    free(keep);
}

static bool choose_rows(plan *p, const plan_options *o, const results *stored, qs_error *err)
{
    bool from_stored = o->like && !o->suite && !o->sweeps.count && !o->budgets.count && !o->chosen[STAGES].count &&
                       !o->chosen[TECHNIQUES].count && !o->chosen[STORAGES].count;
    const char *name = o->suite ? o->suite : o->quick ? "quick" : "default";
    if (!(from_stored ? add_stored_rows(p, stored, o->like, err) : add_suite(p, name, o, err)))
        return false;
    if (!o->filter)
        return true;
    if (!apply_filter(&p->run, o->filter, err))
        return false;
    /* A row outside the usual suite can be had by its name. */
    if (p->run.row_count == 0 && !o->suite && !from_stored &&
        !(add_suite(p, "full", o, err) && apply_filter(&p->run, o->filter, err)))
        return false;
    return p->run.row_count > 0 || explain_no_match(o->filter, p->shaders, err);
}

static void warn_of_unused_shaders(const plan *p, size_t given)
{
    FOR_ITEMS (const struct user_shader, own, p->shaders->items, given) {
        bool used = false;
        for (size_t i = 0; i < p->run.row_count; i++)
            used |= p->run.rows[i].key.is_gpu && strcmp(p->run.rows[i].key.technique, own->name) == 0;
        if (!used)
            report_warning("--shader %s is in none of the chosen rows, so it is not measured", own->name);
    }
}

static bool add_shader(plan *p, const char *argument, qs_error *err)
{
    arguments_add(&p->run.shaders, argument);
    return user_shaders_add(p->shaders, argument, err);
}

/* A stored shader is read anew, and never from the stored run's folder, where a gate would find the old code. One that
 * is not here is left out, so that only the rows that need it are refused. */
static bool add_stored_shaders(plan *p, qs_error *err)
{
    for (size_t i = 0; i < p->like.shaders.count; i++) {
        const char *argument = p->like.shaders.items[i], *equals = strchr(argument, '=');
        char name[MAX_SHADER_NAME + 1];
        SET_TEXT(name, "%.*s", (int)strcspn(argument, "="), argument);
        if (equals && access(equals + 1, F_OK) == 0 && !technique_find(p->shaders, name, &(technique){ 0 }) &&
            !add_shader(p, argument, err))
            return false;
    }
    return true;
}

bool plan_make(plan *p, const plan_options *o, const qs_load_opts *limits, qs_error *err)
{
    *p = (plan){ .shaders = must_allocate(1, sizeof *p->shaders), .limits = limits };
    for (size_t i = 0; i < o->shaders.count; i++)
        if (!add_shader(p, o->shaders.items[i], err))
            return false;
    if ((o->like && !results_read(&p->like, &(qs_source){ .path = o->like }, limits, err)) ||
        !add_stored_shaders(p, err) || !choose_rows(p, o, &p->like, err) || !add_controls(&p->run, err) ||
        !take_stored_sizes(&p->run, &p->like, o->like, err))
        return false;
    FOR_ITEMS (row, r, p->run.rows, p->run.row_count)
        if (r->key.is_gpu)
            r->version = stage_find(r->key.stage)->version;
    warn_of_unused_shaders(p, o->shaders.count);
    if (o->shard.count > 0)
        apply_shard(&p->run, o->shard);
    return true;
}

void plan_release(plan *p)
{
    results_release(&p->run);
    results_release(&p->like);
    free(p->shaders);
}
