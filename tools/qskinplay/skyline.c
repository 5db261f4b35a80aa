/* The skyline is the outline of what has been placed, as level stretches from left to right. Each rectangle goes where
 * it sits lowest on that outline, and what it overhangs is given up. Several widths of sheet are tried. */
#include "qskinplay/skyline.h"

#include <math.h>
#include <string.h>

#include "common/allocate.h"

enum { WIDTHS_TRIED = 24 };

/* It runs to the start of the next. The last marks the sheet's right edge. */
typedef struct stretch {
    uint32_t x, y;
} stretch;

typedef struct skyline {
    stretch *stretches;
    size_t count;
} skyline;

static size_t find_lowest(const skyline *self, uint32_t width, uint32_t *lowest)
{
    const stretch *at = self->stretches;
    size_t best = 0;
    *lowest = UINT32_MAX;
    for (size_t i = 0; at[i].x + width <= at[self->count - 1].x; i++) {
        uint32_t y = 0;
        for (size_t k = i; y < *lowest && at[k].x < at[i].x + width; k++)
            y = at[k].y > y ? at[k].y : y;
        if (y < *lowest) {
            *lowest = y;
            best = i;
        }
    }
    return best;
}

static void raise_to(skyline *self, size_t first, uint32_t width, uint32_t y)
{
    stretch *at = self->stretches;
    uint32_t end = at[first].x + width;
    size_t last = first;
    while (last + 1 < self->count && at[last + 1].x <= end)
        last++;
    size_t next = first + !(first && at[first - 1].y == y);
    memmove(at + next, at + last, (self->count - last) * sizeof *at);
    self->count += next - last;
    at[next].x = end;
    if (next > first)
        at[first] = (stretch){ end - width, y };
}

static cli_size lay_out(skyline *self, rectangle *rectangles, size_t count, uint32_t padding, uint32_t width)
{
    self->stretches[0] = (stretch){ padding, padding };
    self->stretches[1] = (stretch){ padding + width, UINT32_MAX };
    self->count = 2;
    cli_size used = { 1, 1 };
    for (rectangle *next = rectangles; next < rectangles + count; next++) {
        size_t first = find_lowest(self, next->width + padding, &next->y);
        next->x = self->stretches[first].x;
        uint32_t right = next->x + next->width + padding, bottom = next->y + next->height + padding;
        raise_to(self, first, next->width + padding, bottom);
        used.width = right > used.width ? right : used.width;
        used.height = bottom > used.height ? bottom : used.height;
    }
    return used;
}

bool pack_rectangles(rectangle *rectangles, size_t count, uint32_t padding, cli_size *sheet, qs_error *err)
{
    skyline self = { .stretches = allocate_zeroed(count + 2, sizeof(stretch), err) };
    if (!self.stretches)
        return false;
    double area = 0, widest = 1, least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        area += (double)(rectangles[i].width + padding) * (rectangles[i].height + padding);
        widest = fmax(widest, rectangles[i].width + padding);
    }
    uint32_t best = 0;
    for (int i = 0; i < WIDTHS_TRIED; i++) {
        uint32_t width = (uint32_t)fmax(widest, ceil(sqrt(area) * (0.8 + 0.7 * i / WIDTHS_TRIED)));
        cli_size used = lay_out(&self, rectangles, count, padding, width);
        /* The longer side counts too, since that is what a GPU limits. */
        double cost = (double)used.width * used.height * pow(fmax(used.width, used.height), 0.25);
        if (cost < least) {
            least = cost;
            best = width;
        }
    }
    *sheet = lay_out(&self, rectangles, count, padding, best);
    free(self.stretches);
    return true;
}
