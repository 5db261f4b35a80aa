#include "qskinplay/sprites.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "common/allocate.h"
#include "common/images.h"
#include "common/json.h"
#include "common/load_limits.h"
#include "common/output.h"
#include "common/progress.h"
#include "qskinplay/layout.h"

enum { SAFE_TEXTURE_SIDE = 4096, LARGEST_SIDE = 1 << 20 };

typedef struct rectangle {
    uint32_t x, y, width, height;
} rectangle;

typedef struct sprite {
    char *name;            /* ANIMATION_00000 */
    const char *animation; /* in the block of `name` */
    rectangle kept;        /* of the frame */
    uint32_t x, y;         /* on the sheet */
    uint8_t *pixels;
} sprite;

static const cli_option rows[] = {
    { "sprites", CLI_OUTPUT, offsetof(sprite_options, path), "SHEET.json",
      .help =
          "a sprite sheet for PixiJS or Phaser, with SHEET.png beside it; transparent unless --background is given" },
    { "all-clips", CLI_FLAG, offsetof(sprite_options, all_clips), .help = "put every clip on it, under one camera" },
    { "padding", CLI_INTEGER, offsetof(sprite_options, padding), "PIXELS", "left clear round each sprite", "2",
      .min = 0, .max = 256 },
    { 0 },
};

const cli_group sprites_group = { .title = "Sprites", .options = rows };

bool sprites_open(sprite_sheet *self, const sprite_options *options, const frame_options *frames, qs_error *err)
{
    *self = (sprite_sheet){ .options = options, .frames = frames };
    const char *path = options->path, *dot = strrchr(file_name_of(path), '.');
    if (!dot || strcasecmp(dot, ".json") != 0 || strlen(path) >= PATH_MAX)
        return tool_fail(err, QS_ERR_ARGUMENT, path, "--sprites takes SHEET.json, and writes SHEET.png beside it");
    snprintf(self->image_path, PATH_MAX, "%.*s.png", (int)(dot - path), path);
    if ((frames->output && strcmp(frames->output, self->image_path) == 0) ||
        (frames->sheet && strcmp(frames->sheet, self->image_path) == 0))
        return tool_fail(err, QS_ERR_ARGUMENT, self->image_path, "--sprites writes this file too; choose another name");
    return output_allowed(path, err) && output_allowed(self->image_path, err);
}

void sprites_close(sprite_sheet *self)
{
    for (size_t i = 0; i < self->count; i++) {
        free(self->sprites[i].name);
        free(self->sprites[i].pixels);
    }
    free(self->sprites);
}

static uint8_t *pixel_at(const qs_image *image, size_t x, size_t y)
{
    return image->pixels + (y * image->width + x) * 4;
}

/* An empty frame keeps one pixel, since engines refuse a texture of none. */
static rectangle find_shown(const qs_image *frame)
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
    return right ? (rectangle){ left, top, right - left, bottom - top } : (rectangle){ 0, 0, 1, 1 };
}

static bool check_area(const sprite_sheet *self, double area, qs_error *err)
{
    return within_limit(area, self->frames->max_output_pixels, "max_output_pixels",
                        "pixels of sprites (lower --size or --fps)", err);
}

static bool keep(sprite_sheet *self, const qs_image *frame, const char *animation, uint64_t index, qs_error *err)
{
    sprite *next = &self->sprites[self->count++];
    size_t name_size = strlen(animation) + sizeof "_18446744073709551615";
    rectangle kept = find_shown(frame);
    *next = (sprite){ .name = allocate_zeroed(2, name_size, err),
                      .kept = kept,
                      .pixels = allocate_zeroed((size_t)kept.width * kept.height, 4, err) };
    if (!next->name || !next->pixels)
        return false;
    snprintf(next->name, name_size, "%s_%05" PRIu64, animation, index);
    snprintf(next->name + name_size, name_size, "%s", animation);
    next->animation = next->name + name_size;
    for (size_t y = 0; y < kept.height; y++)
        memcpy(next->pixels + y * kept.width * 4, pixel_at(frame, kept.x, kept.y + y), (size_t)kept.width * 4);
    self->area += (double)kept.width * kept.height;
    return check_area(self, self->area, err);
}

bool sprites_add(sprite_sheet *self, const char *name, const frame_plan *plan, frame_painter paint, void *user,
                 qs_error *err)
{
    uint64_t count = frames_in_cycle(plan);
    if (!count)
        return true;
    sprite *grown = reallocarray(self->sprites, self->count + count, sizeof *grown);
    if (!grown)
        return tool_out_of_memory(err);
    self->sprites = grown;
    cli_size size = self->frames->size;
    qs_image frame = { size.width, size.height, allocate_zeroed((size_t)size.width * size.height, 4, err) };
    bool ok = frame.pixels;
    for (uint64_t i = 0; ok && i < count; i++) {
        uint64_t index = plan->first + i * plan->step;
        ok = paint(user, (double)index / self->frames->fps, &frame, err) && keep(self, &frame, name, index, err);
        progress_advance(1);
    }
    free(frame.pixels);
    return ok;
}

/* Tallest first, and zero for the same picture. */
static int compare_pictures(const sprite *a, const sprite *b)
{
    if (a->kept.height != b->kept.height)
        return a->kept.height > b->kept.height ? -1 : 1;
    if (a->kept.width != b->kept.width)
        return a->kept.width > b->kept.width ? -1 : 1;
    return memcmp(a->pixels, b->pixels, (size_t)a->kept.width * a->kept.height * 4);
}

static int compare_pointers(const void *a, const void *b)
{
    return compare_pictures(*(sprite *const *)a, *(sprite *const *)b);
}

/* Sprites with the same picture share a place. */
static bool place_sprites(sprite_sheet *self, cli_size *size, qs_error *err)
{
    sprite **order = allocate_zeroed(self->count, sizeof(sprite *), err);
    int padding = (int)self->options->padding;
    stbrp_rect *places = allocate_zeroed(self->count, sizeof *places, err);
    bool ok = order && places;
    size_t distinct = 0;
    for (size_t i = 0; ok && i < self->count; i++)
        order[i] = &self->sprites[i];
    if (ok)
        qsort(order, self->count, sizeof(sprite *), compare_pointers);
    for (size_t i = 0; ok && i < self->count; i++) {
        if (!i || compare_pictures(order[i - 1], order[i]) != 0)
            places[distinct++] =
                (stbrp_rect){ .w = (int)order[i]->kept.width + padding, .h = (int)order[i]->kept.height + padding };
        order[i]->x = (uint32_t)distinct - 1; /* for now, which place it has */
    }
    ok = ok && lay_out(places, distinct, (cli_size){ LARGEST_SIDE, LARGEST_SIDE }, size, err);
    *size = (cli_size){ size->width + (uint32_t)padding, size->height + (uint32_t)padding };
    for (sprite *next = self->sprites; ok && next < self->sprites + self->count; next++) {
        next->y = (uint32_t)(places[next->x].y + padding);
        next->x = (uint32_t)(places[next->x].x + padding);
    }
    free(places);
    free(order);
    return ok && check_area(self, (double)size->width * size->height, err);
}

static bool write_image(const sprite_sheet *self, cli_size size, output *out, qs_error *err)
{
    qs_image image = { size.width, size.height, allocate_zeroed((size_t)size.width * size.height, 4, err) };
    for (const sprite *next = self->sprites; image.pixels && next < self->sprites + self->count; next++) {
        size_t row_bytes = (size_t)next->kept.width * 4;
        for (size_t y = 0; y < next->kept.height; y++)
            memcpy(pixel_at(&image, next->x, next->y + y), next->pixels + y * row_bytes, row_bytes);
    }
    bool written = image.pixels && qs_image_write_png(&image, 0, output_sink(out), err);
    free(image.pixels);
    return output_finish(out, err) && written;
}

static void add_size(cJSON *item, uint32_t width, uint32_t height)
{
    json_number(item, "w", width);
    json_number(item, "h", height);
}

static void add_box(cJSON *item, uint32_t x, uint32_t y, rectangle kept)
{
    json_number(item, "x", x);
    json_number(item, "y", y);
    add_size(item, kept.width, kept.height);
}

static cJSON *describe(const sprite_sheet *self, cli_size size)
{
    cli_size whole = self->frames->size;
    cJSON *root = cJSON_CreateObject(), *frames = json_object(root, "frames");
    cJSON *animations = json_object(root, "animations"), *names = NULL;
    for (const sprite *next = self->sprites; next < self->sprites + self->count; next++) {
        cJSON *item = json_object(frames, next->name);
        add_box(json_object(item, "frame"), next->x, next->y, next->kept);
        json_bool(item, "rotated", false);
        json_bool(item, "trimmed", next->kept.width < whole.width || next->kept.height < whole.height);
        add_box(json_object(item, "spriteSourceSize"), next->kept.x, next->kept.y, next->kept);
        add_size(json_object(item, "sourceSize"), whole.width, whole.height);
        if (next == self->sprites || strcmp(next->animation, next[-1].animation) != 0)
            names = json_list(animations, next->animation);
        json_text(names, NULL, next->name);
    }
    cJSON *meta = json_object(root, "meta");
    json_text(meta, "app", "qskinplay");
    json_text(meta, "image", file_name_of(self->image_path));
    json_text(meta, "format", "RGBA8888");
    add_size(json_object(meta, "size"), size.width, size.height);
    json_text(meta, "scale", "1");
    json_number(meta, "frameRate", self->frames->fps / (double)self->frames->every);
    return root;
}

bool sprites_write(sprite_sheet *self, qs_error *err)
{
    cli_size size = { 0 };
    if (!place_sprites(self, &size, err))
        return false;
    if (size.width > SAFE_TEXTURE_SIDE || size.height > SAFE_TEXTURE_SIDE)
        report_warning("%s is %ux%u, and some GPUs take only %d pixels a side; lower --size or --fps", self->image_path,
                       size.width, size.height, SAFE_TEXTURE_SIDE);
    output *image = output_open(self->image_path, err), *text = image ? output_open(self->options->path, err) : NULL;
    bool written = text && write_image(self, size, image, err) &&
                   json_write(output_stream(text), describe(self, size), err) && output_finish(text, err);
    if (!written)
        output_discard(image);
    if (written && output_commit(image, err))
        return output_commit(text, err);
    output_discard(text);
    return false;
}
