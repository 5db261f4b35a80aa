/* Sampling one character. A clip of rows keeps the cosine between each key and the next, so the slerp weights of LANES
 * tracks come from one load, and the keys are then mixed as they lie in memory, with no transposing. It trusts that
 * each key is in the hemisphere of the one before, and that keys and cosines are padded. */
#include "runtime/base/assert.h"
#include "runtime/model/pose/slerp_lanes.h"

/* Track i goes to out[places[i]], or with no places to out[i], and then the last step runs into the padding. */
LANES_INLINE void sample_rows(qs_transform *out, const uint32_t *places, const qs_clip_data *clip, qs_moment moment)
{
    QS_ASSERT(!clip->sample && (moment.frame + 1 < clip->info.frame_count || !clip->track_count));
    const slerp_series from_series = series_for(splat(1 - moment.blend)), to_series = series_for(splat(moment.blend));
    size_t count = clip->track_count, start = moment.frame * count;
    const qs_transform *keys = clip->keys + start;
    const float *cosines = clip->cosines + start;
    for (size_t first = 0; first < count; first += LANES) {
        slerp_weights weights = weights_for(&from_series, &to_series, load(cosines + first));
        const float *from = (const float *)(keys + first), *to = (const float *)(keys + count + first);
        UNROLLED
        for (int i = 0; i < TRANSFORM_FLOATS; i++) {
            size_t track = first + i * LANES / TRANSFORM_FLOATS;
            if (places && track >= count)
                break;
            store((float *)&out[places ? places[track] : track] + i * LANES % TRANSFORM_FLOATS,
                  madd(load(to + i * LANES), transform_weights(weights.to, to_series.terms[0], i),
                       load(from + i * LANES) * transform_weights(weights.from, from_series.terms[0], i)));
        }
    }
}

static LANES_TARGET void sample_tracks(qs_transform *tracks, const qs_clip_data *clip, qs_moment moment)
{
    sample_rows(tracks, NULL, clip, moment);
}

static LANES_TARGET void sample_joints(qs_transform *locals, const qs_clip_data *clip, qs_moment moment)
{
    if (clip->track_count < clip->joint_count)
        memcpy(locals, clip->bases, clip->joint_count * sizeof *locals);
    if (clip->track_joints)
        sample_rows(locals, clip->track_joints, clip, moment);
}
