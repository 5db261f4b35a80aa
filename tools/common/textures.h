/* From the images of a 3D model's meshes to textures in its renderer. */
#ifndef QS_TOOLS_TEXTURES_H
#define QS_TOOLS_TEXTURES_H

#include "common/mesh_images.h"
#include "qskin/gl_render.h"

/* Images read and not yet on a device. A zeroed set is empty. */
typedef struct texture_set {
    struct texture {
        qs_image *image;
        const uint32_t *meshes;
        size_t mesh_count;
        bool is_emissive; /* otherwise it is their colour */
    } * textures;
    size_t count;
    uint32_t *mesh_indices; /* behind each texture's `meshes` */
} texture_set;

/* Needs no GL, so that bad input is refused on any machine. A missing or damaged image is a warning, unless the user
 * named it. Release the set even if this fails. */
bool textures_load(texture_set *set, const qs_model *model, const char *model_path, const texture_options *options,
                   const qs_load_opts *load, qs_error *err);
/* Also releases the set. */
bool textures_upload(texture_set *set, qs_gl_renderer *renderer, qs_error *err);
/* Leaves it empty. */
void textures_release(texture_set *set);

#endif
