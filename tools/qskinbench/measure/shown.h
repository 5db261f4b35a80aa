/* A draw's arrays before skinning, as its instance's morphs or deforms have moved them. */
#ifndef QSKINBENCH_MEASURE_SHOWN_H
#define QSKINBENCH_MEASURE_SHOWN_H

#include "qskin/skin.h"

typedef struct shown_mesh {
    qs_weight *weights;
    qs_vec3 *normals; /* NULL if the mesh has none, like the next */
    float *tangents;
} shown_mesh;

shown_mesh shown_mesh_of(const qs_instance *instance, const qs_draw *draw);
void shown_mesh_free(shown_mesh *shown);

#endif
