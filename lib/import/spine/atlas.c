/* Reading an atlas: pages that each start after a blank line, their regions, and "key: values" lines under both. */
#include "runtime/spine/atlas.h"

#include <string.h>

#include "import/text/number.h"
#include "import/text/text.h"
#include "runtime/base/loader.h"

enum { MAX_PIXELS = 1 << 20 }; /* along one side; floats hold every position exactly */

typedef struct span {
    const char *start, *end;
} span;

typedef struct scanner {
    qs_loader *loader;
    span whole, line; /* the current line, with and without the spaces round it */
    const char *next;
    bool at_end;
    qs_vector pages, regions, spellings;
} scanner;

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static span trim(const char *start, const char *end)
{
    while (start < end && is_blank(*start))
        start++;
    while (end > start && is_blank(end[-1]))
        end--;
    return (span){ start, end };
}

static size_t length_of(span text)
{
    return (size_t)(text.end - text.start);
}

static bool equals(span text, const char *word)
{
    return length_of(text) == strlen(word) && memcmp(text.start, word, length_of(text)) == 0;
}

static void next_line(scanner *in)
{
    const char *stop = in->loader->data + in->loader->size, *end = in->next;
    while (end < stop && *end != '\n' && *end != '\r')
        end++;
    in->at_end = in->next == stop;
    in->whole = (span){ in->next, end };
    in->line = trim(in->next, end);
    in->next = end == stop ? stop : end + 1 + (end[0] == '\r' && end[1] == '\n');
}

static bool split_entry(span line, span *key, span *values)
{
    const char *colon = memchr(line.start, ':', length_of(line));
    if (colon) {
        *key = trim(line.start, colon);
        *values = trim(colon + 1, line.end);
    }
    return colon != NULL;
}

static bool read_integers(scanner *in, span values, int count, int32_t low, int32_t *numbers)
{
    for (int i = 0; i < count; i++) {
        const char *comma = memchr(values.start, ',', length_of(values));
        span text = trim(values.start, comma ? comma : values.end);
        double value = 0;
        if ((comma != NULL) != (i + 1 < count) || qs_scan_double(text.start, text.end, &value) != text.end)
            return qs_reject(in->loader, text.start, "expected %d whole number%s", count,
                             count > 1 ? "s, separated by commas" : "");
        if (value < low || value > MAX_PIXELS || value != (int32_t)value)
            return qs_reject(in->loader, text.start, "expected a whole number from %d to %d", low, MAX_PIXELS);
        numbers[i] = (int32_t)value;
        values.start = comma ? comma + 1 : values.end;
    }
    return true;
}

static bool read_page_entry(scanner *in, span key, span values, qs_atlas_page *page)
{
    if (equals(key, "size")) {
        int32_t size[2];
        if (!read_integers(in, values, 2, 0, size))
            return false;
        page->width = (uint32_t)size[0];
        page->height = (uint32_t)size[1];
    } else if (equals(key, "filter")) {
        const char *comma = memchr(values.start, ',', length_of(values));
        page->nearest = equals(comma ? trim(comma + 1, values.end) : values, "Nearest");
    } else if (equals(key, "repeat")) {
        page->repeat_x = equals(values, "x") || equals(values, "xy");
        page->repeat_y = equals(values, "y") || equals(values, "xy");
    } else if (equals(key, "pma")) {
        page->premultiplied = equals(values, "true");
        page->states_alpha = true;
        if (!page->premultiplied && !equals(values, "false"))
            return qs_reject(in->loader, values.start, "expected true or false");
    }
    return true;
}

static bool read_rotation(scanner *in, span values, uint32_t *rotation)
{
    int32_t degrees = equals(values, "true") ? 90 : 0;
    if (degrees == 0 && !equals(values, "false") && !read_integers(in, values, 1, -360, &degrees))
        return false;
    if (degrees % 90 != 0)
        return qs_reject(in->loader, values.start, "a region is rotated by 0, 90, 180 or 270 degrees, not %d", degrees);
    *rotation = (uint32_t)(degrees + 360) % 360;
    return true;
}

enum { X, Y, WIDTH, HEIGHT, LEFT, BOTTOM, FULL_WIDTH, FULL_HEIGHT, INDEX, REGION_NUMBERS };

static bool read_region_entry(scanner *in, span key, span values, int32_t *numbers, uint32_t *rotation)
{
    static const struct {
        const char *key;
        int first, count;
        int32_t low;
    } entries[] = {
        { "bounds", X, 4, 0 },     { "offsets", LEFT, 4, -MAX_PIXELS }, { "xy", X, 2, 0 },
        { "size", WIDTH, 2, 0 },   { "offset", LEFT, 2, -MAX_PIXELS },  { "orig", FULL_WIDTH, 2, 0 },
        { "index", INDEX, 1, -1 },
    };
    for (size_t i = 0; i < QS_COUNT(entries); i++)
        if (equals(key, entries[i].key))
            return read_integers(in, values, entries[i].count, entries[i].low, &numbers[entries[i].first]);
    return !equals(key, "rotate") || read_rotation(in, values, rotation);
}

/* Appends an item for the caller to fill, keeps the current line as its name, and moves on. */
static void *begin_item(scanner *in, qs_vector *items, size_t size, const char **name)
{
    *name = qs_keep_name(in->loader, in->line.start, length_of(in->line));
    void *item = *name ? qs_vector_extend(items, 1, size, in->loader->err) : NULL;
    next_line(in);
    return item;
}

static uint32_t full_size(int32_t given, int32_t trimmed)
{
    return (uint32_t)(given > 0 ? given : trimmed > 0 ? trimmed : 1);
}

/* Spaces round a name may be part of it or only layout. The skeleton's names decide, so both forms are kept. */
static bool keep_spelling(scanner *in, span whole, const char *name)
{
    const char **spelling = qs_vector_extend(&in->spellings, 1, sizeof *spelling, in->loader->err);
    if (spelling)
        *spelling = equals(whole, name) ? name : qs_keep_name(in->loader, whole.start, length_of(whole));
    return spelling && *spelling;
}

static bool read_region(scanner *in, qs_atlas_page *page)
{
    const char *at = in->line.start, *name;
    span whole = in->whole;
    qs_atlas_region *region = begin_item(in, &in->regions, sizeof *region, &name);
    if (!region || !keep_spelling(in, whole, name))
        return false;
    int32_t numbers[REGION_NUMBERS] = { [X] = -1, [WIDTH] = -1, [INDEX] = -1 };
    uint32_t rotation = 0;
    for (span key, values; split_entry(in->line, &key, &values); next_line(in)) {
        /* Exports in the layout of 4.x leave "pma" out only when it is false. */
        page->states_alpha |= equals(key, "bounds");
        if (!read_region_entry(in, key, values, numbers, &rotation))
            return false;
    }
    if (numbers[X] < 0 || numbers[WIDTH] < 0)
        return qs_reject(in->loader, at,
                         "region \"%.200s\" has no \"bounds\", or \"xy\" and \"size\": is this a Spine atlas?", name);
    *region = (qs_atlas_region){
        .name = name,
        .page = (uint32_t)in->pages.count - 1,
        .x = (uint32_t)numbers[X],
        .y = (uint32_t)numbers[Y],
        .width = (uint32_t)numbers[WIDTH],
        .height = (uint32_t)numbers[HEIGHT],
        .full_width = full_size(numbers[FULL_WIDTH], numbers[WIDTH]),
        .full_height = full_size(numbers[FULL_HEIGHT], numbers[HEIGHT]),
        .left = numbers[LEFT],
        .bottom = numbers[BOTTOM],
        .rotation = rotation,
        .index = numbers[INDEX],
    };
    return true;
}

static bool read_page(scanner *in)
{
    const char *name;
    qs_atlas_page *page = begin_item(in, &in->pages, sizeof *page, &name);
    if (!page)
        return false;
    *page = (qs_atlas_page){ .image = name };
    for (span key, values; split_entry(in->line, &key, &values); next_line(in)) {
        if (equals(key, "bounds") || equals(key, "xy"))
            return qs_reject(in->loader, key.start,
                             "\"%.200s\" is a region, but the blank line before it starts a page: remove that line",
                             name);
        if (!read_page_entry(in, key, values, page))
            return false;
    }
    while (length_of(in->line) > 0)
        if (!read_region(in, page))
            return false;
    return true;
}

static bool read_pages(scanner *in)
{
    const char *nul = memchr(in->loader->data, '\0', in->loader->size);
    if (nul)
        return qs_reject(in->loader, nul, "this is not text, so it is not a Spine atlas");
    for (next_line(in); !in->at_end; next_line(in)) {
        if (in->pages.count == 0 && length_of(in->line) > 0 && in->line.start[0] == '{')
            return qs_reject(in->loader, in->line.start, "this is JSON, not a Spine atlas: give the .atlas file");
        if (length_of(in->line) > 0 && !read_page(in))
            return false;
    }
    return in->regions.count > 0 || qs_reject(in->loader, NULL, "there are no regions: is this a Spine atlas?");
}

static qs_atlas *assemble(scanner *in)
{
    qs_loader *loader = in->loader;
    qs_atlas *atlas = qs_keep(loader, 1, sizeof *atlas);
    qs_atlas_page *pages = atlas ? qs_keep_raw(loader, in->pages.count, sizeof *pages) : NULL;
    qs_atlas_region *regions = pages ? qs_keep_raw(loader, in->regions.count, sizeof *regions) : NULL;
    if (!regions || !qs_names_reserve(&atlas->names, &loader->result, in->regions.count, loader->err) ||
        !qs_names_reserve(&atlas->spellings, &loader->result, in->regions.count, loader->err))
        return NULL;
    atlas->pages = memcpy(pages, in->pages.items, in->pages.count * sizeof *pages);
    atlas->regions = memcpy(regions, in->regions.items, in->regions.count * sizeof *regions);
    atlas->page_count = (uint32_t)in->pages.count;
    atlas->region_count = (uint32_t)in->regions.count;
    const char *const *spellings = in->spellings.items;
    for (uint32_t i = 0; i < atlas->region_count; i++) {
        qs_names_add(&atlas->names, regions[i].name, (int32_t)i);
        qs_names_add(&atlas->spellings, spellings[i], (int32_t)i);
    }
    qs_names_sort(&atlas->names);
    qs_names_sort(&atlas->spellings);
    return atlas;
}

qs_atlas *qs_atlas_load(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_loader loader;
    if (!qs_loader_begin(&loader, opts, err))
        return NULL;
    qs_atlas *atlas = NULL;
    loader.decode_name = qs_decode_name;
    if (qs_loader_open(&loader, source) && qs_loader_decode_text(&loader)) {
        scanner in = { .loader = &loader, .next = loader.data };
        in.pages.arena = in.regions.arena = in.spellings.arena = qs_arena_like(&loader.scratch);
        atlas = read_pages(&in) ? assemble(&in) : NULL;
        qs_vector_release(&in.pages);
        qs_vector_release(&in.regions);
        qs_vector_release(&in.spellings);
    }
    if (atlas) {
        atlas->arena = qs_loader_finish(&loader);
        return atlas;
    }
    if (err && !err->file[0])
        qs_error_set_file(err, loader.file);
    qs_loader_abandon(&loader);
    return NULL;
}
