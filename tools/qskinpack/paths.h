/* Taking paths apart and putting them together. */
#ifndef QSKINPACK_PATHS_H
#define QSKINPACK_PATHS_H

#include <stddef.h>

/* Up to and including the last slash, or 0. */
size_t folder_length(const char *path);
/* Up to the extension's dot. */
size_t stem_length(const char *path);
/* The folder, a slash if it lacks one, at most `length` bytes of `name`, and `ending`; for free(), or NULL. */
char *join_path(const char *folder, const char *name, size_t length, const char *ending);

#endif
