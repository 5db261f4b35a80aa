/* Files named PREFIX_00000.png and so on. */
#ifndef QS_TOOLS_FRAMES_NUMBERED_H
#define QS_TOOLS_FRAMES_NUMBERED_H

#include <dirent.h>
#include <limits.h>

#include "qskin/base.h"

typedef struct numbered_files {
    const char *folder, *prefix;
} numbered_files;

bool numbered_path(numbered_files files, uint64_t index, char path[PATH_MAX], qs_error *err);
/* Reads on to the next plain file with exactly such a name. False at the end, or if `listing` is NULL. */
bool numbered_next(numbered_files files, DIR *listing, uint64_t *index);
/* Removes that file, if it exists and is not an input. */
bool numbered_remove(numbered_files files, uint64_t index, qs_error *err);
bool numbered_remove_from(numbered_files files, uint64_t first, qs_error *err);

#endif
