/* Seeded MD5 text of any size, for tests and benchmarks. */
#ifndef QS_TESTS_SYNTHETIC_H
#define QS_TESTS_SYNTHETIC_H

#include "qskin/model.h"

typedef struct synthetic {
    uint32_t joints, vertices, frames;
    uint32_t fewest_weights, most_weights;
    uint32_t patch;          /* this many vertices in a row use the same joints */
    uint32_t disagree_every; /* every so many vertices, the weights give different positions; 0 for never */
    double turn;             /* the most that a joint turns in a frame, in radians */
} synthetic;

/* Both return text for free(). */
char *synthetic_mesh(const synthetic *shape);
char *synthetic_clip(const synthetic *shape);
/* The mesh, with the clip if it has frames. */
qs_model *synthetic_model(const synthetic *shape, const qs_load_opts *opts, qs_error *err);

#endif
