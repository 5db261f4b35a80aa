#include "gpu/render/view.h"

#include <cglm/cglm.h>
#include <string.h>

#include "runtime/base/error.h"

#define DEPTH_MARGIN 1.5f      /* of the radius: poses between those that were fitted may reach further */
#define NEAREST_FRACTION 0.01f /* of the distance, for an eye inside the model's sphere */

bool qs_view_read(qs_gl_view *known, const qs_gl_view *given, qs_error *err)
{
    *known = (qs_gl_view)QS_GL_VIEW_DEFAULTS;
    if (!qs_read_opts(known, sizeof *known, given, err))
        return false;
    qs_quat q = known->rotation;
    float sum = q.x + q.y + q.z + q.w + known->pivot.x + known->pivot.y + known->pivot.z + known->radius +
                known->origin[0] + known->origin[1] + known->height + known->distance;
    if (!isfinite(sum) || known->radius <= 0 || known->height <= 0 || known->distance < 0)
        return qs_fail(err, QS_ERR_ARGUMENT, "a view must be finite, with a radius and a height above 0");
    if (known->flags & ~(uint32_t)QS_GL_VIEW_SKELETON)
        return qs_fail(err, QS_ERR_ARGUMENT, "the view has flags that this version does not know");
    known->rotation = qs_quat_normalize(q);
    return true;
}

void qs_view_matrices(const qs_gl_view *view, float aspect, float model_to_clip[16], float model_to_view[9])
{
    /* The picture's edges at the pivot's depth, in units of the radius, so that no product overflows. */
    float height = view->height / view->radius, width = height * aspect, distance = view->distance / view->radius;
    float left = -view->origin[0] * width, top = view->origin[1] * height;
    mat4 matrix, rotation;
    if (distance > 0) {
        float near = fmaxf(distance - DEPTH_MARGIN, distance * NEAREST_FRACTION), shrink = near / distance;
        glm_frustum(left * shrink, (left + width) * shrink, (top - height) * shrink, top * shrink, near,
                    distance + DEPTH_MARGIN, matrix);
        glm_translate_z(matrix, -distance);
    } else {
        glm_ortho(left, left + width, top - height, top, -DEPTH_MARGIN, DEPTH_MARGIN, matrix);
    }
    glm_quat_mat4((versor){ view->rotation.x, view->rotation.y, view->rotation.z, view->rotation.w }, rotation);
    glm_mat4_mul(matrix, rotation, matrix);
    glm_scale_uni(matrix, 1 / view->radius);
    glm_translate(matrix, (vec3){ -view->pivot.x, -view->pivot.y, -view->pivot.z });
    memcpy(model_to_clip, matrix, sizeof matrix);
    for (size_t column = 0; column < 3; column++)
        memcpy(model_to_view + 3 * column, rotation[column], sizeof(vec3));
}
