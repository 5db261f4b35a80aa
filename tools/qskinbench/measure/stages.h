/* The stages: what one frame of a GPU row is. */
#ifndef QSKINBENCH_STAGES_H
#define QSKINBENCH_STAGES_H

#include "qskinbench/device/program.h"

enum {
    STAGE_SENDS_PALETTES = 1,
    STAGE_WRITES_VERTICES = 2, /* its first pass does */
    STAGE_SHADES = 4, /* it draws a real crowd, in which no two characters share a palette, so it has no copies */
    STAGE_SKINS_NOTHING = 8,   /* so copies and the passthrough mean nothing to it */
    STAGE_SKINS_PREVIOUS = 16, /* each palette holds the previous pose after the present one */
    STAGE_PRESKINS = 32        /* the passes after the first draw the vertices that it wrote */
};

enum { MAX_STAGE_PASSES = 4 };

typedef struct stage {
    const char *name, *summary;
    uint32_t version; /* of its rows, the yardsticks too: raise it when their work changes */
    uint32_t flags;   /* STAGE_* bits */
    uint32_t pass_count;
    role passes[MAX_STAGE_PASSES];
} stage;

/* Ends with a NULL name. */
extern const stage stages[];
const stage *stage_find(const char *name);

#endif
