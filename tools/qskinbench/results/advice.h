/* Which technique and storage a run recommends, and on what grounds. output/advice_text.c puts it into words. */
#ifndef QSKINBENCH_ADVICE_H
#define QSKINBENCH_ADVICE_H

#include "qskinbench/results/contest.h"

#define VISIBLE_ERROR 1e-4 /* of the model's diagonal */

typedef struct advice {
    const row *chosen; /* its technique and storage are the advice; NULL if no GPU row skins as matrices do */
    bool by_speed;
    bool stretched; /* the model needs matrices, so no other technique was considered */
    bool by_cost;   /* a smaller technique lost because it compiles to many more instructions */

    /* The contest of the first stage that was timed, where whole frames come first; and that of the stage whose speed
     * decided, which may be the same. */
    contest first, deciding;

    const row *timed; /* the chosen technique and storage in the first stage that has them */
    uint32_t characters;
    double milliseconds; /* for that many */
} advice;

advice advise(const results *run);

/* The size of the crowd that times are given for: 100, or as many as the row drew if that is more. */
uint32_t crowd_of(const row *r);
double crowd_milliseconds(const results *run, const row *r);
/* 0 if neither the run nor the library knows. */
uint32_t joint_bytes_of(const results *run, const row *r);
/* A GPU for compute alone, such as an H100, on which graphics shaders run on a small part of the chip. */
bool is_compute_gpu(const run_context *context);

#endif
