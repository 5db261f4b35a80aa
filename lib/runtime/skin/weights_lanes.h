/* Positions straight from a draw list's weights, a lane each: for meshes that come and go and deform, as Spine's. */
#ifndef QS_RUNTIME_SKIN_WEIGHTS_LANES_H
#define QS_RUNTIME_SKIN_WEIGHTS_LANES_H

#include "runtime/math/lanes_transform.h"
#include "runtime/skin/kernels.h"

enum { PULL_BATCH = 128 };

/* What each of `count` weights adds to its vertex. Lanes past the end repeat the last weight. */
LANES_INLINE void find_pulls(quad *pulls, const qs_skin_work *work, const qs_weight *weights, const uint32_t *joints,
                             uint32_t count)
{
    for (uint32_t first = 0; first < count; first += LANES) {
        const float *weight_rows[LANES], *joint_rows[LANES];
        float *pull_rows[LANES];
        UNROLLED
        for (uint32_t lane = 0; lane < LANES; lane++) {
            uint32_t i = first + lane < count ? first + lane : count - 1;
            weight_rows[lane] = (const float *)&weights[i];
            joint_rows[lane] = (const float *)&work->palette[joints[i]];
            pull_rows[lane] = (float *)&pulls[first + lane];
        }
        lanes w[4];
        load_columns(w, weight_rows, 0);
        lanes_transform t = load_transforms(joint_rows, 0);
        lanes3 pull = scale3(transform3(&t, (lanes3){ w[0], w[1], w[2] }), w[3]);
        store_columns(pull_rows, pull.x, pull.y, work->planar ? splat(0) : pull.z, splat(0), 4);
    }
}

LANES_INLINE void skin_draw(const qs_skin_work *work, const qs_draw *draw, qs_share share)
{
    const uint32_t *starts = draw->mesh->weight_starts, *joints = draw->mesh->weight_joints;
    size_t stride = work->job.position_stride;
    float *out = qs_strided(work->job.positions, stride, draw->first_vertex);
    quad pulls[PULL_BATCH];
    uint32_t next = starts[share.first], end = starts[share.end], batch = next, batch_end = next;
    for (uint32_t vertex = share.first; vertex < share.end; vertex++) {
        quad sum = { 0, 0, 0, 0 };
        for (uint32_t stop = starts[vertex + 1]; next < stop; next++) {
            if (__builtin_expect(next == batch_end, 0)) {
                batch = next;
                batch_end = end - batch < PULL_BATCH ? end : batch + PULL_BATCH;
                find_pulls(pulls, work, qs_draw_weights(draw) + batch, joints + batch, batch_end - batch);
            }
            sum += pulls[next - batch];
        }
        store_part(qs_strided(out, stride, vertex), sum, 0, 3);
    }
}

static LANES_TARGET void skin_weights(const qs_skin_work *work)
{
    const qs_skin_job *job = &work->job;
    for (uint32_t d = 0; d < work->draw_count; d++) {
        const qs_draw *draw = &work->draws[d];
        qs_share share = qs_share_of(job, draw->mesh->vertex_count);
        if (share.first < share.end)
            skin_draw(work, draw, share);
        for (size_t vertex = share.first; job->normals && vertex < share.end; vertex++)
            store_part(qs_strided(job->normals, job->normal_stride, draw->first_vertex + vertex), (quad){ 0, 0, 1 }, 0,
                       3);
    }
}

#endif
