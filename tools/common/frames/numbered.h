/* Files named PREFIX_00000.png and so on. */
#ifndef QS_TOOLS_FRAMES_NUMBERED_H
#define QS_TOOLS_FRAMES_NUMBERED_H

#include <dirent.h>
#include <limits.h>

#include "qskin/image.h"

typedef struct numbered_files {
    const char *folder, *prefix;
    bool force; /* they may be replaced even if this tool did not write them */
} numbered_files;

bool numbered_path(numbered_files files, uint64_t index, char path[PATH_MAX], qs_error *err);
/* Reads on to the next plain file with exactly such a name. False at the end, or if `listing` is NULL. */
bool numbered_next(numbered_files files, DIR *listing, uint64_t *index);
/* `flags` are QS_PNG_* bits. */
bool numbered_save(numbered_files files, uint64_t index, const qs_image *image, uint32_t flags, qs_error *err);
/* These remove only what this tool wrote, even with --force, and never an input. */
bool numbered_remove(numbered_files files, uint64_t index, qs_error *err);
bool numbered_remove_from(numbered_files files, uint64_t first, qs_error *err);

#endif
