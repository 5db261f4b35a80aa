#include "qskinpack/paths.h"

#include <stdio.h>
#include <string.h>

size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

size_t stem_length(const char *path)
{
    const char *name = path + folder_length(path), *dot = strrchr(name, '.');
    return dot && dot > name ? (size_t)(dot - path) : strlen(path);
}

char *join_path(const char *folder, const char *name, size_t length, const char *ending)
{
    const char *slash = folder_length(folder) == strlen(folder) ? "" : "/";
    char *path;
    return asprintf(&path, "%s%s%.*s%s", folder, slash, (int)strnlen(name, length), name, ending) < 0 ? NULL : path;
}
