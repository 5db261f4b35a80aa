/* A model: a skeleton, meshes and clips. It never changes once loaded, so threads may share it. */
#ifndef QSKIN_MODEL_H
#define QSKIN_MODEL_H

#include "load.h"
#include "transform.h"

typedef struct qs_model qs_model;

enum {
    QS_MODEL_LOCAL_POSES = 1, /* local poses and the jobs of pose.h work; every format but Spine has it */
    QS_MODEL_PLANAR = 2,      /* 2D with y up, as in Spine: drop z after each transform, and draw in order */
    QS_MODEL_Y_UP = 4,        /* 3D with y up and its front toward +z, as in glTF; MD5 has z up */
    /* Some joint is scaled unequally along its axes, which a qs_transform cannot hold. The palette is then an
     * approximation, and qs_instance_matrices is exact. */
    QS_MODEL_STRETCHED = 8,
    QS_MODEL_TANGENTS = 16,  /* every mesh has tangents */
    QS_MODEL_FACES_BACK = 32 /* with QS_MODEL_Y_UP: its front is toward -z instead, as in VRM 0.x */
};

typedef struct qs_model_info {
    const char *format;  /* "md5", "gltf", "bvh", "qsk", "spine" or "built" */
    const char *version; /* of the format, as the file gives it */
    uint32_t flags;      /* QS_MODEL_* bits */
    uint32_t joint_count, mesh_count, clip_count, skin_count;
    uint32_t max_vertices; /* no pose draws more, so this sizes qs_skin's output */
    /* The diagonal of the box round the vertices at rest, or round the joints if the vertices have no extent. It is
     * above 0. Errors and tolerances are fractions of it. */
    float diagonal;
    uint32_t morph_count, image_count;
    uint32_t scratch_joints; /* see qs_sample_job; 0 unless a clip has a hierarchy of its own */
    const char *copyright;   /* as the file gives it; this and `left_out` may be empty, but never NULL */
    const char *left_out;    /* what its file holds and the model does not, for people to read: "1 camera, 2 lights" */
} qs_model_info;

typedef struct qs_joint {
    const char *name;
    int32_t parent;    /* an earlier joint, or -1 */
    qs_transform bind; /* in model space; the identity in a planar model, which has no bind pose */
    int32_t node;      /* its index among a glTF file's nodes, or as it was given to the builder; otherwise -1 */
} qs_joint;

/* A weight that clips and callers can set, which moves the vertices of one or more meshes. */
typedef struct qs_morph {
    const char *name;
    int32_t joint; /* a mask weights the morph as it does this joint; with -1, a masked layer leaves it alone */
    float rest;
} qs_morph;

/* An image that the model's file holds or names. */
typedef struct qs_model_image {
    const char *name; /* its path relative to the model, or a name for an embedded one; may be empty */
    const void *data; /* the bytes of its file, such as a PNG, JPEG, WebP or KTX2; NULL if it is not embedded */
    size_t size;
} qs_model_image;

enum { QS_ALPHA_OPAQUE = 0, QS_ALPHA_MASK = 1, QS_ALPHA_BLEND = 2 };
enum { QS_WRAP_REPEAT = 0, QS_WRAP_CLAMP = 1, QS_WRAP_MIRROR = 2 };

/* The MIPMAP filters are for minifying only, and are named as in glTF and OpenGL. */
enum {
    QS_FILTER_ANY = 0, /* the file leaves the choice to the renderer */
    QS_FILTER_NEAREST = 1,
    QS_FILTER_LINEAR = 2,
    QS_FILTER_NEAREST_MIPMAP_NEAREST = 3,
    QS_FILTER_LINEAR_MIPMAP_NEAREST = 4,
    QS_FILTER_NEAREST_MIPMAP_LINEAR = 5,
    QS_FILTER_LINEAR_MIPMAP_LINEAR = 6
};

/* How a material uses one image. This struct never grows, so it may be put in arrays. */
typedef struct qs_map {
    int32_t image;                       /* of the model, or -1 */
    uint32_t uv_set;                     /* for qs_mesh_uvs */
    int32_t wrap[2];                     /* QS_WRAP_* values, for u and v */
    int32_t mag_filter, min_filter;      /* QS_FILTER_* values */
    float offset[2], rotation, scale[2]; /* of the texture coordinates: see qs_map_matrix */
} qs_map;

#define QS_MAP_DEFAULTS                                                                                                \
    {                                                                                                                  \
        -1, 0, { QS_WRAP_REPEAT, QS_WRAP_REPEAT }, QS_FILTER_ANY, QS_FILTER_ANY, { 0, 0 }, 0,                          \
        {                                                                                                              \
            1, 1                                                                                                       \
        }                                                                                                              \
    }

enum {
    QS_MAP_COLOR = 0,           /* sRGB, with linear alpha */
    QS_MAP_NORMAL = 1,          /* in tangent space */
    QS_MAP_OCCLUSION = 2,       /* in the red channel */
    QS_MAP_EMISSIVE = 3,        /* sRGB */
    QS_MAP_METAL_ROUGHNESS = 4, /* roughness in the green channel, and metalness in the blue */
    QS_CORE_MAPS = 5
};

/* glTF's material. A surface's colour is the product of `color`, the image and the vertex colours, and each of the
 * other factors likewise multiplies its map. */
typedef struct qs_material {
    float color[4]; /* linear, and not premultiplied */
    int32_t image;  /* this and `wrap` repeat maps[QS_MAP_COLOR]; draw them with the mesh's `uvs` */
    int32_t wrap[2];
    int32_t alpha_mode; /* a QS_ALPHA_* value */
    float alpha_cutoff; /* with QS_ALPHA_MASK, alpha below this cuts holes */
    bool double_sided;
    bool unlit; /* it shows its colour as it is, whatever the light */
    float metallic, roughness;
    float emissive[3], emissive_strength; /* the emitted light is their product, and is linear */
    float normal_scale, occlusion_strength;
    uint32_t map_count; /* at least QS_CORE_MAPS */
    const qs_map *maps; /* in the order of the QS_MAP_* values, and then those of the extensions */
    /* Its further glTF extensions as a JSON object, in which each texture's "index" counts in `maps`; or empty. */
    const char *extensions;
} qs_material;

/* One joint's influence on a vertex. A skinned vertex is the sum of weight * transform(palette[joint], position) over
 * its weights. Each weight has its own position, because in real files the weights of a vertex do not always agree on
 * one. */
typedef struct qs_weight {
    qs_vec3 position;
    float weight;
} qs_weight;

typedef struct qs_mesh {
    const char *name;     /* this, `material` and `texture` may be empty, but never NULL */
    const char *material; /* the material's name, which MD5 calls the shader */
    const char *texture;  /* the image that the file gives for that material */
    uint32_t vertex_count, triangle_count, weight_count;
    uint32_t max_weights;      /* the most weights that one vertex has */
    const qs_vec3 *positions;  /* in the bind pose; NULL in a planar model */
    const qs_vec3 *normals;    /* in the bind pose, of unit length; NULL in a planar model or with QS_LOAD_NO_NORMALS */
    const float *uvs;          /* two floats a vertex, for the colour image; v = 0 is its top */
    const uint32_t *triangles; /* three vertices each; front faces are clockwise */
    const uint32_t *weight_starts; /* vertex v has the weights from weight_starts[v] up to weight_starts[v + 1] */
    const qs_weight *weights;
    const uint32_t *weight_joints; /* the joint of each weight */
    /* Four floats a vertex, or NULL: the unit direction in which u grows, and a sign w. As in glTF, the direction in
     * which v falls is w * cross(normal, tangent). */
    const float *tangents;
    const float *colors;        /* four floats a vertex, linear; or NULL */
    const qs_material *surface; /* NULL where the format has no materials: MD5 and Spine */
    /* The file's sets of texture coordinates, before any map's transform. A mesh has none if `uvs` serves every map. */
    const float *const *uv_sets;
    uint32_t uv_set_count;
    bool flat; /* its file has no normals, so glTF shades each face by its own; `normals` are smooth all the same */
} qs_mesh;

typedef struct qs_clip {
    const char *name;
    double duration;
    double frame_rate;    /* 0 where keys are not evenly spaced, as in glTF and Spine */
    uint32_t frame_count; /* 0 where frame_rate is 0 */
    bool has_bounds;      /* whether the file gives a box round the whole clip */
    qs_vec3 bounds_min, bounds_max;
} qs_clip;

/* Loads sources[0], an .md5mesh, a .gltf or .glb, a .bvh, a .qsk or a Spine JSON, told apart by content. Any further
 * sources give it more clips: .md5anim, glTF, BVH or .qsk files. Their keys are copied if their rig is the model's, and
 * retargeted if both are humanoids. Any other rig needs the option `map`. */
QS_API qs_model *qs_model_load(const qs_source *sources, size_t count, const qs_load_opts *opts, qs_error *err);
/* Loads as qs_model_load does, but only .qsk files. It links no other reader, and is the loader of the runtime library.
 * It does not retarget, and so refuses clips whose rig is not the model's. */
QS_API qs_model *qs_model_load_packed(const qs_source *sources, size_t count, const qs_load_opts *opts, qs_error *err);
/* Accepts NULL. Free the model's instances first. */
QS_API void qs_model_free(qs_model *model);

/* What these return lives as long as the model. An index out of range gives NULL. */
QS_API const qs_model_info *qs_model_describe(const qs_model *model);
QS_API const qs_joint *qs_model_joint(const qs_model *model, uint32_t index);
QS_API const qs_mesh *qs_model_mesh(const qs_model *model, uint32_t index);
QS_API const qs_clip *qs_model_clip(const qs_model *model, uint32_t index);
QS_API const char *qs_model_skin(const qs_model *model, uint32_t index);
QS_API const qs_morph *qs_model_morph(const qs_model *model, uint32_t index);
QS_API const qs_model_image *qs_model_get_image(const qs_model *model, uint32_t index);

/* These return the index of the first joint or morph with that name, or -1. */
QS_API int32_t qs_model_find_joint(const qs_model *model, const char *name);
QS_API int32_t qs_model_find_morph(const qs_model *model, const char *name);
/* qs_model_find_clip returns the clip's index, or QS_NO_CLIP. Posing refuses QS_NO_CLIP, so a misspelt name is never
 * taken for QS_REST. */
enum { QS_NO_CLIP = -2 };
QS_API int32_t qs_model_find_clip(const qs_model *model, const char *name);

/* Measures what the model would lose if every joint had a uniform scale, as in a qs_transform. `stretch` gets the
 * largest error of any vertex, at rest or at any key, as a fraction of the diagonal. Without QS_MODEL_STRETCHED it is
 * 0, and costs nothing. Otherwise the model is skinned twice at every key, or at an even share of the keys if each
 * joint has its own times. */
QS_API bool qs_model_measure_stretch(const qs_model *model, double *stretch, qs_error *err);

/* The texture coordinates that a map with this `uv_set` reads, two a vertex. If the mesh lacks that set, its first set
 * is returned. */
QS_API const float *qs_mesh_uvs(const qs_mesh *mesh, uint32_t uv_set);
/* A map looks its image up at (m[0] u + m[1] v + m[2], m[3] u + m[4] v + m[5]). Returns false for the identity. */
QS_API bool qs_map_matrix(const qs_map *map, float m[6]);

/* What most engines keep of a vertex: its `limit` strongest joints, strongest first, with weights that sum to 1.
 * Returns how many it has, and fills the rest of both arrays with its first joint and weight 0. */
QS_API uint32_t qs_mesh_strongest(const qs_mesh *mesh, uint32_t vertex, uint32_t limit, uint32_t *joints,
                                  float *weights);

#endif
