/* From a vertex in each lane to the caller's arrays, touching nothing between the outputs. Stores, and the shuffles
 * before them, are about half of the kernel's time. */
#ifndef QS_RUNTIME_SKIN_SCATTER_LANES_H
#define QS_RUNTIME_SKIN_SCATTER_LANES_H

#include "runtime/skin/block_lanes.h"
#include "runtime/skin/kernels.h"

typedef enum outputs { POSITIONS_ALONE, WITH_NORMALS, WITH_TANGENTS } outputs;

/* The lanes whose addresses are in registers at once. */
enum { GROUP = LANES == 16 ? LANES / 2 : LANES };

/* A copy of the job's pointers that the stores cannot alias. */
typedef struct output {
    float *positions, *normals, *tangents;
    size_t position_stride, normal_stride, tangent_stride;
    bool adjacent; /* each normal follows its position */
    bool packed;   /* there are no gaps, so consecutive vertices can go out in whole vectors */
} output;

LANES_INLINE output output_of(const qs_skin_job *job)
{
    size_t stride = job->position_stride;
    bool parallel = !job->normals || job->normal_stride == stride;
    bool adjacent = parallel && job->normals == job->positions + 3;
    return (output){ job->positions,     job->normals,
                     job->tangents,      stride,
                     job->normal_stride, job->tangent_stride,
                     adjacent,           parallel && stride == (adjacent ? 2 : 1) * sizeof(qs_vec3) };
}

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

/* Three floats for each of GROUP lanes: in one masked store with AVX-512, and otherwise as a pair and a single. */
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
LANES_INLINE void scatter_apart(output out, bool normals, const uint32_t *vertices, skinned v)
{
    UNROLLED
    for (int first = 0; first < LANES; first += GROUP) {
        size_t offsets[GROUP];
        find_offsets(offsets, out.position_stride, vertices + first);
        store_vectors(out.positions, offsets, v.position, first);
        if (!normals)
            continue;
        if (out.normal_stride != out.position_stride)
            find_offsets(offsets, out.normal_stride, vertices + first);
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
LANES_INLINE void scatter_pairs(output out, bool normals, const uint32_t *vertices, skinned v)
{
    lane_pairs positions = pair_lanes(v.position), turned = pair_lanes(v.normal);
    UNROLLED
    for (int pair = 0; pair < LANES / 2; pair++) {
        const uint32_t two[2] = { vertices[2 * pair], vertices[2 * pair + 1] };
        /* One branch serves both arrays: a branch for each costs a tenth more. */
        if (__builtin_expect(two[1] == two[0] + 1, 1)) {
            store_pair(out.positions, two, positions, pair, true);
            if (normals)
                store_pair(out.normals, two, turned, pair, true);
        } else {
            store_pair(out.positions, two, positions, pair, false);
            if (normals)
                store_pair(out.normals, two, turned, pair, false);
        }
    }
}
#endif

/* The widest kernel outruns its stores' cache misses, so it asks for the next block's lines. The others only lose. */
LANES_INLINE void prefetch_scattered(const float *base, size_t stride, const uint32_t *vertices)
{
    UNROLLED
    for (int lane = LANES; LANES == QS_COLUMN && lane < 2 * LANES; lane += 2)
        __builtin_prefetch((const char *)base + stride * vertices[lane], 1);
}

/* The same for consecutive vertices of this many floats. */
LANES_INLINE void prefetch_whole(const float *base, size_t floats, const uint32_t *vertices)
{
    UNROLLED
    for (size_t line = 1; LANES == QS_COLUMN && line <= floats; line++)
        __builtin_prefetch(base + floats * vertices[LANES] + line * QS_COLUMN - 1, 1);
}

#if LANES == 16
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

LANES_INLINE void store_whole(float *to, lanes3 v)
{
    store_woven(to, v, 1);
}

LANES_INLINE void store_whole_adjacent(float *to, skinned v)
{
    UNROLLED
    for (int half = 0; half < 2; half++) {
        __m512i zip = (__m512i)(LANE_NUMBERS / 2 + LANE_NUMBERS % 2 * LANES + half * LANES / 2);
        lanes3 pairs = { _mm512_permutex2var_ps(v.position.x, zip, v.position.y),
                         _mm512_permutex2var_ps(v.position.z, zip, v.normal.x),
                         _mm512_permutex2var_ps(v.normal.y, zip, v.normal.z) };
        store_woven(to + half * 3 * LANES, pairs, 2);
    }
}
#else
/* Stores the first quad of each of `count` vectors, and then the second. */
LANES_INLINE void store_quads(float *to, const lanes *vectors, int count)
{
    UNROLLED
    for (int i = 0; i < QUADS * count; i++)
        store_part(to + 4 * i, quad_of(vectors[i % count], i / count), 0, 4);
}

LANES_INLINE void store_whole(float *to, lanes3 v)
{
    lanes xy = MIX(v.x, v.y, 0, 2, 4, 6), yz = MIX(v.y, v.z, 1, 3, 5, 7), zx = MIX(v.z, v.x, 0, 2, 5, 7);
    store_quads(to, (lanes[]){ MIX(xy, zx, 0, 2, 4, 6), MIX(yz, xy, 0, 2, 5, 7), MIX(zx, yz, 1, 3, 5, 7) }, 3);
}

LANES_INLINE void store_whole_adjacent(float *to, skinned v)
{
    lanes3 p = v.position, n = v.normal;
    /* Each has two numbers of two vertices: of the first and third in a quad, or of the second and fourth. */
    lanes xy = MIX(p.x, p.y, 0, 2, 4, 6), zx = MIX(p.z, n.x, 0, 2, 4, 6), yz = MIX(n.y, n.z, 0, 2, 4, 6);
    lanes next_xy = MIX(p.x, p.y, 1, 3, 5, 7), next_zx = MIX(p.z, n.x, 1, 3, 5, 7), next_yz = MIX(n.y, n.z, 1, 3, 5, 7);
    store_quads(to,
                (lanes[]){ MIX(xy, zx, 0, 2, 4, 6), MIX(yz, next_xy, 0, 2, 4, 6), MIX(next_zx, next_yz, 0, 2, 4, 6),
                           MIX(xy, zx, 1, 3, 5, 7), MIX(yz, next_xy, 1, 3, 5, 7), MIX(next_zx, next_yz, 1, 3, 5, 7) },
                6);
}
#endif

LANES_INLINE void scatter(output out, outputs wanted, const uint32_t *vertices, bool whole, skinned v)
{
    bool normals = wanted != POSITIONS_ALONE, adjacent = normals && out.adjacent;
    if (adjacent && whole) {
        prefetch_whole(out.positions, 6, vertices);
        store_whole_adjacent(out.positions + 6 * (size_t)vertices[0], v);
    } else if (adjacent) {
        prefetch_scattered(out.positions, out.position_stride, vertices);
        scatter_adjacent(out, vertices, v);
    } else if (whole) {
        prefetch_whole(out.positions, 3, vertices);
        store_whole(out.positions + 3 * (size_t)vertices[0], v.position);
        if (normals) {
            prefetch_whole(out.normals, 3, vertices);
            store_whole(out.normals + 3 * (size_t)vertices[0], v.normal);
        }
#if LANES == 8
    } else if (wanted != WITH_TANGENTS && out.packed) {
        scatter_pairs(out, normals, vertices, v);
#endif
    } else {
        prefetch_scattered(out.positions, out.position_stride, vertices);
        if (normals)
            prefetch_scattered(out.normals, out.normal_stride, vertices);
        scatter_apart(out, normals, vertices, v);
    }
}

LANES_INLINE void scatter_tangents(output out, const uint32_t *vertices, block_view block, skinned v, bool mirrored)
{
    lanes sign = load(block.tangents + 3 * QS_COLUMN);
    float *rows[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] = qs_strided(out.tangents, out.tangent_stride, vertices[lane]);
    store_columns(rows, v.tangent.x, v.tangent.y, v.tangent.z, mirrored ? flip_sign(sign, v.handedness) : sign, 4);
}

#endif
