/* Text encodings: everything becomes UTF-8. */
#include <string.h>

#include "base/loader.h"

typedef enum { NOT_UTF16, UTF16_LITTLE, UTF16_BIG } utf16_order;

static size_t put_utf8(char *out, uint32_t point)
{
    static const unsigned char LEADS[] = { 0, 0, 0xC0, 0xE0, 0xF0 };
    size_t length = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    if (out) {
        for (size_t i = length - 1; i > 0; i--, point >>= 6)
            out[i] = (char)(0x80 | (point & 0x3F));
        out[0] = (char)(LEADS[length] | point);
    }
    return length;
}

static bool is_utf8(const unsigned char *text, size_t length)
{
    static const uint32_t SMALLEST[] = { 0, 0x80, 0x800, 0x10000 };
    for (size_t i = 0; i < length;) {
        uint32_t point = text[i++];
        if (point < 0x80)
            continue;
        size_t more = point >= 0xF0 ? 3 : point >= 0xE0 ? 2 : 1;
        if (point < 0xC0 || point > 0xF4 || more > length - i)
            return false;
        point &= 0x3Fu >> more;
        for (size_t k = 0; k < more; k++, i++) {
            if ((text[i] & 0xC0) != 0x80)
                return false;
            point = point << 6 | (text[i] & 0x3F);
        }
        if (point < SMALLEST[more] || point > 0x10FFFF || (point >= 0xD800 && point < 0xE000))
            return false;
    }
    return true;
}

char *qs_keep_name(qs_loader *loader, const char *text, size_t length)
{
    if (is_utf8((const unsigned char *)text, length))
        return qs_keep_text(loader, text, length);
    char *name = qs_keep(loader, 2 * length + 1, 1);
    for (size_t i = 0, used = 0; name && i < length; i++)
        used += put_utf8(name + used, (unsigned char)text[i]);
    return name;
}

/* With no byte order mark, the zero halves of the first two characters give it away. */
static utf16_order detect_utf16(const unsigned char *start, size_t size)
{
    if (size >= 2 && start[0] == 0xFF && start[1] == 0xFE)
        return UTF16_LITTLE;
    if (size >= 2 && start[0] == 0xFE && start[1] == 0xFF)
        return UTF16_BIG;
    if (size >= 4 && start[0] && !start[1] && start[2] && !start[3])
        return UTF16_LITTLE;
    if (size >= 4 && !start[0] && start[1] && !start[2] && start[3])
        return UTF16_BIG;
    return NOT_UTF16;
}

static uint32_t unit_at(const unsigned char *at, utf16_order order)
{
    return order == UTF16_LITTLE ? (uint32_t)(at[0] | at[1] << 8) : (uint32_t)(at[0] << 8 | at[1]);
}

/* Returns the length in UTF-8; `out` may be NULL. */
static size_t convert_utf16(const unsigned char *at, size_t units, utf16_order order, char *out)
{
    size_t length = 0;
    for (size_t i = 0; i < units; i++) {
        uint32_t point = unit_at(at + 2 * i, order), next = i + 1 < units ? unit_at(at + 2 * i + 2, order) : 0;
        if ((point & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            point = 0x10000 + ((point & 0x3FF) << 10 | (next & 0x3FF));
            i++;
        } else if ((point & 0xF800) == 0xD800) {
            point = 0xFFFD;
        }
        length += put_utf8(out ? out + length : NULL, point);
    }
    return length;
}

static bool decode_utf16(qs_loader *loader, utf16_order order)
{
    const unsigned char *bytes = (const unsigned char *)loader->data;
    if (loader->size % 2 && bytes[loader->size - 1])
        return qs_reject(loader, NULL, "this UTF-16 text ends in the middle of a character");
    size_t units = loader->size / 2, length = convert_utf16(bytes, units, order, NULL);
    qs_arena decoded = qs_arena_like(&loader->input);
    char *text = qs_arena_zalloc(&decoded, length + QS_INPUT_PADDING, 1, loader->err);
    if (!text) {
        qs_error_set_file(loader->err, loader->file);
        return false;
    }
    convert_utf16(bytes, units, order, text);
    qs_loader_drop_input(loader);
    loader->input = decoded;
    loader->data = text;
    loader->size = length;
    return true;
}

/* Some exporters end text with a NUL, and DOS tools with Ctrl-Z. An editor may have added a line end after either. */
static void drop_end_marks(qs_loader *loader)
{
    size_t size = loader->size;
    for (size_t at = size; at && strchr("\x1A\r\n", loader->data[at - 1]); at--)
        if (loader->data[at - 1] == '\0' || loader->data[at - 1] == '\x1A')
            size = at - 1;
    memset(loader->data + size, 0, loader->size - size);
    loader->size = size;
}

/* What users give by mistake for the text that it holds or stands for. */
static bool check_signature(qs_loader *loader)
{
    static const struct {
        const char *start;
        size_t length;
        const char *advice;
    } SIGNATURES[] = {
        { "\xFF\xFE\0\0", 4, "UTF-32 text; save it as UTF-8" },
        { "\0\0\xFE\xFF", 4, "UTF-32 text; save it as UTF-8" },
        { "\x1F\x8B\x08", 3, "compressed with gzip; unpack it first" },
        { "PK\3\4", 4, "a zip archive, such as a .pk4 or a workbook; unpack it, or save the sheet as CSV" },
        { "version https://git-lfs", 23, "a Git LFS pointer, not the file itself; run git lfs pull" },
    };
    for (size_t i = 0; i < QS_COUNT(SIGNATURES); i++)
        if (loader->size > SIGNATURES[i].length && memcmp(loader->data, SIGNATURES[i].start, SIGNATURES[i].length) == 0)
            return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "this is %s", SIGNATURES[i].advice);
    return true;
}

bool qs_loader_decode_text(qs_loader *loader)
{
    if (loader->is_text)
        return true;
    if (!check_signature(loader))
        return false;
    utf16_order order = detect_utf16((const unsigned char *)loader->data, loader->size);
    if (order != NOT_UTF16 && !decode_utf16(loader, order))
        return false;
    /* Some editors add a mark to a file that already has one. */
    while (loader->size >= 3 && memcmp(loader->data, "\xEF\xBB\xBF", 3) == 0) {
        loader->data += 3;
        loader->size -= 3;
    }
    drop_end_marks(loader);
    loader->is_text = true;
    return true;
}
