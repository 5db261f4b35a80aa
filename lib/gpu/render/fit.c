/* Aims a view at all that a clip shows. It samples the clip alone, so every piece of a run gets the same camera. */
#include <math.h>
#include <string.h>

#include "gpu/render/view.h"
#include "qskin/skin.h"
#include "runtime/base/arena.h"
#include "runtime/base/error.h"

#define FILL 0.92           /* the share of the picture's width or height that the model takes up */
#define MIN_FOV 1e-3        /* below which perspective does not show, and costs depth precision */
#define KEYLESS_RATE 60.0   /* samples a second, for a clip with no frames of its own */
#define MAX_SAMPLES 20000.0 /* of a clip */
#define MAX_WORK 5e7        /* samples times vertices and joints, though there are always MIN_SAMPLES */
#define MIN_SAMPLES 32.0

typedef struct box {
    double low[3], high[3];
} box;

static const box empty_box = { { INFINITY, INFINITY, INFINITY }, { -INFINITY, -INFINITY, -INFINITY } };

/* What one walk through the clip has seen. */
typedef struct fitting {
    qs_instance *instance;
    const qs_gl_fit *fit;
    qs_vec3 *positions;
    bool joints;     /* whether the joints must be in the picture too */
    float rows[12];  /* from the model's axes to the viewer's */
    double pivot[3]; /* in the viewer's axes */
    double distance; /* as in qs_gl_view */
    box seen;        /* about the pivot, with x and y projected to its depth */
    double reach_squared;
} fitting;

static void extend(box *bounds, const double point[3])
{
    for (int i = 0; i < 3; i++) {
        bounds->low[i] = point[i] < bounds->low[i] ? point[i] : bounds->low[i];
        bounds->high[i] = point[i] > bounds->high[i] ? point[i] : bounds->high[i];
    }
}

static void see(fitting *self, double x, double y, double z)
{
    double point[3], squared = 0;
    for (size_t i = 0; i < 3; i++) {
        point[i] = self->rows[4 * i] * x + self->rows[4 * i + 1] * y + self->rows[4 * i + 2] * z - self->pivot[i];
        squared += point[i] * point[i];
    }
    if (!isfinite(squared))
        return;
    double magnification = self->distance > 0 ? self->distance / (self->distance - point[2]) : 1;
    point[0] *= magnification;
    point[1] *= magnification;
    extend(&self->seen, point);
    self->reach_squared = squared > self->reach_squared ? squared : self->reach_squared;
}

/* A figure waiting behind a mask takes no room, so only the overlap of their boxes counts. */
static void see_masked(fitting *self, const qs_draw *draw)
{
    box mask = empty_box, mesh = empty_box;
    for (size_t i = 0; i < draw->mask_points; i++)
        extend(&mask, (double[3]){ draw->mask[2 * i], draw->mask[2 * i + 1] });
    const qs_vec3 *positions = self->positions + draw->first_vertex;
    for (size_t i = 0; i < draw->mesh->vertex_count; i++)
        extend(&mesh, (double[3]){ positions[i].x, positions[i].y });
    double left = fmax(mask.low[0], mesh.low[0]), right = fmin(mask.high[0], mesh.high[0]);
    double bottom = fmax(mask.low[1], mesh.low[1]), top = fmin(mask.high[1], mesh.high[1]);
    for (int corner = 0; corner < 4 && left < right && bottom < top; corner++)
        see(self, corner & 1 ? right : left, corner & 2 ? top : bottom, 0);
}

static void see_pose(fitting *self)
{
    const qs_draw *draw;
    for (uint32_t i = 0; (draw = qs_instance_draw(self->instance, i)); i++) {
        if (!draw->mesh->triangle_count || draw->color[3] <= 0)
            continue;
        if (draw->mask && !draw->mask_inverse) {
            see_masked(self, draw);
            continue;
        }
        const qs_vec3 *positions = self->positions + draw->first_vertex;
        for (uint32_t v = 0; v < draw->mesh->vertex_count; v++)
            see(self, positions[v].x, positions[v].y, positions[v].z);
    }
    uint32_t joint_count = self->joints ? qs_model_describe(qs_instance_model(self->instance))->joint_count : 0;
    for (uint32_t i = 0; i < joint_count; i++) {
        qs_vec3 place = qs_instance_joints(self->instance)[i].translation;
        if (qs_instance_joint_active(self->instance, i))
            see(self, place.x, place.y, place.z);
    }
}

static bool walk(fitting *self, qs_error *err)
{
    const qs_model *model = qs_instance_model(self->instance);
    const qs_model_info *info = qs_model_describe(model);
    const qs_gl_fit *fit = self->fit;
    const qs_clip *clip = fit->clip == QS_REST ? NULL : qs_model_clip(model, (uint32_t)fit->clip);
    double duration = fit->duration > 0 ? fit->duration : clip ? clip->duration : 0;
    bool has_frames = fit->duration == 0 && clip && clip->frame_count;
    double wanted = has_frames ? clip->frame_count - 1 : ceil(duration * KEYLESS_RATE);
    double affordable = fmax(MIN_SAMPLES, MAX_WORK / (1.0 + info->max_vertices + info->joint_count));
    uint32_t steps = (uint32_t)fmin(wanted, fmin(affordable, MAX_SAMPLES));

    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = (float *)self->positions;
    job.kernel = "scalar"; /* the same bits on every CPU */
    self->seen = empty_box;
    self->reach_squared = 0;
    for (uint32_t step = 0; step <= steps; step++) {
        double time = step ? duration * step / steps : 0;
        bool posed =
            fit->pose ? fit->pose(fit->user, time, err) : qs_instance_pose(self->instance, fit->clip, time, 0, err);
        if (!posed || !qs_skin(self->instance, &job, err))
            return false;
        see_pose(self);
    }
    return true;
}

static bool saw_nothing(const fitting *self)
{
    return self->seen.low[0] > self->seen.high[0];
}

static double middle(const box *bounds, int axis)
{
    return (bounds->low[axis] + bounds->high[axis]) / 2;
}

/* The first walk finds the pivot and the eye's distance, and the second what the eye then sees. */
static bool aim(fitting *self, qs_gl_view *view, qs_error *err)
{
    const qs_model_info *info = qs_model_describe(qs_instance_model(self->instance));
    if (!walk(self, err))
        return false;
    self->joints |= saw_nothing(self);
    if (saw_nothing(self) && !walk(self, err))
        return false;
    if (saw_nothing(self))
        return true;

    double corner_squared = 0;
    for (int i = 0; i < 3; i++) {
        self->pivot[i] = middle(&self->seen, i);
        corner_squared += pow(self->seen.high[i] - self->pivot[i], 2);
    }
    if (!(info->flags & QS_MODEL_PLANAR) && self->fit->fov > MIN_FOV)
        self->distance = sqrt(corner_squared) / sin(self->fit->fov / 2.0);
    if (!walk(self, err))
        return false;

    const box *seen = &self->seen;
    double height = fmax(seen->high[1] - seen->low[1], (seen->high[0] - seen->low[0]) / self->fit->aspect) / FILL;
    qs_quat back = { -view->rotation.x, -view->rotation.y, -view->rotation.z, view->rotation.w };
    view->pivot =
        qs_quat_rotate(back, (qs_vec3){ (float)self->pivot[0], (float)self->pivot[1], (float)self->pivot[2] });
    view->radius = (float)self->reach_squared > 0 ? (float)sqrt(self->reach_squared) : info->diagonal;
    view->height = (float)height > 0 ? (float)height : 2 * view->radius;
    view->origin[0] = (float)(0.5 - middle(seen, 0) / (view->height * self->fit->aspect));
    view->origin[1] = (float)(0.5 + middle(seen, 1) / view->height);
    view->distance = (float)self->distance;
    return true;
}

bool qs_gl_view_fit(qs_gl_view *view, qs_instance *instance, const qs_gl_fit *fit, qs_error *err)
{
    qs_gl_fit known = QS_GL_FIT_DEFAULTS;
    qs_gl_view fitted;
    if (!qs_read_opts(&known, sizeof known, fit, err) || !qs_view_read(&fitted, view, err))
        return false;
    if (!view || !instance || !isfinite(known.aspect) || known.aspect <= 0 || !(known.fov >= 0 && known.fov < M_PI))
        return qs_fail(err, QS_ERR_ARGUMENT, "fitting needs a view, an instance, an aspect above 0 and a fov below pi");
    if (!(known.duration == 0 || (known.pose && known.duration > 0 && isfinite(known.duration))))
        return qs_fail(err, QS_ERR_ARGUMENT, "a duration to fit must be finite and above 0, and needs `pose`");

    qs_arena arena = { 0 };
    uint32_t max_vertices = qs_model_describe(qs_instance_model(instance))->max_vertices;
    fitting self = { .instance = instance,
                     .fit = &known,
                     .positions = qs_arena_alloc(&arena, max_vertices, sizeof(qs_vec3), err),
                     .joints = fitted.flags & QS_GL_VIEW_SKELETON };
    qs_transform_to_rows((qs_transform){ .rotation = fitted.rotation, .scale = 1 }, self.rows);
    bool ok = self.positions && aim(&self, &fitted, err);
    qs_arena_release(&arena);
    fitted.size = view->size;
    if (ok)
        memcpy(view, &fitted, view->size < sizeof fitted ? view->size : sizeof fitted);
    return ok;
}
