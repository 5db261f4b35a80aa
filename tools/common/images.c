#include "common/images.h"

#include <string.h>
#include <sys/stat.h>

#include "common/allocate.h"
#include "common/load_limits.h"
#include "common/output.h"

const char *file_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void folder_of(const char *path, char folder[PATH_MAX])
{
    int length = (int)(file_name_of(path) - path);
    snprintf(folder, PATH_MAX, "%.*s", length > 1 ? length - 1 : 1, length ? path : ".");
}

bool shelf_open(image_shelf *shelf, cli_list folders, const char *beside, const qs_load_opts *load, qs_error *err)
{
    *shelf = (image_shelf){ .load = load };
    for (size_t i = 0; i < folders.count; i++) {
        struct stat status;
        if (stat(folders.items[i], &status) != 0 || !S_ISDIR(status.st_mode))
            return tool_fail(err, QS_ERR_READ, folders.items[i], "--textures needs a folder, and this is not one");
    }
    const char **all = allocate_zeroed(folders.count + 1, sizeof *all, err);
    if (!all)
        return false;
    char own[PATH_MAX];
    folder_of(beside, own);
    for (size_t i = 0; i <= folders.count; i++)
        all[i] = i < folders.count ? folders.items[i] : own;
    shelf->search = qs_image_search_create(all, folders.count + (strcmp(beside, "-") != 0), load, err);
    free(all);
    return shelf->search;
}

void shelf_close(image_shelf *shelf)
{
    qs_image_search_free(shelf->search);
}

bool shelf_find(const image_shelf *shelf, const char *name, char path[PATH_MAX], qs_error *err)
{
    return qs_image_search_name(shelf->search, name, path, PATH_MAX, err);
}

qs_image *shelf_load(image_shelf *shelf, const char *path, qs_error *err)
{
    output_protect(path);
    return shelf_decode(shelf, &(qs_source){ .path = path }, err);
}

qs_image *shelf_decode(image_shelf *shelf, const qs_source *source, qs_error *err)
{
    qs_image *image = qs_image_load(source, shelf->load, err);
    if (!image)
        return NULL;
    shelf->loaded_bytes += (uint64_t)image->width * image->height * 4;
    if (within_limit((double)shelf->loaded_bytes, shelf->load->max_memory, "max_memory", "bytes of images", err))
        return image;
    qs_image_free(image);
    return NULL;
}

bool warn_and_go_on(const qs_error *err, const char *consequence)
{
    if (err->code != QS_ERR_READ && err->code != QS_ERR_INPUT && err->code != QS_ERR_UNSUPPORTED)
        return false;
    char text[sizeof *err];
    report_warning("%s; %s", qs_error_format(err, text, sizeof text), consequence);
    return true;
}
