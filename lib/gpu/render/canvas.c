#include "gpu/render/canvas.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SUPERSAMPLE = 8, /* so that a pixel's samples sum within 16 bits */
    MAX_SAMPLES = 1 << 26,
    RECIPROCAL_BITS = 22, /* with which multiplying by a reciprocal divides any such sum exactly */
    BAND_BYTES = 1 << 19  /* samples are read back this many at a time, and averaged while still in the cache */
};

/* Four channels at once, and four samples of them. Neither needs alignment. */
typedef uint16_t channel_sums __attribute__((vector_size(8), aligned(2), may_alias));
typedef uint16_t wide_samples __attribute__((vector_size(32), aligned(2), may_alias));
typedef uint8_t narrow_samples __attribute__((vector_size(16), aligned(1), may_alias));

static bool choose_supersample(qs_gl_canvas_info *info, qs_error *err)
{
    GLint viewport[2] = { 0 };
    glGetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport);
    GLint largest = qs_gl_integer(GL_MAX_RENDERBUFFER_SIZE);
    for (size_t i = 0; i < 2; i++)
        largest = viewport[i] < largest ? viewport[i] : largest;
    uint64_t side = info->width > info->height ? info->width : info->height;
    if (side > (uint64_t)largest)
        return qs_fail(err, QS_ERR_DEVICE, "this device draws at most %d pixels a side, not %ux%u", largest,
                       info->width, info->height);
    while (info->supersample > 1 &&
           (side * info->supersample > (uint64_t)largest ||
            (uint64_t)info->width * info->height * info->supersample * info->supersample > MAX_SAMPLES))
        info->supersample--;
    return true;
}

static bool allocate_band(qs_gl_canvas *canvas, qs_error *err)
{
    size_t row_bytes = (size_t)canvas->info.width * canvas->info.supersample * 4;
    canvas->band_rows = (uint32_t)(1 + BAND_BYTES / (row_bytes * canvas->info.supersample));
    /* Padded, so that summing needs no tail. */
    canvas->band = calloc(row_bytes * canvas->info.supersample * canvas->band_rows + sizeof(narrow_samples), 1);
    canvas->sums = calloc(row_bytes + sizeof(narrow_samples), sizeof *canvas->sums);
    return (canvas->band && canvas->sums) || qs_fail(err, QS_ERR_MEMORY, "out of memory");
}

static bool attach_buffers(qs_gl_canvas *canvas, qs_error *err)
{
    static const GLenum formats[] = { GL_RGBA8, GL_DEPTH24_STENCIL8 };
    static const GLenum attachments[] = { GL_COLOR_ATTACHMENT0, GL_DEPTH_STENCIL_ATTACHMENT };
    const qs_gl_canvas_info *info = &canvas->info;
    glGenFramebuffers(1, &canvas->framebuffer);
    glGenRenderbuffers(2, canvas->renderbuffers);
    qs_gl_canvas_bind(canvas);
    for (size_t i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, canvas->renderbuffers[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, formats[i], (GLsizei)(info->width * info->supersample),
                              (GLsizei)(info->height * info->supersample));
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachments[i], GL_RENDERBUFFER, canvas->renderbuffers[i]);
    }
    if (!qs_gl_check("making room for the picture", err))
        return false;
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE ||
           qs_fail(err, QS_ERR_DEVICE, "this device cannot draw a picture of %ux%u", info->width, info->height);
}

qs_gl_canvas *qs_gl_canvas_create(qs_gl *gl, uint32_t width, uint32_t height, uint32_t supersample, qs_error *err)
{
    if (!gl || !width || !height || !supersample || supersample > MAX_SUPERSAMPLE) {
        qs_error_set(err, QS_ERR_ARGUMENT, "a canvas needs a context, a size, and 1 to %d samples a side",
                     MAX_SUPERSAMPLE);
        return NULL;
    }
    qs_gl_canvas *canvas = calloc(1, sizeof *canvas);
    if (!canvas) {
        qs_error_set(err, QS_ERR_MEMORY, "out of memory");
        return NULL;
    }
    canvas->info = (qs_gl_canvas_info){ width, height, supersample };
    if (choose_supersample(&canvas->info, err) && allocate_band(canvas, err) && attach_buffers(canvas, err))
        return canvas;
    qs_gl_canvas_free(canvas);
    return NULL;
}

void qs_gl_canvas_free(qs_gl_canvas *canvas)
{
    if (!canvas)
        return;
    glDeleteFramebuffers(1, &canvas->framebuffer);
    glDeleteRenderbuffers(2, canvas->renderbuffers);
    free(canvas->band);
    free(canvas->sums);
    free(canvas);
}

const qs_gl_canvas_info *qs_gl_canvas_describe(const qs_gl_canvas *canvas)
{
    return &canvas->info;
}

void qs_gl_canvas_bind(const qs_gl_canvas *canvas)
{
    const qs_gl_canvas_info *info = &canvas->info;
    glBindFramebuffer(GL_FRAMEBUFFER, canvas->framebuffer);
    glViewport(0, 0, (GLsizei)(info->width * info->supersample), (GLsizei)(info->height * info->supersample));
}

void qs_gl_canvas_clear(qs_gl_canvas *canvas, const float color[4])
{
    qs_gl_canvas_bind(canvas);
    glDisable(GL_DITHER);
    glClearColor(color[0] * color[3], color[1] * color[3], color[2] * color[3], color[3]);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

/* Light that was added over nothing has more colour than alpha, which a PNG can hold only by raising the alpha. */
static void store_translucent(channel_sums sum, uint32_t samples, uint8_t pixel[4])
{
    uint32_t alpha = sum[3];
    for (int c = 0; c < 3; c++)
        alpha = sum[c] > alpha ? sum[c] : alpha;
    pixel[3] = (uint8_t)((alpha + samples / 2) / samples);
    for (int c = 0; c < 3; c++)
        pixel[c] = (uint8_t)(pixel[3] ? (sum[c] * 255u + alpha / 2) / alpha : 0);
}

static void resolve_row(const qs_gl_canvas *canvas, const uint8_t *samples, uint8_t *pixels)
{
    size_t side = canvas->info.supersample, width = canvas->info.width, row_bytes = width * side * 4;
    for (size_t at = 0; at < row_bytes; at += sizeof(narrow_samples)) {
        wide_samples sum = { 0 };
        for (size_t row = 0; row < side; row++)
            sum += __builtin_convertvector(*(const narrow_samples *)(samples + row * row_bytes + at), wide_samples);
        *(wide_samples *)(canvas->sums + at) = sum;
    }

    const channel_sums *columns = (const channel_sums *)canvas->sums;
    uint32_t count = (uint32_t)(side * side), reciprocal = (1u << RECIPROCAL_BITS) / count + 1;
    uint64_t previous = UINT64_MAX;
    uint8_t pixel[4] = { 0 };
    for (size_t x = 0; x < width; x++, pixels += 4) {
        channel_sums sum = *columns++;
        for (size_t column = 1; column < side; column++)
            sum += *columns++;
        /* Most of a picture is background, whose pixels repeat. */
        if ((uint64_t)sum != previous && sum[3] == 255 * count) {
            for (int c = 0; c < 4; c++)
                pixel[c] = (uint8_t)((sum[c] + count / 2) * reciprocal >> RECIPROCAL_BITS);
        } else if ((uint64_t)sum != previous) {
            store_translucent(sum, count, pixel);
        }
        previous = (uint64_t)sum;
        memcpy(pixels, pixel, 4);
    }
}

bool qs_gl_canvas_read(qs_gl_canvas *canvas, qs_image *image, qs_error *err)
{
    const qs_gl_canvas_info *info = &canvas->info;
    if (!image || !image->pixels || image->width != info->width || image->height != info->height)
        return qs_fail(err, QS_ERR_ARGUMENT, "the image must have the canvas's size, %ux%u", info->width, info->height);
    qs_gl_canvas_bind(canvas);
    size_t side = info->supersample, pixel_row_bytes = (size_t)info->width * 4;
    for (size_t bottom = 0; bottom < info->height; bottom += canvas->band_rows) {
        size_t rows = info->height - bottom < canvas->band_rows ? info->height - bottom : canvas->band_rows;
        glReadPixels(0, (GLint)(bottom * side), (GLsizei)(info->width * side), (GLsizei)(rows * side), GL_RGBA,
                     GL_UNSIGNED_BYTE, canvas->band);
        for (size_t row = 0; row < rows; row++)
            resolve_row(canvas, canvas->band + row * side * side * pixel_row_bytes,
                        image->pixels + (info->height - 1 - bottom - row) * pixel_row_bytes);
    }
    return qs_gl_check("drawing the picture", err);
}
