/* Getting a source's bytes into a loader. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/loader.h"
#include "runtime/base/number.h"

enum { CHUNK_BYTES = 65536 };

typedef struct chunk {
    struct chunk *next;
    size_t size;
    char data[CHUNK_BYTES];
} chunk;

static bool fail_to_read(qs_loader *loader, int error_number)
{
    const char *cause = strerror_l(error_number, qs_c_locale());
    return qs_reject_as(loader, QS_ERR_READ, NULL, "cannot read it: %s", cause);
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
static bool read_fully(qs_loader *loader, int file, char *into, size_t *size)
{
    size_t done = 0;
    while (done < *size) {
        ssize_t got = read(file, into + done, *size - done);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return fail_to_read(loader, errno);
        done += got > 0 ? (size_t)got : 0;
    }
    *size = done;
    return true;
}

/* Chunks rather than a doubling buffer, so that an endless stream is refused having used no more than the limit. */
static bool read_stream(qs_loader *loader, int file)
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

static bool read_descriptor(qs_loader *loader, int file)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return fail_to_read(loader, errno);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return read_stream(loader, file);
    return reserve_input(loader, (uint64_t)status.st_size) && read_fully(loader, file, loader->data, &loader->size);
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
        return read_descriptor(loader, STDIN_FILENO);
    }
    int file = open(source->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail_to_read(loader, errno);
    if (loader->opts.note_file)
        loader->opts.note_file(loader->opts.note_user, source->path);
    bool ok = read_descriptor(loader, file);
    close(file);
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
