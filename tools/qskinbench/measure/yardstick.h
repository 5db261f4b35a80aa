/* The yardstick rows, from which the gate takes the machine's drift. Each resembles the rows that it shares its rounds
 * with, since load slows kinds of code unequally. They call nothing of libqskin, use no file of shaders/, and make
 * their own data, so that no change to those can slow them.
 *
 * Their work is frozen: stored baselines depend on it. To change one, add a yardstick with a new name. */
#ifndef QSKINBENCH_YARDSTICK_H
#define QSKINBENCH_YARDSTICK_H

#include "qskin/gl.h"
#include "qskinbench/measure/rounds.h"

/* A frame skins this many vertices, and poses or sends about this many joints, for each instance. */
typedef struct yardstick_size {
    uint32_t vertices, joints;
    workload workload;
} yardstick_size;

timed_row *cpu_yardstick_open(row *r, yardstick_size size) __attribute__((returns_nonnull));
/* Fails with QS_ERR_UNSUPPORTED for what the device lacks. */
timed_row *gpu_yardstick_open(const qs_gl_device *gl, row *r, yardstick_size size, qs_error *err);

/* What they skin, as often as it takes: a flat sheet of vertices, one unit apart, with four weights each. */
enum { SHEET_COLUMNS = 64, SHEET_VERTICES = 3072, SHEET_JOINTS = 48 };

typedef struct sheet_vertex {
    float position[3];
    int8_t normal[4];
    uint16_t joints[4], weights[4];
} sheet_vertex;

void sheet_fill(sheet_vertex vertices[SHEET_VERTICES]);
/* The four columns of every joint's matrix. They are all alike, so that the right output is known. */
extern const float sheet_joint[4][4];
/* Checks the position and the normal of the first `count` vertices, and stores the error in the row. */
bool sheet_check(const float *skinned, uint32_t count, row *r, qs_error *err);

#endif
