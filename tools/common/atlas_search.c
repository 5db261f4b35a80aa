#include "common/atlas_search.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "common/images.h"

/* Takes `ending` off the first `*length` bytes of `name`, if it is there in any case. */
static bool drop_ending(const char *name, size_t *length, const char *ending)
{
    size_t size = strlen(ending);
    if (*length < size || strncasecmp(name + *length - size, ending, size) != 0)
        return false;
    *length -= size;
    return true;
}

/* How well a file's name fits the skeleton's. Higher is better, 0 is an unrelated atlas, and -1 is not an atlas. */
static int closeness(const char *name, const char *skeleton)
{
    size_t length = strlen(name);
    bool is_text = drop_ending(name, &length, ".txt"); /* as Unity needs */
    if (name[0] == '.' || !drop_ending(name, &length, ".atlas"))
        return -1;
    const char *dot = strrchr(skeleton, '.');
    size_t stem = dot ? (size_t)(dot - skeleton) : strlen(skeleton);
    bool is_premultiplied =
        (length != stem || strncasecmp(name, skeleton, stem) != 0) && drop_ending(name, &length, "-pma");
    if (strncasecmp(name, skeleton, length) != 0 || isalnum((unsigned char)skeleton[length]))
        return 0;
    /* Each of these outweighs all that come after it. */
    enum { PER_LETTER = 8, STRAIGHT_ALPHA = 4, SAME_CASE = 2, PLAIN_EXTENSION = 1 };
    return (int)length * PER_LETTER + !is_premultiplied * STRAIGHT_ALPHA +
           (strncmp(name, skeleton, length) == 0) * SAME_CASE + !is_text * PLAIN_EXTENSION;
}

static bool is_file(DIR *listing, const char *name)
{
    struct stat status;
    return fstatat(dirfd(listing), name, &status, 0) == 0 && S_ISREG(status.st_mode);
}

bool find_atlas(const char *skeleton, const char *root, char path[PATH_MAX], qs_error *err)
{
    char folder[PATH_MAX];
    folder_of(skeleton, folder);
    DIR *listing = strcmp(skeleton, "-") != 0 ? opendir(folder) : NULL;
    const char *name = file_name_of(skeleton);
    int best = -1, ties = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        int score = closeness(entry->d_name, name);
        if (score < 0 || score < best || !is_file(listing, entry->d_name))
            continue;
        ties = score == best ? ties + 1 : 1;
        best = score;
        snprintf(path, PATH_MAX, "%.*s%s", (int)(name - skeleton), skeleton, entry->d_name);
    }
    if (listing)
        closedir(listing);
    if (ties > 1)
        return tool_fail(err, QS_ERR_READ, skeleton, "%d atlases beside it could be its own (choose one with --atlas)",
                         ties);
    if (ties == 1 && !qs_path_is_under(path, folder) && !qs_path_is_under(path, root))
        return tool_fail(err, QS_ERR_READ, path,
                         "this is a link that leaves the skeleton's folder (see --root and --atlas)");
    return ties == 1 || tool_fail(err, QS_ERR_READ, skeleton, "no atlas is beside it (name one with --atlas)");
}
