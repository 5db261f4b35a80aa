#include "qrotsim/pen.h"

#include <math.h>

#include "common/allocate.h"

static void forget_bounds(pen *self)
{
    self->left = self->top = UINT32_MAX;
    self->right = self->bottom = 0;
}

bool pen_open(pen *self, uint32_t width, uint32_t height, qs_error *err)
{
    *self = (pen){ .width = width, .height = height, .mask = allocate_zeroed(width, height, err) };
    forget_bounds(self);
    return self->mask != NULL;
}

void pen_close(pen *self)
{
    free(self->mask);
}

static double clamp(double value, double high)
{
    return value > high ? high : value > 0 ? value : 0;
}

void pen_segment(pen *self, pen_point from, pen_point to)
{
    double reach = fmax(from.radius, to.radius) + 1.5, dx = to.x - from.x, dy = to.y - from.y;
    uint32_t left = (uint32_t)clamp(fmin(from.x, to.x) - reach, self->width);
    uint32_t right = (uint32_t)clamp(fmax(from.x, to.x) + reach, self->width);
    uint32_t top = (uint32_t)clamp(fmin(from.y, to.y) - reach, self->height);
    uint32_t bottom = (uint32_t)clamp(fmax(from.y, to.y) + reach, self->height);
    double per_square = 1 / (dx * dx + dy * dy + 1e-12);
    for (uint32_t row = top; row < bottom; row++) {
        for (uint32_t column = left; column < right; column++) {
            double x = column + 0.5 - from.x, y = row + 0.5 - from.y, share = clamp((x * dx + y * dy) * per_square, 1);
            x -= share * dx;
            y -= share * dy;
            double cover = clamp(from.radius + share * (to.radius - from.radius) + 0.5 - sqrt(x * x + y * y), 1);
            uint8_t level = (uint8_t)(255 * cover * clamp(from.opacity + share * (to.opacity - from.opacity), 1));
            uint8_t *masked = &self->mask[(size_t)row * self->width + column];
            *masked = level > *masked ? level : *masked;
        }
    }
    self->left = left < self->left ? left : self->left;
    self->top = top < self->top ? top : self->top;
    self->right = right > self->right ? right : self->right;
    self->bottom = bottom > self->bottom ? bottom : self->bottom;
}

/* The frame's alpha is not premultiplied. */
static void paint_pixel(uint8_t pixel[4], uint32_t color, uint32_t level)
{
    uint32_t over = level * 255, under = pixel[3] * (255 - level), alpha = over + under;
    for (int c = 0; c < 3; c++)
        pixel[c] = (uint8_t)(((color >> (16 - 8 * c) & 255) * over + pixel[c] * under + alpha / 2) / alpha);
    pixel[3] = (uint8_t)((alpha + 127) / 255);
}

void pen_paint(pen *self, qs_image *frame, uint32_t color)
{
    for (size_t row = self->top; row < self->bottom; row++) {
        for (size_t at = row * self->width + self->left; at < row * self->width + self->right; at++) {
            if (self->mask[at])
                paint_pixel(frame->pixels + 4 * at, color, self->mask[at]);
            self->mask[at] = 0;
        }
    }
    forget_bounds(self);
}
