#include "qskinbench/measure/gpu_row.h"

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

static bool link_programs(gpu_row *t, variant v, qs_error *err)
{
    const layout *l = &t->mesh->layout;
    FOR_ITEMS (const batch, b, l->batches, l->batch_count) {
        v.weights = b->weights;
        GLuint handle = device_program(t->scene->device, &v, err);
        if (!handle)
            return false;
        crowd_aim(&t->crowd, t->scene->geometry, handle);
        t->programs[b->weights].handle = handle;
        t->programs[b->weights].place = glGetUniformLocation(handle, "bench_place");
        t->programs[b->weights].range = glGetUniformLocation(handle, "bench_range");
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
    const geometry *g = t->scene->geometry;
    size_t vertices = (size_t)t->mesh->layout.vertex_count * t->size.instances * t->size.copies;
    size_t most = max_output_vertices(g);
    if (!(t->stage->flags & STAGE_WRITES_VERTICES))
        return true;
    if ((size_t)g->vertex_count * t->size.copies > most)
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "this stage writes at most %zu vertices a draw", most);
    scene_need_output(t->scene, (vertices < most ? vertices : most) * output_vertex_bytes(g));
    return true;
}

static bool prepare(gpu_row *t, qs_error *err)
{
    const row_key *key = &t->base.row->key;
    const qs_gl_technique *base = t->technique.base;
    layout_options options = { .exact = base->flags & QS_GL_TECHNIQUE_EXACT,
                               .untuned = t->scene->device->untuned,
                               .triangles = t->stage->flags & STAGE_SHADES,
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
    t->crowd = options.triangles ? crowd_shaded(t->scene, t->size.instances)
                                 : crowd_unseen((double)t->size.instances * t->size.copies);
    variant v = { .technique = t->technique,
                  .storage = key->storage,
                  .joints = t->mesh->layout.part_joints,
                  .weights = 4,
                  .compute = t->stage->flags & STAGE_COMPUTE,
                  .tangents = t->scene->geometry->tangents,
                  .unread_outputs = !(t->stage->flags & (STAGE_WRITES_VERTICES | STAGE_SHADES)) };
    return link_programs(t, v, err) && make_room_for_output(t, err) && send_palettes(t, &v, err) &&
           qs_gl_check("preparing the row", err);
}

gpu_row *gpu_row_open(scene *s, row *r, workload size, qs_error *err)
{
    gpu_row *t = must_allocate(1, sizeof *t);
    *t = (gpu_row){ .base = { .row = r,
                              .items = (double)s->geometry->vertex_count * size.instances * size.copies,
                              .frame = run_frame,
                              .check = gpu_row_check,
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
    r->palettes = t->stage->flags & STAGE_SHADES ? t->size.instances : 0;
    r->triangles_per_pixel = t->crowd.triangles_per_pixel;
}

void gpu_row_photograph(gpu_row *t, uint8_t *pixels)
{
    t->crowd = crowd_pictured(t->size.instances);
    t->size.instances = t->crowd.columns * t->crowd.columns;
    for (size_t i = 0; i < COUNT_OF(t->programs); i++)
        if (t->programs[i].handle)
            crowd_aim(&t->crowd, t->scene->geometry, t->programs[i].handle);
    gpu_row_submit(t);
    for (int y = 0; y < PICTURE_SIDE; y++)
        glReadPixels(0, PICTURE_SIDE - 1 - y, PICTURE_SIDE, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                     pixels + (size_t)y * PICTURE_SIDE * 4);
}
