/* Slopes are finite differences, each of which is a whole replay. */
#include "qrotsim/fit/descent.h"

#include <string.h>

#include "common/allocate.h"

enum { MOST_STEPS = 25, MOST_RETRIES = 4 };
static const double NUDGE = 1e-3;
static const double LEAST_GAIN = 0.003; /* of the cost, for a step to be worth another */
static const double EXACT = 1e-20;      /* a cost that is all rounding */

const setting OFFSET = { "offset", offsetof(guess, offset), .least = -MOST_OFFSET, .most = MOST_OFFSET, .unit = 0.05 };

/* The normal equations, with the right-hand side as the last column. */
typedef struct equations {
    double rows[MOST_UNKNOWNS][MOST_UNKNOWNS + 1];
} equations;

bool descent_open(descent *self, const stored_log *log, qs_error *err)
{
    bool ok = matcher_open(&self->match, log, &self->best.scene, err) &&
              (self->residuals = allocate_zeroed(log->count, sizeof(vector), err));
    for (size_t i = 0; ok && i < self->count; i++)
        ok = (self->slopes[i] = allocate_zeroed(log->count, sizeof(vector), err)) != NULL;
    return ok;
}

void descent_close(descent *self)
{
    matcher_close(&self->match);
    free(self->residuals);
    for (size_t i = 0; i < MOST_UNKNOWNS; i++)
        free(self->slopes[i]);
}

void descent_fix(descent *self, const setting *which)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (self->unknowns[i] != which)
            self->unknowns[kept++] = self->unknowns[i];
    }
    self->count = kept;
}

void descent_use(descent *self, residual_kind kind)
{
    self->kind = kind;
    self->best.cost = matcher_compare(&self->match, &self->best.scene, self->best.offset, kind, self->residuals);
}

double descent_cost(descent *self, const guess *other)
{
    return matcher_compare(&self->match, &other->scene, other->offset, self->kind, self->slopes[0]);
}

bool descent_offer(descent *self, guess other, double limit)
{
    other.offset = fmin(fmax(other.offset, -MOST_OFFSET), MOST_OFFSET);
    other.cost = descent_cost(self, &other);
    if (!(other.cost < limit))
        return false;
    self->best = other;
    memcpy(self->residuals, self->slopes[0], self->match.log->count * sizeof(vector));
    return true;
}

/* Returns false if the unknown is already at its bound on that side. */
static bool move(const descent *self, guess *moved, size_t unknown, double step)
{
    const setting *which = self->unknowns[unknown];
    double *value = setting_in(which, moved), before = *value;
    double change = which->unit > 0 ? step * which->unit : (before + which->floor) * expm1(step);
    *value = fmin(fmax(before + change, which->least), which->most);
    return *value != before;
}

static void find_slope(descent *self, size_t unknown)
{
    /* A model that steps by frames is a staircase in time, which has a slope only across a whole frame. */
    bool staircase = self->unknowns[unknown] == &OFFSET && physics_uses(&self->best.scene.physics, "fps");
    double step = staircase ? 1 / (self->best.scene.fps * OFFSET.unit) : NUDGE;
    guess nudged = self->best;
    if (!move(self, &nudged, unknown, step))
        move(self, &nudged, unknown, step = -step);
    vector *slope = self->slopes[unknown], none = { 0, 0, 0 };
    bool known = isfinite(matcher_compare(&self->match, &nudged.scene, nudged.offset, self->kind, slope));
    for (size_t i = 0; i < self->match.log->count; i++)
        slope[i] = known ? vector_add(none, 1 / step, vector_add(slope[i], -1, self->residuals[i])) : none;
}

static equations linearise(descent *self)
{
    size_t unknowns = self->count, count = self->match.log->count;
    equations normal = { 0 };
    for (size_t i = 0; i < unknowns; i++) {
        find_slope(self, i);
        for (size_t row = 0; row < count; row++) {
            for (size_t j = 0; j <= i; j++)
                normal.rows[i][j] += vector_dot(self->slopes[i][row], self->slopes[j][row]) / (double)count;
            normal.rows[i][MOST_UNKNOWNS] -= vector_dot(self->slopes[i][row], self->residuals[row]) / (double)count;
        }
        for (size_t j = 0; j < i; j++)
            normal.rows[j][i] = normal.rows[i][j];
    }
    return normal;
}

/* Gauss-Jordan, which needs no pivoting since `ridge` keeps the matrix positive definite. */
static void solve(equations normal, double ridge, double solution[MOST_UNKNOWNS])
{
    for (size_t i = 0; i < MOST_UNKNOWNS; i++)
        normal.rows[i][i] += ridge + 1e-12 * normal.rows[i][i] + EXACT;
    for (size_t i = 0; i < MOST_UNKNOWNS; i++) {
        for (size_t row = 0; row < MOST_UNKNOWNS; row++) {
            double share = row == i ? 0 : normal.rows[row][i] / normal.rows[i][i];
            for (size_t column = 0; column <= MOST_UNKNOWNS; column++)
                normal.rows[row][column] -= share * normal.rows[i][column];
        }
    }
    for (size_t i = 0; i < MOST_UNKNOWNS; i++)
        solution[i] = normal.rows[i][MOST_UNKNOWNS] / normal.rows[i][i];
}

static void hold_still(equations *normal, size_t unknown)
{
    for (size_t j = 0; j < MOST_UNKNOWNS; j++)
        normal->rows[unknown][j] = normal->rows[j][unknown] = 0;
    normal->rows[unknown][MOST_UNKNOWNS] = 0;
}

/* The ridge grows until the step is no longer than `reach`, which holds back most what the log says least about. */
static double step_within(const equations *normal, double reach, double step[MOST_UNKNOWNS])
{
    double ridge = 0;
    for (;;) {
        solve(*normal, ridge, step);
        double length = 0;
        for (size_t i = 0; i < MOST_UNKNOWNS; i++)
            length += step[i] * step[i];
        length = sqrt(length);
        if (!(length > reach))
            return length;
        ridge = fmax(2 * ridge, EXACT);
    }
}

static bool take_step(descent *self, const equations *normal)
{
    double reach = 1.5, step[MOST_UNKNOWNS];
    for (int attempt = 0; attempt < MOST_RETRIES; attempt++) {
        reach = step_within(normal, reach, step) / 3;
        guess next = self->best;
        bool moved = false;
        for (size_t i = 0; i < self->count; i++)
            moved |= move(self, &next, i, step[i]);
        if (!moved || descent_offer(self, next, self->best.cost))
            return moved;
    }
    return false;
}

void descent_run(descent *self)
{
    for (int steps = 0; steps < MOST_STEPS && self->count && self->best.cost > EXACT && isfinite(self->best.cost);
         steps++) {
        equations normal = linearise(self);
        for (size_t i = 0; i < self->count; i++) {
            guess probe = self->best;
            if (!move(self, &probe, i, copysign(NUDGE, normal.rows[i][MOST_UNKNOWNS])))
                hold_still(&normal, i);
        }
        double before = self->best.cost;
        if (!take_step(self, &normal) && self->unknowns[0] == &OFFSET) {
            /* The offset's slope misleads where the motion jumps, so the settings get a step of their own. */
            hold_still(&normal, 0);
            take_step(self, &normal);
        }
        if (self->best.cost > before * (1 - LEAST_GAIN))
            return;
    }
}

void descent_leverage(descent *self, double leverage[MOST_UNKNOWNS])
{
    equations normal = linearise(self);
    for (size_t i = 0; i < self->count; i++) {
        double inverse[MOST_UNKNOWNS];
        for (size_t j = 0; j < MOST_UNKNOWNS; j++)
            normal.rows[j][MOST_UNKNOWNS] = i == j;
        solve(normal, 0, inverse);
        leverage[i] = sqrt(1 / inverse[i]);
    }
}
