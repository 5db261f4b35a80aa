/* The SIMD skinning kernel, for the width that the including file has picked. Each kind of job has one loop, which
 * chooses a block's arithmetic and then its stores. Those choices stay the same for many blocks on end, so they cost
 * next to nothing, where a loop for each pair of them would take several times the code. It trusts that the layout is
 * at least as wide. */
#include "runtime/base/assert.h"
#include "runtime/skin/matrix_lanes.h"
#include "runtime/skin/morph_lanes.h"
#include "runtime/skin/quaternion_lanes.h"
#include "runtime/skin/scatter_lanes.h"

/* GENERAL is matrices for the rare jobs that need all of one at once: tangents under a stretch or in a mirror. */
typedef enum palette_kind { QUATERNIONS, MATRICES, STRETCHED, GENERAL } palette_kind;

_Static_assert(QS_NARROWEST == LANES / QUADS, "a list of joints serves one quad");

/* The most joints whose matrices are made on the stack, and the fewest vertices a joint for which that pays. */
enum { MOST_EXPANDED = 512, VERTICES_A_JOINT = 3 };

/* What is constant in one compiled loop. */
typedef struct variant {
    palette_kind palette;
    outputs wanted;
    enum { ANY_BLOCKS, RIGID_BLOCKS, PAIR_BLOCKS } blocks; /* the last two also need adjacent normals */
} variant;

LANES_INLINE block_view view_block(const qs_block_run *run, size_t lane, const float *palette, bool tangents)
{
    return (block_view){ run->form,
                         run->influences,
                         tangents,
                         run->floats + qs_lane_place(lane, qs_block_columns(run->form, run->influences)),
                         tangents ? run->tangents + qs_lane_place(lane, QS_TANGENT_COLUMNS) : NULL,
                         run->joints + lane / QS_NARROWEST * run->influences,
                         palette };
}

/* Along a column, or from its end to the next set of columns. Columns start on cache lines. */
LANES_INLINE const float *next_lanes(const float *floats, size_t columns)
{
    floats += LANES;
    bool ends = LANES == QS_COLUMN || (uintptr_t)floats % (QS_COLUMN * sizeof(float)) == 0;
    return ends ? floats + (columns - 1) * QS_COLUMN : floats;
}

LANES_INLINE skinned skin_block(const qs_skin_work *work, variant v, block_view block, uint32_t form,
                                uint32_t influences)
{
    /* Hides that the forms start alike. GCC would hoist that part above the choice, and spill all it had loaded. */
    __asm__ volatile("" : "+r"(block.floats), "+r"(block.joints));
    block.form = form;
    block.influences = influences;
    if (v.palette == QUATERNIONS)
        return skin_with_quaternions(block);
    return skin_with_matrices(block, v.palette == STRETCHED || (v.palette == GENERAL && work->stretched));
}

LANES_INLINE void skin_run(const qs_skin_work *work, const qs_block_run *run, qs_share share, variant v)
{
    output out = output_of(&work->job);
    const float *palette = v.palette == QUATERNIONS ? (const float *)work->palette : work->job.matrices;
    block_view block = view_block(run, share.first, palette, v.wanted == WITH_TANGENTS);
    if (v.blocks != ANY_BLOCKS) {
        out.adjacent = true;
        block.form = v.blocks == RIGID_BLOCKS ? QS_BLOCK_RIGID : QS_BLOCK_BLENDED;
        block.influences = v.blocks == RIGID_BLOCKS ? 1 : 2;
    }
    bool tangents = block.with_tangents;
    QS_ASSERT(has_ratios(block) && block.influences > 0 && (!tangents || run->tangents));
    size_t columns = qs_block_columns(block.form, block.influences);
    const uint32_t *vertices = run->vertices + share.first, *end = run->vertices + share.end;
    const uint32_t *whole_end = run->vertices + (out.packed ? run->consecutive_lanes : 0);
    for (; vertices < end; vertices += LANES) {
        skinned result;
        if (block.form == QS_BLOCK_RIGID) {
            result = skin_block(work, v, block, QS_BLOCK_RIGID, 1);
        } else if (v.wanted != WITH_TANGENTS && block.influences == 2) {
            result = skin_block(work, v, block, QS_BLOCK_BLENDED, 2);
        } else {
            result = skin_block(work, v, block, QS_BLOCK_BLENDED, block.influences);
        }
        scatter(out, v.wanted, vertices, vertices < whole_end, result);
        if (tangents) {
            scatter_tangents(out, vertices, block, result, v.palette != MATRICES && work->mirrored);
            block.tangents = next_lanes(block.tangents, QS_TANGENT_COLUMNS);
        }
        block.floats = next_lanes(block.floats, columns);
        block.joints += (size_t)QUADS * block.influences;
    }
}

/* A mesh whose neighbouring vertices share no joints is all mixed blocks. Fetching each lane's joints then takes most
 * of the time, and a transform is two thirds of a matrix, so this skins from the quaternions. */
LANES_APART void mixed_normals(const qs_skin_work *work, const qs_block_run *run, qs_share share)
{
    const output out = output_of(&work->job);
    const uint32_t influences = run->influences;
    if (influences == 0) /* which spares the code for that */
        __builtin_unreachable();
    for (size_t lane = share.first; lane < share.end; lane += LANES) {
        block_view block = { QS_BLOCK_MIXED,
                             influences,
                             false,
                             run->floats + qs_lane_place(lane, qs_block_columns(QS_BLOCK_MIXED, influences)),
                             NULL,
                             run->joints + qs_lane_place(lane, influences),
                             (const float *)work->palette };
        skinned result = fold_quaternions(block);
        prefetch_scattered(out.positions, out.position_stride, run->vertices + lane);
        if (out.adjacent)
            scatter_adjacent(out, run->vertices + lane, result);
        else
            scatter_apart(out, work->job.normals, run->vertices + lane, result);
    }
}

/* Skins a share of a run's lanes. */
typedef void run_skinner(const qs_skin_work *work, const qs_block_run *run, qs_share share);

#define RUN_SKINNER(name, ...)                                                                                         \
    LANES_APART void name(const qs_skin_work *work, const qs_block_run *run, qs_share share)                           \
    {                                                                                                                  \
        skin_run(work, run, share, (variant){ __VA_ARGS__ });                                                          \
    }
RUN_SKINNER(quaternion_normals, QUATERNIONS, WITH_NORMALS, ANY_BLOCKS)
RUN_SKINNER(matrix_positions, MATRICES, POSITIONS_ALONE, ANY_BLOCKS)
RUN_SKINNER(matrix_normals, MATRICES, WITH_NORMALS, ANY_BLOCKS)
RUN_SKINNER(matrix_tangents, MATRICES, WITH_TANGENTS, ANY_BLOCKS)
RUN_SKINNER(stretched_normals, STRETCHED, WITH_NORMALS, ANY_BLOCKS)
#if LANES < 16
RUN_SKINNER(general_tangents, GENERAL, WITH_TANGENTS, ANY_BLOCKS)
#endif
/* The commonest blocks of the commonest job gain a twentieth from loops of their own. */
RUN_SKINNER(adjacent_rigid, MATRICES, WITH_NORMALS, RIGID_BLOCKS)
RUN_SKINNER(adjacent_pairs, MATRICES, WITH_NORMALS, PAIR_BLOCKS)

#if LANES < 16
/* Any run for any job, deciding everything as it goes. Mixed and exact blocks are few, and so are the other jobs that
 * come here. */
LANES_TARGET void SKIN_ANY_RUN(const qs_skin_work *work, const qs_block_run *run, qs_share share)
{
    const qs_skin_job *job = &work->job;
    bool is_rare = run->form & (QS_BLOCK_MIXED | QS_BLOCK_EXACT);
    if (job->matrices && !is_rare) {
        general_tangents(work, run, share);
        return;
    }
    const output out = output_of(job);
    const float *palette = job->matrices ? job->matrices : (const float *)work->palette;
    for (size_t lane = share.first; lane < share.end; lane += LANES) {
        block_view block = view_block(run, lane, palette, job->tangents);
        if (block.form & QS_BLOCK_MIXED)
            block.joints = run->joints + qs_lane_place(lane, block.influences);
        if (job->matrices && has_ratios(block)) /* which spares the code for them */
            __builtin_unreachable();
        skinned result = job->matrices ? skin_with_matrices(block, work->stretched) : skin_with_quaternions(block);
        scatter_apart(out, job->normals, run->vertices + lane, result);
        if (job->tangents)
            scatter_tangents(out, run->vertices + lane, block, result, work->mirrored);
    }
}
#endif

LANES_APART run_skinner *choose_skinner(const qs_skin_work *work, const qs_block_run *run)
{
    const qs_skin_job *job = &work->job;
    if (run->form & (QS_BLOCK_MIXED | QS_BLOCK_EXACT))
        return run->form == QS_BLOCK_MIXED && work->palette && !job->tangents ? mixed_normals : SKIN_ANY_RUN;
    if (!job->matrices)
        return job->normals && !job->tangents ? quaternion_normals : SKIN_ANY_RUN;
    if (job->tangents)
        return work->stretched || work->mirrored ? SKIN_ANY_RUN : matrix_tangents;
    if (!job->normals || work->stretched)
        return job->normals ? stretched_normals : matrix_positions;
    if (!output_of(job).adjacent)
        return matrix_normals;
    bool pairs = run->form == QS_BLOCK_BLENDED && run->influences == 2;
    return run->form == QS_BLOCK_RIGID ? adjacent_rigid : pairs ? adjacent_pairs : matrix_normals;
}

LANES_APART void skin_morphed_run(const qs_skin_work *work, const qs_block_run *run, qs_share share)
{
    _Alignas(QS_COLUMN * sizeof(float)) float stage[QS_STAGE_COLUMNS * QS_COLUMN];
    run_skinner *skin = choose_skinner(work, run);
    for (size_t first = share.first; first < share.end;) {
        qs_block_run morphed = morph_lanes(work, run, first, share.end, stage);
        skin(work, &morphed, (qs_share){ 0, morphed.lane_count });
        first += morphed.lane_count;
    }
}

LANES_APART void skin_runs(const qs_skin_work *work)
{
    const qs_skin_layout *layout = work->layout;
    QS_ASSERT(layout->width % LANES == 0);
    for (const qs_block_run *run = layout->runs; run < layout->runs + layout->run_count; run++) {
        qs_share columns = qs_share_of(&work->job, (run->lane_count + QS_COLUMN - 1) / QS_COLUMN);
        uint32_t end = columns.end * QS_COLUMN;
        qs_share share = { columns.first * QS_COLUMN, end < run->lane_count ? end : run->lane_count };
        (work->job.morphs && run->patches ? skin_morphed_run : choose_skinner(work, run))(work, run, share);
    }
}

/* A vertex costs less with matrices, so a palette of quaternions is expanded first wherever that pays. */
LANES_APART void skin_layout(const qs_skin_work *work)
{
    if (work->job.matrices || (work->job.flags & QS_SKIN_FOLD) || work->joint_count > MOST_EXPANDED ||
        work->layout->vertex_count < VERTICES_A_JOINT * work->joint_count) {
        skin_runs(work);
        return;
    }
    float matrices[MOST_EXPANDED * MATRIX_FLOATS];
    qs_skin_work expanded = *work;
    expanded.job.matrices = matrices;
    expand_palette(matrices, work->palette, work->joint_count);
    skin_runs(&expanded);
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
    else if (!work->job.matrices && !work->job.morphs && (work->planar || !work->job.normals))
        skin_weights(work);
    else
        qs_skin_scalar(work);
}
#endif

void SKIN_KERNEL(const qs_skin_work *work)
{
    (work->layout ? skin_layout : skin_without_layout)(work);
}
