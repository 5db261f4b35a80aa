/* What chips' compilers say of the skinning shaders. Nothing here is run or timed, so no figure has any noise. */
#ifndef QSKINBENCH_COSTS_H
#define QSKINBENCH_COSTS_H

#include <cjson/cJSON.h>

#include "common/cli.h"
#include "qskinbench/measure/techniques.h"
#include "qskinbench/memory.h"

enum { INSTRUCTIONS, REGISTERS, LOADS, CYCLES, SPILLS, FIGURE_COUNT };
extern const char *const figure_names[FIGURE_COUNT];

typedef struct cost {
    char chip[32], technique[32], storage[16];
    double figures[FIGURE_COUNT]; /* NAN where the compiler does not say */
} cost;

typedef struct compiled_chip {
    char name[32];
    char compiler[160]; /* its name and version; empty if the chip could not be compiled for */
    char reason[512];   /* why not, and what to install */
} compiled_chip;

/* What every shader is compiled for. */
typedef struct cost_shape {
    uint32_t joints, weights;
    bool tangents;
} cost_shape;

/* All zero is empty. */
typedef struct costs {
    cost_shape shape;
    compiled_chip *chips;
    cost *rows;
    size_t chip_count, row_count;
} costs;

/* Each list has names with commas between them, and an empty one chooses all. */
typedef struct cost_request {
    cost_shape shape;
    const user_shaders *shaders;
    cli_list chips, techniques, storages;
    const char *root; /* a folder of unpacked drivers to use in place of the system's, or NULL */
} cost_request;

/* Compiles in a process of its own for each chip, in about a second each. Fails with QS_ERR_DEVICE, saying what to
 * install, if a chip that was named cannot be compiled for, or if none can. Release `c` either way. */
bool costs_compile(costs *c, const cost_request *request, qs_error *err);
void costs_release(costs *c);
/* NULL if there is no such row. */
const cost *costs_find(const costs *c, const char *chip, const char *technique, const char *storage);

/* A few sentences, for free(), on what the figures say of the techniques that give a matrix's result. `cheapest`, which
 * may be NULL, gets the name of the one with the fewest instructions; it lasts as long as `c`. Both are NULL if there
 * are no such rows. */
char *costs_advice(const costs *c, const char **cheapest);

void costs_add_json(cJSON *root, const costs *c);
/* `path` names the file in errors. Release `c` either way. */
bool costs_read(costs *c, const cJSON *root, const char *path, qs_error *err);

/* In a process that costs_compile started, does its work and exits. In any other, returns at once. */
void serve_costs_if_asked(void);

#endif
