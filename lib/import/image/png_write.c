#include <png.h>
#include <zlib.h>

#include "qskin/image.h"
#include "runtime/base/error.h"

typedef struct writer {
    qs_sink sink;
    qs_error *err;
    bool refused;
} writer;

/* With valid arguments, all that can fail inside libpng is an allocation. */
static void on_error(png_structp png, const char *message)
{
    writer *self = png_get_error_ptr(png);
    qs_error_set(self->err, self->refused ? QS_ERR_WRITE : QS_ERR_MEMORY, "cannot write the PNG: %s", message);
    png_longjmp(png, 1);
}

static void write_bytes(png_structp png, png_bytep data, size_t size)
{
    writer *self = png_get_io_ptr(png);
    self->refused = !self->sink.write(self->sink.user, data, size);
    if (self->refused)
        png_error(png, "the output was refused");
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static void write_pixels(png_structp png, png_infop info, const qs_image *image, uint32_t flags)
{
    bool alpha = !(flags & QS_PNG_NO_ALPHA);
    png_set_IHDR(png, info, image->width, image->height, 8, alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* By default libpng tries five filters on each row and searches for matches, which takes several times as long. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_level(png, 1);
    png_set_compression_strategy(png, Z_RLE);
    png_set_compression_buffer_size(png, 1 << 16);
    png_write_info(png, info);
    if (!alpha)
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (size_t y = 0; y < image->height; y++)
        png_write_row(png, image->pixels + y * image->width * 4);
    png_write_end(png, info);
}

static bool write_guarded(png_structp png, png_infop info, const qs_image *image, uint32_t flags)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    write_pixels(png, info, image, flags);
    return true;
}

bool qs_image_write_png(const qs_image *image, uint32_t flags, qs_sink sink, qs_error *err)
{
    if (!image || !image->pixels || !sink.write || (flags & ~(uint32_t)QS_PNG_NO_ALPHA))
        return qs_fail(err, QS_ERR_ARGUMENT, "writing a PNG needs pixels, a sink and known flags");
    if (!image->width || !image->height || image->width > PNG_USER_WIDTH_MAX || image->height > PNG_USER_HEIGHT_MAX)
        return qs_fail(err, QS_ERR_ARGUMENT, "a PNG cannot be %ux%u pixels", image->width, image->height);

    writer self = { .sink = sink, .err = err };
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &self, on_error, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &self, write_bytes, flush_nothing);
    bool ok = info ? write_guarded(png, info, image, flags) : qs_fail(err, QS_ERR_MEMORY, "out of memory");
    png_destroy_write_struct(&png, &info);
    return ok;
}
