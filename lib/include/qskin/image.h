/* Images: PNG, TGA, JPEG and WebP in, PNG out, and finding the file that a model or an atlas names. */
#ifndef QSKIN_IMAGE_H
#define QSKIN_IMAGE_H

#include "model.h"

/* This struct never grows, so callers may fill in their own. */
typedef struct qs_image {
    uint32_t width, height;
    uint8_t *pixels; /* red, green, blue and alpha, not premultiplied; the top row first, with no gaps */
} qs_image;

/* Reads a PNG, a TGA, a JPEG or a WebP, told apart by content. Samples stay as stored, with no gamma conversion. All
 * but PNG are decoded in working memory from malloc, which counts against max_memory. */
QS_API qs_image *qs_image_load(const qs_source *source, const qs_load_opts *opts, qs_error *err);
/* Only for what qs_image_load returned. Accepts NULL. */
QS_API void qs_image_free(qs_image *image);

enum { QS_PNG_NO_ALPHA = 1 }; /* write RGB instead of RGBA */

/* Writes an 8-bit PNG, favouring speed over size. The same pixels give the same bytes. */
QS_API bool qs_image_write_png(const qs_image *image, uint32_t flags, qs_sink sink, qs_error *err);

/* Finds the image that a name inside a file stands for, and writes its path. The name may be in another case, have
 * backslashes, lack its extension or have another, and start with folders of its author's machine or of a game: its
 * leading folders are dropped one by one, and the longest path that exists under one of `folders` wins. Nothing outside
 * those folders is ever returned, whatever ".." and symbolic links say. Fails with QS_ERR_READ. */
QS_API bool qs_image_find(const char *name, const char *const *folders, size_t folder_count, char *path,
                          size_t capacity, qs_error *err);

/* A search finds many images faster than qs_image_find, because it lists each folder only once. It therefore does not
 * see later changes to them. Links and ".." may also lead under the `root` of its options. One thread at a time may use
 * it. */
typedef struct qs_image_search qs_image_search;

QS_API qs_image_search *qs_image_search_create(const char *const *folders, size_t folder_count,
                                               const qs_load_opts *opts, qs_error *err);
/* Accepts NULL. */
QS_API void qs_image_search_free(qs_image_search *search);
/* Finds an image by its name, as qs_image_find does. */
QS_API bool qs_image_search_name(qs_image_search *search, const char *name, char *path, size_t capacity, qs_error *err);
/* Finds the colour image of an MD5 mesh as the games do: by an md5skin line in the md5.cfg beside `model_path`, which
 * may be NULL; by its texture; by its material's diffuse stage in an .mtr file; or by its material's name. */
QS_API bool qs_image_search_mesh(qs_image_search *search, const qs_model *model, uint32_t mesh, const char *model_path,
                                 char *path, size_t capacity, qs_error *err);

#endif
