/* --sheet: evenly spaced frames, shrunk into a grid, each above its number and its time. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/frames/target.h"
#include "common/output.h"

enum { MAX_TILE_SIDE = 256, GAP = 4, GLYPH_WIDTH = 5, GLYPH_HEIGHT = 7, LABEL_HEIGHT = GLYPH_HEIGHT + GAP };

static const uint8_t paper[4] = { 16, 18, 22, 255 }, ink[4] = { 210, 214, 222, 255 };

/* A byte for each column, with the top row in its lowest bit. */
static const char glyph_names[] = "0123456789.s";
static const uint8_t glyphs[][GLYPH_WIDTH] = {
    { 0x3e, 0x41, 0x41, 0x41, 0x3e }, { 0x00, 0x42, 0x7f, 0x40, 0x00 }, { 0x62, 0x51, 0x49, 0x49, 0x46 },
    { 0x22, 0x41, 0x49, 0x49, 0x36 }, { 0x18, 0x14, 0x12, 0x7f, 0x10 }, { 0x2f, 0x49, 0x49, 0x49, 0x31 },
    { 0x3e, 0x49, 0x49, 0x49, 0x32 }, { 0x01, 0x61, 0x19, 0x05, 0x03 }, { 0x36, 0x49, 0x49, 0x49, 0x36 },
    { 0x26, 0x49, 0x49, 0x49, 0x3e }, { 0x00, 0x60, 0x60, 0x00, 0x00 }, { 0x48, 0x54, 0x54, 0x54, 0x24 },
};

typedef struct sheet {
    const frame_plan *plan;
    uint64_t stride; /* from one tile to the next, in the plan's frames */
    uint32_t columns, tile_width, tile_height;
    qs_image image;
    output *out;
} sheet;

static uint8_t *pixel_at(const qs_image *image, size_t x, size_t y)
{
    return image->pixels + (y * image->width + x) * 4;
}

static void lay_out(sheet *self)
{
    const frame_options *options = self->plan->options;
    uint64_t most = (uint64_t)options->sheet_tiles;
    self->stride = (self->plan->count + most - 1) / most;
    uint32_t tiles = (uint32_t)((self->plan->count + self->stride - 1) / self->stride);
    double shrink = fmin(1, MAX_TILE_SIDE / fmax(options->size.width, options->size.height));
    self->tile_width = (uint32_t)fmax(1, round(options->size.width * shrink));
    self->tile_height = (uint32_t)fmax(1, round(options->size.height * shrink));
    self->columns = (uint32_t)ceil(sqrt(tiles));
    uint32_t rows = (tiles + self->columns - 1) / self->columns;
    self->image.width = GAP + self->columns * (self->tile_width + GAP);
    self->image.height = GAP + rows * (self->tile_height + LABEL_HEIGHT + GAP);
}

static int close_sheet(void *state, bool complete)
{
    sheet *self = state;
    qs_error err;
    bool ok = true;
    if (complete) {
        bool written = qs_image_write_png(&self->image, png_flags(self->plan->options), output_sink(self->out), &err);
        ok = output_close(self->out, written, &err);
    } else {
        output_discard(self->out);
    }
    free(self->image.pixels);
    free(self);
    return ok ? EXIT_DONE : report_error(&err);
}

static void *open_sheet(const frame_plan *plan, qs_error *err)
{
    sheet *self = allocate_zeroed(1, sizeof *self, err);
    if (!self)
        return NULL;
    self->plan = plan;
    lay_out(self);
    size_t pixel_count = (size_t)self->image.width * self->image.height;
    self->image.pixels = allocate_zeroed(pixel_count, 4, err);
    self->out = self->image.pixels ? output_open(plan->options->sheet, err) : NULL;
    if (!self->out) {
        close_sheet(self, false);
        return NULL;
    }
    for (size_t i = 0; i < pixel_count; i++)
        memcpy(self->image.pixels + i * 4, paper, 4);
    return self;
}

static uint64_t tile_stride(const void *state)
{
    return ((const sheet *)state)->stride;
}

/* The mean of a rectangle with fractional edges, weighted by alpha so that unseen colours do not bleed in. */
static void average(const qs_image *image, double left, double top, double width, double height, uint8_t out[4])
{
    double sums[4] = { 0 }, right = fmin(left + width, image->width), bottom = fmin(top + height, image->height);
    for (uint32_t y = (uint32_t)top; y < bottom; y++) {
        for (uint32_t x = (uint32_t)left; x < right; x++) {
            const uint8_t *pixel = pixel_at(image, x, y);
            double weight = (fmin(x + 1, right) - fmax(x, left)) * (fmin(y + 1, bottom) - fmax(y, top)) * pixel[3];
            for (int c = 0; c < 3; c++)
                sums[c] += weight * pixel[c];
            sums[3] += weight;
        }
    }
    for (int c = 0; c < 3; c++)
        out[c] = sums[3] > 0 ? (uint8_t)lround(sums[c] / sums[3]) : 0;
    out[3] = (uint8_t)lround(sums[3] / (width * height));
}

static size_t text_width(const char *text)
{
    return strlen(text) * (GLYPH_WIDTH + 1) - 1;
}

static void draw_text(const qs_image *image, size_t left, size_t top, const char *text)
{
    for (; *text; text++, left += GLYPH_WIDTH + 1) {
        const uint8_t *glyph = glyphs[strchr(glyph_names, *text) - glyph_names];
        for (size_t i = 0; i < (size_t)GLYPH_WIDTH * GLYPH_HEIGHT; i++) {
            if (glyph[i % GLYPH_WIDTH] >> (i / GLYPH_WIDTH) & 1)
                memcpy(pixel_at(image, left + i % GLYPH_WIDTH, top + i / GLYPH_WIDTH), ink, 4);
        }
    }
}

static void draw_label(const sheet *self, size_t left, size_t top, uint64_t index)
{
    char number[32], time[32];
    snprintf(number, sizeof number, "%" PRIu64, index);
    snprintf(time, sizeof time, "%.3fs", (double)index / self->plan->options->fps);
    if (text_width(number) <= self->tile_width)
        draw_text(&self->image, left, top, number);
    if (text_width(number) + (size_t)2 * GLYPH_WIDTH + text_width(time) <= self->tile_width)
        draw_text(&self->image, left + self->tile_width - text_width(time), top, time);
}

/* Tiles do not overlap, so threads need no lock. */
static bool draw_tile(void *state, frame_job *job, qs_error *err)
{
    (void)err;
    const sheet *self = state;
    uint64_t tile = job->position / self->stride;
    size_t left = GAP + tile % self->columns * (self->tile_width + GAP);
    size_t top = GAP + tile / self->columns * (self->tile_height + LABEL_HEIGHT + GAP);
    double width = (double)job->image.width / self->tile_width, height = (double)job->image.height / self->tile_height;
    for (uint32_t y = 0; y < self->tile_height; y++) {
        for (uint32_t x = 0; x < self->tile_width; x++)
            average(&job->image, x * width, y * height, width, height, pixel_at(&self->image, left + x, top + y));
    }
    draw_label(self, left, top + self->tile_height + GAP - 1, job->index);
    return true;
}

const frame_target sheet_target = {
    .open = open_sheet, .stride = tile_stride, .work = draw_tile, .close = close_sheet
};
