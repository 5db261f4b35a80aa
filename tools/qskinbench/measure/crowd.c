#include "qskinbench/measure/crowd.h"

#include <math.h>

#include "qskinbench/measure/reference.h"

enum { MAX_SIDE = 4096, MIN_CELL = 4, PICTURED_COLUMNS = 4, SAMPLED_TRIANGLES = 2048 };
static const double pixels_a_triangle = 4;
static const float zoom = 1.1f; /* a diagonal is this many cells long, since no view shows all of it */

static const float depth_scale = 0.125f;                /* which keeps a character clear of the clip planes */
static const float shadow_turns[] = { 0, 0.9f, -0.9f }; /* radians from the viewer, round the picture's vertical */

/* An orthographic view and its light, in the model's axes. */
typedef struct view {
    qs_vec3 right, up, away, light;
} view;

static view view_of(const geometry *g)
{
    static const view planar = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 0 }, { 0.48f, -0.6f, 0.64f } };
    static const view z_up = {
        { 0.8f, 0.6f, 0 }, { -0.168f, 0.224f, 0.96f }, { -0.576f, 0.768f, -0.28f }, { 0.48f, -0.6f, 0.64f }
    };
    static const view y_up = {
        { 0.8f, 0, -0.6f }, { -0.168f, 0.96f, -0.224f }, { -0.576f, -0.28f, -0.768f }, { 0.48f, 0.64f, 0.6f }
    };
    return g->rest_inverses ? planar : g->y_up ? y_up : z_up;
}

static double along(qs_vec3 direction, const double point[3])
{
    return direction.x * point[0] + direction.y * point[1] + direction.z * point[2];
}

/* The mean area of a triangle as it is seen in the first pose, in a cell whose side is 1. */
static double triangle_area(scene *s)
{
    const geometry *g = s->geometry;
    view v = view_of(g);
    double sum = 0, count = 0, scale = zoom / g->diagonal;
    scene_need_poses(s, 1);
    for (size_t i = 0; i < g->triangle_count; i += g->triangle_count / SAMPLED_TRIANGLES + 1, count++) {
        double x[3], y[3];
        for (size_t corner = 0; corner < 3; corner++) {
            skinned point = skin_bind_form(&g->vertices[g->triangles[3 * i + corner]], s->poses);
            x[corner] = scale * along(v.right, point.position);
            y[corner] = scale * along(v.up, point.position);
        }
        sum += fabs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])) / 2;
    }
    return sum / count;
}

crowd crowd_unseen(double characters)
{
    return (crowd){ .columns = (uint32_t)ceil(sqrt(characters)), .side = 1 };
}

crowd crowd_shaded(scene *s, uint32_t characters)
{

    double area = triangle_area(s), most = fmin(s->device->max_side, MAX_SIDE);
    double cell = area > 0 ? fmin(fmax(round(sqrt(pixels_a_triangle / area)), MIN_CELL), most) : MIN_CELL;
    double columns = fmin(ceil(sqrt(characters)), floor(most / cell));
    return (crowd){ (uint32_t)columns, (uint32_t)(columns * cell), area > 0 ? 1 / (area * cell * cell) : 0 };
}

crowd crowd_pictured(uint32_t characters)
{
    return (crowd){ .columns = (uint32_t)fmin(floor(sqrt(characters)), PICTURED_COLUMNS), .side = PICTURE_SIDE };
}

pass_constants crowd_constants(const crowd *c, const scene *s, uint32_t shadow, uint32_t copies)
{
    view v = view_of(s->geometry);
    float half = s->geometry->rest_inverses ? 0 : shadow_turns[shadow] / 2;
    qs_quat turn = qs_quat_exp((qs_vec3){ half * v.up.x, half * v.up.y, half * v.up.z });
    const qs_vec3 axes[3] = { qs_quat_rotate(turn, v.right), v.up, qs_quat_rotate(turn, v.away) };
    float columns = (float)c->columns, cell = 2 / columns, corner = cell / 2 - 1;
    /* An unseen character stays inside the view, since clipping it would cost more than skinning it. Depth stays
     * between 0 and 1, which suits both APIs. */
    float scale = c->side > 1 ? zoom * cell / s->geometry->diagonal : 0;
    const float scales[3] = { scale, scale, scale * depth_scale }, origin[3] = { corner, corner, 0.5f };
    const double middle[3] = { s->middle.x, s->middle.y, s->middle.z };
    pass_constants made = { .view[3][3] = 1,
                            .grid = { columns, 1 / columns, cell, 0 },
                            .light = { v.light.x, v.light.y, v.light.z, 1 / (float)copies } };
    for (int i = 0; i < 3; i++) {
        made.view[0][i] = scales[i] * axes[i].x;
        made.view[1][i] = scales[i] * axes[i].y;
        made.view[2][i] = scales[i] * axes[i].z;
        made.view[3][i] = origin[i] - scales[i] * (float)along(axes[i], middle);
    }
    return made;
}
