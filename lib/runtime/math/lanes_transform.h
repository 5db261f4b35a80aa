/* Vectors and transforms with one in each lane. */
#ifndef QS_RUNTIME_MATH_LANES_TRANSFORM_H
#define QS_RUNTIME_MATH_LANES_TRANSFORM_H

#include "runtime/math/lanes.h"

enum { TRANSFORM_FLOATS = 8 };

/* The rotation is (u, w). */
typedef struct lanes_transform {
    lanes3 u;
    lanes w;
    lanes3 translation;
    lanes scale;
} lanes_transform;

LANES_INLINE lanes3 splat3(qs_vec3 v)
{
    return (lanes3){ splat(v.x), splat(v.y), splat(v.z) };
}

LANES_INLINE lanes3 add3(lanes3 a, lanes3 b)
{
    return (lanes3){ a.x + b.x, a.y + b.y, a.z + b.z };
}

LANES_INLINE lanes3 scale3(lanes3 v, lanes k)
{
    return (lanes3){ v.x * k, v.y * k, v.z * k };
}

/* v * k + sum */
LANES_INLINE lanes3 madd3(lanes3 v, lanes k, lanes3 sum)
{
    return (lanes3){ madd(v.x, k, sum.x), madd(v.y, k, sum.y), madd(v.z, k, sum.z) };
}

LANES_INLINE lanes dot3(lanes3 a, lanes3 b)
{
    return madd(a.z, b.z, madd(a.y, b.y, a.x * b.x));
}

LANES_INLINE lanes3 cross3(lanes3 a, lanes3 b)
{
    lanes3 sum = { a.y * b.z, a.z * b.x, a.x * b.y };
    return (lanes3){ nmadd(a.z, b.y, sum.x), nmadd(a.x, b.z, sum.y), nmadd(a.y, b.x, sum.z) };
}

/* cross(a, b) + sum */
LANES_INLINE lanes3 add_cross3(lanes3 a, lanes3 b, lanes3 sum)
{
    sum = (lanes3){ madd(a.y, b.z, sum.x), madd(a.z, b.x, sum.y), madd(a.x, b.y, sum.z) };
    return (lanes3){ nmadd(a.z, b.y, sum.x), nmadd(a.x, b.z, sum.y), nmadd(a.y, b.x, sum.z) };
}

/* What the rotation adds to v, added to `sum`. */
LANES_INLINE lanes3 add_turn3(const lanes_transform *t, lanes3 v, lanes3 sum)
{
    lanes3 half = cross3(t->u, v), twice = add3(half, half);
    return add_cross3(t->u, twice, madd3(twice, t->w, sum));
}

LANES_INLINE lanes3 rotate3(const lanes_transform *t, lanes3 v)
{
    return add_turn3(t, v, v);
}

LANES_INLINE lanes3 transform3(const lanes_transform *t, lanes3 p)
{
    return madd3(rotate3(t, p), t->scale, t->translation);
}

LANES_INLINE lanes_transform compose_lanes(const lanes_transform *parent, const lanes_transform *child)
{
    lanes3 u = add_cross3(parent->u, child->u, madd3(parent->u, child->w, scale3(child->u, parent->w)));
    return (
        lanes_transform){ u,
                          nmadd(parent->u.z, child->u.z,
                                nmadd(parent->u.y, child->u.y, nmadd(parent->u.x, child->u.x, parent->w * child->w))),
                          transform3(parent, child->translation), parent->scale * child->scale };
}

/* The three rows of each 3x4 matrix. */
LANES_INLINE void find_matrices(lanes m[3][4], const lanes_transform *t)
{
    lanes3 u = t->u, d = scale3(u, t->scale + t->scale);
    const lanes rows[3][4] = {
        { nmadd(d.y, u.y, nmadd(d.z, u.z, t->scale)), nmadd(d.z, t->w, d.x * u.y), madd(d.y, t->w, d.x * u.z),
          t->translation.x },
        { madd(d.z, t->w, d.x * u.y), nmadd(d.x, u.x, nmadd(d.z, u.z, t->scale)), nmadd(d.x, t->w, d.y * u.z),
          t->translation.y },
        { nmadd(d.y, t->w, d.x * u.z), madd(d.x, t->w, d.y * u.z), nmadd(d.x, u.x, nmadd(d.y, u.y, t->scale)),
          t->translation.z },
    };
    memcpy(m, rows, sizeof rows);
}

LANES_INLINE lanes_transform splat_transform(const float *t)
{
    return (lanes_transform){
        { splat(t[0]), splat(t[1]), splat(t[2]) }, splat(t[3]), { splat(t[4]), splat(t[5]), splat(t[6]) }, splat(t[7])
    };
}

#if LANES == 16
LANES_INLINE lanes load_halves(const float *first, const float *second)
{
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(first)), _mm256_loadu_ps(second), 1);
}
#endif

LANES_INLINE lanes_transform load_transforms(const float *const rows[LANES], size_t offset)
{
    lanes q[4], t[4];
#if LANES == 16
    /* Loads are the bottleneck, so each takes a whole transform. */
    UNROLLED
    for (int i = 0; i < 4; i++) {
        lanes low = load_halves(rows[i] + offset, rows[i + 4] + offset);
        lanes high = load_halves(rows[i + 8] + offset, rows[i + 12] + offset);
        q[i] = _mm512_shuffle_f32x4(low, high, _MM_SHUFFLE(2, 0, 2, 0));
        t[i] = _mm512_shuffle_f32x4(low, high, _MM_SHUFFLE(3, 1, 3, 1));
    }
    transpose(q);
    transpose(t);
#else
    load_columns(q, rows, offset);
    load_columns(t, rows, offset + 4);
#endif
    return (lanes_transform){ { q[0], q[1], q[2] }, q[3], { t[0], t[1], t[2] }, t[3] };
}

#if LANES < 16 /* the AVX-512 kernel only skins, and needs none of these */
/* Puts one transform in each lane, from LANES whole transforms as they lie in memory. */
LANES_INLINE lanes_transform transpose_transforms(const lanes v[TRANSFORM_FLOATS])
{
    lanes q[4], t[4];
    UNROLLED
    for (int i = 0; i < 4; i++) {
#if LANES == 8
        q[i] = lower_quads(v[i], v[i + 4]);
        t[i] = upper_quads(v[i], v[i + 4]);
#else
        q[i] = v[2 * i];
        t[i] = v[2 * i + 1];
#endif
    }
    transpose(q);
    transpose(t);
    return (lanes_transform){ { q[0], q[1], q[2] }, q[3], { t[0], t[1], t[2] }, t[3] };
}

LANES_INLINE void store_transforms(float *const rows[LANES], size_t offset, const lanes_transform *t)
{
    lanes q[4] = { t->u.x, t->u.y, t->u.z, t->w };
    lanes place[4] = { t->translation.x, t->translation.y, t->translation.z, t->scale };
    transpose(q);
    transpose(place);
    UNROLLED
    for (int i = 0; i < 4; i++) {
        store_part(rows[i] + offset, quad_of(q[i], 0), 0, 4);
        store_part(rows[i] + offset + 4, quad_of(place[i], 0), 0, 4);
#if LANES == 8
        store(rows[i + 4] + offset, upper_quads(q[i], place[i]));
#endif
    }
}

/* Lanes past the last of `count` things repeat it, so that nothing beyond is touched. */
LANES_INLINE size_t lane_within(size_t lane, size_t count)
{
    return lane < count ? lane : count - 1;
}

/* Loads transforms that lie one after another: LANES of them, or `count` if that is fewer. */
LANES_INLINE lanes_transform load_adjacent(const qs_transform *first, size_t count)
{
    const float *rows[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        rows[i] = (const float *)&first[lane_within(i, count)];
    return load_transforms(rows, 0);
}

LANES_INLINE void store_adjacent(qs_transform *first, size_t count, const lanes_transform *t)
{
    float *rows[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        rows[i] = (float *)&first[lane_within(i, count)];
    store_transforms(rows, 0, t);
}
#endif

#endif
