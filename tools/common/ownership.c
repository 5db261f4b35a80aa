#include "common/ownership.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "common/report.h"

enum { SEARCHED_BYTES = 512, PNG_HEADER_BYTES = 33 };

/* A private chunk that holds the tool's name. The capital at the end of its type tells an image editor to drop it once
 * the pixels change, so a picture that the user has retouched counts as theirs. */
#define MARK_CHUNK "qsKN"

static bool has_mark_at(int descriptor, off_t offset, const char *mark)
{
    char bytes[SEARCHED_BYTES];
    ssize_t size = pread(descriptor, bytes, sizeof bytes, offset);
    return size > 0 && memmem(bytes, (size_t)size, mark, strlen(mark));
}

bool is_foreign(const char *path, const char *mark)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return lstat(path, &status) == 0;
    if (!S_ISREG(status.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    bool is_marked =
        has_mark_at(descriptor, 0, mark) ||
        (status.st_size > SEARCHED_BYTES && has_mark_at(descriptor, status.st_size - SEARCHED_BYTES, mark));
    close(descriptor);
    return !is_marked;
}

bool may_replace(const char *path, const char *mark, bool force, qs_error *err)
{
    return output_allowed(path, err) &&
           (force || !is_foreign(path, mark) ||
            tool_fail(err, QS_ERR_ARGUMENT, path,
                      "this file would be replaced, but it lacks the mark that %s puts on its own (as do files from "
                      "before 2.0); choose another output, or give --force to replace it",
                      report_tool()));
}

output *open_unnamed_output(const char *path, const char *mark, bool force, qs_error *err)
{
    /* Opening comes first, since until its folders exist, a path such as new/../hero.png leads to no file. */
    output *out = output_open(path, err);
    if (!out || may_replace(path, mark, force, err))
        return out;
    output_discard(out);
    return NULL;
}

bool remove_leftover(const char *path, const char *mark, bool force, qs_error *err)
{
    if (access(path, F_OK) != 0 || !may_replace(path, mark, force, NULL) || unlink(path) == 0 || errno == ENOENT)
        return true;
    return tool_fail(err, QS_ERR_WRITE, path, "cannot remove this file of an earlier run: %s", strerror(errno));
}

const char *png_mark(void)
{
    static _Thread_local char mark[64];
    snprintf(mark, sizeof mark, MARK_CHUNK "%s", report_tool());
    return mark;
}

typedef struct marking_sink {
    qs_sink file;
    size_t header_left; /* bytes to pass on before the mark */
} marking_sink;

static bool write_mark_chunk(qs_sink file)
{
    const char *mark = png_mark();
    uint32_t size = (uint32_t)strlen(mark), data_size = htonl(size - (uint32_t)strlen(MARK_CHUNK));
    uint32_t checksum = htonl((uint32_t)crc32(0, (const Bytef *)mark, size));
    return file.write(file.user, &data_size, sizeof data_size) && file.write(file.user, mark, size) &&
           file.write(file.user, &checksum, sizeof checksum);
}

static bool write_and_mark(void *user, const void *data, size_t size)
{
    marking_sink *self = user;
    size_t header = size < self->header_left ? size : self->header_left;
    self->header_left -= header;
    return self->file.write(self->file.user, data, header) &&
           (!header || self->header_left || write_mark_chunk(self->file)) &&
           self->file.write(self->file.user, (const char *)data + header, size - header);
}

bool write_marked_png(output *out, const qs_image *image, uint32_t flags, qs_error *err)
{
    marking_sink marking = { output_sink(out), PNG_HEADER_BYTES };
    return qs_image_write_png(image, flags, (qs_sink){ write_and_mark, &marking }, err);
}
