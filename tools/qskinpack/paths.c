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

size_t shared_folder_length(const char *a, const char *b)
{
    size_t shared = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        shared = a[i] == '/' ? i + 1 : shared;
    return shared;
}

bool has_extension(const char *path, const char *extension)
{
    return strcasecmp(path + stem_length(path), extension) == 0;
}

bool is_gltf_name(const char *path)
{
    return has_extension(path, ".gltf") || has_extension(path, ".glb");
}

bool is_md5_name(const char *path)
{
    return has_extension(path, ".md5mesh") || has_extension(path, ".md5anim");
}

char *join_path(const char *folder, const char *name, size_t length, const char *ending)
{
    const char *slash = folder_length(folder) == strlen(folder) ? "" : "/";
    char *path;
    return asprintf(&path, "%s%s%.*s%s", folder, slash, (int)strnlen(name, length), name, ending) < 0 ? NULL : path;
}
