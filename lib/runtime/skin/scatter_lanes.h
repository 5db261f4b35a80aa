/* From a vertex in each lane to the caller's arrays, touching nothing between the outputs. Stores, and the shuffles
 * before them, are about half of the kernel's time. */
#ifndef QS_RUNTIME_SKIN_SCATTER_LANES_H
#define QS_RUNTIME_SKIN_SCATTER_LANES_H

#include "runtime/skin/block_lanes.h"
#include "runtime/skin/kernels.h"

/* Adjacent normals each follow their position, and parallel ones have the same stride. */
typedef enum normal_place { NO_NORMALS, NORMALS_ADJACENT, NORMALS_PARALLEL, NORMALS_ANYWHERE } normal_place;

/* The lanes whose addresses are in registers at once. */
enum { GROUP = LANES == 16 ? LANES / 2 : LANES };

/* A copy of the job's pointers that the stores cannot alias. */
typedef struct output {
    float *positions, *normals, *tangents;
    size_t position_stride, normal_stride, tangent_stride;
    normal_place normal_place;
} output;

LANES_INLINE void find_offsets(size_t offsets[GROUP], size_t stride, const uint32_t *vertices)
{
    UNROLLED
    for (int i = 0; i < GROUP; i++)
        offsets[i] = stride * vertices[i];
}

LANES_INLINE void scatter_adjacent(output out, const uint32_t *vertices, skinned v)
{
    lanes heads[4] = { v.position.x, v.position.y, v.position.z, v.normal.x };
    lanes tails[2] = { MIX(v.normal.y, v.normal.z, 0, 4, 1, 5), MIX(v.normal.y, v.normal.z, 2, 6, 3, 7) };
    transpose(heads);
    UNROLLED
    for (int first = 0; first < LANES; first += GROUP) {
        size_t offsets[GROUP];
        find_offsets(offsets, out.position_stride, vertices + first);
        UNROLLED
        for (int lane = first; lane < first + GROUP; lane++) {
            float *row = qs_strided(out.positions, 1, offsets[lane - first]);
            store_part(row, quad_of(heads[lane % 4], lane / 4), 0, 4);
            store_part(row + 4, quad_of(tails[lane / 2 % 2], lane / 4), lane % 2 * 2, 2);
        }
    }
}

/* Three floats for each of GROUP lanes: in one masked store where there is one, and otherwise as a pair and a single.
 */
LANES_INLINE void store_vectors(float *base, const size_t offsets[GROUP], lanes3 v, int first)
{
    lanes pairs[2] = { MIX(v.x, v.y, 0, 4, 1, 5), MIX(v.x, v.y, 2, 6, 3, 7) };
#if LANES == 16
    lanes rows[4] = { MIX(pairs[0], v.z, 0, 1, 4, 4), MIX(pairs[0], v.z, 2, 3, 5, 5), MIX(pairs[1], v.z, 0, 1, 6, 6),
                      MIX(pairs[1], v.z, 2, 3, 7, 7) };
    UNROLLED
    for (int lane = first; lane < first + GROUP; lane++)
        _mm_mask_storeu_ps(qs_strided(base, 1, offsets[lane - first]), 7, quad_of(rows[lane % 4], lane / 4));
#else
    UNROLLED
    for (int lane = first; lane < first + GROUP; lane++) {
        float *row = qs_strided(base, 1, offsets[lane - first]);
        store_part(row, quad_of(pairs[lane / 2 % 2], lane / 4), lane % 2 * 2, 2);
        row[2] = quad_of(v.z, lane / 4)[lane % 4];
    }
#endif
}

/* An array at a time, since neighbouring stores to one cache line go out together. */
LANES_INLINE void scatter_apart(output out, const uint32_t *vertices, skinned v)
{
    UNROLLED
    for (int first = 0; first < LANES; first += GROUP) {
        size_t offsets[GROUP];
        find_offsets(offsets, out.position_stride, vertices + first);
        store_vectors(out.positions, offsets, v.position, first);
        if (out.normal_place == NORMALS_ANYWHERE)
            find_offsets(offsets, out.normal_stride, vertices + first);
        if (out.normal_place != NO_NORMALS)
            store_vectors(out.normals, offsets, v.normal, first);
    }
}

#if LANES == 8
/* Two lanes' vectors as x y z x, in turns from the two heads, and then y z. */
typedef struct lane_pairs {
    lanes heads[2], tails;
} lane_pairs;

LANES_INLINE lane_pairs pair_lanes(lanes3 v)
{
    lanes xy = MIX(v.x, v.y, 0, 2, 4, 6), yz = MIX(v.y, v.z, 1, 3, 5, 7), zx = MIX(v.z, v.x, 0, 2, 5, 7);
    return (lane_pairs){ { MIX(xy, zx, 0, 2, 4, 6), MIX(xy, zx, 1, 3, 5, 7) }, SWIZZLE(yz, 0, 2, 1, 3) };
}

LANES_INLINE void store_pair(float *base, const uint32_t vertices[2], lane_pairs v, int pair, bool consecutive)
{
    float *first = base + 3 * (size_t)vertices[0], *second = consecutive ? first + 3 : base + 3 * (size_t)vertices[1];
    quad head = quad_of(v.heads[pair % 2], pair / 2);
    store_part(first, head, 0, consecutive ? 4 : 2);
    if (!consecutive) {
        first[2] = head[2];
        second[0] = head[3];
    }
    store_part(second + 1, quad_of(v.tails, pair / 2), pair % 2 * 2, 2);
}

/* Stores bound this kernel. In arrays with no gaps, two consecutive vertices need two of them in place of four. */
LANES_INLINE bool store_consecutive(output out, const uint32_t *vertices, skinned v)
{
    if (out.normal_place == NORMALS_ADJACENT || out.normal_place == NORMALS_ANYWHERE ||
        out.position_stride != 3 * sizeof(float))
        return false;
    lane_pairs positions = pair_lanes(v.position), normals = pair_lanes(v.normal);
    UNROLLED
    for (int pair = 0; pair < LANES / 2; pair++) {
        const uint32_t two[2] = { vertices[2 * pair], vertices[2 * pair + 1] };
        /* One branch serves both arrays: a branch for each costs a tenth more. */
        if (__builtin_expect(two[1] == two[0] + 1, 1)) {
            store_pair(out.positions, two, positions, pair, true);
            if (out.normal_place == NORMALS_PARALLEL)
                store_pair(out.normals, two, normals, pair, true);
        } else {
            store_pair(out.positions, two, positions, pair, false);
            if (out.normal_place == NORMALS_PARALLEL)
                store_pair(out.normals, two, normals, pair, false);
        }
    }
    return true;
}
#elif LANES == 16
/* The widest kernel outruns its stores' cache misses, so it asks for the next block's lines. The others only lose. */
LANES_INLINE void prefetch_next(output out, const uint32_t *vertices)
{
    UNROLLED
    for (int lane = LANES; lane < 2 * LANES; lane += 2) {
        __builtin_prefetch(qs_strided(out.positions, out.position_stride, vertices[lane]), 1);
        if (out.normal_place == NORMALS_PARALLEL)
            __builtin_prefetch(qs_strided(out.normals, out.position_stride, vertices[lane]), 1);
    }
}

#define LANE_NUMBERS ((lane_bits){ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 })

/* Stores `unit` floats of x, then of y, then of z, and so on through all three. */
LANES_INLINE void store_woven(float *to, lanes3 v, int unit)
{
    UNROLLED
    for (int part = 0; part < 3; part++) {
        lane_bits place = LANE_NUMBERS + part * LANES, item = place / unit;
        __m512i from = (__m512i)(item / 3 * unit + place % unit + ((item % 3 == 1) & LANES));
        __mmask16 from_z = _mm512_movepi32_mask((__m512i)(item % 3 == 2));
        store(to + part * LANES, _mm512_mask_permutexvar_ps(_mm512_permutex2var_ps(v.x, from, v.y), from_z, from, v.z));
    }
}

/* In real meshes about half of the blocks hold consecutive vertices. With no gaps in the output, those go out whole. */
LANES_INLINE bool store_consecutive(output out, const uint32_t *vertices, skinned v)
{
    size_t floats = out.normal_place == NORMALS_ADJACENT ? 6 : 3;
    if (out.normal_place == NORMALS_ANYWHERE || out.position_stride != floats * sizeof(float) ||
        _mm512_cmpneq_epi32_mask(_mm512_loadu_si512(vertices), (__m512i)(LANE_NUMBERS + (int32_t)vertices[0])))
        return false;
    size_t first = floats * vertices[0];
    if (out.normal_place != NORMALS_ADJACENT) {
        store_woven(out.positions + first, v.position, 1);
        if (out.normal_place == NORMALS_PARALLEL)
            store_woven(out.normals + first, v.normal, 1);
        return true;
    }
    UNROLLED
    for (int half = 0; half < 2; half++) {
        __m512i zip = (__m512i)(LANE_NUMBERS / 2 + LANE_NUMBERS % 2 * LANES + half * LANES / 2);
        lanes3 pairs = { _mm512_permutex2var_ps(v.position.x, zip, v.position.y),
                         _mm512_permutex2var_ps(v.position.z, zip, v.normal.x),
                         _mm512_permutex2var_ps(v.normal.y, zip, v.normal.z) };
        store_woven(out.positions + first + half * 3 * LANES, pairs, 2);
    }
    return true;
}
#endif

LANES_INLINE void scatter(output out, const uint32_t *vertices, skinned v)
{
#if LANES == 16
    prefetch_next(out, vertices);
#endif
#if LANES >= 8
    if (store_consecutive(out, vertices, v))
        return;
#endif
    if (out.normal_place == NORMALS_ADJACENT)
        scatter_adjacent(out, vertices, v);
    else
        scatter_apart(out, vertices, v);
}

LANES_INLINE void scatter_tangents(output out, const uint32_t *vertices, lanes3 tangent, lanes sign)
{
    float *rows[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] = qs_strided(out.tangents, out.tangent_stride, vertices[lane]);
    store_columns(rows, tangent.x, tangent.y, tangent.z, sign, 4);
}

#endif
