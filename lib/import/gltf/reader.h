/* Turning a document into the builder's arrays. Everything here lives in the loader's scratch arena, and `desc` does
 * not point into the JSON tree. */
#ifndef QS_IMPORT_GLTF_READER_H
#define QS_IMPORT_GLTF_READER_H

#include "import/gltf/document.h"
#include "import/retarget/notes.h"
#include "runtime/build/build.h"

typedef struct gltf_node {
    const char *name;
    int32_t parent, mesh, skin;
    bool in_scene, hidden; /* by KHR_node_visibility, on itself or an ancestor, at rest */
    bool is_joint;         /* it moves a vertex, is in a skin that is shown, or is a socket */
    /* Its joint, or -1; and the joint that its children hang on, which is another if its matrix shears. */
    int32_t joint, tip;
    uint32_t first_morph, morph_count;
    uint32_t instance_count; /* of EXT_mesh_gpu_instancing, whose joints follow `carrier`; or 0 */
    /* A clip shows or hides a mesh by scaling a further joint below `tip`, called a toggle, to 1 or 0. A mesh has one
     * for each node at or above it whose visibility is animated. */
    bool is_toggled;                     /* a clip keys its visibility */
    bool is_never_shown;                 /* it or an ancestor is hidden, and no clip keys that */
    bool has_toggles;                    /* its own mesh has them, and so is not `hidden` */
    int32_t toggled_by;                  /* the nearest node at or above it that `is_toggled`, or -1 */
    int32_t carrier;                     /* the joint that its mesh hangs on, which is `tip` or its last toggle */
    uint32_t toggle_count, first_toggle; /* the toggles that its own visibility drives, linked by `next_toggle` */
} gltf_node;

/* A mesh's triangle primitives, read once however many nodes show it. */
typedef struct gltf_mesh {
    qs_mesh_desc *parts;  /* with no name, skin or joint yet, and with morphs counted from 0 */
    uint32_t *primitives; /* the index of each in the file */
    uint32_t part_count, morph_count;
    uint64_t vertex_count;
    const cJSON *weights, *morph_names; /* either may be NULL */
    bool has_weights, has_rigid_part;
} gltf_mesh;

typedef struct gltf_reader {
    gltf_document doc;
    qs_model_desc desc;
    gltf_node *nodes;
    uint32_t *node_order; /* parents first */
    gltf_mesh *meshes;
    uint64_t vertices_read, triangles_read; /* each mesh once */
    /* Materials and images are added to `desc` as they are first used. The numbers count from 1. */
    qs_material_desc *materials;
    qs_image_desc *images;
    uint32_t *material_numbers, *image_numbers;
    qs_clip_desc *clips;
    /* For the builder's messages: each joint's and each morph's node, each skin's, material's and clip's index in the
     * file, each mesh's mesh and primitive, and each clip's channels' samplers. */
    uint32_t *origins[QS_PART_CHANNEL], *primitives, **samplers;
    uint32_t *next_toggle;      /* by joint */
    uint32_t unplayed_channels; /* those that animate no node's transform or morphs */
} gltf_reader;

/* nodes.c */
bool qs_gltf_read_nodes(gltf_reader *r);
/* Chooses the scene, reads the meshes that it shows, and marks the nodes that must be joints. */
bool qs_gltf_mark_joints(gltf_reader *r);
bool qs_gltf_make_joints(gltf_reader *r);

/* instances.c. Each instance of a node's mesh becomes a child joint that carries a copy of it. */
uint32_t qs_gltf_count_instances(gltf_document *doc, const cJSON *node);
void qs_gltf_read_instances(gltf_document *doc, const cJSON *node, int32_t parent, qs_joint_desc *joints,
                            uint32_t count);

/* primitives.c */
const gltf_mesh *qs_gltf_read_mesh(gltf_reader *r, int32_t index);
/* NULL if the mesh does not name its morphs. */
const cJSON *qs_gltf_morph_names(gltf_document *doc, const cJSON *mesh);

/* draco.c. Sets the triangles of a part that has its vertex count, and supplies its accessors. */
bool qs_gltf_read_draco(gltf_document *doc, const cJSON *primitive, const cJSON *extension, qs_mesh_desc *part);

/* materials.c. The index in `desc`, or -1. */
int32_t qs_gltf_read_material(gltf_reader *r, const cJSON *reference);

/* scene.c */
bool qs_gltf_make_meshes(gltf_reader *r);
/* For a file of clips, whose meshes are not read and may be missing: the morphs that its channels key. */
bool qs_gltf_make_keyed_morphs(gltf_reader *r);

/* animations.c. Channels go to each node's `joint` and morphs. */
bool qs_gltf_read_animations(gltf_reader *r);
/* Sets `is_toggled` on each node whose visibility a clip keys. */
bool qs_gltf_find_toggled(gltf_reader *r);
/* For a file of clips: gives each node as many morphs as its channels key. */
bool qs_gltf_count_keyed_morphs(gltf_reader *r);

/* rig_notes.c. `allocate` is qs_json_keep or qs_json_scratch. NULL on failure. */
const qs_rig_notes *qs_gltf_read_rig_notes(gltf_document *doc, void *(*allocate)(qs_json *, size_t, size_t));

/* left_out.c. Names what the file holds and the model will not, in the loader's result arena. NULL on failure. */
const char *qs_gltf_list_left_out(gltf_reader *r);

#endif
