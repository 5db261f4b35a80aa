/* Physics for a pose that is asked for by its clip and time. It runs in fixed steps from time 0, so the pose depends on
 * nothing else; the state is kept only so that playing forward need not start again. */
#include "runtime/spine/pose/animator.h"

enum { STEPS_PER_SECOND = 60 };

/* Both are fractions of a step. A time that was printed with four decimals still reaches its step, and one printed with
 * seven digits counts as exactly that step. */
static const double reach_margin = 0.01, same_margin = 0.001;

static float step_time(const spine_replay *replay, uint64_t step)
{
    double time = (double)step / STEPS_PER_SECOND;
    return (float)(replay->loops ? qs_clip_time(&replay->clip->info, time, QS_POSE_LOOP) : time);
}

static void take_step(spine_solver *solver, spine_replay *replay)
{
    spine_simulation *simulation = &replay->simulation;
    float now = step_time(replay, replay->steps);
    if (replay->steps == 0) {
        qs_spine_reset_simulation(solver->skeleton, simulation, NONE);
    } else if (replay->clip->has_resets) {
        float before = step_time(replay, replay->steps - 1);
        qs_spine_fire_resets(solver->skeleton, simulation, replay->clip, before, now < before ? INFINITY : now);
        if (now < before)
            qs_spine_fire_resets(solver->skeleton, simulation, replay->clip, -INFINITY, now);
    }
    simulation->elapsed = 1.0 / STEPS_PER_SECOND;
    qs_spine_solve_clip(solver, replay->clip, now, simulation);
    simulation->elapsed = 0;
    replay->steps++;
}

/* Between steps, the clip is at its own time and the springs are as the step before left them. */
bool qs_spine_replay(spine_solver *solver, spine_replay *replay, const spine_clip *clip, double time, uint32_t flags,
                     qs_error *err)
{
    bool loops = flags & QS_POSE_LOOP;
    double in_clip = qs_clip_time(&clip->info, time, flags), run = loops && time >= 0 ? time : in_clip;
    if (run > solver->skeleton->max_seconds)
        return qs_fail(err, QS_ERR_LIMIT, "%.0f seconds of physics are more than the limit of %.0f (max_seconds)", run,
                       solver->skeleton->max_seconds);
    uint64_t last = (uint64_t)(run * STEPS_PER_SECOND + reach_margin);
    if (clip != replay->clip || loops != replay->loops || replay->steps > last + 1)
        replay->steps = 0;
    replay->clip = clip;
    replay->loops = loops;

    bool on_step = fabs(run * STEPS_PER_SECOND - (double)last) < same_margin, posed = replay->steps <= last;
    while (replay->steps <= last)
        take_step(solver, replay);
    if (!on_step || !posed)
        qs_spine_solve_clip(solver, clip, on_step ? step_time(replay, last) : (float)in_clip, &replay->simulation);
    return true;
}
