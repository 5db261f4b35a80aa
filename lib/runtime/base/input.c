/* Getting a source's bytes into a loader. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "runtime/base/file.h"
#include "runtime/base/loader.h"

enum { CHUNK_BYTES = 65536 };

typedef struct chunk {
    struct chunk *next;
    size_t size;
    char data[CHUNK_BYTES];
} chunk;

static bool fail_to_read(qs_loader *loader, int error_number)
{
    return qs_reject_as(loader, QS_ERR_READ, NULL, "cannot read it: %s", strerror(error_number));
}

static bool reserve_input(qs_loader *loader, uint64_t size)
{
    if (!qs_within(loader, NULL, size, max_file_bytes, "bytes"))
        return false;
    size_t padded = size < SIZE_MAX / 2 ? (size_t)size + QS_INPUT_PADDING : SIZE_MAX;
    loader->data = qs_arena_alloc(&loader->input, padded, 1, loader->err);
    if (!loader->data) {
        qs_error_set_file(loader->err, loader->file);
        return false;
    }
    loader->size = (size_t)size;
    return true;
}

/* Reads up to *size bytes; fewer means the end. */
static bool read_fully(qs_loader *loader, FILE *file, char *into, size_t *size)
{
    size_t done = 0;
    do {
        clearerr(file);
        done += fread(into + done, 1, *size - done, file);
    } while (ferror(file) && errno == EINTR);
    if (ferror(file))
        return fail_to_read(loader, errno);
    *size = done;
    return true;
}

/* A stream is read in chunks rather than into a doubling buffer, so that an endless stream is refused having used no
 * more than the limit. */
static bool read_stream(qs_loader *loader, FILE *file)
{
    chunk *first = NULL, **link = &first;
    uint64_t total = 0;
    for (bool more = true; more;) {
        chunk *piece = qs_scratch_raw(loader, 1, sizeof *piece);
        if (!piece)
            return false;
        piece->next = NULL;
        piece->size = CHUNK_BYTES;
        if (!read_fully(loader, file, piece->data, &piece->size))
            return false;
        total += piece->size;
        if (!qs_within(loader, NULL, total, max_file_bytes, "bytes or more"))
            return false;
        more = piece->size == CHUNK_BYTES;
        *link = piece;
        link = &piece->next;
    }
    if (!reserve_input(loader, total))
        return false;
    char *into = loader->data;
    for (const chunk *piece = first; piece; into += piece->size, piece = piece->next)
        memcpy(into, piece->data, piece->size);
    qs_arena_release(&loader->scratch);
    return true;
}

static bool read_file(qs_loader *loader, FILE *file)
{
    /* A folder opens and may have a length, so only reading tells it from a file. */
    char first;
    size_t count = 1;
    if (!read_fully(loader, file, &first, &count))
        return false;
    if (count == 0)
        return reserve_input(loader, 0);
    /* A pipe has no length, and a device claims none. */
    long next = ftell(file), end = next > 0 && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (next > 0 && fseek(file, next, SEEK_SET) != 0)
        return fail_to_read(loader, errno);
    ungetc((unsigned char)first, file);
    if (end < next || next <= 0)
        return read_stream(loader, file);
    return reserve_input(loader, (uint64_t)(end - next) + 1) && read_fully(loader, file, loader->data, &loader->size);
}

static bool read_source(qs_loader *loader, const qs_source *source)
{
    if (!source || (!source->data && !source->path))
        return qs_fail(loader->err, QS_ERR_ARGUMENT, "a source needs a path or data");
    loader->file = source->path ? source->path : "(memory)";
    if (source->data) {
        if (!reserve_input(loader, source->size))
            return false;
        memcpy(loader->data, source->data, source->size);
        return true;
    }
    if (strcmp(source->path, "-") == 0) {
        loader->file = "(standard input)";
        return read_file(loader, qs_binary_stdin());
    }
    FILE *file = qs_open_binary(source->path);
    if (!file)
        return fail_to_read(loader, errno);
    if (loader->opts.note_file)
        loader->opts.note_file(loader->opts.note_user, source->path);
    bool ok = read_file(loader, file);
    fclose(file);
    return ok;
}

bool qs_loader_open(qs_loader *loader, const qs_source *source)
{
    qs_loader_drop_input(loader);
    qs_arena_release(&loader->scratch);
    loader->is_text = false;
    if (!read_source(loader, source))
        return false;
    memset(loader->data + loader->size, 0, QS_INPUT_PADDING);
    return true;
}
