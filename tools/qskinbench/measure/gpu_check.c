/* Checks what a GPU row computes, and finds the largest palette with which that is still right. */
#include <stdlib.h>
#include <string.h>

#include "qskinbench/measure/gpu_row.h"
#include "qskinbench/measure/reference.h"

static skinned exact_of(const geometry *s, const geometry_vertex *v, const qs_transform *palette)
{
    return skin_exact(s->weights + v->first_weight, s->weight_joints + v->first_weight, v->weight_count, v->normal,
                      palette);
}

static skinned expected_of(const gpu_row *t, const geometry_vertex *v, const qs_transform *palette)
{
    uint32_t flags = t->variant.technique.base->flags;
    if (strcmp(t->variant.technique.name, PASSTHROUGH) == 0)
        return skin_exact(&(qs_weight){ v->position, 1 }, &(uint32_t){ 0 }, 1, v->normal,
                          &(qs_transform)QS_TRANSFORM_IDENTITY);
    if (flags & QS_TECHNIQUE_EXACT)
        return exact_of(t->scene->geometry, v, palette);
    return flags & QS_TECHNIQUE_DUALQUAT ? skin_dual_quaternions(v, palette) : skin_bind_form(v, palette);
}

static void round_palette(qs_transform *rounded, const qs_transform *palette, size_t count, const qs_technique *base)
{
    char *encoded = must_allocate(count, base->joint_bytes);
    base->encode(encoded, palette, count);
    for (size_t i = 0; i < count; i++)
        rounded[i] = base->decode ? base->decode(encoded + i * base->joint_bytes) : palette[i];
    free(encoded);
}

/* A tangent turns as a normal does. */
static void compare_tangent(deviation *worst, const gpu_row *t, geometry_vertex v, const qs_transform *palette,
                            const float got[4])
{
    v.normal = v.tangent;
    skinned want = expected_of(t, &v, palette);
    deviation_add_tangent(worst, got, &want, v.tangent_sign);
}

/* A pose as it was given to the encoder, and as the shader should see it. */
typedef struct checked_pose {
    const qs_transform *given;
    qs_transform *rounded;
} checked_pose;

static void compare_vertex(deviation *worst, const gpu_row *t, role r, const geometry_vertex *v,
                           const checked_pose poses[2], const float *got)
{
    const geometry *g = t->scene->geometry;
    skinned own = expected_of(t, v, poses[0].rounded), exact = exact_of(g, v, poses[0].given);
    if (r == ROLE_SHADOW) {
        deviation_add_position(worst, got, &own, &exact);
        return;
    }
    deviation_add(worst, got, &own, &exact);
    if (g->tangents)
        compare_tangent(worst, t, *v, poses[0].rounded, got + 6);
    if (r == ROLE_MOTION) {
        own = expected_of(t, v, poses[1].rounded);
        exact = exact_of(g, v, poses[1].given);
        deviation_add_position(worst, got + output_floats(ROLE_SHADED, g->tangents), &own, &exact);
    }
}

static void compare_pass(deviation *worst, const gpu_row *t, const pass *p, const float *output)
{
    const geometry *g = t->scene->geometry;
    const layout *l = &t->mesh->layout;
    qs_transform *rounded = must_allocate(g->joint_count, sizeof(qs_transform[2]));
    FOR_ITEMS (const draw_call, draw, p->draws, p->draw_count)
        for (size_t instance = 0; instance < draw->instances; instance++) {
            const draw_constants *c = &draw->constants;
            checked_pose poses[2];
            for (size_t i = 0; i < 2; i++) {
                poses[i] = (checked_pose){ pose_of(t->scene, (size_t)c->first_character + instance / t->size.copies, i),
                                           rounded + i * g->joint_count };
                round_palette(poses[i].rounded, poses[i].given, g->joint_count, t->variant.technique.base);
            }
            for (size_t i = 0; i < c->vertex_count; i++)
                compare_vertex(worst, t, p->role,
                               &g->vertices[l->vertex_sources[(c->first_vertex + i) % l->vertex_count]], poses,
                               output + p->output_floats * (c->output + instance * c->output_step + i));
        }
    free(rounded);
}

static bool check_pass(deviation *worst, const gpu_row *t, const frame *captured, qs_error *err)
{
    device *d = t->scene->device;
    const pass *p = captured->passes;
    size_t bytes = sizeof(float) * p->output_floats * t->mesh->layout.vertex_count * t->size.instances * t->size.copies;
    /* All ones is a NaN, so that an earlier row's output cannot pass for this one's. */
    float *output = memset(must_allocate(bytes, 1), 0xff, bytes);
    bool read = d->api->write(d, p->output, output, bytes, err) && device_run(d, captured, err) &&
                d->api->read(d, p->output, output, bytes, err);
    if (read)
        compare_pass(worst, t, p, output);
    free(output);
    return read;
}

bool gpu_row_check(timed_row *base, qs_error *err)
{
    const gpu_row *t = (gpu_row *)base;
    const geometry *g = t->scene->geometry;
    deviation worst = { .diagonal = g->diagonal, .planar = g->rest_inverses != NULL };
    bool ran = true;
    for (uint32_t i = 0; ran && i < t->stage->pass_count; i++) {
        if (i > 0 && t->stage->passes[i] == t->stage->passes[i - 1])
            continue; /* the second shadow map has the programs of the first */
        frame captured;
        ran = frame_build_captured(&captured, t, i, err) && check_pass(&worst, t, &captured, err);
        frame_release(&captured);
    }
    return ran && deviation_record(&worst, base->row, err);
}

static bool draws_correctly(device *d, capacity *entry, uint32_t joints)
{
    row *r = must_allocate(1, sizeof *r);
    SET_TEXT(r->key.stage, "%s", d->api->has_feedback ? "feedback" : "vertex");
    SET_TEXT(r->key.technique, "%s", entry->technique);
    SET_TEXT(r->key.storage, "%s", entry->storage);
    geometry probe = geometry_probe(joints);
    scene s = { .device = d, .geometry = &probe };
    qs_error err;
    gpu_row *t = gpu_row_open(&s, r, (workload){ 1, 1, 1 }, &err);
    bool correct = t && gpu_row_check(&t->base, &err);
    if (correct) {
        entry->max_joints = joints;
        entry->bytes_per_joint = d->api->joint_bytes(d, t->palettes);
    }
    if (t)
        t->base.close(&t->base);
    scene_release(&s);
    device_forget_programs(d);
    geometry_release(&probe);
    free(r);
    d->api->succeeded(d, NULL); /* an error here belongs to no later row */
    return correct;
}

/* Asks only whether the device claims to have the room, which compiles nothing. */
static bool is_offered(device *d, capacity *entry, uint32_t joints)
{
    variant v = { .storage = entry->storage };
    technique_find(d->shaders, entry->technique, &v.technique);
    handle palettes = d->api->make_palettes(d, &v, joints, 1, NULL);
    if (palettes)
        d->api->release(d, palettes);
    return palettes != NULL;
}

/* The most joints up to `limit` that pass, or 0. The answer is usually near the limit, so it starts there. */
static uint32_t search_down(device *d, capacity *entry, uint32_t limit, bool (*passes)(device *, capacity *, uint32_t))
{
    uint32_t good = 0, bad = limit + 1;
    for (uint32_t step = 1; good + 1 < bad; step *= 2) {
        uint32_t joints = good == 0 && step < bad ? bad - step : (good + bad) / 2;
        if (passes(d, entry, joints))
            good = joints;
        else
            bad = joints;
        step = step < limit ? step : limit;
    }
    return good;
}

void probe_capacity(device *d, capacity *entry)
{
    search_down(d, entry, search_down(d, entry, MAX_PALETTE_JOINTS, is_offered), draws_correctly);
    entry->at_index_limit = entry->max_joints == MAX_PALETTE_JOINTS;
}
