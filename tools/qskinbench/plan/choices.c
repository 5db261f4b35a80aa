/* The names and ranges that a suite or the command line may use. */
#include <math.h>
#include <string.h>

#include "common/suggest.h"
#include "qskinbench/measure/cpu_row.h"
#include "qskinbench/measure/gpu_row.h"
#include "qskinbench/plan/suite.h"

const char *choice_name(dimension d, uint32_t index, const user_shaders *shaders)
{
    technique found;
    if (d == TECHNIQUES)
        return technique_at(shaders, index, &found) ? found.name : NULL;
    if (d == STORAGES)
        return qs_gl_storage_at(index);
    for (uint32_t i = 0;; i++) {
        const char *name = d == STAGES ? stages[i].name : cpu_jobs[i].name;
        if (!name || i == index)
            return name;
    }
}

bool choose(uint64_t *chosen, dimension d, const char *name, const user_shaders *shaders, qs_error *err)
{
    static const char *const kinds[DIMENSION_COUNT] = { "stage", "technique", "storage", "CPU job" };
    suggestion names = { .given = name };
    for (uint32_t i = 0; choice_name(d, i, shaders); i++) {
        if (strcmp(choice_name(d, i, shaders), name) == 0) {
            *chosen |= UINT64_C(1) << i;
            return true;
        }
        suggestion_offer(&names, choice_name(d, i, shaders));
    }
    return tool_fail(err, QS_ERR_ARGUMENT, NULL, "no %s is named \"%.100s\"; %s", kinds[d], name,
                     suggestion_advice(&names));
}

bool find_axis(axis *found, const char *name, qs_error *err)
{
    suggestion names = { .given = name };
    for (*found = 0; *found < AXIS_COUNT; ++*found) {
        if (strcmp(axis_names[*found], name) == 0)
            return true;
        suggestion_offer(&names, axis_names[*found]);
    }
    return tool_fail(err, QS_ERR_ARGUMENT, NULL, "\"%.100s\" cannot be swept; %s", name, suggestion_advice(&names));
}

bool sweep_add(sweep *s, axis a, double value, qs_error *err)
{
    static const uint32_t highest[AXIS_COUNT] = { MAX_PALETTE_JOINTS, 16, 4000000, 100000, 1 << 18 };
    if (!(value >= 1 && value <= highest[a] && value == floor(value)))
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "%s takes whole numbers from 1 to %u", axis_names[a], highest[a]);
    if (s->count == MAX_SWEEP_VALUES)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "%s takes at most %d values", axis_names[a], MAX_SWEEP_VALUES);
    s->values[s->count++] = (uint32_t)value;
    return true;
}
