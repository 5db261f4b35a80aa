#include "qskinbench/modelled_device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_JOINTS = 4096, MAX_SIDE = 4096, VEC4_BYTES = 16 };
static const double clock_read = 20, wait_time = 10e3, idle_speed = 1.0 / 6;

gpu_model modelled_gpu;

static struct {
    double wall, process, busy; /* the last is the GPU's */
    double pending;             /* the GPU's time for the frame that was submitted */
    unsigned short random[3];
} now = { .random = { 1, 2, 3 } };

typedef struct object {
    variant variant;
    const layout *layout;
    const qs_transform *transforms;
    size_t joints;
    float *written; /* of a buffer that is about to be read back; other output is not worked out */
} object;

static void run_cpu(double time)
{
    now.wall += time;
    now.process += time;
}

static double wall_clock(void)
{
    run_cpu(clock_read);
    return now.wall;
}

static double process_clock(void)
{
    run_cpu(clock_read);
    return modelled_gpu.tick > 0 ? floor(now.process / modelled_gpu.tick) * modelled_gpu.tick : now.process;
}

static bool open_device(device *d, const qs_gl_opts *opts, qs_error *err)
{
    (void)opts, (void)err;
    static qs_gl_device description = { .platform = "", .file = "", .vendor = "", .version = "", .failure = "" };
    description.renderer = modelled_gpu.name;
    d->description = &description;
    d->max_side = MAX_SIDE;
    return true;
}

static void close_device(device *d)
{
    (void)d;
}

static handle make(object shape)
{
    return memcpy(must_allocate(1, sizeof shape), &shape, sizeof shape);
}

static handle compile(device *d, const variant *v, qs_error *err)
{
    (void)d, (void)err;
    return make((object){ .variant = *v });
}

static handle make_mesh(device *d, const layout *l, qs_error *err)
{
    (void)d, (void)err;
    return make((object){ .layout = l });
}

static handle make_palettes(device *d, const variant *v, uint32_t joints, uint32_t count, qs_error *err)
{
    (void)d;
    if (is_shared_storage(v->storage) || joints <= MAX_JOINTS)
        return make((object){ .variant = *v, .joints = (size_t)joints * count });
    tool_error(err, QS_ERR_UNSUPPORTED, NULL, "too many joints");
    return NULL;
}

static handle make_buffer(device *d, size_t bytes, qs_error *err)
{
    (void)d, (void)bytes, (void)err;
    return make((object){ 0 });
}

static handle make_target(device *d, uint32_t side, bool depth_only, qs_error *err)
{
    (void)depth_only;
    return make_buffer(d, side, err);
}

static void release(device *d, handle made)
{
    (void)d;
    free(((object *)made)->written);
    free(made);
}

static uint32_t joint_bytes(device *d, handle palettes)
{
    (void)d;
    return ((object *)palettes)->variant.technique.base->joint_bytes;
}

static bool skins(const variant *v)
{
    return strcmp(v->technique.name, PASSTHROUGH) != 0;
}

static void skin_vertex(float out[6], const layout *l, uint32_t vertex, const qs_transform *palette)
{
    const char *bytes = (const char *)l->vertices + (size_t)vertex * l->format.stride;
    const int16_t *packed = (const int16_t *)(const void *)(bytes + l->format.attributes[QS_ATTRIBUTE_NORMAL].offset);
    const qs_vec3 normal = { packed[0], packed[1], packed[2] };
    qs_vec3 position;
    memcpy(&position, bytes, sizeof position);
    const uint16_t *weights = (const void *)(bytes + l->format.attributes[QS_ATTRIBUTE_WEIGHTS].offset);
    const qs_attribute joints = l->format.attributes[QS_ATTRIBUTE_JOINTS];
    const void *indices = bytes + joints.offset;
    memset(out, 0, sizeof(float[6]));
    for (size_t i = 0; i < MAX_WEIGHTS; i++) {
        size_t joint = joints.type == QS_TYPE_UINT8 ? ((const uint8_t *)indices)[i] : ((const uint16_t *)indices)[i];
        qs_transform t = palette ? palette[joint] : (qs_transform)QS_TRANSFORM_IDENTITY;
        const qs_vec3 moved[2] = { qs_transform_point(t, position), qs_quat_rotate(t.rotation, normal) };
        for (size_t k = 0; k < 6; k++)
            out[k] += (float)weights[i] / FULL_WEIGHT * (&moved[k / 3].x)[k % 3];
    }
    float length = sqrtf(out[3] * out[3] + out[4] * out[4] + out[5] * out[5]);
    for (size_t k = 3; k < 6; k++)
        out[k] /= length;
}

static void skin_draw(const frame *f, const pass *p, const draw_call *draw)
{
    const variant *v = &((object *)draw->program)->variant;
    const draw_constants *c = &draw->constants;
    for (size_t instance = 0; instance < draw->instances; instance++) {
        size_t index = is_shared_storage(v->storage) ? (size_t)c->first_character + instance : draw->palette;
        const qs_transform *palette = skins(v) ? ((object *)f->palettes)->transforms + index * v->joints : NULL;
        for (uint32_t i = 0; i < c->vertex_count; i++)
            skin_vertex(((object *)p->output)->written + p->output_floats * (c->output + instance * c->output_step + i),
                        ((object *)f->mesh)->layout, c->first_vertex + i, palette);
    }
}

static double draw_time(const pass *p, const draw_call *draw)
{
    const gpu_model *m = &modelled_gpu;
    const variant *v = &((object *)draw->program)->variant;
    const qs_technique *base = v->technique.base;
    bool matrices = base->joint_bytes >= sizeof(float[3][4]);
    double loads = MAX_WEIGHTS * ((double)base->joint_bytes / VEC4_BYTES) *
                   (strcmp(v->storage, "ubo") == 0 ? m->uniform_load : m->other_load);
    double skinning = skins(v) ? fmax(matrices ? m->matrix_math : m->quaternion_math, loads) * fmax(v->repeats, 1) : 0;
    double vertices = draw->constants.vertex_count;
    double triangles = (draws_triangles(p->role) ? draw->indices.count : vertices) / 3;
    return draw->instances * fmax(vertices * (MODELLED_VERTEX_TIME + skinning), triangles * m->primitive);
}

static void submit(device *d, const frame *f)
{
    (void)d;
    const gpu_model *m = &modelled_gpu;
    double work = 0;
    if (f->transforms) {
        ((object *)f->palettes)->transforms = f->transforms;
        run_cpu(m->cpu_joint * (double)((object *)f->palettes)->joints);
    }
    FOR_ITEMS (const pass, p, f->passes, f->pass_count)
        FOR_ITEMS (const draw_call, draw, p->draws, p->draw_count) {
            run_cpu(m->cpu_draw);
            work += draw_time(p, draw);
            if (p->output && ((object *)p->output)->written)
                skin_draw(f, p, draw);
        }
    double speed = m->ramp > 0 ? fmin(idle_speed + (1 - idle_speed) * now.busy / m->ramp, 1) : 1;
    now.pending = work / speed * (1 + m->scatter * erand48(now.random));
}

static void finish(device *d)
{
    (void)d;
    now.busy += now.pending;
    now.wall += now.pending * (erand48(now.random) < modelled_gpu.preempted ? 2 : 1);
    now.process += modelled_gpu.sleeps ? 0 : now.pending;
    run_cpu(wait_time);
}

static double gpu_time(device *d)
{
    (void)d;
    return now.pending;
}

static bool succeeded(device *d, qs_error *err)
{
    (void)d, (void)err;
    return true;
}

static bool write_buffer(device *d, handle buffer, const void *data, size_t bytes, qs_error *err)
{
    (void)d, (void)err;
    ((object *)buffer)->written = memcpy(must_allocate(bytes, 1), data, bytes);
    return true;
}

static bool read_back(device *d, handle from, void *data, size_t bytes, qs_error *err)
{
    (void)d, (void)err;
    object *buffer = from;
    if (buffer->written)
        memcpy(data, buffer->written, bytes);
    free(buffer->written);
    buffer->written = NULL;
    return true;
}

const device_api modelled_api = {
    .clocks = &(const clocks){ wall_clock, process_clock },
    .has_feedback = true,
    .open = open_device,
    .close = close_device,
    .compile = compile,
    .make_mesh = make_mesh,
    .make_palettes = make_palettes,
    .make_buffer = make_buffer,
    .make_target = make_target,
    .release = release,
    .joint_bytes = joint_bytes,
    .submit = submit,
    .finish = finish,
    .gpu_time = gpu_time,
    .succeeded = succeeded,
    .write = write_buffer,
    .read = read_back,
};
