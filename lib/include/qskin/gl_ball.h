/* Draws a spinner's ball on a canvas: lit, and smooth at its edges even without supersampling. */
#ifndef QSKIN_GL_BALL_H
#define QSKIN_GL_BALL_H

#include "gl_canvas.h"
#include "spinner.h"

typedef struct qs_gl_ball qs_gl_ball;

/* `texture` is a map by longitude and latitude, with its middle on the body's +z and its top on +y; it is copied to
 * the device. NULL gives markings that show each of the body's axes. */
QS_API qs_gl_ball *qs_gl_ball_create(qs_gl *gl, const qs_image *texture, qs_error *err);
/* Accepts NULL. */
QS_API void qs_gl_ball_free(qs_gl_ball *ball);

/* Draws over what the canvas holds, so that each pixel shows the point that qs_trackball_point gives for it. `place`
 * is in the canvas's pixels. Leaves the canvas bound, and blending off. Only the GL driver may allocate. */
QS_API bool qs_gl_ball_draw(qs_gl_ball *ball, qs_gl_canvas *canvas, const qs_trackball *place, qs_quat orientation,
                            qs_error *err);

#endif
