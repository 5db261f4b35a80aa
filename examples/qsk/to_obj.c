/* Uses qsk_reader.h to print one pose of a .qsk file as a Wavefront OBJ.
 *
 *     cc to_obj.c qsk_*.c -lm -o to_obj
 *     ./to_obj [CLIP TIME] < model.qsk > pose.obj */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qsk_reader.h"

enum { MAX_FILE = 64 << 20, MAX_MEMORY = 512 << 20 };

static const char *print_pose(const qsk_model *model, const char *clip_name, double time)
{
    const qsk_clip *clip = NULL;
    for (uint32_t i = 0; clip_name && i < model->clip_count; i++)
        clip = strcmp(model->clips[i].name, clip_name) == 0 ? &model->clips[i] : clip;
    if (clip_name && !clip)
        return "there is no such clip";
    size_t joint_count = (size_t)model->joint_count + (clip ? clip->joint_count : 0);
    qsk_matrix *joints = calloc(joint_count + model->morph_count + 1, sizeof *joints);
    if (!joints)
        return "out of memory";
    float *morphs = (float *)(joints + joint_count);
    qsk_pose(model, clip, time, joints, morphs);
    /* OBJ has v = 0 at the bottom, anticlockwise front faces, and vertices counted from 1. */
    for (const qsk_vertex *v = model->vertices; v < model->vertices + model->vertex_count; v++) {
        float p[3];
        qsk_skin(v, joints, morphs, p);
        printf("v %.9g %.9g %.9g\nvt %.9g %.9g\n", p[0], p[1], p[2], v->uv[0], 1.0 - v->uv[1]);
    }
    for (const int32_t *t = model->triangles; t < model->triangles + 3 * (size_t)model->triangle_count; t += 3)
        printf("f %d/%d %d/%d %d/%d\n", t[2] + 1, t[2] + 1, t[1] + 1, t[1] + 1, t[0] + 1, t[0] + 1);
    free(joints);
    return NULL;
}

int main(int argc, char **argv)
{
    static unsigned char file[MAX_FILE];
    qsk_model model;
    const char *error = qsk_read(&model, file, fread(file, 1, sizeof file, stdin), MAX_MEMORY);
    if (!error)
        error = print_pose(&model, argc > 1 ? argv[1] : NULL, argc > 2 ? strtod(argv[2], NULL) : 0);
    qsk_free(&model);
    if (error)
        fprintf(stderr, "to_obj: %s\n", error);
    return error ? 2 : 0;
}
