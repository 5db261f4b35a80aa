#include "qskinbench/measure/gpu_row.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CROWD_JOINTS = 8 << 20 }; /* 512 MiB as mat4 */
enum { VEC4_BYTES = 16 };
/* Two poses of this many matrices fit the smallest uniform buffer, so the yardstick runs with any model anywhere. */
enum { YARDSTICK_JOINTS = 128 };

static const qs_transform *transforms_of(const gpu_row *t)
{
    return t->arranged ? t->arranged : t->scene->poses;
}

static void run_frame(timed_row *base)
{
    gpu_row *t = (gpu_row *)base;
    device *d = t->scene->device;
    t->frame.transforms = t->stage->flags & STAGE_SENDS_PALETTES ? transforms_of(t) : NULL;
    double start = base->clocks->wall();
    d->api->submit(d, &t->frame);
    t->submit_time = base->clocks->wall() - start;
    d->api->finish(d);
}

static frame_parts parts_of_frame(timed_row *base)
{
    gpu_row *t = (gpu_row *)base;
    return (frame_parts){ t->submit_time, t->scene->device->api->gpu_time(t->scene->device) };
}

static void cut_draws(timed_row *base)
{
    frame_cut(&((gpu_row *)base)->frame);
}

static bool succeeded(timed_row *base, qs_error *err)
{
    device *d = ((gpu_row *)base)->scene->device;
    return d->api->succeeded(d, err);
}

static void close_row(timed_row *base)
{
    gpu_row *t = (gpu_row *)base;
    if (t->palettes)
        t->scene->device->api->release(t->scene->device, t->palettes);
    frame_release(&t->frame);
    free(t->arranged);
    free(t);
}

/* With `previous`, every pose is the one before. */
static void arrange_poses(gpu_row *t, bool previous)
{
    const layout *l = &t->mesh->layout;
    qs_transform *next = t->arranged;
    for (size_t instance = 0; instance < t->size.instances; instance++)
        for (size_t index = 0; index < l->part_count; index++)
            for (uint32_t first = 0; first < t->variant.joints; first += l->part_joints) {
                const qs_transform *pose = pose_of(t->scene, instance, previous || first > 0);
                for (uint32_t i = 0; i < l->part_joints; i++)
                    *next++ = pose[l->joint_sources[index * l->part_joints + i]];
            }
}

static bool make_palettes(gpu_row *t, qs_error *err)
{
    device *d = t->scene->device;
    uint32_t joints = t->variant.joints;
    size_t count = (size_t)t->size.instances * t->mesh->layout.part_count;
    if (joints * count > MAX_CROWD_JOINTS)
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "%u instances have too many joints together",
                         t->size.instances);
    t->palettes = is_shared_storage(t->variant.storage)
                      ? d->api->make_palettes(d, &t->variant, joints * (uint32_t)count, 1, err)
                      : d->api->make_palettes(d, &t->variant, joints, (uint32_t)count, err);
    if (!t->palettes)
        return false;
    scene_need_poses(t->scene, t->size.instances + 1);
    if (t->mesh->layout.options.max_joints < t->scene->geometry->joint_count ||
        (t->stage->flags & STAGE_SKINS_PREVIOUS)) {
        t->arranged = must_allocate(count * joints, sizeof *t->arranged);
        arrange_poses(t, false);
    }
    return true;
}

static bool make_output(gpu_row *t, qs_error *err)
{
    if (!(t->stage->flags & STAGE_WRITES_VERTICES))
        return true;
    const geometry *g = t->scene->geometry;
    bool preskins = t->stage->flags & STAGE_PRESKINS;
    size_t a_draw = (size_t)t->mesh->layout.vertex_count * t->size.copies, all = a_draw * t->size.instances;
    size_t most = max_output_vertices(g);
    if ((preskins ? all : a_draw) > most)
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "this stage writes at most %zu vertices a %s", most,
                         preskins ? "frame" : "draw");
    t->skinned_room = all < most ? all : most;
    for (uint32_t i = 0; i < (preskins ? 2 : 1); i++) {
        t->skinned[i] = scene_surface(t->scene, BUFFER_SKINNED + i, t->skinned_room * output_vertex_bytes(g), err);
        if (!t->skinned[i])
            return false;
    }
    return true;
}

/* An engine still has the last frame's vertices, so these are skinned once, and not in each frame. */
static bool preskin_previous_pose(gpu_row *t, qs_error *err)
{
    pass skinning = t->frame.passes[0];
    skinning.output = t->skinned[1];
    if (t->arranged)
        arrange_poses(t, true);
    const frame f = { t->frame.mesh, t->palettes, t->arranged ? t->arranged : pose_of(t->scene, 0, true), &skinning,
                      1 };
    bool ran = device_run(t->scene->device, &f, err);
    if (t->arranged)
        arrange_poses(t, false);
    return ran;
}

static bool choose_mesh(gpu_row *t, qs_error *err)
{
    const uint32_t *axes = t->base.row->key.axes;
    const qs_technique *base = t->variant.technique.base;
    layout_options options = { .exact = base->flags & QS_TECHNIQUE_EXACT,
                               .untuned = t->scene->device->untuned,
                               .triangles = t->stage->flags & STAGE_SHADES,
                               .fewest_draws = axes[AXIS_BUDGET] > 0,
                               .max_joints = UINT32_MAX };
    uint32_t poses = t->stage->flags & STAGE_SKINS_PREVIOUS ? 2 : 1;
    if (is_yardstick(base->name))
        options.max_joints = YARDSTICK_JOINTS;
    else if (axes[AXIS_BUDGET])
        options.max_joints = axes[AXIS_BUDGET] * VEC4_BYTES / base->joint_bytes / poses;
    if (axes[AXIS_WEIGHTS] > MAX_WEIGHTS && !options.exact && !is_yardstick(base->name))
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "the bind form holds four weights");
    if (options.triangles && t->scene->geometry->triangle_count == 0)
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "the model has no triangles to draw");
    t->mesh = scene_mesh(t->scene, options, err);
    if (!t->mesh)
        return false;
    t->variant.joints = t->mesh->layout.part_joints * poses;
    t->variant.wide_joints = t->mesh->layout.format.attributes[QS_ATTRIBUTE_JOINTS].type == QS_TYPE_UINT16;
    return true;
}

static bool prepare(gpu_row *t, qs_error *err)
{
    if (!choose_mesh(t, err))
        return false;
    t->crowd = t->stage->flags & STAGE_SHADES ? crowd_shaded(t->scene, t->size.instances)
                                              : crowd_unseen((double)t->size.instances * t->size.copies);

    if (!make_palettes(t, err) || !make_output(t, err) || !frame_build(&t->frame, t, t->size.instances, err) ||
        ((t->stage->flags & STAGE_PRESKINS) && !preskin_previous_pose(t, err)))
        return false;
    return device_run(t->scene->device, &(frame){ t->frame.mesh, t->palettes, transforms_of(t), NULL, 0 }, err);
}

gpu_row *gpu_row_open(scene *s, row *r, workload size, qs_error *err)
{
    gpu_row *t = must_allocate(1, sizeof *t);
    const stage *in = stage_find(r->key.stage);
    *t = (gpu_row){ .base = { .row = r,
                              .items = (double)s->geometry->vertex_count * size.instances * size.copies,
                              .clocks = s->device->api->clocks,
                              .frame = run_frame,
                              .parts = parts_of_frame,
                              .cut = cut_draws,
                              .check = gpu_row_check,
                              .succeeded = succeeded,
                              .close = close_row },
                    .scene = s,
                    .stage = in,
                    .variant = { .storage = is_yardstick(r->key.technique) ? "ubo" : r->key.storage,
                                 .role = in->passes[0],
                                 .repeats = size.repeats,
                                 .tangents = s->geometry->tangents,
                                 .mirrors = s->geometry->mirrors },
                    .size = size };
    technique_find(s->device->shaders, r->key.technique, &t->variant.technique);
    if (prepare(t, err))
        return t;
    close_row(&t->base);
    return NULL;
}

void gpu_row_describe(const gpu_row *t)
{
    row *r = t->base.row;
    size_t sends = 0;
    r->draws = 0;
    FOR_ITEMS (const pass, p, t->frame.passes, t->frame.pass_count) {
        r->draws += (uint32_t)p->draw_count;
        sends += p->input[0] ? 0 : p->draw_count;
    }
    if (!sends_with_each_draw(t->variant.storage))
        sends = (size_t)t->size.instances * t->mesh->layout.part_count;
    r->upload_bytes = (double)sends * t->variant.joints * t->variant.technique.base->joint_bytes;
    r->palettes = t->stage->flags & STAGE_SHADES ? t->size.instances : 0;
    r->triangles_per_pixel = t->crowd.triangles_per_pixel;
}

bool gpu_row_photograph(gpu_row *t, uint8_t *pixels, qs_error *err)
{
    enum { LINE_BYTES = PICTURE_SIDE * 4 };
    device *d = t->scene->device;
    t->crowd = crowd_pictured(t->size.instances);
    frame_release(&t->frame);
    uint8_t *upside_down = must_allocate(PICTURE_SIDE, LINE_BYTES);
    bool taken = frame_build(&t->frame, t, t->crowd.columns * t->crowd.columns, err) && device_run(d, &t->frame, err) &&
                 d->api->read(d, t->frame.passes[t->frame.pass_count - 1].target, upside_down,
                              (size_t)PICTURE_SIDE * LINE_BYTES, err);
    for (size_t y = 0; y < PICTURE_SIDE; y++)
        memcpy(pixels + y * LINE_BYTES, upside_down + (PICTURE_SIDE - 1 - y) * LINE_BYTES, LINE_BYTES);
    free(upside_down);
    return taken;
}
