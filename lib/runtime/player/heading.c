/* Which part of a joint's turning, through a clip, is a change of the character's heading.
 *
 * The joint's twist about the up axis will not do as it is. It means nothing while the body is upside down, and it
 * includes the sway of the hips, so a fade in the middle of a sway would keep a turn that the clip was about to undo.
 * Whatever is not heading stays in the pose, so a clip that plays through looks the same in any case. */
#include <string.h>

#include "runtime/math/vector.h"
#include "runtime/player/player.h"

/* A tilt is measured by the squared cosine of half of it, which is 1 upright and 0 upside down. */
#define TILT_OF_60_DEGREES 0.75
#define TILT_OF_135_DEGREES 0.146

bool qs_heading_follow(double *heading, qs_quat turn, qs_vec3 up, bool is_last)
{
    double sine = qs_dot((qs_vec3){ turn.x, turn.y, turn.z }, up), cosine = turn.w;
    /* A clip may end lying down, and the next one must know which way it lies. */
    if (sine * sine + cosine * cosine < (is_last ? TILT_OF_135_DEGREES : TILT_OF_60_DEGREES))
        return false;
    *heading += remainder(2 * atan2(sine, cosine) - *heading, 2 * M_PI);
    return true;
}

/* Spreads the turn between two known headings evenly over the unknown ones, which are NaN. */
static void fill_gaps(float *headings, int intervals)
{
    int known = 0;
    for (int i = 1; i <= intervals; i++) {
        if (isnan(headings[i]))
            continue;
        for (int gap = known + 1; gap < i; gap++)
            headings[gap] =
                headings[known] + (headings[i] - headings[known]) * (float)(gap - known) / (float)(i - known);
        known = i;
    }
}

static void replace_in_sorted(float *sorted, int count, float leaving, float entering)
{
    int place = 0;
    while (place < count - 1 && sorted[place] != leaving)
        place++;
    for (; place > 0 && sorted[place - 1] > entering; place--)
        sorted[place] = sorted[place - 1];
    for (; place < count - 1 && sorted[place + 1] < entering; place++)
        sorted[place] = sorted[place + 1];
    sorted[place] = entering;
}

/* A running median, with the ends held, removes every excursion that is shorter than its reach. It leaves a steady
 * turn, and both ends, exactly as they are. */
static void remove_sway(float *headings, int intervals, int reach)
{
    float measured[QS_HEADING_INTERVALS + 1], window[2 * QS_HEADING_INTERVALS + 1] = { 0 };
    memcpy(measured, headings, ((size_t)intervals + 1) * sizeof *measured);
    for (int middle = 1 - reach; middle <= intervals; middle++) {
        int leaving = middle - reach - 1, entering = middle + reach;
        replace_in_sorted(window, 2 * reach + 1, measured[leaving < 0 ? 0 : leaving],
                          measured[entering > intervals ? intervals : entering]);
        if (middle >= 0)
            headings[middle] = window[reach];
    }
}

void qs_heading_settle(qs_headings *headings, double longest_sway)
{
    fill_gaps(headings->at, headings->intervals);
    remove_sway(headings->at, headings->intervals, (int)ceil(fmin(longest_sway, 1) * headings->intervals));
}

double qs_heading_at(const qs_headings *headings, double progress)
{
    double place = progress * headings->intervals;
    int before = (int)fmin(place, headings->intervals - 1);
    return headings->at[before] + (headings->at[before + 1] - headings->at[before]) * (place - before);
}
