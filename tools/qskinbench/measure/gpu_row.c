#include "qskinbench/measure/gpu_row.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PALETTE_BYTES = 512 << 20 };

static void run_frame(timed_row *base)
{
    gpu_row_submit((gpu_row *)base);
    glFinish();
}

static double run_frame_on_timer(timed_row *base)
{
    gpu_row *t = (gpu_row *)base;
    GLuint64 elapsed = 0;
    glBeginQuery(GL_TIME_ELAPSED, t->timer);
    gpu_row_submit(t);
    glEndQuery(GL_TIME_ELAPSED);
    glFinish();
    glGetQueryObjectui64v(t->timer, GL_QUERY_RESULT, &elapsed);
    return (double)elapsed;
}

static bool succeeded(timed_row *base, qs_error *err)
{
    (void)base;
    return qs_gl_check("running a frame", err);
}

static void close_row(timed_row *base)
{
    gpu_row *t = (gpu_row *)base;
    qs_gl_palettes_free(t->palettes);
    if (t->timer)
        glDeleteQueries(1, &t->timer);
    free(t->split_poses);
    free(t);
}

/* An orthographic view of a square grid. Planar models are seen from the front, the others from above one side. */
static void aim_camera(const gpu_row *t, GLint view, GLint grid)
{
    float columns = ceilf(sqrtf((float)t->size.instances * (float)t->size.copies));
    float cell = 2 / columns, corner = cell / 2 - 1;
    /* Where nothing is drawn, a character shrinks to a point: clipping, even of discarded points, would cost more
     * than skinning them. */
    float k = t->stage->flags & STAGE_DRAWS_TRIANGLES ? 1.1f * cell / t->scene->geometry->diagonal : 0;
    const float flat[16] = { k, 0, 0, 0, 0, k, 0, 0, 0, 0, 0, 0, corner, corner, 0, 1 };
    const float solid[16] = { 0.8f * k, -0.168f * k, -0.144f * k, 0, 0.6f * k, 0.224f * k, 0.192f * k, 0,
                              0,        0.96f * k,   -0.07f * k,  0, corner,   corner,     0,          1 };
    glUniformMatrix4fv(view, 1, GL_FALSE, t->scene->geometry->rest_inverses ? flat : solid);
    glUniform3f(grid, columns, 1 / columns, cell);
}

static bool link_programs(gpu_row *t, variant v, qs_error *err)
{
    const layout *l = &t->mesh->layout;
    FOR_ITEMS (const batch, b, l->batches, l->batch_count) {
        v.weights = b->weights;
        GLuint handle = device_program(t->scene->device, &v, err);
        if (!handle)
            return false;
        glUseProgram(handle);
        t->programs[b->weights].handle = handle;
        t->programs[b->weights].place = glGetUniformLocation(handle, "bench_place");
        t->programs[b->weights].range = glGetUniformLocation(handle, "bench_range");
        aim_camera(t, glGetUniformLocation(handle, "bench_view"), glGetUniformLocation(handle, "bench_grid"));
    }
    return true;
}

static bool send_palettes(gpu_row *t, const variant *v, qs_error *err)
{
    const layout *l = &t->mesh->layout;
    size_t joints = (size_t)l->part_count * l->part_joints;
    if (joints * t->size.instances > MAX_PALETTE_BYTES / 64)
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "%u instances have too many joints together",
                         t->size.instances);
    qs_gl_program program = variant_program(v);
    t->palettes = qs_gl_palettes_create(t->scene->device->gl, &program, t->size.instances * l->part_count, err);
    if (!t->palettes)
        return false;
    scene_need_poses(t->scene, t->size.instances);
    if (l->options.max_joints < t->scene->geometry->joint_count)
        t->split_poses = must_allocate(t->size.instances * joints, sizeof *t->split_poses);
    for (size_t instance = 0; t->split_poses && instance < t->size.instances; instance++)
        for (size_t i = 0; i < joints; i++)
            t->split_poses[instance * joints + i] =
                t->scene->poses[instance * t->scene->geometry->joint_count + l->joint_sources[i]];
    qs_gl_palettes_upload(t->palettes, gpu_row_transforms(t));
    return true;
}

static bool make_room_for_output(gpu_row *t, qs_error *err)
{
    size_t vertices = (size_t)t->mesh->layout.vertex_count * t->size.instances * t->size.copies;
    if (!(t->stage->flags & STAGE_WRITES_VERTICES))
        return true;
    if ((size_t)t->scene->geometry->vertex_count * t->size.copies > MAX_OUTPUT_VERTICES)
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "this stage writes at most %d vertices a draw",
                         MAX_OUTPUT_VERTICES);
    scene_need_output(t->scene,
                      (vertices < MAX_OUTPUT_VERTICES ? vertices : MAX_OUTPUT_VERTICES) * OUTPUT_VERTEX_BYTES);
    return true;
}

static bool prepare(gpu_row *t, qs_error *err)
{
    const row_key *key = &t->base.row->key;
    const qs_gl_technique *base = t->technique.base;
    layout_options options = { .exact = base->flags & QS_GL_TECHNIQUE_EXACT,
                               .untuned = t->scene->device->untuned,
                               .triangles = t->stage->flags & STAGE_DRAWS_TRIANGLES,
                               .fewest_draws = key->axes[AXIS_BUDGET] > 0,
                               .max_joints = key->axes[AXIS_BUDGET] ? key->axes[AXIS_BUDGET] * 16 / base->joint_bytes
                                                                    : UINT32_MAX };
    if (key->axes[AXIS_WEIGHTS] > 4 && !options.exact)
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "the bind form holds four weights");
    if (options.triangles && t->scene->geometry->triangle_count == 0)
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "the model has no triangles to draw");
    t->mesh = scene_mesh(t->scene, options, err);
    if (!t->mesh)
        return false;
    variant v = { t->technique, key->storage, t->mesh->layout.part_joints, 4, t->stage->flags & STAGE_COMPUTE };
    return link_programs(t, v, err) && make_room_for_output(t, err) && send_palettes(t, &v, err) &&
           qs_gl_check("preparing the row", err);
}

gpu_row *gpu_row_open(scene *s, row *r, workload size, qs_error *err)
{
    gpu_row *t = must_allocate(1, sizeof *t);
    *t = (gpu_row){ .base = { .row = r,
                              .items = (double)s->geometry->vertex_count * size.instances * size.copies,
                              .frame = run_frame,
                              .succeeded = succeeded,
                              .close = close_row },
                    .scene = s,
                    .stage = stage_find(r->key.stage),
                    .size = size };
    technique_find(s->device->shaders, r->key.technique, &t->technique);
    if (qs_gl_describe(s->device->gl)->api == QS_GL_OPENGL) {
        glGenQueries(1, &t->timer);
        t->base.frame_on_gpu_timer = run_frame_on_timer;
    }
    if (prepare(t, err))
        return t;
    close_row(&t->base);
    return NULL;
}

void gpu_row_describe(const gpu_row *t)
{
    const layout *l = &t->mesh->layout;
    row *r = t->base.row;
    bool sent_with_each_draw = strcmp(r->key.storage, "uniform") == 0;
    r->draws = (t->stage->flags & STAGE_SKINS_NOTHING) && !sent_with_each_draw ? 1 : l->batch_count * t->size.instances;
    r->upload_bytes = (double)t->size.instances * (sent_with_each_draw ? l->batch_count : l->part_count) *
                      l->part_joints * t->technique.base->joint_bytes;
}

void gpu_row_photograph(gpu_row *t, uint8_t *pixels)
{
    gpu_row_submit(t);
    for (int y = 0; y < FRAME_SIDE; y++)
        glReadPixels(0, FRAME_SIDE - 1 - y, FRAME_SIDE, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                     pixels + (size_t)y * FRAME_SIDE * 4);
}
