/* Cutting convex polygons by lines and by Spine's masks, with no working memory but the stack. */
#ifndef QS_RUNTIME_SPINE_CLIPPING_H
#define QS_RUNTIME_SPINE_CLIPPING_H

#include "qskin/instance.h"

/* The most edges of a mask by which one polygon is cut. */
enum { SPINE_MOST_CUTS = 8 };
/* Each cut adds at most one corner to a triangle: four for trimming, four for halving, and the mask's. */
enum { SPINE_MOST_CORNERS = 3 + 4 + 4 + SPINE_MOST_CUTS };

enum { CORNER_X, CORNER_Y, CORNER_U, CORNER_V, CORNER_VALUES };

/* A convex polygon. With fewer than three corners it is empty. */
typedef struct spine_polygon {
    uint32_t count;
    float corners[SPINE_MOST_CORNERS][CORNER_VALUES];
} spine_polygon;

/* Keeps the part in which `sign` * (one of the corners' values - `bound`) is not negative. Returns whether it cut. */
bool qs_spine_cut_at(spine_polygon *polygon, int value, float bound, float sign);

typedef struct spine_masking {
    const qs_draw *draw; /* the draw whose mask is applied */
    void (*keep)(void *user, const spine_polygon *piece);
    void *user;
    int64_t tests_left; /* how many more edges may be tested; below 0, the clipping has given up */
} spine_masking;

typedef enum spine_cover { COVER_HIDDEN, COVER_SHOWN, COVER_IN_PIECES } spine_cover;

/* Where the mask's outline may cross the polygon, passes the convex pieces that show to `keep`. Otherwise it only says
 * whether all or none of the polygon shows. */
spine_cover qs_spine_mask_polygon(spine_masking *masking, const spine_polygon *polygon);

#endif
