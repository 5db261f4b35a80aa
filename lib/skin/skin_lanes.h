/* The SIMD skinning kernel, for the width that the including file has picked. */
#include "skin/blend_lanes.h"
#include "skin/kernels.h"
#include "skin/planar_lanes.h"
#include "skin/weights_lanes.h"

/* Adjacent normals each follow their position. */
typedef enum normal_place { NO_NORMALS, NORMALS_APART, NORMALS_ADJACENT } normal_place;

/* A copy of the job's pointers that the stores cannot alias. */
typedef struct output {
    float *positions, *normals;
    size_t position_stride, normal_stride;
    normal_place normal_place;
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
    if (out.normal_place == NORMALS_ADJACENT) {
        lanes heads[4] = { v.position.x, v.position.y, v.position.z, v.normal.x };
        lanes tails[2] = { MIX(v.normal.y, v.normal.z, 0, 4, 1, 5), MIX(v.normal.y, v.normal.z, 2, 6, 3, 7) };
        transpose(heads);
        UNROLLED
        for (int lane = 0; lane < LANES; lane++) {
            store_part(rows[lane], quad_of(heads[lane % 4], lane / 4), 0, 4);
            store_part(rows[lane] + 4, quad_of(tails[lane / 2 % 2], lane / 4), lane % 2 * 2, 2);
        }
        return;
    }
    store_columns(rows, v.position.x, v.position.y, v.position.z, v.position.z, 3);
    if (out.normal_place == NORMALS_APART) {
        find_rows(rows, out.normals, out.normal_stride, vertices);
        store_columns(rows, v.normal.x, v.normal.y, v.normal.z, v.normal.z, 3);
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
LANES_INLINE void skin_runs(const qs_skin_work *work, bool matrices, normal_place normals)
{
    const qs_skin_job *job = &work->job;
    output out = { job->positions, job->normals, job->position_stride, job->normal_stride, normals };
    for (size_t i = 0; i < work->layout->run_count; i++) {
        const qs_block_run *run = &work->layout->runs[i];
        uint32_t form = run->form, influences = run->influences;
        if (form == QS_BLOCK_RIGID)
            skin_blocks(work, run, out, matrices, QS_BLOCK_RIGID, 1);
        else if (form == 0 && influences == 2)
            skin_blocks(work, run, out, matrices, 0, 2);
        else if (form == 0)
            skin_blocks(work, run, out, matrices, 0, influences);
        else if (form == QS_BLOCK_MIXED)
            skin_blocks(work, run, out, matrices, QS_BLOCK_MIXED, influences);
        else
            skin_blocks(work, run, out, matrices, QS_BLOCK_EXACT | (form & QS_BLOCK_MIXED), influences);
    }
}

/* Apart, since compilers take far longer over one large function. */
#define VARIANT(name, matrices, normals)                                                                               \
    LANES_APART void name(const qs_skin_work *work)                                                                    \
    {                                                                                                                  \
        skin_runs(work, matrices, normals);                                                                            \
    }
VARIANT(quaternions_no_normals, false, NO_NORMALS)
VARIANT(quaternions_apart, false, NORMALS_APART)
VARIANT(quaternions_adjacent, false, NORMALS_ADJACENT)
VARIANT(matrices_no_normals, true, NO_NORMALS)
VARIANT(matrices_apart, true, NORMALS_APART)
VARIANT(matrices_adjacent, true, NORMALS_ADJACENT)

static void skin_layout(const qs_skin_work *work)
{
    const qs_skin_job *job = &work->job;
    if (!job->normals)
        (job->matrices ? matrices_no_normals : quaternions_no_normals)(work);
    else if (job->normals == job->positions + 3 && job->normal_stride == job->position_stride)
        (job->matrices ? matrices_adjacent : quaternions_adjacent)(work);
    else
        (job->matrices ? matrices_apart : quaternions_apart)(work);
}

LANES_TARGET void SKIN_KERNEL(const qs_skin_work *work)
{
    if (work->job.tangents || work->morphed || (work->stretched && work->job.normals))
        qs_skin_scalar(work);
    else if (work->layout)
        skin_layout(work);
    else if (!work->job.matrices && work->planar && work->joint_count <= MOST_PLANAR_JOINTS)
        skin_planar(work);
    else if (!work->job.matrices && (work->planar || !work->job.normals))
        skin_weights(work);
    else
        qs_skin_scalar(work);
}
