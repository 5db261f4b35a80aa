#include "qskinpack/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/output.h"
#include "common/report.h"

bool packed_open(packed *self, const qs_source *source, const qs_load_opts *load, qs_error *err)
{
    qs_load_opts opts = *load;
    opts.flags = (opts.flags & ~(uint32_t)QS_LOAD_TANGENTS) | QS_LOAD_NO_NORMALS | QS_LOAD_NO_LAYOUT;
    *self = (packed){ .path = source->path, .file = qs_pack_open(source, &opts, err) };
    if (self->file)
        self->model = qs_pack_load(self->file, NULL, qs_pack_describe(self->file)->clip_count, err);
    return self->model;
}

void packed_close(packed *self)
{
    qs_model_free(self->model);
    qs_pack_close(self->file);
}

void warn_if_far(const packed *self)
{
    const qs_pack_info *info = qs_pack_describe(self->file);
    if (info->far_bound > 0)
        report_warning(
            "%s: the model goes %.3g diagonals from its origin, where posing in float32 keeps an error bound "
            "of %.2g, not %g; move it nearer",
            self->path, info->reach, info->far_bound, info->tolerance);
}

void warn_of_left_out(const qs_model *model, const char *path)
{
    const char *left_out = qs_model_describe(model)->left_out;
    if (left_out[0])
        report_warning("%s: left out: %s", path, left_out);
}

qs_model *load_sources(const qs_source *sources, size_t count, const qs_load_opts *load, qs_error *err)
{
    qs_load_opts opts = *load;
    opts.flags |= QS_LOAD_NO_LAYOUT;
    qs_model *model = qs_model_load(sources, count, &opts, err);
    const char *format = model ? qs_model_describe(model)->format : "md5";
    if (strcmp(format, "qsk") != 0 && strcmp(format, "spine") != 0)
        return model;
    tool_error(err, QS_ERR_UNSUPPORTED, sources->path, "qskinpack packs MD5, glTF and BVH, and this is %s",
               strcmp(format, "qsk") == 0 ? "already a .qsk file; give the model that it was made from"
                                          : "a Spine skeleton, which qskinplay opens as it is");
    qs_model_free(model);
    return NULL;
}

/* The files that a load reads, such as a .gltf and its buffers and images. */
typedef struct source_size {
    uint64_t bytes;
    bool unknown;
} source_size;

static void count_file(void *user, const char *path)
{
    source_size *total = user;
    struct stat status;
    output_protect(path);
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        total->bytes += (uint64_t)status.st_size;
    else
        total->unknown = true;
}

typedef struct destination {
    const char *path;
    const qs_load_opts *load;
    packed *result;
    qs_error err;
} destination;

/* Opening comes first: a file that the same limits would refuse is not written. */
static bool deliver(void *user, const void *data, size_t size)
{
    destination *to = user;
    return packed_open(to->result, &(qs_source){ to->path, data, size, NULL }, to->load, &to->err) &&
           output_write_file(to->path, data, size, &to->err);
}

bool convert(const qs_source *sources, size_t count, const char *path, const qs_load_opts *load,
             const qs_pack_opts *opts, packed *result, qs_error *err)
{
    *result = (packed){ 0 };
    source_size total = { 0 };
    for (size_t i = 0; i < count; i++)
        total.unknown |= strcmp(sources[i].path, "-") == 0;
    qs_load_opts counting = *load;
    counting.note_file = count_file;
    counting.note_user = &total;
    qs_model *model = output_allowed(path, err) ? load_sources(sources, count, &counting, err) : NULL;
    if (!model)
        return false;
    destination to = { .path = path, .load = load, .result = result };
    bool done = qs_pack(model, opts, (qs_sink){ deliver, &to }, err);
    if (done)
        warn_of_left_out(model, sources->path);
    qs_model_free(model);
    if (!done && err->code == QS_ERR_WRITE)
        *err = to.err;
    else if (!done)
        snprintf(err->file, sizeof err->file, "%s", sources->path);
    else
        warn_if_far(result);
    result->sources = sources;
    result->source_count = count;
    result->source_bytes = total.unknown ? 0 : total.bytes;
    return done;
}
