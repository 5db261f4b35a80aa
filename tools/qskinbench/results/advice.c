#include "qskinbench/results/advice.h"

#include <math.h>
#include <string.h>

#include "qskinbench/cost/costs.h"

enum { USUAL_CROWD = 100 };
/* How many more instructions than the fewest a smaller palette is worth, where nothing but a compiler can tell. */
static const double instructions_allowed = 1.15;
/* On a software renderer, a smaller lead than this is left to the compiler's figures. */
static const double software_lead = 1.1;
/* Rows of different shards shared no process, so only a lead of this size tells them apart. */
static const double unpaired_lead = 1.5;

/* What a game draws comes first. Each list ends with NULL. */
static const char *const usual_stages[] = { "frame", "passes", "preskin", "vertex", "compute", "feedback", NULL };
static const char *const compute_stages[] = { "compute", "preskin", "frame", "passes", "vertex", "feedback", NULL };
/* The first two hold a whole crowd, and avoid the slow constant reads of NVIDIA's GPUs. */
static const char *const usual_storages[] = { "ssbo", "texture", "ubo", "uniform", NULL };
/* Among palettes of one size, by their count of operations. */
static const char *const usual_techniques[] = { "quat-fold", "quat-expand", "quat", NULL };

static int place_in(const char *const *list, const char *name)
{
    int place = 0;
    while (list[place] && strcmp(list[place], name) != 0)
        place++;
    return place;
}

bool is_compute_gpu(const run_context *context)
{
    static const char *const names[] = { " H100", " H200", " H800", " GH200" };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strstr(context->renderer, names[i]))
            return true;
    return false;
}

uint32_t crowd_of(const row *r)
{
    return r->instances > USUAL_CROWD ? r->instances : USUAL_CROWD;
}

double crowd_milliseconds(const results *run, const row *r)
{
    return 1e3 * crowd_of(r) * run->context.vertices / shown_rate(run, r) / (r->repeats ? r->repeats : 1);
}

uint32_t joint_bytes_of(const results *run, const row *r)
{
    const qs_technique *known = qs_find_technique(r->key.technique);
    const capacity *probed = results_find_capacity(run, r->key.technique, r->key.storage);
    return known ? known->joint_bytes : probed ? probed->bytes_per_joint : 0;
}

static bool is_candidate(const results *run, const advice *a, const row *r, const row *first)
{
    return competes_with(r, first) && skins_as_matrices(r->key.technique) &&
           (!a->stretched || joint_bytes_of(run, r) >= sizeof(float[3][4]));
}

/* Sweeps change the model, so they give no advice about it. */
static const row *first_candidate(const results *run, const advice *a, const char *stage)
{
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        if (!*r->key.suffix && strcmp(r->key.stage, stage) == 0 && is_candidate(run, a, r, r))
            return r;
    return NULL;
}

/* NAN where the run has no such figure. A run compiles for one chip and storage. */
static double instructions_of(const results *run, const char *name)
{
    FOR_ITEMS (const cost, one, run->costs ? run->costs->rows : NULL, run->costs->row_count)
        if (strcmp(one->technique, name) == 0)
            return one->figures[INSTRUCTIONS];
    return NAN;
}

static bool is_clearly_slower(const results *run, const row *r, const row *against)
{
    ratio speed = speed_against(run, r, against);
    return speed.pairs ? speed.verdict == VERDICT_SLOWER
                       : unpaired_lead * shown_rate(run, r) < shown_rate(run, against);
}

/* Whether a row of the first stage is clearly slower than the best that could be advised. A stage that is not limited
 * by skinning still shows this of a row that falls well short of the leader's passthrough, as in a slow storage. */
static bool is_outrun(const results *run, const advice *a, const row *r)
{
    const row *leader = contest_leader(run, &a->first);
    leader = is_candidate(run, a, leader, r) ? leader : a->first.matrices;
    if (!leader || run->context.software_renderer || !is_clearly_slower(run, r, leader))
        return false;
    double ceiling = passthrough_speed(run, leader) * shown_rate(run, leader);
    return !a->first.blind || ceiling >= LEAST_PASSTHROUGH_SPEED * shown_rate(run, r);
}

/* The timed row with the technique and storage of `like` in another stage, or NULL. */
static const row *in_stage(const results *run, const row *like, const char *stage)
{
    char name[MAX_ROW_NAME];
    SET_TEXT(name, "gpu/%s/%s/%s", stage, like->key.technique, like->key.storage);
    const row *found = results_find(run, name);
    return found && is_timed(found) ? found : NULL;
}

/* The smaller palette is better; then the fewer instructions; then the usual order. */
static bool is_better_by_size(const results *run, const row *r, const row *best)
{
    uint32_t bytes = joint_bytes_of(run, r), best_bytes = joint_bytes_of(run, best);
    if (bytes != best_bytes)
        return bytes > 0 && (best_bytes == 0 || bytes < best_bytes);
    double more = instructions_of(run, r->key.technique) - instructions_of(run, best->key.technique);
    if (more < 0 || more > 0)
        return more < 0;
    return place_in(usual_techniques, r->key.technique) < place_in(usual_techniques, best->key.technique);
}

static const row *choose_by_size(const results *run, advice *a, const row *first)
{
    const row *best = NULL, *smallest = NULL;
    double fewest = INFINITY;
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        if (is_candidate(run, a, r, first))
            fewest = fmin(fewest, instructions_of(run, r->key.technique));
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        if (!is_candidate(run, a, r, first) || is_outrun(run, a, r))
            continue;
        if (!smallest || is_better_by_size(run, r, smallest))
            smallest = r;
        if (!(instructions_of(run, r->key.technique) > instructions_allowed * fewest) &&
            (!best || is_better_by_size(run, r, best)))
            best = r;
    }
    a->by_cost = best && best != smallest;
    return best ? best : smallest;
}

/* The usual storage, unless a GPU is clearly faster with another. A software renderer's preference means nothing. */
static const row *choose_storage(const results *run, const row *chosen)
{
    const row *usual = chosen, *quickest = chosen;
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        if (!competes_with(r, chosen) || strcmp(r->key.technique, chosen->key.technique) != 0)
            continue;
        if (place_in(usual_storages, r->key.storage) < place_in(usual_storages, usual->key.storage))
            usual = r;
        if (shown_rate(run, r) > shown_rate(run, quickest))
            quickest = r;
    }
    return !run->context.software_renderer && is_clearly_slower(run, usual, quickest) ? quickest : usual;
}

static const row *winner_of(const results *run, const advice *a, const contest *c)
{
    const row *winner = c->speed.verdict == VERDICT_FASTER   ? c->challenger
                        : c->speed.verdict == VERDICT_SLOWER ? c->matrices
                                                             : NULL;
    if (run->context.software_renderer && fabs(log(c->speed.median)) < log(software_lead))
        return NULL;
    /* A lead over a technique that could not be advised anyway decides nothing. */
    return winner && is_candidate(run, a, c->challenger, winner) ? winner : NULL;
}

/* A tie is an answer, but a stage that gives none passes the question on to the next. On a software renderer it does
 * not, since a shader's lead on a CPU says less about a GPU than a compiler's figures do. A later stage
 * cannot choose what the first has shown to be slow. */
static const row *choose_by_speed(const results *run, advice *a, const char *const *stages, const char *first_stage)
{
    for (; *stages; stages++) {
        const row *first = first_candidate(run, a, *stages);
        if (!first)
            continue;
        a->deciding = contest_of(run, first);
        const row *winner = winner_of(run, a, &a->deciding);
        const row *at_first = winner ? in_stage(run, winner, first_stage) : NULL;
        if (at_first && is_outrun(run, a, at_first))
            continue;
        if (winner || a->deciding.speed.verdict == VERDICT_TIE || run->context.software_renderer)
            return winner;
    }
    return NULL;
}

advice advise(const results *run)
{
    const char *const *stages = is_compute_gpu(&run->context) ? compute_stages : usual_stages;
    advice a = { .stretched = run->context.stretch > VISIBLE_ERROR };
    const row *first = NULL;
    for (size_t i = 0; stages[i] && !first; i++)
        first = first_candidate(run, &a, stages[i]);
    if (!first)
        return a;
    a.first = contest_of(run, first);
    a.chosen = choose_by_speed(run, &a, stages, first->key.stage);
    a.by_speed = a.chosen != NULL;
    if (!a.by_speed)
        a.chosen = choose_storage(run, choose_by_size(run, &a, first));
    for (size_t i = 0; !a.timed; i++)
        a.timed = stages[i + 1] ? in_stage(run, a.chosen, stages[i]) : a.chosen;
    a.characters = crowd_of(a.timed);
    a.milliseconds = crowd_milliseconds(run, a.timed);
    return a;
}
