/* How long packing takes, how that grows, and what the file then costs to load. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "peers.h"

enum { TRIES = 3 };

/* The least of a few tries, since one takes too long to race. The last try's file is kept. */
static double time_packing(const qs_model *model, qs_source *file)
{
    double least = 0;
    for (int i = 0; i < TRIES; i++) {
        free((void *)file->data);
        *file = (qs_source){ 0 };
        qs_error err = { 0 };
        clock_t start = clock();
        require(qs_pack(model, NULL, sink_into(file), &err), "cannot pack: %s", err.message);
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        least = i == 0 || seconds < least ? seconds : least;
    }
    return least;
}

typedef struct loading {
    const qs_source *sources;
    size_t count;
    qs_load_opts opts;
} loading;

static void run_load(void *context)
{
    const loading *l = context;
    qs_model_free(load_model(l->sources, l->count, &l->opts));
}

static void bench_packing(const peer_model *s)
{
    qs_source file = { 0 };
    report_figure("pack", s->name, 1e3 * time_packing(s->model, &file), "ms");
    loading packed = { &file, 1, QS_LOAD_DEFAULTS }, source = { s->sources, s->source_count, QS_LOAD_DEFAULTS };
    packed.opts.flags = QS_LOAD_PACKED_CLIPS;
    candidate candidates[] = { { "packed", run_load, &packed, 0, 0 }, { "source", run_load, &source, 0, 0 } };
    race(candidates, 2);
    report_figure("load-packed", s->name, candidates[1].ratio, "times the speed of loading the source");
    free((void *)file.data);
}

static void compare_sizes(const char *what, made_shape usual, made_shape large)
{
    double seconds[2];
    for (int i = 0; i < 2; i++) {
        qs_model *model = made_model(i ? large : usual);
        qs_source file = { 0 };
        seconds[i] = time_packing(model, &file);
        free((void *)file.data);
        qs_model_free(model);
    }
    report_figure("pack-growth", what, seconds[1] / seconds[0] / 10, "times the cost of each, with ten times as many");
}

static void bench_growth(void)
{
    compare_sizes("vertices", (made_shape){ 40, 5000, 0, false }, (made_shape){ 40, 50000, 0, false });
    compare_sizes("morphs", (made_shape){ 40, 5000, 20, false }, (made_shape){ 40, 5000, 200, false });
    compare_sizes("own times", (made_shape){ 40, 400, 0, true }, (made_shape){ 400, 4000, 0, true });
}

SECTION(65, pack, FIGURE_COLUMNS, bench_packing, bench_growth)
