/* The decoders behind qs_image_load. Each reads the loader's input. */
#ifndef QS_IMPORT_IMAGE_DECODE_H
#define QS_IMPORT_IMAGE_DECODE_H

#include "qskin/image.h"
#include "runtime/base/loader.h"

/* Checks the size against the limits, and allocates the pixels in the loader's result. `working_bytes` is what the
 * decoder takes from malloc for each pixel. */
bool qs_image_reserve(qs_loader *loader, qs_image *image, uint32_t width, uint32_t height, uint32_t working_bytes);

bool qs_is_png(const uint8_t *data, size_t size);
bool qs_is_jpeg(const uint8_t *data, size_t size);
bool qs_is_webp(const uint8_t *data, size_t size);
bool qs_is_tga(const uint8_t *data, size_t size);

bool qs_decode_png(qs_loader *loader, qs_image *image);
bool qs_decode_jpeg(qs_loader *loader, qs_image *image);
bool qs_decode_webp(qs_loader *loader, qs_image *image);
bool qs_decode_tga(qs_loader *loader, qs_image *image);

/* Returns RGBA pixels, which the caller frees. On failure it returns NULL, and `reason` gets stb_image's message. */
uint8_t *qs_stb_decode(const void *data, int size, int *width, int *height, const char **reason);

#endif
