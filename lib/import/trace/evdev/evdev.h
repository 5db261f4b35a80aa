/* The Linux input stream that evemu, libinput and getevent all print. */
#ifndef QS_IMPORT_TRACE_EVDEV_EVDEV_H
#define QS_IMPORT_TRACE_EVDEV_EVDEV_H

#include "import/trace/recording.h"

/* The events that matter here. The absolute axes come first, in pairs, and index a device's ranges. */
typedef enum qs_event_kind {
    QS_ABS_X,
    QS_ABS_Y,
    QS_MT_X,
    QS_MT_Y,
    QS_ABS_Z, /* x and y on some panels, whose HID descriptors repeat a usage */
    QS_ABS_RX,
    QS_MT_SLOT,
    QS_MT_ID,
    QS_REL_X,
    QS_REL_Y,
    QS_BTN_TOUCH,
    QS_BTN_LEFT,
    QS_SYN_REPORT,
    QS_SYN_MT_REPORT,
    QS_SYN_DROPPED,
    QS_EVENT_OTHER
} qs_event_kind;

enum { QS_AXIS_COUNT = QS_ABS_RX + 1, QS_EV_ABS = 3, QS_MAX_DEVICES = 256, QS_MAX_SLOTS = 256 };

typedef struct qs_event {
    const char *at;
    int64_t microseconds;
    qs_event_kind kind;
    int32_t value;
} qs_event;

typedef struct qs_axis_range {
    int64_t min, max, resolution;
} qs_axis_range;

/* How to read a device depends on all that it sends, so its events are collected first. */
typedef struct qs_device {
    qs_span node;
    qs_axis_range ranges[QS_AXIS_COUNT];
    qs_vector events; /* qs_event */
} qs_device;

typedef struct qs_devices {
    qs_recording *recording;
    qs_device *list;
    size_t count;
} qs_devices;

qs_event_kind qs_event_kind_of(int64_t type, int64_t code);
qs_event_kind qs_event_kind_named(qs_span label);

/* Calls `collect` to gather the devices, and then records the strokes of the first that has any. */
bool qs_read_devices(qs_recording *recording, const char *format, bool (*collect)(qs_devices *devices));
qs_device *qs_devices_add(qs_devices *devices, const char *at);
bool qs_device_add_event(qs_devices *devices, qs_device *device, const char *at, int64_t microseconds,
                         qs_event_kind kind, int64_t value);
/* `numbers` are min, max, fuzz, flat and resolution. */
void qs_device_set_range(qs_device *device, int64_t code, const int64_t numbers[5]);

/* Refuses a bad line, unless it ends the file unfinished, as when the recorder was interrupted. */
bool qs_reject_unless_cut_off(qs_recording *recording, const char *at, const char *cause);

bool qs_device_has_press(const qs_device *device);
bool qs_device_replay(const qs_device *device, qs_recording *recording);

#endif
