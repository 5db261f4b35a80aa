/* A polygon is split along each edge of the mask that crosses it. No edge then crosses any of the pieces, so each is
 * wholly inside or outside, and one point of it tells which. That holds for any outline, concave or crossing itself.
 * Where many edges cross a polygon it is first halved, which keeps the pieces few and the recursion shallow. */
#include "runtime/spine/clipping.h"

#include <math.h>
#include <string.h>

/* After this many halvings a piece is tiny, and it is shown or hidden whole, according to its middle. */
enum { MOST_HALVINGS = 24 };

/* The points at which a * first + b * second + c is zero, where those are two of a corner's values. */
typedef struct line {
    int first, second;
    double a, b, c;
} line;

typedef struct box {
    float low[2], high[2];
} box;

static double side_of(const line *cut, const float corner[CORNER_VALUES])
{
    return cut->a * corner[cut->first] + cut->b * corner[cut->second] + cut->c;
}

static bool crosses(const line *cut, const spine_polygon *polygon)
{
    bool positive = false, negative = false;
    for (uint32_t i = 0; i < polygon->count; i++) {
        double side = side_of(cut, polygon->corners[i]);
        positive |= side > 0;
        negative |= side < 0;
    }
    return positive && negative;
}

/* Rounding can dent a sliver so that a line crosses it more than twice; the corners that it then loses have no area. */
static void add_corner(spine_polygon *polygon, const float corner[CORNER_VALUES])
{
    if (polygon->count < SPINE_MOST_CORNERS)
        memcpy(polygon->corners[polygon->count++], corner, sizeof *polygon->corners);
}

/* Gives the part on the line's positive side, or with a `sign` of -1 the other. */
static void take_side(spine_polygon *part, const spine_polygon *whole, const line *cut, double sign)
{
    part->count = 0;
    for (uint32_t i = 0; i < whole->count; i++) {
        const float *here = whole->corners[i], *next = whole->corners[i + 1 < whole->count ? i + 1 : 0];
        double side = side_of(cut, here), next_side = side_of(cut, next);
        if (side * sign >= 0)
            add_corner(part, here);
        if (!(side * next_side < 0))
            continue;
        /* This is symmetric, so that two polygons with an edge in common get the very same point on it. */
        float crossing[CORNER_VALUES];
        for (int value = 0; value < CORNER_VALUES; value++)
            crossing[value] = (float)((side * next[value] - next_side * here[value]) / (side - next_side));
        add_corner(part, crossing);
    }
}

bool qs_spine_cut_at(spine_polygon *polygon, int value, float bound, float sign)
{
    bool cuts = false;
    for (uint32_t i = 0; i < polygon->count; i++)
        cuts |= (polygon->corners[i][value] - bound) * sign < 0;
    if (cuts) {
        spine_polygon whole = *polygon;
        take_side(polygon, &whole, &(line){ value, value, 1, 0, -bound }, sign);
    }
    return cuts;
}

static box box_of(const spine_polygon *polygon)
{
    box bounds = { { INFINITY, INFINITY }, { -INFINITY, -INFINITY } };
    for (uint32_t i = 0; i < polygon->count; i++) {
        for (int axis = CORNER_X; axis <= CORNER_Y; axis++) {
            float value = polygon->corners[i][axis];
            bounds.low[axis] = value < bounds.low[axis] ? value : bounds.low[axis];
            bounds.high[axis] = value > bounds.high[axis] ? value : bounds.high[axis];
        }
    }
    return bounds;
}

static bool misses(const box *bounds, int axis, const float *from, const float *to)
{
    return (from[axis] <= bounds->low[axis] && to[axis] <= bounds->low[axis]) ||
           (from[axis] >= bounds->high[axis] && to[axis] >= bounds->high[axis]);
}

static line line_of_edge(const qs_draw *draw, uint32_t edge)
{
    const float *from = &draw->mask[2 * (size_t)(edge ? edge - 1 : draw->mask_points - 1)];
    const float *to = &draw->mask[2 * (size_t)edge];
    double a = (double)from[1] - to[1], b = (double)to[0] - from[0];
    return (line){ CORNER_X, CORNER_Y, a, b, -(a * from[0] + b * from[1]) };
}

/* Lists the edges that may cross the polygon, and stops at one more than SPINE_MOST_CUTS. */
static uint32_t find_edges(spine_masking *masking, const spine_polygon *polygon, const box *bounds, uint32_t *edges)
{
    const qs_draw *draw = masking->draw;
    const float *from = &draw->mask[2 * (size_t)(draw->mask_points - 1)], *to = draw->mask;
    uint32_t count = 0;
    masking->tests_left -= draw->mask_points;
    for (uint32_t edge = 0; edge < draw->mask_points && count <= SPINE_MOST_CUTS; edge++, from = to, to += 2) {
        if (misses(bounds, CORNER_X, from, to) || misses(bounds, CORNER_Y, from, to))
            continue;
        line cut = line_of_edge(draw, edge);
        if (crosses(&cut, polygon))
            edges[count++] = edge;
    }
    return count;
}

/* A ray from a point inside the outline crosses it an odd number of times. */
static bool middle_shows(spine_masking *masking, const spine_polygon *polygon)
{
    const qs_draw *draw = masking->draw;
    double x = 0, y = 0;
    for (uint32_t i = 0; i < polygon->count; i++) {
        x += polygon->corners[i][CORNER_X];
        y += polygon->corners[i][CORNER_Y];
    }
    x /= polygon->count;
    y /= polygon->count;
    const float *from = &draw->mask[2 * (size_t)(draw->mask_points - 1)], *to = draw->mask;
    bool inside = false;
    masking->tests_left -= draw->mask_points;
    for (uint32_t edge = 0; edge < draw->mask_points; edge++, from = to, to += 2) {
        if ((from[1] > y) != (to[1] > y))
            inside ^= x < from[0] + (y - from[1]) * ((double)to[0] - from[0]) / ((double)to[1] - from[1]);
    }
    return inside != draw->mask_inverse;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most SPINE_MOST_CUTS deep */
static void cut_by_edges(spine_masking *masking, const spine_polygon *polygon, const uint32_t *edges, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        line cut = line_of_edge(masking->draw, edges[i]);
        if (!crosses(&cut, polygon))
            continue;
        for (int sign = -1; sign <= 1; sign += 2) {
            spine_polygon part;
            take_side(&part, polygon, &cut, sign);
            cut_by_edges(masking, &part, edges + i + 1, count - i - 1);
        }
        return;
    }
    if (middle_shows(masking, polygon))
        masking->keep(masking->user, polygon);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_HALVINGS deep */
static spine_cover mask_part(spine_masking *masking, const spine_polygon *polygon, int halvings)
{
    if (polygon->count < 3 || masking->tests_left < 0)
        return COVER_HIDDEN;
    box bounds = box_of(polygon);
    uint32_t edges[SPINE_MOST_CUTS + 1], count = find_edges(masking, polygon, &bounds, edges);
    if (count == 0 || halvings == MOST_HALVINGS)
        return middle_shows(masking, polygon) ? COVER_SHOWN : COVER_HIDDEN;
    if (count <= SPINE_MOST_CUTS) {
        cut_by_edges(masking, polygon, edges, count);
        return COVER_IN_PIECES;
    }
    int axis = bounds.high[0] - bounds.low[0] > bounds.high[1] - bounds.low[1] ? CORNER_X : CORNER_Y;
    line middle = { axis, axis, 1, 0, -(bounds.low[axis] + bounds.high[axis]) / 2 };
    for (int sign = -1; sign <= 1; sign += 2) {
        spine_polygon half;
        take_side(&half, polygon, &middle, sign);
        if (mask_part(masking, &half, halvings + 1) == COVER_SHOWN)
            masking->keep(masking->user, &half);
    }
    return COVER_IN_PIECES;
}

spine_cover qs_spine_mask_polygon(spine_masking *masking, const spine_polygon *polygon)
{
    return mask_part(masking, polygon, 0);
}
