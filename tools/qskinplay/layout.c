#define STB_RECT_PACK_IMPLEMENTATION
#include "qskinplay/layout.h"

#include <math.h>

#include "common/allocate.h"

/* Sheets of several widths are tried, as multiples of the side of a square with the rectangles' area. */
enum { WIDTHS_TRIED = 24 };
#define NARROWEST 0.8
#define WIDEST 1.5

/* Returns the cost of the sheet, which is infinite if some rectangle did not fit. */
static double try_size(stbrp_rect *rectangles, size_t count, cli_size size, stbrp_node *nodes, cli_size *used)
{
    stbrp_context context;
    stbrp_init_target(&context, (int)size.width, (int)size.height, nodes, (int)size.width);
    bool all_fit = stbrp_pack_rects(&context, rectangles, (int)count);
    *used = (cli_size){ 1, 1 };
    for (const stbrp_rect *next = rectangles; next < rectangles + count; next++) {
        if (next->was_packed)
            *used = (cli_size){ (uint32_t)fmax(used->width, next->x + next->w),
                                (uint32_t)fmax(used->height, next->y + next->h) };
    }
    /* The longer side counts as well as the area, since that is what a GPU limits. */
    return all_fit ? (double)used->width * used->height * pow(fmax(used->width, used->height), 0.25) : INFINITY;
}

bool lay_out(stbrp_rect *rectangles, size_t count, cli_size largest, cli_size *used, qs_error *err)
{
    stbrp_node *nodes = allocate_zeroed(largest.width, sizeof *nodes, err);
    if (!nodes)
        return false;
    double area = 0, widest = 1, least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        area += (double)rectangles[i].w * rectangles[i].h;
        widest = fmax(widest, rectangles[i].w);
    }
    cli_size best = largest;
    for (int i = 0; i < WIDTHS_TRIED && area <= (double)largest.width * largest.height; i++) {
        double width = fmax(widest, ceil(sqrt(area) * (NARROWEST + (WIDEST - NARROWEST) * i / WIDTHS_TRIED)));
        cli_size size = { (uint32_t)fmin(width, largest.width), largest.height };
        double cost = try_size(rectangles, count, size, nodes, used);
        if (cost < least) {
            least = cost;
            best = size;
        }
    }
    try_size(rectangles, count, best, nodes, used);
    free(nodes);
    return true;
}
