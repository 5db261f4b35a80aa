/* Images: PNG, TGA and JPEG in, PNG out, and finding the file that a model or an atlas names. */
#ifndef QSKIN_IMAGE_H
#define QSKIN_IMAGE_H

#include "load.h"

/* A plain value that never grows, so callers may fill their own. */
typedef struct qs_image {
    uint32_t width, height;
    uint8_t *pixels; /* red, green, blue and alpha, not premultiplied; the top row first, with no gaps */
} qs_image;

/* Reads a PNG, a TGA or a JPEG, told apart by content. Samples stay as stored, with no gamma conversion. TGA and
 * JPEG are decoded in working memory from malloc, which counts against max_memory. */
QS_API qs_image *qs_image_load(const qs_source *source, const qs_load_opts *opts, qs_error *err);
/* Only for what qs_image_load returned. Accepts NULL. */
QS_API void qs_image_free(qs_image *image);

enum { QS_PNG_NO_ALPHA = 1 }; /* write RGB instead of RGBA */

/* Writes an 8-bit PNG, favouring speed over size. The same pixels give the same bytes. */
QS_API bool qs_image_write_png(const qs_image *image, uint32_t flags, qs_sink sink, qs_error *err);

/* Finds the image that a name inside a file stands for, and writes its path. The name may be in another case, have
 * backslashes, lack its extension or have another, and start with folders of its author's machine or of a game:
 * ever shorter tails of it are tried under each of `folders`, and the longest that exists wins. Nothing outside
 * those folders is ever returned, whatever ".." and symbolic links say. Fails with QS_ERR_READ. */
QS_API bool qs_image_find(const char *name, const char *const *folders, size_t folder_count, char *path,
                          size_t capacity, qs_error *err);

#endif
