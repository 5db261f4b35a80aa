/* How the time and memory of a glTF load, and the time of a pose, grow at ten times the nodes, clips or keys. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peers.h"
#include "qskin/build.h"
#include "qskin/export.h"
#include "support/counting.h"

typedef struct shape {
    uint32_t nodes, clips, keys;
    bool own_times; /* no two channels have a key at the same time, but for the first */
} shape;

typedef struct sized_file {
    qs_source source;
    qs_model *model;
    qs_instance *instance;
    double time;
} sized_file;

/* A binary tree of nodes, each with a rotation channel in every clip, over one triangle. */
static qs_source make_file(shape s)
{
    qs_joint_desc *joints = allocate(s.nodes, sizeof *joints);
    qs_channel_desc *channels = allocate(s.nodes, sizeof *channels);
    qs_clip_desc *clips = allocate(s.clips, sizeof *clips);
    float *times = allocate((size_t)s.nodes * s.keys, sizeof *times), *values = allocate(s.keys, 4 * sizeof *values);
    char(*names)[16] = allocate(s.clips, sizeof *names);
    for (size_t key = 0; key < s.keys; key++)
        memcpy(values + 4 * key, (float[]){ 0, 0.2f * sinf((float)key), 0, 1 }, 4 * sizeof *values);
    for (uint32_t i = 0; i < s.nodes; i++) {
        joints[i] = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
        joints[i].parent = (int32_t)(i + 1) / 2 - 1;
        joints[i].translation.y = 1;
        float *own = times + (size_t)i * s.keys;
        for (uint32_t key = 1; key < s.keys; key++)
            own[key] = ((float)key - (s.own_times ? (float)i / (float)s.nodes : 0)) / 30;
        channels[i] =
            (qs_channel_desc){ sizeof *channels, i, QS_CHANNEL_ROTATION, QS_KEYS_LINEAR, s.keys, 0, own, values };
    }
    for (uint32_t i = 0; i < s.clips; i++) {
        snprintf(names[i], sizeof names[i], "clip%u", i);
        clips[i] = (qs_clip_desc){ sizeof *clips, s.nodes, channels, names[i], 0 };
    }
    qs_mesh_desc mesh = { sizeof mesh,
                          -1,
                          .vertex_count = 3,
                          .triangle_count = 1,
                          .skin = -1,
                          .positions = (const float[]){ 0, 0, 0, 1, 0, 0, 0, 1, 0 },
                          .triangles = (const uint32_t[]){ 0, 1, 2 } };
    qs_model_desc desc = { sizeof desc,           QS_MODEL_Y_UP,    .joint_count = s.nodes, .mesh_count = 1,
                           .clip_count = s.clips, .joints = joints, .meshes = &mesh,        .clips = clips };
    qs_error err = { 0 };
    qs_source file = { 0 };
    qs_model *model = qs_model_build(&desc, NULL, &err);
    require(model && qs_export_glb(model, NULL, sink_into(&file), NULL, &err), "%s", err.message);
    qs_model_free(model);
    void *arrays[] = { joints, channels, clips, times, values, names };
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
    return file;
}

static void run_load(void *context)
{
    qs_model_free(load_model(&((sized_file *)context)->source, 1, NULL));
}

static void run_pose(void *context)
{
    sized_file *file = context;
    file->time += 1.0 / 60;
    qs_instance_pose(file->instance, 0, file->time, QS_POSE_LOOP, NULL);
}

static double time_ratio(void (*run)(void *), sized_file files[2])
{
    candidate candidates[] = { { "usual", run, &files[0], 0, 0 }, { "large", run, &files[1], 0, 0 } };
    race(candidates, 2);
    return candidates[1].ratio;
}

static void compare_sizes(const char *what, shape usual, shape large)
{
    sized_file files[2] = { { .source = make_file(usual) }, { .source = make_file(large) } };
    double peaks[2];
    for (size_t i = 0; i < 2; i++) {
        counting_heap heap = { 0 };
        qs_load_opts opts = QS_LOAD_DEFAULTS;
        opts.allocator = counting_allocator(&heap);
        qs_model_free(load_model(&files[i].source, 1, &opts));
        peaks[i] = (double)heap.peak_bytes;
        files[i].model = load_model(&files[i].source, 1, NULL);
        files[i].instance = posed_instance(files[i].model);
    }
    printf("%-34s %6.2f %7.2f %6.2f\n", what, time_ratio(run_load, files) / 10, peaks[1] / peaks[0] / 10,
           time_ratio(run_pose, files) * usual.nodes / large.nodes);
    for (size_t i = 0; i < 2; i++) {
        qs_instance_free(files[i].instance);
        qs_model_free(files[i].model);
        free((void *)files[i].source.data);
    }
}

static void bench_growth(void)
{
    for (int own = 0; own < 2; own++) {
        puts(own ? "Each channel with its own times" : "Channels that share their times");
        compare_sizes("  200 to 2,000 nodes", (shape){ 200, 2, 30, own }, (shape){ 2000, 2, 30, own });
        compare_sizes("  10 to 100 clips", (shape){ 50, 10, 30, own }, (shape){ 50, 100, 30, own });
        compare_sizes("  300 to 3,000 keys", (shape){ 50, 2, 300, own }, (shape){ 50, 2, 3000, own });
    }
}

SECTION(110, growth_gltf,
        "glTF: cost of one element at ten times the size, over its usual cost\n"
        "                                     load  memory   pose",
        NULL, bench_growth)
