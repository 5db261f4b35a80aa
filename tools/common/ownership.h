/* Files that a tool writes without the user naming them, such as the frames in a folder. Each holds a mark, which is
 * some text near its start or its end. Such a file replaces only one with the same mark, unless --force is given. */
#ifndef QS_TOOLS_OWNERSHIP_H
#define QS_TOOLS_OWNERSHIP_H

#include "common/output.h"
#include "qskin/image.h"

/* Whether there is a regular file at `path` that lacks the mark, or a link to a file that is away. */
bool is_foreign(const char *path, const char *mark);
/* Fails if `path` is an input, or if it is foreign and `force` is not set. For refusing before long work. */
bool may_replace(const char *path, const char *mark, bool force, qs_error *err);
/* Like output_open, but fails where may_replace does. The caller must write the mark. */
output *open_unnamed_output(const char *path, const char *mark, bool force, qs_error *err);
/* Removes what an earlier run left at `path`, if may_replace allows that. */
bool remove_leftover(const char *path, const char *mark, bool force, qs_error *err);

/* The mark of this tool's PNG files. */
const char *png_mark(void);
/* Writes a PNG with that mark, and leaves `out` to be ended. `flags` are QS_PNG_* bits. */
bool write_marked_png(output *out, const qs_image *image, uint32_t flags, qs_error *err);

#endif
