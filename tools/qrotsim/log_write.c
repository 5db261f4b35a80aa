#include "qrotsim/log.h"

bool log_write(FILE *out, const scenario *scene, const frame_plan *plan, qs_error *err)
{
    player play;
    if (!player_open(&play, scene, err))
        return false;
    fputs("time,qx,qy,qz,qw,wx,wy,wz,touching\n", out);
    bool ok = true;
    for (uint64_t i = 0; ok && i < plan->count && !ferror(out); i++) {
        const qs_spin_state *state = player_at(&play, plan_time(plan, i), err);
        ok = state != NULL;
        if (!ok)
            break;
        /* Seventeen digits give back the same bits. Adding 0 turns -0 into 0. */
        const double *q = state->orientation, *w = state->omega;
        fprintf(out, "%.17g,%.17g,%.17g,%.17g,%.17g,%.17g,%.17g,%.17g,%d\n", state->time, q[0] + 0.0, q[1] + 0.0,
                q[2] + 0.0, q[3] + 0.0, w[0] + 0.0, w[1] + 0.0, w[2] + 0.0, state->touching);
    }
    player_close(&play);
    return ok;
}
