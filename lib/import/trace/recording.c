#include "import/trace/recording.h"

#include <math.h>
#include <string.h>

/* These limits are far past any real value (nanoseconds since 1970 fit), and small enough that arithmetic on them stays
 * finite. */
static const double MAX_TICKS = 1e20, MAX_COORDINATE = 1e12;
static const double MAX_JITTER_SECONDS = 0.05, RESTART_PAUSE_SECONDS = 1;

const qs_trace_sample *qs_recording_last_sample(const qs_recording *recording)
{
    return (const qs_trace_sample *)recording->samples.items + recording->samples.count - 1;
}

static bool append(qs_recording *recording, const char *at, qs_trace_sample sample)
{
    qs_loader *loader = recording->loader;
    if (!qs_within(loader, at, recording->samples.count + 1, max_samples, "samples"))
        return false;
    qs_trace_sample *slot = qs_vector_extend(&recording->samples, 1, sizeof *slot, loader->err);
    if (slot)
        *slot = sample;
    return slot != NULL;
}

static bool mend_clock(qs_recording *recording, qs_touch touch, double *time)
{
    double last = qs_recording_last_sample(recording)->time;
    bool jitter = last - *time <= MAX_JITTER_SECONDS * recording->ticks_per_second;
    if (!recording->device_clock || (!jitter && recording->in_stroke))
        return qs_reject(recording->loader, touch.at, "the time goes backwards; samples must be in order of time");
    if (!recording->warned_of_clock)
        qs_loader_warn(recording->loader, touch.at, "the time goes backwards; %s",
                       jitter ? "the sample keeps the time before it" : "the rest is replayed after a pause of 1 s");
    recording->warned_of_clock = true;
    *time = jitter ? last : last + RESTART_PAUSE_SECONDS * recording->ticks_per_second;
    if (!jitter)
        recording->clock_shift = *time - touch.time;
    return true;
}

static bool add_sample(qs_recording *recording, qs_touch touch)
{
    if (!(fabs(touch.time) <= MAX_TICKS))
        return qs_reject(recording->loader, touch.at, "the time is too large to be real");
    if (!(fabs(touch.x) <= MAX_COORDINATE && fabs(touch.y) <= MAX_COORDINATE))
        return qs_reject(recording->loader, touch.at, "the position is too far away to be real");
    double time = touch.time + recording->clock_shift;
    if (recording->samples.count && time < qs_recording_last_sample(recording)->time &&
        !mend_clock(recording, touch, &time))
        return false;
    return append(recording, touch.at, (qs_trace_sample){ time, touch.x, touch.y });
}

static bool end_stroke(qs_recording *recording, const char *at)
{
    size_t done = recording->stroke_ends.count;
    size_t start = done ? ((const size_t *)recording->stroke_ends.items)[done - 1] : 0;
    bool only_pressed = recording->samples.count - start == 1;
    if (only_pressed && !append(recording, at, *qs_recording_last_sample(recording)))
        return false;
    recording->in_stroke = false;
    size_t *end = qs_vector_extend(&recording->stroke_ends, 1, sizeof *end, recording->loader->err);
    if (end)
        *end = recording->samples.count;
    return end != NULL;
}

qs_finger *qs_recording_finger(qs_recording *recording, int64_t id)
{
    for (size_t i = 0; i < recording->finger_count; i++)
        if (recording->fingers[i].id == id)
            return &recording->fingers[i];
    return NULL;
}

int64_t qs_recording_nearest_finger(const qs_recording *recording, qs_touch touch)
{
    const qs_finger *nearest = recording->fingers;
    for (const qs_finger *finger = nearest + 1; finger < recording->fingers + recording->finger_count; finger++)
        if (hypot(finger->x - touch.x, finger->y - touch.y) < hypot(nearest->x - touch.x, nearest->y - touch.y))
            nearest = finger;
    return nearest->id;
}

static bool is_primary(const qs_recording *recording, const qs_finger *finger)
{
    return recording->in_stroke && finger == recording->fingers;
}

static bool lift(qs_recording *recording, qs_finger *finger, const char *at)
{
    bool ends_stroke = is_primary(recording, finger);
    recording->finger_count--;
    memmove(finger, finger + 1, (recording->fingers + recording->finger_count - finger) * sizeof *finger);
    return !ends_stroke || end_stroke(recording, at);
}

static void warn_of_lost_release(qs_recording *recording, const char *at)
{
    if (!recording->warned_of_release)
        qs_loader_warn(recording->loader, at,
                       "a press with no release since the last one; that stroke ends at its last sample");
    recording->warned_of_release = true;
}

bool qs_recording_press(qs_recording *recording, qs_touch touch)
{
    qs_finger *still_down = qs_recording_finger(recording, touch.id);
    if (still_down) {
        warn_of_lost_release(recording, touch.at);
        if (!lift(recording, still_down, touch.at))
            return false;
    }
    if (recording->finger_count == QS_MAX_FINGERS)
        return qs_reject(recording->loader, touch.at, "more than %d pointers are down at once; releases are missing",
                         QS_MAX_FINGERS);
    recording->fingers[recording->finger_count++] = (qs_finger){ touch.id, touch.x, touch.y };
    if (recording->finger_count > 1) {
        if (!recording->warned_of_finger)
            qs_loader_warn(recording->loader, touch.at,
                           "a second finger is down, and only the first is replayed; a pinch or a twist is lost");
        recording->warned_of_finger = true;
        return true;
    }
    recording->in_stroke = add_sample(recording, touch);
    return recording->in_stroke;
}

bool qs_recording_move(qs_recording *recording, qs_touch touch)
{
    qs_finger *finger = qs_recording_finger(recording, touch.id);
    if (!finger)
        return true;
    finger->x = touch.x;
    finger->y = touch.y;
    return !is_primary(recording, finger) || add_sample(recording, touch);
}

bool qs_recording_release(qs_recording *recording, qs_touch touch)
{
    qs_finger *finger = qs_recording_finger(recording, touch.id);
    if (!finger)
        return true;
    if (isnan(touch.x) || isnan(touch.y)) {
        touch.x = finger->x;
        touch.y = finger->y;
    }
    return qs_recording_move(recording, touch) && lift(recording, finger, touch.at);
}

bool qs_recording_abandon(qs_recording *recording, const char *at)
{
    if (recording->in_stroke)
        warn_of_lost_release(recording, at);
    return qs_recording_lift_all(recording, at);
}

bool qs_recording_lift_all(qs_recording *recording, const char *at)
{
    recording->finger_count = 0;
    return !recording->in_stroke || end_stroke(recording, at);
}
