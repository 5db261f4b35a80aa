/* The SIMD skinning kernel, for the width that the including file has picked: a loop for each form of block and each
 * kind of job, so that nothing is decided a vertex at a time. It trusts that the layout is at least as wide. */
#include "runtime/base/assert.h"
#include "runtime/skin/matrix_lanes.h"
#include "runtime/skin/quaternion_lanes.h"
#include "runtime/skin/scatter_lanes.h"

/* GENERAL is matrices for the rare jobs that need all of one at once: a stretch, or tangents in a mirror. */
typedef enum palette_kind { QUATERNIONS, MATRICES, STRETCHED, GENERAL } palette_kind;

typedef struct variant {
    palette_kind palette;
    bool tangents;
    output out;
} variant;

LANES_INLINE void skin_lanes(const qs_skin_work *work, variant v, block_view block, const uint32_t *vertices)
{
    lanes mirror = splat(1);
    skinned result =
        v.palette == QUATERNIONS
            ? skin_with_quaternions(block)
            : skin_with_matrices(block, v.palette == STRETCHED || (v.palette == GENERAL && work->stretched), &mirror);
    scatter(v.out, vertices, result);
    if (!v.tangents)
        return;
    lanes sign = load(block.tangents + 3 * QS_COLUMN);
    if (v.palette != MATRICES && __builtin_expect(work->mirrored, 0))
        sign = flip_sign(sign, v.palette == QUATERNIONS ? blended_scale(block) : mirror);
    scatter_tangents(v.out, vertices, result.tangent, sign);
}

/* From a lane to the one LANES on: along a column, or from its end to the next set of columns. With two steps to a
 * column they alternate, which costs no test. */
LANES_INLINE size_t next_step(size_t before, size_t lane, size_t columns)
{
    if (2 * LANES == QS_COLUMN)
        return columns * QS_COLUMN - before;
    return LANES == QS_COLUMN || (lane + LANES) % QS_COLUMN == 0 ? (columns - 1) * QS_COLUMN + LANES : LANES;
}

_Static_assert(QS_NARROWEST == LANES / QUADS, "a list of joints serves one quad");

LANES_INLINE void skin_blocks(const qs_skin_work *work, const qs_block_run *run, variant v, uint32_t form,
                              uint32_t influences)
{
    qs_share share = qs_share_of(&work->job, (run->lane_count + QS_COLUMN - 1) / QS_COLUMN);
    size_t first = (size_t)share.first * QS_COLUMN, end = (size_t)share.end * QS_COLUMN;
    size_t columns = qs_block_columns(form, influences), mixed = form & QS_BLOCK_MIXED;
    block_view block = { form,
                         influences,
                         v.tangents,
                         run->floats + first * columns,
                         v.tangents ? run->tangents + first * QS_TANGENT_COLUMNS : NULL,
                         run->joints + (mixed ? first : first / QS_NARROWEST) * influences,
                         v.palette == QUATERNIONS ? (const float *)work->palette : work->job.matrices };
    const uint32_t *vertices = run->vertices + first,
                   *last = run->vertices + (end < run->lane_count ? end : run->lane_count);
    size_t step = columns * QS_COLUMN - LANES, tangent_step = QS_TANGENT_COLUMNS * QS_COLUMN - LANES;
    size_t joint_step = (size_t)influences * QS_COLUMN - LANES;
    for (size_t lane = 0; vertices < last; vertices += LANES, lane += LANES) {
        skin_lanes(work, v, block, vertices);
        block.floats += step = next_step(step, lane, columns);
        if (v.tangents)
            block.tangents += tangent_step = next_step(tangent_step, lane, QS_TANGENT_COLUMNS);
        block.joints += mixed ? joint_step = next_step(joint_step, lane, influences) : (size_t)QUADS * influences;
    }
}

/* Exact blocks are rare, so they share one loop that tests the form as it goes. */
LANES_INLINE void skin_runs(const qs_skin_work *work, palette_kind palette, normal_place normals, bool tangents)
{
    const qs_skin_job *job = &work->job;
    variant v = { palette,
                  tangents,
                  { job->positions, job->normals, job->tangents, job->position_stride, job->normal_stride,
                    job->tangent_stride, normals } };
    size_t count = work->morphed ? work->layout->still_run_count : work->layout->run_count;
    for (size_t i = 0; i < count; i++) {
        const qs_block_run *run = &work->layout->runs[i];
        uint32_t form = run->form, influences = run->influences;
        QS_ASSERT(influences > 0 && (!tangents || run->tangents));
        if (form == QS_BLOCK_RIGID)
            skin_blocks(work, run, v, QS_BLOCK_RIGID, 1);
        else if (form == 0 && influences == 2)
            skin_blocks(work, run, v, 0, 2);
        else if (form == 0)
            skin_blocks(work, run, v, 0, influences);
        else if (form == QS_BLOCK_MIXED)
            skin_blocks(work, run, v, QS_BLOCK_MIXED, influences);
        else
            skin_blocks(work, run, v, QS_BLOCK_EXACT | (form & QS_BLOCK_MIXED), influences);
    }
}

static normal_place place_of_normals(const qs_skin_job *job)
{
    if (job->normal_stride != job->position_stride)
        return NORMALS_ANYWHERE;
    return job->normals == job->positions + 3 ? NORMALS_ADJACENT : NORMALS_PARALLEL;
}

/* The rarer jobs test this as they go, and tell only two places apart. */
static normal_place rough_place(const qs_skin_job *job)
{
    return place_of_normals(job) == NORMALS_ADJACENT ? NORMALS_ADJACENT : NORMALS_ANYWHERE;
}

/* Apart, since compilers take far longer over one large function. */
#define VARIANT(name, palette, normals, tangents)                                                                      \
    LANES_APART void name(const qs_skin_work *work)                                                                    \
    {                                                                                                                  \
        skin_runs(work, palette, normals, tangents);                                                                   \
    }
VARIANT(quaternions_no_normals, QUATERNIONS, NO_NORMALS, false)
VARIANT(quaternions_parallel, QUATERNIONS, NORMALS_PARALLEL, false)
VARIANT(quaternions_adjacent, QUATERNIONS, NORMALS_ADJACENT, false)
VARIANT(quaternions_tangents, QUATERNIONS, rough_place(&work->job), true)
VARIANT(matrices_no_normals, MATRICES, NO_NORMALS, false)
VARIANT(matrices_parallel, MATRICES, NORMALS_PARALLEL, false)
VARIANT(matrices_anywhere, MATRICES, NORMALS_ANYWHERE, false)
VARIANT(quaternions_anywhere, QUATERNIONS, NORMALS_ANYWHERE, false)
VARIANT(matrices_adjacent, MATRICES, NORMALS_ADJACENT, false)
VARIANT(matrices_tangents, MATRICES, rough_place(&work->job), true)
VARIANT(stretched_normals, STRETCHED, rough_place(&work->job), false)
VARIANT(general_tangents, GENERAL, rough_place(&work->job), true)

static void skin_layout(const qs_skin_work *work)
{
    const qs_skin_job *job = &work->job;
    const qs_skin_layout *layout = work->layout;
    QS_ASSERT(layout->width % LANES == 0);
    if (!job->normals)
        (job->matrices ? matrices_no_normals : quaternions_no_normals)(work);
    else if (job->tangents)
        (!job->matrices                      ? quaternions_tangents
         : work->stretched || work->mirrored ? general_tangents
                                             : matrices_tangents)(work);
    else if (work->stretched)
        stretched_normals(work);
    else if (place_of_normals(job) == NORMALS_ADJACENT)
        (job->matrices ? matrices_adjacent : quaternions_adjacent)(work);
    else if (place_of_normals(job) == NORMALS_PARALLEL)
        (job->matrices ? matrices_parallel : quaternions_parallel)(work);
    else
        (job->matrices ? matrices_anywhere : quaternions_anywhere)(work);
    qs_share share = qs_share_of(job, work->morphed ? layout->morphing_count : 0);
    for (uint32_t i = share.first; i < share.end; i++)
        qs_skin_vertices(work, &work->draws[layout->morphing[i].draw],
                         (qs_share){ layout->morphing[i].vertex, layout->morphing[i].vertex + 1 });
}

#if LANES == 16
/* Without a layout, the work is a weight at a time, and gains nothing from this width. */
#define skin_without_layout qs_skin_avx2
#else
#include "runtime/skin/planar_lanes.h"
#include "runtime/skin/weights_lanes.h"

static void skin_without_layout(const qs_skin_work *work)
{
    if (!work->job.matrices && work->planar && work->joint_count <= MOST_PLANAR_JOINTS)
        skin_planar(work);
    else if (!work->job.matrices && (work->planar || !work->job.normals))
        skin_weights(work);
    else
        qs_skin_scalar(work);
}
#endif

void SKIN_KERNEL(const qs_skin_work *work)
{
    (work->layout ? skin_layout : skin_without_layout)(work);
}
