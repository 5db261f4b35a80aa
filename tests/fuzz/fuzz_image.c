// seeds: testdata/images/*
#include <stdlib.h>

#include "fuzz.h"
#include "qskin/image.h"

static bool discard(void *user, const void *data, size_t size)
{
    (void)user;
    (void)data;
    (void)size;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qs_load_opts opts = fuzz_opts();
    qs_image *image = qs_image_load(&(qs_source){ .path = "fuzz", .data = data, .size = size }, &opts, NULL);
    bool fits_png = image && image->width < 1000000 && image->height < 1000000;
    if (fits_png && !qs_image_write_png(image, 0, (qs_sink){ discard, NULL }, NULL))
        abort();
    qs_image_free(image);
    return 0;
}
