/* The `skin` jobs. The peers take four weights and one position; we skin the model as it is. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peers.h"
#include "rivals.h"
#include "support/synthetic.h"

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
    free(matrices);
    qs_instance_free(instance);
}

static void bench_skinning(const peer_model *s)
{
    if (qs_model_describe(s->model)->joint_count > 256)
        printf("skin: %s is skipped, since Ogre takes at most 256 joints\n", s->name);
    else if (qs_model_describe(s->model)->morph_count)
        printf("skin: %s is skipped, since the peers have no morphs\n", s->name);
    else
        race_skinning("skin", s->name, s->model, 3);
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
