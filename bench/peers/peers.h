/* What the jobs of the peer benchmark share. */
#ifndef QS_PEERS_H
#define QS_PEERS_H

#include "qskin/qskin.h"

/* A glTF model, or an MD5 mesh with the longest clip in its folder if there is one. */
typedef struct peer_model {
    const char *name;
    qs_source sources[2];
    size_t source_count;
    qs_model *model;
    bool is_gltf;
} peer_model;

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
/* The same for a figure of our own, such as a cost over another's. `unit` completes the sentence. */
void report_figure(const char *job, const char *input, double figure, const char *unit);
void write_rows(const char *path);

/* Ends the program unless `condition` holds. */
void require(bool condition, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Zeroed and aligned to 64 bytes, for free(). */
void *allocate(size_t count, size_t size);
qs_model *load_model(const qs_source *sources, size_t count, const qs_load_opts *opts);
/* Posed a little way into the first clip, if there is one. */
qs_instance *posed_instance(const qs_model *model);
double distance(const float *a, const float *b);

/* Appends to a file in memory, which starts zeroed and whose data is for free(). */
qs_sink sink_into(qs_source *file);

/* A made-up character: a tree of joints with three branches at each, and a patch of vertices between each joint and its
 * parent. Each morph moves an eighth of the vertices. Its one clip turns every joint, and plays every morph. */
typedef struct made_shape {
    uint32_t joints, vertices, morphs;
    bool own_times; /* each joint is keyed at random times of its own */
} made_shape;
qs_model *made_model(made_shape shape);

/* Our skinning into interleaved positions and normals. */
typedef struct our_skinning {
    qs_instance *instance;
    qs_skin_job job;
} our_skinning;
our_skinning skinning_into(qs_instance *instance, float *vertices);
void run_our_skinning(void *context);
/* Twelve floats a joint, for free(). */
float *palette_as_matrices(const qs_instance *instance);

/* A part of the benchmark, which SECTION picks by name. Either function may be NULL. */
typedef struct section {
    int order;
    const char *name, *heading;
    void (*for_each_model)(const peer_model *s);
    void (*once)(void);
    struct section *next;
} section;

#define PEER_COLUMNS "job          peer        input       qskin ns   peer ns  per     speed-up"
#define FIGURE_COLUMNS "job                  input           figure"

/* Each file declares its own sections. */
void add_section(section *added);
#define SECTION(order, name, heading, for_each_model, once)                                                            \
    __attribute__((constructor)) static void add_##name(void)                                                          \
    {                                                                                                                  \
        static section declared = { order, #name, heading, for_each_model, once, NULL };                               \
        add_section(&declared);                                                                                        \
    }

#endif
