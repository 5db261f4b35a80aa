/* Morphs for the SIMD kernels. A few blocks at a time are copied to the stack, the patches of the morphs in use are
 * added to them there, and the usual kernel skins the copy. */
#ifndef QS_RUNTIME_SKIN_MORPH_LANES_H
#define QS_RUNTIME_SKIN_MORPH_LANES_H

#include "runtime/skin/block_lanes.h"
#include "runtime/skin/kernels.h"

LANES_INLINE void add_columns(float *sum, const float *deltas, float amount, size_t columns)
{
    for (size_t i = 0; i < columns * QS_COLUMN; i += LANES)
        store(sum + i, madd(load(deltas + i), splat(amount), load(sum + i)));
}

LANES_INLINE void normalize_columns(float *columns)
{
    for (size_t lane = 0; lane < QS_COLUMN; lane += LANES) {
        lanes3 v = normalized(load_vectors(columns + lane));
        store(columns + lane, v.x);
        store(columns + QS_COLUMN + lane, v.y);
        store(columns + 2 * QS_COLUMN + lane, v.z);
    }
}

/* Patches the copy of one column's width of lanes. `tangents` may be NULL. */
LANES_INLINE void add_patches(const qs_skin_work *work, const qs_block_run *run, qs_patches patches, float *floats,
                              float *tangents)
{
    size_t moving = qs_moving_columns(run->form, run->influences),
           all = moving + (work->layout->turns_tangents ? 3 : 0);
    for (size_t i = 0; i < patches.count; i++) {
        float amount = work->job.morphs[patches.morphs[i]];
        if (amount == 0)
            continue;
        const float *deltas = patches.deltas + i * all * QS_COLUMN;
        add_columns(floats, deltas, amount, moving);
        if (tangents && all > moving)
            add_columns(tangents, deltas + moving * QS_COLUMN, amount, 3);
    }
    /* Every other kernel normalises what it has turned. */
    if (run->form == QS_BLOCK_RIGID && !work->job.matrices) {
        normalize_columns(floats);
        if (tangents)
            normalize_columns(tangents);
    }
}

/* Returns a run of the morphed lanes from `first` on, as many as `stage` holds but none past `end`. */
LANES_INLINE qs_block_run morph_lanes(const qs_skin_work *work, const qs_block_run *run, size_t first, size_t end,
                                      float stage[QS_STAGE_COLUMNS * QS_COLUMN])
{
    size_t columns = qs_block_columns(run->form, run->influences);
    size_t room = QS_STAGE_COLUMNS / (columns + (work->job.tangents ? QS_TANGENT_COLUMNS : 0)) * QS_COLUMN;
    size_t count = end - first < room ? end - first : room, padded = (count + QS_COLUMN - 1) / QS_COLUMN * QS_COLUMN;
    float *tangents = work->job.tangents ? stage + room * columns : NULL;
    memcpy(stage, run->floats + first * columns, padded * columns * sizeof *stage);
    if (tangents)
        memcpy(tangents, run->tangents + first * QS_TANGENT_COLUMNS, padded * QS_TANGENT_COLUMNS * sizeof *stage);
    for (size_t lane = 0; lane < count; lane += QS_COLUMN)
        add_patches(work, run, run->patches[(first + lane) / QS_COLUMN], stage + lane * columns,
                    tangents ? tangents + lane * QS_TANGENT_COLUMNS : NULL);
    return (qs_block_run){ run->form,
                           run->influences,
                           (uint32_t)count,
                           run->consecutive_lanes > first ? run->consecutive_lanes - (uint32_t)first : 0,
                           stage,
                           tangents,
                           run->vertices + first,
                           run->joints + (run->form & QS_BLOCK_MIXED ? first : first / QS_NARROWEST) * run->influences,
                           NULL };
}

#endif
