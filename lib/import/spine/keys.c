#include "import/spine/keys.h"

#include "runtime/spine/affine.h"

double qs_spine_read_time(spine_reader *reader, spine_clip *clip, const cJSON *key, double earliest)
{
    double time = qs_json_real(&reader->json, key, "time", 0);
    if (time < earliest)
        qs_json_complain(&reader->json, key, "this key's time is earlier than that of the key before it");
    if (time > clip->info.duration)
        clip->info.duration = time;
    return time;
}

spine_timeline *qs_spine_add_timeline(spine_reader *reader, spine_clip *clip, const cJSON *keys,
                                      spine_timeline_kind kind, int32_t target)
{
    uint32_t count = qs_json_size(keys), index = 0;
    float *times = count > 0 ? qs_json_keep(&reader->json, (size_t)count + KEY_WINDOW - 1, sizeof *times) : NULL;
    if (!times)
        return NULL;
    for (uint32_t i = 0; i < KEY_WINDOW - 1; i++)
        times[count + i] = NAN;
    double time = -INFINITY;
    FOR_EACH (&reader->json, key, keys, cJSON_Object) {
        time = qs_spine_read_time(reader, clip, key, time);
        times[index++] = (float)time;
    }
    if (reader->json.failed)
        return NULL;
    spine_timeline *timeline = qs_vector_extend(&reader->timelines, 1, sizeof *timeline, reader->json.loader->err);
    reader->json.failed = !timeline;
    if (timeline)
        *timeline = (spine_timeline){ .kind = kind, .target = target, .key_count = count, .times = times };
    return timeline;
}

static spine_cubic straight(float start, float change)
{
    return (spine_cubic){ start, { change * (1.0f / 3), change * (2.0f / 3) }, change };
}

/* 4.x gives each channel two handles, in seconds and in the channel's own units. */
static void read_handles(spine_reader *reader, const cJSON *curve, spine_knot *knots, uint32_t channels)
{
    const cJSON *item = curve->child;
    for (uint32_t handle = 0; handle < 2 * channels; handle++, item = item->next->next) {
        if (!item || !item->next) {
            qs_json_complain(&reader->json, curve, "this curve needs %u numbers, four for each channel", 4 * channels);
            return;
        }
        spine_knot *knot = &knots[handle / 2];
        knot->time.handles[handle % 2] = (float)(qs_json_real_of(&reader->json, item, 0) - knot->time.start);
        knot->value.handles[handle % 2] = (float)(qs_json_real_of(&reader->json, item->next, 0) - knot->value.start);
    }
}

/* 3.x gives two handles for all channels, as fractions of the time and of the change: in an array, or from 3.8 on in
 * four members. Files labelled 3.8 have either. */
static void read_unit_handles(spine_reader *reader, const cJSON *key, const cJSON *curve, spine_knot *knots,
                              uint32_t channels)
{
    static const char *const names[2][2] = { { "curve", "c2" }, { "c3", "c4" } };
    const cJSON *item = curve->type & cJSON_Array ? curve->child : NULL;
    if ((curve->type & cJSON_Array) && qs_json_size(curve) != 4) {
        qs_json_complain(&reader->json, curve, "this curve needs 4 numbers, but has %u", qs_json_size(curve));
        return;
    }
    for (int handle = 0; handle < 2; handle++, item = item ? item->next->next : NULL) {
        double across =
            item ? qs_json_real_of(&reader->json, item, 0) : qs_json_real(&reader->json, key, names[handle][0], handle);
        double up = item ? qs_json_real_of(&reader->json, item->next, 0)
                         : qs_json_real(&reader->json, key, names[handle][1], handle);
        for (spine_knot *knot = knots; knot < knots + channels; knot++) {
            knot->time.handles[handle] = (float)(across * knot->time.change);
            knot->value.handles[handle] = (float)(up * knot->value.change);
        }
    }
}

static float change_to_next(const spine_timeline *timeline, const spine_knot *knot)
{
    if (timeline->kind == TIMELINE_DEFORM)
        return 1;
    float change = knot[timeline->channel_count].value.start - knot->value.start;
    return timeline->effects[0] == EFFECT_ADD_ANGLE ? (float)wrap_half_open(change) : change;
}

/* Joins knots that so far have only their values. */
static void read_curves(spine_reader *reader, spine_timeline *timeline, const cJSON *keys)
{
    static const char *const words[] = { "linear", "stepped", NULL };
    spine_knot *knots = timeline->knots;
    const float *time = timeline->times;
    for (const cJSON *key = keys->child; key && key->next; key = key->next, knots += timeline->channel_count, time++) {
        const cJSON *curve = qs_json_get(key, "curve");
        bool is_word = curve && (curve->type & cJSON_String);
        if (is_word && qs_spine_choice_of(reader, curve, curve->valuestring, words) == 1)
            continue;
        for (spine_knot *knot = knots; knot < knots + timeline->curved_count; knot++)
            *knot = (spine_knot){ straight(time[0], time[1] - time[0]),
                                  straight(knot->value.start, change_to_next(timeline, knot)) };
        if (!curve || is_word)
            continue;
        if (rules_of(reader)->unit_curves)
            read_unit_handles(reader, key, curve, knots, timeline->curved_count);
        else if (qs_json_is(&reader->json, curve, cJSON_Array))
            read_handles(reader, curve, knots, timeline->curved_count);
    }
}

static bool reserve_knots(spine_reader *reader, spine_timeline *timeline)
{
    timeline->knots =
        qs_json_keep(&reader->json, timeline->key_count, timeline->channel_count * sizeof *timeline->knots);
    return timeline->knots != NULL;
}

void qs_spine_read_channels(spine_reader *reader, spine_timeline *timeline, const cJSON *keys,
                            const spine_layout *layout, uint32_t first_value)
{
    timeline->first_value = first_value;
    spine_effect effect = layout->effect;
    if (rules_of(reader)->keys_turn_short_way && layout->effect == EFFECT_ADD &&
        layout->fields[0].place == BONE_ROTATION)
        effect = EFFECT_ADD_ANGLE;
    for (const spine_field *field = layout->fields; field->name; field++) {
        int width = field->type == FIELD_RGBA ? 4 : field->type == FIELD_RGB ? 3 : 1;
        for (int i = 0; i < width; i++) {
            timeline->effects[timeline->channel_count] = (uint8_t)(field->type < FIELD_FLAG ? effect : EFFECT_SWITCH);
            timeline->places[timeline->channel_count++] = (uint8_t)(field->place + i);
        }
        if (field->type < FIELD_FLAG)
            timeline->curved_count = timeline->channel_count;
    }
    if (!reserve_knots(reader, timeline))
        return;

    spine_knot *knot = timeline->knots;
    double values[BONE_VALUES] = { 0 }; /* no owner has more */
    for (const cJSON *key = keys->child; key; key = key->next) {
        qs_spine_read_fields(reader, key, layout, values);
        for (uint32_t channel = 0; channel < timeline->channel_count; channel++)
            knot++->value.start = (float)values[timeline->places[channel]];
    }
    read_curves(reader, timeline, keys);
}

void qs_spine_read_easing(spine_reader *reader, spine_timeline *timeline, const cJSON *keys)
{
    timeline->channel_count = timeline->curved_count = 1;
    if (reserve_knots(reader, timeline))
        read_curves(reader, timeline, keys);
}
