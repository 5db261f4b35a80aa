/* Animations become the builder's clips. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/gltf/reader.h"

enum { NAME_BYTES = sizeof "animation_4294967295" };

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

int32_t qs_gltf_channel_target(gltf_document *doc, const cJSON *channel, uint32_t *property)
{
    static const char NODES[] = "/nodes/";
    const cJSON *target = qs_gltf_required(doc, channel, "target");
    const char *path = qs_json_string(&doc->json, target, "path", "");
    int32_t node = qs_gltf_index(doc, qs_json_get(target, "node"), &doc->nodes);
    const char *pointer =
        node < 0 ? qs_json_string(&doc->json, qs_gltf_extension(target, "KHR_animation_pointer"), "pointer", "") : "";
    if (strncmp(pointer, NODES, strlen(NODES)) == 0) {
        char *end;
        unsigned long index = strtoul(pointer + strlen(NODES), &end, 10);
        node = index < doc->nodes.count && *end == '/' ? (int32_t)index : -1;
        path = node < 0 ? "" : end + 1;
    }
    *property = index_in(GLTF_PATHS, QS_COUNT(GLTF_PATHS), path);
    if (*property == QS_COUNT(GLTF_PATHS) && node >= 0 && !qs_json_get(target, "extensions"))
        qs_json_complain(&doc->json, target, "\"%.40s\" is not a path that can be animated", path);
    return *property < QS_COUNT(GLTF_PATHS) ? node : -1;
}

/* How many of the builder's channels one of the file's makes: none, one, or one for each morph. */
static uint32_t count_targets(const gltf_reader *r, int32_t node, uint32_t property)
{
    return node < 0 ? 0 : property == QS_CHANNEL_MORPH ? r->nodes[node].morph_count : r->nodes[node].joint >= 0;
}

static void read_channel(const clip_reader *c, const cJSON *json, int32_t node, uint32_t property)
{
    gltf_document *doc = &c->r->doc;
    int32_t sampler_index = qs_gltf_index(doc, qs_gltf_required(doc, json, "sampler"), &c->samplers);
    if (sampler_index < 0)
        return;
    const cJSON *sampler = c->samplers.items[sampler_index];
    const gltf_array *times = qs_gltf_floats(doc, qs_gltf_required(doc, sampler, "input"), 1, 0);
    if (!times || times->count == 0)
        return;
    /* A channel that moves nothing here still counts toward the clip's length. */
    float end = times->floats[times->count - 1];
    c->clip->duration = end > c->clip->duration && end <= QS_MAX_COORDINATE ? end : c->clip->duration;
    uint32_t targets = count_targets(c->r, node, property);
    if (targets == 0)
        return;
    const char *curve = qs_json_string(&doc->json, sampler, "interpolation", "LINEAR");
    uint32_t interpolation = index_in(GLTF_INTERPOLATIONS, QS_COUNT(GLTF_INTERPOLATIONS), curve);
    if (interpolation == QS_COUNT(GLTF_INTERPOLATIONS))
        qs_json_complain(&doc->json, sampler, "\"%.40s\" is not an interpolation", curve);
    bool is_morph = property == QS_CHANNEL_MORPH;
    const gltf_array *values = qs_gltf_floats(doc, qs_gltf_required(doc, sampler, "output"), qs_curve_width(property),
                                              is_morph || property == QS_CHANNEL_ROTATION ? GLTF_FRACTIONS : 0);
    if (!values)
        return;
    uint64_t needed = (uint64_t)times->count * (interpolation == QS_KEYS_CUBIC ? 3 : 1) * targets;
    if (values->count != needed) {
        qs_json_complain(&doc->json, sampler, "its %u times need %llu values, but it has %u", times->count,
                         (unsigned long long)needed, values->count);
        return;
    }
    uint32_t first = is_morph ? c->r->nodes[node].first_morph : (uint32_t)c->r->nodes[node].joint;
    for (uint32_t i = 0; i < targets; i++) {
        c->origins[c->clip->channel_count] = (uint32_t)sampler_index;
        c->channels[c->clip->channel_count++] =
            (qs_channel_desc){ sizeof *c->channels,    first + i,     property,          interpolation, times->count,
                               is_morph ? targets : 0, times->floats, values->floats + i };
    }
}

static void read_animation(gltf_reader *r, uint32_t index, qs_clip_desc *clip)
{
    gltf_document *doc = &r->doc;
    const cJSON *json = doc->animations.items[index];
    clip_reader c = { r, .clip = clip };
    gltf_list channels;
    qs_gltf_list(doc, json, "samplers", &c.samplers);
    qs_gltf_check_shared(doc, &c.samplers);
    qs_gltf_list(doc, json, "channels", &channels);
    struct {
        int32_t node;
        uint32_t property;
    } *targets = qs_json_scratch(&doc->json, channels.count, sizeof *targets);
    uint64_t most = 0;
    for (uint32_t i = 0; targets && i < channels.count; i++) {
        targets[i].node = qs_gltf_channel_target(doc, channels.items[i], &targets[i].property);
        most += count_targets(r, targets[i].node, targets[i].property);
    }
    most = most < INT32_MAX ? most : SIZE_MAX;
    c.channels = qs_json_scratch(&doc->json, (size_t)most, sizeof *c.channels);
    c.origins = r->samplers[index] = qs_json_scratch(&doc->json, (size_t)most, sizeof *c.origins);
    char *made_up = qs_json_scratch(&doc->json, NAME_BYTES, 1);
    if (!made_up || !targets)
        return;
    snprintf(made_up, NAME_BYTES, "animation_%u", index);
    *clip = (qs_clip_desc){ sizeof *clip, 0, c.channels, qs_gltf_name(doc, json, made_up), 0 };
    for (uint32_t i = 0; !doc->json.failed && i < channels.count; i++)
        read_channel(&c, channels.items[i], targets[i].node, targets[i].property);
}

bool qs_gltf_read_animations(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    r->clips = qs_json_scratch(&doc->json, doc->animations.count, sizeof *r->clips);
    r->samplers = qs_json_scratch(&doc->json, doc->animations.count, sizeof *r->samplers);
    for (uint32_t i = 0; !doc->json.failed && i < doc->animations.count; i++)
        read_animation(r, i, &r->clips[i]);
    r->desc.clips = r->clips;
    r->desc.clip_count = doc->animations.count;
    return !doc->json.failed;
}

/* Names that end in different numbers differ, so a new name need only be looked for among the old ones. */
static const char *find_free_name(gltf_document *doc, const qs_names *taken, const char *name, uint32_t number)
{
    while (name && qs_names_find(taken, name) >= 0) {
        size_t capacity = strlen(name) + NAME_BYTES;
        char *longer = qs_json_scratch(&doc->json, capacity, 1);
        if (longer)
            snprintf(longer, capacity, "%s_%u", name, number);
        name = longer;
    }
    return name;
}

bool qs_gltf_name_clips(gltf_reader *r, const qs_model *model, const char *file_name)
{
    gltf_document *doc = &r->doc;
    uint32_t before = model ? model->info.clip_count : 0, count = r->desc.clip_count;
    bool is_lone = model && count == 1;
    if (is_lone && doc->json.loader->source->name) {
        r->clips[0].name = file_name;
        return true;
    }
    qs_names taken;
    if (!qs_names_reserve(&taken, &doc->json.loader->scratch, (size_t)before + count, doc->json.loader->err))
        return false;
    for (uint32_t i = 0; i < before + count; i++)
        qs_names_add(&taken, i < before ? model->clips[i].info.name : r->clips[i - before].name, (int32_t)i);
    qs_names_sort(&taken);
    for (uint32_t i = 0; !doc->json.failed && i < count; i++) {
        const char *name = r->clips[i].name;
        if (qs_names_find(&taken, name) == (int32_t)(before + i))
            continue;
        r->clips[i].name = find_free_name(doc, &taken, is_lone ? file_name : name, before + i);
        if (r->clips[i].name)
            qs_json_warn(&doc->json, doc->animations.items[i],
                         "another clip is named \"%.100s\", so this one is \"%.120s\"", name, r->clips[i].name);
    }
    return !doc->json.failed;
}
