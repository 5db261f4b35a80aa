/* The state of one load: options, memory, the current input, and errors that name a place in it. */
#ifndef QS_RUNTIME_BASE_LOADER_H
#define QS_RUNTIME_BASE_LOADER_H

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

enum { QS_INPUT_PADDING = 64 };
/* Finding a warning's line costs a pass over the input, so their number is bounded. */
enum { QS_MOST_WARNINGS = 50 };

/* The no-break space in UTF-8. Text that was copied from a web page often has it. */
#define QS_NO_BREAK_SPACE "\xC2\xA0"

/* Holds pointers to itself, so it must not be moved. */
typedef struct qs_loader {
    qs_load_opts opts;
    qs_error *err; /* may be NULL */
    qs_budget budget;
    qs_arena result;  /* becomes what is loaded */
    qs_arena scratch; /* released when the input is closed */
    qs_arena input;
    const qs_source *source; /* of the model or the clips being read; otherwise NULL */
    const char *file;
    char *data; /* our own copy, followed by QS_INPUT_PADDING zero bytes */
    size_t size;
    bool is_text; /* errors then get a line and a column */
    uint32_t warning_count;
    bool has_clip_files;                  /* further sources follow the model's */
    const struct qs_rig_notes *rig_notes; /* what the model's reader found for retargeting them, or NULL */
    /* Set by the readers of formats whose names may not be UTF-8. */
    char *(*decode_name)(struct qs_loader *loader, const char *text, size_t length);
} qs_loader;

/* Nothing needs releasing when this fails. */
bool qs_loader_begin(qs_loader *loader, const qs_load_opts *opts, qs_error *err);
/* Closes the current input, if any, and reads the next. */
bool qs_loader_open(qs_loader *loader, const qs_source *source);
/* Frees the input's bytes, for a reader that is done with them. Errors still name the file. */
void qs_loader_drop_input(qs_loader *loader);
/* Every begun load ends in one of these two. */
qs_arena qs_loader_finish(qs_loader *loader); /* hands over the result */
void qs_loader_abandon(qs_loader *loader);

/* Zeroed memory in the result or the scratch arena; the _raw forms do not clear it. Failures name the file. */
void *qs_keep(qs_loader *loader, size_t count, size_t size);
void *qs_keep_raw(qs_loader *loader, size_t count, size_t size);
void *qs_scratch(qs_loader *loader, size_t count, size_t size);
void *qs_scratch_raw(qs_loader *loader, size_t count, size_t size);
char *qs_keep_text(qs_loader *loader, const char *text, size_t length);
/* The same for a name, which passes through decode_name if that is set. */
char *qs_keep_name(qs_loader *loader, const char *text, size_t length);

/* `at` points into the input, or is NULL for the file as a whole. */
void qs_loader_error(qs_loader *loader, int32_t code, const char *at, const char *format, ...) QS_PRINTF(4, 5);
void qs_loader_warn(qs_loader *loader, const char *at, const char *format, ...) QS_PRINTF(3, 4);
#define qs_reject_as(loader, code, at, ...) (qs_loader_error(loader, code, at, __VA_ARGS__), qs_failure())
#define qs_reject(loader, at, ...) qs_reject_as(loader, QS_ERR_INPUT, at, __VA_ARGS__)

/* Checks a count against an option: qs_within(loader, at, n, max_joints, "joints"). */
#define qs_within(loader, at, value, limit, what)                                                                      \
    qs_loader_within(loader, at, value, (loader)->opts.limit, #limit, what)
bool qs_loader_within(qs_loader *loader, const char *at, uint64_t value, uint64_t limit, const char *limit_name,
                      const char *what);

#endif
