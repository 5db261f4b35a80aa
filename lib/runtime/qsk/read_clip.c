/* The CLIP chunk: its hierarchy, its tracks, and its segments. */
#include <float.h>

#include "runtime/qsk/bands.h"
#include "runtime/qsk/read.h"

typedef struct clip_reader {
    qsk_cursor *in;
    qs_clip_data *clip;
    const qsk_track *tracks;
    int32_t *(*channels)[QSK_CHANNELS]; /* in place of keys, to stay packed: each joint's integers that move */
} clip_reader;

static const int32_t STILL[QSK_CHANNELS * QSK_RUN];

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
    *head = (qsk_clip_head){ .info = { .name = qs_qsk_string(in), .has_bounds = true } };
    if (chunk->kind == QSK_ANIM) {
        info->duration = qs_qsk_f64(in);
    } else {
        info->frame_rate = qs_qsk_f64(in);
        info->frame_count = qs_qsk_u32(in);
        head->segment_frames = qs_qsk_u8(in);
    }
    if (!read_corner(in, &info->bounds_min) || !read_corner(in, &info->bounds_max))
        return qsk_invalid(in, "its bounds are not finite");
    qs_vec3 low = info->bounds_min, high = info->bounds_max;
    if (low.x > high.x || low.y > high.y || low.z > high.z)
        return qsk_invalid(in, "its bounds are inside out");
    if (chunk->kind == QSK_ANIM)
        return (!in->failed && info->duration >= 0 && info->duration <= FLT_MAX) ||
               qsk_invalid(in, "its duration is negative or not finite");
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

static bool read_tracks(clip_reader *r, uint32_t *channel_count)
{
    qs_clip_data *clip = r->clip;
    const qsk_track *tracks = r->tracks = qs_qsk_read_table(r->in, clip->joint_count, QSK_TRACK_FIELDS);
    for (uint32_t j = 0; tracks && j < clip->joint_count; j++) {
        if (!track_is_sound(&tracks[j]))
            return qsk_invalid(r->in, "joint %u has channels or steps that are out of range", j);
        clip->tracks[j] = tracks[j].moving != 0;
        *channel_count += (uint32_t)__builtin_popcount((unsigned)tracks[j].moving);
        clip->bases[j] = (qs_transform)QS_TRANSFORM_IDENTITY;
        if (!tracks[j].moving && !expand(r->in, &tracks[j], STILL, 1, &clip->bases[j], 1))
            return false;
    }
    return tracks;
}

static bool reserve_channels(const clip_reader *r)
{
    for (uint32_t j = 0; j < r->clip->joint_count; j++)
        for (int c = 0; c < QSK_CHANNELS; c++)
            if (r->tracks[j].moving >> c & 1 &&
                !(r->channels[j][c] = qs_scratch_raw(r->in->loader, r->clip->info.frame_count, sizeof(int32_t))))
                return false;
    return true;
}

static bool read_segment(const clip_reader *r, qsk_cursor *in, uint32_t first, uint32_t count)
{
    const qs_clip_data *clip = r->clip;
    for (uint32_t j = 0; j < clip->joint_count; j++) {
        if (!r->tracks[j].moving)
            continue;
        int32_t values[QSK_CHANNELS * QSK_RUN];
        if (!r->channels)
            memset(values, 0, sizeof values);
        for (unsigned left = (unsigned)r->tracks[j].moving; left; left &= left - 1) {
            int c = __builtin_ctz(left);
            if (!qs_qsk_column_into(in, r->channels ? r->channels[j][c] + first : values + c * QSK_RUN, count))
                return false;
        }
        if (!r->channels &&
            !expand(in, &r->tracks[j], values, count, (qs_transform *)qs_clip_key(clip, first, j), clip->track_count))
            return false;
    }
    return qs_qsk_leave(in);
}

/* The segments' sizes are checked before the keys are allocated, so that a small file cannot ask for many. */
static bool read_segments(clip_reader *r, const qsk_clip_head *head)
{
    qsk_cursor *in = r->in;
    qs_clip_data *clip = r->clip;
    uint32_t length = head->segment_frames, count = (head->info.frame_count - 1) / length + 1, channel_count = 0;
    if (!read_tracks(r, &channel_count))
        return false;
    const int32_t *sizes = qs_qsk_column_within(in, count, (int32_t)channel_count, INT32_MAX, "a segment's size");
    uint64_t total = 0;
    for (uint32_t s = 0; sizes && s < count; s++)
        total += (uint32_t)sizes[s];
    qsk_cursor segment = *in;
    const uint8_t *bytes = qs_qsk_bytes(in, total);
    if (!sizes || !qs_qsk_leave(in) || !(r->channels ? reserve_channels(r) : qs_clip_reserve_keys(in->loader, clip)))
        return false;
    segment.data = bytes;
    for (uint64_t frame = 0; channel_count && frame < clip->info.frame_count; frame += length) {
        uint32_t left = clip->info.frame_count - (uint32_t)frame;
        segment.bit = 0;
        segment.end = 8 * (uint64_t)*sizes;
        if (!read_segment(r, &segment, (uint32_t)frame, left < length ? left : length))
            return false;
        segment.data += *sizes++;
    }
    return true;
}

/* Returns a joint's largest scale in any frame, or infinity if a scale is negative or too large. */
static float largest_scale(const clip_reader *r, uint32_t joint)
{
    const qsk_track *track = &r->tracks[joint];
    uint32_t count = track->moving >> QSK_SCALE ? r->clip->info.frame_count : 1;
    float most = 0, step = qsk_step(track->scale_step),
          origin = (float)track->base[QSK_SCALE] * (step / QSK_BASE_FINENESS);
    for (uint32_t frame = 0; frame < count; frame++) {
        int32_t value = r->channels && track->moving >> QSK_SCALE ? r->channels[joint][QSK_SCALE][frame] : 0;
        float scale =
            step == 0 ? qsk_float((uint32_t)track->base[QSK_SCALE] + (uint32_t)value) : origin + (float)value * step;
        scale = r->channels ? scale : qs_clip_key(r->clip, frame, joint)->scale;
        most = !(scale >= 0 && scale <= QSK_MAX_SCALE) ? INFINITY : scale > most ? scale : most;
    }
    return most;
}

/* Scales multiply down the hierarchy, and must not overflow on the way. */
static bool check_scales(const clip_reader *r)
{
    const qs_clip_data *clip = r->clip;
    float *largest = qs_scratch(r->in->loader, clip->joint_count, sizeof *largest);
    for (uint32_t j = 0; largest && j < clip->joint_count; j++) {
        largest[j] = largest_scale(r, j) * (clip->parents[j] < 0 ? 1 : largest[clip->parents[j]]);
        if (!(largest[j] <= QSK_MAX_SCALE))
            return qsk_invalid(r->in, "the scales down to joint %u are negative, or multiply to more than a million",
                               j);
    }
    return largest;
}

static bool decode(clip_reader *r, const qsk_clip_head *head, const qs_match *target, uint32_t own_count)
{
    qsk_cursor *in = r->in;
    qs_clip_data *clip = r->clip;
    if (!qs_clip_begin(in->loader, clip, clip->joint_count, head->info.frame_count, head->info.frame_rate) ||
        !(own_count ? read_hierarchy(in, target->own, clip) : borrow_hierarchy(in->loader, target->own, clip)) ||
        !read_segments(r, head) || !check_scales(r))
        return false;
    if (target->model != target->own)
        clip->drivers = NULL; /* to be matched by name, as an MD5 clip is */
    return true;
}

/* Makes the names outlast the arena that they were read into. */
static bool keep_names(qs_loader *loader, const qs_model *model, qs_clip_data *clip)
{
    bool *shared = qs_scratch(loader, clip->joint_count, sizeof *shared);
    for (uint32_t j = 0; shared && j < model->info.joint_count; j++) {
        if (strcmp(clip->joint_names[clip->drivers[j]], model->joints[j].name) == 0) {
            clip->joint_names[clip->drivers[j]] = model->joints[j].name;
            shared[clip->drivers[j]] = true;
        }
    }
    for (uint32_t j = 0; shared && j < clip->joint_count; j++)
        if (!shared[j] &&
            !(clip->joint_names[j] = qs_keep_text(loader, clip->joint_names[j], strlen(clip->joint_names[j]))))
            return false;
    return shared;
}

static bool keep_hierarchy(qs_loader *loader, const qs_model *model, const qs_clip_data *plain, qs_clip_data *clip)
{
    size_t count = clip->joint_count, model_count = model->info.joint_count;
    if (!(clip->joint_names = qs_keep_raw(loader, count, sizeof *clip->joint_names)) ||
        !(clip->parents = qs_keep_raw(loader, count, sizeof *clip->parents)) ||
        !(clip->drivers = qs_keep_raw(loader, model_count, sizeof *clip->drivers)))
        return false;
    memcpy(clip->joint_names, plain->joint_names, count * sizeof *clip->joint_names);
    memcpy(clip->parents, plain->parents, count * sizeof *clip->parents);
    memcpy(clip->drivers, plain->drivers, model_count * sizeof *clip->drivers);
    return keep_names(loader, model, clip);
}

/* Returns false if a property moves and no band can hold it. What the identity has already is left out. */
static bool add_joint(const clip_reader *r, qsk_clip_parts *parts, uint32_t joint)
{
    static const struct {
        uint8_t property, first, count;
    } PROPERTIES[] = { { QS_CURVE_ROTATION, QSK_ROTATION, 4 },
                       { QS_CURVE_TRANSLATION, QSK_TRANSLATION, 3 },
                       { QSK_ONE_SCALE, QSK_SCALE, 1 } };
    static const qs_transform IDENTITY = QS_TRANSFORM_IDENTITY;
    const qsk_track *track = &r->tracks[joint];
    const int32_t steps[] = { track->rotation_step, track->translation_step, track->scale_step };
    qs_transform *still = &r->clip->bases[joint];
    if (track->moving && !qs_qsk_expand_keys(track, STILL, 1, still, 1))
        return false;
    for (size_t p = 0; p < QS_COUNT(PROPERTIES); p++) {
        size_t first = PROPERTIES[p].first, count = PROPERTIES[p].count;
        bool moves = track->moving >> first & ((1 << count) - 1);
        const float *value = (const float *)still + first;
        if (!moves) {
            qsk_still *kept = &parts->stills[parts->still_count];
            *kept = (qsk_still){ joint, (uint32_t)p, { value[0], value[0], value[0] } };
            memcpy(kept->value, value, count * sizeof *value);
            parts->still_count += memcmp(value, (const float *)&IDENTITY + first, count * sizeof *value) != 0;
            continue;
        }
        qsk_lane *lane = &parts->lanes[parts->lane_count++];
        *lane = (qsk_lane){ joint, PROPERTIES[p].property, .step = steps[p], .key_count = r->clip->info.frame_count };
        for (size_t c = 0; c < count && c < QS_COUNT(lane->base); c++) {
            lane->base[c] = track->base[first + c];
            lane->channels[c] = r->channels[joint][first + c];
        }
        if (lane->key_count < 2 || !qs_qsk_fits_band(lane))
            return false;
    }
    return true;
}

/* Leaves `packed` NULL, and the cursor where it was, if bands cannot hold the clip. */
static bool read_packed(qsk_cursor *in, const qsk_clip_head *head, const qs_match *target, uint32_t own_count,
                        qs_clip_data *clip)
{
    qs_loader *loader = in->loader;
    qsk_cursor ahead = *in;
    qs_clip_data read = *clip;
    clip_reader r = { &ahead, &read, NULL, NULL };
    qsk_clip_parts parts = { 0 };
    qs_arena passing = qs_arena_like(&loader->result);
    qsk_swap_result(loader, &passing);
    bool done = (r.channels = qs_scratch(loader, read.joint_count, sizeof *r.channels)) &&
                decode(&r, head, target, own_count) &&
                (parts.lanes = qs_scratch_raw(loader, read.joint_count, 3 * sizeof *parts.lanes)) &&
                (parts.stills = qs_scratch_raw(loader, read.joint_count, 3 * sizeof *parts.stills));
    bool fits = done;
    for (uint32_t j = 0; fits && j < read.joint_count; j++)
        fits = add_joint(&r, &parts, j);
    done = done && (!fits || qs_clip_match_joints(loader, &read, target->model));
    qsk_swap_result(loader, &passing);
    if (done && fits) {
        clip->same_hierarchy = read.same_hierarchy;
        done = (clip->same_hierarchy || keep_hierarchy(loader, target->model, &read, clip)) &&
               qs_qsk_pack_clip(loader, target->model, clip, &parts);
    }
    qs_arena_release(&passing);
    return done;
}

bool qs_qsk_read_keyframes(qsk_cursor *in, const qsk_clip_head *head, const qs_match *target, qs_clip_data *clip)
{
    qs_loader *loader = in->loader;
    uint32_t own_count = qs_qsk_u32(in);
    clip->joint_count = own_count ? own_count : target->own->info.joint_count;
    if (!qs_qsk_holds(in, (uint64_t)clip->joint_count * QSK_TRACK_FIELDS) ||
        (qsk_stays_packed(loader, clip->joint_count) && !read_packed(in, head, target, own_count, clip)))
        return false;
    return clip->packed || (decode(&(clip_reader){ in, clip, NULL, NULL }, head, target, own_count) &&
                            qs_clip_bind(loader, clip, target->model) &&
                            (target->model == target->own || keep_names(loader, target->model, clip)));
}
