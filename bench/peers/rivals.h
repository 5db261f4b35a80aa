/* The peers' code, behind plain functions. */
#ifndef QS_PEERS_RIVALS_H
#define QS_PEERS_RIVALS_H

#include "qskin/transform.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Vertices in the four-weight bind form, strongest weight first. */
typedef struct bind_vertices {
    float *in, *out; /* six floats a vertex: position and normal */
    float *weights;  /* four a vertex */
    unsigned char *joints;
} bind_vertices;

/* Both palettes are made from twelve floats a joint, and are for free(). */
void *ogre_palette(const float *rows, size_t joint_count);
void ogre_skin(const void *palette, bind_vertices vertices, size_t first, size_t count, size_t weights_each);

void *cglm_palette(const float *rows, size_t joint_count);
void cglm_skin(void *palette, bind_vertices vertices, size_t count);

/* Keys and results are aligned to 32 bytes. */
typedef struct cglm_clip {
    qs_transform *keys; /* a row of joints for each frame */
    int32_t *parents;
    uint32_t joint_count, frame_count;
    double frame_rate;
} cglm_clip;
void cglm_pose(const cglm_clip *clip, double time, qs_transform *world);

/* Does FMA_PROBE_COUNT multiply-adds of floats, eight at a time, as fast as this CPU can. */
enum { FMA_PROBE_COUNT = 12 * 8 * 4096 };
void fma_probe(void *sum);

#ifdef __cplusplus
}
#endif

#endif
