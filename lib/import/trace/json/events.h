/* The entries of a JSON recording, and the three formats that read them. */
#ifndef QS_IMPORT_TRACE_JSON_EVENTS_H
#define QS_IMPORT_TRACE_JSON_EVENTS_H

#include "import/trace/json/cursor.h"
#include "import/trace/recording.h"

typedef bool (*qs_event_visitor)(void *user, const char *event);

/* Visits each entry until one returns false: in an array, in {"events": [...]}, one a line, or in batches of those. */
bool qs_json_each_event(const qs_recording *recording, qs_event_visitor visit, void *user);

bool qs_read_rrweb(qs_recording *recording);
bool qs_read_pointer_events(qs_recording *recording);
bool qs_read_webdriver(qs_recording *recording);

#endif
