#include "import/image/decode.h"

bool qs_image_reserve(qs_loader *loader, qs_image *image, uint32_t width, uint32_t height, uint32_t working_bytes)
{
    uint64_t pixel_count = (uint64_t)width * height;
    if (!qs_within(loader, NULL, pixel_count, max_image_pixels, "pixels") ||
        !qs_within(loader, NULL, loader->budget.used + pixel_count * (4 + working_bytes), max_memory,
                   "bytes of memory"))
        return false;
    *image = (qs_image){ width, height, qs_keep_raw(loader, pixel_count, 4) };
    return image->pixels != NULL;
}
