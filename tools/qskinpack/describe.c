#include "qskinpack/describe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/report.h"

const char *const vertex_form_names[] = { "exact", "bind4", NULL };
const char *const compress_names[] = { "zstd", "none", NULL };

/* The last takes the header and every other chunk. */
static const struct part {
    const char *tag, *key, *title;
} PARTS[] = {
    { "SKEL", "skeleton", "skeleton" },   { "SKIN", "vertices", "positions and weights" },
    { "MESH", "triangles", "triangles" }, { "TEXC", "uvs", "texture coordinates" },
    { "NORM", "normals", "normals" },     { "CLIP", "clips", "clips" },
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
        while (part < PART_COUNT - 1 && strcmp(PARTS[part].tag, chunk->tag) != 0)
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

void describe_worst_as_text(FILE *out, const qs_pack_worst *worst, const qs_model *model)
{
    fprintf(out, "%.3g", worst->error);
    if (worst->error == 0)
        return;
    fputs(clip_of(worst, model) ? " in clip \"" : " at rest", out);
    if (clip_of(worst, model)) {
        escape_terminal(out, clip_of(worst, model));
        fprintf(out, "\", frame %.10g", worst->frame);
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
        fprintf(out, "%*s%10" PRIu64 "   %u frame%s at %g a second\n",
                width < TITLE_COLUMN ? (int)(TITLE_COLUMN - width) : 0, "", chunk->bytes, clip->frame_count,
                clip->frame_count == 1 ? "" : "s", clip->frame_rate);
    }
}

void describe_as_text(FILE *out, const packed *self)
{
    const qs_pack_info *info = qs_pack_describe(self->file);
    const qs_model_info *model = qs_model_describe(self->model);
    escape_terminal(out, self->path);
    fprintf(out, ": %" PRIu64 " bytes", info->bytes);
    if (self->source_bytes)
        fprintf(out, ", from %" PRIu64 " of text (ratio %.1f)", self->source_bytes,
                (double)self->source_bytes / (double)info->bytes);
    fprintf(out, "\nFormat       version %u, vertex form %s, compression %s\n", info->version,
            vertex_form_names[info->vertex_form], compress_names[info->compress]);
    fprintf(out, "Contents     joints %u, meshes %u, vertices %u, triangles %" PRIu64 ", clips %u\n",
            model->joint_count, model->mesh_count, model->max_vertices, triangle_count(self->model), model->clip_count);
    fprintf(out, "Tolerance    %g of the diagonal, which is %.4g\n", info->tolerance, model->diagonal);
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
        if (strcmp(PARTS[i].tag, "CLIP") == 0)
            print_clip_lines(out, self->file);
    }
}

void print_json_number(FILE *out, const char *before, double value)
{
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    fprintf(out, "%s%s", before, text);
}

static void print_json_text(FILE *out, const char *before, const char *text)
{
    fputs(before, out);
    if (text)
        escape_json(out, text);
    else
        fputs("null", out);
}

static void print_json_index(FILE *out, const char *key, int32_t index)
{
    if (index < 0)
        fprintf(out, ", \"%s\": null", key);
    else
        fprintf(out, ", \"%s\": %d", key, index);
}

void describe_worst_as_json(FILE *out, const qs_pack_worst *worst, const qs_model *model)
{
    print_json_number(out, "{\"error\": ", worst->error);
    print_json_text(out, ", \"clip\": ", clip_of(worst, model));
    print_json_number(out, ", \"frame\": ", worst->frame);
    print_json_index(out, "mesh", worst->mesh);
    print_json_index(out, "vertex", worst->vertex);
    print_json_index(out, "joint", worst->joint);
    fputc('}', out);
}

static void print_json_meshes(FILE *out, const qs_model *model)
{
    fputs(",\n \"meshes\": [", out);
    const qs_mesh *mesh;
    for (uint32_t m = 0; (mesh = qs_model_mesh(model, m)); m++) {
        print_json_text(out, m ? ",\n  {\"name\": " : "\n  {\"name\": ", mesh->name);
        print_json_text(out, ", \"material\": ", mesh->material);
        fprintf(out, ", \"vertices\": %u, \"triangles\": %u, \"max_weights\": %u}", mesh->vertex_count,
                mesh->triangle_count, mesh->max_weights);
    }
    fputc(']', out);
}

static void print_json_clips(FILE *out, const qs_pack_file *file)
{
    fputs(",\n \"clips\": [", out);
    const qs_pack_chunk *chunk;
    for (uint32_t i = 0; (chunk = qs_pack_get_chunk(file, i)); i++) {
        const qs_clip *clip = qs_pack_get_clip(file, (uint32_t)chunk->clip);
        if (!clip)
            continue;
        qs_vec3 low = clip->bounds_min, high = clip->bounds_max;
        print_json_text(out, chunk->clip ? ",\n  {\"name\": " : "\n  {\"name\": ", clip->name);
        fprintf(out, ", \"bytes\": %" PRIu64 ", \"frames\": %u", chunk->bytes, clip->frame_count);
        print_json_number(out, ", \"frame_rate\": ", clip->frame_rate);
        print_json_number(out, ", \"duration\": ", clip->duration);
        fprintf(out, ", \"bounds\": [[%.9g, %.9g, %.9g], [%.9g, %.9g, %.9g]]}", low.x, low.y, low.z, high.x, high.y,
                high.z);
    }
    fputc(']', out);
}

void describe_as_json(FILE *out, const packed *self)
{
    const qs_pack_info *info = qs_pack_describe(self->file);
    const qs_model_info *model = qs_model_describe(self->model);
    print_json_text(out, "{\"file\": ", self->path);
    fprintf(out, ", \"version\": %u, \"bytes\": %" PRIu64, info->version, info->bytes);
    if (self->source_bytes)
        fprintf(out, ", \"source_bytes\": %" PRIu64 ", \"ratio\": %.6g", self->source_bytes,
                (double)self->source_bytes / (double)info->bytes);
    for (size_t i = 0; i < self->source_count; i++)
        print_json_text(out, i ? ", " : ",\n \"sources\": [", self->sources[i].path);
    fputs(self->source_count ? "]" : "", out);
    print_json_text(out, ",\n \"vertex_form\": ", vertex_form_names[info->vertex_form]);
    print_json_text(out, ", \"compress\": ", compress_names[info->compress]);
    print_json_number(out, ", \"tolerance\": ", info->tolerance);
    print_json_number(out, ", \"form_error\": ", info->form_error);
    fprintf(out, ", \"diagonal\": %.9g,\n \"worst\": ", model->diagonal);
    describe_worst_as_json(out, &info->worst, self->model);
    uint64_t bytes[PART_COUNT];
    add_up_parts(self->file, bytes);
    for (size_t i = 0; i < PART_COUNT; i++)
        fprintf(out, "%s\"%s\": %" PRIu64, i ? ", " : ",\n \"parts\": {", PARTS[i].key, bytes[i]);
    fprintf(out, "},\n \"joints\": %u, \"vertices\": %u, \"triangles\": %" PRIu64, model->joint_count,
            model->max_vertices, triangle_count(self->model));
    print_json_meshes(out, self->model);
    print_json_clips(out, self->file);
    fputc('}', out);
}
