/* The SIMD skinning kernel, for the width that the including file has picked. */
#include "skin/blend_lanes.h"
#include "skin/kernels.h"
#include "skin/planar_lanes.h"
#include "skin/weights_lanes.h"

/* A copy of the job's pointers that the stores cannot alias. */
typedef struct output {
    float *positions, *normals;
    size_t position_stride, normal_stride;
    bool has_normals, adjacent; /* each normal follows its position */
} output;

LANES_INLINE void find_rows(float *rows[LANES], float *first, size_t stride, const uint32_t *vertices)
{
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] = qs_strided(first, stride, vertices[lane]);
}

LANES_INLINE void scatter(output out, const uint32_t *vertices, skinned v)
{
    float *rows[LANES];
    find_rows(rows, out.positions, out.position_stride, vertices);
    if (out.has_normals && out.adjacent) {
        lanes pairs[2] = { MIX(v.normal.y, v.normal.z, 0, 4, 1, 5), MIX(v.normal.y, v.normal.z, 2, 6, 3, 7) };
        store_columns(rows, 0, v.position.x, v.position.y, v.position.z, v.normal.x, 4);
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            store_part(rows[lane] + 4, quad_of(pairs[lane / 2 % 2], lane / 4), lane % 2 * 2, 2);
        return;
    }
    store_columns(rows, 0, v.position.x, v.position.y, v.position.z, v.position.z, 3);
    if (out.has_normals) {
        find_rows(rows, out.normals, out.normal_stride, vertices);
        store_columns(rows, 0, v.normal.x, v.normal.y, v.normal.z, v.normal.z, 3);
    }
}

LANES_INLINE void skin_blocks(const qs_skin_work *work, const qs_block_run *run, output out, bool matrices,
                              uint32_t form, uint32_t influences)
{
    qs_share share = qs_share_of(&work->job, run->block_count);
    size_t float_count = qs_block_floats(form, influences), index_count = qs_block_indices(form, influences);
    const float *floats = run->floats + share.first * float_count;
    const uint32_t *indices = run->indices + share.first * index_count;
    const float *palette = matrices ? work->job.matrices : (const float *)work->palette;
    for (uint32_t i = share.first; i < share.end; i++, floats += float_count, indices += index_count)
        for (size_t lane = 0; lane < QS_BLOCK; lane += LANES) {
            const uint32_t *joints = indices + QS_BLOCK + (form & QS_BLOCK_MIXED ? lane : 0);
            block_view block = { form, influences, floats + lane, joints, palette };
            scatter(out, indices + lane, blend_block(block, matrices));
        }
}

/* Exact blocks are rare, so they share one loop that tests the form as it goes. */
LANES_INLINE void skin_runs(const qs_skin_work *work, bool matrices, bool has_normals)
{
    const qs_skin_job *job = &work->job;
    bool adjacent = has_normals && job->normals == job->positions + 3 && job->normal_stride == job->position_stride;
    output out = { job->positions, job->normals, job->position_stride, job->normal_stride, has_normals, adjacent };
    for (size_t i = 0; i < work->layout->run_count; i++) {
        const qs_block_run *run = &work->layout->runs[i];
        if (run->form == QS_BLOCK_RIGID)
            skin_blocks(work, run, out, matrices, QS_BLOCK_RIGID, 1);
        else if (run->form == 0 && run->influences == 2)
            skin_blocks(work, run, out, matrices, 0, 2);
        else if (run->form == 0)
            skin_blocks(work, run, out, matrices, 0, run->influences);
        else if (run->form == QS_BLOCK_MIXED)
            skin_blocks(work, run, out, matrices, QS_BLOCK_MIXED, run->influences);
        else
            skin_blocks(work, run, out, matrices, QS_BLOCK_EXACT | (run->form & QS_BLOCK_MIXED), run->influences);
    }
}

/* Apart, since compilers take far longer over one large function. */
LANES_APART void skin_by_quaternions(const qs_skin_work *work)
{
    skin_runs(work, false, true);
}

LANES_APART void skin_by_matrices(const qs_skin_work *work)
{
    skin_runs(work, true, true);
}

LANES_APART void place_by_quaternions(const qs_skin_work *work)
{
    skin_runs(work, false, false);
}

LANES_APART void place_by_matrices(const qs_skin_work *work)
{
    skin_runs(work, true, false);
}

LANES_TARGET void SKIN_KERNEL(const qs_skin_work *work)
{
    if (work->layout && work->job.matrices)
        (work->job.normals ? skin_by_matrices : place_by_matrices)(work);
    else if (work->layout)
        (work->job.normals ? skin_by_quaternions : place_by_quaternions)(work);
    else if (!work->job.matrices && work->planar && work->joint_count <= MOST_PLANAR_JOINTS)
        skin_planar(work);
    else if (!work->job.matrices && (work->planar || !work->job.normals))
        skin_weights(work);
    else
        qs_skin_scalar(work);
}
