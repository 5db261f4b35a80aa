/* A model may come from a stranger, so the files that it names must not lead out of the folders that the user meant. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "qskin/load.h"

bool qs_path_is_under(const char *path, const char *folder)
{
    char real_path[PATH_MAX], real_folder[PATH_MAX];
    if (!folder || !realpath(path, real_path) || !realpath(folder, real_folder))
        return false;
    size_t length = strcmp(real_folder, "/") == 0 ? 0 : strlen(real_folder);
    return strncmp(real_path, real_folder, length) == 0 && (real_path[length] == '/' || real_path[length] == '\0');
}
