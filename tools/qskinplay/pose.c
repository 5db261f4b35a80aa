/* qskinplay pose: the joints and skinned vertices of one moment, as JSON. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/allocate.h"
#include "common/load_limits.h"
#include "qskin/gl.h"
#include "qskin/skin.h"
#include "qskinplay/actor.h"
#include "qskinplay/json.h"
#include "qskinplay/verbs.h"

enum { SKINNER_SIMD, SKINNER_SCALAR, SKINNER_GPU };

typedef struct settings {
    double time;
    int skinner;
    const char *device;
    bool json;
    actor_options actor;
    qs_load_opts load;
} settings;

typedef struct vertices {
    float *positions, *normals;
} vertices;

static bool skin_on_device(const char *device, const qs_instance *instance, vertices out, qs_error *err)
{
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.device = device;
    qs_gl *gl = qs_gl_create(&opts, err);
    bool ok = gl && qs_gl_skin(gl, instance, out.positions, out.normals, err);
    qs_gl_free(gl);
    return ok;
}

static bool skin(const settings *given, const qs_instance *instance, vertices out, qs_error *err)
{
    if (given->skinner == SKINNER_GPU)
        return skin_on_device(given->device, instance, out, err);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = out.positions;
    job.normals = out.normals;
    job.kernel = given->skinner == SKINNER_SCALAR ? "scalar" : NULL;
    return qs_skin(instance, &job, err);
}

static bool all_finite(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return false;
    }
    return true;
}

/* JSON has no way to write anything else. */
static bool check_finite(const actor *self, vertices skinned, qs_error *err)
{
    size_t count = (size_t)qs_instance_vertex_count(self->instance) * 3;
    bool finite = all_finite(skinned.positions, count) && all_finite(skinned.normals, count);
    for (uint32_t i = 0; i < qs_model_describe(self->model)->joint_count; i++) {
        const float *joint = (const float *)&qs_instance_joints(self->instance)[i];
        if (qs_instance_joint_active(self->instance, i) && !all_finite(joint, sizeof(qs_transform) / sizeof(float)))
            finite = false;
    }
    return finite || tool_fail(err, QS_ERR_INPUT, self->path, "this pose overflows 32-bit floats; check its scales");
}

static void print_joints(const actor *self)
{
    fputs(",\n \"joints\": [", stdout);
    size_t printed = 0;
    for (uint32_t i = 0; i < qs_model_describe(self->model)->joint_count; i++) {
        if (!qs_instance_joint_active(self->instance, i))
            continue;
        const qs_transform *joint = &qs_instance_joints(self->instance)[i];
        fputs(line_before(printed++), stdout);
        print_text("{\"name\": ", qs_model_joint(self->model, i)->name);
        print_floats(", \"rotation\": ", (const float *)&joint->rotation, 4);
        print_floats(", \"translation\": ", (const float *)&joint->translation, 3);
        printf(", \"scale\": %.9g}", joint->scale);
    }
    putchar(']');
}

static void print_slot(const qs_draw *draw)
{
    static const char *const blends[] = { "normal", "additive", "multiply", "screen" };
    print_text(", \"slot\": ", draw->slot);
    print_text(", \"attachment\": ", draw->mesh->name);
    print_text(", \"region\": ", draw->region);
    print_text(", \"blend\": ", blends[draw->blend]);
    print_floats(", \"color\": ", draw->color, 4);
    if (draw->has_dark)
        print_floats(", \"dark\": ", draw->dark, 3);
    if (draw->frame >= 0)
        printf(", \"frame\": %d", draw->frame);
}

static void print_mesh(const qs_draw *draw, vertices skinned)
{
    const qs_mesh *mesh = draw->mesh;
    size_t first = (size_t)draw->first_vertex * 3;
    print_text("{\"name\": ", mesh->name);
    if (draw->slot)
        print_slot(draw);
    else
        print_text(", \"material\": ", mesh->material);
    print_float_rows(",\n   \"positions\": ", skinned.positions + first, mesh->vertex_count, 3);
    print_float_rows(",\n   \"normals\": ", skinned.normals + first, mesh->vertex_count, 3);
    print_float_rows(",\n   \"uvs\": ", mesh->uvs, mesh->vertex_count, 2);
    fputs(",\n   \"triangles\": [", stdout);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles + i * 3;
        printf("%s[%u,%u,%u]", i ? "," : "", corners[0], corners[1], corners[2]);
    }
    fputs("]}", stdout);
}

static void print_pose(const actor *self, double time, vertices skinned)
{
    print_text("{\"clip\": ", self->clip == QS_REST ? NULL : qs_model_clip(self->model, (uint32_t)self->clip)->name);
    printf(", \"time\": %.15g", time);
    print_joints(self);
    fputs(",\n \"meshes\": [", stdout);
    for (uint32_t i = 0; i < qs_instance_draw_count(self->instance); i++) {
        fputs(line_before(i), stdout);
        print_mesh(qs_instance_draw(self->instance, i), skinned);
    }
    puts("]}");
}

static bool skin_and_print(const settings *given, const actor *self, qs_error *err)
{
    size_t count = qs_instance_vertex_count(self->instance);
    float *block = allocate_zeroed(count, 6 * sizeof *block, err);
    if (!block)
        return false;
    vertices skinned = { block, block + count * 3 };
    bool ok = skin(given, self->instance, skinned, err) && check_finite(self, skinned, err);
    if (ok)
        print_pose(self, given->time, skinned);
    free(block);
    return ok;
}

static int run(void *fields, const cli_args *args)
{
    const settings *given = fields;
    actor self;
    qs_error err;
    bool ok = actor_open(&self, args, &given->actor, &given->load, &err) && actor_pose(&self, given->time, &err) &&
              skin_and_print(given, &self, &err);
    actor_close(&self);
    return ok ? EXIT_DONE : report_error(&err);
}

static const char *const skinners[] = { "simd", "scalar", "gpu", NULL };

static const cli_option rows[] = {
    { "time", CLI_NUMBER, offsetof(settings, time), "SECONDS", "the moment of the clip", .fallback = "0" },
    { "skinner", CLI_CHOICE, offsetof(settings, skinner), NULL, "what computes the vertices", "simd",
      .choices = skinners },
    { "device", CLI_TEXT, offsetof(settings, device), "INDEX|NAME",
      .help = "for gpu, as qskinbench devices lists them" },
    { "json", CLI_FLAG, offsetof(settings, json), .help = "changes nothing, as a pose is always JSON" },
    { 0 },
};
static const cli_group group = { .title = "Options", .options = rows };

static const cli_use uses[] = {
    { &group, 0 },
    { &actor_group, offsetof(settings, actor) },
    { &load_limits_group, offsetof(settings, load) },
    { 0 },
};

static const cli_example examples[] = {
    { "qskinplay pose hero.md5mesh walk.md5anim --time 0.5", "joints and vertices half a second into the walk" },
    { "qskinplay pose hero.json --rest --skin knight", "the setup pose of a Spine skeleton" },
    { 0 },
};

const cli_verb pose_verb = {
    .name = "pose",
    .operands = "MODEL [CLIP_FILE...]",
    .summary = "print the joints and skinned vertices of one moment, as JSON",
    .details = "Everything is in model space, in the file's own axes and vertex order. For Spine, the joints are the "
               "active bones and the meshes are the attachments shown, in draw order; no atlas is read.",
    .min_operands = 1,
    .max_operands = CLI_MANY,
    .uses = uses,
    .examples = examples,
    .settings_size = sizeof(settings),
    .run = run,
};
