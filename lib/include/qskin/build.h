/* A model from plain arrays, for engines with importers of their own. The conventions are glTF's.
 *
 * Start each struct from its *_DEFAULTS. Every element of an array has the same `size`, which is also the array's
 * stride. Every count, index and number is checked, and everything is copied. */
#ifndef QSKIN_BUILD_H
#define QSKIN_BUILD_H

#include "model.h"

/* A joint in its rest pose, relative to its parent: it is scaled, then rotated, then moved. Joints may come in any
 * order. The model sorts parents before their children, and keeps the given order if that is already so. */
typedef struct qs_joint_desc {
    uint32_t size;
    int32_t parent; /* or -1 */
    const char *name;
    qs_quat rotation;
    qs_vec3 translation, scale;
    int32_t node;      /* handed back in qs_joint */
    uint32_t reserved; /* 0 */
} qs_joint_desc;

#define QS_JOINT_DESC_DEFAULTS                                                                                         \
    {                                                                                                                  \
        sizeof(qs_joint_desc), -1, NULL, { 0, 0, 0, 1 }, { 0, 0, 0 }, { 1, 1, 1 }, -1, 0                               \
    }

/* The joints that a mesh's weights refer to. Any number of skins may share a joint. */
typedef struct qs_skin_desc {
    uint32_t size;
    uint32_t joint_count;
    const uint32_t *joints;     /* NULL for 0, 1, 2 and so on */
    const float *inverse_binds; /* a 4x4 matrix each, column by column; NULL for identities */
} qs_skin_desc;

#define QS_SKIN_DESC_DEFAULTS                                                                                          \
    {                                                                                                                  \
        sizeof(qs_skin_desc), 0, NULL, NULL                                                                            \
    }

typedef struct qs_morph_desc {
    uint32_t size;
    int32_t joint; /* as in qs_morph */
    const char *name;
    float rest;
    uint32_t reserved; /* 0 */
} qs_morph_desc;

#define QS_MORPH_DESC_DEFAULTS                                                                                         \
    {                                                                                                                  \
        sizeof(qs_morph_desc), -1, NULL, 0, 0                                                                          \
    }

/* What a morph adds to a mesh at weight 1: three floats for every vertex, or NULL. */
typedef struct qs_target_desc {
    uint32_t size;
    uint32_t morph;
    const float *positions, *normals;
    const float *tangents; /* used only if the mesh has tangents */
} qs_target_desc;

#define QS_TARGET_DESC_DEFAULTS                                                                                        \
    {                                                                                                                  \
        sizeof(qs_target_desc), 0, NULL, NULL, NULL                                                                    \
    }

typedef struct qs_mesh_desc {
    uint32_t size;
    int32_t material; /* or -1 for plain white */
    const char *name;
    uint32_t vertex_count, triangle_count;
    const float *positions;    /* three floats a vertex */
    const float *normals;      /* three floats a vertex; NULL computes smooth normals */
    const float *tangents;     /* four floats a vertex, or NULL */
    const float *uvs;          /* two floats a vertex, or NULL */
    const float *colors;       /* four floats a vertex, or NULL */
    const uint32_t *triangles; /* front faces are counter-clockwise; the model stores them clockwise */
    int32_t skin;              /* or -1 for a rigid mesh, which lies in the space of `joint` */
    uint32_t joint;
    /* Each vertex has this many entries in `joints` and in `weights`. Its joints are indices into the skin's joints.
     * Its weights are divided by their sum, and if all are 0 the vertex follows its first joint. */
    uint32_t weights_per_vertex;
    uint32_t target_count;
    const uint32_t *joints;
    const float *weights;
    const qs_target_desc *targets;
    /* Give these in place of `uvs` if the material's maps read several sets of texture coordinates. */
    const float *const *uv_sets;
    uint32_t uv_set_count;
    uint32_t flat; /* as in qs_mesh */
} qs_mesh_desc;

#define QS_MESH_DESC_DEFAULTS                                                                                          \
    {                                                                                                                  \
        sizeof(qs_mesh_desc), -1, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 4, 0, NULL, NULL, NULL, NULL,  \
            0, 0                                                                                                       \
    }

/* The fields are those of qs_material. */
typedef struct qs_material_desc {
    uint32_t size;
    int32_t image;
    const char *name;
    float color[4];
    int32_t wrap[2];
    int32_t alpha_mode;
    float alpha_cutoff;
    uint32_t double_sided;
    uint32_t reserved; /* 0 */
    uint32_t unlit;
    float metallic, roughness;
    float emissive[3], emissive_strength;
    float normal_scale, occlusion_strength;
    uint32_t map_count; /* any number; with one or more, `image` and `wrap` are not read */
    const qs_map *maps;
    const char *extensions; /* may be NULL */
} qs_material_desc;

#define QS_MATERIAL_DESC_DEFAULTS                                                                                      \
    {                                                                                                                  \
        sizeof(qs_material_desc), -1, NULL, { 1, 1, 1, 1 }, { QS_WRAP_REPEAT, QS_WRAP_REPEAT }, QS_ALPHA_OPAQUE, 0.5f, \
            0, 0, 0, 0, 1, { 0, 0, 0 }, 1, 1, 1, 0, NULL, NULL                                                         \
    }

typedef struct qs_image_desc {
    uint32_t size;
    uint32_t data_size;
    const void *data; /* a PNG, JPEG or WebP file, which is not decoded here; NULL if `name` is a path to it */
    const char *name;
} qs_image_desc;

#define QS_IMAGE_DESC_DEFAULTS                                                                                         \
    {                                                                                                                  \
        sizeof(qs_image_desc), 0, NULL, NULL                                                                           \
    }

enum { QS_CHANNEL_ROTATION = 0, QS_CHANNEL_TRANSLATION = 1, QS_CHANNEL_SCALE = 2, QS_CHANNEL_MORPH = 3 };
enum { QS_KEYS_STEP = 0, QS_KEYS_LINEAR = 1, QS_KEYS_CUBIC = 2 };

/* The keyframes of one property. Before the first key and after the last, the property keeps that key's value. If two
 * channels have the same property and target, the later one is used. */
typedef struct qs_channel_desc {
    uint32_t size;
    uint32_t target;        /* a joint, or a morph */
    uint32_t property;      /* a QS_CHANNEL_* value, with values of 4, 3, 3 and 1 floats */
    uint32_t interpolation; /* a QS_KEYS_* value */
    uint32_t key_count;
    uint32_t stride;     /* floats from one value to the next; 0 if there are no gaps */
    const float *times;  /* never decreasing; channels that share the array take less memory and time */
    const float *values; /* one a key, or if cubic three: the slope before it, the value and the slope after it */
} qs_channel_desc;

#define QS_CHANNEL_DESC_DEFAULTS                                                                                       \
    {                                                                                                                  \
        sizeof(qs_channel_desc), 0, QS_CHANNEL_ROTATION, QS_KEYS_LINEAR, 0, 0, NULL, NULL                              \
    }

typedef struct qs_clip_desc {
    uint32_t size;
    uint32_t channel_count;
    const qs_channel_desc *channels;
    const char *name;
    double duration; /* the clip runs from 0 to this time or to its last key, whichever is later */
} qs_clip_desc;

#define QS_CLIP_DESC_DEFAULTS                                                                                          \
    {                                                                                                                  \
        sizeof(qs_clip_desc), 0, NULL, NULL, 0                                                                         \
    }

typedef struct qs_model_desc {
    uint32_t size;
    uint32_t flags; /* QS_MODEL_Y_UP, with or without QS_MODEL_FACES_BACK; or 0 for z up */
    uint32_t joint_count, skin_count, morph_count, mesh_count, material_count, image_count, clip_count;
    uint32_t reserved; /* 0 */
    const qs_joint_desc *joints;
    const qs_skin_desc *skins;
    const qs_morph_desc *morphs;
    const qs_mesh_desc *meshes;
    const qs_material_desc *materials;
    const qs_image_desc *images;
    const qs_clip_desc *clips;
    const char *copyright; /* may be NULL */
} qs_model_desc;

#define QS_MODEL_DESC_DEFAULTS                                                                                         \
    {                                                                                                                  \
        sizeof(qs_model_desc), QS_MODEL_Y_UP, 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL   \
    }

/* Builds a model, which you free with qs_model_free. It poses as the arrays say, but chooses its own bind space, near
 * the rest pose. A mirror becomes a half turn and a negative scale. If a joint has no children other than sockets, its
 * non-uniform scale is baked into its vertices. The model may add joints after those that were given: see
 * QS_LOAD_FEWEST_JOINTS. */
QS_API qs_model *qs_model_build(const qs_model_desc *desc, const qs_load_opts *opts, qs_error *err);

#endif
