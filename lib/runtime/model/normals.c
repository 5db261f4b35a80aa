/* A normal is the sum of the faces round a point, weighted by area. Vertices at the same point share it, in one mesh
 * or several, so that texture seams do not show. */
#include "runtime/model/normals.h"

#include "runtime/base/group.h"
#include "runtime/math/vector.h"

#define CELLS_PER_DIAGONAL 131072.0

typedef struct point_sum {
    qs_vec3 sum;
    float length_squared; /* of its parts, added up */
} point_sum;

static void add_faces(qs_vec3 *sums, const qs_mesh *mesh, float unit)
{
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corners = &mesh->triangles[3 * t];
        qs_vec3 origin = mesh->positions[corners[0]];
        /* Clockwise fronts. Scaled to the model's size, so that areas neither overflow nor vanish. */
        qs_vec3 face = qs_cross(qs_scale(qs_subtract(mesh->positions[corners[2]], origin), unit),
                                qs_scale(qs_subtract(mesh->positions[corners[1]], origin), unit));
        for (int c = 0; c < 3; c++)
            sums[corners[c]] = qs_add(sums[corners[c]], face);
    }
}

/* The cell of a fine grid, counted from any vertex, so each coordinate fits in 19 bits. */
static uint64_t cell_of(qs_vec3 p, qs_vec3 origin, float unit)
{
    qs_vec3 offset = qs_scale(qs_subtract(p, origin), unit);
    return (uint64_t)(int64_t)((offset.x + 2.0) * CELLS_PER_DIAGONAL + 0.5) << 40 |
           (uint64_t)(int64_t)((offset.y + 2.0) * CELLS_PER_DIAGONAL + 0.5) << 20 |
           (uint64_t)(int64_t)((offset.z + 2.0) * CELLS_PER_DIAGONAL + 0.5);
}

static uint32_t *weld(qs_loader *loader, const qs_model *model, float unit)
{
    size_t count = model->info.max_vertices, next = 0;
    uint64_t *cells = qs_scratch_raw(loader, count, sizeof *cells);
    uint32_t *leaders = cells ? qs_scratch_raw(loader, count + qs_group_table_size(count), sizeof *leaders) : NULL;
    if (!leaders)
        return NULL;
    qs_vec3 origin = { 0, 0, 0 };
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        const qs_mesh *mesh = &model->meshes[m].info;
        for (uint32_t v = 0; v < mesh->vertex_count; v++, next++) {
            origin = next ? origin : mesh->positions[v];
            cells[next] = cell_of(mesh->positions[v], origin, unit);
        }
    }
    qs_group_keys(leaders, cells, count, leaders + count);
    return leaders;
}

static qs_vec3 choose_normal(qs_vec3 own, const point_sum *point)
{
    /* The two sides of a double-sided sheet cancel, and then each keeps its own. */
    qs_vec3 normal = qs_dot(point->sum, point->sum) > 0.01f * point->length_squared ? point->sum : own;
    double length = sqrt((double)normal.x * normal.x + (double)normal.y * normal.y + (double)normal.z * normal.z);
    return length > 1e-30 ? qs_scale(normal, (float)(1 / length)) : (qs_vec3){ 0, 0, 1 };
}

bool qs_make_normals(qs_loader *loader, qs_model *model)
{
    uint32_t count = model->info.max_vertices;
    float unit = 1 / model->info.diagonal;
    const uint32_t *leaders = weld(loader, model, unit);
    point_sum *points = leaders ? qs_scratch(loader, count, sizeof *points) : NULL;
    qs_vec3 *normals = points ? qs_keep(loader, count, sizeof *normals) : NULL;
    if (!normals)
        return false;
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        qs_mesh *mesh = &model->meshes[m].info;
        add_faces(normals + model->draws[m].first_vertex, mesh, unit);
        mesh->normals = mesh->normals ? mesh->normals : normals + model->draws[m].first_vertex;
    }
    for (uint32_t v = 0; v < count; v++) {
        point_sum *point = &points[leaders[v]];
        *point = (point_sum){ qs_add(point->sum, normals[v]), point->length_squared + qs_dot(normals[v], normals[v]) };
    }
    for (uint32_t v = 0; v < count; v++)
        normals[v] = choose_normal(normals[v], &points[leaders[v]]);
    return true;
}
