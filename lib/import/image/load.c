#include "import/image/decode.h"

typedef struct owned_image {
    qs_image image;
    qs_arena arena;
} owned_image;

/* TGA comes last, since it has no signature. */
static const struct {
    bool (*recognises)(const uint8_t *data, size_t size);
    bool (*decode)(qs_loader *loader, qs_image *image);
} formats[] = {
    { qs_is_png, qs_decode_png },
    { qs_is_jpeg, qs_decode_jpeg },
    { qs_is_webp, qs_decode_webp },
    { qs_is_tga, qs_decode_tga },
};

static bool decode(qs_loader *loader, qs_image *image)
{
    for (size_t i = 0; i < QS_COUNT(formats); i++) {
        if (formats[i].recognises((const uint8_t *)loader->data, loader->size))
            return formats[i].decode(loader, image);
    }
    return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "this is not a PNG, TGA, JPEG or WebP image");
}

qs_image *qs_image_load(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_loader loader;
    if (!qs_loader_begin(&loader, opts, err))
        return NULL;
    owned_image *owned = qs_loader_open(&loader, source) ? qs_keep(&loader, 1, sizeof *owned) : NULL;
    if (!owned || !decode(&loader, &owned->image)) {
        qs_loader_abandon(&loader);
        return NULL;
    }
    owned->arena = qs_loader_finish(&loader);
    return &owned->image;
}

void qs_image_free(qs_image *image)
{
    if (!image)
        return;
    qs_arena arena = ((owned_image *)image)->arena;
    qs_arena_release(&arena);
}
