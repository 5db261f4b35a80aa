/* SIMD at a width that the including file picks by defining LANES: 16 is AVX-512, 8 is AVX2 with FMA, and 4 is SSE2,
 * NEON or whatever else the compiler offers. A vector is one, two or four quads of four floats, and few shuffles cross
 * quads. */
#ifndef QS_RUNTIME_MATH_LANES_H
#define QS_RUNTIME_MATH_LANES_H

#include <math.h>
#include <string.h>

#include "qskin/transform.h"

#if LANES == 16
#include <immintrin.h>
#define LANES_TARGET __attribute__((target("avx512f,avx512vl,avx512dq,avx2,fma,bmi2")))
#elif LANES == 8
#include <immintrin.h>
#define LANES_TARGET __attribute__((target("avx2,fma")))
#else
#define LANES_TARGET
#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif
#endif

/* Forcing all of a kernel into one function makes it fast, but takes minutes to compile with instrumentation. */
#if defined(__OPTIMIZE__) && !defined(QS_INSTRUMENTED)
#define LANES_INLINE static inline __attribute__((always_inline)) LANES_TARGET
#define UNROLLED _Pragma("GCC unroll 16")
#else
#define LANES_INLINE static inline LANES_TARGET
#define UNROLLED
#endif
#define LANES_APART static __attribute__((noinline)) LANES_TARGET

enum { QUADS = LANES / 4 };

typedef float quad __attribute__((vector_size(16)));
typedef float lanes __attribute__((vector_size(LANES * 4)));
typedef int32_t lane_bits __attribute__((vector_size(LANES * 4)));

typedef struct lanes3 {
    lanes x, y, z;
} lanes3;

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (lane_bits){ __VA_ARGS__ })
#endif

/* MIX picks, in each quad, from a's elements (0 to 3) and b's (4 to 7). EACH_QUAD repeats four values. */
#if LANES == 16
#define LOW(i) ((i) + 3 * ((i)&4))
#define IN_QUAD(q, i, j, k, l) LOW(i) + (q), LOW(j) + (q), LOW(k) + (q), LOW(l) + (q)
#define MIX(a, b, ...)                                                                                                 \
    SHUFFLE(a, b, IN_QUAD(0, __VA_ARGS__), IN_QUAD(4, __VA_ARGS__), IN_QUAD(8, __VA_ARGS__), IN_QUAD(12, __VA_ARGS__))
#define EACH_QUAD(a, b, c, d) ((lanes){ a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d })
#elif LANES == 8
#define LOW(i) ((i) + ((i)&4))
#define MIX(a, b, i, j, k, l)                                                                                          \
    SHUFFLE(a, b, LOW(i), LOW(j), LOW(k), LOW(l), LOW(i) + 4, LOW(j) + 4, LOW(k) + 4, LOW(l) + 4)
#define EACH_QUAD(a, b, c, d) ((lanes){ a, b, c, d, a, b, c, d })
#else
#define MIX(a, b, i, j, k, l) SHUFFLE(a, b, i, j, k, l)
#define EACH_QUAD(a, b, c, d) ((lanes){ a, b, c, d })
#endif
#define SWIZZLE(a, i, j, k, l) MIX(a, a, i, j, k, l)

LANES_INLINE lanes splat(float value)
{
    return EACH_QUAD(value, value, value, value);
}

LANES_INLINE lanes load(const void *from)
{
    lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

LANES_INLINE void store(void *to, lanes value)
{
    memcpy(to, &value, sizeof value);
}

#if LANES < 16
/* `second` is read only where there are two quads. */
LANES_INLINE lanes load_quads(const void *first, const void *second)
{
#if LANES == 8
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(first)), _mm_loadu_ps(second), 1);
#else
    (void)second;
    return load(first);
#endif
}
#endif

LANES_INLINE quad quad_of(lanes value, int index)
{
#if LANES == 16
    return index == 0   ? _mm512_castps512_ps128(value)
           : index == 1 ? _mm256_extractf128_ps(_mm512_castps512_ps256(value), 1)
           : index == 2 ? _mm512_extractf32x4_ps(value, 2)
                        : _mm512_extractf32x4_ps(value, 3);
#elif LANES == 8
    return index ? _mm256_extractf128_ps(value, 1) : _mm256_castps256_ps128(value);
#else
    (void)index;
    return value;
#endif
}

#if LANES == 8
LANES_INLINE lanes lower_quads(lanes a, lanes b)
{
    return _mm256_insertf128_ps(a, quad_of(b, 0), 1);
}

LANES_INLINE lanes upper_quads(lanes a, lanes b)
{
    return _mm256_permute2f128_ps(a, b, 0x31);
}
#endif

/* Stores `count` floats of a quad, from element `first` on. */
LANES_INLINE void store_part(void *to, quad value, int first, int count)
{
#ifdef __SSE2__
    /* Left alone, GCC sends these through an integer register or the stack. */
    if (first == 2 && count == 2) {
        _mm_storeh_pi(to, value);
        return;
    }
    if (first == 0 && count == 3) {
        _mm_storel_pi(to, value);
        _mm_store_ss((float *)to + 2, _mm_movehl_ps(value, value));
        return;
    }
#endif
    memcpy(to, (const char *)&value + first * sizeof(float), count * sizeof(float));
}

/* a * b + c */
LANES_INLINE lanes madd(lanes a, lanes b, lanes c)
{
#if LANES == 16
    return _mm512_fmadd_ps(a, b, c);
#elif LANES == 8
    return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f32(c, a, b);
#else
    return a * b + c;
#endif
}

/* c - a * b */
LANES_INLINE lanes nmadd(lanes a, lanes b, lanes c)
{
#if LANES == 16
    return _mm512_fnmadd_ps(a, b, c);
#elif LANES == 8
    return _mm256_fnmadd_ps(a, b, c);
#elif defined(__aarch64__)
    return vfmsq_f32(c, a, b);
#else
    return c - a * b;
#endif
}

LANES_INLINE lanes square_root(lanes value)
{
#if LANES == 16
    return _mm512_sqrt_ps(value);
#elif LANES == 8
    return _mm256_sqrt_ps(value);
#elif defined(__SSE2__)
    return _mm_sqrt_ps(value);
#elif defined(__wasm_simd128__)
    return (lanes)wasm_f32x4_sqrt((v128_t)value);
#else
    return (lanes){ sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3]) };
#endif
}

/* Approximates 1 / sqrt(value), with a relative error of at most 3.7e-4. */
LANES_INLINE lanes rough_inverse_root(lanes value)
{
#if LANES == 16
    return _mm512_rsqrt14_ps(value);
#elif LANES == 8
    return _mm256_rsqrt_ps(value);
#elif defined(__SSE2__)
    return _mm_rsqrt_ps(value);
#elif defined(__aarch64__)
    lanes guess = vrsqrteq_f32(value);
    return guess * vrsqrtsq_f32(value * guess, guess);
#else
    return 1 / square_root(value);
#endif
}

LANES_INLINE bool any_lane(lane_bits mask)
{
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)mask) != 0;
#elif LANES == 8
    return _mm256_movemask_ps((lanes)mask) != 0;
#elif defined(__SSE2__)
    return _mm_movemask_ps((lanes)mask) != 0;
#elif defined(__wasm_simd128__)
    return wasm_v128_any_true((v128_t)mask);
#else
    return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
#endif
}

LANES_INLINE lanes choose(lane_bits mask, lanes if_set, lanes if_clear)
{
    return (lanes)((mask & (lane_bits)if_set) | (~mask & (lane_bits)if_clear));
}

LANES_INLINE lanes minimum(lanes a, lanes b)
{
#if LANES == 4 && defined(__SSE2__)
    return _mm_min_ps(a, b);
#else
    return choose(a < b, a, b);
#endif
}

LANES_INLINE lanes maximum(lanes a, lanes b)
{
#if LANES == 4 && defined(__SSE2__)
    return _mm_max_ps(a, b);
#else
    return choose(a > b, a, b);
#endif
}

/* Negates `value` where `sign` is negative. */
LANES_INLINE lanes flip_sign(lanes value, lanes sign)
{
    return (lanes)((lane_bits)value ^ ((lane_bits)sign & INT32_MIN));
}

LANES_INLINE void transpose(lanes v[4])
{
    lanes low01 = MIX(v[0], v[1], 0, 1, 4, 5), high01 = MIX(v[0], v[1], 2, 3, 6, 7);
    lanes low23 = MIX(v[2], v[3], 0, 1, 4, 5), high23 = MIX(v[2], v[3], 2, 3, 6, 7);
    v[0] = MIX(low01, low23, 0, 2, 4, 6);
    v[1] = MIX(low01, low23, 1, 3, 5, 7);
    v[2] = MIX(high01, high23, 0, 2, 4, 6);
    v[3] = MIX(high01, high23, 1, 3, 5, 7);
}

/* Treats the lanes' pointers as the rows of a table, and loads four of its columns, from column `offset` on. */
LANES_INLINE void load_columns(lanes columns[4], const float *const rows[LANES], size_t offset)
{
    UNROLLED
    for (int i = 0; i < 4; i++) {
#if LANES == 16
        lanes quads = _mm512_broadcast_f32x4(_mm_loadu_ps(rows[i] + offset));
        quads = _mm512_mask_broadcast_f32x4(quads, 0x00F0, _mm_loadu_ps(rows[i + 4] + offset));
        quads = _mm512_mask_broadcast_f32x4(quads, 0x0F00, _mm_loadu_ps(rows[i + 8] + offset));
        columns[i] = _mm512_mask_broadcast_f32x4(quads, 0xF000, _mm_loadu_ps(rows[i + 12] + offset));
#else
        columns[i] = load_quads(rows[i] + offset, rows[i + LANES - 4] + offset);
#endif
    }
    transpose(columns);
}

/* The reverse of load_columns. It stores only the first `count` columns. */
LANES_INLINE void store_columns(float *const rows[LANES], lanes a, lanes b, lanes c, lanes d, int count)
{
    lanes columns[4] = { a, b, c, d };
    transpose(columns);
    UNROLLED
    for (int i = 0; i < LANES; i++)
        store_part(rows[i], quad_of(columns[i % 4], i / 4), 0, count);
}

#endif
