#include "export/qsk/measure.h"

#include <math.h>

enum { MAX_SLICES = 16, VERTICES_A_SLICE = 20000 };

/* A range of moments, with everything that its thread writes. Distances are squared until they are joined. */
typedef struct slice {
    const qsk_comparison *comparison;
    const qsk_moments *moments;
    uint64_t first, end;
    qsk_pose source, packed;
    double *blame;
    qsk_measures measures;
} slice;

static double squared_distance(const double *a, const double *b)
{
    double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return x * x + y * y + z * z;
}

static void keep_worse(qsk_distance *worst, qsk_distance other)
{
    if (other.distance > worst->distance)
        *worst = other;
}

static void measure_pose(slice *s, double at)
{
    const qsk_reference *source = s->comparison->source, *packed = s->comparison->packed;
    double limit = s->comparison->blame ? s->comparison->limit * s->comparison->limit : INFINITY;
    qsk_measures measures = s->measures;
    for (uint32_t j = 0; j < source->model->info.joint_count; j++) {
        double distance = squared_distance(s->source.joints[j].columns[3], s->packed.joints[j].columns[3]);
        keep_worse(&measures.joint, (qsk_distance){ distance, at, j });
        if (distance > limit && distance > s->blame[j])
            s->blame[j] = distance;
    }
    for (uint32_t v = 0; v < source->vertex_count; v++) {
        double wanted[4], got[4];
        qsk_skin(source, &s->source, v, wanted);
        qsk_skin(packed, &s->packed, v, got);
        double distance = squared_distance(wanted, got);
        keep_worse(&measures.vertex, (qsk_distance){ distance, at, v });
        qsk_box_include(&measures.box, got);
        for (size_t p = packed->starts[v]; distance > limit && p < packed->starts[v + 1]; p++)
            if (distance > s->blame[packed->joints[p]])
                s->blame[packed->joints[p]] = distance;
    }
    s->measures = measures;
}

static void measure_magnification(slice *s)
{
    const qsk_reference *source = s->comparison->source;
    for (uint32_t j = 0; j < source->model->info.joint_count; j++)
        if (source->pulled[j])
            s->measures.magnification = fmax(s->measures.magnification, qs_qsk_largest_scale(&s->source.joints[j]) /
                                                                            fabsf(source->model->joints[j].bind.scale));
}

static void measure_slice(void *slices, uint32_t index)
{
    slice *s = (slice *)slices + index;
    const qsk_comparison *c = s->comparison;
    for (uint64_t i = s->first; i < s->end; i++) {
        if (c->rough && i % QSK_ROUGH_STRIDE)
            continue;
        double at = qsk_moment_at(s->moments, i);
        qs_qsk_pose(c->source, c->source_clip, at, &s->source);
        qs_qsk_pose(c->packed, c->packed_clip, at, &s->packed);
        measure_pose(s, at);
        if (c->rough)
            measure_magnification(s);
    }
}

/* In order, so that the result does not depend on which thread finished first. */
static void join_slices(const qsk_comparison *c, const slice *slices, uint32_t count, qsk_measures *measures)
{
    *measures = (qsk_measures){ .box = QSK_EMPTY_BOX };
    for (uint32_t i = 0; i < count; i++) {
        keep_worse(&measures->vertex, slices[i].measures.vertex);
        keep_worse(&measures->joint, slices[i].measures.joint);
        measures->magnification = fmax(measures->magnification, slices[i].measures.magnification);
        if (slices[i].measures.box.low[0] <= slices[i].measures.box.high[0]) {
            qsk_box_include(&measures->box, slices[i].measures.box.low);
            qsk_box_include(&measures->box, slices[i].measures.box.high);
        }
    }
    measures->vertex.distance = sqrt(measures->vertex.distance);
    measures->joint.distance = sqrt(measures->joint.distance);
    for (uint32_t j = 0; c->blame && j < c->source->model->info.joint_count; j++) {
        double worst = 0;
        for (uint32_t i = 0; i < count; i++)
            worst = fmax(worst, slices[i].blame[j]);
        c->blame[j] = sqrt(worst);
    }
}

bool qs_qsk_measure(const qsk_comparison *comparison, qsk_measures *measures, qs_error *err)
{
    const qsk_comparison *c = comparison;
    const qs_model *model = c->source->model;
    qs_arena arena = { .allocator = model->arena.allocator };
    qsk_moments moments;
    bool ready = qs_qsk_moments(&moments, model, c->source_clip, c->packed_clip, &arena, err);
    uint64_t work =
        moments.count * (c->source->vertex_count + model->info.joint_count) / (c->rough ? QSK_ROUGH_STRIDE : 1);
    uint32_t count = 1;
    while (c->parallel.run && count < MAX_SLICES && count < moments.count && count <= work / VERTICES_A_SLICE)
        count++;
    slice slices[MAX_SLICES];
    for (uint32_t i = 0; ready && i < count; i++) {
        slice *s = &slices[i];
        *s = (slice){ c, &moments, moments.count * i / count, moments.count * (i + 1) / count,
                      .measures.box = QSK_EMPTY_BOX };
        ready = qs_qsk_pose_room(&s->source, c->source, c->source_clip, &arena, err) &&
                qs_qsk_pose_room(&s->packed, c->packed, c->packed_clip, &arena, err) &&
                (s->blame = qs_arena_zalloc(&arena, model->info.joint_count, sizeof *s->blame, err));
    }
    if (ready) {
        if (count > 1)
            c->parallel.run(c->parallel.user, measure_slice, slices, count);
        else
            measure_slice(slices, 0);
        join_slices(c, slices, count, measures);
    }
    qs_arena_release(&arena);
    return ready;
}
