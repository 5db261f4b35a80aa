/* Sprites wait until there are enough to fill a page, which is then written, so memory does not grow with the sheet. */
#include "qskinplay/sprites.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "common/allocate.h"
#include "common/load_limits.h"
#include "common/ownership.h"
#include "common/progress.h"
#include "qskinplay/layout.h"
#include "qskinplay/sprite_files.h"

#define AT(field) offsetof(sprite_options, field)

static const cli_option rows[] = {
    { "sprites", CLI_OUTPUT, AT(path), "SHEET.json",
      .help =
          "a sprite sheet for PixiJS or Phaser, with SHEET.png beside it; transparent unless --background is given" },
    { "all-clips", CLI_FLAG, AT(all_clips), .help = "put every clip on it, under one camera" },
    { "padding", CLI_INTEGER, AT(padding), "PIXELS", "left clear round each sprite", "2", .min = 0, .max = 256 },
    { "page-size", CLI_INTEGER, AT(page_size), "PIXELS",
      "the longest side of a page; further pages are SHEET-page2.png and so on", "4096", .min = 64, .max = 32768 },
    { "pivot", CLI_NUMBERS, AT(pivot), "X,Y",
      "of every sprite, from 0,0 at the frame's top left to 1,1; by default where the model's origin shows", .count = 2,
      .min = -1e6, .max = 1e6 },
    { 0 },
};

static void prepare(void *fields)
{
    ((sprite_options *)fields)->pivot[0] = NAN;
}

const cli_group sprites_group = { "Sprites", rows, prepare };

static bool check_page_files(const sprite_sheet *self, size_t page, qs_error *err)
{
    const frame_options *frames = self->frames;
    page_paths paths = paths_of_page(self, page);
    if ((frames->output && strcmp(frames->output, paths.image) == 0) ||
        (frames->sheet && strcmp(frames->sheet, paths.image) == 0))
        return tool_fail(err, QS_ERR_ARGUMENT, paths.image, "--sprites writes this file too; choose another name");
    return may_replace(paths.image, png_mark(), frames->force, err) &&
           may_replace(paths.text, SPRITE_JSON_MARK, frames->force || page == 0, err);
}

bool sprites_open(sprite_sheet *self, const sprite_options *options, const frame_options *frames, size_t count,
                  qs_error *err)
{
    *self = (sprite_sheet){ .options = options, .frames = frames };
    if (!is_sheet_name(options->path))
        return tool_fail(err, QS_ERR_ARGUMENT, options->path,
                         "--sprites takes SHEET.json, and writes SHEET.png beside it");
    /* A page must hold at least one whole frame. */
    double padding = (double)options->padding;
    double side = fmin((double)options->page_size, floor(sqrt((double)frames->max_output_pixels)));
    double width = fmax(side, frames->size.width + 2 * padding), height = fmax(side, frames->size.height + 2 * padding);
    self->page_room = (cli_size){ (uint32_t)(width - padding), (uint32_t)(height - padding) };
    return within_limit(width * height, frames->max_output_pixels, "max_output_pixels", "pixels on a page", err) &&
           check_page_files(self, 0, err) && (self->sprites = allocate_zeroed(count, sizeof *self->sprites, err)) &&
           (self->waiting = allocate_zeroed(count, sizeof(sprite *), err)) &&
           (self->pages = allocate_zeroed(count, sizeof *self->pages, err));
}

void sprites_close(sprite_sheet *self)
{
    for (size_t i = 0; i < self->count; i++) {
        free(self->sprites[i].name);
        free(self->sprites[i].image.pixels);
    }
    for (size_t i = 0; i < self->page_count; i++) {
        output_discard(self->pages[i].image);
        output_discard(self->pages[i].text);
    }
    free(self->sprites);
    free(self->waiting);
    free(self->pages);
}

static uint8_t *pixel_at(const qs_image *image, size_t x, size_t y)
{
    return image->pixels + (y * image->width + x) * 4;
}

static stbrp_rect padded(const sprite_sheet *self, const sprite *own)
{
    int padding = (int)self->options->padding;
    return (stbrp_rect){ .w = (int)own->image.width + padding, .h = (int)own->image.height + padding };
}

/* Sorts the tallest first, and returns 0 only for the same picture. */
static int compare_pictures(const void *first, const void *second)
{
    const qs_image *a = &(*(sprite *const *)first)->image, *b = &(*(sprite *const *)second)->image;
    if (a->height != b->height)
        return a->height > b->height ? -1 : 1;
    if (a->width != b->width)
        return a->width > b->width ? -1 : 1;
    return memcmp(a->pixels, b->pixels, (size_t)a->width * a->height * 4);
}

/* Gives each distinct picture among the waiting sprites a place, whose `id` is where its sprites end in that list. */
static size_t list_places(sprite_sheet *self, stbrp_rect *places)
{
    qsort(self->waiting, self->waiting_count, sizeof(sprite *), compare_pictures);
    size_t count = 0;
    for (size_t i = 0; i < self->waiting_count; i++) {
        if (i == 0 || compare_pictures(&self->waiting[i - 1], &self->waiting[i]) != 0)
            places[count++] = padded(self, self->waiting[i]);
        places[count - 1].id = (int)i + 1;
    }
    return count;
}

/* Copies the sprites whose places were packed to the page, and leaves the others waiting. */
static void paste_sprites(sprite_sheet *self, const stbrp_rect *places, const qs_image *page)
{
    size_t count = self->waiting_count;
    self->waiting_count = 0;
    self->waiting_area = 0;
    for (size_t i = 0; i < count; i++) {
        sprite *next = self->waiting[i];
        places += i == (size_t)places->id;
        if (!places->was_packed) {
            self->waiting[self->waiting_count++] = next;
            self->waiting_area += (double)places->w * places->h;
            continue;
        }
        next->page = self->page_count;
        next->x = (uint32_t)(places->x + self->options->padding);
        next->y = (uint32_t)(places->y + self->options->padding);
        for (size_t y = 0; y < next->image.height; y++)
            memcpy(pixel_at(page, next->x, next->y + y), pixel_at(&next->image, 0, y), (size_t)next->image.width * 4);
        free(next->image.pixels);
        next->image.pixels = NULL;
    }
}

static bool write_page_image(sprite_sheet *self, const qs_image *image, qs_error *err)
{
    page_paths paths = paths_of_page(self, self->page_count);
    output *out = open_unnamed_output(paths.image, png_mark(), self->frames->force, err);
    self->pages[self->page_count++] = (sprite_page){ { image->width, image->height }, out, NULL };
    bool written = out && write_marked_png(out, image, 0, err);
    return out && output_finish(out, err) && written;
}

static bool fill_page(sprite_sheet *self, qs_error *err)
{
    stbrp_rect *places = allocate_zeroed(self->waiting_count, sizeof *places, err);
    uint32_t padding = (uint32_t)self->options->padding;
    cli_size used;
    qs_image image = { 0 };
    if (places && check_page_files(self, self->page_count, err) &&
        lay_out(places, list_places(self, places), self->page_room, &used, err)) {
        image = (qs_image){ used.width + padding, used.height + padding, NULL };
        image.pixels = allocate_zeroed((size_t)image.width * image.height, 4, err);
    }
    if (image.pixels)
        paste_sprites(self, places, &image);
    bool written = image.pixels && write_page_image(self, &image, err);
    free(image.pixels);
    free(places);
    return written;
}

/* Sets the sprite's size and its place in the frame. An empty frame keeps a pixel, since engines refuse a size of 0. */
static void trim(sprite *own, const qs_image *frame)
{
    uint32_t left = frame->width, top = frame->height, right = 0, bottom = 0;
    for (uint32_t y = 0; y < frame->height; y++) {
        for (uint32_t x = 0; x < frame->width; x++) {
            if (!pixel_at(frame, x, y)[3])
                continue;
            left = x < left ? x : left;
            top = y < top ? y : top;
            right = x >= right ? x + 1 : right;
            bottom = y + 1;
        }
    }
    *own = right ? (sprite){ .left = left, .top = top, .image = { right - left, bottom - top, NULL } }
                 : (sprite){ .image = { 1, 1, NULL } };
}

static bool keep(sprite_sheet *self, const qs_image *frame, const char *animation, uint64_t index, qs_error *err)
{
    sprite *next = &self->sprites[self->count++];
    trim(next, frame);
    size_t name_size = strlen(animation) + sizeof "_18446744073709551615", row_bytes = (size_t)next->image.width * 4;
    next->name = allocate_zeroed(2, name_size, err);
    next->image.pixels = allocate_zeroed(next->image.height, row_bytes, err);
    if (!next->name || !next->image.pixels)
        return false;
    snprintf(next->name, name_size, "%s_%05" PRIu64, animation, index);
    snprintf(next->name + name_size, name_size, "%s", animation);
    next->animation = next->name + name_size;
    for (size_t y = 0; y < next->image.height; y++)
        memcpy(pixel_at(&next->image, 0, y), pixel_at(frame, next->left, next->top + y), row_bytes);
    self->waiting[self->waiting_count++] = next;
    self->waiting_area += (double)padded(self, next).w * padded(self, next).h;
    /* Twice a page's worth fills one well, even if many of them are alike. */
    return self->waiting_area < 2.0 * self->page_room.width * self->page_room.height || fill_page(self, err);
}

bool sprites_add(sprite_sheet *self, const char *name, const frame_plan *plan, frame_painter paint, void *user,
                 qs_error *err)
{
    cli_size size = self->frames->size;
    qs_image frame = { size.width, size.height, allocate_zeroed((size_t)size.width * size.height, 4, err) };
    bool ok = frame.pixels;
    for (uint64_t i = 0; ok && i < frames_in_cycle(plan); i++) {
        uint64_t index = plan->first + i * plan->step;
        ok = paint(user, (double)index / self->frames->fps, &frame, err) && keep(self, &frame, name, index, err);
        progress_advance(1);
    }
    free(frame.pixels);
    return ok;
}

static bool commit(output **out, qs_error *err)
{
    bool done = output_commit(*out, err);
    *out = NULL;
    return done;
}

/* --force does not reach these, since it allows replacing files, and not deleting them. */
static bool remove_later_pages(const sprite_sheet *self, qs_error *err)
{
    for (size_t page = self->page_count;; page++) {
        page_paths paths = paths_of_page(self, page);
        if (access(paths.image, F_OK) != 0)
            return true;
        if (!remove_leftover(paths.image, png_mark(), false, err) ||
            !remove_leftover(paths.text, SPRITE_JSON_MARK, false, err))
            return false;
    }
}

bool sprites_write(sprite_sheet *self, qs_error *err)
{
    bool ok = true;
    while (ok && self->waiting_count)
        ok = fill_page(self, err);
    for (size_t page = 0; ok && page < self->page_count; page++) {
        page_paths paths = paths_of_page(self, page);
        output *text = self->pages[page].text = output_open(paths.text, err);
        ok = text && json_write(output_stream(text), describe_page(self, page), err) && output_finish(text, err);
    }
    /* The first page's JSON comes last, since it names all the rest. */
    for (size_t page = self->page_count; ok && page-- > 0;)
        ok = commit(&self->pages[page].image, err) && commit(&self->pages[page].text, err);
    return ok && remove_later_pages(self, err);
}
