#include "qrotsim/decimal.h"
#include "qrotsim/log.h"

static void write_row(FILE *out, const qs_spin_state *state)
{
    const double *q = state->orientation, *w = state->omega;
    const double values[] = { state->time, q[0], q[1], q[2], q[3], w[0], w[1], w[2] };
    char row[(COUNT_OF(values) + 1) * DECIMAL_SIZE], *end = row;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        end = decimal_write(end, values[i]);
        *end++ = ',';
    }
    *end++ = state->touching ? '1' : '0';
    *end++ = '\n';
    fwrite(row, 1, (size_t)(end - row), out);
}

bool log_write(FILE *out, const scenario *scene, const frame_plan *plan, qs_error *err)
{
    playback play;
    if (!playback_open(&play, scene, err))
        return false;
    fputs("time,qx,qy,qz,qw,wx,wy,wz,touching\n", out);
    bool ok = true;
    for (uint64_t i = 0; ok && i < plan->count && !ferror(out); i++) {
        const qs_spin_state *state = playback_at(&play, plan_time(plan, i), err);
        ok = state != NULL;
        if (ok)
            write_row(out, state);
    }
    playback_close(&play);
    return ok;
}
