/* Which image each mesh of a model shows: the user's choice, the model's own, or the one that its game would find. */
#ifndef QS_TOOLS_MESH_IMAGES_H
#define QS_TOOLS_MESH_IMAGES_H

#include "common/images.h"

typedef struct texture_options {
    cli_list folders;   /* searched before the model's own */
    cli_list materials; /* each MATERIAL=FILE, or FILE for all the rest */
    bool opaque;
} texture_options;

/* --textures, --material and --opaque. */
extern const cli_group textures_group;

typedef struct mesh_image {
    const qs_mesh *mesh;
    uint32_t mesh_index;
    char *path;                     /* the image's file, or NULL */
    const qs_model_image *embedded; /* the image if it is embedded, or NULL */
    bool chosen;                    /* whether the user chose it with --material */
} mesh_image;

typedef struct mesh_images {
    image_shelf shelf;
    mesh_image *items; /* for each mesh that draws anything; those with one image are adjacent */
    size_t count;
} mesh_images;

/* A missing image is a warning. Release the list even if this fails. */
bool mesh_images_find(mesh_images *list, const qs_model *model, const char *model_path, const texture_options *options,
                      const qs_load_opts *load, qs_error *err);
/* How many items from `first` on have its image. */
size_t mesh_images_sharing(const mesh_images *list, size_t first);
void mesh_images_release(mesh_images *list);

/* Whether the image of a mesh with no material of its own has holes. An alpha that would cut everything away holds
 * something else, such as gloss. */
bool alpha_cuts_holes(const qs_image *image);

#endif
