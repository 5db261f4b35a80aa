#include <png.h>
#include <string.h>

#include "import/image/decode.h"

/* Deflate cannot do better than this, so a file that claims more is cut short or false. */
enum { MAX_DEFLATE_RATIO = 1032 };

typedef struct reader {
    qs_loader *loader;
    size_t position;
    bool out_of_memory; /* the loader has then set the error */
} reader;

static void *allocate(png_structp png, png_alloc_size_t size)
{
    reader *self = png_get_mem_ptr(png);
    void *block = self->out_of_memory ? NULL : qs_scratch_raw(self->loader, size, 1);
    self->out_of_memory = !block;
    return block;
}

/* The scratch arena is released whole. */
static void release(png_structp png, void *block)
{
    (void)png;
    (void)block;
}

static void on_error(png_structp png, const char *message)
{
    reader *self = png_get_error_ptr(png);
    if (!self->out_of_memory)
        qs_loader_error(self->loader, QS_ERR_INPUT, self->loader->data + self->position, "damaged PNG: %s", message);
    png_longjmp(png, 1);
}

/* libpng warns of faults that leave the pixels as they are. */
static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep out, size_t size)
{
    reader *self = png_get_io_ptr(png);
    if (size > self->loader->size - self->position)
        png_error(png, "the file is cut short");
    memcpy(out, self->loader->data + self->position, size);
    self->position += size;
}

static bool read_pixels(reader *self, png_structp png, png_infop info, qs_image *image)
{
    png_set_read_fn(png, self, read_bytes);
    /* Skips text and colour profiles, which can expand hugely. Transparency is still read. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (!qs_within(self->loader, NULL, (uint64_t)width * height, max_image_pixels, "pixels"))
        return false;
    if ((uint64_t)png_get_rowbytes(png, info) * height / MAX_DEFLATE_RATIO > self->loader->size)
        png_error(png, "the file is too short for its width and height");
    if (!qs_image_reserve(self->loader, image, width, height, 0))
        return false;

    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < height; y++)
            png_read_row(png, image->pixels + y * width * 4, NULL);
    }
    return !self->out_of_memory;
}

static bool read_guarded(reader *self, png_structp png, png_infop info, qs_image *image)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_pixels(self, png, info, image);
}

bool qs_is_png(const uint8_t *data, size_t size)
{
    return size >= 8 && png_sig_cmp(data, 0, 8) == 0;
}

bool qs_decode_png(qs_loader *loader, qs_image *image)
{
    reader self = { .loader = loader };
    png_structp png =
        png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &self, on_error, on_warning, &self, allocate, release);
    png_infop info = png_create_info_struct(png);
    bool ok = info && read_guarded(&self, png, info, image);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}
