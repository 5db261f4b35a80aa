/* Taking paths apart and putting them together. */
#ifndef QSKINPACK_PATHS_H
#define QSKINPACK_PATHS_H

#include <stdbool.h>
#include <stddef.h>

/* The length up to and including the last slash, or 0. */
size_t folder_length(const char *path);
/* The length up to the extension's dot. */
size_t stem_length(const char *path);
/* The length of the folders that both paths start with. */
size_t shared_folder_length(const char *a, const char *b);
/* These ignore letter case. */
bool has_extension(const char *path, const char *extension);
bool is_gltf_name(const char *path);
bool is_md5_name(const char *path);
/* The folder, a slash if it lacks one, at most `length` bytes of `name`, and `ending`; for free(), or NULL. */
char *join_path(const char *folder, const char *name, size_t length, const char *ending);

#endif
