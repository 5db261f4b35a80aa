/* Each of our kernels beside its floors and beside matrices in the same layout, and a crowd on two threads. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peers.h"
#include "rivals.h"

enum { MOST_KERNELS = 4, CROWD = 1000, CROWD_STEP = 8 };

typedef struct copying {
    char *from, *to;
    size_t bytes;
} copying;

static void run_copy(void *context)
{
    const copying *copy = context;
    memcpy(copy->to, copy->from, copy->bytes);
}

/* The multiplies in the kernels, if no lane were wasted. */
static double multiplies_needed(const qs_model *model, bool matrices)
{
    double total = 0;
    for (uint32_t m = 0; m < qs_model_describe(model)->mesh_count; m++) {
        const qs_mesh *mesh = qs_model_mesh(model, m);
        for (uint32_t v = 0; v < mesh->vertex_count; v++) {
            uint32_t joints[16];
            float weights[16];
            double count = qs_mesh_strongest(mesh, v, 16, joints, weights);
            total += matrices ? (count == 1 ? 24 : 12 * count + 24) : (count == 1 ? 33 : 23 * count + 24);
        }
    }
    return total;
}

static void bench_kernels(const peer_model *s)
{
    qs_instance *instance = posed_instance(s->model);
    size_t vertices = qs_instance_vertex_count(instance), count = 2;
    float *matrices = palette_as_matrices(instance), *out = allocate(vertices, 12 * sizeof(float)), sum = 0;
    copying copy = { (char *)(out + 6 * vertices), (char *)out, vertices * 6 * sizeof(float) };
    our_skinning jobs[2 + 2 * MOST_KERNELS];
    candidate candidates[2 + 2 * MOST_KERNELS] = { { "fma", fma_probe, &sum, 0, 0 },
                                                   { "copy", run_copy, &copy, 0, 0 } };
    for (; count < 2 + 2 * MOST_KERNELS && qs_skin_kernel((uint32_t)count / 2 - 1); count++) {
        jobs[count] = skinning_into(instance, out);
        jobs[count].job.kernel = qs_skin_kernel((uint32_t)count / 2 - 1);
        jobs[count].job.matrices = count % 2 ? matrices : NULL;
        candidates[count] = (candidate){ jobs[count].job.kernel, run_our_skinning, &jobs[count], 0, 0 };
    }
    race(candidates, count);
    double each = 1e9 / (double)vertices, multiply = candidates[0].seconds / FMA_PROBE_COUNT * each;
    printf("%-10s %-12s %10.2f %8.2f\n", s->name, "FMA floor", multiply * multiplies_needed(s->model, false),
           multiply * multiplies_needed(s->model, true));
    printf("%-10s %-12s %10.2f %8.2f\n", s->name, "memcpy floor", candidates[1].seconds * each,
           candidates[1].seconds * each);
    for (size_t i = 2; i < count; i += 2)
        printf("%-10s %-12s %10.2f %8.2f\n", s->name, candidates[i].name, candidates[i].seconds * each,
               candidates[i + 1].seconds * each);
    free(out);
    free(matrices);
    qs_instance_free(instance);
}

typedef struct crowd {
    qs_instance *instances[CROWD];
    double times[CROWD];
    float *out;
    size_t floats_each;
    int32_t clip;
} crowd;

static void animate(const crowd *c, int threads)
{
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (size_t first = 0; first < CROWD; first += CROWD_STEP) {
        qs_instance_pose_crowd(c->instances + first, c->times + first, CROWD_STEP, c->clip, QS_POSE_LOOP, NULL);
        for (size_t i = first; i < first + CROWD_STEP; i++) {
            our_skinning skinning = skinning_into(c->instances[i], c->out + i * c->floats_each);
            run_our_skinning(&skinning);
        }
    }
}

static void run_on_two_threads(void *context)
{
    animate(context, 2);
}

static void run_on_one_thread(void *context)
{
    animate(context, 1);
}

/* Arithmetic that shares nothing: what a second thread gains on this machine at this moment. */
static void run_probes(void *threads)
{
#pragma omp parallel for num_threads(*(int *)threads) schedule(dynamic)
    for (size_t i = 0; i < CROWD / CROWD_STEP; i++)
        fma_probe(&(float){ 0 });
}

static void bench_threads(const peer_model *s)
{
    const qs_model_info *info = qs_model_describe(s->model);
    crowd c = { .floats_each = 6 * (size_t)info->max_vertices, .clip = info->clip_count ? 0 : QS_REST };
    c.out = allocate(CROWD, c.floats_each * sizeof(float));
    for (size_t i = 0; i < CROWD; i++) {
        c.instances[i] = posed_instance(s->model);
        c.times[i] = 0.0137 * (double)i;
    }
    candidate candidates[] = { { "two", run_on_two_threads, &c, 0, 0 },
                               { "one", run_on_one_thread, &c, 0, 0 },
                               { "probes on two", run_probes, &(int){ 2 }, 0, 0 },
                               { "probes on one", run_probes, &(int){ 1 }, 0, 0 } };
    race(candidates, 4);
    printf("%-10s %10.2f %11.2f %8.2f %9.2f\n", s->name, 1e3 * candidates[1].seconds, 1e3 * candidates[0].seconds,
           candidates[1].ratio, candidates[3].ratio / candidates[2].ratio);
    for (size_t i = 0; i < CROWD; i++)
        qs_instance_free(c.instances[i]);
    free(c.out);
}

SECTION(70, kernels, "Our kernels and their floors, in ns a vertex\ninput      kernel       quaternion   matrix",
        bench_kernels, NULL)

SECTION(80, threads,
        "Posing and skinning 1,000 characters, in ms\ninput      one thread two threads speed-up  pure FMA",
        bench_threads, NULL)
