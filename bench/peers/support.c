/* Small helpers that end the program on failure. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peers.h"

void require(bool condition, const char *format, ...)
{
    if (condition)
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs("peers: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

void *allocate(size_t count, size_t size)
{
    size_t bytes = (count * size + 127) / 64 * 64;
    void *memory = aligned_alloc(64, bytes);
    require(memory, "out of memory");
    return memset(memory, 0, bytes);
}

qs_model *load_model(const qs_source *sources, size_t count, const qs_load_opts *opts)
{
    qs_error err;
    char text[2048];
    qs_load_opts any = opts ? *opts : (qs_load_opts)QS_LOAD_DEFAULTS;
    any.flags |= QS_LOAD_STRETCH;
    qs_model *model = qs_model_load(sources, count, &any, &err);
    require(model, "%s", model ? "" : qs_error_format(&err, text, sizeof text));
    return model;
}

qs_instance *posed_instance(const qs_model *model)
{
    qs_instance *instance = qs_instance_create(model, NULL);
    const qs_clip *clip = qs_model_clip(model, 0);
    require(instance && (!clip || qs_instance_pose(instance, 0, 0.37 * clip->duration, 0, NULL)), "cannot pose");
    return instance;
}

double distance(const float *a, const float *b)
{
    return hypot(hypot((double)a[0] - b[0], (double)a[1] - b[1]), (double)a[2] - b[2]);
}

our_skinning skinning_into(qs_instance *instance, float *vertices)
{
    our_skinning skinning = { instance, QS_SKIN_DEFAULTS };
    skinning.job.positions = vertices;
    skinning.job.normals = vertices + 3;
    skinning.job.position_stride = skinning.job.normal_stride = 6 * sizeof(float);
    return skinning;
}

void run_our_skinning(void *context)
{
    const our_skinning *skinning = context;
    if (!qs_skin(skinning->instance, &skinning->job, NULL))
        require(false, "cannot skin");
}

float *palette_as_matrices(const qs_instance *instance)
{
    size_t count = qs_model_describe(qs_instance_model(instance))->joint_count;
    float *matrices = allocate(count, 12 * sizeof(float));
    if (qs_instance_matrices(instance))
        return memcpy(matrices, qs_instance_matrices(instance), count * 12 * sizeof(float));
    for (size_t joint = 0; joint < count; joint++)
        qs_transform_to_rows(qs_instance_palette(instance)[joint], matrices + 12 * joint);
    return matrices;
}

static bool keep_file(void *user, const void *data, size_t size)
{
    qs_source *source = user;
    char *grown = realloc((void *)source->data, source->size + size);
    if (grown)
        *source = (qs_source){ "made", grown, source->size + size, NULL };
    return grown && memcpy(grown + source->size - size, data, size);
}

qs_sink sink_into(qs_source *file)
{
    return (qs_sink){ keep_file, file };
}
