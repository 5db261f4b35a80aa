/* The CLIP chunk: its hierarchy, its tracks, and as many of its segments as are wanted. */
#include "qsk/read.h"

static bool read_corner(qsk_cursor *in, qs_vec3 *corner)
{
    corner->x = qs_qsk_f32(in);
    corner->y = qs_qsk_f32(in);
    corner->z = qs_qsk_f32(in);
    return isfinite(corner->x) && isfinite(corner->y) && isfinite(corner->z);
}

bool qs_qsk_read_clip_head(qsk_reader *reader, const qsk_chunk *chunk, qsk_cursor *in, qsk_clip_head *head)
{
    if (!qs_qsk_enter(reader, chunk, in))
        return false;
    qs_clip *info = &head->info;
    *info = (qs_clip){ .name = qs_qsk_string(in), .has_bounds = true };
    info->frame_rate = qs_qsk_f64(in);
    info->frame_count = qs_qsk_u32(in);
    head->segment_frames = qs_qsk_u8(in);
    if (!read_corner(in, &info->bounds_min) || !read_corner(in, &info->bounds_max))
        return qsk_invalid(in, "its bounds are not finite");
    qs_vec3 low = info->bounds_min, high = info->bounds_max;
    if (low.x > high.x || low.y > high.y || low.z > high.z)
        return qsk_invalid(in, "its bounds are inside out");
    if (in->failed || head->segment_frames < 1 || head->segment_frames > QSK_RUN)
        return qsk_invalid(in, "its segments have %u frames, outside 1 to %d", head->segment_frames, QSK_RUN);
    info->duration = (info->frame_count - 1) / info->frame_rate;
    if (info->frame_count == 0 ||
        !(info->frame_rate >= QS_LOWEST_FRAME_RATE && info->frame_rate <= QS_HIGHEST_FRAME_RATE))
        return qsk_invalid(in, "it has no frames, or no usable frame rate");
    return qs_within(in->loader, (const char *)chunk->start, info->frame_count, max_frames, "frames");
}

static bool borrow_hierarchy(qs_loader *loader, const qs_model *model, qs_clip_data *clip)
{
    if (!(clip->drivers = qs_keep_raw(loader, clip->joint_count, sizeof *clip->drivers)))
        return false;
    for (uint32_t j = 0; j < clip->joint_count; j++) {
        clip->joint_names[j] = model->joints[j].name;
        clip->parents[j] = model->joints[j].parent;
        clip->drivers[j] = j;
    }
    return true;
}

static bool read_hierarchy(qsk_cursor *in, const qs_model *model, qs_clip_data *clip)
{
    uint32_t count = clip->joint_count, model_count = model->info.joint_count;
    const int32_t *parents = qs_qsk_read_parents(in, count);
    const int32_t *drivers = qs_qsk_column_within(in, model_count, 0, (int32_t)count, "the driver of a joint");
    const int32_t *namesakes = qs_qsk_column_within(in, count, -1, (int32_t)model_count, "a joint's namesake");
    if (!namesakes || !(clip->drivers = qs_keep_raw(in->loader, model_count, sizeof *clip->drivers)))
        return false;
    memcpy(clip->parents, parents, count * sizeof *parents);
    memcpy(clip->drivers, drivers, model_count * sizeof *drivers);
    for (uint32_t j = 0; j < count; j++)
        clip->joint_names[j] = namesakes[j] < 0 ? qs_qsk_string(in) : model->joints[namesakes[j]].name;
    return !in->failed;
}

static bool track_is_sound(const qsk_track *track)
{
    return (uint32_t)track->moving < 1 << QSK_CHANNELS && (uint32_t)track->rotation_step <= QSK_MAX_ROTATION_STEP &&
           (uint32_t)track->translation_step <= QSK_MAX_STEP && (uint32_t)track->scale_step <= QSK_MAX_STEP &&
           (track->rotation_step == 0 || (!(track->moving & 1 << QSK_W) && track->base[QSK_W] == 0));
}

static bool expand(qsk_cursor *in, const qsk_track *track, const int32_t *values, uint32_t count, qs_transform *keys,
                   size_t stride)
{
    return qs_qsk_expand_keys(track, values, count, keys, stride) ||
           qsk_invalid(in, "a key is out of range, or its rotation is not of unit length");
}

static bool read_tracks(qsk_cursor *in, qs_clip_data *clip, qsk_track *tracks, uint32_t *channel_count)
{
    static const int32_t still[QSK_CHANNELS * QSK_RUN];
    int32_t *column = qs_scratch_raw(in->loader, clip->joint_count, sizeof *column);
    for (size_t field = 0; field < QSK_TRACK_FIELDS; field++) {
        if (!column || !qs_qsk_column_into(in, column, clip->joint_count))
            return false;
        for (uint32_t j = 0; j < clip->joint_count; j++)
            memcpy((char *)&tracks[j] + field * sizeof *column, &column[j], sizeof *column);
    }
    for (uint32_t j = 0; j < clip->joint_count; j++) {
        if (!track_is_sound(&tracks[j]))
            return qsk_invalid(in, "joint %u has channels or steps that are out of range", j);
        clip->tracks[j] = tracks[j].moving != 0;
        *channel_count += (uint32_t)__builtin_popcount((unsigned)tracks[j].moving);
        clip->bases[j] = (qs_transform)QS_TRANSFORM_IDENTITY;
        if (!tracks[j].moving && !expand(in, &tracks[j], still, 1, &clip->bases[j], 1))
            return false;
    }
    return true;
}

static bool read_segment(qsk_cursor *in, const qsk_track *tracks, qs_clip_data *clip, uint32_t first, uint32_t count)
{
    qs_transform *keys = clip->keys + (size_t)first * clip->track_count;
    for (uint32_t j = 0; j < clip->joint_count; j++) {
        if (!tracks[j].moving)
            continue;
        int32_t values[QSK_CHANNELS * QSK_RUN] = { 0 };
        for (unsigned left = (unsigned)tracks[j].moving; left; left &= left - 1)
            if (!qs_qsk_column_into(in, values + __builtin_ctz(left) * QSK_RUN, count))
                return false;
        if (!expand(in, &tracks[j], values, count, keys++, clip->track_count))
            return false;
    }
    return qs_qsk_leave(in);
}

/* The segments' sizes are checked before the keys are allocated, so that a small file cannot ask for many. */
static bool read_segments(qsk_cursor *in, const qsk_clip_head *head, uint32_t first_frame, qsk_track *tracks,
                          qs_clip_data *clip)
{
    uint32_t length = head->segment_frames, count = (head->info.frame_count - 1) / length + 1, channel_count = 0;
    if (!read_tracks(in, clip, tracks, &channel_count))
        return false;
    const int32_t *sizes = qs_qsk_column_within(in, count, (int32_t)channel_count, INT32_MAX, "a segment's size");
    uint64_t total = 0, skipped = 0;
    for (uint32_t s = 0; sizes && s < count; s++) {
        total += (uint32_t)sizes[s];
        skipped = s < first_frame / length ? total : skipped;
    }
    qsk_cursor segment = *in;
    const uint8_t *bytes = qs_qsk_bytes(in, total);
    if (!sizes || !qs_qsk_leave(in) || !qs_clip_reserve_keys(in->loader, clip))
        return false;
    segment.data = bytes + skipped;
    sizes += first_frame / length;
    for (uint64_t frame = 0; clip->track_count && frame < clip->info.frame_count; frame += length) {
        uint32_t left = clip->info.frame_count - (uint32_t)frame;
        segment.bit = 0;
        segment.end = 8 * (uint64_t)*sizes;
        if (!read_segment(&segment, tracks, clip, (uint32_t)frame, left < length ? left : length))
            return false;
        segment.data += *sizes++;
    }
    return true;
}

/* Scales multiply down the hierarchy, and must not overflow on the way. */
static bool check_scales(qsk_cursor *in, const qsk_track *tracks, const qs_clip_data *clip)
{
    float *largest = qs_scratch(in->loader, clip->joint_count, sizeof *largest);
    for (uint32_t j = 0; largest && j < clip->joint_count; j++) {
        uint32_t frame_count = tracks[j].moving >> QSK_SCALE ? clip->info.frame_count : 1;
        float most = 0;
        for (uint32_t frame = 0; frame < frame_count; frame++)
            most = qs_clip_key(clip, frame, j)->scale > most ? qs_clip_key(clip, frame, j)->scale : most;
        largest[j] = most * (clip->parents[j] < 0 ? 1 : largest[clip->parents[j]]);
        if (largest[j] > QSK_MAX_SCALE)
            return qsk_invalid(in, "the scales down to joint %u multiply to more than a million", j);
    }
    return largest;
}

bool qs_qsk_read_clip(qsk_reader *reader, const qsk_chunk *chunk, const qsk_selection *selection, const qs_model *model,
                      qs_clip_data *clip)
{
    qsk_cursor in;
    qsk_clip_head head;
    if (!qs_qsk_read_clip_head(reader, chunk, &in, &head))
        return false;
    uint32_t own_count = qs_qsk_u32(&in), joint_count = own_count ? own_count : model->info.joint_count;
    uint32_t length = head.segment_frames, first = selection->first_frame / length * length;
    uint64_t end = ((uint64_t)selection->last_frame / length + 1) * length;
    uint32_t frame_count = (end < head.info.frame_count ? (uint32_t)end : head.info.frame_count) - first;
    if (!qs_qsk_holds(&in, (uint64_t)joint_count * QSK_TRACK_FIELDS) ||
        !qs_clip_begin(in.loader, clip, joint_count, frame_count, head.info.frame_rate))
        return false;
    head.info.duration = clip->info.duration;
    clip->info = head.info;
    clip->info.frame_count = frame_count;
    qsk_track *tracks = qs_scratch_raw(in.loader, joint_count, sizeof *tracks);
    return tracks && (own_count ? read_hierarchy(&in, model, clip) : borrow_hierarchy(in.loader, model, clip)) &&
           read_segments(&in, &head, first, tracks, clip) && check_scales(&in, tracks, clip) &&
           qs_clip_bind(in.loader, clip, model);
}
