/* Clips that stay packed, beside the same clips decoded: their memory, and what sampling them costs. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "peers.h"
#include "support/counting.h"
#include "support/locals.h"
#include "support/random.h"

enum { POSES = 1000, MANY_CLIPS = 200 };

typedef struct playing {
    qs_model *model;
    qs_instance *instance;
    counting_heap heap;
    int32_t clips[POSES];
    double times[POSES];
    qs_transform *locals;
} playing;

static bool write_to(void *stream, const void *data, size_t size)
{
    return fwrite(data, 1, size, stream) == size;
}

/* The data is for free(). */
static qs_source pack(const qs_model *model)
{
    char *data = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&data, &size);
    qs_pack_opts opts = QS_PACK_DEFAULTS;
    opts.tolerance = 1e-3;
    qs_error err = { 0 };
    require(stream && qs_pack(model, &opts, (qs_sink){ write_to, stream }, &err) && fclose(stream) == 0,
            "cannot pack: %s", err.message);
    return (qs_source){ "packed", data, size, NULL };
}

/* The file, and then its one clip again under further names, up to `count` clips. */
static void start(playing *p, qs_source file, size_t count, uint32_t flags)
{
    static char names[MANY_CLIPS][8];
    static qs_source sources[MANY_CLIPS];
    for (size_t i = 0; i < count; i++) {
        snprintf(names[i], sizeof names[i], "c%zu", i);
        sources[i] = (qs_source){ file.path, file.data, file.size, names[i] };
    }
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    *p = (playing){ 0 };
    opts.flags = flags | QS_LOAD_STRETCH;
    opts.allocator = counting_allocator(&p->heap);
    p->model = load_model(sources, count, &opts);
    const qs_model_info *info = qs_model_describe(p->model);
    p->instance = posed_instance(p->model);
    p->locals = allocate(info->joint_count, sizeof *p->locals);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < POSES; i++) {
        p->clips[i] = (int32_t)(i % info->clip_count);
        p->times[i] = random_between(&seed, 0, qs_model_clip(p->model, i % info->clip_count)->duration);
    }
}

static void finish(playing *p)
{
    free(p->locals);
    qs_instance_free(p->instance);
    qs_model_free(p->model);
}

static void run_sample(void *context)
{
    const playing *p = context;
    for (size_t i = 0; i < POSES; i++)
        sample_locals(p->model, p->clips[i], p->times[i], p->locals);
}

static void run_pose(void *context)
{
    const playing *p = context;
    for (size_t i = 0; i < POSES; i++)
        qs_instance_pose(p->instance, p->clips[i], p->times[i], 0, NULL);
}

static double cost(void (*run)(void *), playing *plain, playing *packed)
{
    candidate candidates[] = { { "plain", run, plain, 0, 0 }, { "packed", run, packed, 0, 0 } };
    size_t allocations = packed->heap.allocations;
    race(candidates, 2);
    require(packed->heap.allocations == allocations, "a packed clip allocated");
    return candidates[1].ratio;
}

static double worst_joint(const playing *plain, const playing *packed)
{
    const qs_model_info *info = qs_model_describe(plain->model);
    double worst = 0;
    for (size_t i = 0; i < POSES; i++) {
        qs_instance_pose(plain->instance, plain->clips[i], plain->times[i], 0, NULL);
        qs_instance_pose(packed->instance, plain->clips[i], plain->times[i], 0, NULL);
        for (uint32_t j = 0; j < info->joint_count; j++)
            worst = fmax(worst, distance(&qs_instance_joints(plain->instance)[j].translation.x,
                                         &qs_instance_joints(packed->instance)[j].translation.x));
    }
    return worst / info->diagonal;
}

static void bench_packed(const peer_model *s)
{
    static playing plain[2], packed[2];
    uint32_t clip_count = qs_model_describe(s->model)->clip_count;
    if (!clip_count)
        return;
    qs_source file = pack(s->model);
    size_t runs = clip_count == 1 ? 2 : 1;
    for (size_t i = 0; i < runs; i++) {
        start(&plain[i], file, i ? MANY_CLIPS : 1, 0);
        start(&packed[i], file, i ? MANY_CLIPS : 1, QS_LOAD_PACKED_CLIPS);
    }
    report_figure("packed-sample", s->name, cost(run_sample, plain, packed), "times the cost of a plain clip");
    report_figure("packed-error", s->name, 1e6 * worst_joint(plain, packed), "millionths of the diagonal, at a joint");
    if (runs == 2) {
        report_figure("packed-200-clips", s->name, cost(run_pose, plain + 1, packed + 1),
                      "times the cost of posing plain clips");
        report_figure("packed-clip-memory", s->name,
                      (double)(packed[1].heap.live_bytes - packed->heap.live_bytes) / (MANY_CLIPS - 1),
                      "bytes for one more clip");
        report_figure("plain-clip-memory", s->name,
                      (double)(plain[1].heap.live_bytes - plain->heap.live_bytes) / (MANY_CLIPS - 1),
                      "bytes for one more clip");
    } else {
        report_figure("packed-saving", s->name,
                      ((double)plain->heap.live_bytes - (double)packed->heap.live_bytes) / clip_count,
                      "bytes less for a clip");
    }
    for (size_t i = 0; i < runs; i++) {
        finish(&plain[i]);
        finish(&packed[i]);
    }
    free((void *)file.data);
}

SECTION(50, packed, FIGURE_COLUMNS, bench_packed, NULL)
