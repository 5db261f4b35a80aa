/* Positions for a planar model. Its meshes come and go and deform, so it has no layout; but it has many weights for
 * each joint, and needs no z. So each joint becomes a 2D map once, and a weight then costs two multiplications. */
#ifndef QS_RUNTIME_SKIN_PLANAR_LANES_H
#define QS_RUNTIME_SKIN_PLANAR_LANES_H

#include "runtime/math/lanes_transform.h"
#include "runtime/skin/kernels.h"

enum { MOST_PLANAR_JOINTS = 1024 }; /* their maps are on the stack */

/* The two halves of axes * (u, u, v, v) + origin add up to the image of (u, v). */
typedef struct planar_map {
    quad axes, origin;
} planar_map;

typedef double unaligned_pair __attribute__((may_alias, aligned(sizeof(float))));

/* Reads into the palette's padding. */
LANES_INLINE void find_maps(planar_map *maps, const qs_transform *palette, uint32_t count)
{
    for (uint32_t first = 0; first < count; first += LANES) {
        lanes_transform t = load_adjacent(&palette[first], LANES);
        lanes twice = t.scale + t.scale, xy = t.u.x * t.u.y, zz = t.u.z * t.u.z;
        float *rows[LANES];
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            rows[lane] = (float *)&maps[first + lane];
        store_columns(rows, nmadd(twice, madd(t.u.y, t.u.y, zz), t.scale), twice * madd(t.w, t.u.z, xy),
                      twice * nmadd(t.w, t.u.z, xy), nmadd(twice, madd(t.u.x, t.u.x, zz), t.scale), 4);
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            maps[first + lane].origin =
                (quad){ palette[first + lane].translation.x, palette[first + lane].translation.y, 0, 0 };
    }
}

LANES_INLINE quad quad_madd(quad a, quad b, quad c)
{
#if LANES == 8
    return _mm_fmadd_ps(a, b, c);
#else
    return madd(a, b, c);
#endif
}

LANES_INLINE quad add_pull(quad sum, const planar_map *map, const qs_weight *weight)
{
    quad w;
    memcpy(&w, weight, sizeof w);
    quad moved = quad_madd(map->axes, (quad){ w[0], w[0], w[1], w[1] }, map->origin);
    float share = weight->weight;
    return quad_madd(moved, (quad){ share, share, share, share }, sum);
}

LANES_INLINE void store_planar(float *out, quad halves)
{
    /* As a double, x and y are stored straight from the vector register. */
    typedef double pairs __attribute__((vector_size(sizeof(quad))));
    pairs sum = (pairs)(halves + (quad){ halves[2], halves[3], halves[2], halves[3] });
    *(unaligned_pair *)out = sum[0];
    out[2] = 0;
}

/* Most draws are four vertices of one weight each. They need no loop, and each quad of a vector takes a vertex. */
LANES_INLINE void skin_four(float *out, size_t stride, const planar_map *maps, const qs_draw *draw)
{
    const uint32_t *joints = draw->mesh->weight_joints;
    const qs_weight *weights = draw->weights;
    UNROLLED
    for (size_t vertex = 0; vertex < 4; vertex += QUADS) {
        const planar_map *first = &maps[joints[vertex]], *second = &maps[joints[vertex + QUADS - 1]];
        lanes w = load(&weights[vertex]), axes = load_quads(&first->axes, &second->axes);
        lanes halves = madd(axes, SWIZZLE(w, 0, 0, 1, 1), load_quads(&first->origin, &second->origin));
        halves *= SWIZZLE(w, 3, 3, 3, 3);
        UNROLLED
        for (int i = 0; i < QUADS; i++, out = qs_strided(out, stride, 1))
            store_planar(out, quad_of(halves, i));
    }
}

LANES_APART void skin_planar_draw(const qs_skin_job *job, const planar_map *maps, const qs_draw *draw)
{
    qs_share share = qs_share_of(job, draw->mesh->vertex_count);
    if (share.first == share.end)
        return;
    const uint32_t *starts = draw->mesh->weight_starts, *joints = draw->mesh->weight_joints;
    const qs_weight *weights = draw->weights;
    size_t stride = job->position_stride;
    float *out = qs_strided(job->positions, stride, (size_t)draw->first_vertex + share.first);
    if (draw->mesh->max_weights == 1 && draw->mesh->weight_count == draw->mesh->vertex_count) {
        for (size_t vertex = share.first; vertex < share.end; vertex++, out = qs_strided(out, stride, 1))
            store_planar(out, add_pull((quad){ 0 }, &maps[joints[vertex]], &weights[vertex]));
        return;
    }
    const uint32_t *joint = &joints[starts[share.first]];
    const qs_weight *weight = &weights[starts[share.first]];
    for (const uint32_t *start = &starts[share.first]; start < &starts[share.end];
         start++, out = qs_strided(out, stride, 1)) {
        quad sum = { 0, 0, 0, 0 };
        const uint32_t *stop = &joints[start[1]];
        /* Few vertices have more than three weights, so few take a backward jump. */
        UNROLLED
        for (int i = 0; i < 3; i++) {
            if (__builtin_expect(joint == stop, 0))
                break;
            sum = add_pull(sum, &maps[*joint++], weight++);
        }
        while (__builtin_expect(joint < stop, 0))
            sum = add_pull(sum, &maps[*joint++], weight++);
        store_planar(out, sum);
    }
}

static LANES_TARGET void skin_planar(const qs_skin_work *work)
{
    planar_map maps[MOST_PLANAR_JOINTS];
    const qs_skin_job *job = &work->job;
    find_maps(maps, work->palette, work->joint_count);
    float *positions = job->positions;
    size_t stride = job->position_stride;
    bool whole = job->part_count == 1;
    const qs_draw *end = work->draws + work->draw_count;
    for (const qs_draw *draw = work->draws; draw < end; draw++) {
        const qs_mesh *mesh = draw->mesh;
        if (whole && mesh->vertex_count == 4 && mesh->weight_count == 4 && mesh->max_weights == 1)
            skin_four(qs_strided(positions, stride, draw->first_vertex), stride, maps, draw);
        else
            skin_planar_draw(job, maps, draw);
    }
    for (const qs_draw *draw = work->draws; job->normals && draw < end; draw++) {
        qs_share share = qs_share_of(job, draw->mesh->vertex_count);
        for (size_t vertex = share.first; vertex < share.end; vertex++)
            store_part(qs_strided(job->normals, job->normal_stride, draw->first_vertex + vertex), (quad){ 0, 0, 1 }, 0,
                       3);
    }
}

#endif
