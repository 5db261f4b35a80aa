/* One attachment. Whatever its kind, its vertices become a qs_mesh with a weight for each influence. */
#include "import/spine/sections.h"
#include "runtime/spine/affine.h"

enum { INFLUENCE_NUMBERS = 4 }; /* a bone, x, y and a weight */

typedef struct weight_arrays {
    uint32_t *starts, *joints;
    qs_weight *weights;
} weight_arrays;

static bool reserve_weights(spine_reader *reader, qs_mesh *mesh, uint32_t vertices, uint32_t weights,
                            weight_arrays *out)
{
    mesh->vertex_count = vertices;
    mesh->weight_count = weights;
    mesh->weight_starts = out->starts = qs_json_keep(&reader->json, (size_t)vertices + 1, sizeof *out->starts);
    mesh->weight_joints = out->joints = qs_json_keep(&reader->json, weights, sizeof *out->joints);
    mesh->weights = out->weights = qs_json_keep(&reader->json, weights, sizeof *out->weights);
    return out->starts && out->joints && out->weights;
}

/* Vertices that move with the slot's bone alone. The caller fills in their positions. */
static qs_weight *reserve_plain(spine_reader *reader, spine_attachment *attachment, uint32_t vertices)
{
    weight_arrays arrays;
    if (!reserve_weights(reader, &attachment->geometry, vertices, vertices, &arrays))
        return NULL;
    attachment->geometry.max_weights = vertices > 0;
    for (uint32_t i = 0; i < vertices; i++) {
        arrays.starts[i + 1] = i + 1;
        arrays.joints[i] = reader->skeleton->slots[attachment->slot].bone;
        arrays.weights[i].weight = 1;
    }
    return arrays.weights;
}

/* These read an item of an array whose length has been checked, and move on. */
static float take_float(spine_reader *reader, const cJSON **item)
{
    const cJSON *node = *item;
    *item = node ? node->next : NULL;
    return node ? (float)qs_json_real_of(&reader->json, node, 0) : 0;
}

static uint32_t take_integer(spine_reader *reader, const cJSON **item, int64_t high, const char *what)
{
    const cJSON *node = *item;
    *item = node ? node->next : NULL;
    return node ? (uint32_t)qs_json_integer(&reader->json, node, 0, high, what) : 0;
}

/* Each vertex is a count of influences, followed by the numbers of each. */
static void read_weighted(spine_reader *reader, const cJSON *array, qs_mesh *mesh, uint32_t vertices, uint32_t weights)
{
    weight_arrays arrays;
    if (!reserve_weights(reader, mesh, vertices, weights, &arrays))
        return;
    const cJSON *item = array->child;
    uint32_t used = 0;
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        uint32_t count = take_integer(reader, &item, weights - used, "the count of influences");
        mesh->max_weights = count > mesh->max_weights ? count : mesh->max_weights;
        for (uint32_t end = used + count; used < end; used++) {
            arrays.joints[used] = take_integer(reader, &item, (int64_t)reader->skeleton->bone_count - 1, "bone index");
            arrays.weights[used].position.x = take_float(reader, &item);
            arrays.weights[used].position.y = take_float(reader, &item);
            arrays.weights[used].weight = take_float(reader, &item);
        }
        arrays.starts[vertex + 1] = used;
    }
    if (item)
        qs_json_complain(&reader->json, item, "numbers are left over after the last of %u vertices", vertices);
}

static void read_vertices(spine_reader *reader, const cJSON *object, spine_attachment *attachment, uint32_t vertices)
{
    const cJSON *array = qs_json_required(&reader->json, object, "vertices", cJSON_Array);
    if (!array)
        return;
    uint32_t length = qs_json_size(array);
    if (length == 2 * (uint64_t)vertices) {
        qs_weight *weights = reserve_plain(reader, attachment, vertices);
        const cJSON *item = array->child;
        for (uint32_t i = 0; weights && i < vertices; i++) {
            weights[i].position.x = take_float(reader, &item);
            weights[i].position.y = take_float(reader, &item);
        }
    } else if (length >= vertices && (length - vertices) % INFLUENCE_NUMBERS == 0) {
        attachment->weighted = true;
        note_feature(reader, FEATURE_WEIGHTS);
        read_weighted(reader, array, &attachment->geometry, vertices, (length - vertices) / INFLUENCE_NUMBERS);
    } else {
        qs_json_complain(&reader->json, array, "%u numbers are neither x, y pairs nor weights for %u vertices", length,
                         vertices);
    }
}

static void read_polygon(spine_reader *reader, const cJSON *object, spine_attachment *attachment)
{
    qs_json_required(&reader->json, object, "vertexCount", cJSON_Number);
    read_vertices(reader, object, attachment, qs_json_count(&reader->json, object, "vertexCount", 0, INT32_MAX));
}

static void read_image(spine_reader *reader, const cJSON *object, spine_attachment *attachment)
{
    const char *path = qs_json_string(&reader->json, object, "path", NULL);
    attachment->region = path ? qs_spine_keep_text(reader, path) : attachment->geometry.name;
    double rgba[4];
    qs_spine_color_of(reader, qs_json_get(object, "color"), rgba);
    for (int i = 0; i < 4; i++)
        attachment->color[i] = (float)rgba[i];

    const cJSON *frames = qs_json_optional(&reader->json, object, "sequence", cJSON_Object);
    const cJSON *count = frames ? qs_json_required(&reader->json, frames, "count", cJSON_Number) : NULL;
    if (!count)
        return;
    spine_sequence *sequence = &attachment->sequence;
    sequence->count = (uint32_t)qs_json_integer(&reader->json, count, 1, INT32_MAX, "count");
    sequence->start = qs_json_count(&reader->json, frames, "start", 1, INT32_MAX);
    sequence->digits = qs_json_count(&reader->json, frames, "digits", 0, MAX_SEQUENCE_DIGITS);
    sequence->setup = qs_json_count(&reader->json, frames, "setup", 0, INT32_MAX);
    sequence->setup = sequence->setup < sequence->count ? sequence->setup : sequence->count - 1;
    note_feature(reader, FEATURE_SEQUENCES);
}

static double read_size(spine_reader *reader, const cJSON *object, const char *key, const char *scale_key)
{
    const cJSON *size = qs_json_required(&reader->json, object, key, cJSON_Number);
    double scaled =
        size ? qs_json_real_of(&reader->json, size, 0) * qs_json_real(&reader->json, object, scale_key, 1) : 0;
    if (fabs(scaled) > QS_MAX_COORDINATE)
        qs_json_complain(&reader->json, size, "times %s, this is out of range: its size must be at most 1e12",
                         scale_key);
    return scaled;
}

static point read_position(spine_reader *reader, const cJSON *object)
{
    double x = qs_json_real(&reader->json, object, "x", 0);
    return (point){ x, qs_json_real(&reader->json, object, "y", 0) };
}

static void read_region(spine_reader *reader, const cJSON *object, spine_attachment *attachment)
{
    static const float uvs[] = { 0, 1, 0, 0, 1, 0, 1, 1 };
    static const uint32_t triangles[] = { 0, 1, 2, 2, 3, 0 };
    read_image(reader, object, attachment);
    attachment->geometry.uvs = uvs;
    attachment->geometry.triangles = triangles;
    attachment->geometry.triangle_count = 2;

    point center = read_position(reader, object),
          heading = direction(qs_json_real(&reader->json, object, "rotation", 0));
    double width = read_size(reader, object, "width", "scaleX"), height = read_size(reader, object, "height", "scaleY");
    qs_weight *corners = reserve_plain(reader, attachment, 4);
    for (int i = 0; corners && i < 4; i++) {
        point corner = center + turn((point){ (uvs[2 * i] - 0.5) * width, (0.5 - uvs[2 * i + 1]) * height }, heading);
        corners[i].position = (qs_vec3){ (float)corner[0], (float)corner[1], 0 };
    }
}

static void read_triangles(spine_reader *reader, const cJSON *array, qs_mesh *mesh)
{
    uint32_t length = qs_json_size(array);
    if (length % 3 != 0)
        qs_json_complain(&reader->json, array, "%u indices do not make whole triangles", length);
    uint32_t *indices = qs_json_keep(&reader->json, length, sizeof *indices);
    mesh->triangles = indices;
    mesh->triangle_count = length / 3;
    for (const cJSON *item = array && indices ? array->child : NULL; item;)
        *indices++ = take_integer(reader, &item, (int64_t)mesh->vertex_count - 1, "vertex index");
}

const cJSON *qs_spine_link_of(spine_reader *reader, const cJSON *object)
{
    const cJSON *source =
        rules_of(reader)->links_by_parent ? NULL : qs_json_optional(&reader->json, object, "source", cJSON_String);
    return source ? source : qs_json_optional(&reader->json, object, "parent", cJSON_String);
}

static void read_mesh(spine_reader *reader, const cJSON *object, spine_attachment *attachment)
{
    read_image(reader, object, attachment);
    if (qs_spine_link_of(reader, object))
        return;
    const cJSON *uvs = qs_json_required(&reader->json, object, "uvs", cJSON_Array);
    uint32_t length;
    attachment->geometry.uvs = qs_spine_floats(reader, uvs, &length);
    if (length % 2 != 0)
        qs_json_complain(&reader->json, uvs, "%u numbers do not make u, v pairs", length);
    read_vertices(reader, object, attachment, length / 2);
    read_triangles(reader, qs_json_required(&reader->json, object, "triangles", cJSON_Array), &attachment->geometry);
}

static void read_linked_mesh(spine_reader *reader, const cJSON *object, spine_attachment *attachment)
{
    if (!qs_spine_link_of(reader, object))
        qs_json_required(&reader->json, object, rules_of(reader)->links_by_parent ? "parent" : "source", cJSON_String);
    read_image(reader, object, attachment);
}

void qs_spine_share_geometry(spine_reader *reader, spine_attachment *linked, const spine_attachment *parent)
{
    const char *name = linked->geometry.name;
    linked->geometry = parent->geometry;
    linked->geometry.name = name;
    linked->weighted = parent->weighted;
    if (parent->weighted || parent->slot == linked->slot)
        return;
    uint32_t *joints = qs_json_keep(&reader->json, parent->geometry.weight_count, sizeof *joints);
    linked->geometry.weight_joints = joints;
    for (uint32_t i = 0; joints && i < parent->geometry.weight_count; i++)
        joints[i] = reader->skeleton->slots[linked->slot].bone;
}

static void read_path(spine_reader *reader, const cJSON *object, spine_attachment *attachment)
{
    read_polygon(reader, object, attachment);
    attachment->closed = qs_json_flag(&reader->json, object, "closed", false);
    attachment->constant_speed = qs_json_flag(&reader->json, object, "constantSpeed", true);
    uint32_t vertices = attachment->geometry.vertex_count, length_count;
    if (vertices % 3 != 0)
        qs_json_complain(&reader->json, qs_json_get(object, "vertexCount"),
                         "a path has three vertices for each knot, not %u in all", vertices);
    attachment->curve_count = vertices / 3 - (vertices >= 3 && !attachment->closed);
    const cJSON *lengths = qs_json_required(&reader->json, object, "lengths", cJSON_Array);
    attachment->lengths = qs_spine_floats(reader, lengths, &length_count);
    if (length_count < attachment->curve_count)
        qs_json_complain(&reader->json, lengths, "there are %u lengths for %u curves", length_count,
                         attachment->curve_count);
}

static void read_clipping(spine_reader *reader, const cJSON *object, spine_attachment *attachment)
{
    read_polygon(reader, object, attachment);
    attachment->end_slot =
        qs_json_get(object, "end") ? qs_spine_reference(reader, object, "end", &reader->slots, "slot") : NONE;
    attachment->inverse = qs_json_flag(&reader->json, object, "inverse", false);
}

static void read_point(spine_reader *reader, const cJSON *object, spine_attachment *attachment)
{
    point position = read_position(reader, object);
    attachment->rotation = qs_json_real(&reader->json, object, "rotation", 0);
    qs_weight *weight = reserve_plain(reader, attachment, 1);
    if (weight)
        weight->position = (qs_vec3){ (float)position[0], (float)position[1], 0 };
}

void qs_spine_read_attachment(spine_reader *reader, const cJSON *object, spine_attachment *attachment)
{
    static const char *const names[] = { "region",   "mesh",        "linkedmesh", "path",
                                         "clipping", "boundingbox", "point",      NULL };
    static const struct {
        void (*read)(spine_reader *, const cJSON *, spine_attachment *);
        spine_attachment_kind kind;
        spine_feature feature;
    } types[] = {
        { read_region, ATTACHMENT_REGION, FEATURE_REGIONS },
        { read_mesh, ATTACHMENT_MESH, FEATURE_MESHES },
        { read_linked_mesh, ATTACHMENT_MESH, FEATURE_LINKED_MESHES },
        { read_path, ATTACHMENT_PATH, FEATURE_PATH },
        { read_clipping, ATTACHMENT_CLIPPING, FEATURE_CLIPPING },
        { read_polygon, ATTACHMENT_BOUNDING_BOX, FEATURE_BOUNDING_BOXES },
        { read_point, ATTACHMENT_POINT, FEATURE_POINTS },
    };
    int type = qs_spine_choice(reader, object, "type", names);
    attachment->kind = types[type].kind;
    const char *name = qs_json_string(&reader->json, object, "name", NULL);
    attachment->geometry.name = name ? qs_spine_keep_text(reader, name) : attachment->key;
    attachment->geometry.material = attachment->geometry.texture = "";
    types[type].read(reader, object, attachment);
    note_feature(reader, types[type].feature);
}
