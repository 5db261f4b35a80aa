/* The skinning kernels. They trust their work: the loaders and qs_skin have checked it. */
#ifndef QS_RUNTIME_SKIN_KERNELS_H
#define QS_RUNTIME_SKIN_KERNELS_H

#include "qskin/skin.h"
#include "runtime/math/cpu.h"
#include "runtime/skin/layout.h"

typedef struct qs_skin_work {
    qs_skin_job job;             /* with the matrices that are to be used, if any, and the morphs unless all are 0 */
    const qs_transform *palette; /* the job's or the instance's; NULL if the matrices were not made from it */
    const qs_draw *draws;
    const struct qs_mesh_data *meshes; /* the model's */
    uint32_t draw_count, joint_count;
    const qs_skin_layout *layout; /* of all the draws, or NULL */
    bool planar;
    bool stretched; /* normals take the inverse transpose of the matrices */
    bool mirrored;  /* tangents are wanted, and some joint mirrors, which turns their sign */
} qs_skin_work;

typedef struct qs_share {
    uint32_t first, end;
} qs_share;

void qs_skin_scalar(const qs_skin_work *work);
void qs_skin_simd4(const qs_skin_work *work);
#ifdef QS_BUILDS_AVX2
void qs_skin_avx2(const qs_skin_work *work);
void qs_skin_avx512(const qs_skin_work *work);
#endif

/* Some lanes of one run of the layout, for any job. AVX-512 has none of its own, since it would gain too little. */
void qs_skin_any_run_simd4(const qs_skin_work *work, const qs_block_run *run, qs_share share);
void qs_skin_any_run_avx2(const qs_skin_work *work, const qs_block_run *run, qs_share share);

/* A draw of a mesh with morphs has no weights of its own, and kernels add the morphs to the mesh's. */
static inline const qs_weight *qs_draw_weights(const qs_draw *draw)
{
    return draw->weights ? draw->weights : draw->mesh->weights;
}

/* The job's part of `count` things. */
static inline qs_share qs_share_of(const qs_skin_job *job, uint32_t count)
{
    if (job->part_count == 1)
        return (qs_share){ 0, count };
    return (qs_share){ (uint32_t)((uint64_t)count * job->part / job->part_count),
                       (uint32_t)((uint64_t)count * (job->part + 1) / job->part_count) };
}

static inline float *qs_strided(float *first, size_t stride, size_t index)
{
    return (float *)(void *)((char *)first + stride * index);
}

#endif
