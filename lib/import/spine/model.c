/* From a JSON file to a skeleton, and from that to a qs_model. */
#include "import/spine/sections.h"
#include "import/spine/spine.h"
#include "runtime/spine/pose/animator.h"

/* Whatever the limit is set to, the count of physics steps must fit in 64 bits. */
#define MOST_SECONDS 1e15
#define DEFAULT_REFERENCE_SCALE 100

/* Sizes the array of values, which the later sections fill. */
static void reserve_values(spine_reader *reader, const cJSON *bones, const cJSON *slots)
{
    spine_skeleton *skeleton = reader->skeleton;
    skeleton->bone_count = qs_json_size(bones);
    skeleton->slot_count = qs_json_size(slots);
    skeleton->constraint_count = qs_spine_count_constraints(reader);
    uint64_t count =
        ((uint64_t)skeleton->bone_count + skeleton->slot_count + skeleton->constraint_count) * OWNER_VALUES;
    if (skeleton->bone_count == 0)
        qs_json_complain(&reader->json, bones, "a skeleton needs at least one bone");
    reader->json.failed = reader->json.failed ||
                          !qs_within(reader->json.loader, NULL, skeleton->bone_count, max_joints, "bones") ||
                          !qs_within(reader->json.loader, NULL, skeleton->slot_count, max_joints, "slots") ||
                          !qs_within(reader->json.loader, NULL, skeleton->constraint_count, max_joints, "constraints");
    if (count > INT32_MAX)
        qs_json_complain(&reader->json, reader->json.root, "there are too many bones, slots and constraints");
    skeleton->value_count = (uint32_t)count;
    skeleton->setup = qs_json_keep(&reader->json, skeleton->value_count, sizeof *skeleton->setup);
}

static void read_sections(spine_reader *reader)
{
    const cJSON *root = reader->json.root, *header = qs_json_get(root, "skeleton");
    reader->skeleton->max_seconds = fmin((double)reader->json.loader->opts.max_seconds, MOST_SECONDS);
    reader->skeleton->reference_scale = qs_json_real(&reader->json, header, "referenceScale", DEFAULT_REFERENCE_SCALE);
    if (reader->skeleton->reference_scale == 0)
        qs_json_complain(&reader->json, qs_json_get(header, "referenceScale"), "the reference scale may not be 0");
    const cJSON *bones = qs_json_required(&reader->json, root, "bones", cJSON_Array);
    const cJSON *slots = qs_json_optional(&reader->json, root, "slots", cJSON_Array);
    const cJSON *animations = qs_json_optional(&reader->json, root, "animations", cJSON_Object);
    reserve_values(reader, bones, slots);
    qs_spine_read_bones(reader, bones);
    qs_spine_read_slots(reader, slots);
    qs_spine_name_clips(reader, animations);
    qs_spine_read_constraints(reader);
    qs_spine_read_skins(reader, qs_json_optional(&reader->json, root, "skins", cJSON_Array | cJSON_Object));
    qs_spine_read_event_setups(reader, qs_json_optional(&reader->json, root, "events", cJSON_Object));
    qs_spine_read_clips(reader, animations);
}

static qs_model *make_model(spine_reader *reader, const char *version)
{
    spine_skeleton *skeleton = reader->skeleton;
    version = qs_spine_keep_text(reader, version);
    const char **skins = qs_json_keep(&reader->json, skeleton->skin_count, sizeof *skins);
    qs_spine_derive(reader);
    if (reader->json.failed)
        return NULL;
    qs_model *model =
        qs_model_begin(reader->json.loader, "spine", skeleton->bone_count, skeleton->drawn.count, skeleton->clip_count);
    if (!model || !qs_spine_measure(reader->json.loader, skeleton, &model->info.diagonal))
        return NULL;

    model->animator = &qs_spine_animator;
    model->format_data = skeleton;
    model->skins = skins;
    model->info.version = version;
    model->info.flags = QS_MODEL_PLANAR;
    model->info.skin_count = skeleton->skin_count;
    for (uint32_t i = 0; i < skeleton->bone_count; i++)
        model->joints[i] = (qs_joint){ skeleton->bones[i].name, skeleton->bones[i].parent, QS_TRANSFORM_IDENTITY, -1 };
    for (uint32_t i = 0; i < skeleton->slot_count; i++)
        model->info.max_vertices += skeleton->slots[i].max_vertices;
    for (uint32_t i = 0; i < skeleton->drawn.count; i++)
        model->meshes[i].info = skeleton->attachments[skeleton->drawn.items[i]].geometry;
    for (uint32_t i = 0; i < skeleton->clip_count; i++)
        model->clips[i].info = skeleton->clips[i].info;
    for (uint32_t i = 0; i < skeleton->skin_count; i++)
        skins[i] = skeleton->skins[i].name;
    return model;
}

qs_model *qs_spine_read(qs_loader *loader)
{
    spine_reader reader = { 0 };
    if (!qs_json_open(&reader.json, loader, "$"))
        return NULL;
    reader.skeleton = qs_json_keep(&reader.json, 1, sizeof *reader.skeleton);
    const char *version = reader.skeleton ? qs_spine_read_version(&reader) : NULL;
    qs_model *model = NULL;
    if (version) {
        read_sections(&reader);
        qs_spine_check_spelling(&reader, version);
        model = make_model(&reader, version);
    }
    qs_json_close(&reader.json);
    return model;
}
