/* EXT_mesh_gpu_instancing, which gltfpack and three.js write for a part that is repeated. */
#include <string.h>

#include "import/gltf/reader.h"

static const struct {
    const char *key;
    size_t offset; /* in qs_joint_desc */
    uint32_t width, flags;
} PARTS[] = { { "TRANSLATION", offsetof(qs_joint_desc, translation), 3, 0 },
              { "ROTATION", offsetof(qs_joint_desc, rotation), 4, GLTF_FRACTIONS },
              { "SCALE", offsetof(qs_joint_desc, scale), 3, 0 } };

static const cJSON *attribute(const cJSON *node, const char *key)
{
    return qs_json_get(qs_json_get(qs_gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes"), key);
}

uint32_t qs_gltf_count_instances(gltf_document *doc, const cJSON *node)
{
    uint32_t count = 0;
    for (size_t i = 0; i < QS_COUNT(PARTS); i++) {
        const cJSON *reference = attribute(node, PARTS[i].key);
        uint32_t own = qs_gltf_count(doc, reference);
        if (reference && (own == 0 || (count && own != count)))
            qs_json_complain(&doc->json, reference,
                             "a node's instances need equal numbers of each attribute, and not 0");
        count = reference ? own : count;
    }
    return count;
}

void qs_gltf_read_instances(gltf_document *doc, const cJSON *node, int32_t parent, qs_joint_desc *joints,
                            uint32_t count)
{
    for (uint32_t k = 0; k < count; k++) {
        joints[k] = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
        joints[k].parent = parent;
        joints[k].name = "(instance)";
    }
    for (size_t i = 0; count && i < QS_COUNT(PARTS); i++) {
        size_t width = PARTS[i].width;
        const gltf_array *values = qs_gltf_floats(doc, attribute(node, PARTS[i].key), PARTS[i].width, PARTS[i].flags);
        for (uint32_t k = 0; values && k < count; k++)
            memcpy((char *)&joints[k] + PARTS[i].offset, values->floats + k * width, width * sizeof(float));
    }
}
