/* Clips as animations.
 *
 * glTF is stricter than a model's curves: times start at 0 or later and always rise, a clip ends at its last key, and
 * a node's morphs share one sampler. So each sampler is made by evaluating its curves, with their slopes, at all of
 * their keys' times, and just before any jump. Splitting a span changes no curve. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "export/gltf/writer.h"
#include "runtime/math/vector.h"
#include "runtime/model/keyed_set.h"

/* Times that have been written, so that the next sampler can share them. */
typedef struct written_times {
    size_t offset, count; /* in the buffer */
    uint32_t accessor;
} written_times;

typedef struct clip_writer {
    glb_writer *w;
    cJSON *samplers, *channels;
    uint32_t channel_count;
    float duration;
    bool is_short;           /* whether no sampler reaches the clip's duration yet */
    written_times recent[2]; /* the latest times with one key, and the latest with more */
    qs_arena arena;          /* for one sampler */
} clip_writer;

static int compare_floats(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static uint32_t choose_interpolation(const qs_curve *curves, uint32_t count)
{
    uint32_t smoothest = QS_CURVE_STEP;
    bool moves = false;
    for (const qs_curve *curve = curves; curve < curves + count; curve++) {
        moves |= curve->key_count > 1;
        smoothest = curve->key_count > 1 && curve->interpolation > smoothest ? curve->interpolation : smoothest;
    }
    return moves ? smoothest : QS_CURVE_LINEAR;
}

static float *collect_times(clip_writer *c, const qs_curve *curves, uint32_t count, uint32_t interpolation,
                            size_t *time_count)
{
    size_t capacity = 2, used = 0;
    for (uint32_t i = 0; i < count; i++)
        capacity += 2 * (size_t)curves[i].key_count;
    float *times = qs_glb_alloc(c->w, &c->arena, capacity, sizeof *times);
    if (!times)
        return NULL;
    for (const qs_curve *curve = curves; curve < curves + count; curve++)
        for (size_t key = 0; curve->key_count > 1 && key < curve->key_count; key++) {
            float time = times[used++] = fmaxf(curve->times[key], 0);
            bool jumps = key > 0 && (curve->interpolation == QS_CURVE_STEP || curve->times[key - 1] == time);
            if (jumps && interpolation != QS_CURVE_STEP)
                times[used++] = nextafterf(time, 0);
        }
    used += used == 0;
    if (c->is_short)
        times[used++] = c->duration;
    c->is_short = false;
    qsort(times, used, sizeof *times, compare_floats);
    *time_count = 1;
    for (size_t i = 1; i < used; i++)
        if (times[i] > times[*time_count - 1])
            times[(*time_count)++] = times[i];
    return times;
}

/* The span that holds the moment just after `time`, or just before it. False outside the keys. */
static bool find_span(const qs_curve *curve, float time, bool after, size_t *key)
{
    size_t low = 0, high = curve->key_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (after ? curve->times[middle] <= time : curve->times[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    *key = low ? low - 1 : 0;
    return low > 0 && low < curve->key_count;
}

static float slope_at(const qs_curve *curve, float time, bool after, size_t component)
{
    size_t key, width = qs_curve_width(curve->property);
    if (curve->interpolation == QS_CURVE_STEP || !find_span(curve, time, after, &key))
        return 0;
    double span = (double)curve->times[key + 1] - curve->times[key], t = ((double)time - curve->times[key]) / span;
    if (curve->interpolation == QS_CURVE_LINEAR)
        return (float)((curve->values[(key + 1) * width + component] - curve->values[key * width + component]) / span);
    const float *from = curve->values + (3 * key + 1) * width + component;
    return (float)(6 * t * (1 - t) * (from[3 * width] - from[0]) / span + (1 - t) * (1 - 3 * t) * from[width] +
                   t * (3 * t - 2) * from[2 * width]);
}

/* A cubic rotation's key stays as it is, since its slopes are on its own scale. */
static void value_at(const qs_curve *curve, float time, float *out)
{
    size_t key, width = qs_curve_width(curve->property);
    float value[4];
    qs_curve_value(curve, time, value);
    find_span(curve, time, true, &key);
    bool is_cubic_key = curve->interpolation == QS_CURVE_CUBIC && curve->key_count > 1 && curve->times[key] == time;
    memcpy(out, is_cubic_key ? curve->values + (3 * key + 1) * width : value, width * sizeof *out);
}

static uint32_t write_times(clip_writer *c, const float *times, size_t count)
{
    written_times *recent = &c->recent[count > 1];
    if (recent->count == count &&
        memcmp((char *)c->w->buffer.items + recent->offset, times, count * sizeof *times) == 0)
        return recent->accessor;
    cJSON *accessor;
    size_t offset = c->w->buffer.count;
    uint32_t index = qs_glb_accessor(c->w, (glb_elements){ times, (uint32_t)count, 1, GLTF_FLOAT, 0 }, &accessor);
    qs_glb_bounds(c->w, accessor, times, count, 1);
    *recent = (written_times){ offset, count, index };
    return index;
}

/* Writes one channel, from one curve of a joint or from the curves of all a node's morphs. */
static void write_channel(clip_writer *c, const qs_curve *curves, uint32_t count, uint32_t node)
{
    glb_writer *w = c->w;
    uint32_t interpolation = choose_interpolation(curves, count), width = qs_curve_width(curves->property);
    size_t time_count = 0, stride = (size_t)count * width;
    const float *times = collect_times(c, curves, count, interpolation, &time_count);
    interpolation = time_count > 1 ? interpolation : QS_CURVE_LINEAR;
    size_t cubic = interpolation == QS_CURVE_CUBIC, value_count = time_count * (1 + 2 * cubic);
    float *values = qs_glb_alloc(w, &c->arena, value_count, stride * sizeof *values);
    for (size_t key = 0; values && key < time_count; key++)
        for (size_t i = 0; i < count; i++) {
            float *value = values + (key + cubic * (2 * key + 1)) * stride + i * width;
            value_at(&curves[i], times[key], value);
            for (size_t k = 0; cubic && k < width; k++) {
                (value - stride)[k] = slope_at(&curves[i], times[key], false, k);
                (value + stride)[k] = slope_at(&curves[i], times[key], true, k);
            }
        }
    if (values) {
        cJSON *sampler = qs_glb_put(w, c->samplers, NULL, cJSON_CreateObject());
        qs_glb_number(w, sampler, "input", write_times(c, times, time_count));
        qs_glb_number(
            w, sampler, "output",
            qs_glb_accessor(w, (glb_elements){ values, (uint32_t)(value_count * count), width, GLTF_FLOAT, 0 }, NULL));
        qs_glb_text(w, sampler, "interpolation", GLTF_INTERPOLATIONS[interpolation]);
        cJSON *channel = qs_glb_put(w, c->channels, NULL, cJSON_CreateObject());
        qs_glb_number(w, channel, "sampler", c->channel_count++);
        cJSON *target = qs_glb_put(w, channel, "target", cJSON_CreateObject());
        qs_glb_number(w, target, "node", node);
        qs_glb_text(w, target, "path", GLTF_PATHS[curves->property]);
    }
    qs_arena_release(&c->arena);
}

static qs_curve still_curve(uint32_t target, uint8_t property, const float *value)
{
    static const float START = 0;
    return (qs_curve){ target, property, QS_CURVE_LINEAR, 1, &START, value };
}

static void read_property(const qs_model *model, qs_transform local, uint32_t joint, uint32_t property, float *out)
{
    qs_vec3 scales = qs_scale(model->rest_stretches ? model->rest_stretches[joint] : (qs_vec3){ 1, 1, 1 }, local.scale);
    const void *sources[] = { &local.rotation, &local.translation, &scales };
    memcpy(out, sources[property], qs_curve_width(property) * sizeof *out);
}

/* Channels that stay at rest have no curves, but still count when the clip is played keyed-only. */
static void write_resting(clip_writer *c, const qs_clip_data *clip, qs_arena *arena)
{
    const qs_model *model = c->w->model;
    uint8_t *written = qs_glb_alloc(c->w, arena, model->info.joint_count, sizeof *written);
    for (const qs_curve *curve = clip->curves; written && curve < clip->curves + clip->curve_count; curve++)
        if (curve->property != QS_CURVE_MORPH)
            written[curve->target] |= (uint8_t)(1 << curve->property);
    for (uint32_t i = 0; written && i < clip->keyed->count; i++) {
        uint32_t code = clip->keyed->codes[i], joint = code / QS_KEYED_TARGET;
        for (uint8_t property = 0; joint < model->info.joint_count && property < QS_CURVE_MORPH; property++) {
            float rest[4];
            const qs_curve curve = still_curve(joint, property, rest);
            read_property(model, model->rest_locals[joint], joint, property, rest);
            if ((code & ~(uint32_t)written[joint]) >> property & 1)
                write_channel(c, &curve, 1, joint);
        }
    }
}

static void write_curves(clip_writer *c, const qs_clip_data *clip, qs_arena *arena)
{
    const qs_model *model = c->w->model;
    const qs_curve **by_morph = qs_glb_alloc(c->w, arena, model->info.morph_count, sizeof(const qs_curve *));
    float end = 0;
    for (const qs_curve *curve = clip->curves; curve < clip->curves + clip->curve_count; curve++)
        if (curve->key_count > 1 && curve->property != QS_CURVE_MORPH)
            end = fmaxf(end, curve->times[curve->key_count - 1]);
    c->is_short = end < c->duration;
    for (const qs_curve *curve = clip->curves; by_morph && curve < clip->curves + clip->curve_count; curve++)
        if (curve->property == QS_CURVE_MORPH)
            by_morph[curve->target] = curve;
        else
            write_channel(c, curve, 1, curve->target);
    write_resting(c, clip, arena);
    for (uint32_t i = 0; by_morph && i < c->w->morph_node_count; i++) {
        const qs_mesh_data *mesh = c->w->morph_nodes[i].first;
        qs_curve *curves = qs_glb_alloc(c->w, arena, mesh->target_count, sizeof *curves);
        bool is_keyed = false;
        for (uint32_t k = 0; curves && k < mesh->target_count; k++) {
            uint32_t morph = mesh->targets[k].morph;
            is_keyed |= by_morph[morph] || qs_clip_keys_of(model, clip, model->info.joint_count + morph);
            curves[k] =
                by_morph[morph] ? *by_morph[morph] : still_curve(morph, QS_CURVE_MORPH, &model->morphs[morph].rest);
        }
        if (is_keyed)
            write_channel(c, curves, mesh->target_count, c->w->morph_nodes[i].node);
    }
}

/* A clip that has a hierarchy of its own is sampled into the model's. Its joints then move along other paths between
 * two frames, so it gets more of them. */
static void write_frames(clip_writer *c, uint32_t index, qs_arena *arena)
{
    const qs_model *model = c->w->model;
    const qs_clip *clip = &model->clips[index].info;
    enum { STEPS_IN_OWN_HIERARCHY = 4, FLOATS_A_KEY = 5 /* its time and its widest value */ };
    size_t steps = model->clips[index].same_hierarchy ? 1 : STEPS_IN_OWN_HIERARCHY;
    size_t joints = model->info.joint_count, frames = (clip->frame_count - 1) * steps + 1;
    qs_sample_job job = QS_SAMPLE_DEFAULTS;
    job.clip = (int32_t)index;
    job.scratch = qs_glb_alloc(c->w, arena, model->info.scratch_joints, sizeof *job.scratch);
    qs_transform *keyframes = qs_glb_alloc(c->w, arena, frames, joints * sizeof *keyframes);
    float *times = qs_glb_alloc(c->w, arena, frames, FLOATS_A_KEY * sizeof *times);
    if (!keyframes || !times)
        return;
    for (size_t frame = 0; frame < frames && !c->w->failed; frame++) {
        job.time = (double)frame / (double)steps / clip->frame_rate;
        job.out.locals = keyframes + frame * joints;
        times[frame] = (float)job.time;
        c->w->failed = !qs_sample(model, &job, c->w->err);
    }
    c->is_short = true;
    for (uint32_t joint = 0; joint < joints; joint++)
        for (uint32_t property = 0; property < QS_CURVE_MORPH; property++) {
            float rest[4], *values = times + frames;
            size_t width = qs_curve_width(property);
            bool moves = false;
            for (size_t frame = 0; frame < frames; frame++) {
                read_property(model, keyframes[frame * joints + joint], joint, property, values + frame * width);
                moves |= memcmp(values + frame * width, values, width * sizeof *values) != 0;
            }
            read_property(model, model->rest_locals[joint], joint, property, rest);
            qs_curve curve = { joint, (uint8_t)property, QS_CURVE_LINEAR, moves ? (uint32_t)frames : 1, times, values };
            if (moves || memcmp(rest, values, width * sizeof *values) != 0)
                write_channel(c, &curve, 1, joint);
        }
}

void qs_glb_write_clips(glb_writer *w)
{
    for (uint32_t i = 0; !w->failed && i < w->model->info.clip_count; i++) {
        const qs_clip_data *clip = &w->model->clips[i];
        cJSON *animation = qs_glb_entry(w, &w->animations, clip->info.name);
        clip_writer c = { w, .duration = (float)clip->info.duration };
        c.samplers = qs_glb_put(w, animation, "samplers", cJSON_CreateArray());
        c.channels = qs_glb_put(w, animation, "channels", cJSON_CreateArray());
        qs_arena arena = { 0 };
        if (clip->sample)
            write_curves(&c, clip, &arena);
        else
            write_frames(&c, i, &arena);
        qs_arena_release(&arena);
        /* An animation needs a channel, even if nothing moves. */
        qs_curve rest = still_curve(0, QS_CURVE_TRANSLATION, (const float *)&w->model->rest_locals[0].translation);
        if (c.channel_count == 0)
            write_channel(&c, &rest, 1, 0);
    }
}
