#include "qskinpack/describe.h"

#include <inttypes.h>
#include <string.h>

#include "common/escape.h"
#include "common/model_json.h"
#include "common/report.h"

const char *const vertex_form_names[] = { "exact", "bind4", NULL };
const char *const compress_names[] = { "zstd", "none", NULL };

/* The last part takes the header and every chunk that no other part lists. */
static const struct part {
    const char *tags, *key, *title;
} PARTS[] = {
    { "SKEL NODE", "skeleton", "skeleton" }, { "SKIN", "vertices", "positions and weights" },
    { "MESH", "triangles", "triangles" },    { "TEXC UVST", "uvs", "texture coordinates" },
    { "NORM", "normals", "normals" },        { "TANG COLR", "attributes", "other attributes" },
    { "MRPH", "morphs", "morph targets" },   { "MATL SURF", "materials", "materials" },
    { "IMAG", "images", "images" },          { "CLIP ANIM", "clips", "clips" },
    { "", "other", "header and other" },
};

enum { PART_COUNT = COUNT_OF(PARTS), TITLE_COLUMN = 26 };

static void add_up_parts(const qs_pack_file *file, uint64_t bytes[PART_COUNT])
{
    memset(bytes, 0, PART_COUNT * sizeof *bytes);
    bytes[PART_COUNT - 1] = qs_pack_get_chunk(file, 0)->offset;
    const qs_pack_chunk *chunk;
    for (uint32_t i = 0; (chunk = qs_pack_get_chunk(file, i)); i++) {
        size_t part = 0;
        while (part < PART_COUNT - 1 &&
               (strlen(chunk->tag) < 4 || strchr(chunk->tag, ' ') || !strstr(PARTS[part].tags, chunk->tag)))
            part++;
        bytes[part] += chunk->bytes;
    }
}

static uint64_t triangle_count(const qs_model *model)
{
    uint64_t count = 0;
    for (uint32_t m = 0; qs_model_mesh(model, m); m++)
        count += qs_model_mesh(model, m)->triangle_count;
    return count;
}

/* Another program may have removed that clip, or written any index. */
static const char *clip_of(const qs_pack_worst *worst, const qs_model *model)
{
    const qs_clip *clip = qs_model_clip(model, (uint32_t)worst->clip);
    return clip ? clip->name : worst->clip == QS_REST ? NULL : "";
}

/* A clip with uneven keys has no frames. */
static bool is_in_seconds(const qs_pack_worst *worst, const qs_model *model)
{
    const qs_clip *clip = qs_model_clip(model, (uint32_t)worst->clip);
    return clip && clip->frame_rate == 0;
}

void describe_worst_as_text(FILE *out, const qs_pack_worst *worst, const qs_model *model)
{
    fprintf(out, "%.3g", worst->error);
    if (worst->error == 0)
        return;
    fputs(clip_of(worst, model) ? " in clip \"" : " at rest", out);
    if (clip_of(worst, model)) {
        escape_terminal(out, clip_of(worst, model));
        fprintf(out, is_in_seconds(worst, model) ? "\", at %.6g s" : "\", frame %.10g", worst->frame);
    }
    if (worst->mesh >= 0)
        fprintf(out, ", mesh %d, vertex %d", worst->mesh, worst->vertex);
    else
        fprintf(out, ", joint %d", worst->joint);
}

static void print_clip_lines(FILE *out, const qs_pack_file *file)
{
    const qs_pack_chunk *chunk;
    for (uint32_t i = 0; (chunk = qs_pack_get_chunk(file, i)); i++) {
        const qs_clip *clip = qs_pack_get_clip(file, (uint32_t)chunk->clip);
        if (!clip)
            continue;
        size_t width = terminal_width(clip->name) + 2;
        fputs("    ", out);
        escape_terminal(out, clip->name);
        fprintf(out, "%*s%10" PRIu64 "   ", width < TITLE_COLUMN ? (int)(TITLE_COLUMN - width) : 0, "", chunk->bytes);
        if (clip->frame_rate == 0)
            fprintf(out, "%.4g s\n", clip->duration);
        else
            fprintf(out, "%u frame%s at %g a second\n", clip->frame_count, clip->frame_count == 1 ? "" : "s",
                    clip->frame_rate);
    }
}

static void describe_as_text(FILE *out, const packed *self)
{
    const qs_pack_info *info = qs_pack_describe(self->file);
    const qs_model_info *model = qs_model_describe(self->model);
    escape_terminal(out, self->path);
    fprintf(out, ": %" PRIu64 " bytes", info->bytes);
    if (self->source_bytes)
        fprintf(out, ", from %" PRIu64 " (ratio %.1f)", self->source_bytes,
                (double)self->source_bytes / (double)info->bytes);
    fprintf(out, "\nFormat       version %u, vertex form %s, compression %s%s%s\n", info->version,
            vertex_form_names[info->vertex_form], compress_names[info->compress],
            info->flags & QS_PACK_REORDER ? ", reordered" : "", info->flags & QS_PACK_CLIPS_ONLY ? ", clips only" : "");
    fprintf(out, "Contents     joints %u, meshes %u, vertices %u, triangles %" PRIu64 ", clips %u\n",
            model->joint_count, model->mesh_count, model->max_vertices, triangle_count(self->model), model->clip_count);
    fprintf(out, "Tolerance    %g of the diagonal, which is %.4g\n", info->tolerance, model->diagonal);
    if (info->far_bound > 0)
        fprintf(out, "In float32   %.2g, as it goes %.3g diagonals from its origin\n", info->far_bound, info->reach);
    if (info->vertex_form == QS_VERTEX_BIND4)
        fprintf(out, "Form error   %.3g, which the four-weight form adds to the tolerance\n", info->form_error);
    fputs("Worst error  ", out);
    describe_worst_as_text(out, &info->worst, self->model);
    fputs("\nBytes\n", out);
    uint64_t bytes[PART_COUNT];
    add_up_parts(self->file, bytes);
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (bytes[i])
            fprintf(out, "  %-*s%10" PRIu64 "\n", TITLE_COLUMN, PARTS[i].title, bytes[i]);
        if (strcmp(PARTS[i].key, "clips") == 0)
            print_clip_lines(out, self->file);
    }
}

static void add_index(cJSON *object, const char *key, int32_t index)
{
    if (index < 0)
        json_text(object, key, NULL);
    else
        json_number(object, key, index);
}

void describe_worst_as_json(cJSON *parent, const qs_pack_worst *worst, const qs_model *model)
{
    cJSON *object = json_object(parent, "worst");
    json_number(object, "error", worst->error);
    json_text(object, "clip", clip_of(worst, model));
    json_number(object, is_in_seconds(worst, model) ? "time" : "frame", worst->frame);
    add_index(object, "mesh", worst->mesh);
    add_index(object, "vertex", worst->vertex);
    add_index(object, "joint", worst->joint);
}

static void add_clips(cJSON *list, const qs_pack_file *file)
{
    const qs_pack_chunk *chunk;
    for (uint32_t i = 0; (chunk = qs_pack_get_chunk(file, i)); i++) {
        const qs_clip *clip = qs_pack_get_clip(file, (uint32_t)chunk->clip);
        if (!clip)
            continue;
        qs_vec3 low = clip->bounds_min, high = clip->bounds_max;
        cJSON *item = json_object(list, NULL);
        json_text(item, "name", clip->name);
        json_number(item, "bytes", (double)chunk->bytes);
        json_number(item, "frames", clip->frame_count);
        json_number(item, "frame_rate", clip->frame_rate);
        json_number(item, "duration", clip->duration);
        json_float_rows(item, "bounds", (const float[]){ low.x, low.y, low.z, high.x, high.y, high.z }, 2, 3);
        json_one_line(item);
    }
}

static void add_sources(cJSON *object, const packed *self)
{
    if (self->source_bytes) {
        json_number(object, "source_bytes", (double)self->source_bytes);
        json_float(object, "ratio", (float)self->source_bytes / (float)qs_pack_describe(self->file)->bytes);
    }
    cJSON *list = self->source_count ? json_list(object, "sources") : NULL;
    for (size_t i = 0; i < self->source_count; i++)
        json_text(list, NULL, self->sources[i].path);
}

void describe_as_json(cJSON *object, const packed *self)
{
    const qs_pack_info *info = qs_pack_describe(self->file);
    const qs_model_info *model = qs_model_describe(self->model);
    json_text(object, "file", self->path);
    json_number(object, "version", info->version);
    json_number(object, "bytes", (double)info->bytes);
    add_sources(object, self);
    json_text(object, "vertex_form", vertex_form_names[info->vertex_form]);
    json_text(object, "compress", compress_names[info->compress]);
    json_bool(object, "reordered", info->flags & QS_PACK_REORDER);
    json_bool(object, "clips_only", info->flags & QS_PACK_CLIPS_ONLY);
    json_number(object, "tolerance", info->tolerance);
    if (info->far_bound > 0)
        json_number(object, "far_bound", info->far_bound);
    json_number(object, "form_error", info->form_error);
    json_float(object, "diagonal", model->diagonal);
    describe_worst_as_json(object, &info->worst, self->model);
    uint64_t bytes[PART_COUNT];
    add_up_parts(self->file, bytes);
    cJSON *parts = json_object(object, "parts");
    for (size_t i = 0; i < PART_COUNT; i++)
        json_number(parts, PARTS[i].key, (double)bytes[i]);
    json_number(object, "joints", model->joint_count);
    json_number(object, "vertices", model->max_vertices);
    json_number(object, "triangles", (double)triangle_count(self->model));
    json_meshes(json_list(object, "meshes"), self->model);
    add_clips(json_list(object, "clips"), self->file);
}

int describe(FILE *out, const packed *self, bool as_json)
{
    if (!as_json) {
        describe_as_text(out, self);
        return EXIT_DONE;
    }
    qs_error err;
    cJSON *root = cJSON_CreateObject();
    describe_as_json(root, self);
    return json_write(out, root, &err) ? EXIT_DONE : report_error(&err);
}
