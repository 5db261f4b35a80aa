/* Posing a crowd, a character in each lane. All walk the same joints in the same order, so nothing waits on a shuffle
 * between parent and child, and each track takes only the arithmetic that its motion needs. It trusts the clip's steps
 * and motions, and that each key is in the hemisphere of the one before. */
#include "runtime/base/assert.h"
#include "runtime/model/pose/slerp_lanes.h"

/* Joints are sampled this many at a time and then composed, which keeps each loop's chains short. */
enum { BATCH = 16 };

typedef struct crowd {
    const float *rows[LANES]; /* each character's earlier frame */
    size_t next_row;          /* in floats */
    slerp_series from_series, to_series;
    lanes blends[LANES];  /* each character's, in every lane */
    lanes quad_blends[4]; /* in each quad, that of the character whose key load_each_quad puts there */
} crowd;

LANES_INLINE void slerp_rotations(lanes_transform *local, const crowd *c, size_t key)
{
    lanes from[4], to[4], q[4];
    load_columns(from, c->rows, key);
    load_columns(to, c->rows, key + c->next_row);
    lanes d = madd(from[0], to[0], madd(from[1], to[1], splat(-1))) + madd(from[2], to[2], from[3] * to[3]);
    slerp_weights weights = weights_for(&c->from_series, &c->to_series, d);
    UNROLLED
    for (int i = 0; i < 4; i++)
        q[i] = madd(from[i], weights.from, to[i] * weights.to);
    local->u = (lanes3){ q[0], q[1], q[2] };
    local->w = q[3];
}

LANES_INLINE void lerp_places(lanes_transform *local, const crowd *c, size_t key)
{
    lanes from[4], to[4], t[4];
    load_each_quad(from, c->rows, key + 4);
    load_each_quad(to, c->rows, key + 4 + c->next_row);
    UNROLLED
    for (int i = 0; i < 4; i++)
        t[i] = madd(to[i] - from[i], c->quad_blends[i], from[i]);
    transpose(t);
    local->translation = (lanes3){ t[0], t[1], t[2] };
    local->scale = t[3];
}

/* Whole keys at once, which saves most of the shuffling. */
LANES_INLINE lanes_transform lerp_keys(const crowd *c, size_t key)
{
    lanes keys[TRANSFORM_FLOATS];
    UNROLLED
    for (int i = 0; i < TRANSFORM_FLOATS; i++) {
        int character = i * LANES / TRANSFORM_FLOATS;
        const float *from = c->rows[character] + key + i * LANES % TRANSFORM_FLOATS;
        keys[i] = madd(load(from + c->next_row) - load(from), c->blends[character], load(from));
    }
    return transpose_transforms(keys);
}

/* Sets the translation and scale only if they shift. */
LANES_INLINE void sample_track(lanes_transform *local, const crowd *c, size_t key, uint32_t motion, bool scaled)
{
    if (motion & QS_MOTION_SWINGS || !(motion & QS_MOTION_SHIFTS)) {
        slerp_rotations(local, c, key);
        if (motion & QS_MOTION_SHIFTS)
            lerp_places(local, c, key);
        return;
    }
    lanes_transform t = lerp_keys(c, key);
    if (motion & QS_MOTION_TURNS) {
        lanes to_unit = nmadd(madd(t.w, t.w, dot3(t.u, t.u)), splat(0.5f), splat(1.5f));
        t.u = scale3(t.u, to_unit);
        t.w *= to_unit;
    }
    local->u = t.u;
    local->w = t.w;
    local->translation = t.translation;
    if (scaled)
        local->scale = t.scale;
}

LANES_INLINE lanes_transform add_joint(lanes_transform posed, const lanes_transform *sampled, const qs_transform *base,
                                       uint32_t motion, bool scaled)
{
    bool shifts = motion & QS_MOTION_SHIFTS;
    lanes3 offset = shifts ? sampled->translation : splat3(base->translation);
    posed.translation =
        scaled ? transform3(&posed, offset) : add_turn3(&posed, offset, add3(offset, posed.translation));
    posed.scale = scaled ? posed.scale * (shifts ? sampled->scale : splat(base->scale)) : splat(1);
    lanes_transform local =
        motion ? (lanes_transform){ .u = sampled->u, .w = sampled->w } : splat_transform((const float *)base);
    lanes_transform turned = compose_lanes(&posed, &local);
    posed.u = turned.u;
    posed.w = turned.w;
    return posed;
}

/* Keeps only the joints that branch, so that it all stays in the first cache. */
LANES_INLINE void pose_joints(float *const outs[LANES], const crowd *c, const qs_clip_data *clip, bool scaled)
{
    lanes_transform branches[QS_MOST_BRANCHES], sampled[BATCH], posed = { .w = splat(1), .scale = splat(1) };
    branches[0] = posed;
    const qs_step *steps = clip->hierarchy.steps;
    const qs_transform *bases = clip->bases;
    const uint8_t *motions = clip->motions;
    for (size_t first = 0, count = clip->joint_count, key = 0; first < count; first += BATCH) {
        size_t end = first + BATCH < count ? first + BATCH : count;
        for (size_t joint = first; joint < end; joint++)
            if (motions[joint]) {
                sample_track(&sampled[joint - first], c, key, motions[joint], scaled);
                key += TRANSFORM_FLOATS;
            }
        for (size_t joint = first; joint < end; joint++) {
            if (steps[joint].recall != QS_NO_BRANCH)
                posed = branches[steps[joint].recall];
            posed = add_joint(posed, &sampled[joint - first], &bases[joint], motions[joint], scaled);
            if (steps[joint].keep != QS_NO_BRANCH)
                branches[steps[joint].keep] = posed;
            store_transforms(outs, joint * TRANSFORM_FLOATS, &posed);
        }
    }
}

static LANES_TARGET void pose_crowd(qs_transform *const *worlds, const qs_moment *moments, const qs_clip_data *clip)
{
    QS_ASSERT(!clip->sample && clip->hierarchy.steps);
    crowd c;
    c.next_row = (size_t)clip->track_count * TRANSFORM_FLOATS;
    float *outs[LANES];
    lanes blends = splat(0);
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        c.rows[lane] = (const float *)clip->keys + moments[lane].frame * c.next_row;
        c.blends[lane] = splat(moments[lane].blend);
        outs[lane] = (float *)worlds[lane];
        blends[lane] = moments[lane].blend;
    }
    UNROLLED
    for (int i = 0; i < 4; i++)
        c.quad_blends[i] = spread(blends, i);
    c.from_series = series_for(1 - blends);
    c.to_series = series_for(blends);
    if (clip->scaled)
        pose_joints(outs, &c, clip, true);
    else
        pose_joints(outs, &c, clip, false);
}
