/* A vertex's tangent is the direction in which u grows, averaged over its faces by their angles there and made square
 * to its normal. Its sign is that of most of those faces. Vertices are not split, so one on the seam of a mirrored
 * texture takes the side with the larger angle. */
#include "runtime/model/normals.h"

#include <math.h>

#include "runtime/math/vector.h"

/* For faces whose texture is not mirrored, and for those whose is. */
typedef struct tangent_sums {
    qs_vec3 along[2];
    float angle[2];
} tangent_sums;

static qs_vec3 unit_or_zero(qs_vec3 v)
{
    double length = sqrt((double)v.x * v.x + (double)v.y * v.y + (double)v.z * v.z);
    return length > 1e-30 && isfinite(length) ? qs_scale(v, (float)(1 / length)) : (qs_vec3){ 0, 0, 0 };
}

static qs_vec3 square_to(qs_vec3 v, qs_vec3 normal)
{
    return qs_subtract(v, qs_scale(normal, qs_dot(v, normal)));
}

static void add_face(tangent_sums *sums, const qs_mesh *mesh, const float *uvs, const uint32_t corners[3])
{
    const qs_vec3 *p = mesh->positions;
    const float *uv[3] = { uvs + 2 * (size_t)corners[0], uvs + 2 * (size_t)corners[1], uvs + 2 * (size_t)corners[2] };
    qs_vec3 e1 = qs_subtract(p[corners[1]], p[corners[0]]), e2 = qs_subtract(p[corners[2]], p[corners[0]]);
    float u1 = uv[1][0] - uv[0][0], v1 = uv[1][1] - uv[0][1], u2 = uv[2][0] - uv[0][0], v2 = uv[2][1] - uv[0][1];
    float area = u1 * v2 - u2 * v1, sign = area < 0 ? -1 : 1;
    if (!(fabsf(area) > 0))
        return;
    qs_vec3 along = unit_or_zero(qs_subtract(qs_scale(e1, sign * v2), qs_scale(e2, sign * v1)));
    qs_vec3 up = unit_or_zero(qs_subtract(qs_scale(e1, sign * u2), qs_scale(e2, sign * u1)));
    for (int c = 0; c < 3; c++) {
        uint32_t vertex = corners[c];
        qs_vec3 a = unit_or_zero(qs_subtract(p[corners[(c + 1) % 3]], p[vertex]));
        qs_vec3 b = unit_or_zero(qs_subtract(p[corners[(c + 2) % 3]], p[vertex]));
        /* A chord stands in for the angle: libm's last bits would differ between systems, and a packed file with them.
         */
        qs_vec3 chord = qs_subtract(a, b), normal = mesh->normals[vertex];
        float angle = sqrtf(qs_dot(chord, chord));
        int side = qs_dot(qs_cross(normal, along), up) < 0;
        sums[vertex].along[side] =
            qs_add(sums[vertex].along[side], qs_scale(unit_or_zero(square_to(along, normal)), angle));
        sums[vertex].angle[side] += angle;
    }
}

static void put_tangent(float out[4], const tangent_sums *sums, qs_vec3 normal)
{
    int side = sums->angle[1] > sums->angle[0];
    qs_vec3 tangent = square_to(unit_or_zero(sums->along[side]), normal);
    if (!(qs_dot(tangent, tangent) > 0.01f)) /* no usable texture coordinates: any direction will do */
        tangent = square_to(fabsf(normal.x) < 0.8f ? (qs_vec3){ 1, 0, 0 } : (qs_vec3){ 0, 1, 0 }, normal);
    tangent = unit_or_zero(tangent);
    out[0] = tangent.x;
    out[1] = tangent.y;
    out[2] = tangent.z;
    out[3] = side ? -1 : 1;
}

static bool follow_normals(qs_loader *loader, const qs_mesh *mesh, qs_morph_target *target)
{
    qs_vec3 *moves = qs_keep_raw(loader, target->vertex_count, sizeof *moves);
    for (size_t i = 0; moves && i < target->vertex_count; i++) {
        size_t vertex = target->vertices[i];
        qs_vec3 tangent = *(const qs_vec3 *)(mesh->tangents + 4 * vertex);
        qs_vec3 normal = unit_or_zero(qs_add(mesh->normals[vertex], target->normal_moves[i]));
        qs_vec3 turned = unit_or_zero(square_to(tangent, normal));
        moves[i] = qs_dot(turned, turned) > 0 ? qs_subtract(turned, tangent) : turned;
    }
    target->tangent_moves = moves;
    return moves != NULL;
}

bool qs_make_tangents(qs_loader *loader, qs_mesh_data *data)
{
    qs_mesh *mesh = &data->info;
    tangent_sums *sums = qs_scratch(loader, mesh->vertex_count, sizeof *sums);
    float *tangents = sums ? qs_keep_raw(loader, mesh->vertex_count, 4 * sizeof *tangents) : NULL;
    if (!tangents)
        return false;
    /* A normal map is read in the frame of its own texture coordinates, which need not be the colour's. */
    const qs_map *map = mesh->surface ? &mesh->surface->maps[QS_MAP_NORMAL] : NULL;
    const float *uvs = map && map->image >= 0 ? qs_mesh_uvs(mesh, map->uv_set) : mesh->uvs;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        add_face(sums, mesh, uvs, mesh->triangles + 3 * t);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        put_tangent(tangents + 4 * vertex, &sums[vertex], mesh->normals[vertex]);
    mesh->tangents = tangents;
    for (uint32_t t = 0; t < data->target_count; t++)
        if (data->targets[t].normal_moves && !follow_normals(loader, mesh, (qs_morph_target *)&data->targets[t]))
            return false;
    return true;
}
