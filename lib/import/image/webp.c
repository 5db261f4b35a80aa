#include <string.h>
#include <webp/decode.h>

#include "import/image/decode.h"

enum { WORKING_BYTES_PER_PIXEL = 6 }; /* the most that libwebp holds: a lossy image with a lossless alpha plane */

bool qs_is_webp(const uint8_t *data, size_t size)
{
    return size >= 12 && memcmp(data, "RIFF", 4) == 0 && memcmp(data + 8, "WEBP", 4) == 0;
}

static bool check_status(qs_loader *loader, VP8StatusCode status)
{
    if (status == VP8_STATUS_OUT_OF_MEMORY)
        return qs_reject_as(loader, QS_ERR_MEMORY, NULL, "out of memory");
    return status == VP8_STATUS_OK ||
           qs_reject(loader, NULL, "damaged WebP: %s",
                     status == VP8_STATUS_NOT_ENOUGH_DATA ? "the file is cut short" : "it cannot be decoded");
}

bool qs_decode_webp(qs_loader *loader, qs_image *image)
{
    const uint8_t *data = (const uint8_t *)loader->data;
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "this libwebp is not the one that qskin was built for");
    if (!check_status(loader, WebPGetFeatures(data, loader->size, &config.input)))
        return false;
    if (config.input.has_animation)
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "this WebP is animated; save one frame of it");
    int width = config.input.width, height = config.input.height;
    if (!qs_image_reserve(loader, image, (uint32_t)width, (uint32_t)height, WORKING_BYTES_PER_PIXEL))
        return false;
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){ image->pixels, 4 * width, (size_t)width * (size_t)height * 4 };
    return check_status(loader, WebPDecode(data, loader->size, &config));
}
