/* Times loading a Spine skeleton, and posing and skinning a frame of one clip, against cJSON's parse of the file. */
#include <cjson/cJSON.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "qskin/skin.h"

enum { ROUNDS = 500, FRAMES = 500 };
enum { PARSE, PARSE_AND_FREE, LOAD, POSE, FRAME, JOBS };

typedef struct workload {
    qs_source source;
    qs_load_opts opts;
    qs_instance *instance;
    int32_t clip;
    qs_skin_job skin;
    size_t allocations;
    qs_error err;
} workload;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void *count_allocation(void *user, size_t size)
{
    ((workload *)user)->allocations++;
    return malloc(size);
}

static void release(void *user, void *block)
{
    (void)user;
    free(block);
}

static bool keep_text(void *user, const void *data, size_t size)
{
    qs_source *source = user;
    void *copy = malloc(size + 1);
    source->data = copy ? memcpy(copy, data, size + 1) : NULL;
    source->size = size;
    return copy != NULL;
}

/* Plays on at 60 frames a second, round and round the clip. Returns the seconds that one frame takes, or -1. */
static double time_frames(workload *it, bool skins)
{
    double start = now();
    for (int frame = 0; frame < FRAMES; frame++)
        if (!qs_instance_pose(it->instance, it->clip, frame / 60.0, QS_POSE_LOOP, &it->err) ||
            (skins && !qs_skin(it->instance, &it->skin, &it->err)))
            return -1;
    return (now() - start) / FRAMES;
}

/* glibc puts off merging small free blocks until a large one is asked for, and so would charge one job for the
 * litter of the one before. */
static void settle_heap(void)
{
    void *volatile block = malloc(1 << 16);
    free(block);
}

/* The jobs take turns, so that a change in the machine's speed meets them all. */
static bool run_round(workload *it, double seconds[JOBS], size_t *frame_allocations)
{
    settle_heap();
    double start = now();
    cJSON *tree = cJSON_ParseWithLength(it->source.data, it->source.size);
    seconds[PARSE] = now() - start;
    cJSON_Delete(tree);
    settle_heap();
    seconds[PARSE_AND_FREE] = now() - start;

    start = now();
    qs_model *model = qs_model_load(&it->source, 1, &it->opts, &it->err);
    seconds[LOAD] = now() - start;
    qs_model_free(model);

    size_t before = it->allocations;
    seconds[POSE] = time_frames(it, false);
    seconds[FRAME] = time_frames(it, true);
    *frame_allocations += it->allocations - before;
    return model && seconds[POSE] >= 0 && seconds[FRAME] >= 0;
}

static bool measure(workload *it)
{
    double best[JOBS];
    size_t allocations = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double seconds[JOBS];
        if (!run_round(it, seconds, &allocations))
            return false;
        for (int job = 0; job < JOBS; job++)
            best[job] = round == 0 || seconds[job] < best[job] ? seconds[job] : best[job];
    }
    double parse = best[PARSE];
    printf("%zu bytes, %u bones, %u vertices drawn; the best of %d rounds\n", it->source.size,
           qs_model_describe(qs_instance_model(it->instance))->joint_count, qs_instance_vertex_count(it->instance),
           ROUNDS);
    printf("cJSON parse           %9.2f us\n", 1e6 * parse);
    printf("cJSON parse and free  %9.2f us  %.2f parses\n", 1e6 * best[PARSE_AND_FREE], best[PARSE_AND_FREE] / parse);
    printf("load                  %9.2f us  %.2f parses\n", 1e6 * best[LOAD], best[LOAD] / parse);
    printf("pose                  %9.2f us  1/%.0f of a parse\n", 1e6 * best[POSE], parse / best[POSE]);
    printf("pose and skin         %9.2f us  1/%.0f of a parse, %zu allocations\n", 1e6 * best[FRAME],
           parse / best[FRAME], allocations);
    return true;
}

static bool run(workload *it, const qs_model *model, const char *clip)
{
    it->clip = qs_model_find_clip(model, clip);
    it->instance = qs_instance_create(model, &it->err);
    it->skin.positions = calloc((size_t)qs_model_describe(model)->max_vertices + 1, 3 * sizeof(float));
    if (it->clip < 0 || !it->skin.positions)
        snprintf(it->err.message, sizeof it->err.message, it->clip < 0 ? "there is no such clip" : "out of memory");
    bool done = it->clip >= 0 && it->instance && it->skin.positions && measure(it);
    free(it->skin.positions);
    qs_instance_free(it->instance);
    return done;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s SKELETON.json CLIP\n", argv[0]);
        return 2;
    }
    /* The heap keeps its pages, so that no job is charged for faulting them in again. */
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_MMAP_THRESHOLD, 1 << 25);
    workload it = { .source = { .path = argv[1] }, .opts = QS_LOAD_DEFAULTS, .skin = QS_SKIN_DEFAULTS };
    it.opts.allocator = (qs_allocator){ count_allocation, release, &it };
    qs_model *model = NULL;
    if (qs_read_text(&(qs_source){ .path = argv[1] }, NULL, (qs_sink){ keep_text, &it.source }, &it.err))
        model = qs_model_load(&it.source, 1, &it.opts, &it.err);
    bool done = model && run(&it, model, argv[2]);
    if (!done) {
        char text[2048];
        fprintf(stderr, "%s\n", qs_error_format(&it.err, text, sizeof text));
    }
    qs_model_free(model);
    free((void *)it.source.data);
    return done ? 0 : 2;
}
