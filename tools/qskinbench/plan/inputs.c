#include "qskinbench/plan/inputs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "common/load_limits.h"
#include "common/model_args.h"
#include "qskin/skin.h"
#include "qskinbench/plan/builtin.h"

static bool copy_stream(FILE *from, qs_source *source, uint64_t limit, qs_error *err)
{
    struct stat status;
    double known_size = fstat(fileno(from), &status) == 0 && S_ISREG(status.st_mode) ? (double)status.st_size : 0;
    char *data = NULL, block[1 << 16];
    FILE *to = must_exist(open_memstream(&data, &source->size));
    uint64_t total = 0;
    for (size_t got = 1; got > 0 && total <= limit && known_size <= (double)limit; total += got) {
        got = fread(block, 1, sizeof block, from);
        must_exist(fwrite(block, 1, got, to) == got ? to : NULL);
    }
    int cause = ferror(from) ? errno : 0;
    source->data = must_exist(fclose(to) == 0 ? data : NULL);
    if (cause)
        return tool_fail(err, QS_ERR_READ, source->path, "cannot read: %s", strerror(cause));
    if (within_limit(known_size > 0 ? known_size : (double)total, limit, "max_file_bytes", "bytes", err))
        return true;
    SET_TEXT(err->file, "%s", source->path);
    return false;
}

static bool read_source(qs_source *source, uint64_t limit, qs_error *err)
{
    if (strcmp(source->path, "-") == 0)
        return copy_stream(stdin, source, limit, err);
    FILE *file = fopen(source->path, "rb");
    if (!file)
        return tool_fail(err, QS_ERR_READ, source->path, "cannot open: %s", strerror(errno));
    bool read = copy_stream(file, source, limit, err);
    fclose(file);
    return read;
}

/* FNV-1a. Carriage returns are left out, so that a Windows checkout has the same hash. */
static bool add_to_hash(void *user, const void *data, size_t size)
{
    uint64_t *hash = user;
    for (const unsigned char *byte = data; size-- > 0; byte++)
        if (*byte != '\r')
            *hash = (*hash ^ *byte) * UINT64_C(0x100000001b3);
    return true;
}

typedef struct text_reader {
    uint64_t *hash;
    bool has_uri;
} text_reader;

static bool take_text(void *user, const void *data, size_t size)
{
    text_reader *reader = user;
    reader->has_uri |= memmem(data, size, "\"uri\"", 5) != NULL;
    return add_to_hash(reader->hash, data, size);
}

/* Adds the file to the hash, and tells whether it may name other files. */
static bool scan(const qs_source *source, const qs_load_opts *opts, uint64_t *hash)
{
    text_reader reader = { hash, false };
    bool binary =
        source->size >= 4 && (memcmp(source->data, "glTF", 4) == 0 || memcmp(source->data, "\x89QSK", 4) == 0);
    if (binary || !qs_read_text(source, opts, (qs_sink){ take_text, &reader }, NULL))
        take_text(&reader, source->data, source->size);
    return reader.has_uri;
}

bool inputs_read(inputs *in, const char *const *operands, size_t count, const qs_load_opts *opts, qs_error *err)
{
    *in = (inputs){ .built_in = count == 0, .hash = UINT64_C(0xcbf29ce484222325) };
    for (const builtin_file *file = builtin_files; in->built_in && file->path; file++)
        if (strstr(file->path, ".md5"))
            *APPEND(in->sources, in->count) = (qs_source){ file->path, file->data, file->size, NULL };
    if (!in->built_in) {
        in->sources = model_sources(operands, count, err);
        in->count = in->sources ? count : 0;
    }
    qs_load_opts quiet = *opts; /* loading will warn */
    quiet.warn = NULL;
    FOR_ITEMS (qs_source, source, in->sources, in->count) {
        if (!in->built_in && !read_source(source, opts->max_file_bytes, err))
            return false;
        struct stat status;
        if (scan(source, &quiet, &in->hash) && strcmp(source->path, "-") != 0 && stat(source->path, &status) == 0 &&
            S_ISREG(status.st_mode)) {
            free((void *)source->data);
            *source = (qs_source){ .path = source->path, .name = source->name };
        }
    }
    return in->sources != NULL;
}

void inputs_release(inputs *in)
{
    for (size_t i = 0; i < in->count && !in->built_in; i++)
        free((void *)in->sources[i].data);
    free(in->sources);
}

typedef struct buffer_reader {
    const qs_load_opts *opts;
    uint64_t hash;
} buffer_reader;

/* A glTF file's buffers are part of the model, and its images are not. The loader reports one that cannot be read. */
static void hash_buffer(void *user, const char *path)
{
    buffer_reader *reader = user;
    if (reader->opts->note_file)
        reader->opts->note_file(reader->opts->note_user, path);
    const char *extension = strrchr(path, '.');
    qs_source buffer = { .path = path };
    qs_error err;
    if (extension && strcasecmp(extension, ".bin") == 0 && read_source(&buffer, reader->opts->max_file_bytes, &err))
        add_to_hash(&reader->hash, buffer.data, buffer.size);
    free((void *)buffer.data);
}

bool describe_model(run_context *context, const inputs *in, const job_settings *settings, const qs_load_opts *opts,
                    qs_error *err)
{
    character a;
    qs_load_opts with_warnings = *opts;
    buffer_reader buffers = { opts, in->hash };
    with_warnings.flags = settings->load.flags;
    with_warnings.note_file = hash_buffer;
    with_warnings.note_user = &buffers;
    if (!character_load(&a, in->sources, in->count, &with_warnings, *settings->clip ? settings->clip : NULL,
                        *settings->skin ? settings->skin : NULL, err))
        return false;
    SET_TEXT(context->model, "%s", in->built_in ? "the built-in creature" : in->sources[0].path);
    SET_TEXT(context->model_hash, "%016" PRIx64, buffers.hash);
    SET_TEXT(context->clip, "%s", a.clip == QS_REST ? "" : qs_model_clip(a.model, (uint32_t)a.clip)->name);
    SET_TEXT(context->skin, "%s", a.skin ? a.skin : "");
    context->joints = qs_model_describe(a.model)->joint_count;
    qs_instance_pose(a.instance, QS_REST, 0, 0, NULL);
    for (uint32_t i = 0; i < qs_instance_draw_count(a.instance); i++) {
        const qs_mesh *shown = qs_instance_draw(a.instance, i)->mesh;
        context->vertices += shown->vertex_count;
        context->triangles += shown->triangle_count;
        context->max_weights = shown->max_weights > context->max_weights ? shown->max_weights : context->max_weights;
    }
    bool measured = qs_model_measure_stretch(a.model, &context->stretch, err);
    character_release(&a);
    return measured;
}

static void describe_cpu(run_context *context)
{
    FILE *info = fopen("/proc/cpuinfo", "r");
    char line[256];
    while (info && fgets(line, sizeof line, info) && sscanf(line, "model name : %127[^\n]", context->cpu) != 1)
        continue;
    if (info)
        fclose(info);
}

void describe_machine(run_context *context)
{
#ifdef __clang__
    const char *compiler = __VERSION__;
#else
    const char *compiler = "GCC " __VERSION__;
#endif
#ifdef __OPTIMIZE__
    const char *optimized = "optimised";
#else
    const char *optimized = "not optimised";
#endif
    struct utsname system = { 0 };
    uname(&system);
    time_t now = time(NULL);
    strftime(context->date, sizeof context->date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &(struct tm){ 0 }));
    SET_TEXT(context->host_name, "%s", system.nodename);
    SET_TEXT(context->version, "%s", qs_version());
    SET_TEXT(context->build, "%s, %s, %s", compiler, optimized, system.machine);
    SET_TEXT(context->cpu, "%s", system.machine);
    SET_TEXT(context->cpu_kernel, "%s", qs_skin_kernel(0));
    describe_cpu(context);
    context->num_cpus = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    context->format_version = FORMAT_VERSION;
    context->workload_version = WORKLOAD_VERSION;
}
