/* A 3D model as one .glb file, for Blender, Godot, three.js and the like. */
#ifndef QSKIN_EXPORT_H
#define QSKIN_EXPORT_H

#include "pack.h"

/* The colour image for one mesh. This struct never grows, so it may be put in arrays. */
typedef struct qs_export_image {
    const void *data; /* a PNG, JPEG, WebP or TGA file, or NULL; meshes with the same pointer share one image */
    size_t size;      /* 0, with data that is not NULL, leaves the mesh without an image */
    bool is_mask;     /* its alpha cuts holes; used where the mesh has no material to say so */
} qs_export_image;

typedef struct qs_export_opts {
    uint32_t size;
    uint32_t vertex_form; /* QS_VERTEX_BIND4 keeps four weights a vertex, which is all that many engines read */
    /* NULL, or one image for each mesh. An image that has data replaces the model's own colour image. */
    const qs_export_image *images;
    /* Called for each image that is left out. May be NULL. */
    void (*warn)(void *user, const qs_error *warning);
    void *warn_user;
} qs_export_opts;

#define QS_EXPORT_DEFAULTS                                                                                             \
    {                                                                                                                  \
        sizeof(qs_export_opts), QS_VERTEX_EXACT, NULL, NULL, NULL                                                      \
    }

/* The media type of an image file that glTF can hold as it is, such as "image/png" or "image/ktx2"; otherwise NULL. */
QS_API const char *qs_export_media_type(const void *data, size_t size);

/* Writes the same meshes and vertices in the same order, with the clips, morphs, materials and images. A model with z
 * up is turned so that (x, y, z) becomes (x, z, -y), and one with QS_MODEL_FACES_BACK to face +z. Spine models and
 * packed clips are refused. opts may be NULL.
 *
 * glTF gives a vertex one position, where MD5 has one for each weight. That difference and the vertex form can both
 * move vertices. Unless it is NULL, `error` gets the largest such distance, at rest or at any frame or half frame, as a
 * fraction of the model's diagonal. */
QS_API bool qs_export_glb(const qs_model *model, const qs_export_opts *opts, qs_sink sink, double *error,
                          qs_error *err);

#endif
