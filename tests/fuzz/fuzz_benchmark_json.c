/* Reads a stored run, compares it with itself, and writes both in every format. */
// seeds: testdata/benchmark/run-*.json
#include <stdlib.h>

#include "fuzz.h"
#include "qskinbench/output/formats.h"

static void require_readable(const char *json, size_t size, const results *original)
{
    results again;
    qs_error err;
    if (!results_read(&again, &(qs_source){ "again.json", json, size, NULL }, &(qs_load_opts)QS_LOAD_DEFAULTS, &err) ||
        again.row_count != original->row_count)
        abort();
    results_release(&again);
}

static void write_every_format(findings what)
{
    for (format f = FORMAT_JSON; f <= FORMAT_TEXT; f++) {
        char *text = NULL;
        size_t size = 0;
        FILE *out = must_exist(open_memstream(&text, &size));
        write_format(out, f, what);
        fclose(out);
        if (f == FORMAT_JSON && what.run)
            require_readable(text, size, what.run);
        free(text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    results run;
    qs_load_opts opts = fuzz_opts();
    qs_error err;
    if (!results_read(&run, &(qs_source){ "run.json", size ? data : (const uint8_t *)"", size, NULL }, &opts, &err))
        return 0;
    write_every_format((findings){ .run = &run });
    comparison c = { &run, &run, .threshold = 0.1 };
    if (compare_runs(&c, &err)) {
        if (c.failures > 0)
            abort();
        write_every_format((findings){ .comparison = &c });
        comparison_release(&c);
    }
    results_release(&run);
    return 0;
}
