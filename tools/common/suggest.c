#include "common/suggest.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_COMPARED = 48 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
    if (rows == LONGEST_COMPARED || columns == LONGEST_COMPARED)
        return SIZE_MAX;
    uint8_t cost[LONGEST_COMPARED][LONGEST_COMPARED] = { { 0 } };
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                size_t change = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
                best = smaller(cost[i - 1][j - 1] + change, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    return cost[rows][columns];
}

void suggestion_offer(suggestion *names, const char *name)
{
    size_t length = strlen(names->given), tolerated = length < 5 ? 1 : 2;
    size_t distance = edit_distance(names->given, name);
    if (length >= 3 && strncmp(names->given, name, length) == 0)
        distance = smaller(distance, tolerated);
    if (distance <= tolerated && distance < length && (!names->nearest || distance < names->distance)) {
        names->nearest = name;
        names->distance = distance;
    }

    size_t used = strlen(names->list);
    if (names->listed == names->offered++ && used + strlen(name) + sizeof ", " <= sizeof names->list)
        snprintf(names->list + used, sizeof names->list - used, "%s%s", names->listed++ ? ", " : "", name);
}

const char *suggestion_advice(suggestion *names)
{
    if (!names->offered)
        return "there are none to choose from";
    char more[40] = "";
    if (names->listed < names->offered)
        snprintf(more, sizeof more, "%s%zu more", names->listed ? " and " : "", names->offered - names->listed);
    if (names->nearest)
        snprintf(names->advice, sizeof names->advice, "did you mean %.*s? The choices are %s%s", LONGEST_COMPARED,
                 names->nearest, names->list, more);
    else
        snprintf(names->advice, sizeof names->advice, "the choices are %s%s", names->list, more);
    return names->advice;
}
