#include "qskinbench/measure/crowd.h"

#include <math.h>

#include "qskinbench/measure/reference.h"

enum { MAX_SIDE = 4096, MIN_CELL = 4, PICTURED_COLUMNS = 4, SAMPLED_TRIANGLES = 2048 };
static const double pixels_a_triangle = 4;
static const float zoom = 1.1f; /* a diagonal is this many cells long, since no view shows all of it */

/* An orthographic view, and its lights, in the model's axes. Depth is shrunk to stay clear of the clip planes. */
typedef struct view {
    qs_vec3 right, up, depth, key, sky;
} view;

static view view_of(const geometry *g)
{
    static const view planar = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 0 }, { 0.48f, -0.6f, 0.64f }, { 0, 0, 1 } };
    static const view z_up = {
        { 0.8f, 0.6f, 0 }, { -0.168f, 0.224f, 0.96f }, { -0.144f, 0.192f, -0.07f }, { 0.48f, -0.6f, 0.64f }, { 0, 0, 1 }
    };
    static const view y_up = { { 0.8f, 0, -0.6f },
                               { -0.168f, 0.96f, -0.224f },
                               { -0.144f, -0.07f, -0.192f },
                               { 0.48f, 0.64f, 0.6f },
                               { 0, 1, 0 } };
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
    GLint allowed = 0;
    glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &allowed);
    double area = triangle_area(s), most = fmin(allowed, MAX_SIDE);
    double cell = area > 0 ? fmin(fmax(round(sqrt(pixels_a_triangle / area)), MIN_CELL), most) : MIN_CELL;
    double columns = fmin(ceil(sqrt(characters)), floor(most / cell));
    return (crowd){ (uint32_t)columns, (uint32_t)(columns * cell), area > 0 ? 1 / (area * cell * cell) : 0 };
}

crowd crowd_pictured(uint32_t characters)
{
    return (crowd){ .columns = (uint32_t)fmin(floor(sqrt(characters)), PICTURED_COLUMNS), .side = PICTURE_SIDE };
}

void crowd_aim(const crowd *c, const geometry *g, GLuint program)
{
    view v = view_of(g);
    float columns = (float)c->columns, cell = 2 / columns, corner = cell / 2 - 1;
    /* An unseen character stays inside the view, since clipping it would cost more than skinning it. */
    float k = c->side > 1 ? zoom * cell / g->diagonal : 0;
    const float matrix[4][4] = { { k * v.right.x, k * v.up.x, k * v.depth.x, 0 },
                                 { k * v.right.y, k * v.up.y, k * v.depth.y, 0 },
                                 { k * v.right.z, k * v.up.z, k * v.depth.z, 0 },
                                 { corner, corner, 0, 1 } };
    glUseProgram(program);
    glUniformMatrix4fv(glGetUniformLocation(program, "bench_view"), 1, GL_FALSE, (const float *)matrix);
    glUniform3f(glGetUniformLocation(program, "bench_grid"), columns, 1 / columns, cell);
    glUniform3f(glGetUniformLocation(program, "bench_key"), v.key.x, v.key.y, v.key.z);
    glUniform3f(glGetUniformLocation(program, "bench_sky"), v.sky.x, v.sky.y, v.sky.z);
}
