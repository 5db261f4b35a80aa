/* Events: their setup values, and the keys that fire them. */
#include "import/spine/keys.h"
#include "import/spine/sections.h"

/* Lays the values that `object` gives over those that the event has. */
static void read_values(spine_reader *reader, const cJSON *object, qs_spine_event *event)
{
    const cJSON *integer = qs_json_get(object, "int");
    if (integer)
        event->int_value = (int32_t)qs_json_integer(&reader->json, integer, INT32_MIN, INT32_MAX, "int");
    const char *text = qs_json_string(&reader->json, object, "string", NULL);
    if (text)
        event->string_value = qs_spine_keep_text(reader, text);
    event->float_value = (float)qs_json_real(&reader->json, object, "float", event->float_value);
    event->volume = (float)qs_json_real(&reader->json, object, "volume", event->volume);
    event->balance = (float)qs_json_real(&reader->json, object, "balance", event->balance);
}

void qs_spine_read_event_setups(spine_reader *reader, const cJSON *events)
{
    reader->event_setups = qs_json_scratch(&reader->json, qs_json_size(events), sizeof *reader->event_setups);
    if (!qs_json_reserve_names(&reader->json, &reader->events, qs_json_size(events)))
        return;
    int32_t index = 0;
    FOR_EACH (&reader->json, object, events, cJSON_Object) {
        qs_spine_event *event = &reader->event_setups[index];
        *event =
            (qs_spine_event){ .name = qs_spine_keep_text(reader, object->string), .string_value = "", .volume = 1 };
        const char *audio = qs_json_string(&reader->json, object, "audio", "");
        event->audio = audio[0] ? qs_spine_keep_text(reader, audio) : NULL;
        read_values(reader, object, event);
        qs_names_add(&reader->events, object->string, index++);
    }
    qs_names_sort(&reader->events);
}

void qs_spine_read_events(spine_reader *reader, spine_clip *clip, const cJSON *keys)
{
    clip->events = qs_json_keep(&reader->json, qs_json_size(keys), sizeof *clip->events);
    double time = -INFINITY;
    FOR_EACH (&reader->json, key, keys, cJSON_Object) {
        int32_t setup = qs_spine_reference(reader, key, "name", &reader->events, "event");
        if (setup == NONE)
            return;
        qs_spine_event *event = &clip->events[clip->event_count++];
        *event = reader->event_setups[setup];
        event->time = time = qs_spine_read_time(reader, clip, key, time);
        read_values(reader, key, event);
        note_feature(reader, FEATURE_EVENTS);
    }
}
