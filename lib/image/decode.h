/* The decoders behind qs_image_load. Each reads the loader's input. */
#ifndef QS_IMAGE_DECODE_H
#define QS_IMAGE_DECODE_H

#include "base/loader.h"
#include "qskin/image.h"

/* Checks the size against the limits, and allocates the pixels in the loader's result. */
bool qs_image_reserve(qs_loader *loader, qs_image *image, uint32_t width, uint32_t height);

bool qs_is_png(const uint8_t *data, size_t size);
bool qs_is_jpeg(const uint8_t *data, size_t size);
bool qs_is_tga(const uint8_t *data, size_t size);

bool qs_decode_png(qs_loader *loader, qs_image *image);
bool qs_decode_jpeg(qs_loader *loader, qs_image *image);
bool qs_decode_tga(qs_loader *loader, qs_image *image);

#endif
