#include "qskinbench/measure/job.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const api_names[] = { "gl", "gles", "vulkan", NULL };
static const int32_t apis[] = { QS_GL_OPENGL, QS_GL_ES, QS_GL_VULKAN };

int32_t api_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(apis); i++)
        if (strcmp(api_names[i], name) == 0)
            return apis[i];
    return QS_GL_ANY;
}

const char *api_name(int32_t api)
{
    size_t i = COUNT_OF(apis) - 1;
    while (i > 0 && apis[i] != api)
        i--;
    return api_names[i];
}

typedef struct stored_source {
    char path[PATH_MAX], name[512]; /* a glTF file's buffers are found by its path */
    size_t size;
    bool on_disk;
} stored_source;

static stored_source *stored_sources(job *j)
{
    return (stored_source *)(j->rows + j->row_count);
}

int job_create(job **made, const results *plan, const qs_source *sources, size_t source_count, qs_error *err)
{
    size_t bytes = sizeof(job) + plan->row_count * sizeof(row) + source_count * sizeof(stored_source);
    for (size_t i = 0; i < source_count; i++)
        bytes += sources[i].size;
    int descriptor = memfd_create("qskinbench", 0);
    job *j = descriptor >= 0 && ftruncate(descriptor, (off_t)bytes) == 0
                 ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                 : MAP_FAILED;
    if (j == MAP_FAILED) {
        tool_error(err, QS_ERR_MEMORY, NULL, "cannot share memory with the worker processes: %s", strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return -1;
    }
    j->bytes = bytes;
    j->context = plan->context;
    j->source_count = source_count;
    j->row_count = plan->row_count;
    for (size_t i = 0; i < plan->row_count; i++)
        j->rows[i] = plan->rows[i];

    stored_source *stored = stored_sources(j);
    char *data = (char *)(stored + source_count);
    for (size_t i = 0; i < source_count; i++) {
        SET_TEXT(stored[i].path, "%s", sources[i].path);
        SET_TEXT(stored[i].name, "%s", sources[i].name ? sources[i].name : "");
        stored[i].size = sources[i].size;
        stored[i].on_disk = !sources[i].data;
        if (sources[i].data)
            data = mempcpy(data, sources[i].data, sources[i].size);
    }
    *made = j;
    return descriptor;
}

job *job_map(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || (size_t)status.st_size < sizeof(job))
        return NULL;
    job *j = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return j != MAP_FAILED && j->bytes == (size_t)status.st_size ? j : NULL;
}

void job_unmap(job *j)
{
    munmap(j, j->bytes);
}

qs_source *job_sources(job *j)
{
    qs_source *sources = must_allocate(j->source_count, sizeof *sources);
    const stored_source *stored = stored_sources(j);
    const char *data = (const char *)(stored + j->source_count);
    for (size_t i = 0; i < j->source_count; data += stored[i++].size)
        sources[i] = (qs_source){ stored[i].path, stored[i].on_disk ? NULL : data, stored[i].size,
                                  *stored[i].name ? stored[i].name : NULL };
    return sources;
}
