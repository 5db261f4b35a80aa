/* Gives the same bytes to the readers of .mtr files and of md5.cfg. */
#include <stdlib.h>

#include "fuzz.h"
#include "import/image/search.h"
#include "import/text/text.h"

static void check(qs_key_table *table)
{
    qs_key_table_sort(table);
    for (size_t i = 0; i < table->count; i++)
        if (!*table->items[i].text || !qs_key_table_find(table, table->items[i].key))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qs_load_opts opts = fuzz_opts();
    qs_image_search *search = qs_image_search_create(NULL, 0, &opts, NULL);
    if (search && qs_loader_open(&search->loader, &(qs_source){ .path = "fuzz", .data = data, .size = size }) &&
        qs_loader_decode_text(&search->loader)) {
        qs_read_materials(search, "base");
        qs_read_cube_config(search, "base", "fuzz.md5mesh");
        check(&search->materials);
        check(&search->skins);
    }
    qs_image_search_free(search);
    return 0;
}
