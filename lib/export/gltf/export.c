/* qs_export_glb: the skeleton, the scene and the container. Joint i is node i. */
#include <math.h>
#include <string.h>

#include "export/gltf/writer.h"
#include "runtime/math/vector.h"

/* A quarter turn about x, which takes z up to y up. */
static const qs_transform Z_UP_TO_Y_UP = { { -(float)M_SQRT1_2, 0, 0, (float)M_SQRT1_2 }, { 0, 0, 0 }, 1 };
/* A half turn about y. */
static const qs_transform BACK_TO_FRONT = { { 0, 1, 0, 0 }, { 0, 0, 0 }, 1 };

static qs_transform turn_of(const qs_model *model)
{
    if (!(model->info.flags & QS_MODEL_Y_UP))
        return Z_UP_TO_Y_UP;
    return model->info.flags & QS_MODEL_FACES_BACK ? BACK_TO_FRONT : (qs_transform)QS_TRANSFORM_IDENTITY;
}

static bool check_model(const qs_model *model, qs_error *err)
{
    if (!(model->info.flags & QS_MODEL_LOCAL_POSES))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a %s model cannot be exported as glTF", model->info.format);
    if (model->info.joint_count == 0 || model->info.joint_count > UINT16_MAX)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "glTF skins have 1 to 65535 joints, not %u", model->info.joint_count);
    for (uint32_t i = 0; i < model->info.clip_count; i++)
        if (model->clips[i].packed)
            return qs_fail(err, QS_ERR_ARGUMENT, "a model to export must be loaded without QS_LOAD_PACKED_CLIPS");
    return true;
}

static void write_transform(glb_writer *w, cJSON *node, qs_transform local, qs_vec3 stretch)
{
    qs_quat rotation = qs_quat_normalize(local.rotation);
    qs_vec3 scales = qs_scale(stretch, local.scale);
    if (rotation.x != 0 || rotation.y != 0 || rotation.z != 0)
        qs_glb_floats(w, node, "rotation", (const float *)&rotation, 4);
    if (local.translation.x != 0 || local.translation.y != 0 || local.translation.z != 0)
        qs_glb_floats(w, node, "translation", (const float *)&local.translation, 3);
    if (scales.x != 1 || scales.y != 1 || scales.z != 1)
        qs_glb_floats(w, node, "scale", (const float *)&scales, 3);
}

/* A skin's joints need one root, so one is added if there are several, or if the model must be turned. */
static void write_skeleton(glb_writer *w, cJSON *scene_nodes)
{
    static const qs_vec3 EVEN = { 1, 1, 1 };
    const qs_model *model = w->model;
    uint32_t count = model->info.joint_count, roots = 0;
    cJSON **nodes = qs_glb_alloc(w, &w->arena, (size_t)count + 1, 2 * sizeof(cJSON *));
    if (!nodes)
        return;
    cJSON **children = nodes + count + 1;
    for (uint32_t i = 0; i < count; i++) {
        nodes[i] = qs_glb_entry(w, &w->nodes, model->joints[i].name);
        write_transform(w, nodes[i], model->rest_locals[i], model->rest_stretches ? model->rest_stretches[i] : EVEN);
        roots += model->joints[i].parent < 0;
    }
    bool turns = w->turn.rotation.w != 1, adds_root = turns || roots > 1;
    if (adds_root)
        nodes[count] = qs_glb_entry(w, &w->nodes, "Armature");
    if (turns)
        write_transform(w, nodes[count], w->turn, EVEN);
    qs_glb_number(w, scene_nodes, NULL, adds_root ? count : 0);
    for (uint32_t i = !adds_root; i < count; i++) {
        uint32_t parent = model->joints[i].parent < 0 ? count : (uint32_t)model->joints[i].parent;
        if (!children[parent])
            children[parent] = qs_glb_put(w, nodes[parent], "children", cJSON_CreateArray());
        qs_glb_number(w, children[parent], NULL, i);
    }
}

static void write_document(glb_writer *w)
{
    cJSON *asset = qs_glb_put(w, w->root, "asset", cJSON_CreateObject());
    qs_glb_text(w, asset, "version", "2.0");
    qs_glb_text(w, asset, "generator", "qskin " QS_VERSION);
    if (w->model->info.copyright[0])
        qs_glb_text(w, asset, "copyright", w->model->info.copyright);
    qs_glb_number(w, w->root, "scene", 0);
    cJSON *scene = qs_glb_entry(w, &(glb_list){ .key = "scenes" }, "");
    cJSON *scene_nodes = qs_glb_put(w, scene, "nodes", cJSON_CreateArray());
    write_skeleton(w, scene_nodes);
    qs_glb_write_meshes(w, scene_nodes);
    qs_glb_write_clips(w);
    qs_glb_finish_extensions(w);
    if (w->buffer.count)
        qs_glb_number(w, qs_glb_entry(w, &(glb_list){ .key = "buffers" }, ""), "byteLength", (double)w->buffer.count);
}

static char *put_bytes(char *at, const void *data, size_t size)
{
    return (char *)memcpy(at, data, size) + size;
}

static bool assemble(glb_writer *w, qs_source *file)
{
    char *json = qs_json_to_text(w->root);
    if (!json)
        return qs_fail(w->err, QS_ERR_MEMORY, "out of memory while writing the JSON");
    size_t length = strlen(json), padded = (length + 3) & ~(size_t)3, binary = w->buffer.count;
    uint64_t size =
        (uint64_t)sizeof(glb_header) + sizeof(glb_chunk) + padded + (binary ? sizeof(glb_chunk) + binary : 0);
    w->failed = size > UINT32_MAX && !qs_fail(w->err, QS_ERR_UNSUPPORTED, "the .glb would be over 4 GiB");
    char *at = qs_glb_alloc(w, &w->arena, (size_t)size, 1);
    if (at) {
        *file = (qs_source){ .path = "the exported file", .data = at, .size = (size_t)size };
        at = put_bytes(at, &(glb_header){ GLB_MAGIC, 2, (uint32_t)size }, sizeof(glb_header));
        at = put_bytes(at, &(glb_chunk){ (uint32_t)padded, GLB_JSON }, sizeof(glb_chunk));
        at = put_bytes(put_bytes(at, json, length), "   ", padded - length);
        if (binary)
            put_bytes(put_bytes(at, &(glb_chunk){ (uint32_t)binary, GLB_BINARY }, sizeof(glb_chunk)), w->buffer.items,
                      binary);
    }
    cJSON_free(json);
    return at != NULL;
}

bool qs_export_glb(const qs_model *model, const qs_export_opts *opts, qs_sink sink, double *error, qs_error *err)
{
    qs_export_opts known = QS_EXPORT_DEFAULTS;
    if (!model || !sink.write)
        return qs_fail(err, QS_ERR_ARGUMENT, "an export needs a model and a sink");
    if (!qs_read_opts(&known, sizeof known, opts, err) || !check_model(model, err))
        return false;
    if (known.vertex_form > QS_VERTEX_BIND4)
        return qs_fail(err, QS_ERR_ARGUMENT, "the vertex form is unknown");
    glb_writer w = { model,
                     known,
                     err,
                     .root = cJSON_CreateObject(),
                     .accessors.key = "accessors",
                     .animations.key = "animations",
                     .views.key = "bufferViews",
                     .image_list.key = "images",
                     .materials.key = "materials",
                     .meshes.key = "meshes",
                     .nodes.key = "nodes",
                     .samplers.key = "samplers",
                     .skins.key = "skins",
                     .textures.key = "textures" };
    w.turn = turn_of(model);
    w.axes = qs_matrix_from_transform(w.turn);
    write_document(&w);
    qs_source file;
    bool ok = !w.failed && assemble(&w, &file);
    cJSON_Delete(w.root);
    qs_vector_release(&w.buffer);
    ok = ok && (!error || qs_glb_compare(&w, &file, error)) &&
         (sink.write(sink.user, file.data, file.size) || qs_fail(err, QS_ERR_WRITE, "the .glb was not accepted"));
    qs_arena_release(&w.arena);
    return ok;
}
