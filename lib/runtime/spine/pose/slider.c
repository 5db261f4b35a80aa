/* Slider constraints. A slider mixes one clip into the pose, at a time that is either keyed or driven by a property of
 * a bone, such as its rotation. The clip can change anything that a clip can, including the settings of the constraints
 * that run after it. */
#include "runtime/spine/pose/solver.h"

/* The time must still be finite as a float. */
#define LATEST_TIME 1e30

static double slider_time(const spine_solver *solver, const spine_constraint *constraint, double duration)
{
    static const double no_offsets[BONE_PROPERTIES];
    const spine_slider *slider = &constraint->slider;
    double time = constraint_values(solver, constraint)[SLIDER_TIME];
    if (constraint->target != NONE) {
        const spine_mapping *mapping = &slider->time;
        double property =
            qs_spine_read_property(solver, (uint32_t)constraint->target, mapping->from, slider->local, no_offsets);
        time = mapping->to_offset + (property - mapping->from_offset) * mapping->scale;
    }
    if (slider->loop && duration > 0)
        time -= duration * floor(time / duration);
    /* If unstable physics has made the property NaN, fmax turns that into 0. */
    return fmin(fmax(time, 0), LATEST_TIME);
}

bool qs_spine_solve_slider(spine_solver *solver, const spine_constraint *constraint)
{
    const spine_clip *clip = &solver->skeleton->clips[constraint->slider.clip];
    spine_mixing mixing = {
        .mode = MIXING_SLIDER,
        .time = (float)slider_time(solver, constraint, clip->info.duration),
        .weight = constraint_values(solver, constraint)[SLIDER_MIX],
        .additive = constraint->slider.additive,
    };
    qs_spine_apply_clip(solver, &solver->pose, clip, &mixing);
    /* The bones that the clip keys need new local matrices, and then new world transforms. Those matrices now differ
     * from the setup's by more than one clip, so the next solve must reset them all. */
    qs_spine_map_clip(solver, clip);
    solver->mapped = NULL;
    for (uint32_t i = 0; i < clip->shifted.count; i++)
        mark_stale(solver, clip->shifted.items[i]);
    for (uint32_t i = 0; i < clip->shaped.count; i++)
        mark_stale(solver, clip->shaped.items[i]);
    return true;
}
