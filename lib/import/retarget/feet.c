/* Sliding feet. Legs of other proportions, or on wider hips, do not put the ankle where the source's is. That shows
 * only where the error changes while the foot is planted, so each stance is held at its mean error. */
#include "import/retarget/job.h"

/* A clip whose errors at its two ends differ by less than this many legs may be a loop. */
#define LOOP_GAP 0.01f

float qs_foot_slide(const qs_footing *footings, uint32_t count)
{
    float most = 0;
    for (uint32_t key = 0, start = 0; key < count; key++) {
        start = key > 0 && footings[key - 1].is_planted ? start : key;
        if (footings[key].is_planted)
            most = fmaxf(most, qs_length(qs_subtract(footings[key].error, footings[start].error)));
    }
    return most;
}

/* The end of the run of keys, planted or not, that starts at `first`. */
static uint32_t end_of_run(const qs_footing *footings, uint32_t first, uint32_t count)
{
    uint32_t end = first;
    while (end < count && footings[end].is_planted == footings[first].is_planted)
        end++;
    return end;
}

static qs_vec3 mean_error(const qs_footing *footings, uint32_t first, uint32_t end)
{
    qs_vec3 mean = { 0, 0, 0 };
    for (uint32_t key = first; key < end; key++)
        mean = qs_add(mean, qs_scale(qs_subtract(footings[key].error, mean), 1 / (float)(key - first + 1)));
    return mean;
}

void qs_hold_foot(qs_footing *footings, const float *times, uint32_t count, float leg)
{
    const qs_footing *last = &footings[count - 1];
    bool wraps = footings->is_planted && qs_length(qs_subtract(footings->error, last->error)) < LOOP_GAP * leg;
    for (uint32_t first = 0, end; first < count; first = end) {
        end = end_of_run(footings, first, count);
        /* A stance that goes on round the end of a loop is held in one place. */
        qs_vec3 held = end == count && wraps ? mean_error(footings, 0, end_of_run(footings, 0, count))
                                             : mean_error(footings, first, end);
        for (uint32_t key = first; footings[first].is_planted && key < end; key++)
            footings[key].shift = qs_subtract(held, footings[key].error);
    }
    /* In the air, the shift glides from one stance's to the next one's, or to none at the clip's ends. */
    for (uint32_t first = 0, end; first < count; first = end) {
        end = end_of_run(footings, first, count);
        uint32_t before = first - (first > 0), after = end - (end == count);
        qs_vec3 from = footings[before].shift, change = qs_subtract(footings[after].shift, from);
        for (uint32_t key = first; !footings[first].is_planted && times[after] > times[before] && key < end; key++)
            footings[key].shift =
                qs_add(from, qs_scale(change, (times[key] - times[before]) / (times[after] - times[before])));
    }
}
