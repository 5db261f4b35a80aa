/* What a game ships: loads a .qsk and any files of clips, keeps the clips packed, poses and skins. The runtime library
 * has no other reader, and needs only libm, zstd and zlib.
 *
 *     cc runtime.c $(pkg-config --cflags --libs qskin-runtime) -o runtime
 *     ./runtime creature.qsk walk.qsk */
#include <stdio.h>
#include <stdlib.h>

#include <qskin/skin.h>

enum { MOST_FILES = 16 };

static void print_box(double time, const float *positions, size_t count)
{
    float low[3] = { 0 }, high[3] = { 0 };
    for (size_t i = 0; i < 3 * count; i++) {
        low[i % 3] = i < 3 || positions[i] < low[i % 3] ? positions[i] : low[i % 3];
        high[i % 3] = i < 3 || positions[i] > high[i % 3] ? positions[i] : high[i % 3];
    }
    printf("%.2f s: from %.3f %.3f %.3f to %.3f %.3f %.3f\n", time, low[0], low[1], low[2], high[0], high[1], high[2]);
}

static bool animate(qs_instance *instance, float *positions, qs_error *err)
{
    int32_t clip = qs_model_describe(qs_instance_model(instance))->clip_count ? 0 : QS_REST;
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = positions;
    for (int frame = 0; frame < 5; frame++) {
        if (!qs_instance_pose(instance, clip, frame * 0.25, QS_POSE_LOOP, err) || !qs_skin(instance, &job, err))
            return false;
        print_box(frame * 0.25, positions, qs_instance_vertex_count(instance));
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 1 + MOST_FILES) {
        fprintf(stderr, "usage: %s MODEL.qsk [CLIPS.qsk...]\n", argv[0]);
        return 2;
    }
    qs_source sources[MOST_FILES] = { { NULL, NULL, 0, NULL } };
    for (int i = 1; i < argc; i++)
        sources[i - 1].path = argv[i];
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_PACKED_CLIPS | QS_LOAD_STRETCH;
    qs_error err = { QS_ERR_MEMORY, 0, 0, 0, "", "out of memory" };
    qs_model *model = qs_model_load_packed(sources, (size_t)argc - 1, &opts, &err);
    qs_instance *instance = model ? qs_instance_create(model, &err) : NULL;
    float *positions = instance ? calloc(qs_model_describe(model)->max_vertices + 1, 3 * sizeof(float)) : NULL;

    bool done = positions && animate(instance, positions, &err);
    char text[2048];
    if (!done)
        fprintf(stderr, "%s\n", qs_error_format(&err, text, sizeof text));
    free(positions);
    qs_instance_free(instance);
    qs_model_free(model);
    return done ? 0 : 1;
}
