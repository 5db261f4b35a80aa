/* Reading arrays of keys into timelines. */
#ifndef QS_IMPORT_SPINE_KEYS_H
#define QS_IMPORT_SPINE_KEYS_H

#include "import/spine/fields.h"

/* A key's time, which may not be before `earliest`. It lengthens the clip if need be. */
double qs_spine_read_time(spine_reader *reader, spine_clip *clip, const cJSON *key, double earliest);

/* Adds a timeline with the times of `keys`, an array of objects. It is valid until the next is added.
 * NULL if there are no keys, or on failure. */
spine_timeline *qs_spine_add_timeline(spine_reader *reader, spine_clip *clip, const cJSON *keys,
                                      spine_timeline_kind kind, int32_t target);

/* Gives it the layout's channels, with their values and curves. */
void qs_spine_read_channels(spine_reader *reader, spine_timeline *timeline, const cJSON *keys,
                            const spine_layout *layout, uint32_t first_value);

/* Gives it one channel that runs from 0 to 1 between each key and the next. */
void qs_spine_read_easing(spine_reader *reader, spine_timeline *timeline, const cJSON *keys);

#endif
