/* Animations become the builder's clips. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/gltf/reader.h"

enum { NAME_BYTES = sizeof "animation_4294967295" };
enum { VISIBILITY = QS_COUNT(GLTF_PATHS) };

/* What a channel animates. */
typedef struct gltf_target {
    int32_t node;      /* -1 for what is not played, such as a material's colour */
    uint32_t property; /* a QS_CHANNEL_* value, or VISIBILITY */
    int32_t morph;     /* the one morph of the node that it keys, or -1 for all of them */
} gltf_target;

typedef struct clip_reader {
    gltf_reader *r;
    gltf_list samplers;
    qs_channel_desc *channels;
    uint32_t *origins;
    qs_clip_desc *clip;
} clip_reader;

static uint32_t index_in(const char *const *words, uint32_t count, const char *word)
{
    uint32_t i = 0;
    while (i < count && strcmp(word, words[i]) != 0)
        i++;
    return i;
}

/* Takes a decimal index from the start of a JSON pointer's remainder. -1 if there is none. */
static int32_t take_index(const char **pointer)
{
    char *end;
    unsigned long index = **pointer >= '0' && **pointer <= '9' ? strtoul(*pointer, &end, 10) : INT32_MAX;
    *pointer = index < INT32_MAX ? end : *pointer;
    return index < INT32_MAX ? (int32_t)index : -1;
}

/* KHR_animation_pointer's "/nodes/N/PATH", or "/nodes/N/weights/M" for one morph. */
static gltf_target read_pointer(gltf_document *doc, const char *pointer)
{
    static const char NODES[] = "/nodes/", ONE_WEIGHT[] = "/weights/";
    const gltf_target nothing = { -1, 0, -1 };
    if (strncmp(pointer, NODES, strlen(NODES)) != 0)
        return nothing;
    pointer += strlen(NODES);
    gltf_target target = { take_index(&pointer), QS_CHANNEL_MORPH, -1 };
    if ((uint32_t)target.node >= doc->nodes.count || *pointer != '/')
        return nothing;
    if (strncmp(pointer, ONE_WEIGHT, strlen(ONE_WEIGHT)) == 0) {
        pointer += strlen(ONE_WEIGHT);
        target.morph = take_index(&pointer);
        return target.morph >= 0 && !*pointer ? target : nothing;
    }
    if (strcmp(pointer, "/extensions/KHR_node_visibility/visible") == 0)
        return (gltf_target){ target.node, VISIBILITY, -1 };
    target.property = index_in(GLTF_PATHS, QS_COUNT(GLTF_PATHS), pointer + 1);
    return target.property < QS_COUNT(GLTF_PATHS) ? target : nothing;
}

static gltf_target read_target(gltf_document *doc, const cJSON *channel)
{
    const cJSON *json = qs_gltf_required(doc, channel, "target");
    const char *path = qs_json_string(&doc->json, json, "path", "");
    gltf_target target = { qs_gltf_index(doc, qs_json_get(json, "node"), &doc->nodes),
                           index_in(GLTF_PATHS, QS_COUNT(GLTF_PATHS), path), -1 };
    if (target.node >= 0 && target.property < QS_COUNT(GLTF_PATHS))
        return target;
    if (target.node >= 0 && !qs_json_get(json, "extensions"))
        qs_json_complain(&doc->json, json, "\"%.40s\" is not a path that can be animated", path);
    const char *pointer = qs_json_string(&doc->json, qs_gltf_extension(json, "KHR_animation_pointer"), "pointer", "");
    return read_pointer(doc, pointer);
}

/* How many of the builder's channels one of the file's makes: none, one, or one for each morph or toggle. */
static uint32_t count_targets(const gltf_reader *r, gltf_target target)
{
    if (target.node < 0)
        return 0;
    const gltf_node *node = &r->nodes[target.node];
    if (target.property == VISIBILITY)
        return node->toggle_count;
    if (target.property != QS_CHANNEL_MORPH)
        return node->joint >= 0;
    return target.morph < 0 ? node->morph_count : node->morph_count > 0;
}

static const cJSON *sampler_of(gltf_document *doc, const cJSON *channel, const gltf_list *samplers, uint32_t *index)
{
    int32_t found = qs_gltf_index(doc, qs_gltf_required(doc, channel, "sampler"), samplers);
    *index = (uint32_t)found;
    return found < 0 ? NULL : samplers->items[found];
}

static uint32_t read_interpolation(gltf_document *doc, const cJSON *sampler)
{
    const char *word = qs_json_string(&doc->json, sampler, "interpolation", "LINEAR");
    uint32_t interpolation = index_in(GLTF_INTERPOLATIONS, QS_COUNT(GLTF_INTERPOLATIONS), word);
    if (interpolation == QS_COUNT(GLTF_INTERPOLATIONS))
        qs_json_complain(&doc->json, sampler, "\"%.40s\" is not an interpolation", word);
    return interpolation;
}

/* The builder checks keys too, but it can only refuse the whole model. */
static bool check_finite(gltf_document *doc, const cJSON *sampler, gltf_array *array, const char *what)
{
    size_t count = (size_t)array->count * array->width;
    size_t bad = array->is_finite ? count : qs_first_unusable(array->floats, count);
    array->is_finite = bad == count;
    return array->is_finite || qs_json_reject(&doc->json, sampler, "%s %zu " QS_UNUSABLE, what, bad / array->width);
}

static bool check_times(gltf_document *doc, const cJSON *sampler, gltf_array *times)
{
    const float *t = times->floats;
    if (!check_finite(doc, sampler, times, "the time of key"))
        return false;
    for (uint32_t key = 1; !times->is_sorted && key < times->count; key++)
        if (t[key] < t[key - 1])
            return qs_json_reject(&doc->json, sampler, "its times run backwards: key %u is at %g s, after one at %g s",
                                  key, t[key], t[key - 1]);
    return times->is_sorted = true;
}

static gltf_array *read_times(gltf_document *doc, const cJSON *sampler)
{
    const cJSON *input = qs_gltf_required(doc, sampler, "input");
    uint32_t count = qs_gltf_count(doc, input);
    doc->json.failed = doc->json.failed || !qs_within(doc->json.loader, NULL, count, max_frames, "keys in a channel");
    return count ? qs_gltf_floats(doc, input, 1, 0) : NULL;
}

static const float *read_values(gltf_document *doc, const cJSON *sampler, uint32_t property, uint32_t keys,
                                uint64_t per_key)
{
    const cJSON *output = qs_gltf_required(doc, sampler, "output");
    uint32_t count = qs_gltf_count(doc, output);
    if (count != keys * per_key)
        qs_json_complain(&doc->json, sampler, "its %u times need %llu values, but it has %u", keys,
                         (unsigned long long)(keys * per_key), count);
    bool is_fraction = property == QS_CHANNEL_MORPH || property == QS_CHANNEL_ROTATION;
    uint32_t width = property == VISIBILITY ? 1 : qs_curve_width(property);
    gltf_array *values = qs_gltf_floats(doc, output, width, is_fraction ? GLTF_FRACTIONS : 0);
    return values && check_finite(doc, sampler, values, "a number in value") ? values->floats : NULL;
}

static void key_toggles(const clip_reader *c, const gltf_node *node, const gltf_array *times, uint32_t sampler)
{
    gltf_document *doc = &c->r->doc;
    const float *visible = read_values(doc, c->samplers.items[sampler], VISIBILITY, times->count, 1);
    float *scales = visible ? qs_json_scratch(&doc->json, times->count, sizeof(qs_vec3)) : NULL;
    for (size_t i = 0; scales && i < 3 * (size_t)times->count; i++)
        scales[i] = visible[i / 3] != 0;
    for (uint32_t i = 0, joint = node->first_toggle; scales && i < node->toggle_count; i++) {
        c->origins[c->clip->channel_count] = sampler;
        c->channels[c->clip->channel_count++] =
            (qs_channel_desc){ sizeof *c->channels, joint, QS_CHANNEL_SCALE, QS_KEYS_STEP,
                               times->count,        0,     times->floats,    scales };
        joint = c->r->next_toggle[joint];
    }
}

static void read_channel(const clip_reader *c, const cJSON *json, gltf_target target)
{
    gltf_document *doc = &c->r->doc;
    uint32_t sampler_index, targets = count_targets(c->r, target);
    const cJSON *sampler = sampler_of(doc, json, &c->samplers, &sampler_index);
    gltf_array *times = sampler ? read_times(doc, sampler) : NULL;
    if (!times)
        return;
    /* A channel that moves nothing here still counts toward the clip's length. */
    float end = times->floats[times->count - 1];
    c->clip->duration = end > c->clip->duration && end <= QS_MAX_COORDINATE ? end : c->clip->duration;
    if (target.property == VISIBILITY && !c->r->nodes[target.node].is_toggled)
        qs_json_warn(&doc->json, json, "this visibility is not played, so the node stays as it is at rest");
    if (targets == 0 || !check_times(doc, sampler, times))
        return;
    const gltf_node *node = &c->r->nodes[target.node];
    if (target.property == VISIBILITY) {
        key_toggles(c, node, times, sampler_index);
        return;
    }
    if (target.morph >= (int64_t)node->morph_count)
        qs_json_complain(&doc->json, json, "it keys morph %d, but its node has %u", target.morph, node->morph_count);
    uint32_t interpolation = read_interpolation(doc, sampler);
    const float *values = read_values(doc, sampler, target.property, times->count,
                                      (uint64_t)targets * (interpolation == QS_KEYS_CUBIC ? 3 : 1));
    bool is_morph = target.property == QS_CHANNEL_MORPH;
    uint32_t first =
        !is_morph ? (uint32_t)node->joint : node->first_morph + (target.morph < 0 ? 0 : (uint32_t)target.morph);
    for (uint32_t i = 0; values && i < targets; i++) {
        c->origins[c->clip->channel_count] = sampler_index;
        c->channels[c->clip->channel_count++] =
            (qs_channel_desc){ sizeof *c->channels,    first + i,     target.property, interpolation, times->count,
                               is_morph ? targets : 0, times->floats, values + i };
    }
}

static void list_parts(gltf_document *doc, uint32_t animation, gltf_list *samplers, gltf_list *channels)
{
    qs_gltf_list(doc, doc->animations.items[animation], "samplers", samplers);
    qs_gltf_check_shared(doc, samplers);
    qs_gltf_list(doc, doc->animations.items[animation], "channels", channels);
}

static void read_animation(gltf_reader *r, uint32_t index)
{
    gltf_document *doc = &r->doc;
    uint32_t place = r->desc.clip_count;
    clip_reader c = { r, .clip = &r->clips[place] };
    gltf_list channels;
    list_parts(doc, index, &c.samplers, &channels);
    gltf_target *targets = qs_json_scratch(&doc->json, channels.count, sizeof *targets);
    uint64_t most = 0;
    for (uint32_t i = 0; targets && i < channels.count; i++) {
        targets[i] = read_target(doc, channels.items[i]);
        most += count_targets(r, targets[i]);
        r->unplayed_channels += targets[i].node < 0;
    }
    most = most < INT32_MAX ? most : SIZE_MAX;
    c.channels = qs_json_scratch(&doc->json, (size_t)most, sizeof *c.channels);
    c.origins = r->samplers[place] = qs_json_scratch(&doc->json, (size_t)most, sizeof *c.origins);
    char *made_up = qs_json_scratch(&doc->json, NAME_BYTES, 1);
    if (!made_up || !targets)
        return;
    snprintf(made_up, NAME_BYTES, "animation_%u", index);
    *c.clip =
        (qs_clip_desc){ sizeof *c.clip, 0, c.channels, qs_gltf_name(doc, doc->animations.items[index], made_up), 0 };
    for (uint32_t i = 0; !doc->json.failed && i < channels.count; i++)
        read_channel(&c, channels.items[i], targets[i]);
    r->origins[QS_PART_CLIP][place] = index;
    r->desc.clip_count += !doc->json.failed;
}

/* Runs `step` on each animation, and goes on past those whose content is wrong, unless all are. */
static bool try_each_animation(gltf_reader *r, void (*step)(gltf_reader *, uint32_t), bool warns)
{
    qs_json *json = &r->doc.json;
    uint32_t count = r->doc.animations.count, faults = 0;
    for (uint32_t i = 0; !json->failed && i < count; i++) {
        qs_json_attempt attempt;
        qs_json_try(json, &attempt);
        step(r, i);
        faults += json->failed;
        if (qs_json_forgive(json, &attempt, faults < count) && warns)
            qs_json_warn(json, NULL, "%s; the clip \"%.100s\" is left out", attempt.fault.message,
                         qs_gltf_name(&r->doc, r->doc.animations.items[i], ""));
    }
    return !json->failed;
}

bool qs_gltf_read_animations(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    r->desc.clips = r->clips = qs_json_scratch(&doc->json, doc->animations.count, sizeof *r->clips);
    r->samplers = qs_json_scratch(&doc->json, doc->animations.count, sizeof *r->samplers);
    r->origins[QS_PART_CLIP] = qs_json_scratch(&doc->json, doc->animations.count, sizeof(uint32_t));
    return try_each_animation(r, read_animation, true);
}

static void find_toggled(gltf_reader *r, uint32_t animation)
{
    gltf_list samplers, channels;
    list_parts(&r->doc, animation, &samplers, &channels);
    for (uint32_t i = 0; !r->doc.json.failed && i < channels.count; i++) {
        gltf_target target = read_target(&r->doc, channels.items[i]);
        if (target.property == VISIBILITY)
            r->nodes[target.node].is_toggled = true;
    }
}

bool qs_gltf_find_toggled(gltf_reader *r)
{
    for (uint32_t i = 0; i < r->doc.nodes.count; i++)
        if (qs_gltf_extension(r->doc.nodes.items[i], "KHR_node_visibility"))
            return try_each_animation(r, find_toggled, false);
    return true;
}

/* A channel that keys all of a node's morphs has a value for each at each key. */
static void count_keyed_morphs(gltf_reader *r, uint32_t animation)
{
    gltf_document *doc = &r->doc;
    gltf_list samplers, channels;
    list_parts(doc, animation, &samplers, &channels);
    for (uint32_t i = 0, unused; !doc->json.failed && i < channels.count; i++) {
        gltf_target target = read_target(doc, channels.items[i]);
        if (target.node < 0 || target.property != QS_CHANNEL_MORPH)
            continue;
        const cJSON *sampler = sampler_of(doc, channels.items[i], &samplers, &unused);
        uint32_t keys = qs_gltf_count(doc, qs_gltf_required(doc, sampler, "input"));
        uint32_t values = qs_gltf_count(doc, qs_gltf_required(doc, sampler, "output"));
        uint32_t per_key = read_interpolation(doc, sampler) == QS_KEYS_CUBIC ? 3 : 1;
        uint32_t count = target.morph >= 0 ? (uint32_t)target.morph + 1 : keys ? values / keys / per_key : 0;
        if (!doc->json.failed && count > r->nodes[target.node].morph_count)
            r->nodes[target.node].morph_count = count;
    }
}

bool qs_gltf_count_keyed_morphs(gltf_reader *r)
{
    return try_each_animation(r, count_keyed_morphs, false);
}
