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

const qs_gl_technique *qs_gl_technique_at(uint32_t index)
{
    return qs_technique_at(index);
}

const qs_gl_technique *qs_gl_find_technique(const char *name)
{
    return qs_find_technique(name);
}
