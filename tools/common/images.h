/* Loading the images that a model or an atlas names, from the user's folders alone. */
#ifndef QS_TOOLS_IMAGES_H
#define QS_TOOLS_IMAGES_H

#include <limits.h>

#include "common/cli.h"
#include "qskin/image.h"

typedef struct image_shelf {
    qs_image_search *search;
    const qs_load_opts *load;
    uint64_t loaded_bytes; /* of all its images together, which max_memory bounds */
} image_shelf;

/* Searches `folders`, which must exist, and then the folder of the file `beside`. Close it even if this fails. */
bool shelf_open(image_shelf *shelf, cli_list folders, const char *beside, const qs_load_opts *load, qs_error *err);
void shelf_close(image_shelf *shelf);
bool shelf_find(const image_shelf *shelf, const char *name, char path[PATH_MAX], qs_error *err);
/* Also protects the file from being an output. */
qs_image *shelf_load(image_shelf *shelf, const char *path, qs_error *err);
qs_image *shelf_decode(image_shelf *shelf, const qs_source *source, qs_error *err);

/* If drawing can go on without what failed, warns with the error and the `consequence`, and returns true. */
bool warn_and_go_on(const qs_error *err, const char *consequence);

/* Writes the folder that holds a file: "." for a bare name. */
void folder_of(const char *path, char folder[PATH_MAX]);
const char *file_name_of(const char *path);

#endif
