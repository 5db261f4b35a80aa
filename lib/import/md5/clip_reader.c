/* An .md5anim file. */
#include "import/md5/common.h"
#include "import/md5/md5.h"
#include "runtime/math/vector.h"

enum { CHANNELS = 6, ALL_CHANNELS = 63, MOST_READS_A_COMPONENT = 4 };

typedef struct joint_channels {
    double base[CHANNELS];
    uint32_t flags, start; /* which channels each frame replaces, and where in it their values begin */
} joint_channels;

typedef struct clip_reader {
    qs_lexer lex;
    qs_clip_data *clip;
    uint32_t component_count;
    joint_channels *joints;
    double *components;
    const char *late_parent; /* the first place where a parent comes after its child */
    bool warned_of_numbering;
} clip_reader;

static bool read_header(clip_reader *reader)
{
    qs_lexer *lex = &reader->lex;
    qs_md5_read_preamble(lex);
    const char *at = qs_lex_peek(lex);
    if (qs_lex_accept(lex, "numJoints"))
        return qs_lex_fail(lex, at, "this is an MD5 mesh, not a clip; give one model, then its .md5anim files");
    qs_lex_word(lex, "numFrames");
    const char *frames_at = qs_lex_peek(lex);
    uint32_t frames = qs_lex_count(lex, sizeof "frame 0{}" - 1, "frames");
    if (frames == 0)
        return qs_lex_fail(lex, frames_at, "a clip needs at least one frame");
    if (!qs_within(lex->loader, frames_at, frames, max_frames, "frames"))
        return false;
    qs_lex_word(lex, "numJoints");
    uint32_t joints = qs_md5_read_joint_count(lex);
    qs_lex_word(lex, "frameRate");
    at = qs_lex_peek(lex);
    double rate = qs_lex_number(lex);
    if (rate < QS_LOWEST_FRAME_RATE || rate > QS_HIGHEST_FRAME_RATE)
        return qs_lex_fail(lex, at, "a frameRate of %g is not usable", rate);
    qs_lex_word(lex, "numAnimatedComponents");
    reader->component_count = qs_lex_count(lex, 2 * (size_t)frames, "components in each frame");
    if (lex->failed || !qs_clip_begin(lex->loader, reader->clip, joints, frames, rate))
        return false;
    reader->joints = qs_scratch(lex->loader, joints, sizeof *reader->joints);
    reader->components = reader->joints ? qs_scratch(lex->loader, reader->component_count, sizeof(double)) : NULL;
    return reader->components != NULL;
}

static void read_hierarchy(clip_reader *reader)
{
    qs_lexer *lex = &reader->lex;
    qs_clip_data *clip = reader->clip;
    uint64_t channel_total = 0;
    qs_lex_word(lex, "hierarchy");
    qs_lex_char(lex, '{');
    for (uint32_t i = 0; i < clip->joint_count && !lex->failed; i++) {
        joint_channels *joint = &reader->joints[i];
        qs_md5_read_joint(lex, i, clip->joint_count, &clip->joint_names[i], &clip->parents[i], &reader->late_parent);
        const char *at = qs_lex_peek(lex);
        clip->tracks[i] = joint->flags = qs_lex_whole(lex);
        /* Some exporters give a still joint the start index -1. */
        joint->start = joint->flags ? qs_lex_whole(lex) : (qs_lex_number(lex), 0);
        uint32_t channels = (uint32_t)__builtin_popcount(joint->flags);
        channel_total += channels;
        if (joint->flags > ALL_CHANNELS)
            qs_lex_fail(lex, at, "joint %u has the flags %u, but only 0 to 63 have a meaning", i, joint->flags);
        else if (joint->start + channels > reader->component_count)
            qs_lex_fail(lex, at, "joint %u reads %u components from index %u, but a frame has %u", i, channels,
                        joint->start, reader->component_count);
        /* Joints that all read the same few numbers would make a small file take any amount of memory. */
        else if (channel_total > MOST_READS_A_COMPONENT * (uint64_t)reader->component_count)
            qs_lex_fail(lex, at, "the joints up to %u animate %llu channels, but a frame has only %u components", i,
                        (unsigned long long)channel_total, reader->component_count);
    }
    qs_md5_close_list(lex, clip->joint_count, "joints");
}

static void read_boxes(qs_lexer *lex, qs_clip *info)
{
    uint32_t boxes = 0;
    qs_lex_char(lex, '{');
    for (; *qs_lex_peek(lex) == '('; boxes++) {
        qs_vec3 low = qs_lex_vec3(lex);
        qs_vec3 high = qs_lex_vec3(lex);
        info->bounds_min = boxes ? qs_least(low, info->bounds_min) : low;
        info->bounds_max = boxes ? qs_greatest(high, info->bounds_max) : high;
    }
    qs_lex_char(lex, '}');
    info->has_bounds = boxes >= info->frame_count;
}

/* Real files leave this block out or give it the wrong number of boxes, and a skeleton exported with no mesh has
 * infinite bounds. No pose depends on them, so none of that refuses the clip. */
static void read_bounds(qs_lexer *lex, qs_clip *info)
{
    const char *at = qs_lex_peek(lex);
    qs_loader quiet = { 0 };
    qs_lexer attempt = { &quiet, at, lex->end, false };
    qs_clip bounded = *info;
    read_boxes(&attempt, &bounded);
    if (!attempt.failed) {
        *info = bounded;
        lex->at = attempt.at;
        return;
    }
    qs_lex_skip_block(lex);
    if (!lex->failed)
        qs_loader_warn(lex->loader, at, "these bounds are not all usable numbers, and are left out");
}

static void read_base_frame(clip_reader *reader)
{
    qs_lexer *lex = &reader->lex;
    qs_lex_word(lex, "baseframe");
    qs_lex_char(lex, '{');
    for (uint32_t i = 0; i < reader->clip->joint_count && !lex->failed; i++) {
        qs_lex_tuple(lex, reader->joints[i].base, 3);
        qs_lex_tuple(lex, reader->joints[i].base + 3, 3);
        reader->clip->bases[i] = qs_md5_transform(reader->joints[i].base);
    }
    qs_md5_close_list(lex, reader->clip->joint_count, "joints");
}

static qs_transform key_for(const joint_channels *joint, const double *components)
{
    const double *next = components + joint->start;
    if (joint->flags == ALL_CHANNELS)
        return qs_md5_transform(next);
    double values[CHANNELS];
    for (int channel = 0; channel < CHANNELS; channel++)
        values[channel] = joint->flags >> channel & 1 ? *next++ : joint->base[channel];
    return qs_md5_transform(values);
}

static void read_components(clip_reader *reader, uint32_t frame)
{
    qs_lexer *lex = &reader->lex;
    const char *at = qs_lex_peek(lex);
    if (at == lex->end)
        qs_lex_fail(lex, at, "the file ends after %u frames, but numFrames is %u", frame,
                    reader->clip->info.frame_count);
    qs_lex_word(lex, "frame");
    double number = qs_lex_number(lex);
    if (number != frame && !reader->warned_of_numbering && !lex->failed) {
        qs_loader_warn(lex->loader, at, "frame %g is taken as frame %u: frames count in the file's order", number,
                       frame);
        reader->warned_of_numbering = true;
    }
    qs_lex_char(lex, '{');
    uint32_t count = reader->component_count;
    double *components = reader->components;
    for (uint32_t i = 0; i < count && !lex->failed; i++) {
        if (*qs_lex_peek(lex) == '}')
            qs_lex_fail(lex, lex->at, "frame %u has %u numbers, but numAnimatedComponents is %u", frame, i, count);
        components[i] = qs_lex_number(lex);
    }
    qs_md5_close_list(lex, count, "components");
}

static void read_frames(clip_reader *reader)
{
    qs_lexer *lex = &reader->lex;
    qs_clip_data *clip = reader->clip;
    joint_channels *tracks = reader->joints;
    for (uint32_t joint = 0; joint < clip->joint_count; joint++)
        if (clip->tracks[joint] != QS_NO_TRACK)
            tracks[clip->tracks[joint]] = reader->joints[joint];
    qs_transform *key = clip->keys;
    for (uint32_t frame = 0; frame < clip->info.frame_count && !lex->failed; frame++) {
        read_components(reader, frame);
        for (uint32_t track = 0; track < clip->track_count; track++)
            *key++ = key_for(&tracks[track], reader->components);
    }
    qs_md5_leave_rest(lex, "frame", "numFrames", clip->info.frame_count);
}

/* If the clip and the mesh list the same names, their joints are paired by their positions in the files, however either
 * has since been reordered. */
static void pair_by_position(clip_reader *reader, const qs_model *model, const uint32_t *clip_places)
{
    qs_clip_data *clip = reader->clip;
    const uint32_t *model_places = strcmp(model->info.format, "md5") == 0 ? model->format_data : NULL;
    bool same = (clip_places || model_places) && !reader->lex.failed && clip->joint_count == model->info.joint_count;
    for (uint32_t j = 0; same && j < clip->joint_count; j++)
        same = strcmp(clip->joint_names[j], model->joints[model_places ? model_places[j] : j].name) == 0;
    if (same && !(clip->drivers = qs_keep_raw(reader->lex.loader, clip->joint_count, sizeof *clip->drivers)))
        same = qs_lex_stop(&reader->lex);
    for (uint32_t j = 0; same && j < clip->joint_count; j++)
        clip->drivers[model_places ? model_places[j] : j] = clip_places ? clip_places[j] : j;
}

static void put_parents_first(clip_reader *reader, const qs_model *model)
{
    qs_lexer *lex = &reader->lex;
    qs_clip_data *clip = reader->clip;
    uint32_t count = clip->joint_count;
    const uint32_t *places =
        reader->late_parent ? qs_md5_order_joints(lex, reader->late_parent, clip->parents, count) : NULL;
    pair_by_position(reader, model, places);
    if (!places)
        return;
    qs_md5_move_to_places(lex, clip->joint_names, sizeof *clip->joint_names, places, count);
    qs_md5_move_to_places(lex, clip->parents, sizeof *clip->parents, places, count);
    qs_md5_move_to_places(lex, clip->bases, sizeof *clip->bases, places, count);
    qs_md5_move_to_places(lex, clip->tracks, sizeof *clip->tracks, places, count);
    qs_md5_move_to_places(lex, reader->joints, sizeof *reader->joints, places, count);
}

bool qs_md5_read_clip(qs_loader *loader, const qs_model *model, qs_clip_data *clip)
{
    clip_reader reader = { .lex = qs_lexer_on(loader), .clip = clip };
    if (!read_header(&reader))
        return false;
    read_hierarchy(&reader);
    if (qs_lex_accept(&reader.lex, "bounds"))
        read_bounds(&reader.lex, &clip->info);
    read_base_frame(&reader);
    put_parents_first(&reader, model);
    if (reader.lex.failed || !qs_clip_reserve_keys(loader, clip))
        return false;
    read_frames(&reader);
    return !reader.lex.failed && qs_clip_bind(loader, clip, model);
}
