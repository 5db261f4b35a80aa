/* A .glb as it is put together: a cJSON tree and one buffer. The first failure sets `failed`, after which everything
 * here does nothing, and returns NULL where it would return a pointer. */
#ifndef QS_EXPORT_GLTF_WRITER_H
#define QS_EXPORT_GLTF_WRITER_H

#include "import/gltf/format.h"
#include "import/json/json.h"
#include "qskin/export.h"
#include "runtime/build/build.h"

/* A top-level array. It is made with its first item, since glTF allows no empty ones. */
typedef struct glb_list {
    const char *key;
    cJSON *json;
    uint32_t count;
} glb_list;

/* Meshes that follow one another with the same name and morphs are the primitives of one node. */
typedef struct glb_mesh_node {
    const qs_mesh_data *first;
    uint32_t node;
} glb_mesh_node;

typedef struct glb_writer {
    const qs_model *model;
    qs_export_opts opts;
    qs_error *err;
    bool failed;
    qs_arena arena;
    qs_vector buffer;
    cJSON *root;
    glb_list accessors, animations, views, image_list, materials, meshes, nodes, samplers, skins, textures;
    qs_transform turn;            /* from the model's axes to the file's */
    qs_matrix axes;               /* that turn as a matrix */
    struct glb_textures *written; /* textures.c's record of the images and samplers so far */
    glb_mesh_node *morph_nodes;
    uint32_t morph_node_count;
} glb_writer;

/* writer.c. A NULL `key` appends to an array. */
cJSON *qs_glb_put(glb_writer *w, cJSON *parent, const char *key, cJSON *item);
void qs_glb_number(glb_writer *w, cJSON *parent, const char *key, double value);
void qs_glb_text(glb_writer *w, cJSON *parent, const char *key, const char *text);
void qs_glb_floats(glb_writer *w, cJSON *parent, const char *key, const float *values, uint32_t count);
/* Appends an object, whose index is then `count` - 1. An empty name is left out. */
cJSON *qs_glb_entry(glb_writer *w, glb_list *list, const char *name);
/* Returns zeroed memory. */
void *qs_glb_alloc(glb_writer *w, qs_arena *arena, size_t count, size_t size);
/* These two return the new index. `target` may be 0. */
uint32_t qs_glb_view(glb_writer *w, const void *data, size_t size, uint32_t target);

typedef struct glb_elements {
    const void *data; /* NULL for an accessor with no view */
    uint32_t count, width, type, target;
} glb_elements;

/* `json` may be NULL. */
uint32_t qs_glb_accessor(glb_writer *w, glb_elements elements, cJSON **json);
void qs_glb_bounds(glb_writer *w, cJSON *accessor, const float *values, size_t count, uint32_t width);

/* textures.c */
bool qs_glb_begin_textures(glb_writer *w);
/* Fills glTF's textureInfo for a map, writing its image at first use. `mesh` is the one whose colour this is, so that
 * the caller's image may replace the model's, or -1. False if there is no image to show. */
bool qs_glb_write_map(glb_writer *w, cJSON *info, const qs_map *map, int32_t mesh);
/* Adds an object to an owner's "extensions", and returns it. */
cJSON *qs_glb_extend(glb_writer *w, cJSON *owner, const char *name);
/* Lists an extension at the top of the file. */
void qs_glb_declare(glb_writer *w, const char *name, bool is_required);
/* Removes the repeats from that list. */
void qs_glb_finish_extensions(glb_writer *w);

/* materials.c. Gives each mesh's material. */
const uint32_t *qs_glb_write_materials(glb_writer *w);
/* meshes.c */
void qs_glb_write_meshes(glb_writer *w, cJSON *scene_nodes);
/* clips.c */
void qs_glb_write_clips(glb_writer *w);
/* compare.c. Reads the file back, and skins it beside the model. */
bool qs_glb_compare(const glb_writer *w, const qs_source *file, double *error);

#endif
