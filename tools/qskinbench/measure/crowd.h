/* Where the characters of a frame stand, and how they are seen. */
#ifndef QSKINBENCH_CROWD_H
#define QSKINBENCH_CROWD_H

#include "qskinbench/measure/scene.h"

enum { PICTURE_SIDE = 512 };

/* A square grid with one character in each cell. A crowd that outgrows it is drawn one page after another. */
typedef struct crowd {
    uint32_t columns;
    uint32_t side;              /* of the target, in pixels */
    double triangles_per_pixel; /* 0 where nothing is drawn */
} crowd;

/* Every character shrinks to a point of a one-pixel target. */
crowd crowd_unseen(double characters);
/* The target grows with the crowd, so that a triangle covers a few pixels however many there are. */
crowd crowd_shaded(scene *s, uint32_t characters);
/* The first few characters, in a target of PICTURE_SIDE. */
crowd crowd_pictured(uint32_t characters);
/* The camera and the light. `shadow` is 0 for the viewer's, and 1 or 2 for the view from a shadow's light. */
pass_constants crowd_constants(const crowd *c, const scene *s, uint32_t shadow, uint32_t copies);

#endif
