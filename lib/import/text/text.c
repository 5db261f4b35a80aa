#include "import/text/text.h"

#include <errno.h>
#include <string.h>

#include "import/text/utf8.h"

#ifdef QS_ISO_C
char *qs_decode_name(qs_loader *loader, const char *text, size_t length)
{
    return qs_keep_text(loader, text, length);
}

static bool decode_utf16(qs_loader *loader, const char *encoding)
{
    return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "this is %s text; save it as UTF-8", encoding);
}
#else
/* Converts text to UTF-8 in `arena`, followed by `padding` zero bytes. */
static char *to_utf8(qs_loader *loader, qs_arena *arena, const char *encoding, size_t unit, const char *text,
                     size_t *length, size_t padding)
{
    size_t size = qs_utf8_from(encoding, unit, text, *length, NULL);
    char *result = size == SIZE_MAX ? NULL : qs_arena_zalloc(arena, size + padding, 1, loader->err);
    if (size == SIZE_MAX || (result && qs_utf8_from(encoding, unit, text, *length, result) != size)) {
        qs_loader_error(loader, errno == EINVAL ? QS_ERR_UNSUPPORTED : QS_ERR_MEMORY, NULL,
                        "this system's iconv cannot read %s; save the file as UTF-8", encoding);
        return NULL;
    }
    if (!result)
        qs_error_set_file(loader->err, loader->file);
    *length = size;
    return result;
}

char *qs_decode_name(qs_loader *loader, const char *text, size_t length)
{
    return qs_utf8_each(text, length, NULL, NULL) ? qs_keep_text(loader, text, length)
                                                  : to_utf8(loader, &loader->result, "ISO-8859-1", 1, text, &length, 1);
}

static bool decode_utf16(qs_loader *loader, const char *encoding)
{
    size_t length = loader->size;
    if (length % 2 && loader->data[length - 1])
        return qs_reject(loader, NULL, "this UTF-16 text ends in the middle of a character");
    qs_arena decoded = qs_arena_like(&loader->input);
    char *text = to_utf8(loader, &decoded, encoding, 2, loader->data, &length, QS_INPUT_PADDING);
    qs_loader_drop_input(loader);
    loader->input = decoded;
    loader->data = text;
    loader->size = text ? length : 0;
    return text != NULL;
}
#endif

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

/* Refuses, by name, the kinds of file that users mistake for text, such as archives and Git LFS pointers. */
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
    const char *start = loader->data;
    if (loader->size >= 4 && !start[0] == !start[2] && !start[1] == !start[3] && !start[0] != !start[1])
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL,
                            "this looks like UTF-16 text with no byte order mark; save it as UTF-8");
    return true;
}

bool qs_loader_decode_text(qs_loader *loader)
{
    if (loader->is_text)
        return true;
    if (!check_signature(loader))
        return false;
    /* The input's padding makes it safe to look past a short file's end. */
    const char *start = loader->data;
    bool little = memcmp(start, "\xFF\xFE", 2) == 0, big = memcmp(start, "\xFE\xFF", 2) == 0;
    if ((little || big) && !decode_utf16(loader, little ? "UTF-16LE" : "UTF-16BE"))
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

bool qs_read_text(const qs_source *source, const qs_load_opts *opts, qs_sink sink, qs_error *err)
{
    qs_loader loader;
    if (!sink.write)
        return qs_fail(err, QS_ERR_ARGUMENT, "the sink has no write function");
    if (!qs_loader_begin(&loader, opts, err))
        return false;
    bool ok = qs_loader_open(&loader, source) && qs_loader_decode_text(&loader) &&
              (sink.write(sink.user, loader.data, loader.size) ||
               qs_reject_as(&loader, QS_ERR_WRITE, NULL, "its text was not accepted"));
    qs_loader_abandon(&loader);
    return ok;
}
