#include "qskinbench/measure/shown.h"

#include <stdlib.h>
#include <string.h>

#include "qskinbench/memory.h"

shown_mesh shown_mesh_of(const qs_instance *instance, const qs_draw *draw)
{
    const qs_mesh *mesh = draw->mesh;
    shown_mesh shown = { must_allocate(mesh->weight_count, sizeof *shown.weights),
                         mesh->normals ? must_allocate(mesh->vertex_count, sizeof *shown.normals) : NULL,
                         mesh->tangents ? must_allocate(mesh->vertex_count, 4 * sizeof *shown.tangents) : NULL };
    const qs_morph_job job = { sizeof job,    draw->mesh_index, qs_instance_morphs(instance), shown.weights, NULL,
                               shown.normals, shown.tangents };
    qs_apply_morphs(qs_instance_model(instance), &job, NULL);
    if (draw->weights)
        memcpy(shown.weights, draw->weights, mesh->weight_count * sizeof *shown.weights);
    return shown;
}

void shown_mesh_free(shown_mesh *shown)
{
    free(shown->weights);
    free(shown->normals);
    free(shown->tangents);
}
