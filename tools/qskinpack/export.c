/* qskinpack export: a model, its clips and its images as one .glb file. */
#include "qskin/export.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "common/allocate.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/load_limits.h"
#include "common/mesh_images.h"
#include "common/model_args.h"
#include "common/output.h"
#include "qskinpack/describe.h"
#include "qskinpack/files.h"
#include "qskinpack/paths.h"
#include "qskinpack/verbs.h"

#define NOTABLE_ERROR 1e-4 /* the default tolerance of pack */

typedef struct settings {
    const char *output;
    int vertex_form;
    bool tangents, force, json;
    texture_options textures;
    qs_load_opts load;
} settings;

typedef struct job {
    const settings *given;
    const qs_model *model;
    mesh_images found;
    qs_export_image *images; /* one a mesh; those that share an image share its bytes */
    output *out;
    uint64_t bytes;
    uint32_t textured; /* meshes */
    double error;
} job;

static bool read_bytes(const char *path, qs_export_image *result, qs_error *err)
{
    struct stat status;
    FILE *in = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!in)
        return tool_fail(err, QS_ERR_READ, path, "an image to embed must be a regular file");
    void *data = allocate_zeroed((size_t)status.st_size, 1, err);
    result->data = data;
    result->size = data ? fread(data, 1, (size_t)status.st_size, in) : 0;
    fclose(in);
    return data;
}

/* The image is decoded first, so that a damaged one is never embedded. */
static bool read_image(job *self, const mesh_image *item, qs_export_image *result, qs_error *err)
{
    qs_image *image = shelf_load(&self->found.shelf, item->path, err);
    if (!image)
        return !item->chosen && warn_and_go_on(err, "leaving it out");
    result->is_mask = !self->given->textures.opaque && alpha_cuts_holes(image);
    qs_image_free(image);
    return read_bytes(item->path, result, err);
}

static bool check_embedded(job *self, const mesh_image *item, const char *model_path, qs_export_image *result,
                           qs_error *err)
{
    char label[sizeof err->file];
    snprintf(label, sizeof label, "%s, the image of \"%.100s\"", model_path, item->mesh->material);
    qs_source source = { label, item->embedded->data, item->embedded->size, NULL };
    qs_image *image = qs_image_load(&source, &self->given->load, err);
    /* An image that is too large to check, or of a kind such as KTX2 that is not decoded, is copied as it is. */
    bool is_kept = image || err->code == QS_ERR_LIMIT ||
                   (err->code == QS_ERR_UNSUPPORTED && qs_export_media_type(source.data, source.size));
    qs_image_free(image);
    if (is_kept)
        return true;
    /* Data of no size replaces the model's image by none. */
    return warn_and_go_on(err, "leaving it out") && (result->data = allocate_zeroed(1, 1, err));
}

static bool read_images(job *self, const char *model_path, qs_error *err)
{
    for (size_t first = 0, count; first < self->found.count; first += count) {
        const mesh_image *item = &self->found.items[first];
        qs_export_image *image = &self->images[item->mesh_index];
        count = mesh_images_sharing(&self->found, first);
        if (item->path && !read_image(self, item, image, err))
            return false;
        if (!item->path && item->embedded && !check_embedded(self, item, model_path, image, err))
            return false;
        for (size_t i = 1; i < count; i++)
            self->images[item[i].mesh_index] = *image;
        self->textured += image->size || (item->embedded && !image->data) ? (uint32_t)count : 0;
    }
    return true;
}

static void release(job *self)
{
    for (size_t first = 0; self->images && first < self->found.count; first += mesh_images_sharing(&self->found, first))
        free((void *)self->images[self->found.items[first].mesh_index].data);
    free(self->images);
    mesh_images_release(&self->found);
}

static bool write_counting(void *user, const void *data, size_t size)
{
    job *self = user;
    qs_sink sink = output_sink(self->out);
    self->bytes += size;
    return sink.write(sink.user, data, size);
}

/* Whether a .glb is there that export did not write. Ours name their generator at the start. */
static bool is_original(const char *path)
{
    char start[128];
    struct stat status;
    FILE *in =
        strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!in)
        return false;
    static const char MARK[] = "\"generator\":\"qskin ";
    size_t size = fread(start, 1, sizeof start, in);
    fclose(in);
    return size >= 4 && memcmp(start, "glTF", 4) == 0 && !memmem(start, size, MARK, strlen(MARK));
}

static bool write_glb(job *self, const char *model_path, qs_error *err)
{
    const settings *given = self->given;
    if (qs_model_describe(self->model)->flags & QS_MODEL_PLANAR)
        return tool_fail(err, QS_ERR_UNSUPPORTED, model_path,
                         "export takes MD5, glTF and .qsk models, and this is a Spine skeleton");
    self->images = allocate_zeroed(qs_model_describe(self->model)->mesh_count, sizeof *self->images, err);
    if (!self->images ||
        !mesh_images_find(&self->found, self->model, model_path, &given->textures, &given->load, err) ||
        !read_images(self, model_path, err) || !(self->out = output_open(given->output, err)))
        return false;
    /* This protects the original in `export hero.qsk -o hero.glb`, where hero.qsk was packed from hero.glb. */
    if (!given->force && strcmp(qs_model_describe(self->model)->format, "qsk") == 0 && is_original(given->output)) {
        output_discard(self->out);
        return tool_fail(err, QS_ERR_ARGUMENT, given->output,
                         "export did not write this file, and would replace it with a less exact copy; name another, "
                         "or give --force");
    }
    qs_export_opts opts = QS_EXPORT_DEFAULTS;
    opts.images = self->images;
    opts.vertex_form = (uint32_t)given->vertex_form;
    opts.warn = given->load.warn;
    bool written = qs_export_glb(self->model, &opts, (qs_sink){ write_counting, self }, &self->error, err);
    if (!written)
        snprintf(err->file, sizeof err->file, "%s", model_path);
    return output_close(self->out, written, err);
}

static void warn_of_losses(const job *self, const char *model_path)
{
    const char *path = self->given->output;
    uint32_t most_weights = 0;
    const qs_mesh *mesh;
    for (uint32_t i = 0; (mesh = qs_model_mesh(self->model, i)); i++)
        most_weights = mesh->max_weights > most_weights ? mesh->max_weights : most_weights;
    bool drops_weights = most_weights > 4 && self->given->vertex_form == QS_VERTEX_BIND4;
    warn_of_left_out(self->model, model_path);
    if (most_weights > 4 && !drops_weights)
        report_warning("%s: a vertex has %u weights, and many engines read only four; --vertex-form bind4 keeps the "
                       "strongest four, and reports what that costs",
                       path, most_weights);
    if (self->error > NOTABLE_ERROR)
        report_warning("%s: keeping %s for a vertex puts this model up to %.2g of its diagonal off", path,
                       drops_weights ? "four weights and one position" : "one position, as glTF does,", self->error);
}

static int report(const job *self, const char *model_path)
{
    const char *path = self->given->output;
    const qs_model_info *info = qs_model_describe(self->model);
    FILE *out = strcmp(path, "-") == 0 ? stderr : stdout;
    warn_of_losses(self, model_path);
    if (!self->given->json) {
        escape_terminal(out, path);
        fprintf(out, ": %" PRIu64 " bytes; joints %u, meshes %u (%u textured), clips %u; worst error %.3g\n",
                self->bytes, info->joint_count, info->mesh_count, self->textured, info->clip_count, self->error);
        return EXIT_DONE;
    }
    qs_error err;
    cJSON *root = cJSON_CreateObject();
    json_text(root, "file", path);
    json_number(root, "bytes", (double)self->bytes);
    json_number(root, "textured_meshes", self->textured);
    json_number(root, "error", self->error);
    return json_write(out, root, &err) ? EXIT_DONE : report_error(&err);
}

static int run(void *fields, const cli_args *args)
{
    settings *given = fields;
    if (is_md5_name(given->output) || has_extension(given->output, ".qsk") || has_extension(given->output, ".gltf"))
        return report_failure(EXIT_INPUT, "%s: export writes a .glb file, and this is the name of another kind",
                              given->output);
    given->load.flags |= given->tangents ? QS_LOAD_TANGENTS : 0;
    qs_error err;
    qs_model *model = load_model(args->operands, args->operand_count, &given->load, &err);
    job self = { .given = given, .model = model };
    int status =
        model && write_glb(&self, args->operands[0], &err) ? report(&self, args->operands[0]) : report_error(&err);
    release(&self);
    qs_model_free(model);
    return status;
}

static const cli_option option_table[] = {
    { "output", CLI_OUTPUT, offsetof(settings, output), "FILE", "the .glb file to write", .letter = 'o',
      .required = true },
    { "vertex-form", CLI_CHOICE, offsetof(settings, vertex_form), NULL,
      "bind4 keeps each vertex's four strongest weights, which is all that many engines read", "exact",
      .choices = vertex_form_names },
    { "tangents", CLI_FLAG, offsetof(settings, tangents), .help = "compute tangents where there are none" },
    { "force", CLI_FLAG, offsetof(settings, force), .help = "let a .qsk replace a .glb that export did not write" },
    { "json", CLI_FLAG, offsetof(settings, json), .help = "print the report as JSON" },
    { 0 },
};

const cli_verb export_verb = {
    .name = "export",
    MODEL_OPERANDS,
    .summary = "write an MD5, glTF or .qsk model as one .glb file",
    .details = "Meshes, vertices and clips keep their order and names, and the images are embedded. MD5 is turned from "
               "z up to y up.",
    .uses = { CLI_OWN("Options", option_table),
              { &textures_group, offsetof(settings, textures) },
              MODEL_LOAD_USES(settings) },
    .examples = { { "qskinpack export imp.md5mesh *.md5anim --textures base -o imp.glb",
                    "MD5 art, for Blender, Godot or three.js" } },
    .settings_size = sizeof(settings),
    .run = run,
};
