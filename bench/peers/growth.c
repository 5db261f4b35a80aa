/* Peak memory, and how time and memory grow at ten times the usual size. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "peers.h"
#include "support/counting.h"
#include "support/synthetic.h"

typedef struct sized_model {
    qs_source sources[2];
    qs_model *model;
    our_skinning skinning;
    double time;
} sized_model;

static double peak_bytes(const qs_source *sources, size_t count)
{
    counting_heap heap = { 0 };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.allocator = counting_allocator(&heap);
    qs_model_free(load_model(sources, count, &opts));
    return (double)heap.peak_bytes;
}

static void bench_memory(const peer_model *s)
{
    printf("%-10s", s->name);
    double bytes = 0;
    for (size_t count = 1; count <= s->source_count; count++) {
        struct stat status;
        require(stat(s->sources[count - 1].path, &status) == 0, "cannot find the size of %s", s->name);
        bytes += (double)status.st_size;
        printf(" %10.2f", peak_bytes(s->sources, count) / bytes);
    }
    printf("\n");
}

static void run_load(void *context)
{
    qs_model_free(load_model(((sized_model *)context)->sources, 2, NULL));
}

static void run_pose(void *context)
{
    sized_model *m = context;
    m->time += 1.0 / 60;
    qs_instance_pose(m->skinning.instance, 0, m->time, QS_POSE_LOOP, NULL);
}

static void run_skin(void *context)
{
    run_our_skinning(&((sized_model *)context)->skinning);
}

static sized_model make_model(const synthetic *shape)
{
    char *mesh = synthetic_mesh(shape), *clip = synthetic_clip(shape);
    sized_model m = { .sources = { { "mesh", mesh, strlen(mesh), NULL }, { "clip", clip, strlen(clip), NULL } } };
    m.model = load_model(m.sources, 2, NULL);
    m.skinning = skinning_into(posed_instance(m.model), allocate(shape->vertices, 6 * sizeof(float)));
    return m;
}

static double time_ratio(void (*run)(void *), sized_model models[2])
{
    candidate candidates[] = { { "usual", run, &models[0], 0, 0 }, { "large", run, &models[1], 0, 0 } };
    race(candidates, 2);
    return candidates[1].ratio;
}

static void compare_sizes(const char *what, const synthetic *usual, const synthetic *large, void (*use)(void *),
                          double use_growth)
{
    sized_model models[2] = { make_model(usual), make_model(large) };
    double memory = peak_bytes(models[1].sources, 2) / peak_bytes(models[0].sources, 2);
    printf("%-26s %6.2f %7.2f %6.2f\n", what, time_ratio(run_load, models) / 10, memory / 10,
           time_ratio(use, models) / use_growth);
    for (size_t i = 0; i < 2; i++) {
        free(models[i].skinning.job.positions);
        qs_instance_free(models[i].skinning.instance);
        qs_model_free(models[i].model);
        free((void *)models[i].sources[0].data);
        free((void *)models[i].sources[1].data);
    }
}

static void bench_growth(void)
{
    const synthetic base = {
        .joints = 100, .vertices = 3, .frames = 1, .fewest_weights = 1, .most_weights = 4, .patch = 30, .turn = 0.3
    };
    synthetic usual = base, large = base;
    usual.vertices = 10000;
    large.vertices = 100000;
    compare_sizes("10,000 to 100,000 vertices", &usual, &large, run_skin, 10);
    usual = large = base;
    usual.frames = large.frames = 100;
    large.joints = 1000;
    compare_sizes("100 to 1,000 joints", &usual, &large, run_pose, 10);
    usual.joints = large.joints = 40;
    usual.frames = 1000;
    large.frames = 10000;
    compare_sizes("1,000 to 10,000 frames", &usual, &large, run_pose, 1);
}

SECTION(90, memory, "Peak memory over the size of the file\ninput            mesh  with clip", bench_memory, NULL)

SECTION(100, growth,
        "Cost of one element at ten times the size, over its usual cost\n"
        "                             load  memory    use",
        NULL, bench_growth)
