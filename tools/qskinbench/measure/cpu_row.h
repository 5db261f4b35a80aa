/* The cpu/JOB/VARIANT rows, which go through libqskin's public API on one thread. */
#ifndef QSKINBENCH_CPU_ROW_H
#define QSKINBENCH_CPU_ROW_H

#include "qskinbench/measure/geometry.h"
#include "qskinbench/measure/rounds.h"

typedef struct cpu_job {
    const char *name; /* JOB/VARIANT */
    const char *summary;
    const char *kernel;
    bool matrices;
    uint32_t flags;              /* of a qs_skin_job */
    void (*frame)(timed_row *t); /* NULL for a yardstick */
} cpu_job;

/* Ends with a NULL name. */
extern const cpu_job cpu_jobs[];

typedef struct cpu_row {
    timed_row base;
    const character *character;
    const cpu_job *job;
    uint32_t count, joints, vertex_floats;
    qs_instance **instances;
    double *times;
    float *matrices;
    float *vertices; /* one instance's positions, normals and any tangents, interleaved */
    qs_error failure;
} cpu_row;

timed_row *cpu_row_open(const character *a, row *r, uint32_t instances, qs_error *err);
/* Skins one of its instances into its vertices. */
void cpu_row_skin(cpu_row *t, uint32_t index);
/* Its timed_row.check. */
bool cpu_row_check(timed_row *base, qs_error *err);

#endif
