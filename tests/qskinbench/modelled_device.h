/* A GPU that exists only as arithmetic, behind the benchmark's device seam. Its frames take no real time: they move a
 * virtual clock by what the model says that they cost. So the right verdict on it is known. */
#ifndef QS_TESTS_MODELLED_DEVICE_H
#define QS_TESTS_MODELLED_DEVICE_H

#include "qskinbench/device/device.h"

/* All times are nanoseconds. Skinning a vertex takes as long as its arithmetic or its loads, whichever is slower. */
typedef struct gpu_model {
    const char *name;
    double matrix_math, quaternion_math;
    double uniform_load, other_load; /* of one vec4 from a uniform buffer, and from any other storage */
    double primitive;                /* a draw takes at least this long for each triangle */
    double cpu_draw, cpu_joint;      /* the CPU's time to issue a draw, and to encode and send a joint */
    double ramp;                     /* the busy time in which the clock rises from a sixth of its top speed */
    double scatter;                  /* a frame's time on the GPU is longer by up to this share, evenly spread */
    double preempted; /* the share of frames in which another program takes the CPU for as long as the frame */
    double tick;      /* of the process's clock */
    bool sleeps;      /* the process does not run while it waits for the GPU */
} gpu_model;

/* What a vertex costs beside its skinning. */
#define MODELLED_VERTEX_TIME 0.2

/* Set this before the device is opened. */
extern gpu_model modelled_gpu;
extern const device_api modelled_api;

#endif
