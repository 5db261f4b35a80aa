/* Each page has a file in TexturePacker's JSON hash layout. The first also ties the pages together, in two ways: PixiJS
 * follows its meta.related_multi_packs, and Phaser's multiatlas loader reads its list of textures. */
#include "qskinplay/sprite_files.h"

#include <string.h>
#include <strings.h>

#include "common/images.h"

#define EXTENSION ".json"
#define LONGEST_SUFFIX "-page18446744073709551615"

bool is_sheet_name(const char *path)
{
    const char *dot = strrchr(file_name_of(path), '.');
    return dot && strcasecmp(dot, EXTENSION) == 0 && strlen(path) + strlen(LONGEST_SUFFIX) < PATH_MAX;
}

page_paths paths_of_page(const sprite_sheet *sheet, size_t page)
{
    const char *path = sheet->options->path;
    int stem = (int)(strlen(path) - strlen(EXTENSION));
    char suffix[sizeof LONGEST_SUFFIX] = "";
    if (page > 0)
        snprintf(suffix, sizeof suffix, "-page%zu", page + 1);
    page_paths paths;
    snprintf(paths.image, PATH_MAX, "%.*s%s.png", stem, path, suffix);
    snprintf(paths.text, PATH_MAX, "%.*s%s%s", stem, path, suffix, path + stem);
    return paths;
}

static void add_size(cJSON *item, uint32_t width, uint32_t height)
{
    json_number(item, "w", width);
    json_number(item, "h", height);
}

static cJSON *add_point(cJSON *item, double x, double y)
{
    json_number(item, "x", x);
    json_number(item, "y", y);
    return item;
}

static void add_sprite(cJSON *item, const sprite_sheet *sheet, const sprite *own)
{
    cli_size whole = sheet->frames->size;
    uint32_t width = own->image.width, height = own->image.height;
    add_size(add_point(json_object(item, "frame"), own->x, own->y), width, height);
    json_bool(item, "rotated", false);
    json_bool(item, "trimmed", width < whole.width || height < whole.height);
    add_size(add_point(json_object(item, "spriteSourceSize"), own->left, own->top), width, height);
    add_size(json_object(item, "sourceSize"), whole.width, whole.height);
    /* TexturePacker's own name for it is the pivot, but PixiJS reads only the anchor. */
    add_point(json_object(item, "pivot"), sheet->pivot[0], sheet->pivot[1]);
    add_point(json_object(item, "anchor"), sheet->pivot[0], sheet->pivot[1]);
}

static void add_image(cJSON *item, const sprite_sheet *sheet, size_t page)
{
    page_paths paths = paths_of_page(sheet, page);
    json_text(item, "image", file_name_of(paths.image));
    json_text(item, "format", "RGBA8888");
    add_size(json_object(item, "size"), sheet->pages[page].size.width, sheet->pages[page].size.height);
    json_text(item, "scale", "1");
}

static void add_animations(cJSON *animations, const sprite_sheet *sheet)
{
    cJSON *names = NULL;
    for (const sprite *next = sheet->sprites; next < sheet->sprites + sheet->count; next++) {
        if (next == sheet->sprites || strcmp(next->animation, next[-1].animation) != 0)
            names = json_list(animations, next->animation);
        json_text(names, NULL, next->name);
    }
}

static void link_pages(cJSON *root, cJSON *meta, const sprite_sheet *sheet)
{
    cJSON *related = json_list(meta, "related_multi_packs"), *textures = json_list(root, "textures");
    for (size_t page = 0; page < sheet->page_count; page++) {
        page_paths paths = paths_of_page(sheet, page);
        if (page > 0)
            json_text(related, NULL, file_name_of(paths.text));
        cJSON *texture = json_object(textures, NULL);
        add_image(texture, sheet, page);
        cJSON *frames = json_list(texture, "frames");
        for (const sprite *next = sheet->sprites; next < sheet->sprites + sheet->count; next++) {
            if (next->page != page)
                continue;
            cJSON *item = json_object(frames, NULL);
            json_text(item, "filename", next->name);
            add_sprite(item, sheet, next);
            json_one_line(item);
        }
    }
}

cJSON *describe_page(const sprite_sheet *sheet, size_t page)
{
    cJSON *root = cJSON_CreateObject(), *meta = json_object(root, "meta"), *frames = json_object(root, "frames");
    json_text(meta, "app", "qskinplay");
    add_image(meta, sheet, page);
    json_number(meta, "frameRate", sheet->frames->fps / (double)sheet->frames->every);
    for (const sprite *next = sheet->sprites; next < sheet->sprites + sheet->count; next++) {
        if (next->page == page)
            add_sprite(json_object(frames, next->name), sheet, next);
    }
    if (page == 0)
        add_animations(json_object(root, "animations"), sheet);
    if (page == 0 && sheet->page_count > 1)
        link_pages(root, meta, sheet);
    return root;
}
