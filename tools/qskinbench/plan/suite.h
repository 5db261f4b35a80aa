/* A suite is a list of sets, and a set is every combination of some stages, techniques, storages and swept values. */
#ifndef QSKINBENCH_SUITE_H
#define QSKINBENCH_SUITE_H

#include "qskinbench/measure/techniques.h"
#include "qskinbench/results/results.h"

typedef enum dimension { STAGES, TECHNIQUES, STORAGES, CPU_JOBS, DIMENSION_COUNT } dimension;

/* The name of a choice, or NULL past the last. There are at most 64. */
const char *choice_name(dimension d, uint32_t index, const user_shaders *shaders);
/* Sets the bit of the named choice. An unknown name's error lists the valid ones. */
bool choose(uint64_t *chosen, dimension d, const char *name, const user_shaders *shaders, qs_error *err);

enum { MAX_SWEEP_VALUES = 32 };

typedef struct sweep {
    uint32_t values[MAX_SWEEP_VALUES], count;
} sweep;

bool find_axis(axis *found, const char *name, qs_error *err);
bool sweep_add(sweep *s, axis a, double value, qs_error *err);

typedef struct row_set {
    uint64_t chosen[DIMENSION_COUNT]; /* a bit for each choice; none means all. A set with CPU jobs has no GPU rows. */
    sweep sweeps[AXIS_COUNT];
} row_set;

typedef struct suite {
    char description[256];
    row_set *sets;
    size_t set_count;
} suite;

/* After a failure of either there is nothing to release. */
bool suite_read(suite *s, const qs_source *source, const qs_load_opts *opts, const user_shaders *shaders,
                qs_error *err);
/* `name` is a built-in suite or a file. */
bool suite_open(suite *s, const char *name, const qs_load_opts *opts, const user_shaders *shaders, qs_error *err);
void suite_release(suite *s);
/* False past the last. */
bool builtin_suite_name(uint32_t index, char name[64]);

/* Adds the set's rows that `plan` lacks. */
bool add_rows(results *plan, const row_set *set, const user_shaders *shaders, qs_error *err);

/* Gives each family of rows its controls and yardsticks, and on the GPU its baseline, and puts its rows together. */
bool add_controls(results *plan, qs_error *err);

#endif
