/* Sliders: a clip mixed into the pose, at a time that is keyed or that a bone's property sets. It can change
 * anything that a clip can, later constraints' values included, and the bones that it keys go stale. */
#include "runtime/spine/pose/solver.h"

static double slider_time(const spine_solver *solver, const spine_constraint *constraint, double duration)
{
    static const double no_offsets[BONE_PROPERTIES];
    const spine_slider *slider = &constraint->slider;
    double time = constraint_values(solver, constraint)[SLIDER_TIME];
    if (constraint->target != NONE) {
        const spine_mapping *map = &slider->time;
        double seen =
            qs_spine_read_property(solver, (uint32_t)constraint->target, map->from, slider->local, no_offsets);
        time = map->to_offset + (seen - map->from_offset) * map->scale;
    }
    if (slider->loop && duration > 0)
        time -= duration * floor(time / duration);
    /* fmax also disposes of a NaN from a runaway pose. */
    return fmin(fmax(time, 0), 1e30);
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
    qs_spine_map_clip(solver, clip);
    solver->mapped = NULL;
    for (uint32_t i = 0; i < clip->shifted.count; i++)
        mark_stale(solver, clip->shifted.items[i]);
    for (uint32_t i = 0; i < clip->shaped.count; i++)
        mark_stale(solver, clip->shaped.items[i]);
    return true;
}
