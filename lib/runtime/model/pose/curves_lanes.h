/* Sampling bands of float32 curves, a curve in each lane. Weights are found side by side, but keys are mixed as they
 * lie in memory, a quad each, which spares the transposing. It trusts that every curve has two keys or more. */
#include "runtime/model/pose/write_lanes.h"

/* For each lane, the key before the time, and how far the time is toward the next. */
typedef struct band_place {
    const float *keys[LANES];
    lanes blend, span;
} band_place;

/* Two floats at the start of each quad. */
LANES_INLINE lanes load_pairs(const float *low, const float *high)
{
    double halves[2];
    memcpy(&halves[0], low, sizeof *halves);
    memcpy(&halves[1], high, sizeof *halves);
    typedef double doubles __attribute__((vector_size(sizeof(lanes))));
#if LANES == 8
    return SHUFFLE((lanes)((doubles){ halves[0], halves[0], halves[0], halves[0] }),
                   (lanes)((doubles){ halves[1], halves[1], halves[1], halves[1] }), 0, 1, 2, 3, 12, 13, 14, 15);
#else
    return (lanes)(doubles){ halves[0], 0 };
#endif
}

/* Without a table, all lanes are at `shared`. With one, that is the row. */
LANES_INLINE void find_keys(band_place *at, const qs_curve_band *band, size_t first, qs_curve_place shared, double time)
{
    size_t stride = band->key_floats;
    if (!band->keys) {
        UNROLLED
        for (size_t i = 0; i < LANES; i++)
            at->keys[i] = band->values[first + i] + shared.key * stride;
        at->blend = splat(shared.blend);
        at->span = splat(shared.span);
    } else {
        lanes pairs[4];
        UNROLLED
        for (size_t i = 0; i < LANES; i++)
            at->keys[i] = band->values[first + i] + band->keys[shared.key][first + i] * stride;
        UNROLLED
        for (size_t i = 0; i < 4; i++) {
            const float *low = band->times[first + i] + band->keys[shared.key][first + i];
            const float *high = band->times[first + i + LANES - 4] + band->keys[shared.key][first + i + LANES - 4];
            pairs[i] = load_pairs(low, high);
        }
        transpose(pairs);
        /* As in qs_find_key, the key is chosen in float32 but the blend keeps the time's last digits. */
        float now = (float)time;
        at->span = pairs[1] - pairs[0];
        lanes blend = (now - pairs[0] + (float)(time - now)) / at->span;
        at->blend = choose(now >= pairs[1], splat(1), choose((blend > 0) & (now >= pairs[0]), blend, splat(0)));
        if (band->interpolation == QS_CURVE_STEP)
            at->blend = choose(now >= pairs[1], splat(1), splat(0));
    }
}

LANES_INLINE void slerp_keys(lanes out[4], const band_place *at)
{
    lanes from[4], to[4];
    load_each_quad(from, at->keys, 0);
    load_each_quad(to, at->keys, 4);
    const slerp_series from_series = series_for(1 - at->blend), to_series = series_for(at->blend);
    lanes dot = dot_quads(from, to);
    slerp_weights k = weights_for(&from_series, &to_series, absolute(dot) - 1);
    k.to = flip_sign(k.to, dot);
    UNROLLED
    for (int i = 0; i < 4; i++)
        out[i] = madd(from[i], spread(k.from, i), to[i] * spread(k.to, i));
}

/* Exact at both ends, and where the keys are equal. */
LANES_INLINE lanes lerp_quads(lanes from, lanes to, lanes t)
{
    return choose(t < 1, madd(to - from, t, from), to);
}

/* The later key is read as the quad that ends with it, so that nothing past the last is touched. */
LANES_INLINE void lerp_keys_of(lanes out[4], const band_place *at, size_t width)
{
    lanes from[4], to[4];
    load_each_quad(from, at->keys, 0);
    load_each_quad(to, at->keys, 2 * width - 4);
    UNROLLED
    for (int i = 0; i < 4; i++)
        out[i] = lerp_quads(from[i], width == 4 ? to[i] : SWIZZLE(to[i], 1, 2, 3, 3), spread(at->blend, i));
}

/* Hermite's spline. A key is the slope before it, its value and the slope after it. */
LANES_INLINE void spline_keys(lanes out[4], const band_place *at, size_t width)
{
    lanes from[4], leaving[4], arriving[4], to[4], t = at->blend, u = 1 - t;
    load_each_quad(from, at->keys, width);
    load_each_quad(leaving, at->keys, 2 * width);
    load_each_quad(arriving, at->keys, 3 * width);
    load_each_quad(to, at->keys, 4 * width);
    lanes eased = t * t * (3 - 2 * t), bulge = at->span * t * u;
    UNROLLED
    for (int i = 0; i < 4; i++)
        out[i] = madd(leaving[i], spread(bulge * u, i),
                      nmadd(arriving[i], spread(bulge * t, i), lerp_quads(from[i], to[i], spread(eased, i))));
    if (width < 4)
        return;
    lanes squared = dot_quads(out, out), nothing = choose(squared > 0, splat(0), splat(1));
    lanes to_unit = 1 / square_root(squared + nothing);
    UNROLLED
    for (int i = 0; i < 4; i++)
        out[i] = madd(out[i], spread(to_unit, i), spread(nothing, i) * EACH_QUAD(0, 0, 0, 1));
}

LANES_INLINE void apply_band(const qs_pose *out, const qs_curve_band *band, size_t first, const band_place *at)
{
    lanes quads[4];
    bool turns = band->property == QS_CURVE_ROTATION;
    if (band->interpolation == QS_CURVE_CUBIC)
        spline_keys(quads, at, turns ? 4 : 3);
    else if (!turns)
        lerp_keys_of(quads, at, 3);
    else if (band->interpolation == QS_CURVE_LINEAR)
        slerp_keys(quads, at);
    else
        lerp_keys_of(quads, at, 4);
    size_t joints[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        joints[i] = band->targets[first + i];
    if (turns)
        write_rotations(out->locals, joints, quads);
    else if (band->property == QS_CURVE_TRANSLATION)
        write_translations(out->locals, joints, quads);
    else
        write_scales(out, joints, quads);
}

static LANES_TARGET void apply_bands(const qs_pose *given, const qs_curve_band *bands, const qs_curve_place *places,
                                     size_t count, double time)
{
    const qs_pose out = { given->locals, given->stretches, NULL };
    for (size_t b = 0; b < count; b++) {
        size_t first = 0;
        do {
            band_place at;
            find_keys(&at, &bands[b], first, places[b], time);
            apply_band(&out, &bands[b], first, &at);
        } while (LANES < QS_BAND && (first += LANES) < bands[b].count);
    }
}
