#include "qrotsim/marks.h"

#include <math.h>

#include "qskin/transform.h"

enum { LINE_SEGMENTS = 96, AXIS_SEGMENTS = 24 };
enum {
    OUTLINE_COLOR = 0x14171c,
    FINGER_COLOR = 0xffa51f,
    RING_COLOR = 0xffffff,
    AXIS_COLOR = 0xf04fd0,
    RIM_COLOR = 0x9aa3b2
};
static const double AXIS_LENGTH = 1.2;   /* in radii */
static const double SLOWEST_AXIS = 0.01; /* rad/s */

typedef struct line {
    pen_point points[LINE_SEGMENTS + 1];
    bool shown[LINE_SEGMENTS + 1];
    size_t count;
} line;

/* Marks keep their size against the frame, whatever the ball's. */
static double mark_unit(const marks *self)
{
    return fmax(fmin(self->pen.width, self->pen.height) / 512, 0.4);
}

/* Where a point of the world shows, with the ball's radius as the unit of length. */
static pen_point project(const qs_trackball *place, const double point[3], double radius, double opacity)
{
    double slope = place->focal_length > 0 ? place->radius / place->focal_length : 0;
    double scale = place->radius / fmax(sqrt(1 + slope * slope) - slope * point[2], 1e-9);
    return (pen_point){ place->center_x + scale * point[0], place->center_y - scale * point[1], radius, opacity };
}

static void stroke_line(marks *self, const line *path, double widen, qs_image *frame, uint32_t color)
{
    for (size_t i = 1; i < path->count; i++) {
        pen_point from = path->points[i - 1], to = path->points[i];
        from.radius += widen;
        to.radius += widen;
        if (path->shown[i - 1] && path->shown[i])
            pen_segment(&self->pen, from, to);
    }
    pen_paint(&self->pen, frame, color);
}

static void draw_outlined(marks *self, const line *path, qs_image *frame, uint32_t color)
{
    stroke_line(self, path, mark_unit(self), frame, OUTLINE_COLOR);
    stroke_line(self, path, 0, frame, color);
}

/* The last sample at or before a time that is 0 or later. */
static const qs_trace_sample *sample_at(const recording *trace, double time)
{
    const qs_trace_sample *low = trace->samples, *high = low + trace->sample_count;
    while (high - low > 1) {
        const qs_trace_sample *middle = low + (high - low) / 2;
        *(middle->time <= time ? &low : &high) = middle;
    }
    return low;
}

static bool hit(const marks *self, const qs_trace_sample *sample, double point[3])
{
    const geometry *layout = &self->scene->trace->geometry;
    qs_trackball ball = geometry_trackball(layout, self->scene->physics.fov);
    return qs_trackball_point(&ball, sample->x, sample->y * layout->surface.y_scale, point) ||
           self->scene->physics.outside == QS_OUTSIDE_RIM;
}

/* Where the finger of a stroke was, at a time within it; false if it was off the ball. */
static bool finger_at(const marks *self, const qs_stroke *stroke, double time, double point[3])
{
    const qs_trace_sample *before = sample_at(self->scene->trace, time);
    if (before >= stroke_release(stroke))
        return hit(self, stroke_release(stroke), point);
    double from[3], to[3];
    if (!hit(self, before, from))
        return false;
    hit(self, before + 1, to);
    qs_vec3 start = { (float)from[0], (float)from[1], (float)from[2] };
    qs_quat arc = qs_quat_between(start, (qs_vec3){ (float)to[0], (float)to[1], (float)to[2] });
    float share = (float)((time - before->time) / (before[1].time - before->time));
    qs_vec3 between = qs_quat_rotate(qs_quat_slerp((qs_quat){ 0, 0, 0, 1 }, arc, share), start);
    point[0] = between.x;
    point[1] = between.y;
    point[2] = between.z;
    return true;
}

/* It thins and fades with age. */
static void draw_trail(marks *self, const qs_stroke *stroke, double now, qs_image *frame)
{
    double from = fmax(stroke->samples[0].time, now - self->trail), to = fmin(stroke_release(stroke)->time, now);
    line path = { .count = LINE_SEGMENTS + 1 };
    for (size_t i = 0; i < path.count; i++) {
        double time = from + (to - from) * (double)i / LINE_SEGMENTS, life = 1 - (now - time) / self->trail;
        double point[3] = { 0 };
        path.shown[i] = finger_at(self, stroke, time, point);
        path.points[i] = project(&self->place, point, mark_unit(self) * (1 + 3.5 * life), 2 * life);
    }
    draw_outlined(self, &path, frame, FINGER_COLOR);
}

static void draw_trails(marks *self, double now, qs_image *frame)
{
    enum { MAX_TRAILS = 16 };
    const recording *trace = self->scene->trace;
    size_t end = 0; /* of the strokes that have begun */
    for (size_t high = trace->stroke_count; end < high;) {
        size_t middle = end + (high - end) / 2;
        if (trace->strokes[middle].samples[0].time <= now)
            end = middle + 1;
        else
            high = middle;
    }
    for (size_t i = end > MAX_TRAILS ? end - MAX_TRAILS : 0; i < end; i++) {
        if (now - stroke_release(&trace->strokes[i])->time < self->trail)
            draw_trail(self, &trace->strokes[i], now, frame);
    }
}

static void draw_dot(marks *self, const double point[3], double size, qs_image *frame, uint32_t color)
{
    pen_point dot = project(&self->place, point, size * mark_unit(self), 1);
    pen_segment(&self->pen, dot, dot);
    pen_paint(&self->pen, frame, color);
}

/* One end of the axis, from the surface outward, where the ball does not hide it. */
static void draw_pole(marks *self, const double direction[3], bool has_head, double opacity, qs_image *frame)
{
    const qs_trackball *place = &self->place;
    double horizon = place->focal_length > 0 ? place->radius / hypot(place->radius, place->focal_length) : 0;
    line path = { .count = AXIS_SEGMENTS + 1 };
    for (size_t i = 0; i < path.count; i++) {
        double share = (double)i / AXIS_SEGMENTS, length = 1 + (AXIS_LENGTH - 1) * share;
        double point[3] = { direction[0] * length, direction[1] * length, direction[2] * length };
        double size = has_head && share > 0.55 ? 0.7 + 15 * (1 - share) : 2.2;
        pen_point at = path.points[i] = project(place, point, size * mark_unit(self), opacity);
        bool in_front = direction[2] >= horizon, behind_eye = point[2] * horizon >= 1;
        path.shown[i] =
            !behind_eye && (in_front || hypot(at.x - place->center_x, at.y - place->center_y) > place->radius);
    }
    draw_outlined(self, &path, frame, AXIS_COLOR);
}

/* Seen from the end with the head, the ball turns anticlockwise. The axis fades out as the spin dies. */
static void draw_axis(marks *self, const qs_spin_state *state, qs_image *frame)
{
    double speed = spin_speed(state);
    for (int end = -1; end <= 1 && speed > SLOWEST_AXIS; end += 2) {
        const double *w = state->omega, scale = end / speed;
        draw_pole(self, (const double[]){ w[0] * scale, w[1] * scale, w[2] * scale }, end > 0,
                  (speed / SLOWEST_AXIS - 1) / 4, frame);
    }
}

static void draw_rim(marks *self, qs_image *frame)
{
    const qs_trackball *place = &self->place;
    line path = { .count = LINE_SEGMENTS + 1 };
    for (size_t i = 0; i < path.count; i++) {
        double angle = 2 * M_PI * (double)i / LINE_SEGMENTS;
        path.points[i] = (pen_point){ place->center_x + place->radius * cos(angle),
                                      place->center_y + place->radius * sin(angle), 0.7 * mark_unit(self), 0.45 };
        path.shown[i] = true;
    }
    stroke_line(self, &path, 0, frame, RIM_COLOR);
}

void marks_draw(marks *self, const qs_spin_state *state, qs_image *frame)
{
    if (self->finger && self->rim)
        draw_rim(self, frame);
    if (self->axis)
        draw_axis(self, state, frame);
    if (self->finger && self->trail > 0)
        draw_trails(self, state->time, frame);
    if (self->finger && state->touching) {
        draw_dot(self, state->touch, 13, frame, OUTLINE_COLOR);
        draw_dot(self, state->touch, 11.5, frame, RING_COLOR);
        draw_dot(self, state->touch, 8.5, frame, FINGER_COLOR);
    }
}
