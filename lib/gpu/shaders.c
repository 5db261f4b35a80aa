#include "gpu/shaders.h"

#include <string.h>

#include "qskin/gl_technique.h"

const char *qs_gl_shader(const char *path)
{
    for (const qs_shader_file *file = qs_shader_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return (const char *)file->data;
    return NULL;
}
