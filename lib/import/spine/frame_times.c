/* The editor puts keys on frames, but exports their times with four decimals, so at 30 frames a second every third key
 * is written just after its frame. A stepped key would then show a frame late, and a flipbook would lose an image.
 * Such a key takes effect from its frame instead. Curves keep the times as written, as Spine's runtimes do. */
#include <math.h>

#include "import/spine/sections.h"

/* Some versions round the fourth decimal, and others cut it off. */
#define ROUNDING 1e-4
/* Most exports leave their frame rate out. This is a multiple of all the usual ones. */
#define COMMON_RATE 1200.0
#define FASTEST_SEQUENCE 120.0

/* The time of the frame that `time` was rounded from, at `rate` or else at a usual one; or `time` if there is none. */
static double frame_time(double time, double rate)
{
    double stated = rate > 0 ? round(time * rate) / rate : INFINITY, usual = round(time * COMMON_RATE) / COMMON_RATE;
    return fabs(stated - time) < ROUNDING ? stated : fabs(usual - time) < ROUNDING ? usual : time;
}

/* A key never moves later, so that it still shows at the time that the file gives. Nor does it pass the key before. */
static double start_of_key(double time, double rate, double previous)
{
    double frame = frame_time(time, rate);
    return frame > 0 && frame < time ? fmax(frame, previous) : time;
}

static void restore_timeline(spine_timeline *timeline, double rate, bool restores_delays)
{
    double previous = -INFINITY;
    for (uint32_t key = 0; key < timeline->key_count; key++) {
        previous = start_of_key(timeline->times[key], rate, previous);
        timeline->times[key] = (float)previous;
        float *delay = timeline->kind == TIMELINE_SEQUENCE ? &timeline->sequences[key].delay : NULL;
        if (delay && restores_delays && *delay > ROUNDING)
            *delay = (float)frame_time(*delay, fmin(round(1.0 / *delay), FASTEST_SEQUENCE));
    }
}

void qs_spine_restore_frame_times(spine_reader *reader, spine_clip *clip)
{
    const cJSON *stated = qs_json_get(qs_json_get(reader->json.root, "skeleton"), "fps");
    double rate = cJSON_IsNumber(stated) ? fmin(stated->valuedouble, COMMON_RATE) : 0, previous = -INFINITY;
    /* A physics reset keeps its time, since the step in which it fires decides all the motion that follows. */
    for (uint32_t i = 0; i < clip->timeline_count; i++) {
        if (clip->timelines[i].kind != TIMELINE_RESET)
            restore_timeline(&clip->timelines[i], rate, !(reader->json.loader->opts.flags & QS_LOAD_ROUNDED_DELAYS));
    }
    /* The length moves either way, or each loop would start further from a frame than the one before. */
    if (clip->info.duration > ROUNDING)
        clip->info.duration = frame_time(clip->info.duration, rate);
    for (uint32_t i = 0; i < clip->event_count; i++)
        clip->events[i].time = previous = fmin(start_of_key(clip->events[i].time, rate, previous), clip->info.duration);
}
