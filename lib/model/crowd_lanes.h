/* Posing a crowd, a character in each lane, for the width that the including file has picked. */
#include "model/sample_lanes.h"

typedef struct crowd {
    slerp_series from_series, to_series;
    _Alignas(64) qs_transform sampled[LANES][LANES]; /* by character, then by track */
} crowd;

LANES_INLINE slerp_series lane_of(const slerp_series *series, size_t lane)
{
    slerp_series one;
    UNROLLED
    for (int i = 0; i <= SHORT_TERMS; i++)
        one.terms[i] = splat(series->terms[i][lane]);
    return one;
}

LANES_INLINE void sample_each(crowd *c, const qs_moment *moments, const qs_clip_data *clip, size_t first)
{
    const qs_clip_data own = { .track_count = clip->track_count,
                               .keys = clip->keys + first,
                               .cosines = clip->cosines + first }; /* which the stores cannot alias */
    for (size_t lane = 0; lane < LANES; lane++) {
        sampler s = sampler_at(&own, moments[lane].frame, lane_of(&c->from_series, lane), lane_of(&c->to_series, lane));
        sample_tracks(c->sampled[lane], &s, 0);
    }
}

/* Samples a few tracks at a time and keeps only the joints that branch, so that it all stays in the first cache. */
LANES_TARGET void CROWD_KERNEL(qs_transform *const *worlds, const qs_moment *moments, const qs_clip_data *clip)
{
    crowd c;
    const float *rows[LANES];
    float *outs[LANES];
    lanes blends = splat(0);
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        rows[lane] = (const float *)c.sampled[lane];
        outs[lane] = (float *)worlds[lane];
        blends[lane] = moments[lane].blend;
    }
    c.from_series = series_for(1 - blends);
    c.to_series = series_for(blends);
    lanes_transform branches[QS_MOST_BRANCHES], posed = splat_transform((const float *)&worlds[0][-1]);
    branches[0] = posed;
    const qs_step *steps = clip->hierarchy.steps;
    for (size_t joint = 0, count = clip->joint_count; joint < count; joint++) {
        size_t track = clip->tracks[joint];
        if (track % LANES == 0)
            sample_each(&c, moments, clip, track);
        lanes_transform local = track == QS_NO_TRACK ? splat_transform((const float *)&clip->bases[joint])
                                                     : load_transforms(rows, track % LANES * TRANSFORM_FLOATS);
        if (steps[joint].recall != QS_NO_BRANCH)
            posed = branches[steps[joint].recall];
        posed = compose_lanes(&posed, &local);
        if (steps[joint].keep != QS_NO_BRANCH)
            branches[steps[joint].keep] = posed;
        store_transforms(outs, joint * TRANSFORM_FLOATS, &posed);
    }
}
