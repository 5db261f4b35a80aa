/* JPEG and TGA through stb_image. It pads a cut file with black, so completeness is checked here first. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "import/image/decode.h"

enum {
    WORKING_BYTES_PER_PIXEL = 16, /* the most that stb_image holds: a progressive JPEG of four channels */
    JPEG_PIXELS_PER_BYTE = 512,   /* each 8x8 block costs a bit or more */
    JPEG_MAX_SCANS = 256,         /* each is a pass over the image; real files have about ten */
    TGA_HEADER_BYTES = 18,
    TGA_RUN_LENGTH = 8,       /* in the image type */
    TGA_RIGHT_TO_LEFT = 0x10, /* in the descriptor */
};

/* The offsets of the fields in a TGA header. */
enum {
    TGA_ID_LENGTH = 0,
    TGA_HAS_PALETTE = 1,
    TGA_TYPE = 2,
    TGA_PALETTE_START = 3,
    TGA_PALETTE_LENGTH = 5,
    TGA_PALETTE_DEPTH = 7,
    TGA_WIDTH = 12,
    TGA_HEIGHT = 14,
    TGA_DEPTH = 16,
    TGA_DESCRIPTOR = 17
};
enum { TGA_INDEXED = 1, TGA_TRUE_COLOR = 2, TGA_GREY = 3 }; /* the image types */

/* JPEG's markers, by their names in the standard. Each follows a byte of 0xff. */
enum { SOF0 = 0xc0, SOF2 = 0xc2, DHT = 0xc4, RST0 = 0xd0, SOI = 0xd8, EOI = 0xd9, SOS = 0xda };

static bool decode(qs_loader *loader, const char *format, uint32_t width, uint32_t height, qs_image *image)
{
    if (loader->size > INT_MAX)
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "a %s file of 2 GiB or more cannot be read", format);
    if (!qs_image_reserve(loader, image, width, height, WORKING_BYTES_PER_PIXEL))
        return false;

    int got_width, got_height;
    const char *reason;
    uint8_t *pixels = qs_stb_decode(loader->data, (int)loader->size, &got_width, &got_height, &reason);
    bool ok = pixels && (uint32_t)got_width == width && (uint32_t)got_height == height;
    if (ok)
        memcpy(image->pixels, pixels, (size_t)width * height * 4);
    free(pixels);
    if (ok)
        return true;
    if (reason && strcmp(reason, "outofmem") == 0)
        return qs_reject_as(loader, QS_ERR_MEMORY, NULL, "out of memory");
    return qs_reject(loader, NULL, "damaged or unsupported %s: %s", format, reason ? reason : "it cannot be decoded");
}

bool qs_is_jpeg(const uint8_t *data, size_t size)
{
    return size >= 3 && memcmp(data, "\xff\xd8\xff", 3) == 0;
}

typedef struct jpeg_outline {
    uint32_t width, height, scans;
    bool complete, overflows;
} jpeg_outline;

/* A Huffman table has at most 256 codes, which stb_image before 2.28 does not check. */
static bool tables_overflow(const uint8_t *data, size_t at, size_t end)
{
    enum { LONGEST_CODE = 16, MOST_CODES = 256 };
    for (size_t codes; at < end; at += 1 + LONGEST_CODE + codes) {
        codes = 0;
        for (size_t length = 1; length <= LONGEST_CODE; length++)
            codes += data[at + length];
        if (codes > MOST_CODES)
            return true;
    }
    return false;
}

/* Walks the markers. The input's padding covers reads of a few bytes past its end. */
static jpeg_outline outline_jpeg(const uint8_t *data, size_t size)
{
    jpeg_outline outline = { 0 };
    for (size_t at = 2; at + 1 < size && !outline.complete;) {
        uint8_t marker = data[at + 1];
        if (data[at] != 0xff || marker == 0 || marker == 0xff || (marker >= RST0 && marker <= SOI)) {
            at++;
            continue;
        }
        if (marker >= SOF0 && marker <= SOF2 && !outline.width) {
            outline.height = (uint32_t)data[at + 5] << 8 | data[at + 6];
            outline.width = (uint32_t)data[at + 7] << 8 | data[at + 8];
        }
        outline.scans += marker == SOS;
        outline.complete = marker == EOI;
        size_t next = at + 2 + ((size_t)data[at + 2] << 8 | data[at + 3]);
        outline.overflows |= marker == DHT && tables_overflow(data, at + 4, next < size ? next : size);
        at = next;
    }
    return outline;
}

bool qs_decode_jpeg(qs_loader *loader, qs_image *image)
{
    jpeg_outline outline = outline_jpeg((const uint8_t *)loader->data, loader->size);
    uint64_t pixel_count = (uint64_t)outline.width * outline.height;
    if (!qs_within(loader, NULL, pixel_count, max_image_pixels, "pixels"))
        return false;
    if (!outline.complete || pixel_count / JPEG_PIXELS_PER_BYTE > loader->size)
        return qs_reject(loader, NULL, "damaged JPEG: the file is cut short");
    if (!pixel_count || outline.overflows || !outline.scans || outline.scans > JPEG_MAX_SCANS)
        return qs_reject(loader, NULL, "damaged or unsupported JPEG: save it as a baseline or progressive one");
    return decode(loader, "JPEG", outline.width, outline.height, image);
}

typedef struct tga_header {
    uint32_t width, height, pixel_bytes;
    size_t pixels_at;
} tga_header;

static uint32_t little_16(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8;
}

static tga_header read_tga_header(const uint8_t *data)
{
    size_t palette_bytes =
        data[TGA_HAS_PALETTE] ? little_16(data + TGA_PALETTE_LENGTH) * ((data[TGA_PALETTE_DEPTH] + 7u) / 8) : 0;
    return (tga_header){ .width = little_16(data + TGA_WIDTH),
                         .height = little_16(data + TGA_HEIGHT),
                         .pixel_bytes = (data[TGA_DEPTH] + 7u) / 8,
                         .pixels_at = TGA_HEADER_BYTES + data[TGA_ID_LENGTH] + palette_bytes };
}

bool qs_is_tga(const uint8_t *data, size_t size)
{
    if (size < TGA_HEADER_BYTES)
        return false;
    int type = data[TGA_TYPE] & ~TGA_RUN_LENGTH, depth = data[TGA_DEPTH];
    bool known_type = data[TGA_HAS_PALETTE] == 1
                          ? type == TGA_INDEXED
                          : data[TGA_HAS_PALETTE] == 0 && (type == TGA_TRUE_COLOR || type == TGA_GREY);
    bool known_depth = depth == 8 || depth == 15 || depth == 16 || depth == 24 || depth == 32;
    return known_type && known_depth && little_16(data + TGA_WIDTH) && little_16(data + TGA_HEIGHT);
}

static bool tga_is_complete(const uint8_t *data, size_t size, tga_header header)
{
    uint64_t wanted = (uint64_t)header.width * header.height, seen = 0, at = header.pixels_at;
    if (!(data[TGA_TYPE] & TGA_RUN_LENGTH))
        return at + wanted * header.pixel_bytes <= size;
    while (seen < wanted && at < size) {
        uint32_t count = (data[at] & 0x7fu) + 1;
        at += 1 + header.pixel_bytes * (data[at] & 0x80 ? 1 : count);
        seen += count;
    }
    return seen >= wanted && at <= size;
}

static void mirror(qs_image *image)
{
    for (size_t y = 0; y < image->height; y++) {
        uint8_t *left = image->pixels + y * image->width * 4, *right = left + (size_t)(image->width - 1) * 4;
        for (; left < right; left += 4, right -= 4) {
            uint8_t held[4];
            memcpy(held, left, 4);
            memcpy(left, right, 4);
            memcpy(right, held, 4);
        }
    }
}

/* Many programs write 32-bit TGA with the fourth byte unused and zero. */
static void fill_unused_alpha(qs_image *image)
{
    size_t size = (size_t)image->width * image->height * 4;
    for (size_t i = 3; i < size; i += 4) {
        if (image->pixels[i])
            return;
    }
    for (size_t i = 3; i < size; i += 4)
        image->pixels[i] = 255;
}

bool qs_decode_tga(qs_loader *loader, qs_image *image)
{
    const uint8_t *data = (const uint8_t *)loader->data;
    tga_header header = read_tga_header(data);
    if (!qs_within(loader, NULL, (uint64_t)header.width * header.height, max_image_pixels, "pixels"))
        return false;
    if (!tga_is_complete(data, loader->size, header))
        return qs_reject(loader, NULL, "damaged TGA: the file is cut short");
    /* stb_image mistakes the palette's first index for a count of bytes to skip. */
    if (data[TGA_HAS_PALETTE] && little_16(data + TGA_PALETTE_START))
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "this TGA's palette does not start at 0: save it as PNG");
    if (!decode(loader, "TGA", header.width, header.height, image))
        return false;
    if (data[TGA_DESCRIPTOR] & TGA_RIGHT_TO_LEFT)
        mirror(image);
    fill_unused_alpha(image);
    return true;
}
