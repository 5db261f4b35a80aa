/* One skeleton at a time, written inline with ' for ". Expected values come from geometry, not from running the code.
 */
#ifndef QS_TESTS_SPINE_FIGURE_H
#define QS_TESTS_SPINE_FIGURE_H

#include "qskin/spine.h"
#include "support/support.h"

#define ROOT "{'name':'root'}"
#define ROOT2 1.4142135623730951
#define ROOT3 1.7320508075688772

extern qs_model *model;
extern qs_instance *figure;

/* The format gives the members after "skeleton". Loading replaces the figure before, and leaves it at rest. */
void load(const char *version, const char *format, ...) __attribute__((format(printf, 2, 3)));
void load_file(const char *path);
/* For what `load` would fail on: returns the error. */
qs_error refusal(const char *version, const char *members, const qs_load_opts *opts);
/* A group's teardown. */
int unload(void **state);

/* At a time of the first clip. */
void pose(double time);

/* As for qs_transform_to_planar. */
void bone_map(const char *name, float map[6]);
double bone_x(const char *name);
double bone_y(const char *name);
double bone_angle(const char *name); /* of its x axis, in degrees */
/* The slots of the draws, joined by spaces. */
const char *drawn_slots(void);
const qs_draw *draw_of(const char *slot);

#define assert_axes(name, ...) check_axes(name, (const double[4]){ __VA_ARGS__ }, __FILE__, __LINE__)
void check_axes(const char *name, const double columns[4], const char *file, int line);
/* Where the point (along, 0) of the bone is. */
#define assert_reaches(name, along, x, y) check_reaches(name, along, x, y, __FILE__, __LINE__)
#define assert_origin(name, x, y) assert_reaches(name, 0, x, y)
void check_reaches(const char *name, double along, double x, double y, const char *file, int line);
#define assert_vertex(slot, index, x, y) check_vertex(slot, index, x, y, __FILE__, __LINE__)
void check_vertex(const char *slot, uint32_t index, double x, double y, const char *file, int line);

#endif
