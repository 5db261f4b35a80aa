/* From pixels to points and arcs of the unit sphere. */
#ifndef QS_RUNTIME_PHYSICS_TRACKBALL_H
#define QS_RUNTIME_PHYSICS_TRACKBALL_H

#include "qskin/spinner.h"
#include "runtime/physics/vector.h"

bool qs_trackball_check(const qs_trackball *ball, qs_error *err);
/* As qs_trackball_point. */
bool qs_trackball_hit(const qs_trackball *ball, double x, double y, dvec *point);
/* The turn, as axis times angle, that takes one unit vector to another along their great circle. */
dvec qs_arc_between(dvec from, dvec to);

#endif
