/* The `skin` and `morphs` jobs. The peers take four weights and one position; we skin the model as it is. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peers.h"
#include "rivals.h"
#include "support/synthetic.h"

enum { MOST_ACTIVE = 10 }; /* morphs */

typedef struct batch {
    size_t first, count, weights_each;
} batch;

typedef struct rival {
    bind_vertices vertices;
    size_t *places; /* where each of our vertices is in the rival's order */
    size_t vertex_count;
    batch *batches;
    size_t batch_count;
    void *palette;
} rival;

static void run_ogre(void *context)
{
    const rival *r = context;
    for (const batch *b = r->batches; b < r->batches + r->batch_count; b++)
        ogre_skin(r->palette, r->vertices, b->first, b->count, b->weights_each);
}

static void run_cglm(void *context)
{
    const rival *r = context;
    cglm_skin(r->palette, r->vertices, r->vertex_count);
}

static rival make_rival(const qs_instance *instance, void *palette)
{
    size_t batches = qs_instance_draw_count(instance) + 4, room = qs_instance_vertex_count(instance) + batches;
    bind_vertices vertices = { allocate(room, 6 * sizeof(float)), allocate(room, 6 * sizeof(float)),
                               allocate(room, 4 * sizeof(float)), allocate(room, 4) };
    return (rival){ vertices, allocate(room, sizeof(size_t)), 0, allocate(batches, sizeof(batch)), 0, palette };
}

static void free_rival(rival *r)
{
    void *blocks[] = { r->vertices.in, r->vertices.out, r->vertices.weights, r->vertices.joints,
                       r->places,      r->batches,      r->palette };
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
}

/* Adds to the last batch a draw's vertices that have `only` weights, or with 0 all of them. */
static void add_vertices(rival *r, const qs_draw *draw, uint32_t only)
{
    batch *b = &r->batches[r->batch_count - 1];
    for (uint32_t v = 0; v < draw->mesh->vertex_count; v++) {
        uint32_t joints[4];
        size_t place = r->vertex_count;
        uint32_t count = qs_mesh_strongest(draw->mesh, v, 4, joints, r->vertices.weights + 4 * place);
        if (only && count != only)
            continue;
        for (size_t i = 0; i < 4; i++)
            r->vertices.joints[4 * place + i] = (unsigned char)joints[i];
        memcpy(r->vertices.in + 6 * place, &draw->mesh->positions[v], sizeof(qs_vec3));
        memcpy(r->vertices.in + 6 * place + 3, &draw->mesh->normals[v], sizeof(qs_vec3));
        r->places[draw->first_vertex + v] = r->vertex_count++;
        b->count++;
        b->weights_each = count > b->weights_each ? count : b->weights_each;
    }
}

/* An even start keeps a batch on the 16-byte boundary that Ogre's fastest loop wants. */
static void begin_batch(rival *r, bool aligned)
{
    r->vertex_count += aligned && r->vertex_count % 2;
    r->batches[r->batch_count++] = (batch){ r->vertex_count, 0, 1 };
}

/* A call for each mesh with that mesh's own weight count, as Ogre itself does. */
static void batch_by_mesh(rival *r, const qs_instance *instance, bool aligned)
{
    for (uint32_t d = 0; d < qs_instance_draw_count(instance); d++) {
        begin_batch(r, aligned);
        add_vertices(r, qs_instance_draw(instance, d), 0);
    }
}

static void batch_by_weight_count(rival *r, const qs_instance *instance)
{
    for (uint32_t count = 1; count <= 4; count++) {
        begin_batch(r, true);
        for (uint32_t d = 0; d < qs_instance_draw_count(instance); d++)
            add_vertices(r, qs_instance_draw(instance, d), count);
    }
}

static bool fits_bind_form(const qs_mesh *mesh, uint32_t vertex, double tolerance)
{
    uint32_t count = 0;
    double sum = 0, apart = 0;
    for (uint32_t i = mesh->weight_starts[vertex]; i < mesh->weight_starts[vertex + 1]; i++) {
        const qs_weight *weight = &mesh->weights[i];
        count += weight->weight != 0;
        sum += weight->weight;
        apart += fabsf(weight->weight) * distance(&weight->position.x, &mesh->positions[vertex].x);
    }
    return count <= 4 && fabs(sum - 1) < 1e-5 && apart < tolerance;
}

/* With no `places`, `theirs` is in our order and must agree everywhere. */
static void check_agreement(const qs_instance *instance, const float *ours, const float *theirs, const size_t *places,
                            const char *who)
{
    double diagonal = qs_model_describe(qs_instance_model(instance))->diagonal;
    /* The peers leave out the inverse transpose that a stretched model's normals need, and so do less. */
    bool same_normals = !places || !qs_instance_matrices(instance);
    size_t compared = 0;
    for (uint32_t d = 0; d < qs_instance_draw_count(instance); d++) {
        const qs_draw *draw = qs_instance_draw(instance, d);
        for (uint32_t v = 0; v < draw->mesh->vertex_count; v++) {
            size_t index = draw->first_vertex + v;
            if (places && !fits_bind_form(draw->mesh, v, 1e-5 * diagonal))
                continue;
            const float *a = ours + 6 * index, *b = theirs + 6 * (places ? places[index] : index);
            require(distance(a, b) <= 5e-5 * diagonal && (!same_normals || distance(a + 3, b + 3) <= 2e-3) &&
                        fabs(distance(a + 3, (const float[3]){ 0 }) - 1) <= 5e-4,
                    "we and %s disagree on vertex %zu", who, index);
            compared++;
        }
    }
    require(compared > 0, "no vertex can be compared with %s", who);
}

static void race_skinning(const char *job, const char *input, const qs_model *model, size_t rival_count)
{
    const qs_model_info *info = qs_model_describe(model);
    qs_instance *instance = posed_instance(model);
    float *matrices = palette_as_matrices(instance), *out = allocate(info->max_vertices, 12 * sizeof(float));
    our_skinning ours = skinning_into(instance, out), plain = skinning_into(instance, out + 6 * info->max_vertices);
    plain.job.kernel = "scalar";
    float *unmorphed = allocate(info->morph_count + 1, sizeof *unmorphed);
    ours.job.morphs = plain.job.morphs = unmorphed;
    run_our_skinning(&ours);
    run_our_skinning(&plain);
    check_agreement(instance, out, plain.job.positions, NULL, "our reference");

    rival rivals[] = { make_rival(instance, ogre_palette(matrices, info->joint_count)),
                       make_rival(instance, ogre_palette(matrices, info->joint_count)),
                       make_rival(instance, cglm_palette(matrices, info->joint_count)) };
    batch_by_mesh(&rivals[0], instance, true);
    batch_by_weight_count(&rivals[1], instance);
    batch_by_mesh(&rivals[2], instance, false);
    candidate candidates[] = { { "qskin", run_our_skinning, &ours, 0, 0 },
                               { "ogre", run_ogre, &rivals[0], 0, 0 },
                               { "ogre-split", run_ogre, &rivals[1], 0, 0 },
                               { "cglm", run_cglm, &rivals[2], 0, 0 } };
    for (size_t i = 0; i < rival_count; i++) {
        candidates[1 + i].run(&rivals[i]);
        check_agreement(instance, out, rivals[i].vertices.out, rivals[i].places, candidates[1 + i].name);
    }
    race(candidates, 1 + rival_count);
    for (size_t i = 0; i < rival_count; i++)
        report(job, input, &candidates[0], &candidates[1 + i], info->max_vertices, "vertex");
    for (size_t i = 0; i < 3; i++)
        free_rival(&rivals[i]);
    free(out);
    free(unmorphed);
    free(matrices);
    qs_instance_free(instance);
}

/* One morph's move of one vertex, for a plain loop before Ogre. */
typedef struct delta {
    uint32_t place;
    float moves[6];
} delta;

typedef struct morphing_rival {
    rival skinner;
    float *unmorphed;
    delta *deltas;
    size_t ends[MOST_ACTIVE]; /* of each morph's deltas */
    float amounts[MOST_ACTIVE];
    size_t active;
} morphing_rival;

static void run_morphing_ogre(void *context)
{
    morphing_rival *m = context;
    float *in = memcpy(m->skinner.vertices.in, m->unmorphed, m->skinner.vertex_count * 6 * sizeof *in);
    const delta *d = m->deltas;
    for (size_t i = 0; i < m->active; i++)
        for (float amount = m->amounts[i]; d < m->deltas + m->ends[i]; d++)
            for (size_t k = 0; k < 6; k++)
                in[6 * (size_t)d->place + k] += amount * d->moves[k];
    run_ogre(&m->skinner);
}

/* `morphs` has a small weight for one morph alone, at which the normals hardly need normalising. */
static delta *list_deltas(delta *next, const rival *r, const qs_instance *instance, const float *morphs, float amount)
{
    const qs_draw *draw;
    for (uint32_t d = 0; (draw = qs_instance_draw(instance, d)); d++) {
        size_t count = draw->mesh->vertex_count;
        qs_vec3 *moved = allocate(2 * count + 1, sizeof *moved);
        const qs_morph_job job = { sizeof job, d, morphs, NULL, moved, moved + count, NULL };
        require(qs_apply_morphs(qs_instance_model(instance), &job, NULL), "cannot morph");
        for (size_t v = 0; v < count; v++) {
            *next = (delta){ .place = (uint32_t)r->places[draw->first_vertex + v] };
            for (size_t k = 0; k < 3; k++) {
                next->moves[k] = (((float *)&moved[v])[k] - ((const float *)&draw->mesh->positions[v])[k]) / amount;
                next->moves[3 + k] =
                    (((float *)&moved[count + v])[k] - ((const float *)&draw->mesh->normals[v])[k]) / amount;
            }
            next += distance(next->moves, (const float[3]){ 0 }) > 0;
        }
        free(moved);
    }
    return next;
}

static void race_morphs(const char *input, const qs_model *model)
{
    const qs_model_info *info = qs_model_describe(model);
    qs_instance *instance = posed_instance(model);
    float *matrices = palette_as_matrices(instance), *out = allocate(info->max_vertices, 6 * sizeof *out);
    float *morphs = allocate(info->morph_count, sizeof *morphs);
    morphing_rival m = { make_rival(instance, ogre_palette(matrices, info->joint_count)),
                         .deltas = allocate((size_t)MOST_ACTIVE * info->max_vertices + 1, sizeof(delta)),
                         .active = info->morph_count < MOST_ACTIVE ? info->morph_count : MOST_ACTIVE };
    batch_by_weight_count(&m.skinner, instance);
    size_t bytes = m.skinner.vertex_count * 6 * sizeof(float);
    m.unmorphed = memcpy(allocate(bytes, 1), m.skinner.vertices.in, bytes);
    for (size_t i = 0; i < m.active; i++) {
        float *amount = &morphs[i * info->morph_count / m.active];
        *amount = m.amounts[i] = 0.1f;
        m.ends[i] =
            (size_t)(list_deltas(m.deltas + (i ? m.ends[i - 1] : 0), &m.skinner, instance, morphs, *amount) - m.deltas);
        *amount = 0;
    }
    for (size_t i = 0; i < m.active; i++)
        morphs[i * info->morph_count / m.active] = m.amounts[i];
    our_skinning ours = skinning_into(instance, out);
    ours.job.morphs = morphs;
    candidate candidates[] = { { "qskin", run_our_skinning, &ours, 0, 0 },
                               { "loop+ogre", run_morphing_ogre, &m, 0, 0 } };
    run_our_skinning(&ours);
    run_morphing_ogre(&m);
    check_agreement(instance, out, m.skinner.vertices.out, m.skinner.places, candidates[1].name);
    race(candidates, 2);
    report("morphs", input, &candidates[0], &candidates[1], info->max_vertices, "vertex");
    free_rival(&m.skinner);
    void *blocks[] = { matrices, out, morphs, m.deltas, m.unmorphed };
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
    qs_instance_free(instance);
}

static bool suits_ogre(const peer_model *s)
{
    if (qs_model_describe(s->model)->joint_count > 256)
        printf("%s is skipped, since Ogre takes at most 256 joints\n", s->name);
    return qs_model_describe(s->model)->joint_count <= 256;
}

static void bench_skinning(const peer_model *s)
{
    if (!suits_ogre(s))
        return;
    race_skinning("skin", s->name, s->model, 3);
    if (strcmp(qs_skin_kernel(0), "avx512") != 0)
        return;
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.kernel = "avx2";
    qs_model *narrow = load_model(s->sources, s->source_count, &opts);
    race_skinning("skin-avx2", s->name, narrow, 1);
    qs_model_free(narrow);
}

static void bench_morphs(const peer_model *s)
{
    if (qs_model_describe(s->model)->morph_count && suits_ogre(s))
        race_morphs(s->name, s->model);
}

static void bench_made_morphs(void)
{
    qs_model *model = made_model((made_shape){ 4, 6400, 52, false });
    race_morphs("made-up", model);
    qs_model_free(model);
}

static void bench_random_skinning(void)
{
    const synthetic shape = {
        .joints = 64, .vertices = 10000, .frames = 4, .fewest_weights = 4, .most_weights = 4, .patch = 1, .turn = 0.3
    };
    qs_model *model = synthetic_model(&shape, NULL, NULL);
    require(model, "cannot make the random model");
    race_skinning("skin-random", "random", model, 1);
    qs_model_free(model);
}

SECTION(10, skin, PEER_COLUMNS, bench_skinning, bench_random_skinning)
SECTION(15, morphs, PEER_COLUMNS, bench_morphs, bench_made_morphs)
