/* The readers. Each reports its pointers to the recording, and may leave the last stroke open. */
#ifndef QS_IMPORT_TRACE_FORMATS_H
#define QS_IMPORT_TRACE_FORMATS_H

#include "import/trace/recording.h"

/* Whether a line could come only from that format. */
bool qs_is_evemu_line(qs_span line);
bool qs_is_getevent_line(qs_span line);
bool qs_is_libinput_line(qs_span line);
/* Whether the text opens as a JSON recording does. */
bool qs_is_json_recording(qs_span text);

bool qs_read_evemu(qs_recording *recording);
bool qs_read_getevent(qs_recording *recording);
bool qs_read_libinput(qs_recording *recording);
bool qs_read_json_recording(qs_recording *recording);
bool qs_read_csv_recording(qs_recording *recording);

#endif
