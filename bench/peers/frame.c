/* What a game's frame costs beside the simplest work of its kind. */
#include <stdlib.h>
#include <string.h>

#include "peers.h"
#include "support/locals.h"
#include "support/random.h"

enum { POSES = 256 };

typedef struct blending {
    qs_instance *instance;
    int32_t clips[2];
    double times[POSES][2];
    qs_transform *a, *b;
    size_t joints;
} blending;

static void run_pose(void *context)
{
    const blending *f = context;
    for (size_t i = 0; i < POSES; i++)
        qs_instance_pose(f->instance, f->clips[0], f->times[i][0], 0, NULL);
}

static void run_blend(void *context)
{
    const blending *f = context;
    for (size_t i = 0; i < POSES; i++) {
        sample_locals(qs_instance_model(f->instance), f->clips[0], f->times[i][0], f->a);
        sample_locals(qs_instance_model(f->instance), f->clips[1], f->times[i][1], f->b);
        blend_locals(qs_instance_model(f->instance), f->a, f->b, 0.3f);
        set_locals(f->instance, f->a);
    }
}

static void run_bounds(void *context)
{
    qs_box box;
    for (size_t i = 0; i < POSES; i++)
        qs_instance_bounds(((const blending *)context)->instance, &box);
}

static void race_blending(const peer_model *s)
{
    const qs_model_info *info = qs_model_describe(s->model);
    blending f = { posed_instance(s->model), { 0, (int32_t)info->clip_count - 1 }, .joints = info->joint_count };
    f.a = allocate(2 * f.joints, sizeof *f.a);
    f.b = f.a + f.joints;
    uint64_t seed = 1;
    for (size_t i = 0; i < POSES; i++)
        for (size_t side = 0; side < 2; side++)
            f.times[i][side] = random_between(&seed, 0, qs_model_clip(s->model, (uint32_t)f.clips[side])->duration);
    candidate candidates[] = { { "pose", run_pose, &f, 0, 0 },
                               { "blend", run_blend, &f, 0, 0 },
                               { "bounds", run_bounds, &f, 0, 0 } };
    race(candidates, 3);
    report_figure("blend-two", s->name, candidates[1].ratio, "times the cost of qs_instance_pose");
    report_figure("bounds", s->name, candidates[2].ratio, "times the cost of qs_instance_pose");
    free(f.a);
    qs_instance_free(f.instance);
}

/* With the layout that each kernel would get on a CPU where it is the best. */
static void race_outputs(const peer_model *s, const char *kernel)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.kernel = kernel;
    qs_model *model = load_model(s->sources, s->source_count, &opts);
    qs_instance *instance = posed_instance(model);
    size_t vertices = qs_instance_vertex_count(instance);
    float *out = allocate(vertices, 6 * sizeof(float));
    our_skinning together = skinning_into(instance, out), apart = together;
    apart.job.normals = out + 3 * vertices;
    apart.job.position_stride = apart.job.normal_stride = 3 * sizeof(float);
    candidate candidates[] = { { "interleaved", run_our_skinning, &together, 0, 0 },
                               { "two arrays", run_our_skinning, &apart, 0, 0 } };
    race(candidates, 2);
    report_figure(kernel ? "two-arrays-avx2" : "two-arrays", s->name, candidates[1].ratio,
                  "times the cost of interleaved output");
    free(out);
    qs_instance_free(instance);
    qs_model_free(model);
}

static void race_widths(const peer_model *s)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.kernel = "avx2";
    qs_model *narrow = load_model(s->sources, s->source_count, &opts);
    float *out = allocate(qs_model_describe(narrow)->max_vertices, 6 * sizeof(float));
    our_skinning jobs[] = { skinning_into(posed_instance(s->model), out), skinning_into(posed_instance(narrow), out) };
    candidate candidates[] = { { "avx512", run_our_skinning, &jobs[0], 0, 0 },
                               { "avx2", run_our_skinning, &jobs[1], 0, 0 } };
    race(candidates, 2);
    report_figure("skin-avx512", s->name, candidates[1].ratio, "times the speed of AVX2");
    qs_instance_free(jobs[0].instance);
    qs_instance_free(jobs[1].instance);
    free(out);
    qs_model_free(narrow);
}

static void bench_frame(const peer_model *s)
{
    if (qs_model_describe(s->model)->clip_count)
        race_blending(s);
    race_outputs(s, NULL);
    if (strcmp(qs_skin_kernel(0), "avx512") == 0) {
        race_outputs(s, "avx2");
        race_widths(s);
    }
}

SECTION(40, frame, FIGURE_COLUMNS, bench_frame, NULL)
