/* Geometries that no file holds: those of sweeps, and the probe that finds how many joints a palette takes. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/measure/geometry.h"

enum { PROBE_VERTICES = 256, PROBE_DIAGONAL = 4, BIND_WEIGHTS = 4 };
/* Of FULL_WEIGHT, about a thousandth: too little to change the shape, and too much to be rounded away. */
enum { SLIGHT_WEIGHT = 64 };

static void add_weight(geometry *s, geometry_vertex *vertex, qs_weight weight, uint32_t joint)
{
    size_t count = s->weight_count;
    *APPEND(s->weights, count) = weight;
    *APPEND(s->weight_joints, s->weight_count) = joint;
    vertex->weight_count++;
}

static float forced_weight(const geometry_vertex *vertex, uint32_t index)
{
    return index < vertex->bind_count ? fmaxf(vertex->weights[index], SLIGHT_WEIGHT) : SLIGHT_WEIGHT;
}

/* Gives the vertex exactly `count` weights: its strongest, then slight ones on the joints that follow. */
static void force_weights(geometry *s, geometry_vertex *vertex, uint32_t count)
{
    const geometry_vertex own = *vertex;
    uint32_t joints[BIND_WEIGHTS];
    float weights[BIND_WEIGHTS], total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += forced_weight(&own, i);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t joint = i < own.bind_count ? own.joints[i] : (own.joints[0] + i) % s->joint_count;
        float weight = forced_weight(&own, i) / total;
        add_weight(s, vertex, (qs_weight){ own.position, weight }, joint);
        if (i < BIND_WEIGHTS) {
            joints[i] = joint;
            weights[i] = weight;
        }
    }
    set_bind_weights(vertex, joints, weights, count < BIND_WEIGHTS ? count : BIND_WEIGHTS);
}

/* A larger palette repeats the skeleton, and each stretch of vertices uses another repeat. A smaller one wraps. */
static uint32_t moved_joint(const geometry *to, const geometry *from, uint32_t vertex, uint32_t joint)
{
    uint32_t repeats = (to->joint_count + from->joint_count - 1) / from->joint_count;
    uint32_t moved = joint + from->joint_count * (uint32_t)((uint64_t)vertex * repeats / to->vertex_count);
    return moved < to->joint_count ? moved : joint % to->joint_count;
}

static void repeat_triangles(geometry *to, const geometry *from)
{
    size_t repeats = (size_t)ceil((double)to->vertex_count / from->vertex_count);
    to->triangles = must_allocate(3 * repeats * from->triangle_count, sizeof *to->triangles);
    for (size_t i = 0; i < repeats * from->triangle_count; i++) {
        uint32_t *corners = to->triangles + 3 * (size_t)to->triangle_count;
        bool whole = true;
        for (size_t corner = 0; corner < 3; corner++) {
            corners[corner] = from->triangles[3 * (i % from->triangle_count) + corner] +
                              (uint32_t)(i / from->triangle_count) * from->vertex_count;
            whole &= corners[corner] < to->vertex_count;
        }
        to->triangle_count += whole;
    }
}

geometry geometry_reshaped(const geometry *from, const uint32_t axes[AXIS_COUNT])
{
    geometry to = { .character = from->character,
                    .joint_count = axes[AXIS_JOINTS] ? axes[AXIS_JOINTS] : from->joint_count,
                    .vertex_count = axes[AXIS_VERTICES] ? axes[AXIS_VERTICES] : from->vertex_count,
                    .diagonal = from->diagonal,
                    .tangents = from->tangents,
                    .y_up = from->y_up,
                    .mirrors = from->mirrors };
    to.vertices = must_allocate(to.vertex_count, sizeof *to.vertices);
    for (uint32_t v = 0; v < to.vertex_count; v++) {
        const geometry_vertex *source = &from->vertices[v % from->vertex_count];
        geometry_vertex *vertex = &to.vertices[v];
        *vertex = *source;
        vertex->first_weight = to.weight_count;
        vertex->weight_count = 0;
        for (int i = 0; i < BIND_WEIGHTS; i++)
            vertex->joints[i] = (uint16_t)moved_joint(&to, from, v, source->joints[i]);
        if (axes[AXIS_WEIGHTS]) {
            force_weights(&to, vertex, axes[AXIS_WEIGHTS]);
            continue;
        }
        for (uint32_t i = source->first_weight; i < source->first_weight + source->weight_count; i++)
            add_weight(&to, vertex, from->weights[i], moved_joint(&to, from, v, from->weight_joints[i]));
    }
    repeat_triangles(&to, from);
    if (from->rest_inverses) {
        to.rest_inverses = must_allocate(from->joint_count, sizeof *to.rest_inverses);
        memcpy(to.rest_inverses, from->rest_inverses, from->joint_count * sizeof *to.rest_inverses);
    }
    return to;
}

geometry geometry_probe(uint32_t joint_count)
{
    geometry s = { .joint_count = joint_count, .vertex_count = PROBE_VERTICES, .diagonal = PROBE_DIAGONAL };
    s.vertices = must_allocate(PROBE_VERTICES, sizeof *s.vertices);
    for (uint32_t v = 0; v < PROBE_VERTICES; v++) {
        s.vertices[v] = (geometry_vertex){ .position = { 1, 0.5f, (float)v / PROBE_VERTICES },
                                           .normal = { 0, 0, 1 },
                                           .joints = { (uint16_t)(v * (joint_count - 1) / (PROBE_VERTICES - 1)) },
                                           .weights = { FULL_WEIGHT },
                                           .bind_count = 1,
                                           .first_weight = s.weight_count };
        force_weights(&s, &s.vertices[v], BIND_WEIGHTS);
    }
    return s;
}
