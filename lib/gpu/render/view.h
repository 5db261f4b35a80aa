/* The camera. */
#ifndef QS_GPU_RENDER_VIEW_H
#define QS_GPU_RENDER_VIEW_H

#include "qskin/gl_render.h"

/* Checks a caller's view, which may be NULL, and completes it. */
bool qs_view_read(qs_gl_view *known, const qs_gl_view *given, qs_error *err);
/* Both by columns. */
void qs_view_matrices(const qs_gl_view *view, float aspect, float model_to_clip[16], float model_to_view[9]);

#endif
