/* Who wins a group of GPU rows, when each technique is taken in its best storage, and whether that can be believed. */
#ifndef QSKINBENCH_CONTEST_H
#define QSKINBENCH_CONTEST_H

#include "qskinbench/results/statistics.h"

/* The side of a frame that takes longer. */
typedef enum bottleneck { BOTTLENECK_UNKNOWN, BOTTLENECK_CPU, BOTTLENECK_GPU } bottleneck;

typedef struct contest {
    /* The fastest row with a matrix palette, and the fastest of the others that skin as matrices do. With none of
     * those, the challenger is the fastest of any other kind. Either may be NULL. */
    const row *matrices, *challenger;
    ratio speed; /* of the challenger against the matrices */
    /* The passthrough's speed against the slower of the two, or 0 where there is no passthrough. */
    double passthrough;
    bool blind; /* the stage is not limited by skinning, so it gives no verdict */
    bottleneck bottleneck;
    /* If the storages disagree, the challenger's rows in one where it wins and in one where it loses; otherwise NULL.
     */
    const row *wins, *loses;
} contest;

/* `first` is any row of the group. */
contest contest_of(const results *run, const row *first);
/* The faster of a contest's two rows, or the only one; NULL if it has neither. */
const row *contest_leader(const results *run, const contest *c);

bool uses_matrices(const char *technique);
/* False for the controls, and for the techniques that round, blend or weigh in another way than a matrix palette. */
bool skins_as_matrices(const char *technique);
bottleneck bottleneck_of(const results *run, const row *r);
/* Whether a row is timed, on the GPU, in the group of `first`, and no control. */
bool competes_with(const row *r, const row *first);

/* Whether no other storage makes the row's technique faster. */
bool is_in_best_storage(const results *run, const row *own);

#endif
