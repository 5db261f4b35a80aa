/* When to sample a clip: at its own keys, and between those that lie far apart, since the model's joints would not
 * take the same way from one to the next. */
#include <stdlib.h>
#include <string.h>

#include "import/retarget/job.h"

/* A joint that rides on another than its parent strays from it between keys, and so needs them closer. */
enum { LEAST_RATE = 30, LEAST_RATE_FOR_RIDERS = 60, MOST_STEPS_A_GAP = 64 };

static int by_time(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static bool has_new_times(const qs_clip_desc *clip, const qs_channel_desc *channel)
{
    const qs_channel_desc *before = channel - (channel > clip->channels);
    return channel->property != QS_CHANNEL_MORPH &&
           (channel == before || before->property == QS_CHANNEL_MORPH || channel->times != before->times ||
            channel->key_count != before->key_count || channel->interpolation != before->interpolation);
}

/* The times of all the keys, sorted and each once. A step also gets the moment before it. */
static float *gather_times(qs_loader *loader, const qs_clip_desc *clip, float end, size_t *count, size_t *densest)
{
    size_t room = 2;
    for (const qs_channel_desc *c = clip->channels; c < clip->channels + clip->channel_count; c++)
        if (has_new_times(clip, c)) {
            size_t keys = (size_t)c->key_count * (c->interpolation == QS_KEYS_STEP ? 2 : 1);
            room += keys;
            *densest = keys > *densest ? keys : *densest;
        }
    float *times = qs_scratch_raw(loader, room, sizeof *times), *next = times;
    if (!times)
        return NULL;
    *next++ = 0;
    *next++ = end;
    const qs_channel_desc *last = NULL;
    for (const qs_channel_desc *c = clip->channels; c < clip->channels + clip->channel_count; c++) {
        /* Exporters often write the same times again for each channel. */
        if (!has_new_times(clip, c) ||
            (last && last->key_count == c->key_count && last->interpolation == c->interpolation &&
             memcmp(last->times, c->times, c->key_count * sizeof *times) == 0))
            continue;
        last = c->key_count > 2 ? c : last;
        for (uint32_t k = 0; k < c->key_count; k++) {
            if (c->times[k] > 0 && c->interpolation == QS_KEYS_STEP && k > 0)
                *next++ = nextafterf(c->times[k], 0);
            if (c->times[k] > 0)
                *next++ = c->times[k];
        }
    }
    qsort(times, (size_t)(next - times), sizeof *times, by_time);
    *count = 1;
    for (const float *time = times + 1; time < next; time++)
        if (*time > times[*count - 1])
            times[(*count)++] = *time;
    return times;
}

/* Returns how many times there are once the gaps are filled. `filled` may be NULL. */
static size_t fill_gaps(const float *times, size_t count, double rate, float *filled)
{
    size_t total = 1;
    for (size_t k = 1; k < count; k++) {
        double gap = (double)times[k] - times[k - 1];
        /* Keys at 24 a second are close enough for 30. */
        int steps = (int)fmax(1, fmin(ceil(gap * rate - 0.3), MOST_STEPS_A_GAP));
        for (int step = 1; step <= steps; step++, total++)
            if (filled)
                filled[total] = step == steps ? times[k] : (float)(times[k - 1] + gap * step / steps);
    }
    return total;
}

const float *qs_choose_times(const qs_fit_job *job, uint32_t clip, uint32_t *count)
{
    double rate = LEAST_RATE;
    for (int32_t i = 0; i < job->target.count; i++)
        rate = job->links[i].anchor != job->target.joints[i].parent ? LEAST_RATE_FOR_RIDERS : rate;
    size_t keys = 0, densest = 0;
    float end = (float)job->own->clips[clip].info.duration;
    float *times = gather_times(job->loader, &job->file->desc->clips[clip], end, &keys, &densest);
    if (!times)
        return NULL;
    /* Where each joint has times of its own, all of them for every joint would grow with the square. */
    size_t most = 2 + (size_t)fmin(fmax(2.0 * (double)densest, end * LEAST_RATE_FOR_RIDERS), (double)keys);
    for (size_t k = 0; keys > most && k < most; k++)
        times[k] = (float)(end * (double)k / (double)(most - 1));
    keys = keys > most ? most : keys;
    size_t total = fill_gaps(times, keys, rate, NULL);
    float *filled = qs_within(job->loader, NULL, total, max_frames, "frames, once retargeted")
                        ? qs_scratch(job->loader, total, sizeof *filled)
                        : NULL;
    *count = filled ? (uint32_t)fill_gaps(times, keys, rate, filled) : 0;
    return filled;
}
