/* What every other header needs: the version, errors, and a place to send output.
 *
 * Conventions of the whole API:
 * - A function that can fail returns false or NULL and fills its qs_error, which may be NULL.
 * - A struct that starts with `size` is the caller's, and grows at its end in later releases. Start from its
 *   *_DEFAULTS. Fields past `size` take their defaults; a non-zero field that this build does not know is an error.
 * - A struct returned by const pointer is the library's and may also grow, so never put one in an array.
 * - Quaternions are x, y, z, w. Times are seconds, angles radians, and strings UTF-8. */
#ifndef QSKIN_BASE_H
#define QSKIN_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QS_VERSION "2.0.0"

/* QS_BUILDING_DLL is for the library's own build. A program needs no definition to call into the DLL. */
#if defined(_WIN32) && defined(QS_BUILDING_DLL)
#define QS_EXPORT __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define QS_EXPORT __attribute__((visibility("default")))
#else
#define QS_EXPORT
#endif

#ifdef __cplusplus
#define QS_API extern "C" QS_EXPORT
#else
#define QS_API QS_EXPORT
#endif

enum {
    QS_OK = 0,
    QS_ERR_ARGUMENT = 1,    /* the call itself is wrong */
    QS_ERR_READ = 2,        /* a file cannot be read */
    QS_ERR_INPUT = 3,       /* a file's content is wrong */
    QS_ERR_UNSUPPORTED = 4, /* a format, version or capability that is not offered */
    QS_ERR_LIMIT = 5,       /* past one of the adjustable limits */
    QS_ERR_MEMORY = 6,      /* the allocator failed */
    QS_ERR_WRITE = 7,       /* a sink refused data */
    QS_ERR_DEVICE = 8       /* no usable GL device, or the device failed */
};

/* Owns its text, so it outlives the failed call. The text may quote the input: escape it before showing it. */
typedef struct qs_error {
    int32_t code;          /* a QS_ERR_* value */
    uint32_t line, column; /* from 1; 0 for binary input, or where there is no place to name */
    uint64_t offset;       /* bytes from the start of the input */
    char file[512];        /* empty where no file is at fault */
    char message[1024];
} qs_error;

/* Takes output piece by piece; `write` returns false to stop with QS_ERR_WRITE. The library creates no files. */
typedef struct qs_sink {
    bool (*write)(void *user, const void *data, size_t size);
    void *user;
} qs_sink;

/* The version of the library in use, which may be later than QS_VERSION. */
QS_API const char *qs_version(void);

/* Writes "file:line:column: message", without the parts that are absent, cut to fit. Returns `text`. */
QS_API const char *qs_error_format(const qs_error *err, char *text, size_t capacity);

#endif
