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

/* For free(). A relative path is taken from here, as in a fresh checkout, or else from where the stored run was made. A
 * clip may be written NAME=FILE. */
static char *find_again(const char *operand, const char *directory)
{
    size_t name = strcspn(operand, "=/");
    name = operand[name] == '=' && access(operand, F_OK) != 0 ? name + 1 : 0;
    const char *path = operand + name;
    char *there = must_format("%.*s%s/%s", (int)name, operand, directory, path);
    if (*path != '/' && *directory && access(path, F_OK) != 0 && access(there + name, F_OK) == 0)
        return there;
    free(there);
    return must_format("%s", operand);
}

/* Records an option's path, or else the stored one, and returns the record; NULL if there is neither. */
static const char *name_path(char *record, size_t room, const char *given, const char *stored, const char *directory)
{
    char *found = given || !*stored ? NULL : find_again(stored, directory);
    set_text(record, room, "%s", given ? given : found ? found : "");
    free(found);
    return given ? given : *record ? record : NULL;
}

bool name_inputs(results *run, const cli_args *args, qs_load_opts *opts, const results *like, qs_error *err)
{
    static const results none;
    like = args->operand_count > 0 ? &none : like;
    const run_context *stored = &like->context;
    run_context *own = &run->context;
    for (size_t i = 0; i < args->operand_count; i++)
        arguments_add(&run->files, args->operands[i]);
    /* A run that lists no files still names its model. */
    size_t count = like->files.count ? like->files.count : *stored->model && strcmp(stored->model, BUILT_IN_MODEL) != 0;
    for (size_t i = 0; i < count; i++) {
        const char *operand = like->files.count ? like->files.items[i] : stored->model;
        if (strcmp(operand, "-") == 0)
            return tool_fail(err, QS_ERR_ARGUMENT, NULL,
                             "--like: that run read its model from standard input; give the files again");
        *APPEND(run->files.items, run->files.count) = find_again(operand, stored->directory);
    }
    opts->map.path = name_path(own->map, sizeof own->map, opts->map.path, stored->map, stored->directory);
    /* The root must hold the model, so it is taken from where the model was found. */
    bool moved = like->files.count > 0 && strcmp(run->files.items[0], like->files.items[0]) != 0;
    char *root = moved && *stored->root && *stored->root != '/' ? must_format("%s/%s", stored->directory, stored->root)
                                                                : must_format("%s", stored->root);
    opts->root = name_path(own->root, sizeof own->root, opts->root, root, "");
    free(root);
    if (run->files.count > 0 && !getcwd(own->directory, sizeof own->directory))
        *own->directory = '\0';
    return true;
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

/* The files that a model refers to, in the order in which the loader opened them. */
typedef struct side_files {
    const inputs *in;
    const qs_load_opts *opts;
    char **paths;
    size_t count;
} side_files;

static void note_side_file(void *user, const char *path)
{
    side_files *files = user;
    if (files->opts->note_file)
        files->opts->note_file(files->opts->note_user, path);
    FOR_ITEMS (const qs_source, source, files->in->sources, files->in->count)
        if (strcmp(source->path, path) == 0)
            return;
    *APPEND(files->paths, files->count) = must_format("%s", path);
}

static bool is_image_of(const qs_model *model, const qs_source *file)
{
    const qs_model_image *image;
    for (uint32_t i = 0; (image = qs_model_get_image(model, i)); i++)
        if (image->data && image->size == file->size && memcmp(image->data, file->data, file->size) == 0)
            return true;
    return false;
}

/* Images do not change what is timed, so they are left out. All the rest count, whatever their names. */
static bool hash_side_files(const side_files *files, const qs_model *model, uint64_t *hash, qs_error *err)
{
    bool read = true;
    for (size_t i = 0; read && i < files->count; i++) {
        qs_source file = { .path = files->paths[i] };
        read = read_source(&file, files->opts->max_file_bytes, err);
        if (read && !is_image_of(model, &file))
            add_to_hash(hash, file.data, file.size);
        free((void *)file.data);
    }
    return read;
}

static bool load_and_hash(character *a, uint64_t *hash, const inputs *in, const job_settings *settings,
                          const qs_load_opts *opts, qs_error *err)
{
    side_files files = { .in = in, .opts = opts };
    qs_load_opts noting = *opts;
    noting.flags = settings->load.flags;
    noting.note_file = note_side_file;
    noting.note_user = &files;
    *hash = in->hash;
    bool loaded = character_load(a, in->sources, in->count, &noting, *settings->clip ? settings->clip : NULL,
                                 *settings->skin ? settings->skin : NULL, err) &&
                  hash_side_files(&files, a->model, hash, err);
    if (!loaded)
        character_release(a);
    for (size_t i = 0; i < files.count; i++)
        free(files.paths[i]);
    free(files.paths);
    return loaded;
}

bool describe_model(run_context *context, const inputs *in, const job_settings *settings, const qs_load_opts *opts,
                    qs_error *err)
{
    character a;
    uint64_t hash;
    if (!load_and_hash(&a, &hash, in, settings, opts, err))
        return false;
    SET_TEXT(context->model, "%s", in->built_in ? BUILT_IN_MODEL : in->sources[0].path);
    SET_TEXT(context->model_hash, "%016" PRIx64, hash);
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
}
