/* What the jobs of the peer benchmark share. */
#ifndef QS_PEERS_H
#define QS_PEERS_H

#include "qskin/qskin.h"

/* A model, with the first clip in its folder if there is one. */
typedef struct subject {
    const char *name;
    qs_source sources[2];
    size_t source_count;
    qs_model *model;
} subject;

typedef struct candidate {
    const char *name;
    void (*run)(void *context);
    void *context;
    double seconds; /* the median for one run */
    double ratio;   /* the median, over the rounds, of its time over the first candidate's */
} candidate;

/* Times them in interleaved rounds. */
void race(candidate *candidates, size_t count);
/* Prints a row of the table, and keeps it for the JSON. Times are shown for one of `items`. */
void report(const char *job, const char *input, const candidate *ours, const candidate *peer, double items,
            const char *item);
void write_rows(const char *path);

/* Ends the program unless `condition` holds. */
void require(bool condition, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Zeroed and aligned to 64 bytes, for free(). */
void *allocate(size_t count, size_t size);
qs_model *load_model(const qs_source *sources, size_t count, const qs_load_opts *opts);
/* Posed a little way into the first clip, if there is one. */
qs_instance *posed_instance(const qs_model *model);
double distance(const float *a, const float *b);

/* Our skinning into interleaved positions and normals. */
typedef struct our_skinning {
    qs_instance *instance;
    qs_skin_job job;
} our_skinning;
our_skinning skinning_into(qs_instance *instance, float *vertices);
void run_our_skinning(void *context);
/* Twelve floats a joint, for free(). */
float *palette_as_matrices(const qs_instance *instance);

void bench_skinning(const subject *s);
void bench_random_skinning(void);
void bench_posing(const subject *s);
void bench_loading(const subject *s);
void bench_kernels(const subject *s);
void bench_threads(const subject *s);
void bench_memory(const subject *s);
void bench_growth(void);

#endif
