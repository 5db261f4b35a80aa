/* qskinplay pose: the joints and skinned vertices of one moment, as JSON. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/allocate.h"
#include "common/json.h"
#include "common/load_limits.h"
#include "common/model_args.h"
#include "qskin/gl.h"
#include "qskin/skin.h"
#include "qskinplay/playback.h"
#include "qskinplay/verbs.h"

enum { SKINNER_SIMD, SKINNER_SCALAR, SKINNER_GPU };

typedef struct settings {
    double time;
    int skinner;
    const char *device;
    bool json;
    playback_options playback;
    qs_load_opts load;
} settings;

typedef struct vertices {
    float *positions, *normals;
} vertices;

static bool skin_on_device(const char *device, const qs_instance *instance, vertices out, qs_error *err)
{
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.device = device;
    opts.api = QS_GL_ANY;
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
static bool check_finite(const playback *self, vertices skinned, qs_error *err)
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

static void add_joints(cJSON *list, const playback *self)
{
    for (uint32_t i = 0; i < qs_model_describe(self->model)->joint_count; i++) {
        if (!qs_instance_joint_active(self->instance, i))
            continue;
        const qs_transform *joint = &qs_instance_joints(self->instance)[i];
        cJSON *item = json_object(list, NULL);
        json_text(item, "name", qs_model_joint(self->model, i)->name);
        if (qs_model_joint(self->model, i)->node >= 0)
            json_number(item, "node", qs_model_joint(self->model, i)->node);
        json_floats(item, "rotation", (const float *)&joint->rotation, 4);
        json_floats(item, "translation", (const float *)&joint->translation, 3);
        json_float(item, "scale", joint->scale);
        json_one_line(item);
    }
}

static void add_slot(cJSON *item, const qs_draw *draw)
{
    static const char *const blends[] = { "normal", "additive", "multiply", "screen" };
    json_text(item, "slot", draw->slot);
    json_text(item, "attachment", draw->mesh->name);
    json_text(item, "region", draw->region);
    json_text(item, "blend", blends[draw->blend]);
    json_floats(item, "color", draw->color, 4);
    if (draw->has_dark)
        json_floats(item, "dark", draw->dark, 3);
    if (draw->frame >= 0)
        json_number(item, "frame", draw->frame);
}

static void add_mesh(cJSON *list, const qs_draw *draw, vertices skinned)
{
    const qs_mesh *mesh = draw->mesh;
    size_t first = (size_t)draw->first_vertex * 3;
    cJSON *item = json_object(list, NULL);
    json_text(item, "name", mesh->name);
    if (draw->slot)
        add_slot(item, draw);
    else
        json_text(item, "material", mesh->material);
    json_float_rows(item, "positions", skinned.positions + first, mesh->vertex_count, 3);
    json_float_rows(item, "normals", skinned.normals + first, mesh->vertex_count, 3);
    json_float_rows(item, "uvs", mesh->uvs, mesh->vertex_count, 2);
    json_index_rows(item, "triangles", mesh->triangles, mesh->triangle_count, 3);
}

static cJSON *describe_pose(const playback *self, double time, vertices skinned)
{
    cJSON *root = cJSON_CreateObject();
    json_text(root, "clip", self->clip == QS_REST ? NULL : qs_model_clip(self->model, (uint32_t)self->clip)->name);
    json_number(root, "time", time);
    add_joints(json_list(root, "joints"), self);
    uint32_t morph_count = qs_model_describe(self->model)->morph_count;
    if (morph_count)
        json_floats(root, "morphs", qs_instance_morphs(self->instance), morph_count);
    cJSON *meshes = json_list(root, "meshes");
    for (uint32_t i = 0; i < qs_instance_draw_count(self->instance); i++)
        add_mesh(meshes, qs_instance_draw(self->instance, i), skinned);
    return root;
}

static bool skin_and_print(const settings *given, const playback *self, qs_error *err)
{
    size_t count = qs_instance_vertex_count(self->instance);
    float *block = allocate_zeroed(count, 6 * sizeof *block, err);
    if (!block)
        return false;
    vertices skinned = { block, block + count * 3 };
    bool ok = skin(given, self->instance, skinned, err) && check_finite(self, skinned, err) &&
              json_write(stdout, describe_pose(self, given->time, skinned), err);
    free(block);
    return ok;
}

static int run(void *fields, const cli_args *args)
{
    const settings *given = fields;
    /* Poses are for comparing with other programs, so they follow Spine's runtimes even in their rounding. */
    qs_load_opts load = given->load;
    load.flags |= QS_LOAD_ROUNDED_DELAYS;
    playback self;
    qs_error err;
    bool ok = playback_open(&self, args, &given->playback, &load, &err) && playback_pose(&self, given->time, &err) &&
              skin_and_print(given, &self, &err);
    playback_close(&self);
    return ok ? EXIT_DONE : report_error(&err);
}

static const char *const skinners[] = { "simd", "scalar", "gpu", NULL };

static const cli_option rows[] = {
    { "time", CLI_NUMBER, offsetof(settings, time), "SECONDS", "the moment of the clip or script", .fallback = "0" },
    { "skinner", CLI_CHOICE, offsetof(settings, skinner), NULL, "what computes the vertices", "simd",
      .choices = skinners },
    { "device", CLI_TEXT, offsetof(settings, device), "INDEX|NAME",
      .help = "for gpu, as qskinbench devices lists them" },
    { "json", CLI_FLAG, offsetof(settings, json), .help = "changes nothing, as a pose is always JSON" },
    { 0 },
};

const cli_verb pose_verb = {
    .name = "pose",
    MODEL_OPERANDS,
    .summary = "print the joints and skinned vertices of one moment, as JSON",
    .details = "Everything is in model space, in the file's own axes and vertex order. For Spine, the joints are the "
               "active bones and the meshes are the attachments shown, in draw order; no atlas is read.",
    .uses = { CLI_OWN("Options", rows), { &playback_group, offsetof(settings, playback) }, MODEL_LOAD_USES(settings) },
    .examples = { { "qskinplay pose hero.md5mesh walk.md5anim --time 0.5",
                    "joints and vertices half a second into the walk" },
                  { "qskinplay pose hero.json --rest --skin knight", "the setup pose of a Spine skeleton" } },
    .settings_size = sizeof(settings),
    .run = run,
};
