/* The viewport and the ball: from the flags, else from the file, else fitted to the strokes. */
#ifndef QROTSIM_GEOMETRY_H
#define QROTSIM_GEOMETRY_H

#include "common/cli.h"
#include "common/json.h"
#include "qskin/spinner.h"
#include "qskin/trace.h"

typedef struct geometry_options {
    cli_size viewport; /* 0 unless given, like the radius */
    double radius;
    double center[2]; /* NaN unless given */
} geometry_options;

extern const cli_group geometry_group;

typedef enum origin { FROM_FLAG, FROM_FILE, FROM_VIEWPORT, FROM_BALL, FROM_FIT, FROM_DEFAULT } origin;

typedef struct geometry {
    qs_trace_geometry surface; /* with nothing unknown */
    origin viewport_from, center_from, radius_from;
} geometry;

/* `trace` may be NULL. A fit takes in all its strokes, so that picking some does not change what they do. */
bool geometry_find(geometry *self, const qs_trace *trace, const geometry_options *options, qs_error *err);

/* The ball for positions whose y has been multiplied by y_scale. `fov` is in degrees; 0 is orthographic. */
qs_trackball geometry_trackball(const geometry *self, double fov);

enum { GEOMETRY_TEXT_SIZE = 320 };
/* One line that gives each part and where it came from. Returns `text`. */
const char *geometry_describe(const geometry *self, char text[GEOMETRY_TEXT_SIZE]);
/* As the member "geometry". */
void geometry_add_json(const geometry *self, cJSON *parent);

#endif
