#include "common/frames/numbered.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/ownership.h"
#include "common/report.h"

#define NAME_FORMAT "%s_%05" PRIu64 ".png"

bool numbered_path(numbered_files files, uint64_t index, char path[PATH_MAX], qs_error *err)
{
    size_t length = strlen(files.folder);
    const char *slash = length && files.folder[length - 1] != '/' ? "/" : "";
    return snprintf(path, PATH_MAX, "%s%s" NAME_FORMAT, files.folder, slash, files.prefix, index) < PATH_MAX ||
           tool_fail(err, QS_ERR_ARGUMENT, files.folder, "the folder's name is too long");
}

bool numbered_next(numbered_files files, DIR *listing, uint64_t *index)
{
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *underscore = strchr(entry->d_name, '_');
        if (!underscore)
            continue;
        char name[NAME_MAX + 1];
        struct stat status;
        *index = strtoull(underscore + 1, NULL, 10);
        snprintf(name, sizeof name, NAME_FORMAT, files.prefix, *index);
        if (strcmp(name, entry->d_name) == 0 && fstatat(dirfd(listing), name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode))
            return true;
    }
    return false;
}

bool numbered_save(numbered_files files, uint64_t index, const qs_image *image, uint32_t flags, qs_error *err)
{
    char path[PATH_MAX];
    output *out =
        numbered_path(files, index, path, err) ? open_unnamed_output(path, png_mark(), files.force, err) : NULL;
    return out && output_close(out, write_marked_png(out, image, flags, err), err);
}

bool numbered_remove(numbered_files files, uint64_t index, qs_error *err)
{
    char path[PATH_MAX];
    return numbered_path(files, index, path, err) && remove_leftover(path, png_mark(), false, err);
}

bool numbered_remove_from(numbered_files files, uint64_t first, qs_error *err)
{
    DIR *listing = opendir(files.folder);
    bool ok = true;
    for (uint64_t index; ok && numbered_next(files, listing, &index);)
        ok = index < first || numbered_remove(files, index, err);
    if (listing)
        closedir(listing);
    return ok;
}
