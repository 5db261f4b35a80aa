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
    uint32_t flags = t->technique.base->flags;
    if (strcmp(t->technique.name, PASSTHROUGH) == 0)
        return skin_exact(&(qs_weight){ v->position, 1 }, &(uint32_t){ 0 }, 1, v->normal,
                          &(qs_transform)QS_TRANSFORM_IDENTITY);
    if (flags & QS_GL_TECHNIQUE_EXACT)
        return exact_of(t->scene->geometry, v, palette);
    return flags & QS_GL_TECHNIQUE_DUALQUAT ? skin_dual_quaternions(v, palette) : skin_bind_form(v, palette);
}

static void round_palette(qs_transform *rounded, const qs_transform *palette, size_t count, const qs_gl_technique *base)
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

static deviation compare_output(const gpu_row *t, const float *output)
{
    const geometry *s = t->scene->geometry;
    const layout *l = &t->mesh->layout;
    deviation worst = { .diagonal = s->diagonal, .planar = s->rest_inverses != NULL };
    qs_transform *rounded = must_allocate(s->joint_count, sizeof *rounded);
    for (size_t instance = 0; instance < t->size.instances; instance++) {
        const qs_transform *palette = t->scene->poses + instance * s->joint_count;
        round_palette(rounded, palette, s->joint_count, t->technique.base);
        FOR_ITEMS (const batch, b, l->batches, l->batch_count) {
            size_t start = (size_t)b->vertices.first * t->size.instances + instance * b->vertices.count;
            for (size_t i = 0; i < b->vertices.count; i++) {
                const geometry_vertex *v = &s->vertices[l->vertex_sources[b->vertices.first + i]];
                skinned own = expected_of(t, v, rounded), exact = exact_of(s, v, palette);
                const float *got = output + output_vertex_bytes(s) / sizeof(float) * (start + i);
                deviation_add(&worst, got, &own, &exact);
                if (s->tangents)
                    compare_tangent(&worst, t, *v, rounded, got + 6);
            }
        }
    }
    free(rounded);
    return worst;
}

bool gpu_row_check(timed_row *base, qs_error *err)
{
    gpu_row *t = (gpu_row *)base;
    size_t bytes = (size_t)t->mesh->layout.vertex_count * t->size.instances * output_vertex_bytes(t->scene->geometry);
    scene_need_output(t->scene, bytes);
    /* All ones is a NaN, so that an earlier row's output cannot pass for this one's. */
    void *poison = memset(must_allocate(bytes, 1), 0xff, bytes);
    glBindBuffer(GL_COPY_READ_BUFFER, t->scene->output);
    glBufferSubData(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)bytes, poison);
    free(poison);

    gpu_row_capture(t);
    const float *output = glMapBufferRange(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)bytes, GL_MAP_READ_BIT);
    if (!output)
        return qs_gl_check("checking the output", err) &&
               tool_fail(err, QS_ERR_DEVICE, NULL, "the output cannot be read back");
    deviation worst = compare_output(t, output);
    glUnmapBuffer(GL_COPY_READ_BUFFER);
    return qs_gl_check("checking the output", err) && deviation_record(&worst, t->base.row, err);
}

static bool draws_correctly(device *d, capacity *entry, uint32_t joints)
{
    row *r = must_allocate(1, sizeof *r);
    SET_TEXT(r->key.stage, "feedback");
    SET_TEXT(r->key.technique, "%s", entry->technique);
    SET_TEXT(r->key.storage, "%s", entry->storage);
    geometry probe = geometry_probe(joints);
    scene s = { .device = d, .geometry = &probe };
    qs_error err;
    gpu_row *t = gpu_row_open(&s, r, (workload){ 1, 1 }, &err);
    bool correct = t && gpu_row_check(&t->base, &err);
    if (correct) {
        entry->max_joints = joints;
        entry->bytes_per_joint = qs_gl_palettes_joint_bytes(t->palettes);
    }
    if (t)
        t->base.close(&t->base);
    scene_release(&s);
    device_forget_programs(d, NULL);
    geometry_release(&probe);
    free(r);
    qs_gl_check("probing", NULL); /* an error here belongs to no later row */
    return correct;
}

/* Asks only whether the device claims to have the room, which compiles nothing. */
static bool is_offered(device *d, capacity *entry, uint32_t joints)
{
    variant v = { .storage = entry->storage, .joints = joints };
    technique_find(d->shaders, entry->technique, &v.technique);
    qs_gl_program program = variant_program(&v);
    qs_gl_palettes *palettes = qs_gl_palettes_create(d->gl, &program, 1, NULL);
    qs_gl_palettes_free(palettes);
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
