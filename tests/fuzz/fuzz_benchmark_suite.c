/* Reads a suite file and turns it into rows. */
// seeds: bench/suites/*.json testdata/benchmark/suite-*.json
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "qskinbench/plan/suite.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static user_shaders none;
    suite s;
    qs_load_opts opts = fuzz_opts();
    qs_error err;
    if (!suite_read(&s, &(qs_source){ "suite.json", size ? data : (const uint8_t *)"", size, NULL }, &opts, &none,
                    &err)) {
        if (strcmp(err.file, "suite.json") != 0)
            abort();
        return 0;
    }
    results plan = { 0 };
    for (size_t i = 0; i < s.set_count && add_rows(&plan, &s.sets[i], &none, &err); i++)
        continue;
    for (const row *r = plan.rows; r < plan.rows + plan.row_count; r++) {
        uint64_t chosen = 0;
        if (r->key.is_gpu && !choose(&chosen, TECHNIQUES, r->key.technique, &none, &err))
            abort();
    }
    results_release(&plan);
    suite_release(&s);
    return 0;
}
