/* Failing each allocation of a load, and cutting its input at each byte. */
#include <string.h>

#include "support/support.h"

static bool load_counted(load_function load, const qs_source *source, counting_heap *heap, qs_error *err)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.allocator = counting_allocator(heap);
    *err = (qs_error){ 0 };
    bool loaded = load(source, &opts, err);
    assert_int_equal(heap->live_blocks, 0);
    return loaded;
}

void sweep_allocations(load_function load, qs_source source)
{
    qs_error err;
    counting_heap whole = { 0 };
    if (!load_counted(load, &source, &whole, &err))
        fail_msg("%s does not load: %s", source.path, err.message);
    assert_true(whole.allocations > 0);
    for (size_t failing = 1; failing <= whole.allocations; failing++) {
        counting_heap heap = { .fail_at = failing };
        if (load_counted(load, &source, &heap, &err) || err.code != QS_ERR_MEMORY)
            fail_msg("failing allocation %zu gave code %d: %s", failing, err.code, err.message);
    }
}

size_t sweep_truncations(load_function load, qs_source source)
{
    size_t refused = 0;
    for (qs_source cut = source; cut.size-- > 0;) {
        qs_error err;
        counting_heap heap = { 0 };
        if (load_counted(load, &cut, &heap, &err))
            continue;
        refused++;
        if (err.code == QS_OK || !err.message[0] || strcmp(err.file, source.path) != 0)
            fail_msg("a cut at %zu gave code %d in \"%s\": %s", cut.size, err.code, err.file, err.message);
    }
    return refused;
}
