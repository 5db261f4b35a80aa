/* What the GPU rows skin: a model's meshes as one, in the four-weight bind form and in the exact form. */
#ifndef QSKINBENCH_GEOMETRY_H
#define QSKINBENCH_GEOMETRY_H

#include "qskin/instance.h"
#include "qskinbench/results/results.h"

enum { FULL_WEIGHT = 65535 };

typedef struct geometry_vertex {
    qs_vec3 position, normal, tangent;
    float tangent_sign;
    uint16_t joints[4], weights[4]; /* the bind form: strongest first, summing to FULL_WEIGHT */
    uint32_t bind_count;
    uint32_t first_weight, weight_count; /* the exact form */
} geometry_vertex;

/* The model that is measured, and how it moves. */
typedef struct character {
    qs_model *model;
    qs_instance *instance;
    int32_t clip;
    const char *skin; /* or NULL */
    bool tangents;    /* whether rows skin them */
} character;

typedef struct geometry {
    const character *character; /* NULL for a probe, whose poses are made up */
    uint32_t joint_count, vertex_count, triangle_count, weight_count;
    geometry_vertex *vertices;
    uint32_t *triangles;
    qs_weight *weights;
    uint32_t *weight_joints;
    float (*rest_inverses)[6]; /* of a planar model's joints; otherwise NULL */
    float diagonal;
    bool tangents, y_up;
    bool mirrors; /* some pose has a joint with a negative scale */
} geometry;

/* QS_LOAD_TANGENTS in `opts` asks for rows that skin them. With no skin named, a skeleton that shows nothing wears its
 * first skin that shows something. */
bool character_load(character *a, const qs_source *sources, size_t count, const qs_load_opts *opts, const char *clip,
                    const char *skin, qs_error *err);
void character_release(character *a);
/* Spreads any number of instances evenly over the clip. */
double character_time(const character *a, uint32_t instance);

geometry geometry_from_character(const character *a);
/* The same with the joints, weights and vertices that a sweep asks for. */
geometry geometry_reshaped(const geometry *from, const uint32_t axes[AXIS_COUNT]);
/* A few vertices that reach across a palette of this size, to its very end. */
geometry geometry_probe(uint32_t joint_count);
void geometry_release(geometry *s);

/* Writes joint_count transforms. */
void geometry_pose(const geometry *s, uint32_t instance, qs_transform *palette);
/* Looks through enough of the poses to cover the clip. */
bool geometry_mirrors(const geometry *s);
/* Sets a vertex's bind form from `count` weights, strongest first. */
void set_bind_weights(geometry_vertex *vertex, const uint32_t *joints, const float *weights, uint32_t count);

#endif
