/* The builder's steps in order, its messages, and the parts that need only checking and copying. */
#include <stdio.h>
#include <string.h>

#include "runtime/build/builder.h"

#define LANES 4
#include "runtime/math/lanes.h"

enum { PART_NAME_BYTES = 200 };

static void name_part(const qs_builder *b, qs_part part, char *text)
{
    static const char *const LISTS[] = { "joints", "skins", "morphs", "meshes", "materials", "images", "clips" };
    if (b->namer.name)
        b->namer.name(b->namer.user, part, text, PART_NAME_BYTES);
    else if (part.kind == QS_PART_CHANNEL)
        snprintf(text, PART_NAME_BYTES, "clips[%u].channels[%u]", part.index, part.item);
    else
        snprintf(text, PART_NAME_BYTES, "%s[%u]", LISTS[part.kind], part.index);
}

void qs_build_error(const qs_builder *b, qs_part part, const char *format, ...)
{
    qs_error cause;
    char name[PART_NAME_BYTES];
    va_list arguments;
    va_start(arguments, format);
    qs_error_vset(&cause, QS_ERR_INPUT, format, arguments);
    va_end(arguments);
    name_part(b, part, name);
    qs_loader_error(b->loader, QS_ERR_INPUT, NULL, "%s: %s", name, cause.message);
}

void qs_build_warn(const qs_builder *b, qs_part part, const char *text)
{
    char name[PART_NAME_BYTES];
    name_part(b, part, name);
    qs_loader_warn(b->loader, NULL, "%s: %s", name, text);
}

const char *qs_build_name(const qs_builder *b, const char *name)
{
    return name ? qs_keep_name(b->loader, name, strlen(name)) : "";
}

size_t qs_first_unusable(const float *numbers, size_t count)
{
    lane_bits usable = { -1, -1, -1, -1 };
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        usable &= (lanes)((lane_bits)load(numbers + i) & INT32_MAX) <= splat(QS_MAX_COORDINATE);
    i = usable[0] & usable[1] & usable[2] & usable[3] ? i : 0;
    while (i < count && fabsf(numbers[i]) <= QS_MAX_COORDINATE)
        i++;
    return i;
}

static bool copy_morphs(qs_builder *b)
{
    qs_morph *morphs = qs_keep(b->loader, b->desc->morph_count, sizeof *morphs);
    for (uint32_t i = 0; morphs && i < b->desc->morph_count; i++) {
        const qs_morph_desc *given = &b->desc->morphs[i];
        qs_part part = { QS_PART_MORPH, i, 0 };
        if (given->joint < -1 || given->joint >= (int64_t)b->desc->joint_count)
            return qs_build_reject(b, part, "it follows joint %d, but there are %u", given->joint,
                                   b->desc->joint_count);
        if (qs_first_unusable(&given->rest, 1) == 0)
            return qs_build_reject(b, part, "its weight at rest " QS_UNUSABLE);
        morphs[i] = (qs_morph){ qs_build_name(b, given->name),
                                given->joint < 0 ? -1 : (int32_t)b->joint_of[given->joint], given->rest };
        if (!morphs[i].name)
            return false;
    }
    b->model->morphs = morphs;
    b->model->info.morph_count = b->desc->morph_count;
    return morphs != NULL;
}

/* Meshes may share their arrays, so the work is bounded before any is done. */
static bool check_sizes(const qs_builder *b)
{
    uint64_t vertices = 0, triangles = 0, bytes = 0;
    for (uint32_t i = 0; i < b->desc->mesh_count; i++) {
        const qs_mesh_desc *mesh = &b->desc->meshes[i];
        vertices += mesh->vertex_count;
        triangles += mesh->triangle_count;
        if (!qs_within(b->loader, NULL, vertices, max_vertices, "vertices or more") ||
            !qs_within(b->loader, NULL, triangles, max_triangles, "triangles or more"))
            return false;
        bytes += (uint64_t)mesh->vertex_count *
                 ((mesh->skin < 0 ? 0 : mesh->weights_per_vertex) + (uint64_t)mesh->target_count);
        if (!qs_within(b->loader, NULL, bytes, max_memory, "weights and morph moves"))
            return false;
    }
    return qs_build_check_key_count(b, b->desc->clips, b->desc->clip_count);
}

static bool build_meshes(qs_builder *b)
{
    uint32_t count = b->desc->mesh_count;
    qs_built *built = qs_keep(b->loader, 1, sizeof *built);
    const qs_skin_residue **residues = built ? qs_keep(b->loader, count, sizeof(const qs_skin_residue *)) : NULL;
    const qs_slot_weight **slot_weights =
        residues ? qs_scratch(b->loader, count, sizeof(const qs_slot_weight *)) : NULL;
    if (!slot_weights || !qs_build_open_skins(b))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!(slot_weights[i] = qs_build_weights(b, i)))
            return false;
    if (!qs_build_binds(b))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (!qs_build_mesh(b, i, slot_weights[i]))
            return false;
        residues[i] = b->desc->meshes[i].skin < 0 ? NULL : b->skins[b->desc->meshes[i].skin].residue;
    }
    *built = (qs_built){ b->folds, residues };
    b->model->format_data = built;
    return true;
}

qs_model *qs_build(qs_loader *loader, const char *format, const qs_model_desc *desc, qs_part_namer namer)
{
    qs_builder b = { loader, namer, .desc = desc };
    if (desc->joint_count == 0) {
        qs_loader_error(loader, QS_ERR_INPUT, NULL, "a model needs at least one joint");
        return NULL;
    }
    b.model = check_sizes(&b) ? qs_model_begin(loader, format, desc->joint_count, desc->mesh_count, 0) : NULL;
    if (!b.model)
        return NULL;
    b.model->info.flags |= desc->flags;
    b.model->info.copyright = qs_build_name(&b, desc->copyright);
    bool ok = b.model->info.copyright && qs_build_joints(&b) && qs_build_materials(&b) && copy_morphs(&b) &&
              build_meshes(&b) && qs_build_add_clips(&b, desc->clips, desc->clip_count);
    return ok ? b.model : NULL;
}

const qs_built *qs_model_built(const qs_model *model)
{
    const char *format = model->info.format;
    bool is_built = strcmp(format, "gltf") == 0 || strcmp(format, "bvh") == 0 || strcmp(format, "built") == 0;
    return is_built ? model->format_data : NULL;
}
