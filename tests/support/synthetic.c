#include "support/synthetic.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/random.h"

/* Not open_memstream, which Windows lacks. */
typedef struct growing_text {
    char *text;
    size_t length, capacity;
} growing_text;

__attribute__((format(printf, 2, 3))) static void append(growing_text *out, const char *format, ...)
{
    enum { LONGEST_PIECE = 512 };
    if (out->capacity - out->length < LONGEST_PIECE) {
        out->capacity = 2 * out->capacity + LONGEST_PIECE;
        out->text = realloc(out->text, out->capacity);
    }
    va_list arguments;
    va_start(arguments, format);
    int length = out->text ? vsnprintf(out->text + out->length, LONGEST_PIECE, format, arguments) : -1;
    va_end(arguments);
    if (length < 0 || length >= LONGEST_PIECE)
        abort();
    out->length += (size_t)length;
}

/* Limbs of four joints that branch from earlier ones, so that depth grows slowly, as in real skeletons. */
static int parent_of(uint32_t joint)
{
    return joint == 0 ? -1 : (int)(joint % 4 == 1 ? joint / 4 : joint - 1);
}

/* Far enough from a half turn that six decimals define w well. */
static qs_transform bind_of(uint32_t joint)
{
    uint64_t seed = joint * 0x9E3779B97F4A7C15u + 1;
    qs_quat rotation = qs_quat_exp(random_vector(&seed, 0.6));
    return (qs_transform){ rotation, random_vector(&seed, 10), 1 };
}

static void print_transform(growing_text *out, qs_transform t, bool brackets)
{
    double sign = t.rotation.w > 0 ? -1 : 1;
    append(out, brackets ? "( %f %f %f ) ( %f %f %f )\n" : "\t%f %f %f %f %f %f\n", t.translation.x, t.translation.y,
           t.translation.z, sign * t.rotation.x, sign * t.rotation.y, sign * t.rotation.z);
}

static uint64_t patch_seed(const synthetic *shape, uint32_t vertex)
{
    uint64_t mixed = (vertex / shape->patch + 1) * 0x9E3779B97F4A7C15u;
    return mixed ^ mixed >> 31;
}

static uint32_t draw_weight_count(const synthetic *shape, uint64_t *seed)
{
    return (uint32_t)random_between(seed, shape->fewest_weights, shape->most_weights + 1);
}

static void print_weights(growing_text *out, const synthetic *shape)
{
    uint64_t seed = 7;
    for (uint32_t vertex = 0, next = 0; vertex < shape->vertices; vertex++) {
        uint64_t patch = patch_seed(shape, vertex);
        uint32_t count = draw_weight_count(shape, &patch);
        qs_vec3 position = random_vector(&seed, 10);
        int millionths_left = 1000000;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t joint = (uint32_t)random_between(&patch, 0, shape->joints);
            int bias = i + 1 == count ? millionths_left : (int)(millionths_left * random_between(&seed, 0.2, 0.6));
            millionths_left -= bias;
            if (shape->disagree_every && vertex % shape->disagree_every == 0)
                position = random_vector(&seed, 10);
            qs_vec3 offset = qs_transform_point(qs_transform_invert(bind_of(joint)), position);
            append(out, "\tweight %u %u %f ( %f %f %f )\n", next++, joint, bias * 1e-6, offset.x, offset.y, offset.z);
        }
    }
}

char *synthetic_mesh(const synthetic *shape)
{
    growing_text *out = &(growing_text){ 0 };
    append(out, "MD5Version 10\ncommandline \"\"\n\nnumJoints %u\nnumMeshes 1\n\njoints {\n", shape->joints);
    for (uint32_t joint = 0; joint < shape->joints; joint++) {
        append(out, "\t\"joint%u\" %d ", joint, parent_of(joint));
        print_transform(out, bind_of(joint), true);
    }
    append(out, "}\n\nmesh {\n\tshader \"synthetic\"\n\tnumverts %u\n", shape->vertices);
    uint32_t weights = 0, triangles = shape->vertices > 2 ? 2 * (shape->vertices - 2) : 0;
    for (uint32_t vertex = 0; vertex < shape->vertices; vertex++) {
        uint64_t patch = patch_seed(shape, vertex);
        uint32_t count = draw_weight_count(shape, &patch);
        append(out, "\tvert %u ( %f %f ) %u %u\n", vertex, vertex % 97 / 97.0, vertex % 89 / 89.0, weights, count);
        weights += count;
    }
    append(out, "\tnumtris %u\n", triangles);
    for (uint32_t i = 0; i < triangles; i++)
        append(out, "\ttri %u %u %u %u\n", i, i / 2, i / 2 + 1, (i / 2 + 2 + i % 2 * 5) % shape->vertices);
    append(out, "\tnumweights %u\n", weights);
    print_weights(out, shape);
    append(out, "}\n");
    return out->text;
}

char *synthetic_clip(const synthetic *shape)
{
    growing_text *out = &(growing_text){ 0 };
    append(out, "MD5Version 10\nnumFrames %u\nnumJoints %u\nframeRate 24\nnumAnimatedComponents %u\nhierarchy {\n",
           shape->frames, shape->joints, 6 * shape->joints);
    for (uint32_t joint = 0; joint < shape->joints; joint++)
        append(out, "\t\"joint%u\" %d 63 %u\n", joint, parent_of(joint), 6 * joint);
    append(out, "}\nbaseframe {\n");
    for (uint32_t joint = 0; joint < shape->joints; joint++)
        print_transform(out, bind_of(joint), true);
    append(out, "}\n");
    uint64_t seed = 11;
    for (uint32_t frame = 0; frame < shape->frames; frame++) {
        append(out, "frame %u {\n", frame);
        for (uint32_t joint = 0; joint < shape->joints; joint++) {
            qs_quat turn = qs_quat_exp(random_vector(&seed, shape->turn / 7));
            print_transform(
                out, qs_transform_compose(bind_of(joint), (qs_transform){ turn, random_vector(&seed, 1), 1 }), false);
        }
        append(out, "}\n");
    }
    return out->text;
}

qs_model *synthetic_model(const synthetic *shape, const qs_load_opts *opts, qs_error *err)
{
    char *mesh = synthetic_mesh(shape), *clip = synthetic_clip(shape);
    qs_source sources[] = { { "synthetic.md5mesh", mesh, strlen(mesh), NULL },
                            { "synthetic.md5anim", clip, strlen(clip), NULL } };
    qs_model *model = qs_model_load(sources, shape->frames ? 2 : 1, opts, err);
    free(mesh);
    free(clip);
    return model;
}
