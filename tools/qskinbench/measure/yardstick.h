/* The yardstick rows, from which the gate takes the machine's drift. Each resembles the rows that it shares its rounds
 * with, since load slows kinds of code unequally. They use none of the library's kernels, encoders or shader files, so
 * that no change to those can slow them.
 *
 * Their work is frozen, because stored baselines depend on it. */
#ifndef QSKINBENCH_YARDSTICK_H
#define QSKINBENCH_YARDSTICK_H

#include "qskin/buffers.h"
#include "qskinbench/measure/rounds.h"

/* A frame skins this many vertices, or poses about this many joints, for each instance. */
typedef struct yardstick_size {
    uint32_t vertices, joints;
    workload workload;
} yardstick_size;

timed_row *cpu_yardstick_open(row *r, yardstick_size size) __attribute__((returns_nonnull));

/* On the GPU the yardstick is a row like any other, with this encoder and shaders/bench/yardstick.glsl. */
extern const qs_technique yardstick_technique;

#endif
