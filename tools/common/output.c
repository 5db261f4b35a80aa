#include "common/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/report.h"
#include "common/temporary.h"

struct output {
    FILE *stream;          /* NULL once finished */
    int descriptor;        /* behind the stream */
    int failure;           /* the first errno */
    temporary *temporary;  /* NULL where the target is written directly */
    char target[PATH_MAX]; /* what `name` leads to through any links */
    char name[];
};

typedef struct file_identity {
    dev_t device;
    ino_t inode;
} file_identity;

static pthread_mutex_t inputs_lock = PTHREAD_MUTEX_INITIALIZER;
static void *inputs; /* a tsearch tree of file_identity */

static int compare_identities(const void *left, const void *right)
{
    const file_identity *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

static bool is_dash(const char *path)
{
    return strcmp(path, "-") == 0;
}

static const char *shown(const char *path)
{
    return is_dash(path) ? "standard output" : path;
}

/* Gives a file's identity. Only regular files count, since a terminal or /dev/null may be both read and written. */
static bool identify(const char *path, int dash_descriptor, file_identity *identity)
{
    struct stat status;
    if ((is_dash(path) ? fstat(dash_descriptor, &status) : stat(path, &status)) != 0 || !S_ISREG(status.st_mode))
        return false;
    *identity = (file_identity){ status.st_dev, status.st_ino };
    return true;
}

void output_protect(const char *path)
{
    file_identity *identity = malloc(sizeof *identity);
    file_identity **stored = NULL;
    pthread_mutex_lock(&inputs_lock);
    if (identity && identify(path, STDIN_FILENO, identity))
        stored = tsearch(identity, &inputs, compare_identities);
    if (!stored || *stored != identity)
        free(identity);
    pthread_mutex_unlock(&inputs_lock);
}

bool output_allowed(const char *path, qs_error *err)
{
    file_identity identity;
    if (!identify(path, STDOUT_FILENO, &identity))
        return true;
    pthread_mutex_lock(&inputs_lock);
    bool is_input = tfind(&identity, &inputs, compare_identities);
    pthread_mutex_unlock(&inputs_lock);
    return !is_input || tool_fail(err, QS_ERR_ARGUMENT, shown(path), "this output is also an input; name another");
}

/* Creates the folders among the first `length` bytes of `path`, or sets errno. */
static bool make_folders(const char *path, size_t length)
{
    char folder[PATH_MAX];
    if (length >= sizeof folder) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        snprintf(folder, sizeof folder, "%.*s", (int)end, path);
        struct stat status;
        if (stat(folder, &status) != 0) {
            if (mkdir(folder, 0777) != 0 && errno != EEXIST)
                return false;
        } else if (!S_ISDIR(status.st_mode)) {
            errno = ENOTDIR;
            return false;
        }
    }
    return true;
}

bool output_make_folder(const char *path, qs_error *err)
{
    return output_allowed(path, err) &&
           (make_folders(path, strlen(path)) ||
            tool_fail(err, QS_ERR_WRITE, path, "cannot create the folder: %s", strerror(errno)));
}

/* A path such as /dev/stdout counts too if it leads to a file, since replacing that file would lose what the shell has
 * put there. */
static bool is_standard_output(const char *path)
{
    file_identity named, standard;
    return is_dash(path) || (strncmp(path, "/dev/", 5) == 0 && identify(path, STDOUT_FILENO, &named) &&
                             identify("-", STDOUT_FILENO, &standard) && compare_identities(&named, &standard) == 0);
}

static bool open_descriptor(output *out)
{
    if (is_standard_output(out->name)) {
        fflush(stdout);
        out->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
        return out->descriptor >= 0;
    }
    struct stat status;
    bool exists = stat(out->name, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        out->descriptor = open(out->name, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return out->descriptor >= 0;
    }
    if (exists ? !realpath(out->name, out->target) || access(out->target, W_OK) != 0 : errno != ENOENT)
        return false;
    if (!exists)
        snprintf(out->target, sizeof out->target, "%s", out->name);
    out->temporary = temporary_create(out->target, &out->descriptor);
    if (out->temporary && exists)
        fchmod(out->descriptor, status.st_mode & 0777); /* some file systems have no modes, which is no failure */
    return out->temporary;
}

/* The stream writes through this function, since stdio itself forgets why a write failed. */
static ssize_t write_descriptor(void *cookie, const char *data, size_t size)
{
    output *out = cookie;
    size_t done = 0;
    while (done < size && !out->failure) {
        ssize_t written = write(out->descriptor, data + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            out->failure = errno;
    }
    return (ssize_t)done;
}

static bool cannot_write(const char *path, int cause, qs_error *err)
{
    return tool_fail(err, QS_ERR_WRITE, shown(path), "cannot write: %s", strerror(cause));
}

output *output_open(const char *path, qs_error *err)
{
    /* The folders come first: until they exist, new/../input does not show that it is an input. */
    const char *slash = strrchr(path, '/');
    if (slash && !make_folders(path, (size_t)(slash - path))) {
        cannot_write(path, errno, err);
        return NULL;
    }
    if (!output_allowed(path, err))
        return NULL;
    size_t name_size = strlen(path) + 1;
    output *out = calloc(1, sizeof *out + name_size);
    if (out) {
        memcpy(out->name, path, name_size);
        out->descriptor = -1;
        if (open_descriptor(out))
            out->stream = fopencookie(out, "w", (cookie_io_functions_t){ .write = write_descriptor });
        if (out->stream)
            return out;
    }
    cannot_write(path, errno, err);
    output_discard(out);
    return NULL;
}

FILE *output_stream(output *out)
{
    return out->stream;
}

static bool write_sink(void *user, const void *data, size_t size)
{
    output *out = user;
    return size == 0 || (fwrite(data, 1, size, out->stream) == size && !out->failure);
}

qs_sink output_sink(output *out)
{
    return (qs_sink){ write_sink, out };
}

bool output_finish(output *out, qs_error *err)
{
    if (out->stream)
        fclose(out->stream);
    if (out->descriptor >= 0 && close(out->descriptor) != 0 && !out->failure)
        out->failure = errno;
    out->stream = NULL;
    out->descriptor = -1;
    return !out->failure || cannot_write(out->name, out->failure, err);
}

void output_discard(output *out)
{
    if (!out)
        return;
    out->failure = ECANCELED; /* drops what is still buffered */
    output_finish(out, NULL);
    if (out->temporary)
        temporary_remove(out->temporary);
    free(out);
}

bool output_commit(output *out, qs_error *err)
{
    bool done = output_finish(out, err);
    if (done && out->temporary) {
        done = temporary_rename(out->temporary, out->target) || cannot_write(out->name, errno, err);
        out->temporary = NULL;
    }
    output_discard(out);
    return done;
}

bool output_close(output *out, bool written, qs_error *err)
{
    if (written)
        return output_commit(out, err);
    if (out && out->failure)
        cannot_write(out->name, out->failure, err);
    output_discard(out);
    return false;
}

bool output_write_file(const char *path, const void *data, size_t size, qs_error *err)
{
    output *out = output_open(path, err);
    return out && output_close(out, write_sink(out, data, size), err);
}
