/* A BVH file is a tree of joints, each with an offset and a list of channels, and then a row of numbers for each
 * frame. It is read into the builder's arrays, which all lie in the scratch arena. */
#include "import/bvh/bvh.h"

#include <strings.h>

#include "import/md5/lexer.h"
#include "import/retarget/clip_file.h"
#include "runtime/math/vector.h"

enum { AXES = 3, MOST_CHANNELS = 2 * AXES };

static const char *const CHANNELS[MOST_CHANNELS] = { "Xposition", "Yposition", "Zposition",
                                                     "Xrotation", "Yrotation", "Zrotation" };

typedef struct bvh_joint {
    qs_joint_desc rest;
    uint8_t channels[MOST_CHANNELS], channel_count; /* indices into CHANNELS */
    bool moves, turns;
    qs_vec3 *translations; /* one a frame, if it moves */
    qs_quat *rotations;    /* likewise, if it turns */
} bvh_joint;

typedef struct bvh_reader {
    qs_lexer lex;
    qs_vector joints; /* of bvh_joint */
    uint32_t channel_count, frame_count;
    double frame_time;
    qs_clip_desc clip;
    qs_model_desc desc;
} bvh_reader;

static void *allocate(bvh_reader *r, size_t count, size_t size)
{
    void *memory = r->lex.failed ? NULL : qs_scratch(r->lex.loader, count, size);
    if (!memory)
        qs_lex_stop(&r->lex);
    return memory;
}

static bvh_joint *joint_at(const bvh_reader *r, int32_t index)
{
    return (bvh_joint *)r->joints.items + index;
}

static const char *copy_name(bvh_reader *r, const char *text, size_t length, const char *suffix)
{
    char *name = allocate(r, length + strlen(suffix) + 1, 1);
    if (!name)
        return "";
    memcpy(name, text, length);
    memcpy(name + length, suffix, strlen(suffix) + 1);
    return name;
}

/* A name may hold spaces, so it runs to the end of its line or to the brace. */
static const char *read_name(bvh_reader *r)
{
    const char *start = r->lex.at + strspn(r->lex.at, " \t");
    size_t length = strcspn(start, "{\r\n");
    r->lex.at = start + length;
    while (length && qs_is_blank(start[length - 1]))
        length--;
    return copy_name(r, start, length, "");
}

static void read_channels(bvh_reader *r, bvh_joint *joint)
{
    qs_lexer *lex = &r->lex;
    const char *at = qs_lex_peek(lex);
    for (uint32_t left = qs_lex_whole(lex); left > 0 && !lex->failed; left--) {
        uint8_t channel = 0;
        while (channel < MOST_CHANNELS && !qs_lex_accept(lex, CHANNELS[channel]))
            channel++;
        if (channel == MOST_CHANNELS)
            qs_lex_unexpected(lex, "a channel (Xposition to Zposition, or Xrotation to Zrotation)");
        else if (joint->channel_count == MOST_CHANNELS)
            qs_lex_fail(lex, at, "a joint has at most %d channels", MOST_CHANNELS);
        else
            joint->channels[joint->channel_count++] = channel;
        *(channel < AXES ? &joint->moves : &joint->turns) = true;
    }
    r->channel_count += joint->channel_count;
}

/* Reads from the opening brace up to the joint's children, and returns its index. */
static int32_t open_joint(bvh_reader *r, const char *name, int32_t parent)
{
    qs_lexer *lex = &r->lex;
    bvh_joint joint = { .rest = QS_JOINT_DESC_DEFAULTS };
    joint.rest.name = name;
    joint.rest.parent = parent;
    qs_lex_char(lex, '{');
    qs_lex_word(lex, "OFFSET");
    for (int axis = 0; axis < AXES; axis++)
        ((float *)&joint.rest.translation)[axis] = (float)qs_lex_number(lex);
    if (qs_lex_accept(lex, "CHANNELS"))
        read_channels(r, &joint);
    bvh_joint *added = !lex->failed && qs_within(lex->loader, lex->at, r->joints.count + 1, max_joints, "joints")
                           ? qs_vector_extend(&r->joints, 1, sizeof joint, lex->loader->err)
                           : NULL;
    if (added)
        *added = joint;
    else
        qs_lex_stop(lex);
    return (int32_t)r->joints.count - 1;
}

/* An End Site becomes a joint too, since it alone says where the last bone points. */
static void read_hierarchy(bvh_reader *r)
{
    qs_lexer *lex = &r->lex;
    qs_lex_word(lex, "HIERARCHY");
    for (int32_t open = -1; !lex->failed;) {
        if (qs_lex_accept(lex, open < 0 ? "ROOT" : "JOINT")) {
            open = open_joint(r, read_name(r), open);
        } else if (open >= 0 && qs_lex_accept(lex, "End")) {
            enum { LONGEST_STEM = 200 };
            const char *parent = joint_at(r, open)->rest.name;
            read_name(r);
            open = open_joint(r, copy_name(r, parent, strnlen(parent, LONGEST_STEM), "_end"), open);
        } else if (open >= 0 && qs_lex_accept_char(lex, '}')) {
            open = joint_at(r, open)->rest.parent;
        } else if (open < 0 && r->joints.count && qs_lex_accept(lex, "MOTION")) {
            return;
        } else {
            qs_lex_unexpected(lex, open >= 0 ? "'JOINT', 'End Site' or '}'" : r->joints.count ? "'MOTION'" : "'ROOT'");
        }
    }
}

/* Passes over a word and the colon that may follow it, and returns the place of what comes next. */
static const char *read_label(qs_lexer *lex, const char *word)
{
    if (strncasecmp(qs_lex_peek(lex), word, strlen(word)) == 0)
        lex->at += strlen(word);
    else
        qs_lex_missing(lex, word);
    qs_lex_accept_char(lex, ':');
    return qs_lex_peek(lex);
}

static void read_timing(bvh_reader *r)
{
    qs_lexer *lex = &r->lex;
    const char *at = read_label(lex, "Frames");
    r->frame_count = qs_lex_count(lex, r->channel_count ? 2 * (size_t)r->channel_count : 1, "frames");
    if (!lex->failed && !qs_within(lex->loader, at, r->frame_count, max_frames, "frames"))
        qs_lex_stop(lex);
    read_label(lex, "Frame");
    at = read_label(lex, "Time");
    r->frame_time = qs_lex_number(lex);
    if (!(r->frame_time >= 1 / QS_HIGHEST_FRAME_RATE && r->frame_time <= 1 / QS_LOWEST_FRAME_RATE))
        qs_lex_fail(lex, at, "a frame time of %g s is not usable", r->frame_time);
}

/* A position replaces that part of the offset. Rotations are in degrees, and multiply in the order listed. */
static void read_keys(qs_lexer *lex, const bvh_joint *joint, uint32_t frame)
{
    qs_vec3 translation = joint->rest.translation;
    qs_quat rotation = { 0, 0, 0, 1 };
    for (uint32_t i = 0; i < joint->channel_count; i++) {
        if (qs_lex_peek(lex) == lex->end)
            qs_lex_fail(lex, lex->at, "the file ends in frame %u, before the last that \"Frames:\" counts", frame + 1);
        double value = qs_lex_number(lex), half_angle = value * (M_PI / 360);
        if (joint->channels[i] < AXES) {
            ((float *)&translation)[joint->channels[i]] = (float)value;
        } else if (value != 0) {
            qs_quat turn = { .w = (float)cos(half_angle) };
            ((float *)&turn)[joint->channels[i] - AXES] = (float)sin(half_angle);
            rotation = qs_quat_multiply(rotation, turn);
        }
    }
    if (joint->moves)
        joint->translations[frame] = translation;
    if (joint->turns)
        joint->rotations[frame] = rotation;
}

/* Rows past the count are ignored. One of the wrong length would shift all later numbers to other channels. */
static void read_frames(bvh_reader *r, float *times)
{
    qs_lexer *lex = &r->lex;
    for (uint32_t frame = 0; frame < r->frame_count && !lex->failed; frame++) {
        const char *start = qs_lex_peek(lex);
        times[frame] = (float)(frame * r->frame_time);
        for (size_t i = 0; r->channel_count && i < r->joints.count; i++)
            read_keys(lex, joint_at(r, (int32_t)i), frame);
        const char *rest = lex->at + strspn(lex->at, " \t");
        if (r->channel_count && rest < lex->end && !strchr("\r\n/", *rest))
            qs_lex_fail(lex, start, "frame %u does not have one number for each of the %u channels", frame + 1,
                        r->channel_count);
    }
}

static void describe(bvh_reader *r, const char *name, const float *times)
{
    qs_joint_desc *joints = allocate(r, r->joints.count, sizeof *joints);
    qs_channel_desc *channels = allocate(r, r->joints.count, 2 * sizeof *channels), *next = channels;
    for (uint32_t i = 0; channels && i < r->joints.count; i++) {
        bvh_joint *joint = joint_at(r, (int32_t)i);
        qs_channel_desc channel = { sizeof channel, i, 0, QS_KEYS_LINEAR, r->frame_count, 0, times, NULL };
        joints[i] = joint->rest;
        if (joint->moves) {
            channel.property = QS_CHANNEL_TRANSLATION;
            channel.values = (float *)(joint->translations = allocate(r, r->frame_count, sizeof(qs_vec3)));
            *next++ = channel;
        }
        if (joint->turns) {
            channel.property = QS_CHANNEL_ROTATION;
            channel.values = (float *)(joint->rotations = allocate(r, r->frame_count, sizeof(qs_quat)));
            *next++ = channel;
        }
    }
    r->clip = (qs_clip_desc){ sizeof r->clip, (uint32_t)(next - channels), channels, name, 0 };
    r->desc = (qs_model_desc)QS_MODEL_DESC_DEFAULTS;
    r->desc.joints = joints;
    r->desc.joint_count = (uint32_t)r->joints.count;
    r->desc.clips = &r->clip;
    r->desc.clip_count = r->frame_count > 0;
}

static bool read_file(bvh_reader *r, qs_loader *loader, const char *name)
{
    *r = (bvh_reader){ qs_lexer_on(loader), .joints = { .arena = qs_arena_like(&loader->scratch) } };
    read_hierarchy(r);
    read_timing(r);
    float *times = allocate(r, r->frame_count, sizeof *times);
    describe(r, name, times);
    read_frames(r, times);
    qs_vector_release(&r->joints);
    return !r->lex.failed;
}

static bool recognise(qs_loader *loader)
{
    qs_loader quiet = { 0 };
    qs_lexer lex = { &quiet, loader->data, loader->data + loader->size, false };
    return qs_lex_accept(&lex, "HIERARCHY");
}

static qs_model *read_model(qs_loader *loader)
{
    bvh_reader r;
    const char *name = qs_name_clip(loader);
    return name && read_file(&r, loader, name) ? qs_build(loader, "bvh", &r.desc, (qs_part_namer){ 0 }) : NULL;
}

static bool read_clips(qs_loader *loader, qs_model *model, const char *name)
{
    bvh_reader r;
    return read_file(&r, loader, name) && (r.frame_count || qs_reject(loader, NULL, "it has no frames")) &&
           qs_add_clip_file(loader, model, &(qs_clip_file){ "bvh", &r.desc, .name = name });
}

const qs_format qs_bvh_format = { true, recognise, read_model, read_clips };
