/* What the GPU rows skin: a model's meshes as one, in the four-weight bind form and in the exact form. */
#ifndef QSKINBENCH_SUBJECT_H
#define QSKINBENCH_SUBJECT_H

#include "qskin/instance.h"
#include "qskinbench/results/results.h"

enum { FULL_WEIGHT = 65535 };

typedef struct subject_vertex {
    qs_vec3 position, normal;
    uint16_t joints[4], weights[4]; /* the bind form: strongest first, summing to FULL_WEIGHT */
    uint32_t bind_count;
    uint32_t first_weight, weight_count; /* the exact form */
} subject_vertex;

/* The model that is measured, and how it moves. */
typedef struct actor {
    qs_model *model;
    qs_instance *instance;
    int32_t clip;
    const char *skin; /* or NULL */
} actor;

typedef struct subject {
    const actor *actor; /* NULL for a probe, whose poses are made up */
    uint32_t joint_count, vertex_count, triangle_count, weight_count;
    subject_vertex *vertices;
    uint32_t *triangles;
    qs_weight *weights;
    uint32_t *weight_joints;
    float (*rest_inverses)[6]; /* of a planar model's joints; otherwise NULL */
    float diagonal;
} subject;

/* With no skin named, a skeleton that shows nothing wears its first skin that shows something. */
bool actor_load(actor *a, const qs_source *sources, size_t count, const qs_load_opts *opts, const char *clip,
                const char *skin, qs_error *err);
void actor_release(actor *a);
/* Spreads any number of instances evenly over the clip. */
double actor_time(const actor *a, uint32_t instance);

subject subject_from_actor(const actor *a);
/* The same with the joints, weights and vertices that a sweep asks for. */
subject subject_reshaped(const subject *from, const uint32_t axes[AXIS_COUNT]);
/* A few vertices that reach across a palette of this size, to its very end. */
subject subject_probe(uint32_t joint_count);
void subject_release(subject *s);

/* Writes joint_count transforms. */
void subject_pose(const subject *s, uint32_t instance, qs_transform *palette);
/* Sets a vertex's bind form from `count` weights, strongest first. */
void set_bind_weights(subject_vertex *vertex, const uint32_t *joints, const float *weights, uint32_t count);

#endif
