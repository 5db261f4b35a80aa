/* What follows composing, a joint in each lane: the palette, its matrices and its bounds. */
#include <float.h>

#include "runtime/math/lanes_transform.h"
#include "runtime/model/pose/kernels.h"

LANES_INLINE lanes_transform unbind(const qs_transform *joints, const qs_transform_block *inverse_binds, size_t first,
                                    size_t count)
{
    const qs_transform_block *block = &inverse_binds[first / QS_BAND];
    lanes c[TRANSFORM_FLOATS];
    UNROLLED
    for (int i = 0; i < TRANSFORM_FLOATS; i++)
        c[i] = load(&block->columns[i][first % QS_BAND]);
    const lanes_transform joint = load_adjacent(joints + first, count);
    return compose_lanes(&joint, &(lanes_transform){ { c[0], c[1], c[2] }, c[3], { c[4], c[5], c[6] }, c[7] });
}

static LANES_TARGET void make_palette(qs_transform *out, const qs_transform *joints,
                                      const qs_transform_block *inverse_binds, size_t count)
{
    size_t first = 0;
    for (; first + LANES <= count; first += LANES) {
        lanes_transform product = unbind(joints, inverse_binds, first, LANES);
        store_adjacent(out + first, LANES, &product);
    }
    if (first < count) {
        lanes_transform product = unbind(joints, inverse_binds, first, count - first);
        store_adjacent(out + first, count - first, &product);
    }
}

LANES_INLINE void store_matrices(float *matrices, size_t count, lanes m[3][4])
{
    UNROLLED
    for (size_t r = 0; r < 3; r++) {
        float *rows[LANES];
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++)
            rows[lane] = matrices + lane_within(lane, count) * QS_MATRIX_FLOATS + 4 * r;
        store_columns(rows, m[r][0], m[r][1], m[r][2], m[r][3], 4);
    }
}

static LANES_TARGET void make_palette_rows(float *out, const qs_transform *joints,
                                           const qs_transform_block *inverse_binds, size_t count)
{
    for (size_t first = 0; first < count; first += LANES) {
        lanes_transform product = unbind(joints, inverse_binds, first, count - first);
        lanes m[3][4];
        find_matrices(m, &product);
        store_matrices(out + first * QS_MATRIX_FLOATS, count - first, m);
    }
}

LANES_INLINE void load_matrices(lanes m[3][4], const float *matrices, size_t count)
{
    const float *rows[LANES];
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        rows[lane] = matrices + lane_within(lane, count) * QS_MATRIX_FLOATS;
    UNROLLED
    for (size_t r = 0; r < 3; r++)
        load_columns(m[r], rows, 4 * r);
}

/* A matrix moves a box's centre, and its absolute values move the half sides. */
static LANES_TARGET qs_box bound(const qs_joint_box *boxes, float margin, const qs_transform *palette,
                                 const float *matrices, size_t count)
{
    lanes low[3] = { splat(FLT_MAX), splat(FLT_MAX), splat(FLT_MAX) }, high[3] = { -low[0], -low[0], -low[0] };
    for (size_t first = 0; first < count; first += LANES) {
        lanes m[3][4];
        if (matrices) {
            load_matrices(m, matrices + first * QS_MATRIX_FLOATS, count - first);
        } else {
            lanes_transform t = load_adjacent(palette + first, count - first);
            find_matrices(m, &t);
        }
        lanes_transform box = load_adjacent((const qs_transform *)(const void *)(boxes + first), count - first);
        lanes3 half = add3(box.translation, (lanes3){ splat(margin), splat(margin), splat(margin) });
        UNROLLED
        for (int r = 0; r < 3; r++) {
            lanes3 row = { m[r][0], m[r][1], m[r][2] };
            lanes3 sizes = { flip_sign(row.x, row.x), flip_sign(row.y, row.y), flip_sign(row.z, row.z) };
            lanes centre = dot3(row, box.u) + m[r][3], reach = dot3(sizes, half);
            low[r] = choose((box.w > 0) & (centre - reach < low[r]), centre - reach, low[r]);
            high[r] = choose((box.w > 0) & (centre + reach > high[r]), centre + reach, high[r]);
        }
    }
    for (int r = 0; r < 3; r++)
        for (int lane = 1; lane < LANES; lane++) {
            low[r][0] = low[r][lane] < low[r][0] ? low[r][lane] : low[r][0];
            high[r][0] = high[r][lane] > high[r][0] ? high[r][lane] : high[r][0];
        }
    return (qs_box){ { low[0][0], low[1][0], low[2][0] }, { high[0][0], high[1][0], high[2][0] } };
}
