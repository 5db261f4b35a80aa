#include "qskinplay/facing.h"

#include <math.h>
#include <stdlib.h>

enum { CELLS = 11 };

/* A model faces x only if it is more symmetric that way by this share of its vertices, so that a near tie is stable. */
#define CLEAR_MARGIN 0.05

/* Vertices counted in a grid that is centred on the upright axis. */
typedef struct grid {
    float reach[2], bottom, top;
    int32_t counts[CELLS][CELLS][CELLS];
    double total;
} grid;

static void measure(grid *self, qs_vec3 point)
{
    self->reach[0] = fmaxf(self->reach[0], fabsf(point.x));
    self->reach[1] = fmaxf(self->reach[1], fabsf(point.z));
    self->bottom = fminf(self->bottom, point.y);
    self->top = fmaxf(self->top, point.y);
}

/* There is an odd number of cells, so that vertices on a plane of symmetry fall in the middle of one. */
static int cell(float value, float low, float high)
{
    return high > low ? (int)lroundf((value - low) / (high - low) * (CELLS - 1)) : CELLS / 2;
}

static void count(grid *self, qs_vec3 point)
{
    self->counts[cell(point.x, -self->reach[0], self->reach[0])][cell(point.y, self->bottom, self->top)]
                [cell(point.z, -self->reach[1], self->reach[1])]++;
    self->total++;
}

static void visit(const qs_model *model, qs_quat upright, void (*step)(grid *, qs_vec3), grid *self)
{
    const qs_mesh *mesh;
    for (uint32_t i = 0; (mesh = qs_model_mesh(model, i)); i++) {
        for (uint32_t v = 0; v < mesh->vertex_count; v++)
            step(self, qs_quat_rotate(upright, mesh->positions[v]));
    }
}

qs_vec3 guess_front(const qs_model *model, qs_quat upright)
{
    grid self = { .bottom = INFINITY, .top = -INFINITY };
    visit(model, upright, measure, &self);
    visit(model, upright, count, &self);
    double unlike_in_x = 0, unlike_in_z = 0;
    for (int i = 0; i < CELLS * CELLS * CELLS; i++) {
        int x = i % CELLS, y = i / CELLS % CELLS, z = i / (CELLS * CELLS);
        unlike_in_x += abs(self.counts[x][y][z] - self.counts[CELLS - 1 - x][y][z]);
        unlike_in_z += abs(self.counts[x][y][z] - self.counts[x][y][CELLS - 1 - z]);
    }
    return unlike_in_x - unlike_in_z > CLEAR_MARGIN * self.total ? (qs_vec3){ 1, 0, 0 } : (qs_vec3){ 0, 0, 1 };
}
