/* Writes a model as MD5 version 10 text, laid out as id's exporter does, since some readers go line by line.
 * qskinpack knows its own files by their commandline. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "export/qsk/reference.h"
#include "import/text/c_locale.h"
#include "qskin/pack.h"

typedef struct writer {
    qs_sink sink;
    qs_error *err;
    bool failed;
    qs_arena arena;
    qsk_reference reference;
    size_t used;
    char buffer[8192];
} writer;

static void flush(writer *w)
{
    if (!w->failed && w->used && !w->sink.write(w->sink.user, w->buffer, w->used))
        w->failed = !qs_fail(w->err, QS_ERR_WRITE, "the MD5 text could not be written");
    w->used = 0;
}

static void put_text(writer *w, const char *text)
{
    for (; *text; text++) {
        if (w->used == sizeof w->buffer)
            flush(w);
        w->buffer[w->used++] = *text;
    }
}

QS_PRINTF(2, 3) static void print(writer *w, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_text(w, text);
}

static void put_name(writer *w, const char *before, const char *name)
{
    if (!w->failed && strpbrk(name, "\"\r\n"))
        w->failed = !qs_fail(w->err, QS_ERR_UNSUPPORTED,
                             "MD5 cannot hold the name \"%.100s\", which has a quotation mark or a line break", name);
    print(w, "%s\"", before);
    put_text(w, name);
    put_text(w, "\"");
}

enum { NUMBER_BYTES = 80, USUAL_DECIMALS = 6, MOST_DECIMALS = 57 /* which is enough for any float */ };

/* Writes the usual six decimals where they read back as the same float, and never an exponent. */
static double spell(float value, char text[static NUMBER_BYTES])
{
    for (int decimals = USUAL_DECIMALS;; decimals += 3) {
        snprintf(text, NUMBER_BYTES, "%.*f", decimals, value);
        double read_back = strtod(text, NULL);
        if ((float)read_back == value || decimals >= MOST_DECIMALS)
            return read_back;
    }
}

static void put_numbers(writer *w, const float *values, int count)
{
    for (int i = 0; i < count; i++) {
        char text[NUMBER_BYTES];
        spell(values[i], text);
        print(w, " %s", text);
    }
}

static void put_tuple(writer *w, const float *values, int count)
{
    put_text(w, " (");
    put_numbers(w, values, count);
    put_text(w, " )");
}

static void put_point(writer *w, const double p[3])
{
    put_tuple(w, (float[]){ (float)p[0], (float)p[1], (float)p[2] }, 3);
}

/* Readers rebuild w, negative, from x, y and z. Near a half turn that takes twice as many digits. */
static void put_rotation(writer *w, qs_quat q)
{
    float sign = q.w > 0 ? -1 : 1, v[3] = { sign * q.x, sign * q.y, sign * q.z };
    double rest = 1, squares = (double)q.w * q.w;
    for (int i = 0; i < 3; i++) {
        char text[NUMBER_BYTES];
        double spelled = spell(v[i], text);
        rest -= spelled * spelled;
        squares += (double)v[i] * v[i];
    }
    if (fabs(sqrt(fmax(rest, 0)) - fabsf(q.w)) < 1e-7)
        put_numbers(w, v, 3);
    else
        print(w, " %.15f %.15f %.15f", v[0] / sqrt(squares), v[1] / sqrt(squares), v[2] / sqrt(squares));
}

static void put_transform(writer *w, const qs_transform *t, bool in_brackets)
{
    if (!w->failed && t->scale != 1)
        w->failed = !qs_fail(w->err, QS_ERR_UNSUPPORTED, "MD5 cannot hold a joint with a scale (%g)", t->scale);
    put_text(w, in_brackets ? " (" : "");
    put_numbers(w, (float[]){ t->translation.x, t->translation.y, t->translation.z }, 3);
    put_text(w, in_brackets ? " ) (" : "");
    put_rotation(w, t->rotation);
    put_text(w, in_brackets ? " )\n" : "\n");
}

static void put_mesh(writer *w, const qs_mesh_data *data)
{
    const qs_mesh *mesh = &data->info;
    put_name(w, "\nmesh {\n\tshader ", mesh->material);
    print(w, "\n\n\tnumverts %u\n", mesh->vertex_count);
    for (uint32_t v = 0; v < mesh->vertex_count && !w->failed; v++) {
        print(w, "\tvert %u", v);
        put_tuple(w, mesh->uvs + 2 * (size_t)v, 2);
        print(w, " %u %u\n", mesh->weight_starts[v], mesh->weight_starts[v + 1] - mesh->weight_starts[v]);
    }
    print(w, "\n\tnumtris %u\n", mesh->triangle_count);
    for (size_t t = 0; t < mesh->triangle_count && !w->failed; t++)
        print(w, "\ttri %zu %u %u %u\n", t, mesh->triangles[3 * t], mesh->triangles[3 * t + 1],
              mesh->triangles[3 * t + 2]);
    print(w, "\n\tnumweights %u\n", mesh->weight_count);
    for (uint32_t i = 0; i < mesh->weight_count && !w->failed; i++) {
        double offset[3];
        qs_qsk_offset(w->reference.model, data, i, offset);
        print(w, "\tweight %u %u", i, mesh->weight_joints[i]);
        put_numbers(w, &mesh->weights[i].weight, 1);
        put_point(w, offset);
        put_text(w, "\n");
    }
    put_text(w, "}\n");
}

static void put_model(writer *w, const qs_model *model)
{
    print(w, "numJoints %u\nnumMeshes %u\n\njoints {\n", model->info.joint_count, model->info.mesh_count);
    for (uint32_t j = 0; j < model->info.joint_count; j++) {
        put_name(w, "\t", model->joints[j].name);
        print(w, "\t%d", model->joints[j].parent);
        put_transform(w, &model->joints[j].bind, true);
    }
    put_text(w, "}\n");
    for (uint32_t m = 0; m < model->info.mesh_count; m++)
        put_mesh(w, &model->meshes[m]);
}

static void put_bounds(writer *w, const qs_clip_data *clip)
{
    qsk_pose pose;
    w->failed = w->failed || !qs_qsk_pose_room(&pose, &w->reference, clip, &w->arena, w->err);
    put_text(w, "bounds {\n");
    for (uint32_t frame = 0; frame < clip->info.frame_count && !w->failed; frame++) {
        qsk_box box = w->reference.vertex_count ? QSK_EMPTY_BOX : (qsk_box){ { 0, 0, 0 }, { 0, 0, 0 } };
        qs_qsk_pose(&w->reference, clip, frame, &pose);
        for (uint32_t v = 0; v < w->reference.vertex_count; v++) {
            double position[4];
            qsk_skin(&w->reference, &pose, v, position);
            qsk_box_include(&box, position);
        }
        put_text(w, "\t");
        put_point(w, box.low);
        put_point(w, box.high);
        put_text(w, "\n");
    }
    put_text(w, "}\n\n");
}

static void put_clip(writer *w, const qs_clip_data *clip)
{
    enum { CHANNELS = 6, ALL_CHANNELS = 63 };
    print(w, "numFrames %u\nnumJoints %u\nframeRate %.15g\nnumAnimatedComponents %u\n\nhierarchy {\n",
          clip->info.frame_count, clip->joint_count, clip->info.frame_rate, CHANNELS * clip->joint_count);
    /* Every channel of every joint is written as animated, since some readers ignore the base frame. */
    for (uint32_t j = 0; j < clip->joint_count; j++) {
        put_name(w, "\t", clip->joint_names[j]);
        print(w, "\t%d %d %u\n", clip->parents[j], ALL_CHANNELS, CHANNELS * j);
    }
    put_text(w, "}\n\n");
    put_bounds(w, clip);
    put_text(w, "baseframe {\n");
    for (uint32_t j = 0; j < clip->joint_count; j++) {
        put_text(w, "\t");
        put_transform(w, qs_clip_key(clip, 0, j), true);
    }
    put_text(w, "}\n");
    for (uint32_t frame = 0; frame < clip->info.frame_count && !w->failed; frame++) {
        print(w, "\nframe %u {\n", frame);
        for (uint32_t j = 0; j < clip->joint_count; j++) {
            put_text(w, "\t");
            put_transform(w, qs_clip_key(clip, frame, j), false);
        }
        put_text(w, "}\n");
    }
}

static bool unpack(const qs_model *model, const qs_clip_data *clip, qs_sink sink, qs_error *err)
{
    writer w = { .sink = sink, .err = err, .arena.allocator = model->arena.allocator };
    w.failed = !qs_qsk_reference(&w.reference, model, &w.arena, err);
    const char *lacks = qsk_has_curves(clip)                             ? "keys at uneven times"
                        : model->info.morph_count                        ? "morphs"
                        : !model->rests_in_bind || model->rest_stretches ? "a rest pose apart from the bind pose"
                                                                         : NULL;
    if (!w.failed && lacks)
        w.failed = !qs_fail(err, QS_ERR_UNSUPPORTED, "MD5 cannot hold %s; export this model as glTF instead", lacks);
    if (!w.failed) {
        qs_locale previous = qs_c_locale_enter();
        put_text(&w, "MD5Version 10\ncommandline \"qskinpack unpack\"\n\n");
        if (clip)
            put_clip(&w, clip);
        else
            put_model(&w, model);
        flush(&w);
        qs_c_locale_leave(previous);
    }
    qs_arena_release(&w.arena);
    return !w.failed;
}

bool qs_unpack_mesh(const qs_model *model, qs_sink sink, qs_error *err)
{
    return unpack(model, NULL, sink, err);
}

bool qs_unpack_clip(const qs_model *model, int32_t clip, qs_sink sink, qs_error *err)
{
    if (clip < 0 || (uint32_t)clip >= model->info.clip_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no clip %d: the model has %u", clip, model->info.clip_count);
    return unpack(model, &model->clips[clip], sink, err);
}
