/* A glTF file as a model, or as further clips for one. */
#include <stdio.h>

#include "import/gltf/gltf.h"
#include "import/gltf/reader.h"
#include "import/retarget/clip_file.h"

static void name_part(void *user, qs_part part, char *text, size_t capacity)
{
    static const char *const LISTS[] = { [QS_PART_JOINT] = "nodes",
                                         [QS_PART_SKIN] = "skins",
                                         [QS_PART_MORPH] = "nodes",
                                         [QS_PART_MATERIAL] = "materials",
                                         [QS_PART_CLIP] = "animations" };
    const gltf_reader *r = user;
    if (part.kind == QS_PART_CHANNEL)
        snprintf(text, capacity, "animations[%u].samplers[%u]", r->origins[QS_PART_CLIP][part.index],
                 r->samplers[part.index][part.item]);
    else if (part.kind == QS_PART_MESH)
        snprintf(text, capacity, "meshes[%u].primitives[%u]", r->origins[part.kind][part.index],
                 r->primitives[part.index]);
    else
        snprintf(text, capacity, "%s[%u]", LISTS[part.kind],
                 r->origins[part.kind] ? r->origins[part.kind][part.index] : part.index);
}

static bool reserve(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    r->meshes = qs_json_scratch(&doc->json, doc->meshes.count, sizeof *r->meshes);
    r->desc.materials = r->materials = qs_json_scratch(&doc->json, doc->materials.count, sizeof *r->materials);
    r->material_numbers = qs_json_scratch(&doc->json, doc->materials.count, sizeof *r->material_numbers);
    r->origins[QS_PART_MATERIAL] = qs_json_scratch(&doc->json, doc->materials.count, sizeof(uint32_t));
    r->desc.images = r->images = qs_json_scratch(&doc->json, doc->images.count, sizeof *r->images);
    r->image_numbers = qs_json_scratch(&doc->json, doc->images.count, sizeof *r->image_numbers);
    return !doc->json.failed;
}

static qs_model *read_model(qs_loader *loader)
{
    gltf_reader r = { .desc = QS_MODEL_DESC_DEFAULTS };
    bool ok = qs_gltf_open(&r.doc, loader) && reserve(&r) && qs_gltf_read_nodes(&r) && qs_gltf_mark_joints(&r) &&
              qs_gltf_make_joints(&r) && qs_gltf_make_meshes(&r) && qs_gltf_read_animations(&r) &&
              qs_name_clips(loader, NULL, r.clips, r.desc.clip_count, NULL) &&
              (!loader->has_clip_files || (loader->rig_notes = qs_gltf_read_rig_notes(&r.doc, qs_json_keep)));
    r.desc.copyright = qs_gltf_copy_text(&r.doc, qs_json_get(qs_json_get(r.doc.json.root, "asset"), "copyright"));
    r.desc.flags |= qs_gltf_extension(r.doc.json.root, "VRM") ? QS_MODEL_FACES_BACK : 0;
    const char *left_out = ok ? qs_gltf_list_left_out(&r) : NULL;
    /* The model takes its place in memory. */
    qs_json_close(&r.doc.json);
    qs_model *model = left_out ? qs_build(loader, "gltf", &r.desc, (qs_part_namer){ name_part, &r }) : NULL;
    if (model) {
        model->info.version = "2.0";
        model->info.left_out = left_out;
    }
    qs_gltf_close(&r.doc);
    return model;
}

static bool read_clips(qs_loader *loader, qs_model *model, const char *file_name)
{
    gltf_reader r = { .desc = QS_MODEL_DESC_DEFAULTS };
    bool ok =
        qs_gltf_open(&r.doc, loader) &&
        (r.doc.animations.count || qs_json_reject(&r.doc.json, NULL, "it has no \"animations\" to add to the model")) &&
        qs_gltf_read_nodes(&r);
    for (uint32_t i = 0; ok && i < r.doc.nodes.count; i++)
        r.nodes[i].is_joint = true;
    ok = ok && qs_gltf_make_joints(&r) && qs_gltf_make_keyed_morphs(&r) && qs_gltf_read_animations(&r);
    qs_clip_file file = { "gltf", &r.desc, file_name, ok ? qs_gltf_read_rig_notes(&r.doc, qs_json_scratch) : NULL,
                          .namer = { name_part, &r } };
    qs_json_close(&r.doc.json);
    ok = file.notes && qs_add_clip_file(loader, model, &file);
    qs_gltf_close(&r.doc);
    return ok;
}

const qs_format qs_glb_format = { false, qs_glb_recognise, read_model, read_clips };
const qs_format qs_gltf_format = { true, qs_gltf_recognise, read_model, read_clips };
