/* Loads a model, poses it, and skins it into an interleaved vertex buffer.
 *
 *     cc skin.c $(pkg-config --cflags --libs qskin) -o skin
 *     ./skin creature.md5mesh walk.md5anim */
#include <stdio.h>
#include <stdlib.h>

#include <qskin/qskin.h>

typedef struct vertex {
    float position[3], normal[3];
} vertex;

static float highest(const vertex *vertices, uint32_t count)
{
    float top = count ? vertices[0].position[2] : 0;
    for (uint32_t i = 1; i < count; i++)
        top = vertices[i].position[2] > top ? vertices[i].position[2] : top;
    return top;
}

/* The loop that a game runs: nothing in it allocates. */
static bool animate(qs_instance *instance, vertex *vertices, qs_error *err)
{
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = vertices->position;
    job.normals = vertices->normal;
    job.position_stride = job.normal_stride = sizeof(vertex);
    for (int frame = 0; frame < 5; frame++) {
        double time = frame * 0.25;
        if (!qs_instance_pose(instance, 0, time, QS_POSE_LOOP, err) || !qs_skin(instance, &job, err))
            return false;
        uint32_t count = qs_instance_vertex_count(instance);
        printf("%.2f s: the highest of %u vertices is at z = %.3f\n", time, count, highest(vertices, count));
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s MESH CLIP\n", argv[0]);
        return 2;
    }
    qs_source sources[] = { { argv[1], NULL, 0, NULL }, { argv[2], NULL, 0, NULL } };
    qs_error err = { QS_ERR_MEMORY, 0, 0, 0, "", "out of memory" };
    qs_model *model = qs_model_load(sources, 2, NULL, &err);
    qs_instance *instance = model ? qs_instance_create(model, &err) : NULL;
    vertex *vertices = instance ? (vertex *)calloc(qs_model_describe(model)->max_vertices + 1, sizeof(vertex)) : NULL;

    bool done = vertices && animate(instance, vertices, &err);
    char text[2048];
    if (!done)
        fprintf(stderr, "%s\n", qs_error_format(&err, text, sizeof text));
    free(vertices);
    qs_instance_free(instance);
    qs_model_free(model);
    return done ? 0 : 1;
}
