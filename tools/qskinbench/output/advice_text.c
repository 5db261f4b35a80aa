/* The sentences that open every report, for a reader who has not read the manual. */
#include <stdlib.h>
#include <string.h>

#include "qskinbench/cost/costs.h"
#include "qskinbench/device/program.h"
#include "qskinbench/output/document.h"
#include "qskinbench/results/advice.h"

typedef struct phrase {
    const char *name, *words;
} phrase;

/* The last entry's words stand for any other name. */
static const char *words_for(const phrase *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    return list->words;
}

static const phrase techniques[] = { { "mat4", "4x4 matrices" },
                                     { "mat3x4", "3x4 matrices" },
                                     { "quat", "quaternions" },
                                     { "quat-expand", "quaternions, turned into a matrix in the shader" },
                                     { "quat-fold", "quaternions with the scale folded in" },
                                     { NULL, "your own shader" } };

static const phrase storages[] = { { "uniform", "plain uniforms" },
                                   { "ubo", "a uniform buffer" },
                                   { "texture", "a texture" },
                                   { "ssbo", "a shader storage buffer" },
                                   { NULL, "this storage" } };

static const phrase stage_phrases[] = { { "frame", "a whole frame" },
                                        { "passes", "a frame with shadows and motion" },
                                        { "preskin", "a frame that skins once in a compute shader" },
                                        { "vertex", "the vertex shader alone" },
                                        { "compute", "the compute shader alone" },
                                        { "feedback", "transform feedback alone" },
                                        { "upload", "sending the palettes" },
                                        { NULL, "this stage" } };

const char *stage_words(const char *stage)
{
    return words_for(stage_phrases, stage);
}

int digits_of(double milliseconds)
{
    return milliseconds < 0.1 ? 3 : milliseconds < 1 ? 2 : milliseconds < 20 ? 1 : 0;
}

static void add_time(document *d, const results *run, const advice *a)
{
    const row *r = a->timed;
    document_add(d, BLOCK_ADVICE, "For a crowd of %u of this character, %s takes about %.*f ms on this device",
                 a->characters, stage_words(r->key.stage), digits_of(a->milliseconds), a->milliseconds);
    if (r->instances > 0 && r->instances != a->characters)
        document_append(d, ", scaled up from the %u that %s timed", r->instances, r->instances == 1 ? "was" : "were");
    document_append(d, ".");
    bottleneck limit = bottleneck_of(run, r);
    if (limit == BOTTLENECK_UNKNOWN || r->repeats)
        return;
    double scale = a->milliseconds / median_frame_time(r), cpu = scale * median_submit_time(r);
    double gpu = median_gpu_time(r) > 0 ? scale * median_gpu_time(r) : a->milliseconds - cpu;
    document_append(
        d,
        " The CPU works for %.*f ms of that, encoding palettes and issuing draws, and the GPU for %.*f ms, so "
        "the %s is the limit.",
        digits_of(cpu), cpu, digits_of(gpu), gpu, limit == BOTTLENECK_CPU ? "CPU" : "GPU");
}

/* Continues a sentence with the reason why a contest has no winner. */
static void add_doubt(document *d, const results *run, const contest *c)
{
    const char *stage = stage_words(contest_leader(run, c)->key.stage);
    if (c->blind)
        document_append(d, "%s is " NOT_LIMITED " here, since a shader that skins nothing is about as fast", stage);
    else if (!c->speed.pairs || !skins_as_matrices(c->challenger->key.technique))
        document_append(d, "the run does not set matrices against a rival that gives the same result");
    else if (c->speed.verdict == VERDICT_TIE)
        document_append(d, "in %s, %s and %s tie within %g%%", stage, c->challenger->key.technique,
                        c->matrices->key.technique, 100 * TIE_MARGIN);
    else if (c->speed.verdict != VERDICT_INCONCLUSIVE)
        document_append(d, "in %s, %s has %.2f times the speed of %s, too small a difference on a software renderer",
                        stage, c->challenger->key.technique, c->speed.median, c->matrices->key.technique);
    else
        document_append(d, "in %s, %s has between %.2f and %.2f times the speed of %s, which the noise leaves open",
                        stage, c->challenger->key.technique, c->speed.low, c->speed.high, c->matrices->key.technique);
}

static void add_speed_grounds(document *d, const results *run, const advice *a)
{
    const row *rival = a->chosen == a->deciding.matrices ? a->deciding.challenger : a->deciding.matrices;
    ratio lead = speed_against(run, a->chosen, rival);
    document_add(
        d, BLOCK_ADVICE,
        "Speed decided this. In %s it has %.2f times the speed of its best rival, %s in %s (%.2f to %.2f, with "
        "95%% confidence).",
        stage_words(a->chosen->key.stage), lead.median, rival->key.technique, words_for(storages, rival->key.storage),
        lead.low, lead.high);
    if (a->deciding.passthrough == 0)
        document_append(d, " The run has no passthrough there, so it cannot show that skinning is the limit.");
    if (a->deciding.matrices == a->first.matrices)
        return;
    document_append(d, " A game may gain less, because ");
    add_doubt(d, run, &a->first);
    document_append(d, ".");
}

static void add_size_grounds(document *d, const results *run, const advice *a)
{
    if (a->stretched) {
        document_add(
            d, BLOCK_ADVICE,
            "Stretch decided this, and not speed. Quaternions cannot hold this model: it scales joints "
            "unequally, and with one scale for each joint a vertex would be off by up to %.3g%% of the model's size.",
            100 * run->context.stretch);
        return;
    }
    document_add(d, BLOCK_ADVICE, "Speed did not decide this: ");
    add_doubt(d, run, a->first.blind || a->deciding.speed.verdict != VERDICT_TIE ? &a->first : &a->deciding);
    if (a->by_cost)
        document_append(
            d, ". So the advice rests on a GPU compiler's figures, by which the smaller palettes that were timed "
               "need too many instructions.");
    else
        document_append(d, ". So the advice rests on size: it is the smallest palette that is not clearly slower.");
    uint32_t bytes = joint_bytes_of(run, a->chosen);
    if (bytes > 0 && bytes < sizeof(float[3][4]))
        document_append(d, " A joint takes %u bytes, where 3x4 matrices take 48 and 4x4 take 64.", bytes);
}

/* Uniform buffers are NVIDIA's slow path, so a run that has nothing else may miss the best choice by far. */
static void add_storage_doubt(document *d, const results *run, const row *chosen)
{
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        if (competes_with(r, chosen) && is_shared_storage(r->key.storage))
            return;
    document_append(d, " That stage was not timed with a storage buffer or a texture, which may be much faster.");
}

/* A run compiles for one chip and storage. */
static void add_software_note(document *d, const results *run, const advice *a)
{
    document_add(d, BLOCK_ADVICE, "This device is a software renderer, so its times say little about a GPU.");
    const char *own = a->chosen->key.technique;
    const cost *rival = NULL;
    FOR_ITEMS (const cost, one, run->costs ? run->costs->rows : NULL, run->costs->row_count)
        if (skins_as_matrices(one->technique) && strcmp(one->technique, own) != 0 &&
            (!rival || one->figures[INSTRUCTIONS] < rival->figures[INSTRUCTIONS]))
            rival = one;
    const cost *chosen = rival ? costs_find(run->costs, rival->chip, own, rival->storage) : NULL;
    if (chosen)
        document_append(
            d, " The compiler of a real one (%s) turns %s into %g instructions, and its best rival, %s, into %g.",
            chosen->chip, own, chosen->figures[INSTRUCTIONS], rival->technique, rival->figures[INSTRUCTIONS]);
    document_append(d, " The command qskinbench cost counts instructions for many chips.");
}

static void add_price(document *d, const results *run, const advice *a)
{
    const row *r = a->chosen;
    const capacity *room = results_find_capacity(run, r->key.technique, r->key.storage);
    if (r->exact_error > VISIBLE_ERROR)
        document_add(d, BLOCK_ADVICE,
                     "It keeps four weights for a vertex, as engines do. That moves a vertex by up to %.2g%% of the "
                     "model's size, with matrices and quaternions alike; only quat-exact avoids it.",
                     100 * r->exact_error);
    else
        document_add(d, BLOCK_ADVICE,
                     "It costs no accuracy: every vertex is within %g%% of the model's size from its exact place.",
                     100 * VISIBLE_ERROR);
    uint32_t bytes = joint_bytes_of(run, r);
    if (bytes > 0 && bytes < sizeof(float[3][4]))
        document_append(d, " It cannot scale a joint unequally, which this model does not need.");
    if (room)
        document_append(d, " There is room for %s%u joints, and the model has %u.",
                        room->at_index_limit ? "at least " : "", room->max_joints, run->context.joints);
}

static void add_choice(document *d, block_kind kind, const row *chosen)
{
    document_add(d, kind, "Use %s (%s), with the joints in %s (%s).", chosen->key.technique,
                 words_for(techniques, chosen->key.technique), words_for(storages, chosen->key.storage),
                 chosen->key.storage);
}

void add_advice(document *d, const results *run)
{
    const advice a = advise(run);
    if (!a.chosen) {
        document_add(d, BLOCK_ADVICE,
                     "This run gives no advice, because it did not time the model as it is on a GPU. `qskinbench "
                     "--quick` does.");
        return;
    }
    add_choice(d, BLOCK_ADVICE, a.chosen);
    add_time(d, run, &a);
    (a.by_speed ? add_speed_grounds : add_size_grounds)(d, run, &a);
    if (!a.by_speed && is_shared_storage(a.chosen->key.storage))
        document_append(d, " This storage serves a whole crowd in one draw, which is why engines use it.");
    add_storage_doubt(d, run, a.chosen);
    if (a.by_speed && a.deciding.wins)
        document_append(d, " The storages disagree: %s wins in %s, but matrices win in %s.",
                        a.deciding.wins->key.technique, words_for(storages, a.deciding.wins->key.storage),
                        words_for(storages, a.deciding.loses->key.storage));
    if (run->context.software_renderer)
        add_software_note(d, run, &a);
    add_price(d, run, &a);
}

void add_reminder(document *d, const results *run)
{
    const advice a = advise(run);
    if (a.chosen) {
        add_choice(d, BLOCK_REMINDER, a.chosen);
        document_append(d, " The top of this report says why.");
    }
}

char *advice_as_text(const results *run)
{
    document d = { 0 };
    memory_file text;
    memory_file_open(&text);
    add_advice(&d, run);
    FOR_ITEMS (const block, sentences, d.blocks, d.block_count)
        fprintf(text.stream, "%s%s", sentences == d.blocks ? "" : " ", sentences->text);
    document_release(&d);
    return memory_file_close(&text);
}
