/* Each of our kernels with quaternions and with matrices, and a crowd on two threads. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peers.h"
#include "rivals.h"

enum { CROWD = 1000, CROWD_STEP = 8 };

typedef struct copying {
    char *from, *to;
    size_t bytes;
} copying;

static void run_copy(void *context)
{
    const copying *copy = context;
    memcpy(copy->to, copy->from, copy->bytes);
}

/* How a job's palette comes: quaternions that are folded at each vertex, or made matrices in the call; or matrices. */
enum { FOLDED, EXPANDED, MATRICES, PALETTE_KINDS };

static void bench_kernels(const peer_model *s)
{
    qs_instance *instance = posed_instance(s->model);
    size_t vertices = qs_instance_vertex_count(instance);
    float *matrices = palette_as_matrices(instance), *out = allocate(vertices, 12 * sizeof(float));
    copying copy = { (char *)(out + 6 * vertices), (char *)out, vertices * 6 * sizeof(float) };
    for (uint32_t k = 0; qs_skin_kernel(k); k++) {
        our_skinning jobs[PALETTE_KINDS];
        candidate candidates[PALETTE_KINDS + 1] = { [PALETTE_KINDS] = { "copy", run_copy, &copy, 0, 0 } };
        for (size_t i = 0; i < PALETTE_KINDS; i++) {
            jobs[i] = skinning_into(instance, out);
            jobs[i].job.kernel = qs_skin_kernel(k);
            jobs[i].job.flags = i == FOLDED ? QS_SKIN_FOLD : 0;
            jobs[i].job.palette = qs_instance_palette(instance);
            jobs[i].job.matrices = i == MATRICES ? matrices : NULL;
            candidates[i] = (candidate){ "", run_our_skinning, &jobs[i], 0, 0 };
        }
        race(candidates, PALETTE_KINDS + 1);
        printf("%-10s %-8s", s->name, qs_skin_kernel(k));
        for (size_t i = 0; i <= PALETTE_KINDS; i++)
            printf(" %9.2f", 1e9 * candidates[i].seconds / (double)vertices);
        putchar('\n');
    }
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

SECTION(70, kernels,
        "Our kernels, and copying their output, in ns a vertex\ninput      kernel      folded  expanded  matrices    "
        "memcpy",
        bench_kernels, NULL)

SECTION(80, threads,
        "Posing and skinning 1,000 characters, in ms\ninput      one thread two threads speed-up  pure FMA",
        bench_threads, NULL)
